#include "reader/schedule.h"

#include "reader/decode/pages_ahead.h"

#include <stdlib.h>

enum {
    HEAD_DEPTH = 3, /* pieces that a track of the head may be ahead: enough to even out, few enough to stay in cache */
    SELECTOR_DEPTH = 16, /* more, since other tracks wait for it, and most selections are small */
    MAX_LANES = 16,
    MOST_TRACKS_A_TASK = 32,
    TINY_CHUNK_BYTES = 8 << 10,
    TINY_CHUNK_VALUES = 1 << 10,
};
#define BYTES_AHEAD_PER_THREAD ((size_t)16 << 20)
#define MOST_LIMIT ((int64_t)1 << 46) /* so that reservations add up without overflow */

static size_t bytes_ahead_allowed(const schedule *work) {
    return MIN((size_t)MIN(work->context->threads, MAX_LANES) * BYTES_AHEAD_PER_THREAD, (size_t)work->memory_limit / 8);
}

/* For the head's pieces, and for those of later lanes. */
static int64_t memory_of_queues(const schedule *work) {
    return 2 * (int64_t)bytes_ahead_allowed(work);
}

static void reserve(schedule *work, int64_t bytes) {
    work->reserved += bytes;
    work->context->reserved += bytes;
}

static bool is_selector(const lane *in, const track *task) {
    return in->selector && task == &in->selector->task;
}

static bool may_run(const schedule *work, const lane *in, const track *this_track) {
    if (this_track->is_running || this_track->is_finished || in->is_serial || !in->is_admitted || in->is_cancelled)
        return false;
    if (in->selector && !is_selector(in, this_track) && !this_track->selection)
        return false;
    int32_t depth = is_selector(in, this_track) ? SELECTOR_DEPTH : HEAD_DEPTH;
    return in != work->head || this_track->queued == 0 ||
           (this_track->queued < depth && in->queued_bytes < bytes_ahead_allowed(work));
}

static void offer(schedule *work, lane *in, track *this_track) {
    if (this_track->is_listed || !may_run(work, in, this_track))
        return;
    this_track->is_listed = true;
    this_track->next_ready = NULL;
    *(in->first_ready ? &in->last_ready->next_ready : &in->first_ready) = this_track;
    in->last_ready = this_track;
    pthread_cond_signal(&work->context->has_work);
}

/* The first listed track that may run, which stays listed; NULL if there is none. */
static track *next_ready(const schedule *work, lane *in) {
    for (; in->first_ready && !may_run(work, in, in->first_ready); in->first_ready = in->first_ready->next_ready)
        in->first_ready->is_listed = false;
    return in->first_ready;
}

/* Marks the track as running, which takes it off the front of the list. Returns the next that is ready. */
static track *claim(const schedule *work, lane *in, track *this_track) {
    this_track->is_running = true;
    return next_ready(work, in);
}

/* NULL if the lane has none. */
static queued_piece *take_spare(lane *in) {
    queued_piece *spare = in->spares;
    if (spare)
        in->spares = spare->next;
    return spare;
}

/* Consumes `spare`, which may be NULL. NULL without memory. */
static queued_piece *decode(track *this_track, const selection *chosen, queued_piece *spare,
                            codec_workspace *workspace) {
    queued_piece *made = spare ? spare : malloc(sizeof *made);
    if (made && !this_track->column)
        this_track->column = column_new(&this_track->plan);
    if (!made || !this_track->column) {
        free(made);
        return NULL;
    }
    made->next = NULL;
    if (chosen)
        column_next_kept(this_track->column, workspace, chosen->rows.start, &chosen->kept, &made->piece);
    else
        column_next(this_track->column, workspace, &made->piece);
    if (made->piece.is_last) {
        column_free(this_track->column);
        this_track->column = NULL;
    }
    return made;
}

/* Makes it the track's next selection, if the track has none and this one gives it work. A track that no selection has
 * opened needs no ending. */
static void follow(track *follower, const selection *chosen) {
    bool gives_work = chosen->kept.count > 0 || (chosen->is_last && follower->is_opened);
    if (gives_work && !follower->selection && !follower->is_operand) {
        follower->selection = chosen;
        follower->is_opened = true;
    }
}

static void run_selector(schedule *work, lane *in, codec_workspace *workspace) {
    selector *task = in->selector;
    claim(work, in, &task->task);
    pthread_mutex_unlock(&work->context->lock);
    selection *made = selector_next(task, workspace);
    pthread_mutex_lock(&work->context->lock);
    task->task.is_running = false;
    task->task.is_finished = !made || made->is_last;
    if (!made)
        return;
    *(task->first ? &task->last->next : &task->first) = made;
    task->last = made;
    task->task.queued++;
    in->queued_bytes += made->size;
    for (size_t i = 0; (made->kept.count || made->is_last) && i < in->track_count; i++) {
        follow(&in->tracks[i], made);
        offer(work, in, &in->tracks[i]);
    }
    offer(work, in, &task->task);
}

