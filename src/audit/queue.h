/* Files audited side by side on a context's workers, and handed over in order. */
#ifndef CREAK_AUDIT_QUEUE_H
#define CREAK_AUDIT_QUEUE_H

#include "audit/one_file.h"
#include "reader/context.h"

#include <creak/audit.h>

/* Enough that one large file does not idle the other threads, and few enough that their reports stay small. */
enum { FILES_AHEAD = 256 };

typedef struct queued_file {
    struct file_queue *queue;
    file_audit job;
    bool runs_on_caller;
    atomic_llong rows_done, rows; /* both CREAK_UNKNOWN until the file is open */
    creak_report *report;
    bool is_done;
} queued_file;

typedef struct file_queue {
    task_source tasks;
    creak_context *context;
    creak_progress *progress; /* may be NULL */
    void *progress_self;
    atomic_bool is_cancelled;

    /* Under the context's lock. Files from `first` to `next` have begun, and those up to `end` wait. */
    size_t first, next, end;
    int32_t running;
    bool is_enlisted;
    pthread_cond_t file_ended;
    queued_file files[FILES_AHEAD]; /* a ring */
} file_queue;

/* The queue is zeroed, apart from its `progress`. It borrows the context. */
void queue_start(file_queue *queue, creak_context *context);
/* Stops what is under way, and waits for it. */
void queue_clear(file_queue *queue);

static inline size_t queue_length(const file_queue *queue) {
    return queue->end - queue->first;
}

/* The length is under FILES_AHEAD. The job's `progress` and `self` are the queue's to set. */
void queue_add(file_queue *queue, file_audit job);
/* The report of the first file, or NULL without memory. The calling thread works while it waits. */
creak_report *queue_take(file_queue *queue, file_audit *job);

#endif
