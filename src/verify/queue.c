#include "verify/queue.h"

#include <stdlib.h>
#include <time.h>

enum { PROGRESS_NANOS = 100 * 1000 * 1000, SECOND_NANOS = 1000 * 1000 * 1000 };
enum { FILES_HINTED = 128, MOST_PICTURES = 100 };

static queued_audit *file_at(audit_queue *queue, size_t index) {
    return &queue->files[index % FILES_AHEAD];
}

/* On the calling thread. It is always the first file's, whichever that thread works on. */
static void tell_progress(audit_queue *queue) {
    queued_audit *first = file_at(queue, queue->first);
    int64_t rows = first->rows;
    if (queue->progress && rows != CREAK_UNKNOWN)
        queue->progress(queue->progress_self, first->job.file.origin->name, first->rows_done, rows);
}

static bool note_progress(void *self, int64_t rows_done, int64_t rows) {
    queued_audit *file = self;
    file->rows_done = rows_done;
    file->rows = rows;
    if (file->runs_on_caller)
        tell_progress(file->queue);
    return !file->queue->is_cancelled;
}

/* A caller's source is promised that it is opened when its turn comes, and a file that was added open counts its
 * traffic for one reader at a time. No worker may wait for a network, or closing the audit would too. Under a
 * tight limit on memory, one file has all of it. */
static bool may_run_early(const queued_audit *file) {
    return file->job.scan->options.max_memory_bytes >= ROOMY_LIMIT &&
           file->queue->context->memory_limit >= ROOMY_LIMIT && !file->job.file.open &&
           (file->job.file.origin->is_local || file->has_arrived);
}

static bool next_may_run_early(audit_queue *queue) {
    return queue->next < queue->end && !queue->is_cancelled && may_run_early(file_at(queue, queue->next));
}

/* Tells the sources of the coming files, so that they fetch side by side. Called with the lock held; none waits. */
static void hint_coming_files(audit_queue *queue) {
    for (size_t i = queue->next; i < MIN(queue->end, queue->next + FILES_HINTED); i++) {
        queued_audit *file = file_at(queue, i);
        const creak_scan *scan = file->job.scan;
        if (file->job.file.open || file->has_arrived || !origin_read_ahead(file->job.file.origin))
            continue;
        bool reads_all = scan_reads_all_columns(scan) && !scan->row_groups.count && !scan->has_split;
        file->is_hinted = true;
        file->has_arrived =
            origin_will_open(file->job.file.origin, reads_all ? CREAK_NEED_ALL : CREAK_NEED_FOOTER) && reads_all;
    }
    if (queue->is_enlisted && next_may_run_early(queue))
        pthread_cond_signal(&queue->context->has_work);
}

static void audit_and_draw(queued_audit *file, const char *entry) {
    creak_report *report = audit_and_compare(&file->job, entry, &file->new_entry);
    int32_t verdict = creak_report_verdict(report);
    bool wants_picture =
        report && report->counts[CREAK_COUNT_FILE_BYTES] > 0 &&
        (verdict == CREAK_VERDICT_OK ? file->is_only_file : file->queue->pictures[verdict] < MOST_PICTURES);
    if (wants_picture && !(report->picture = picture_of(&file->sketch, report))) {
        creak_report_free(report);
        report = NULL;
    }
    sketch_clear(&file->sketch);
    file->report = report;
}

/* Called with the lock held, which it lets go meanwhile. */
static void run_next(audit_queue *queue, bool on_caller) {
    queued_audit *file = file_at(queue, queue->next++);
    file->runs_on_caller = on_caller;
    queue->running++;
    if (queue->is_enlisted && next_may_run_early(queue))
        pthread_cond_signal(&queue->context->has_work);
    pthread_mutex_unlock(&queue->context->lock);
    audit_and_draw(file, file->entry);
    pthread_mutex_lock(&queue->context->lock);
    file->is_done = true;
    queue->running--;
    pthread_cond_signal(&queue->file_ended);
}

