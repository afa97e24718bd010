#include "reader/decode/chunk_headers.h"

#include "file/page/doubt.h"
#include "file/writer.h"
#include "reader/decode/placement.h"
#include "reader/decode/row_counts.h"

#include <stdlib.h>

enum { BREAK_MEMORY = 512 }; /* a break with its error, roughly */

typedef struct header_checker {
    header_tools tools;
    const chunk *chunk;
    chunk_headers *result;
    walker walk;
    size_t memory_mark;

    page page;              /* the latest */
    bool is_past_page;      /* the walk has passed it, so that a fault lies in its payload */
    int64_t rows;           /* that begin in it, or CREAK_UNKNOWN */
    bool starts_a_row;      /* for certain */
    bool starts_inside_row; /* likewise */
    bool v2_rows_agree;     /* every data page so far is of version 2, begins a row and, if counted, has its num_rows */
    int64_t counted_pages;  /* by their levels */
    bool levels_are_suspect; /* the rows that version 2 headers give add up, and those of the levels do not */
    bool has_foreign_bytes;  /* it may have: a search has met a break that is not zeros */
} header_checker;

void chunk_headers_clear(chunk_headers *result) {
    for (size_t i = 0; i < result->breaks.count; i++)
        creak_error_free(result->breaks.items[i].error);
    free(result->breaks.items);
    creak_error_free(result->miscount);
    *result = (chunk_headers){0};
}

static bool has_lists(const header_checker *state) {
    return state->chunk->leaf->field->repetition_level > 0;
}

static bool is_miscount(const creak_error *error) {
    int32_t reason = creak_error_reason(error);
    return reason == CREAK_REASON_VALUE_COUNT_MISMATCH || reason == CREAK_REASON_ROW_COUNT_MISMATCH;
}

static creak_error *read_levels(header_checker *state) {
    page_body body;
    page_counts counts;
    fault problem;
    page_coverage before = state->tools.loader->coverage;
    creak_error *error = body_load(state->tools.loader, &state->walk, &state->page, &body);
    state->tools.loader->coverage = before;
    if (!error && !page_levels_open(state->tools.levels, &state->page, &body, &counts, &problem))
        error = error_in_page(state->chunk, &state->page, &problem);
    if (error) {
        page_levels_abandon(state->tools.levels);
        return error;
    }
    state->rows = counts.rows;
    state->starts_inside_row = counts.starts_inside_row;
    state->starts_a_row = !counts.starts_inside_row;
    return NULL;
}

/* Where one flipped bit explains a wrong CRC, the levels can still be counted, with that bit set right for a moment. */
static void count_despite_flip(header_checker *state, const creak_error *mismatch) {
    int64_t offset;
    int32_t bit;
    region stored;
    if (!creak_error_flipped(mismatch, &offset, &bit) || offset < page_payload(&state->page))
        return;
    creak_error *error = walker_payload(&state->walk, &state->page, 0, &stored);
    if (!error) {
        uint8_t *byte = stored.data + (offset - page_payload(&state->page));
        *byte ^= (uint8_t)(1 << bit);
        error = read_levels(state);
        *byte ^= (uint8_t)(1 << bit);
    }
    creak_error_free(error);
}

/* Only the levels can say how many rows a page of lists holds. */
static creak_error *count_rows(header_checker *state) {
    const page *latest = &state->page;
    int32_t claimed = latest->header.data_page_header_v2.num_rows;
    state->v2_rows_agree &= latest->header.type == PAGE_DATA_V2 && claimed >= 0;
    state->starts_a_row = !has_lists(state);
    state->rows = !has_lists(state) ? latest->entries : state->v2_rows_agree ? claimed : CREAK_UNKNOWN;
    if (!has_lists(state) || !state->tools.levels)
        return NULL;
    creak_error *error = read_levels(state);
    if (error) {
        state->rows = CREAK_UNKNOWN;
        count_despite_flip(state, error);
    } else if (state->levels_are_suspect && (state->rows != claimed || state->starts_inside_row)) {
        error =
            ERROR_AT(page_place(state->chunk, latest), ROW_COUNT_MISMATCH,
                     "The page's levels hold %" PRId64 " rows, and its header gives %" PRId32, state->rows, claimed);
        state->rows = claimed;
        state->v2_rows_agree &= state->starts_a_row;
    } else {
        state->counted_pages++;
        state->v2_rows_agree &= state->starts_a_row && state->rows == claimed;
    }
    if (error || state->starts_a_row || latest->number > 0)
        return error;
    state->rows = CREAK_UNKNOWN;
    return page_starts_inside_row(state->chunk, latest, true);
}

