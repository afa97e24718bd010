#include "reader/decode/page_reader.h"

#include "file/page/doubt.h"
#include "file/writer.h"
#include "reader/decode/pages_ahead.h"
#include "reader/decode/row_counts.h"

static const chunk *chunk_of(const page_reader *reader) {
    return &reader->plan->chunk;
}

static bool has_lists(const page_reader *reader) {
    return chunk_of(reader)->leaf->field->repetition_level > 0;
}

/* The offset index to seek by, against which each page is checked; NULL unless rows are passed over. */
static const page_locations *guide_of(const page_reader *reader) {
    return reader->plan->locations.count ? &reader->plan->locations : NULL;
}

/* No header check is needed where an offset index guards each page. */
static creak_error *run_header_check(page_reader *reader, bool goes_on) {
    if (guide_of(reader))
        return NULL;
    header_tools tools = {&reader->walker, &reader->loader, goes_on ? &reader->levels : NULL};
    creak_error *error = check_chunk_headers(tools, &reader->headers);
    if (reader->headers.miscount) {
        reader->next_row = CREAK_UNKNOWN;
        reader->unplaced = (row_range){0, chunk_of(reader)->rows};
    }
    if (reader->headers.miscount || reader->headers.breaks.count)
        reader->walker.entries = CREAK_UNKNOWN;
    return error;
}

creak_error *page_reader_start(page_reader *reader, const column_plan *plan, codec_workspace *workspace, bool goes_on) {
    const group_plan *group = plan->group;
    *reader = (page_reader){
        .plan = plan,
        .loader = {.options = group->options, .budget = group->budget, .workspace = workspace},
    };
    walker_start(&reader->walker, &plan->chunk, group->pool);
    reader->walker.scan.budget = group->budget;
    page_values_start(&reader->loaded, plan);
    fault problem;
    if (!page_levels_start(&reader->levels, plan, &problem))
        return error_no_memory(chunk_place(&plan->chunk).file);
    if (!codec_check_available(plan->chunk.stored.meta_data.codec, &problem))
        return error_from_fault(chunk_place(&plan->chunk), &problem);
    return run_header_check(reader, goes_on);
}

void page_reader_clear(page_reader *reader) {
    page_values_clear(&reader->loaded);
    page_levels_clear(&reader->levels);
    body_loader_clear(&reader->loader);
    walker_clear(&reader->walker);
    chunk_headers_clear(&reader->headers);
    creak_error_free(reader->lasting_fault);
}

/* Notes what a fault costs. Where the lost bytes may begin inside a row, that row is lost as well. */
static creak_error *charge(page_reader *reader, creak_error *error, row_range rows, bool starts_a_row) {
    rows.start -= !starts_a_row && has_lists(reader) && rows.start > 0;
    reader->cost.rows = rows;
    reader->has_failed = true;
    reader->is_open = false;
    page_levels_abandon(&reader->levels);
    return error;
}

static creak_error *charge_rest_of_chunk(page_reader *reader, creak_error *error, int64_t first_row) {
    reader->at_end = true;
    row_range rest = {first_row == CREAK_UNKNOWN ? reader->unplaced.start : first_row, chunk_of(reader)->rows};
    return charge(reader, error, rest, pages_hold_whole_rows(reader));
}

static creak_error *charge_page(page_reader *reader, creak_error *error) {
    const page_counts *counts = &reader->counts;
    bool has_place = counts->first_row != CREAK_UNKNOWN;
    if (creak_error_is(error, CREAK_IO) || (has_place && reader->next_row == CREAK_UNKNOWN))
        return charge_rest_of_chunk(reader, error, counts->first_row);
    row_range rows = has_place ? (row_range){counts->first_row, reader->next_row} : reader->unplaced;
    return charge(reader, error, rows, !has_place || !counts->starts_inside_row);
}

static creak_error *at_page(const page_reader *reader, const fault *problem) {
    return error_in_page(chunk_of(reader), &reader->page, problem);
}

