#include "reader/file_queue.h"

#include "damage/realign.h"

#include <stdlib.h>

/* Of the files that a read has open at once. */
enum { FILES_PER_THREAD = 4, MAX_FILES = 32, FOOTER_BYTES_AHEAD = 64 << 20 };
/* These hold no descriptor, and each costs a round trip that the others can share. */
enum { MAX_BACKGROUND_FILES = 128 };

static queued_file *slot_at(const file_queue *queue, size_t position) {
    return &queue->slots[position % MAX(queue->slot_count, 1)];
}

static const scan_file *entry_at(const file_queue *queue, size_t position) {
    return &queue->scan->files.items[queue->order[position]];
}

static pthread_mutex_t *lock_of(const file_queue *queue) {
    return &queue->scan->context->lock;
}

static creak_error *check_row_groups(const creak_scan *scan, const creak_file *file) {
    size_t chosen = scan->row_groups.count;
    if (chosen == 0 || scan->row_groups.items[chosen - 1] < file->metadata->group_count)
        return NULL;
    return ERROR_AT(place_of_file(file->input.name), INDEX_OUT_OF_RANGE,
                    "There is no row group %" PRId64 ": the file has %" PRId64, scan->row_groups.items[chosen - 1],
                    file->metadata->group_count);
}

static void bind_slot(const file_queue *queue, queued_file *slot) {
    slot->error = file_bind(queue->projection, slot->file, &slot->binding);
    if (!slot->error)
        slot->error = check_row_groups(queue->scan, slot->file);
}

/* Called with the lock held, which it lets go meanwhile. */
static void open_slot(file_queue *queue, size_t position) {
    queued_file *slot = slot_at(queue, position);
    const scan_file *entry = entry_at(queue, position);
    slot->state = SLOT_OPENING;
    slot->is_shared = entry->open;
    pthread_mutex_unlock(lock_of(queue));
    const creak_scan *scan = queue->scan;
    if (entry->open)
        input_traffic(&entry->open->input, &slot->requests_before, &slot->bytes_before);
    if (scan->options.salvage)
        slot->error = file_open_despite_damage(*entry, &scan->options, scan->supplier, &scan->hints, &slot->file,
                                               &slot->recovery);
    else if (entry->open)
        slot->file = file_retain(entry->open);
    else
        slot->error = file_open(entry->origin, &scan->options, scan->supplier, &slot->file);
    if (!slot->error && !scan->options.salvage)
        slot->error = file_check_alignment(slot->file);
    if (!slot->error && queue->projection)
        bind_slot(queue, slot);
    pthread_mutex_lock(lock_of(queue));
    slot->state = SLOT_READY;
    pthread_cond_signal(&queue->file_opened);
}

/* A caller's source or metadata source was promised a call only when the reader reaches the file. */
static bool may_get_footers_early(const file_queue *queue) {
    creak_metadata_source *supply = queue->scan->supplier.supply;
    return !supply || supply == creak_cache_supply;
}

static bool is_safe_on_workers(const file_queue *queue, size_t position) {
    return entry_at(queue, position)->origin->is_local && may_get_footers_early(queue);
}

int64_t file_queue_read_ahead(const file_queue *queue, size_t position) {
    return queue->has_background_sources && position < queue->count
               ? origin_read_ahead(entry_at(queue, position)->origin)
               : 0;
}

/* No worker opens it, so its state needs no lock. */
queued_file *file_queue_opened_early(const file_queue *queue, size_t position) {
    bool is_near = position < queue->head + queue->slot_count && file_queue_read_ahead(queue, position);
    return is_near && slot_at(queue, position)->state == SLOT_READY ? slot_at(queue, position) : NULL;
}

/* A read with a limit may end at any row, so it looks only as many files ahead as it has finished. */
static size_t window_end(const file_queue *queue, size_t slots, bool may_end_early) {
    return MIN(queue->count, queue->head + MIN(slots, may_end_early ? queue->head + 1 : SIZE_MAX));
}