/* Reads the next header, and counts the rows of a data page. */
static creak_error *step(header_checker *state, bool *done) {
    creak_error *error = walker_next(&state->walk, &state->page, done);
    state->is_past_page = !error && !*done;
    state->rows = state->is_past_page ? 0 : CREAK_UNKNOWN;
    state->starts_a_row = state->starts_inside_row = false;
    return state->is_past_page && page_is_data(&state->page) ? count_rows(state) : error;
}

static creak_error *start_walk(header_checker *state) {
    walker_clear(&state->walk);
    if (state->tools.levels)
        page_levels_abandon(state->tools.levels);
    state->v2_rows_agree = has_lists(state) && !chunk_writer_bug(state->chunk, BUG_V2_NUM_ROWS | BUG_ROW_SPANS_PAGES);
    state->tools.walker->scan.memory_mark = MAX(state->tools.walker->scan.memory_mark, state->walk.scan.memory_mark);
    creak_error *error = walker_fork(state->tools.walker, &state->walk);
    state->walk.scan.headers_only = !(has_lists(state) && state->tools.levels);
    return error;
}

/* The first fault on the way through the chunk, or in its total of rows. */
static creak_error *add_up(header_checker *state) {
    bool is_exact = !has_lists(state) || state->tools.levels;
    int64_t rows = 0;
    creak_error *error = start_walk(state);
    for (bool done = false; !error && !(error = step(state, &done)) && !done;) {
        if (is_exact && state->rows > state->chunk->rows - rows)
            return too_many_rows(state->chunk, &state->page, rows + state->rows);
        rows += state->rows;
    }
    state->result->v2_rows_are_true = !error && state->v2_rows_agree && rows == state->chunk->rows;
    return error || !is_exact ? error : check_total_rows(state->chunk, rows);
}

/* Consumes `error`, the fault of the latest step. The caller says where the walk resumes. */
static creak_error *add_break(header_checker *state, creak_error *error, chunk_break **out) {
    if (creak_error_is(error, CREAK_IO))
        return error;
    chunk_headers *result = state->result;
    bool is_dictionary = creak_error_reason(error) == CREAK_REASON_DICTIONARY_MISPLACED;
    chunk_break gap = {
        .error = error,
        .offset = state->is_past_page ? state->page.offset : state->walk.scan.offset,
        .starts_a_row = state->starts_a_row,
        .resume_offset = state->walk.scan.end,
        .rows = is_dictionary ? 0 : state->rows,
        .stated_rows = state->is_past_page && state->v2_rows_agree ? state->page.header.data_page_header_v2.num_rows
                                                                   : CREAK_UNKNOWN,
        .pages = state->is_past_page ? 1 : CREAK_UNKNOWN,
    };
    gap.has_dictionary = is_dictionary || (!state->is_past_page && gap.offset == state->chunk->start);
    place where = chunk_place(state->chunk);
    creak_error *failure = NULL;
    fault problem;
    if (!state->is_past_page && gap.offset > state->chunk->start && gap.offset < state->walk.scan.end)
        failure = damage_may_start_earlier(state->chunk->file, where, gap.offset, &gap.casts_doubt);
    if (!failure &&
        !budget_raise(state->walk.scan.budget, &state->memory_mark, result->breaks.count * BREAK_MEMORY, &problem))
        failure = error_from_fault(where, &problem);
    if (!failure && !LIST_PUSH(&result->breaks, gap))
        failure = error_no_memory(where.file);
    if (failure)
        creak_error_free(error);
    else
        *out = &result->breaks.items[result->breaks.count - 1];
    return failure;
}

