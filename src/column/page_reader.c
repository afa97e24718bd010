#include "column/page_reader.h"

static const chunk *chunk_of(const page_reader *reader) {
    return &reader->plan->chunk;
}

static bool has_lists(const page_reader *reader) {
    return chunk_of(reader)->leaf->field->repetition_level > 0;
}

creak_error *page_reader_start(page_reader *reader, const column_plan *plan) {
    const group_plan *group = plan->group;
    *reader = (page_reader){
        .plan = plan,
        .tap_state = group->tap ? group->tap->begin(group->tap->self, &plan->chunk) : NULL,
        .loader = {.options = group->options, .budget = group->budget},
        .guide = plan->locations.count ? &plan->locations : NULL,
        .reach = REACH_CHUNK,
    };
    walker_start(&reader->walker, &plan->chunk, group->pool);
    reader->walker.scan.budget = group->budget;
    source_start(&reader->source, plan, reader->tap_state);
    fault problem;
    if (!page_levels_start(&reader->levels, plan, &problem) || (group->tap && !reader->tap_state))
        return error_no_memory(chunk_place(&plan->chunk).file);
    return NULL;
}

void page_reader_clear(page_reader *reader, bool whole) {
    if (reader->tap_state)
        reader->plan->group->tap->end(reader->tap_state, whole, reader->walker.scan.offset);
    source_clear(&reader->source);
    page_levels_clear(&reader->levels);
    body_loader_clear(&reader->loader);
    walker_clear(&reader->walker);
}

static creak_error *give_up_page(page_reader *reader, creak_error *error) {
    reader->is_open = false;
    reader->reach = creak_error_is(error, CREAK_IO) ? REACH_CHUNK : REACH_PAGE;
    if (reader->reach == REACH_CHUNK)
        reader->next_row = reader->counts.first_row;
    page_levels_abandon(&reader->levels);
    if (reader->tap_state)
        reader->plan->group->tap->page(reader->tap_state, &reader->page, NULL);
    return error;
}

static creak_error *at_page(const page_reader *reader, const fault *problem) {
    return error_from_fault(page_place(chunk_of(reader), &reader->page), problem);
}

creak_error *page_reader_fail(page_reader *reader, const fault *problem) {
    return give_up_page(reader, at_page(reader, problem));
}

void page_reader_close_page(page_reader *reader) {
    values_finish(&reader->source.decoder);
    reader->is_open = false;
    reader->counts.oddities = reader->source.decoder.oddities;
    if (reader->tap_state)
        reader->plan->group->tap->page(reader->tap_state, &reader->page, &reader->counts);
}

static creak_error *load_dictionary(page_reader *reader) {
    page_body body;
    fault problem;
    creak_error *error = body_load(&reader->loader, &reader->walker, &reader->page, &body);
    if (!error && !source_load_dictionary(&reader->source, &reader->page, body.values, &problem))
        error = at_page(reader, &problem);
    reader->reach = creak_error_is(error, CREAK_IO) ? REACH_CHUNK : REACH_DICTIONARY;
    return error;
}

static int64_t guide_first_row(const page_reader *reader, int64_t number) {
    return number < reader->guide->count ? reader->guide->pages[number].first_row_index : chunk_of(reader)->rows;
}

/* Jumps to the last page that begins at or before `row`, once the dictionary is behind. */
static void seek(page_reader *reader, int64_t row) {
    walker *walk = &reader->walker;
    int64_t number = walk->data_pages;
    if (!reader->plan->locations.count || walk->scan.offset < reader->guide->pages[0].offset)
        return;
    while (number + 1 < reader->guide->count && guide_first_row(reader, number + 1) <= row)
        number++;
    if (number == walk->data_pages)
        return;
    reader->loader.coverage.skipped += number - walk->data_pages;
    reader->next_row = guide_first_row(reader, number);
    walker_seek(walk, reader->guide->pages[number].offset, number,
                has_lists(reader) ? CREAK_UNKNOWN : reader->next_row);
    page_levels_abandon(&reader->levels);
}

/* Where pages are passed over, reading ahead would fetch them, so it stops at the next that the index lists. */
static void limit_read_ahead(page_reader *reader) {
    const page_locations *index = &reader->plan->locations;
    walker *walk = &reader->walker;
    int64_t next = index->count && walk->scan.offset >= index->pages[0].offset ? walk->data_pages + 1 : 0;
    walk->scan.horizon = next < index->count ? index->pages[next].offset : walk->scan.end;
}

/* What the header and the guide say of the page's rows, before it is read. */
static bool place_rows(page_reader *reader, fault *problem) {
    const page *of = &reader->page;
    int64_t declared = page_declared_rows(chunk_of(reader), of);
    reader->counts = (page_counts){.first_row = reader->next_row, .rows = declared};
    reader->follows_whole_rows = reader->is_whole_rows;
    reader->is_whole_rows = declared != CREAK_UNKNOWN;
    if (!reader->guide)
        return true;
    if (of->number >= reader->guide->count || reader->guide->pages[of->number].offset != of->offset ||
        guide_first_row(reader, of->number) != reader->next_row) {
        reader->counts.rows = CREAK_UNKNOWN;
        return FAIL(problem, PAGE_INDEX_INVALID, "The offset index does not list this page at byte %" PRId64,
                    of->offset);
    }
    reader->counts.rows = guide_first_row(reader, of->number + 1) - guide_first_row(reader, of->number);
    reader->is_whole_rows = true;
    return declared == CREAK_UNKNOWN || declared == reader->counts.rows ||
           FAIL(problem, ROW_COUNT_MISMATCH, "The page header gives %" PRId64 " rows, and the offset index %" PRId64,
                declared, reader->counts.rows);
}

