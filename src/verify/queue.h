/* Files audited side by side on a context's workers, and handed over in order. */
#ifndef CREAK_VERIFY_QUEUE_H
#define CREAK_VERIFY_QUEUE_H

#include "reader/context.h"
#include "verify/comparison.h"

#include <creak/audit.h>

/* Enough that one large file does not idle the other threads, and few enough that their reports stay small. */
enum { FILES_AHEAD = 256 };

typedef struct queued_audit {
    struct audit_queue *queue;
    file_audit job;
    char *entry, *new_entry;     /* as audit_and_compare has them */
    bool is_hinted, has_arrived; /* its source has heard of it, and has fetched all of it */
    bool runs_on_caller, is_only_file;
    file_sketch sketch;
    atomic_llong rows_done, rows; /* both CREAK_UNKNOWN until the file is open */
    creak_report *report;
    bool is_done;
} queued_audit;

typedef struct audit_queue {
    task_owner tasks;
    creak_context *context;
    creak_progress *progress; /* may be NULL */
    void *progress_self;
    atomic_bool is_cancelled;
    atomic_int pictures[CREAK_VERDICT_DAMAGED + 1]; /* that were handed over, for each verdict */

    /* Under the context's lock. Files from `first` to `next` have begun, and those up to `end` wait. */
    size_t first, next, end;
    int32_t running;
    bool is_enlisted;
    pthread_cond_t file_ended;
    queued_audit files[FILES_AHEAD]; /* a ring */
} audit_queue;

/* The queue is zeroed, apart from its `progress`. It borrows the context. */
void audit_queue_start(audit_queue *queue, creak_context *context);
/* Stops what is under way, and waits for it. */
void audit_queue_clear(audit_queue *queue);

static inline size_t audit_queue_length(const audit_queue *queue) {
    return queue->end - queue->first;
}

/* The length is under FILES_AHEAD. The job's `progress`, `self` and `sketch` are the queue's to set. Takes over
 * `entry`. An audit's only file gets a picture even if it is `ok`. */
void audit_queue_add(audit_queue *queue, file_audit job, char *entry, bool is_only_file);
/* The first file, once it is done. Its `report` is NULL without memory. The calling thread works while it waits. */
queued_audit *audit_queue_first(audit_queue *queue);
/* Audits the first file once more, with `entry`, which it borrows. */
void audit_queue_repeat(audit_queue *queue, const char *entry);
/* Removes the first file, and hands over its report. */
creak_report *audit_queue_take(audit_queue *queue);

#endif
