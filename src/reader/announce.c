#include "reader/announce.h"

#include "file/page/doubt.h"

enum { SMALL_REST = 256 << 10 }; /* of a chunk: cheaper to fetch than to walk */

/* With the start of the header that follows them, which shows whether the last is in doubt. */
static void add_pages(const chunk *owner, int64_t start, int64_t end, byte_ranges *out) {
    if (end > start)
        byte_ranges_add(out, owner->file, start, MIN(end + HEADER_START_SIZE, owner->start + owner->size) - start);
}

/* The dictionary, and each run of pages that holds wanted rows. */
static void add_indexed_pages(const column_plan *plan, byte_ranges *out) {
    const page_locations *index = &plan->locations;
    const row_ranges *wanted = &plan->group->wanted;
    int64_t start = plan->chunk.start, end = index->pages[0].offset;
    size_t range = 0;
    for (int64_t i = 0; i < index->count; i++) {
        bool is_last = i + 1 == index->count;
        while (range < wanted->count && wanted->items[range].end <= index->pages[i].first_row_index)
            range++;
        if (range == wanted->count || (!is_last && index->pages[i + 1].first_row_index <= wanted->items[range].start))
            continue;
        if (index->pages[i].offset != end) {
            add_pages(&plan->chunk, start, end, out);
            start = index->pages[i].offset;
        }
        end = is_last ? plan->chunk.start + plan->chunk.size : index->pages[i + 1].offset;
    }
    add_pages(&plan->chunk, start, end, out);
}

double wanted_share(const column_plan *plan) {
    const row_ranges *wanted = &plan->group->wanted;
    bool is_whole = wanted->count == 0 || plan->group->options->salvage; /* which tries all of a chunk */
    return is_whole ? 1 : (double)wanted->items[wanted->count - 1].end / (double)plan->chunk.rows;
}

int64_t announced_reach(const column_plan *plan) {
    const chunk *whole = &plan->chunk;
    if (plan->locations.count || wanted_share(plan) >= 1 || !origin_read_ahead(whole->file->input.origin))
        return whole->size;
    int64_t data_start = whole->stored.meta_data.data_page_offset;
    int64_t dictionary =
        range_within(data_start, 0, whole->start, whole->start + whole->size) ? data_start - whole->start : 0;
    int64_t reach = dictionary + (int64_t)((double)(whole->size - dictionary) * wanted_share(plan));
    return whole->size - reach <= SMALL_REST ? whole->size : reach + SMALL_REST / 4;
}

static void add_side_data(const chunk *audited, byte_ranges *out) {
    const column_chunk *stored = &audited->stored;
    byte_ranges_add(out, audited->file, stored->offset_index_offset, stored->offset_index_length);
    byte_ranges_add(out, audited->file, stored->column_index_offset, stored->column_index_length);
    byte_ranges_add(out, audited->file, stored->meta_data.bloom_filter_offset, stored->meta_data.bloom_filter_length);
}

void lane_announce(lane *planned) {
    const creak_file *file = planned->file->file;
    if (!file->input.origin->table.will_read)
        return;
    for (const track *each = planned->tracks; each < planned->tracks + planned->track_count; each++) {
        const column_plan *plan = &each->plan;
        if (each->refusal)
            continue;
        if (plan->locations.count)
            add_indexed_pages(plan, &planned->announced);
        else
            byte_ranges_add(&planned->announced, file, plan->chunk.start, announced_reach(plan));
        if (plan->group->options->salvage && origin_read_ahead(file->input.origin))
            add_side_data(&plan->chunk, &planned->announced);
    }
    byte_ranges_announce(&planned->announced, file);
}