/* Some writers leave the header out of a page's size in the index, so it may also end where the next page starts. */
static creak_error *check_as_listed(const header_checker *state, const page_location *listed, int64_t end,
                                    int64_t rows) {
    const page *found = &state->page;
    place where = page_place(state->chunk, found);
    if (!page_is_data(found) ||
        (page_end(found) != end && page_end(found) - found->offset != listed->compressed_page_size))
        return ERROR_AT(
            where, PAGE_HEADER_INVALID,
            "The page header gives a %s page of %" PRId64 " bytes, and the offset index a data page of %" PRId32,
            page_is_data(found) ? "data" : "different", page_end(found) - found->offset, listed->compressed_page_size);
    if (!state->starts_a_row)
        return page_starts_inside_row(state->chunk, found, false);
    return state->rows == rows ? NULL : rows_differ_from_index(state->chunk, found, state->rows, rows);
}

/* Walks what the index does not list before byte `end`: at first the dictionary, and later nothing as a rule. */
static creak_error *walk_unlisted(header_checker *state, int64_t end) {
    creak_error *error = NULL;
    for (bool done = false; !error && state->walk.scan.offset < end;) {
        error = step(state, &done);
        if (!error && (page_is_data(&state->page) || page_end(&state->page) > end))
            error = page_not_listed(state->chunk, &state->page);
    }
    return error;
}

static creak_error *break_before(header_checker *state, creak_error *error, row_range lost, int64_t offset,
                                 int64_t number) {
    chunk_break *gap = NULL;
    creak_error *failure = add_break(state, error, &gap);
    if (gap) {
        /* A page that an offset index lists must begin a row, unless its own levels were read and show otherwise. */
        gap->starts_a_row = !state->starts_inside_row;
        gap->lost = lost;
        gap->resume_offset = offset;
        gap->resume_number = number;
        gap->resume_row = lost.end;
        page_levels_abandon(state->tools.levels);
        walker_seek(&state->walk, offset, number, CREAK_UNKNOWN);
    }
    return failure;
}

/* With an offset index each page stands alone, and one that disagrees with it costs its own rows. */
static creak_error *check_by_index(header_checker *state, const page_locations *index) {
    creak_error *failure = start_walk(state);
    state->walk.entries = CREAK_UNKNOWN;
    for (int64_t number = 0; !failure && number < index->count; number++) {
        const page_location *listed = &index->pages[number];
        bool is_last = number + 1 == index->count, done;
        row_range rows = {listed->first_row_index, is_last ? state->chunk->rows : listed[1].first_row_index};
        int64_t end = is_last ? state->walk.scan.end : listed[1].offset;
        state->walk.scan.horizon = end;
        creak_error *error = walk_unlisted(state, listed->offset);
        if (error &&
            (failure = break_before(state, error, (row_range){rows.start, rows.start}, listed->offset, number)))
            break;
        if (!(error = step(state, &done)))
            error = check_as_listed(state, listed, end, rows.end - rows.start);
        if (error)
            failure = break_before(state, error, rows, end, number + 1);
    }
    return failure;
}

/* Bytes that are missing are not searched, since only the footer says how many they are. */
static creak_error *skip_gap_and_splices(scanner *scan, const splice_list *splices) {
    int64_t end = scan->end;
    for (size_t i = 0; i < splices->count && splices->items[i].start < end; i++) {
        const splice *missing = &splices->items[i];
        if (missing->start == missing->end || missing->end <= scan->offset)
            continue;
        scan->end = missing->start;
        creak_error *error = scanner_skip_gap(scan);
        scan->end = end;
        if (error || scan->offset < missing->start)
            return error;
        scan->offset = MIN(missing->end, end);
    }
    return scanner_skip_gap(scan);
}

/* Finds the next header after a break. A wrong size in the header before may have led past it, so unless the break is
 * zeros or one bad field, the search starts inside that page. */
