#include "reader/decode/page_reader.h"

#include "file/page/doubt.h"
#include "file/writer.h"
#include "reader/decode/pages_ahead.h"
#include "reader/decode/row_counts.h"

static const chunk *chunk_of(const page_reader *pages) {
    return &pages->plan->chunk;
}

static bool has_lists(const page_reader *pages) {
    return chunk_of(pages)->leaf->field->repetition_level > 0;
}

/* The offset index to seek by, against which each page is checked; NULL unless rows are passed over. */
static const page_locations *guide_of(const page_reader *pages) {
    return pages->plan->locations.count ? &pages->plan->locations : NULL;
}

/* No header check is needed where an offset index guards each page. */
static creak_error *run_header_check(page_reader *pages, bool goes_on) {
    if (guide_of(pages))
        return NULL;
    header_tools tools = {&pages->walker, &pages->loader, goes_on ? &pages->levels : NULL};
    creak_error *error = check_chunk_headers(tools, &pages->headers);
    if (pages->headers.miscount) {
        pages->next_row = CREAK_UNKNOWN;
        pages->unplaced = (row_range){0, chunk_of(pages)->rows};
    }
    if (pages->headers.miscount || pages->headers.breaks.count)
        pages->walker.entries = CREAK_UNKNOWN;
    return error;
}

creak_error *page_reader_start(page_reader *pages, const column_plan *plan, codec_workspace *workspace, bool goes_on) {
    const group_plan *group = plan->group;
    *pages = (page_reader){
        .plan = plan,
        .loader = {.options = group->options, .budget = group->budget, .workspace = workspace},
    };
    walker_start(&pages->walker, &plan->chunk, group->pool);
    pages->walker.scan.budget = group->budget;
    page_values_start(&pages->loaded, plan);
    fault problem;
    if (!page_levels_start(&pages->levels, plan, &problem))
        return error_no_memory(chunk_place(&plan->chunk).file);
    if (!codec_check_available(plan->chunk.stored.meta_data.codec, &problem))
        return error_from_fault(chunk_place(&plan->chunk), &problem);
    return run_header_check(pages, goes_on);
}

void page_reader_clear(page_reader *pages) {
    page_values_clear(&pages->loaded);
    page_levels_clear(&pages->levels);
    body_loader_clear(&pages->loader);
    walker_clear(&pages->walker);
    chunk_headers_clear(&pages->headers);
    creak_error_free(pages->lasting_fault);
}

/* Notes what a fault costs. Where the lost bytes may begin inside a row, that row is lost as well. */
static creak_error *charge(page_reader *pages, creak_error *error, row_range rows, bool starts_a_row) {
    rows.start -= !starts_a_row && has_lists(pages) && rows.start > 0;
    pages->cost.rows = rows;
    pages->has_failed = true;
    pages->is_open = false;
    page_levels_abandon(&pages->levels);
    return error;
}

static creak_error *charge_rest_of_chunk(page_reader *pages, creak_error *error, int64_t first_row) {
    pages->at_end = true;
    row_range rest = {first_row == CREAK_UNKNOWN ? pages->unplaced.start : first_row, chunk_of(pages)->rows};
    return charge(pages, error, rest, pages_hold_whole_rows(pages));
}

static creak_error *charge_page(page_reader *pages, creak_error *error) {
    const page_counts *counts = &pages->counts;
    bool has_place = counts->first_row != CREAK_UNKNOWN;
    if (creak_error_is(error, CREAK_IO) || (has_place && pages->next_row == CREAK_UNKNOWN))
        return charge_rest_of_chunk(pages, error, counts->first_row);
    row_range rows = has_place ? (row_range){counts->first_row, pages->next_row} : pages->unplaced;
    return charge(pages, error, rows, !has_place || !counts->starts_inside_row);
}

static creak_error *at_page(const page_reader *pages, const fault *problem) {
    return error_in_page(chunk_of(pages), &pages->page, problem);
}

