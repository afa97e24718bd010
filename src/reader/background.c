#include "reader/background.h"

static bool run_once(task_owner *owner, codec_workspace *workspace) {
    (void)workspace;
    background_task *task = (background_task *)owner;
    if (task->is_taken)
        return false;
    task->is_taken = true;
    pthread_mutex_unlock(&task->context->lock);
    task->run(task->self);
    pthread_mutex_lock(&task->context->lock);
    task->is_done = true;
    pthread_cond_signal(&task->ended);
    return true;
}

void background_start(background_task *task, creak_context *context, void (*run)(void *self), void *self) {
    if (!context || context->threads == 1) {
        run(self);
        return;
    }
    *task = (background_task){{run_once}, context, run, self, .ended = PTHREAD_COND_INITIALIZER};
    pthread_mutex_lock(&context->lock);
    context_add_tasks(context, &task->owner);
    pthread_cond_signal(&context->has_work);
    pthread_mutex_unlock(&context->lock);
}

void background_finish(background_task *task) {
    creak_context *context = task->context;
    if (!context)
        return;
    pthread_mutex_lock(&context->lock);
    run_once(&task->owner, NULL);
    while (!task->is_done)
        pthread_cond_wait(&task->ended, &context->lock);
    context_remove_tasks(context, &task->owner);
    pthread_mutex_unlock(&context->lock);
    pthread_cond_destroy(&task->ended);
    task->context = NULL;
}
