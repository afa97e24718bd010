#include "column/recovery.h"

#include "format/thrift.h"
#include "page/search.h"

#include <stdlib.h>

void recovery_clear(recovery *state) {
    free(state->index.pages);
}

static creak_error *seek_index(recovery *state, const chunk *of) {
    if (state->index_was_sought)
        return NULL;
    state->index_was_sought = true;
    return error_only_io(page_locations_read(of, &state->index));
}

/* The index of the first page at or after `offset`, or the count. */
static int64_t first_listed_from(const page_locations *index, int64_t offset) {
    int64_t low = 0;
    for (int64_t high = index->count; low < high;) {
        int64_t middle = low + (high - low) / 2;
        if (index->pages[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_miscount(const creak_error *error) {
    int32_t reason = creak_error_reason(error);
    return reason == CREAK_REASON_VALUE_COUNT_MISMATCH || reason == CREAK_REASON_ROW_COUNT_MISMATCH;
}

creak_error *recovery_survey(page_reader *reader) {
    creak_error *error = search_survey(&reader->walker);
    return is_miscount(error) ? error : error_only_io(error); /* the read meets any other fault in its turn */
}

creak_error *recovery_follow_index(recovery *state, page_reader *reader, creak_error *miscount) {
    creak_error *failure = seek_index(state, &reader->plan->chunk);
    if (failure || !state->index.count) {
        error_keep_first(&failure, miscount);
        return failure;
    }
    reader->guide = &state->index;
    reader->walker.entries = CREAK_UNKNOWN;
    creak_error_free(miscount);
    return NULL;
}

/* `first_row` is where the page at fault began. The index is believed if it agrees on that page, and each later
 * page is held against it. */
static bool resume_by_index(const page_locations *index, page_reader *reader, int64_t offset, int64_t first_row) {
    int64_t number = first_listed_from(index, offset);
    bool is_listed = number < index->count && index->pages[number].offset == offset;
    if (index->count == 0 || (is_listed ? index->pages[number].first_row_index != first_row : number > 0))
        return false;
    number += is_listed;
    reader->guide = index;
    reader->at_end = number == index->count;
    reader->next_row = reader->at_end ? reader->plan->chunk.rows : index->pages[number].first_row_index;
    if (!reader->at_end)
        walker_seek(&reader->walker, index->pages[number].offset, number, CREAK_UNKNOWN);
    return true;
}

/* The footer may count the chunk's data pages; otherwise one page is taken to be lost. */
static int64_t first_number_of(const page_chain *chain, const walker *stuck, bool lost_rows) {
    int64_t total = 0;
    for (thrift_list counts = stuck->chunk->stored.meta_data.encoding_stats; counts.count > 0;) {
        page_encoding_stats count;
        thrift_fault problem;
        if (!thrift_next_struct(&counts, &layout_page_encoding_stats, &count, &problem))
            break;
        if (count.page_type == PAGE_DATA || count.page_type == PAGE_DATA_V2)
            total += count.count;
    }
    return MAX(total - chain->data_pages, stuck->data_pages + lost_rows);
}

static creak_error *resume_by_chain(page_reader *reader) {
    page_chain chain;
    creak_error *error = search_chain_after(&reader->walker, &chain);
    const chunk *of = &reader->plan->chunk;
    int64_t rows_before = reader->next_row;
    reader->next_row = CREAK_UNKNOWN;
    reader->at_end = error || chain.start == CREAK_UNKNOWN;
    if (reader->at_end)
        return error;
    bool all_entries = chain.entries == of->stored.meta_data.num_values;
    if (all_entries && rows_before == 0)
        reader->next_row = 0;
    else if (chain.rows != CREAK_UNKNOWN && rows_before != CREAK_UNKNOWN && chain.rows <= of->rows - rows_before)
        reader->next_row = of->rows - chain.rows;
    walker_seek(&reader->walker, chain.start, first_number_of(&chain, &reader->walker, !all_entries), CREAK_UNKNOWN);
    return NULL;
}

creak_error *recovery_resume(recovery *state, page_reader *reader, bool *cuts_last_row) {
    const page_counts *counts = &reader->counts;
    bool on_page = reader->reach == REACH_PAGE;
    bool has_lists = reader->plan->chunk.leaf->field->repetition_level > 0;
    *cuts_last_row = has_lists && !reader->is_whole_rows;
    if (reader->reach == REACH_CHUNK) {
        reader->at_end = true;
        reader->next_row = CREAK_UNKNOWN;
        return NULL;
    }
    if (reader->reach == REACH_DICTIONARY || (on_page && reader->next_row != CREAK_UNKNOWN)) {
        *cuts_last_row = on_page && counts->starts_inside_row;
        return NULL;
    }
    page_levels_abandon(&reader->levels);
    creak_error *error = seek_index(state, &reader->plan->chunk);
    if (error)
        return error;
    if (resume_by_index(&state->index, reader, on_page ? reader->page.offset : reader->walker.scan.offset,
                        on_page ? counts->first_row : reader->next_row)) {
        *cuts_last_row = false;
        return NULL;
    }
    return on_page ? NULL : resume_by_chain(reader);
}