/* Holds the rows that the levels came to against what was said of them, and then takes them as the page's. */
static bool accept_counts(page_reader *reader, page_counts found, fault *problem) {
    page_counts said = reader->counts;
    const char *sayer = reader->guide ? "the offset index" : "its header";
    if (found.starts_inside_row && (said.first_row == 0 || reader->is_whole_rows || reader->follows_whole_rows))
        return FAIL(problem, LEVELS_INVALID,
                    "The first repetition level is not 0, though the page must begin a row, as %s",
                    said.first_row == 0 ? "it begins the chunk"
                    : reader->guide     ? "the offset index lists it"
                                        : "it or the page before is of version 2");
    if (said.rows != CREAK_UNKNOWN && said.rows != found.rows)
        return FAIL(problem, ROW_COUNT_MISMATCH, "The page's levels hold %" PRId64 " rows, and %s gives %" PRId64,
                    found.rows, sayer, said.rows);
    int64_t rows = chunk_of(reader)->rows;
    if (said.first_row != CREAK_UNKNOWN && found.rows > rows - said.first_row)
        return FAIL(problem, ROW_COUNT_MISMATCH,
                    "The page brings the chunk to %" PRId64 " rows, and its row group has %" PRId64,
                    said.first_row + found.rows, rows);
    reader->counts = found;
    reader->counts.first_row = said.first_row;
    return true;
}

/* Salvage must know that a page is whole before it lets out any of its rows. An audit lets out none. */
static bool try_values(page_reader *reader, fault *problem) {
    if (!reader->plan->group->options->salvage || reader->tap_state)
        return true;
    value_source *source = &reader->source;
    if (!source_discard(source, (size_t)reader->counts.values, problem))
        return false;
    values_rewind(&source->decoder);
    return true;
}

static creak_error *open_page(page_reader *reader) {
    page_body body;
    creak_error *error = body_load(&reader->loader, &reader->walker, &reader->page, &body);
    if (error)
        return error;
    fault problem;
    page_counts found;
    reader->is_open = page_levels_open(&reader->levels, &reader->page, &body, &found, &problem) &&
                      accept_counts(reader, found, &problem) &&
                      source_load_page(&reader->source, &reader->page, body.values, (size_t)found.values, &problem) &&
                      try_values(reader, &problem);
    return reader->is_open ? NULL : at_page(reader, &problem);
}

static creak_error *take_data_page(page_reader *reader, int64_t first_wanted_row) {
    fault problem;
    creak_error *error = place_rows(reader, &problem) ? NULL : at_page(reader, &problem);
    const page_counts *counts = &reader->counts;
    bool unwanted = reader->is_whole_rows && counts->first_row != CREAK_UNKNOWN && counts->rows > 0 &&
                    counts->rows <= first_wanted_row - counts->first_row;
    if (!error && unwanted) {
        reader->loader.coverage.skipped++;
        page_levels_abandon(&reader->levels);
    } else if (!error) {
        error = open_page(reader);
    }
    bool placed = counts->first_row != CREAK_UNKNOWN && counts->rows != CREAK_UNKNOWN &&
                  counts->rows <= chunk_of(reader)->rows - counts->first_row;
    reader->next_row = placed ? counts->first_row + counts->rows : CREAK_UNKNOWN;
    return error ? give_up_page(reader, error) : NULL;
}

static creak_error *check_total_rows(const page_reader *reader) {
    const chunk *of = chunk_of(reader);
    if (reader->next_row == CREAK_UNKNOWN || reader->next_row == of->rows)
        return NULL;
    return ERROR_AT(place_at(chunk_place(of), of->start), ROW_COUNT_MISMATCH,
                    "The chunk's pages hold %" PRId64 " rows, and its row group has %" PRId64, reader->next_row,
                    of->rows);
}

creak_error *page_reader_next(page_reader *reader, int64_t first_wanted_row) {
    creak_error *error = NULL;
    while (!error && !reader->is_open && !reader->at_end) {
        seek(reader, first_wanted_row);
        limit_read_ahead(reader);
        error = walker_next(&reader->walker, &reader->page, &reader->at_end);
        if (error || reader->at_end) {
            bool is_final = reader->at_end || creak_error_is(error, CREAK_IO) ||
                            creak_error_reason(error) == CREAK_REASON_OFFSETS_SHIFTED;
            reader->reach = is_final ? REACH_CHUNK : REACH_HEADER;
            return error ? error : check_total_rows(reader);
        }
        if (reader->page.number == CREAK_DICTIONARY_PAGE)
            error = load_dictionary(reader);
        else if (page_is_data(&reader->page))
            error = take_data_page(reader, first_wanted_row);
    }
    return error;
}