static void remember_lasting(page_reader *pages, const creak_error *error) {
    creak_error_free(pages->lasting_fault);
    pages->lasting_fault = creak_error_copy(error);
    pages->lasting_fault_is_doubt = pages->cost.has_doubt;
}

/* A page that fails for the same cause as an earlier one is charged to that one's error. */
static creak_error *first_of_its_kind(page_reader *pages, creak_error *error) {
    int32_t reason = creak_error_reason(error);
    bool needs_dictionary = reason == CREAK_REASON_DICTIONARY_MISSING;
    if (!needs_dictionary && !creak_error_is(error, CREAK_UNSUPPORTED))
        return error;
    if (!pages->lasting_fault || !(needs_dictionary || reason == creak_error_reason(pages->lasting_fault))) {
        if (!pages->lasting_fault)
            remember_lasting(pages, error);
        return error;
    }
    creak_error_free(error);
    pages->cost.has_doubt = pages->lasting_fault_is_doubt;
    return creak_error_copy(pages->lasting_fault);
}

static const chunk_break *break_at(const page_reader *pages, int64_t offset) {
    const chunk_headers *found = &pages->headers;
    bool is_there = pages->next_break < found->breaks.count && found->breaks.items[pages->next_break].offset == offset;
    return is_there ? &found->breaks.items[pages->next_break] : NULL;
}

static creak_error *jump_over(page_reader *pages, const chunk_break *gap) {
    pages->next_break++;
    walker_seek(&pages->walker, gap->resume_offset, gap->resume_number, CREAK_UNKNOWN);
    pages->next_row = gap->resume_row;
    pages->unplaced = gap->lost;
    if (gap->has_dictionary) {
        page_values_drop_dictionary(&pages->loaded);
        remember_lasting(pages, gap->error);
    }
    return charge(pages, first_of_its_kind(pages, creak_error_copy(gap->error)), gap->lost, gap->starts_a_row);
}

const chunk_break *page_reader_break_after(const page_reader *pages) {
    return break_at(pages, page_end(&pages->page));
}

creak_error *page_reader_reject(page_reader *pages, creak_error *error, bool is_doubt) {
    pages->cost.has_doubt = is_doubt;
    if (page_is_data(&pages->page))
        return charge_page(pages, first_of_its_kind(pages, error));
    if (creak_error_is(error, CREAK_IO))
        return charge_rest_of_chunk(pages, error, 0);
    page_values_drop_dictionary(&pages->loaded);
    remember_lasting(pages, error);
    return charge(pages, error, pages->unplaced, true);
}

creak_error *page_reader_fail(page_reader *pages, const fault *problem) {
    return page_reader_reject(pages, at_page(pages, problem), false);
}

static creak_error *load_dictionary(page_reader *pages) {
    fault problem;
    creak_error *error =
        pages_ahead_load(pages->plan->ahead, &pages->loader, &pages->walker, &pages->page, &pages->body);
    if (!error && !page_values_load_dictionary(&pages->loaded, &pages->page, pages->body.values, &problem))
        error = at_page(pages, &problem);
    return error;
}

static int64_t listed_first_row(const page_reader *pages, int64_t number) {
    const page_locations *guide = guide_of(pages);
    return number < guide->count ? guide->pages[number].first_row_index : chunk_of(pages)->rows;
}

/* Jumps to the last page that begins at or before `row`, once the dictionary is behind. */
static void seek(page_reader *pages, int64_t row) {
    const page_locations *guide = guide_of(pages);
    walker *walk = &pages->walker;
    int64_t number = walk->data_pages;
    if (!guide || walk->scan.offset < guide->pages[0].offset)
        return;
    while (number + 1 < guide->count && listed_first_row(pages, number + 1) <= row)
        number++;
    if (number == walk->data_pages)
        return;
    pages->loader.coverage.skipped += number - walk->data_pages;
    pages->next_row = listed_first_row(pages, number);
    walker_seek(walk, guide->pages[number].offset, number, has_lists(pages) ? CREAK_UNKNOWN : pages->next_row);
    page_levels_abandon(&pages->levels);
}