/* Returns whether the file can be opened without waiting. */
static bool hint(file_queue *queue, size_t position) {
    const scan_file *entry = entry_at(queue, position);
    queue->hinted = MAX(queue->hinted, position + 1);
    return entry->open ||
           origin_will_open(entry->origin, queue->scan->supplier.supply ? CREAK_NEED_END : CREAK_NEED_FOOTER);
}

/* Files are opened early only once they can be bound, and while their footers take less than half of the read-ahead. */
static void look_ahead_in_background(file_queue *queue, bool may_end_early) {
    size_t end = queue->has_background_sources ? window_end(queue, queue->slot_count, may_end_early) : 0, footers = 0;
    for (size_t position = queue->head; position < end; position++) {
        queued_file *slot = slot_at(queue, position);
        size_t most = (size_t)file_queue_read_ahead(queue, position) / 2;
        if (!most)
            continue;
        if (footers > most)
            return;
        if (slot->state == SLOT_EMPTY && hint(queue, position) && queue->projection && may_get_footers_early(queue)) {
            pthread_mutex_lock(lock_of(queue));
            open_slot(queue, position);
            pthread_mutex_unlock(lock_of(queue));
        }
        footers += slot->file ? slot->file->metadata->memory : 0;
    }
}

static bool open_one(task_owner *self, codec_workspace *workspace) {
    (void)workspace;
    file_queue *queue = (file_queue *)self;
    for (size_t position = queue->head; position < queue->offered; position++)
        if (slot_at(queue, position)->state == SLOT_EMPTY && is_safe_on_workers(queue, position)) {
            open_slot(queue, position);
            return true;
        }
    return false;
}

bool file_queue_start(file_queue *queue, const creak_scan *scan, const size_t *order, size_t count) {
    int32_t threads = scan->context->threads;
    size_t worker_slots = MIN(count, threads == 1 ? 1 : (size_t)MIN(threads * FILES_PER_THREAD, MAX_FILES));
    bool has_background_sources = false;
    for (size_t i = 0; i < count && !has_background_sources; i++)
        has_background_sources = origin_read_ahead(scan->files.items[order[i]].origin) > 0;
    size_t slots = has_background_sources ? MIN(count, MAX_BACKGROUND_FILES) : worker_slots;
    *queue = (file_queue){.tasks.run_one = open_one,
                          .scan = scan,
                          .order = order,
                          .count = count,
                          .slots = calloc(slots + 1, sizeof *queue->slots),
                          .slot_count = slots,
                          .worker_slots = worker_slots,
                          .has_background_sources = has_background_sources,
                          .file_opened = PTHREAD_COND_INITIALIZER};
    if (queue->slots)
        look_ahead_in_background(queue, scan->options.limit != INT64_MAX);
    return queue->slots != NULL;
}

void file_queue_bind(file_queue *queue, const projection *wanted) {
    queue->projection = wanted;
    bind_slot(queue, slot_at(queue, queue->head));
}

void file_queue_look_ahead(file_queue *queue) {
    bool may_end_early = queue->projection && queue->scan->options.limit != INT64_MAX;
    look_ahead_in_background(queue, may_end_early);
    size_t footers_that_fit = 2 + FOOTER_BYTES_AHEAD / (queue->largest_footer + 1);
    size_t end = window_end(queue, MIN(queue->worker_slots, footers_that_fit), may_end_early);
    if (end <= queue->offered || end <= queue->head + 1 || queue->is_short_of_descriptors)
        return;
    creak_context *context = queue->scan->context;
    pthread_mutex_lock(&context->lock);
    queue->offered = end;
    if (!queue->has_workers)
        context_add_tasks(context, &queue->tasks);
    queue->has_workers = true;
    pthread_cond_signal(&context->has_work);
    pthread_mutex_unlock(&context->lock);
}