static creak_error *search_after(header_checker *state, chunk_break *gap, int64_t previous_payload,
                                 page_pattern *pattern) {
    scanner *scan = &state->walk.scan;
    creak_bytes start;
    size_t size = (size_t)MIN(scan->end - gap->offset, (int64_t)sizeof(uint64_t));
    creak_error *error = scanner_peek(scan, chunk_place(state->chunk), gap->offset, size, &start);
    bool is_foreign = start.size == sizeof(uint64_t) && load_u64(start.data) != 0 &&
                      (gap->casts_doubt || gap->offset == state->chunk->start);
    pattern->has_foreign_break |= is_foreign;
    state->has_foreign_bytes |= start.size == sizeof(uint64_t) && load_u64(start.data) != 0;
    scanned_item item = {.kind = ITEM_GAP};
    scan->next_number = state->walk.data_pages;
    for (scan->offset = is_foreign && previous_payload && !scan->cipher ? previous_payload : gap->offset + 1; !error;
         scan->offset++) {
        if ((error = skip_gap_and_splices(scan, &state->chunk->file->splices)) ||
            (error = scanner_identify(scan, &item)) || item.kind == ITEM_END ||
            (item.kind == ITEM_PAGE && !item.is_cut && item.offset != gap->offset))
            break;
    }
    gap->resume_offset = scan->offset;
    /* The footer says where the data pages begin, and what lies before them has no rows. */
    if (gap->offset == state->chunk->start && scan->offset == state->chunk->stored.meta_data.data_page_offset)
        gap->rows = gap->pages = 0;
    /* A page has gone by, so that a dictionary from here on is not this chunk's. An encrypted one tells its number. */
    int64_t number = MAX(state->walk.data_pages, 1);
    if (scan->cipher && item.kind == ITEM_PAGE) {
        number = item.page.number;
        gap->pages = MAX(number - state->walk.data_pages, 0);
        gap->rows = gap->pages ? gap->rows : 0;
    }
    walker_seek(&state->walk, scan->offset, number, CREAK_UNKNOWN);
    return error;
}

static creak_error *resume_after(header_checker *state, chunk_break *gap, int64_t previous_payload,
                                 page_pattern *pattern) {
    page_levels_abandon(state->tools.levels);
    if (!state->is_past_page && creak_error_reason(gap->error) != CREAK_REASON_DICTIONARY_MISPLACED)
        return search_after(state, gap, previous_payload, pattern);
    gap->pages = state->is_past_page;
    gap->resume_offset = state->walk.scan.offset = page_end(&state->page);
    return NULL;
}

static bool has_strange_header(const header_checker *state) {
    const page *latest = &state->page;
    return (latest->has_stray_field && !page_has_crc(latest)) ||
           (latest->header.type == PAGE_DATA_V2 && !has_lists(state) &&
            latest->header.data_page_header_v2.num_rows != latest->entries &&
            !chunk_writer_bug(state->chunk, BUG_V2_NUM_ROWS));
}

/* Pages that came from elsewhere lie between two seams, where one page's header meets another's bytes. Its size may
 * lead to a header by chance, so in a chunk with foreign bytes a page that does not load is a break, whatever its
 * count. So is one whose header no writer would make. */
static creak_error *check_for_seam(header_checker *state) {
    creak_error *error = read_levels(state);
    if (!error && has_strange_header(state))
        error = ERROR_AT(page_place(state->chunk, &state->page), PAGE_HEADER_INVALID,
                         "The page header has a stray field or two counts of rows, in a chunk that is damaged");
    if (error) {
        state->rows = CREAK_UNKNOWN;
        count_despite_flip(state, error);
    }
    return error;
}