/* Where pages are passed over, reading ahead would fetch them, so it stops at the next that the index lists, but for
 * the start of its header, which shows whether the page is in doubt. */
static void limit_read_ahead(page_reader *pages) {
    const page_locations *index = &pages->plan->locations;
    scanner *scan = &pages->walker.scan;
    int64_t next = index->count && scan->offset >= index->pages[0].offset ? pages->walker.data_pages + 1 : 0;
    scan->horizon = next < index->count ? MIN(index->pages[next].offset + HEADER_START_SIZE, scan->end) : scan->end;
}

/* Sets the page's rows as far as they are known before it is read. */
static creak_error *expect_rows(page_reader *pages) {
    const page *next = &pages->page;
    const page_locations *guide = guide_of(pages);
    int64_t declared = !has_lists(pages)                 ? next->entries
                       : pages->headers.v2_rows_are_true ? next->header.data_page_header_v2.num_rows
                                                         : CREAK_UNKNOWN;
    pages->counts = (page_counts){.first_row = pages->next_row, .rows = declared};
    if (!guide || pages->next_row == CREAK_UNKNOWN)
        return NULL;
    if (next->number >= guide->count || guide->pages[next->number].offset != next->offset ||
        listed_first_row(pages, next->number) != pages->next_row) {
        pages->counts.rows = CREAK_UNKNOWN;
        return page_not_listed(chunk_of(pages), next);
    }
    int64_t listed = listed_first_row(pages, next->number + 1) - pages->next_row;
    if (!has_lists(pages) && declared != listed)
        return rows_differ_from_index(chunk_of(pages), next, declared, listed);
    pages->counts.rows = listed;
    return NULL;
}

/* Checks the rows that the levels came to against what was expected, and then takes them as the page's. */
static creak_error *accept_counts(page_reader *pages, page_counts found) {
    page_counts expected = pages->counts;
    const chunk *in = chunk_of(pages);
    bool has_place = expected.first_row != CREAK_UNKNOWN, is_listed = has_place && guide_of(pages);
    bool is_first = expected.first_row == 0 && !pages->has_failed;
    pages->counts.starts_inside_row = found.starts_inside_row;
    if (found.starts_inside_row && (is_first || is_listed))
        return page_starts_inside_row(in, &pages->page, is_first);
    if (is_listed && expected.rows != found.rows)
        return rows_differ_from_index(in, &pages->page, found.rows, expected.rows);
    if (has_place && found.rows > in->rows - expected.first_row)
        return too_many_rows(in, &pages->page, expected.first_row + found.rows);
    pages->headers.v2_rows_are_true &= expected.rows == found.rows;
    pages->counts = found;
    pages->counts.first_row = expected.first_row;
    return NULL;
}

static creak_error *load_data_page(page_reader *pages) {
    fault problem;
    page_counts found;
    creak_error *error =
        pages_ahead_load(pages->plan->ahead, &pages->loader, &pages->walker, &pages->page, &pages->body);
    if (error)
        return error;
    if (!page_levels_open(&pages->levels, &pages->page, &pages->body, &found, &problem))
        return at_page(pages, &problem);
    if ((error = accept_counts(pages, found)))
        return error;
    if (!page_values_load_page(&pages->loaded, &pages->page, pages->body.values, (size_t)found.values, &problem))
        return at_page(pages, &problem);
    pages->is_open = pages->counts.first_row != CREAK_UNKNOWN;
    return NULL;
}

