/* Worker threads and the buffer pool. */
#ifndef CREAK_READER_CONTEXT_H
#define CREAK_READER_CONTEXT_H

#include "base/buffer.h"
#include "base/list.h"
#include "format/codec/codec.h"

#include <creak/scan.h>
#include <pthread.h>

/* Something that has tasks for the workers, which ask each owner in turn. */
typedef struct task_owner {
    /* Called with the lock held, which it lets go while a task runs. False if it had none. */
    bool (*run_one)(struct task_owner *self, codec_workspace *workspace);
    struct task_owner *next;
} task_owner;

struct creak_context {
    reference_count references;
    int32_t threads;
    int64_t memory_limit;
    creak_allocator allocator;
    buffer_pool *pool;
    pthread_mutex_t lock; /* guards what follows, and what owners share with the workers */
    pthread_cond_t has_work;
    task_owner *owners;
    int64_t reserved; /* of the limit, by all schedules */
    LIST(pthread_t) workers;
    bool has_started, is_stopping;
};

/* Accepts NULL. */
creak_context *context_retain(creak_context *context);

/* Both need the lock. The first starts the workers if that has not happened. */
void context_add_tasks(creak_context *context, task_owner *owner);
void context_remove_tasks(creak_context *context, task_owner *owner);

#endif