static creak_error *search_once(header_checker *state) {
    leading_pages leading = {0};
    page_pattern pattern = {0};
    chunk_break *gap = NULL;
    int64_t previous_payload = 0;
    creak_error *failure = start_walk(state);
    for (bool done = false; !failure && !done;) {
        creak_error *error = step(state, &done);
        if (!error && !done && page_is_data(&state->page) && state->has_foreign_bytes)
            error = check_for_seam(state);
        if ((is_miscount(error) && !state->is_past_page) ||
            (!error && !gap && state->rows > state->chunk->rows - leading.rows)) {
            error = error ? error : too_many_rows(state->chunk, &state->page, leading.rows + state->rows);
            chunk_headers_clear(state->result);
            state->result->miscount = error;
            return NULL;
        }
        if (error) {
            if (!(failure = add_break(state, error, &gap)))
                failure = resume_after(state, gap, previous_payload, &pattern);
        } else if (!done && page_is_data(&state->page)) {
            *(gap ? &gap->rows_after : &leading.rows) += state->rows;
            *(gap ? &gap->pages_after : &leading.count) += 1;
            if (state->walk.scan.offset < state->walk.scan.end)
                pattern_add(&pattern, state->rows, page_end(&state->page) - state->page.offset);
        }
        previous_payload = error || done ? 0 : page_payload(&state->page);
    }
    /* A version 2 page begins with a row, and gives its rows. Those that were read show if this writer keeps to that.
     */
    for (size_t i = 0; i < state->result->breaks.count; i++) {
        chunk_break *each = &state->result->breaks.items[i];
        each->starts_a_row |= state->v2_rows_agree && state->counted_pages > 0;
        if (each->rows == CREAK_UNKNOWN && state->v2_rows_agree && state->counted_pages > 0 &&
            !pattern.has_foreign_break)
            each->rows = each->stated_rows;
    }
    if (!failure && gap)
        place_breaks(state->chunk, leading, &pattern, state->result);
    return failure;
}

static creak_error *check_by_search(header_checker *state) {
    creak_error *failure = search_once(state);
    if (failure || !state->has_foreign_bytes || has_lists(state))
        return failure;
    chunk_headers_clear(state->result);
    return search_once(state);
}

static creak_error *compare_with_headers(header_checker *state) {
    page_levels *levels = state->tools.levels;
    state->tools.levels = NULL;
    creak_error *failure = error_only_io(add_up(state));
    state->tools.levels = levels;
    state->levels_are_suspect = state->result->v2_rows_are_true;
    return failure;
}

/* Consumes `first`, the chunk's first fault. */
static creak_error *check_damaged(header_checker *state, creak_error *first) {
    chunk_break *gap;
    page_locations index = {0};
    creak_error *failure = NULL;
    if (state->tools.levels && !chunk_writer_bug(state->chunk, BUG_OFFSET_INDEX))
        failure = error_only_io(page_locations_read(state->chunk, &index));
    /* An index that lacks a page, as its chunk does, would put the others in the wrong rows. */
    if (index.count < stated_page_count(state->chunk)) {
        free(index.pages);
        index = (page_locations){0};
    }
    if (!failure && !index.count && is_miscount(first) && has_lists(state) && state->tools.levels)
        failure = compare_with_headers(state);
    if (!failure && !index.count && is_miscount(first) && !state->levels_are_suspect) {
        state->result->miscount = first;
        return NULL;
    }
    if (!state->tools.levels)
        return add_break(state, first, &gap);
    if (!failure)
        failure = index.count ? check_by_index(state, &index) : check_by_search(state);
    free(index.pages);
    /* Every page is as the index says, and yet the chunk's totals are wrong. */
    if (!failure && !state->result->breaks.count && !state->result->miscount)
        state->result->miscount = creak_error_copy(first);
    creak_error_free(first);
    return failure;
}

creak_error *check_chunk_headers(header_tools tools, chunk_headers *out) {
    header_checker state = {.tools = tools, .chunk = tools.walker->chunk, .result = out};
    creak_error *error = add_up(&state);
    if (error && !creak_error_is(error, CREAK_IO))
        error = check_damaged(&state, error);
    tools.walker->scan.memory_mark = state.walk.scan.memory_mark;
    walker_clear(&state.walk);
    if (tools.levels)
        page_levels_abandon(tools.levels);
    return error;
}