/* Clears `has_page` if the page is passed over. */
static creak_error *take_data_page(page_reader *pages, int64_t first_wanted_row) {
    creak_error *error = expect_rows(pages);
    const page_counts *counts = &pages->counts;
    bool has_place = counts->first_row != CREAK_UNKNOWN;
    bool is_passed = !error && has_place && counts->rows > 0 && counts->rows <= first_wanted_row - counts->first_row;
    pages->walker.scan.headers_only = is_passed;
    if (is_passed) {
        pages->has_page = false;
        pages->loader.coverage.skipped++;
        page_levels_abandon(&pages->levels);
    } else if (!error) {
        error = load_data_page(pages);
    }
    bool fits = has_place && counts->rows != CREAK_UNKNOWN && counts->rows <= chunk_of(pages)->rows - counts->first_row;
    pages->next_row = fits ? counts->first_row + counts->rows : CREAK_UNKNOWN;
    return error;
}

/* The walk is over, at the chunk's end or at a fault that no header check has found a way past. A wrong total is news
 * only if no page has been blamed for it. */
static creak_error *finish(page_reader *pages, creak_error *error) {
    pages->at_end = true;
    if (pages->headers.miscount && !creak_error_is(error, CREAK_IO)) {
        creak_error_free(error);
        error = pages->has_failed ? NULL : creak_error_copy(pages->headers.miscount);
    } else if (!error && pages->next_row != CREAK_UNKNOWN) {
        error = check_total_rows(chunk_of(pages), pages->next_row);
    }
    return error ? charge_rest_of_chunk(pages, error, pages->next_row) : NULL;
}

creak_error *page_reader_next(page_reader *pages, int64_t first_wanted_row) {
    creak_error *error = NULL;
    pages->cost.has_doubt = pages->is_open = pages->has_page = false;
    while (!pages->has_page && !pages->at_end) {
        seek(pages, first_wanted_row);
        const chunk_break *gap = break_at(pages, pages->walker.scan.offset);
        if (gap)
            return jump_over(pages, gap);
        limit_read_ahead(pages);
        bool done = false;
        if ((error = walker_next(&pages->walker, &pages->page, &done)) || done)
            return finish(pages, error);
        pages->has_page = pages->page.number != CREAK_UNKNOWN;
        if (pages->has_page)
            error = page_is_data(&pages->page) ? take_data_page(pages, first_wanted_row) : load_dictionary(pages);
    }
    return error ? page_reader_reject(pages, error, false) : NULL;
}

/* Decoding may have changed the bytes that the scanner holds, so they are read again. */
void page_reader_rewind(page_reader *pages) {
    walker *walk = &pages->walker, before = *walk;
    walker_clear(walk);
    walker_start(walk, before.chunk, before.pool);
    walk->scan.budget = before.scan.budget;
    walk->scan.memory_mark = before.scan.memory_mark;
    walk->dictionary_header_size = pages->loaded.dictionary ? before.dictionary_header_size : 0;
    pages->at_end = pages->is_open = false;
}

creak_error *page_reader_revisit(page_reader *pages, int64_t offset, int64_t number, const page_counts *counts) {
    page_coverage counted = pages->loader.coverage;
    bool done = false;
    walker_seek(&pages->walker, offset, MAX(number, 0), CREAK_UNKNOWN);
    page_levels_abandon(&pages->levels);
    pages->counts = (page_counts){.first_row = CREAK_UNKNOWN};
    creak_error *error = walker_next(&pages->walker, &pages->page, &done);
    bool is_same = !error && !done && pages->page.number == number;
    if (is_same)
        error = counts ? load_data_page(pages) : load_dictionary(pages);
    pages->loader.coverage = counted;
    if (!error && (!is_same || (counts && (counts->rows != pages->counts.rows ||
                                           counts->starts_inside_row != pages->counts.starts_inside_row))))
        error = ERROR_AT(place_at(chunk_place(chunk_of(pages)), offset), FILE_CHANGED,
                         "The file changed during the read: the page is not as it was when it was checked");
    pages->is_open = !error && counts;
    if (counts)
        pages->counts.first_row = counts->first_row;
    return error;
}
