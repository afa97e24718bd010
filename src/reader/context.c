#include "reader/context.h"

#include "base/system.h"
#include "errors/error.h"

#include <signal.h>
#include <stdlib.h>

enum { MAX_THREADS = 1024 };

creak_error *creak_context_new(int32_t threads, creak_context **out) {
    if (!out)
        return MISUSE(BAD_ARGUMENT, "The result of creak_context_new is NULL");
    *out = NULL;
    if (threads < 0 || threads > MAX_THREADS)
        return MISUSE(BAD_ARGUMENT, "The number of threads is %" PRId32 ", and must be from 0 to %d", threads,
                      MAX_THREADS);
    creak_context *context = malloc(sizeof *context);
    buffer_pool *pool = context ? buffer_pool_new() : NULL;
    if (!pool) {
        free(context);
        return error_no_memory(NULL);
    }
    *context = (creak_context){.references = 1,
                               .threads = threads ? threads : system_cores(),
                               .memory_limit = INT64_MAX,
                               .pool = pool,
                               .lock = PTHREAD_MUTEX_INITIALIZER,
                               .has_work = PTHREAD_COND_INITIALIZER};
    *out = context;
    return NULL;
}

static creak_error *renew_pool(creak_context *context, int64_t limit, creak_allocator allocator) {
    if (atomic_load(&context->references) > 1)
        return MISUSE(BAD_ARGUMENT, "The memory of a context cannot be set while a scan uses it");
    buffer_pool *pool = buffer_pool_within((size_t)limit, allocator);
    if (!pool)
        return error_no_memory(NULL);
    buffer_pool_close(context->pool);
    context->pool = pool;
    context->memory_limit = limit;
    context->allocator = allocator;
    return NULL;
}

creak_error *creak_context_set_memory_limit(creak_context *context, int64_t bytes) {
    if (!context || bytes < 1)
        return MISUSE(BAD_ARGUMENT, "A limit on memory needs a context, and a number of bytes above 0");
    return renew_pool(context, bytes, context->allocator);
}

creak_error *creak_context_set_allocator(creak_context *context, const creak_allocator *allocator) {
    if (!context || !allocator || !allocator->allocate || !allocator->release)
        return MISUSE(BAD_ARGUMENT, "An allocator needs a context, and both of its functions");
    return renew_pool(context, context->memory_limit, *allocator);
}

void creak_context_free_idle(creak_context *context) {
    if (context)
        buffer_pool_free_idle(context->pool);
}

creak_context *context_retain(creak_context *context) {
    if (context)
        count_retain(&context->references);
    return context;
}

void creak_context_free(creak_context *context) {
    if (!context || !count_release(&context->references))
        return;
    pthread_mutex_lock(&context->lock);
    context->is_stopping = true;
    pthread_cond_broadcast(&context->has_work);
    pthread_mutex_unlock(&context->lock);
    for (size_t i = 0; i < context->workers.count; i++)
        pthread_join(context->workers.items[i], NULL);
    free(context->workers.items);
    pthread_cond_destroy(&context->has_work);
    pthread_mutex_destroy(&context->lock);
    buffer_pool_close(context->pool);
    free(context);
}

static void *work(void *argument) {
    creak_context *context = argument;
    codec_workspace workspace = {0};
    pthread_mutex_lock(&context->lock);
    while (!context->is_stopping) {
        task_owner *owner = context->owners;
        while (owner && !owner->run_one(owner, &workspace))
            owner = owner->next;
        if (!owner)
            pthread_cond_wait(&context->has_work, &context->lock);
    }
    pthread_mutex_unlock(&context->lock);
    codec_workspace_clear(&workspace);
    return NULL;
}

/* Workers take none of the host's signals. A reader's own thread can do all its work, so fewer of them will do. */
static void start_workers(creak_context *context) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    size_t wanted = (size_t)context->threads - 1;
    if (LIST_RESERVE(&context->workers, wanted))
        while (context->workers.count < wanted &&
               pthread_create(&context->workers.items[context->workers.count], NULL, work, context) == 0)
            context->workers.count++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void context_add_tasks(creak_context *context, task_owner *owner) {
    if (!context->has_started)
        start_workers(context);
    context->has_started = true;
    owner->next = context->owners;
    context->owners = owner;
}

void context_remove_tasks(creak_context *context, task_owner *owner) {
    task_owner **link = &context->owners;
    while (*link != owner)
        link = &(*link)->next;
    *link = owner->next;
}
