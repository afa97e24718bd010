#include "reader/prefetch.h"

#include "file/page/walker.h"
#include "reader/announce.h"
#include "reader/lane.h"

#include <stdlib.h>

/* Under a limit a chunk is read only in part, and yet all of its headers are added up before any row is delivered. Each
 * header says where the next one is, so over a network that would take a round trip for each page of each column. */

enum {
    HEADER_WINDOW = 1024,
    READER_WINDOW = 64 << 10, /* what the column reader takes at once */
    SMALL_PAGE = 32 << 10,    /* up to this size, a page is cheaper to fetch than a header is to ask for */
    MEDIUM_PAGE = 128 << 10,  /* and up to this, cheaper than a round trip after a wrong guess */
    FIRST_SPAN = 256 << 10,
    LONGEST_SPAN = 16 << 20,
    FIRST_GUESSES = 4,
    MOST_GUESSES = 16,
    DRIFT = 128, /* a page is expected to differ from the last one by less than this fraction of its size */
};

typedef struct chunk_walk {
    const column_plan *plan;
    walker walker;
    int64_t known_end; /* all bytes from the chunk's start up to here are announced */
    int64_t page_size; /* of the latest data page, with its header; 0 before the first */
    int64_t guesses;   /* how many headers after the next are asked for */
    bool guessed_wrong;
    int64_t span;                  /* how much is asked for in place of guesses */
    size_t first_range, end_range; /* those of this round, among the lane's */
    bool is_done;
} chunk_walk;

static void announce(lane *planned, const chunk_walk *walk, int64_t start, int64_t size) {
    size_t count = planned->announced.list.count;
    size = MIN(size, walk->walker.scan.end - start);
    byte_ranges_add(&planned->announced, walk->plan->chunk.file, start, size);
    if (planned->announced.list.count > count)
        input_will_read(&walk->plan->chunk.file->input, start, size);
}

static void announce_next_headers(lane *planned, chunk_walk *walk) {
    int64_t next = walk->walker.scan.offset;
    walk->first_range = planned->announced.list.count;
    if (walk->page_size && walk->page_size <= (walk->guessed_wrong ? MEDIUM_PAGE : SMALL_PAGE)) {
        announce(planned, walk, next, walk->span);
        walk->span = MIN(4 * walk->span, LONGEST_SPAN);
        walk->guesses = 0;
        return;
    }
    walk->guesses = walk->page_size ? MAX(walk->guesses, FIRST_GUESSES) : 0;
    for (int64_t i = 0; i <= walk->guesses; i++) {
        int64_t drift = i * walk->page_size / DRIFT;
        announce(planned, walk, next + i * walk->page_size - drift, 2 * drift + HEADER_WINDOW);
    }
}

static bool was_asked_for(const lane *planned, const chunk_walk *walk, int64_t known_end) {
    int64_t start = walk->walker.scan.offset, size = MIN(HEADER_WINDOW, walk->walker.scan.end - start);
    for (size_t i = walk->first_range; i < walk->end_range; i++) {
        byte_range range = planned->announced.list.items[i];
        if (range_within(start, size, range.start, range.start + range.size))
            return true;
    }
    return start + size <= known_end;
}

static void step(lane *planned, chunk_walk *walk) {
    const chunk *walked = &walk->plan->chunk;
    bool is_wanted =
        (double)walk->walker.entries < (double)walked->stored.meta_data.num_values * wanted_share(walk->plan);
    page found;
    creak_error *error = walker_next(&walk->walker, &found, &walk->is_done);
    walk->is_done |= error != NULL;
    creak_error_free(error);
    if (walk->is_done)
        return;
    int64_t size = page_end(&found) - found.offset;
    walk->page_size = page_is_data(&found) ? size : walk->page_size;
    if (is_wanted && page_end(&found) + READER_WINDOW > walk->known_end) {
        announce(planned, walk, walk->known_end, page_end(&found) + READER_WINDOW - walk->known_end);
        walk->known_end = page_end(&found) + READER_WINDOW;
    }
}

/* Goes on while the next header was asked for, and guesses further next time if that took it past all the guesses. */
static void walk_announced(lane *planned, chunk_walk *walk) {
    int64_t steps = 0, known_end = walk->known_end;
    do {
        step(planned, walk);
        steps++;
    } while (!walk->is_done && was_asked_for(planned, walk, known_end));
    walk->guessed_wrong = steps <= walk->guesses;
    walk->guesses = walk->guessed_wrong ? 0 : MIN(4 * walk->guesses, MOST_GUESSES);
}

static bool is_announced_in_part(const track *planned) {
    return !planned->refusal && announced_reach(&planned->plan) < planned->plan.chunk.size;
}

static bool has_headers_to_fetch(const lane *planned) {
    for (size_t i = 0; planned->announced.bytes && i < planned->track_count; i++)
        if (is_announced_in_part(&planned->tracks[i]))
            return true;
    return false;
}

/* Walks all of the lane's chunks side by side, and leaves their headers and wanted pages announced. It also asks for
 * the places where the next few headers are likely to be. It waits for the network, and leaves any fault to the read.
 */
static void fetch_headers(lane *planned) {
    chunk_walk *walks = calloc(planned->track_count, sizeof *walks);
    size_t count = 0;
    for (const track *each = planned->tracks; walks && each < planned->tracks + planned->track_count; each++) {
        const chunk *walked = &each->plan.chunk;
        if (!is_announced_in_part(each))
            continue;
        chunk_walk *walk = &walks[count++];
        *walk = (chunk_walk){
            .plan = &each->plan, .span = FIRST_SPAN, .known_end = walked->start + announced_reach(&each->plan)};
        walker_start(&walk->walker, walked, planned->plan.pool);
        walk->walker.scan.headers_only = true;
    }
    for (bool is_walking = count; is_walking;) {
        is_walking = false;
        for (chunk_walk *walk = walks; walk < walks + count; walk++) {
            if (!walk->is_done)
                announce_next_headers(planned, walk);
            walk->end_range = planned->announced.list.count;
        }
        for (chunk_walk *walk = walks; walk < walks + count; walk++) {
            if (!walk->is_done)
                walk_announced(planned, walk);
            is_walking |= !walk->is_done;
        }
    }
    for (size_t i = 0; i < count; i++)
        walker_clear(&walks[i].walker);
    free(walks);
}

/* The lanes that wait for their bytes. */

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