static void remember_lasting(page_reader *reader, const creak_error *error) {
    creak_error_free(reader->lasting_fault);
    reader->lasting_fault = creak_error_copy(error);
    reader->lasting_fault_is_doubt = reader->cost.has_doubt;
}

/* A page that fails for the same cause as an earlier one is charged to that one's error. */
static creak_error *first_of_its_kind(page_reader *reader, creak_error *error) {
    int32_t reason = creak_error_reason(error);
    bool needs_dictionary = reason == CREAK_REASON_DICTIONARY_MISSING;
    if (!needs_dictionary && !creak_error_is(error, CREAK_UNSUPPORTED))
        return error;
    if (!reader->lasting_fault || !(needs_dictionary || reason == creak_error_reason(reader->lasting_fault))) {
        if (!reader->lasting_fault)
            remember_lasting(reader, error);
        return error;
    }
    creak_error_free(error);
    reader->cost.has_doubt = reader->lasting_fault_is_doubt;
    return creak_error_copy(reader->lasting_fault);
}

static const chunk_break *break_at(const page_reader *reader, int64_t offset) {
    const chunk_headers *found = &reader->headers;
    bool is_there =
        reader->next_break < found->breaks.count && found->breaks.items[reader->next_break].offset == offset;
    return is_there ? &found->breaks.items[reader->next_break] : NULL;
}

static creak_error *jump_over(page_reader *reader, const chunk_break *gap) {
    reader->next_break++;
    walker_seek(&reader->walker, gap->resume_offset, gap->resume_number, CREAK_UNKNOWN);
    reader->next_row = gap->resume_row;
    reader->unplaced = gap->lost;
    if (gap->has_dictionary) {
        page_values_drop_dictionary(&reader->loaded);
        remember_lasting(reader, gap->error);
    }
    return charge(reader, first_of_its_kind(reader, creak_error_copy(gap->error)), gap->lost, gap->starts_a_row);
}

const chunk_break *page_reader_break_after(const page_reader *reader) {
    return break_at(reader, page_end(&reader->page));
}

creak_error *page_reader_reject(page_reader *reader, creak_error *error, bool is_doubt) {
    reader->cost.has_doubt = is_doubt;
    if (page_is_data(&reader->page))
        return charge_page(reader, first_of_its_kind(reader, error));
    if (creak_error_is(error, CREAK_IO))
        return charge_rest_of_chunk(reader, error, 0);
    page_values_drop_dictionary(&reader->loaded);
    remember_lasting(reader, error);
    return charge(reader, error, reader->unplaced, true);
}

creak_error *page_reader_fail(page_reader *reader, const fault *problem) {
    return page_reader_reject(reader, at_page(reader, problem), false);
}

static creak_error *load_dictionary(page_reader *reader) {
    fault problem;
    creak_error *error =
        pages_ahead_load(reader->plan->ahead, &reader->loader, &reader->walker, &reader->page, &reader->body);
    if (!error && !page_values_load_dictionary(&reader->loaded, &reader->page, reader->body.values, &problem))
        error = at_page(reader, &problem);
    return error;
}

static int64_t listed_first_row(const page_reader *reader, int64_t number) {
    const page_locations *guide = guide_of(reader);
    return number < guide->count ? guide->pages[number].first_row_index : chunk_of(reader)->rows;
}

/* Jumps to the last page that begins at or before `row`, once the dictionary is behind. */
static void seek(page_reader *reader, int64_t row) {
    const page_locations *guide = guide_of(reader);
    walker *walk = &reader->walker;
    int64_t number = walk->data_pages;
    if (!guide || walk->scan.offset < guide->pages[0].offset)
        return;
    while (number + 1 < guide->count && listed_first_row(reader, number + 1) <= row)
        number++;
    if (number == walk->data_pages)
        return;
    reader->loader.coverage.skipped += number - walk->data_pages;
    reader->next_row = listed_first_row(reader, number);
    walker_seek(walk, guide->pages[number].offset, number, has_lists(reader) ? CREAK_UNKNOWN : reader->next_row);
    page_levels_abandon(&reader->levels);
}