static void queue_piece(lane *in, track *this_track, queued_piece *made) {
    this_track->is_finished = !made || made->piece.is_last;
    if (!made)
        return;
    *(this_track->first ? &this_track->last->next : &this_track->first) = made;
    this_track->last = made;
    this_track->queued++;
    in->queued_bytes += made->piece.size;
    const selection *chosen = this_track->selection;
    if (!chosen || piece_end(&made->piece) < selection_span(chosen).end)
        return;
    for (this_track->selection = NULL; !this_track->selection && (chosen = chosen->next);)
        follow(this_track, chosen);
}

static bool is_tiny(const track *this_track) {
    const column_meta_data *said = &this_track->plan.chunk.stored.meta_data;
    return said->total_uncompressed_size <= TINY_CHUNK_BYTES && said->num_values <= TINY_CHUNK_VALUES;
}

/* A tiny chunk decodes in less time than it takes to pass the lock to another thread, so several make one task. */
static void run_tracks(schedule *work, lane *in, track *first, codec_workspace *workspace) {
    struct {
        track *track;
        const selection *chosen;
        queued_piece *made;
    } claimed[MOST_TRACKS_A_TASK];
    size_t count = 0;
    track *next = first;
    do {
        claimed[count].track = next;
        claimed[count].made = take_spare(in);
        claimed[count++].chosen = next->selection;
        next = claim(work, in, next);
    } while (next && count < COUNT_OF(claimed) && !is_selector(in, next) && is_tiny(first) && is_tiny(next));
    pthread_mutex_unlock(&work->context->lock);
    for (size_t i = 0; i < count; i++)
        claimed[i].made = decode(claimed[i].track, claimed[i].chosen, claimed[i].made, workspace);
    pthread_mutex_lock(&work->context->lock);
    for (size_t i = 0; i < count; i++) {
        queue_piece(in, claimed[i].track, claimed[i].made);
        claimed[i].track->is_running = false;
        offer(work, in, claimed[i].track);
    }
}

/* Called with the lock held, which it lets go meanwhile. */
static void run(schedule *work, lane *in, track *this_track, codec_workspace *workspace) {
    in->running++;
    if (is_selector(in, this_track))
        run_selector(work, in, workspace);
    else
        run_tracks(work, in, this_track, workspace);
    in->running--;
    pthread_cond_signal(&work->task_ended);
}

/* Called with the lock held, which it lets go meanwhile. */
static bool load_a_page(schedule *work, lane *in, codec_workspace *workspace) {
    track *helped = in->is_cancelled || in->is_serial ? NULL : in->first_large;
    in->running++;
    while (helped && !(helped->is_running && pages_ahead_help(helped->plan.ahead, workspace)))
        helped = helped->next_large;
    in->running--;
    if (helped)
        pthread_cond_signal(&work->task_ended);
    return helped != NULL;
}

/* The head comes first. Later lanes get only the time that would be idle, and a bounded amount of memory. What
 * time is still left goes to the next pages of the tracks that are running. */
static bool run_one(task_owner *self, codec_workspace *workspace) {
    schedule *work = (schedule *)self;
    size_t bytes_ahead = 0;
    for (const lane *later = work->head ? work->head->next : NULL; later; later = later->next)
        bytes_ahead += later->queued_bytes;
    for (lane *in = work->head; in && (in == work->head || bytes_ahead < bytes_ahead_allowed(work)); in = in->next)
        if (next_ready(work, in)) {
            run(work, in, in->first_ready, workspace);
            return true;
        }
    for (lane *in = work->head; in; in = in->next)
        if (load_a_page(work, in, workspace))
            return true;
    return false;
}

/* A tight limit of the read's own needs a pool that keeps to it, and that leaves nothing idle behind. */
bool schedule_start(schedule *work, creak_context *context, int64_t memory_limit) {
    bool shares_pool = memory_limit >= MIN(ROOMY_LIMIT, context->memory_limit);
    *work =
        (schedule){.tasks.run_one = run_one,
                   .context = context,
                   .pool = shares_pool ? context->pool : buffer_pool_within((size_t)memory_limit, context->allocator),
                   .memory_limit = MIN(memory_limit, MOST_LIMIT),
                   .task_ended = PTHREAD_COND_INITIALIZER};
    return work->pool != NULL;
}

bool schedule_has_room(const schedule *work) {
    int32_t threads = work->context->threads;
    if (threads == 1)
        return work->lane_count == 0;
    return work->lane_count < (work->head && work->tail->is_small ? MAX_LANES : MIN(threads + 1, MAX_LANES));
}