bool file_queue_may_open(const file_queue *queue, size_t position) {
    return position < queue->count && (position == queue->head || file_queue_opened_early(queue, position) ||
                                       (position < queue->offered && is_safe_on_workers(queue, position)));
}

static queued_file *wait_for(file_queue *queue, size_t position) {
    queued_file *slot = slot_at(queue, position);
    pthread_mutex_lock(lock_of(queue));
    if (slot->state == SLOT_EMPTY)
        open_slot(queue, position);
    while (slot->state != SLOT_READY)
        if (!open_one(&queue->tasks, NULL))
            pthread_cond_wait(&queue->file_opened, lock_of(queue));
    pthread_mutex_unlock(lock_of(queue));
    if (slot->file)
        queue->largest_footer = MAX(queue->largest_footer, slot->file->metadata->memory);
    return slot;
}

void queued_file_add_traffic(const queued_file *slot, creak_report *report) {
    if (!slot->file)
        return;
    int64_t requests, bytes;
    input_traffic(&slot->file->input, &requests, &bytes);
    report->counts[CREAK_COUNT_REQUESTS] += requests - slot->requests_before;
    report->counts[CREAK_COUNT_BYTES_FETCHED] += bytes - slot->bytes_before;
}

static void close_slot(queued_file *slot, creak_report *report) {
    if (report)
        queued_file_add_traffic(slot, report);
    byte_ranges_release(&slot->index_prefetch.announced, slot->file);
    file_binding_clear(&slot->binding);
    creak_error_free(slot->error);
    recovery_findings_clear(&slot->recovery);
    creak_file_free(slot->file);
}

static void stop_workers(file_queue *queue) {
    pthread_mutex_lock(lock_of(queue));
    queue->offered = 0;
    for (size_t i = 0; i < queue->slot_count; i++)
        while (queue->slots[i].state == SLOT_OPENING)
            pthread_cond_wait(&queue->file_opened, lock_of(queue));
    pthread_mutex_unlock(lock_of(queue));
}

/* Looking ahead must not fail a read that has descriptors enough for one file. So a file that does not open beside
 * others is tried again alone, and if that helps, so are all after it. */
queued_file *file_queue_get(file_queue *queue, size_t position) {
    queued_file *slot = wait_for(queue, position);
    if (creak_error_reason(slot->error) != CREAK_REASON_OPEN_FAILED || queue->offered <= position ||
        !is_safe_on_workers(queue, position))
        return slot;
    if (position != queue->head)
        return NULL;
    stop_workers(queue);
    for (size_t i = 0; i < queue->slot_count; i++) {
        close_slot(&queue->slots[i], NULL);
        queue->slots[i] = (queued_file){0};
    }
    queue->is_short_of_descriptors = wait_for(queue, position)->file != NULL;
    return slot;
}

void file_queue_pop(file_queue *queue, creak_report *report) {
    queued_file *slot = slot_at(queue, queue->head);
    close_slot(slot, report);
    pthread_mutex_lock(lock_of(queue));
    *slot = (queued_file){0};
    queue->head++;
    pthread_mutex_unlock(lock_of(queue));
}

void file_queue_clear(file_queue *queue, creak_report *report) {
    if (!queue->slots)
        return;
    stop_workers(queue);
    pthread_mutex_lock(lock_of(queue));
    if (queue->has_workers)
        context_remove_tasks(queue->scan->context, &queue->tasks);
    pthread_mutex_unlock(lock_of(queue));
    for (size_t position = queue->hinted; position-- > queue->head;)
        if (slot_at(queue, position)->state == SLOT_EMPTY)
            origin_will_open(entry_at(queue, position)->origin, CREAK_NEED_NOTHING);
    for (size_t i = 0; i < queue->slot_count; i++)
        close_slot(&queue->slots[i], report);
    pthread_cond_destroy(&queue->file_opened);
    free(queue->slots);
    *queue = (file_queue){0};
}