/* Where pages are passed over, reading ahead would fetch them, so it stops at the next that the index lists, but for
 * the start of its header, which shows whether the page is in doubt. */
static void limit_read_ahead(page_reader *reader) {
    const page_locations *index = &reader->plan->locations;
    scanner *scan = &reader->walker.scan;
    int64_t next = index->count && scan->offset >= index->pages[0].offset ? reader->walker.data_pages + 1 : 0;
    scan->horizon = next < index->count ? MIN(index->pages[next].offset + HEADER_START_SIZE, scan->end) : scan->end;
}

/* Sets the page's rows as far as they are known before it is read. */
static creak_error *expect_rows(page_reader *reader) {
    const page *next = &reader->page;
    const page_locations *guide = guide_of(reader);
    int64_t declared = !has_lists(reader)                 ? next->entries
                       : reader->headers.v2_rows_are_true ? next->header.data_page_header_v2.num_rows
                                                          : CREAK_UNKNOWN;
    reader->counts = (page_counts){.first_row = reader->next_row, .rows = declared};
    if (!guide || reader->next_row == CREAK_UNKNOWN)
        return NULL;
    if (next->number >= guide->count || guide->pages[next->number].offset != next->offset ||
        listed_first_row(reader, next->number) != reader->next_row) {
        reader->counts.rows = CREAK_UNKNOWN;
        return page_not_listed(chunk_of(reader), next);
    }
    int64_t listed = listed_first_row(reader, next->number + 1) - reader->next_row;
    if (!has_lists(reader) && declared != listed)
        return rows_differ_from_index(chunk_of(reader), next, declared, listed);
    reader->counts.rows = listed;
    return NULL;
}

/* Checks the rows that the levels came to against what was expected, and then takes them as the page's. */
static creak_error *accept_counts(page_reader *reader, page_counts found) {
    page_counts expected = reader->counts;
    const chunk *in = chunk_of(reader);
    bool has_place = expected.first_row != CREAK_UNKNOWN, is_listed = has_place && guide_of(reader);
    bool is_first = expected.first_row == 0 && !reader->has_failed;
    reader->counts.starts_inside_row = found.starts_inside_row;
    if (found.starts_inside_row && (is_first || is_listed))
        return page_starts_inside_row(in, &reader->page, is_first);
    if (is_listed && expected.rows != found.rows)
        return rows_differ_from_index(in, &reader->page, found.rows, expected.rows);
    if (has_place && found.rows > in->rows - expected.first_row)
        return too_many_rows(in, &reader->page, expected.first_row + found.rows);
    reader->headers.v2_rows_are_true &= expected.rows == found.rows;
    reader->counts = found;
    reader->counts.first_row = expected.first_row;
    return NULL;
}

static creak_error *load_data_page(page_reader *reader) {
    fault problem;
    page_counts found;
    creak_error *error =
        pages_ahead_load(reader->plan->ahead, &reader->loader, &reader->walker, &reader->page, &reader->body);
    if (error)
        return error;
    if (!page_levels_open(&reader->levels, &reader->page, &reader->body, &found, &problem))
        return at_page(reader, &problem);
    if ((error = accept_counts(reader, found)))
        return error;
    if (!page_values_load_page(&reader->loaded, &reader->page, reader->body.values, (size_t)found.values, &problem))
        return at_page(reader, &problem);
    reader->is_open = reader->counts.first_row != CREAK_UNKNOWN;
    return NULL;
}

