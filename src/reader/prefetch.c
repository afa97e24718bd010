#include "reader/prefetch.h"

#include "reader/headers_ahead.h"

enum { MAX_WEIGHT = 16384 }; /* bounds the memory of plans, where chunks are tiny */

static lane *take_first(prefetch *ahead) {
    lane *taken = ahead->first;
    ahead->first = taken->next;
    ahead->weight -= 1 + taken->track_count;
    ahead->waiting_bytes -= taken->announced.bytes;
    taken->next = NULL;
    return taken;
}

static void append(prefetch *ahead, lane *planned) {
    *(ahead->first ? &ahead->last->next : &ahead->first) = planned;
    ahead->last = planned;
    ahead->weight += 1 + planned->track_count;
    ahead->waiting_bytes += planned->announced.bytes;
    ahead->planned_bytes += MIN(planned->announced.bytes, INT64_MAX - ahead->planned_bytes);
}

/* Whether lanes that are planned and not delivered fill less than `quarters` of what the source wants announced. One
 * lane beyond the first is always welcome, so that its fetch overlaps the first one's decoding. A read that may end at
 * any row looks only as far ahead as it has come. */
static bool has_room(const prefetch *ahead, const planner *plan, const schedule *work, int quarters) {
    int64_t horizon = planner_read_ahead(plan), bytes = ahead->waiting_bytes;
    if (!horizon || ahead->weight >= (size_t)MAX_WEIGHT / 4 * (size_t)quarters)
        return false;
    for (const lane *each = work->head; each; each = each->next)
        bytes += each->announced.bytes;
    if (planner_may_end_early(plan))
        return bytes <= MIN(horizon, ahead->planned_bytes - bytes) / 4 * quarters;
    bool has_one_lane = work->head ? !work->head->next && !ahead->first : ahead->first == ahead->last;
    return has_one_lane || bytes < horizon / 4 * quarters;
}

static bool needs_a_lane(const prefetch *ahead, const planner *plan, const schedule *work) {
    return !ahead->first && (!work->head || (schedule_has_room(work) && !planner_read_ahead(plan)));
}

static bool may_join(lane *next) {
    return byte_ranges_have_arrived(&next->announced, next->file->file) && !has_headers_to_fetch(next);
}

static void schedule_arrived(prefetch *ahead, schedule *work) {
    while (ahead->first && schedule_has_room(work) && (!work->head || may_join(ahead->first))) {
        lane *next = take_first(ahead);
        if (has_headers_to_fetch(next))
            fetch_headers(next);
        schedule_add(work, next);
    }
}

/* Lanes are planned in bursts, and scheduled only afterwards, so that the source can merge their ranges. */
bool prefetch_fill(prefetch *ahead, planner *plan, schedule *work) {
    planner_foresee_files(plan);
    bool is_low = has_room(ahead, plan, work, 3);
    while (needs_a_lane(ahead, plan, work) || (is_low && has_room(ahead, plan, work, 4))) {
        lane *next;
        if (!planner_next(plan, !work->head && !ahead->first, &next))
            return false;
        if (!next)
            break;
        append(ahead, next);
        if (!is_low || !planner_read_ahead(plan))
            schedule_arrived(ahead, work);
    }
    schedule_arrived(ahead, work);
    return true;
}

static void drop_first_file(schedule *work) {
    const queued_file *file = work->head->file;
    bool is_interrupted = file_interrupt(file->file, file->is_shared);
    while (work->head && work->head->file == file)
        schedule_drop_head(work);
    if (is_interrupted)
        file_resume(file->file);
}

void prefetch_drop(prefetch *ahead, schedule *work, const queued_file *file) {
    schedule_cancel(work, file);
    while (work->head && (!file || work->head->file == file))
        drop_first_file(work);
    while (ahead->first && (!file || ahead->first->file == file))
        lane_free(take_first(ahead));
}