/* Called with the lock held. Lanes are admitted in order. */
static void admit_lanes(schedule *work) {
    creak_context *context = work->context;
    for (lane *in = work->head; in; in = in->next) {
        if (in->is_admitted)
            continue;
        in->most_memory = MIN(in->most_memory, work->memory_limit);
        int64_t queues = work->has_workers ? 0 : memory_of_queues(work);
        int64_t room = MIN(work->memory_limit - work->reserved, context->memory_limit - context->reserved);
        if (in->most_memory + queues > room && in != work->head)
            return;
        in->is_serial |= in->most_memory + queues > room;
        in->is_admitted = true;
        reserve(work, in->most_memory);
        if (!in->is_serial && !work->has_workers) {
            context_add_tasks(context, &work->tasks);
            work->has_workers = true;
            reserve(work, queues);
        }
        if (in->selector)
            offer(work, in, &in->selector->task);
        for (size_t i = 0; i < in->track_count; i++)
            offer(work, in, &in->tracks[i]);
    }
}

/* Only where every page is wanted. */
static void list_large_tracks(schedule *work, lane *in) {
    const row_ranges *wanted = &in->plan.wanted;
    if (in->is_serial || in->selector || wanted->count != 1 || wanted->items->end - wanted->items->start < in->rows)
        return;
    creak_context *context = work->context;
    page_helpers helpers = {
        &context->lock, {&context->has_work, &work->task_ended}, context->threads, bytes_ahead_allowed(work)};
    for (track *each = in->tracks; each < in->tracks + in->track_count; each++)
        if (!each->refusal &&
            (each->plan.ahead = pages_ahead_new(&each->plan.chunk, in->plan.options, in->plan.pool, helpers))) {
            each->next_large = in->first_large;
            in->first_large = each;
        }
}

void schedule_add(schedule *work, lane *next) {
    next->is_serial |= work->context->threads == 1 || next->track_count == 0;
    list_large_tracks(work, next);
    pthread_mutex_lock(&work->context->lock);
    *(work->head ? &work->tail->next : &work->head) = next;
    work->tail = next;
    work->lane_count++;
    admit_lanes(work);
    pthread_mutex_unlock(&work->context->lock);
}

void schedule_drop_head(schedule *work) {
    lane *done = work->head;
    pthread_mutex_lock(&work->context->lock);
    done->is_cancelled = true;
    while (done->running)
        pthread_cond_wait(&work->task_ended, &work->context->lock);
    work->head = done->next;
    work->lane_count--;
    reserve(work, -done->most_memory);
    admit_lanes(work);
    if (work->head && !work->head->is_serial)
        pthread_cond_broadcast(&work->context->has_work);
    pthread_mutex_unlock(&work->context->lock);
    lane_free(done);
}

void schedule_cancel(schedule *work, const queued_file *file) {
    pthread_mutex_lock(&work->context->lock);
    for (lane *each = work->head; each && (!file || each->file == file); each = each->next)
        each->is_cancelled = true;
    pthread_mutex_unlock(&work->context->lock);
}

void schedule_clear(schedule *work) {
    pthread_mutex_lock(&work->context->lock);
    if (work->has_workers)
        context_remove_tasks(work->context, &work->tasks);
    reserve(work, -work->reserved);
    pthread_mutex_unlock(&work->context->lock);
    pthread_cond_destroy(&work->task_ended);
    codec_workspace_clear(&work->workspace);
    if (work->pool != work->context->pool)
        buffer_pool_close(work->pool);
}

/* Called with the lock held. Runs tasks until that one of the head has something queued, or has ended. */
static void wait_for(schedule *work, track *task) {
    while (!task->queued && !task->is_finished) {
        if (!task->is_running)
            run(work, work->head, task, &work->workspace);
        else if (!run_one(&work->tasks, &work->workspace))
            pthread_cond_wait(&work->task_ended, &work->context->lock);
    }
}

selection *schedule_take_selection(schedule *work) {
    lane *in = work->head;
    selector *from = in->selector;
    pthread_mutex_lock(&work->context->lock);
    selection *done = from->is_first_taken ? from->first : NULL;
    if (done)
        from->first = done->next;
    wait_for(work, &from->task);
    selection *taken = from->first;
    from->is_first_taken = taken != NULL;
    if (taken) {
        from->task.queued--;
        in->queued_bytes -= taken->size;
        offer(work, in, &from->task);
    }
    pthread_mutex_unlock(&work->context->lock);
    if (done)
        selection_free(done);
    return taken;
}

bool schedule_take(schedule *work, track *from, piece *out) {
    lane *in = work->head;
    pthread_mutex_lock(&work->context->lock);
    wait_for(work, from);
    queued_piece *taken = from->first;
    if (taken) {
        from->first = taken->next;
        from->queued--;
        in->queued_bytes -= taken->piece.size;
        offer(work, in, from);
        *out = taken->piece;
        *taken = (queued_piece){.next = in->spares};
        in->spares = taken;
    }
    pthread_mutex_unlock(&work->context->lock);
    return taken != NULL;
}