/* Clears `has_page` if the page is passed over. */
static creak_error *take_data_page(page_reader *reader, int64_t first_wanted_row) {
    creak_error *error = expect_rows(reader);
    const page_counts *counts = &reader->counts;
    bool has_place = counts->first_row != CREAK_UNKNOWN;
    bool is_passed = !error && has_place && counts->rows > 0 && counts->rows <= first_wanted_row - counts->first_row;
    reader->walker.scan.headers_only = is_passed;
    if (is_passed) {
        reader->has_page = false;
        reader->loader.coverage.skipped++;
        page_levels_abandon(&reader->levels);
    } else if (!error) {
        error = load_data_page(reader);
    }
    bool fits =
        has_place && counts->rows != CREAK_UNKNOWN && counts->rows <= chunk_of(reader)->rows - counts->first_row;
    reader->next_row = fits ? counts->first_row + counts->rows : CREAK_UNKNOWN;
    return error;
}

/* The walk is over, at the chunk's end or at a fault that no header check has found a way past. A wrong total is news
 * only if no page has been blamed for it. */
static creak_error *finish(page_reader *reader, creak_error *error) {
    reader->at_end = true;
    if (reader->headers.miscount && !creak_error_is(error, CREAK_IO)) {
        creak_error_free(error);
        error = reader->has_failed ? NULL : creak_error_copy(reader->headers.miscount);
    } else if (!error && reader->next_row != CREAK_UNKNOWN) {
        error = check_total_rows(chunk_of(reader), reader->next_row);
    }
    return error ? charge_rest_of_chunk(reader, error, reader->next_row) : NULL;
}

creak_error *page_reader_next(page_reader *reader, int64_t first_wanted_row) {
    creak_error *error = NULL;
    reader->cost.has_doubt = reader->is_open = reader->has_page = false;
    while (!reader->has_page && !reader->at_end) {
        seek(reader, first_wanted_row);
        const chunk_break *gap = break_at(reader, reader->walker.scan.offset);
        if (gap)
            return jump_over(reader, gap);
        limit_read_ahead(reader);
        bool done = false;
        if ((error = walker_next(&reader->walker, &reader->page, &done)) || done)
            return finish(reader, error);
        reader->has_page = reader->page.number != CREAK_UNKNOWN;
        if (reader->has_page)
            error = page_is_data(&reader->page) ? take_data_page(reader, first_wanted_row) : load_dictionary(reader);
    }
    return error ? page_reader_reject(reader, error, false) : NULL;
}

/* Decoding may have changed the bytes that the scanner holds, so they are read again. */
void page_reader_rewind(page_reader *reader) {
    walker *walk = &reader->walker, before = *walk;
    walker_clear(walk);
    walker_start(walk, before.chunk, before.pool);
    walk->scan.budget = before.scan.budget;
    walk->scan.memory_mark = before.scan.memory_mark;
    walk->dictionary_header_size = reader->loaded.dictionary ? before.dictionary_header_size : 0;
    reader->at_end = reader->is_open = false;
}

creak_error *page_reader_revisit(page_reader *reader, int64_t offset, int64_t number, const page_counts *counts) {
    page_coverage counted = reader->loader.coverage;
    bool done = false;
    walker_seek(&reader->walker, offset, MAX(number, 0), CREAK_UNKNOWN);
    page_levels_abandon(&reader->levels);
    reader->counts = (page_counts){.first_row = CREAK_UNKNOWN};
    creak_error *error = walker_next(&reader->walker, &reader->page, &done);
    bool is_same = !error && !done && reader->page.number == number;
    if (is_same)
        error = counts ? load_data_page(reader) : load_dictionary(reader);
    reader->loader.coverage = counted;
    if (!error && (!is_same || (counts && (counts->rows != reader->counts.rows ||
                                           counts->starts_inside_row != reader->counts.starts_inside_row))))
        error = ERROR_AT(place_at(chunk_place(chunk_of(reader)), offset), FILE_CHANGED,
                         "The file changed during the read: the page is not as it was when it was checked");
    reader->is_open = !error && counts;
    if (counts)
        reader->counts.first_row = counts->first_row;
    return error;
}
