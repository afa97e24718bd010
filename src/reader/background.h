/* One function at a time that runs on a context's worker, while its caller does other work. */
#ifndef CREAK_READER_BACKGROUND_H
#define CREAK_READER_BACKGROUND_H

#include "reader/context.h"

/* A zeroed one is idle. */
typedef struct background_task {
    task_owner owner;
    creak_context *context; /* NULL while it is idle */
    void (*run)(void *self);
    void *self;
    bool is_taken, is_done;
    pthread_cond_t ended;
} background_task;

/* The task is idle. Without a context, or without workers, the function runs at once. */
void background_start(background_task *task, creak_context *context, void (*run)(void *self), void *self);
/* Runs the function if no worker has begun it, and else waits for its end. Leaves the task idle. */
void background_finish(background_task *task);

#endif