static bool run_on_worker(task_owner *self, codec_workspace *workspace) {
    (void)workspace;
    audit_queue *queue = (audit_queue *)self;
    bool has_task = next_may_run_early(queue);
    if (has_task)
        run_next(queue, false);
    return has_task;
}

void audit_queue_start(audit_queue *queue, creak_context *context) {
    queue->tasks.run_one = run_on_worker;
    queue->context = context;
    queue->file_ended = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
}

void audit_queue_clear(audit_queue *queue) {
    queue->is_cancelled = true;
    pthread_mutex_lock(&queue->context->lock);
    while (queue->running)
        pthread_cond_wait(&queue->file_ended, &queue->context->lock);
    if (queue->is_enlisted)
        context_remove_tasks(queue->context, &queue->tasks);
    pthread_mutex_unlock(&queue->context->lock);
    for (size_t i = queue->first; i < queue->end; i++) {
        if (i >= queue->next && file_at(queue, i)->is_hinted)
            origin_will_open(file_at(queue, i)->job.file.origin, CREAK_NEED_NOTHING);
        creak_report_free(file_at(queue, i)->report);
        free(file_at(queue, i)->entry);
        free(file_at(queue, i)->new_entry);
    }
    pthread_cond_destroy(&queue->file_ended);
}

void audit_queue_add(audit_queue *queue, file_audit job, char *entry, bool is_only_file) {
    queued_audit *file = file_at(queue, queue->end);
    *file =
        (queued_audit){.queue = queue, .job = job, .entry = entry, .rows_done = CREAK_UNKNOWN, .rows = CREAK_UNKNOWN};
    file->job.progress = note_progress;
    file->job.self = file;
    file->job.sketch = &file->sketch;
    file->is_only_file = is_only_file;
    pthread_mutex_lock(&queue->context->lock);
    queue->end++;
    if (!queue->is_enlisted && queue->context->threads > 1 && audit_queue_length(queue) > 1) {
        context_add_tasks(queue->context, &queue->tasks);
        queue->is_enlisted = true;
    }
    if (queue->is_enlisted)
        pthread_cond_signal(&queue->context->has_work);
    pthread_mutex_unlock(&queue->context->lock);
}

static void wait_a_moment(audit_queue *queue) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += PROGRESS_NANOS;
    until.tv_sec += until.tv_nsec / SECOND_NANOS;
    until.tv_nsec %= SECOND_NANOS;
    pthread_cond_timedwait(&queue->file_ended, &queue->context->lock, &until);
    pthread_mutex_unlock(&queue->context->lock);
    tell_progress(queue);
    pthread_mutex_lock(&queue->context->lock);
}

queued_audit *audit_queue_first(audit_queue *queue) {
    queued_audit *first = file_at(queue, queue->first);
    pthread_mutex_lock(&queue->context->lock);
    hint_coming_files(queue);
    while (!first->is_done) {
        if (queue->next == queue->first || next_may_run_early(queue))
            run_next(queue, true);
        else
            wait_a_moment(queue);
    }
    pthread_mutex_unlock(&queue->context->lock);
    if (!first->runs_on_caller)
        tell_progress(queue);
    return first;
}

void audit_queue_repeat(audit_queue *queue, const char *entry) {
    queued_audit *first = file_at(queue, queue->first);
    creak_report_free(first->report);
    free(first->new_entry);
    first->runs_on_caller = true;
    audit_and_draw(first, entry);
}

creak_report *audit_queue_take(audit_queue *queue) {
    queued_audit *first = file_at(queue, queue->first++);
    free(first->entry);
    free(first->new_entry);
    /* How many were drawn ahead depends on the threads, and which are kept must not. */
    creak_report *report = first->report;
    if (report && report->picture && queue->pictures[creak_report_verdict(report)]++ >= MOST_PICTURES) {
        free(report->picture);
        report->picture = NULL;
    }
    return report;
}
