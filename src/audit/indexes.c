#include "audit/indexes.h"

#include <stdlib.h>

#define NO_DRIFT_YET INT64_MIN

static void hold(index_audit *indexes, logbook *book, creak_error *error) {
    if (!error)
        return;
    if ((int64_t)indexes->errors.count >= book->max_findings)
        logbook_count(book, CREAK_COUNT_FINDINGS_DROPPED, 1);
    else if (LIST_PUSH(&indexes->errors, error))
        return;
    else
        logbook_no_memory(book);
    creak_error_free(error);
}

/* Gives the first page whose bound on that `side` is out of the declared order. */
static creak_error *check_side_order(const page_summaries *index, const subject *about, int side) {
    int direction = index->stored.boundary_order == BOUNDARY_ASCENDING ? 1 : -1;
    creak_bytes previous = {0};
    for (int64_t i = 0; i < index->count; i++) {
        const page_summary *entry = &index->pages[i];
        bounds said = bounds_of_page(about->rules, entry->is_null_page, entry->min, entry->max);
        if (!(side < 0 ? said.has_min : said.has_max))
            continue;
        creak_bytes bound = side < 0 ? said.min : said.max;
        if (previous.data && direction * bound_compare(about, previous, bound) > 0) {
            place where = about->where;
            where.page = i;
            creak_error *error = ERROR_AT(where, SORT_ORDER_MISMATCH, "The column index is marked %s, but the %s ",
                                          direction > 0 ? "ascending" : "descending", side < 0 ? "minimum" : "maximum");
            error = error_with_more(error_with_value(error, about->column, bound), " follows ");
            return error_with_value(error, about->column, previous);
        }
        previous = bound;
    }
    return NULL;
}

static creak_error *check_boundary_order(const page_summaries *index, const subject *about) {
    int32_t order = index->stored.boundary_order;
    if (order != BOUNDARY_ASCENDING && order != BOUNDARY_DESCENDING)
        return NULL;
    creak_error *error = check_side_order(index, about, -1);
    return error ? error : check_side_order(index, about, 1);
}

void indexes_start(index_audit *indexes, const subject *about, const chunk *of) {
    creak_error *of_locations = page_locations_read(of, &indexes->locations);
    creak_error *of_summaries = page_summaries_read(of, NULL, &indexes->summaries);
    indexes->has_locations = !of_locations;
    indexes->has_fault = of_locations || of_summaries;
    logbook_error(about->book, about->column, of_locations);
    logbook_error(about->book, about->column, of_summaries);
}

static creak_error *check_location(index_audit *indexes, const page_location *said, place where, const page *of,
                                   const page_counts *counts) {
    int64_t size = page_end(of) - of->offset;
    if (said->offset != of->offset || (counts && said->compressed_page_size != size))
        return ERROR_AT(where, PAGE_INDEX_INVALID,
                        "The offset index gives the page %" PRId32 " bytes at offset %" PRId64 ", but it has %" PRId64
                        " at %" PRId64 ", its header included",
                        said->compressed_page_size, said->offset, size, of->offset);
    if (counts && counts->starts_inside_row)
        return ERROR_AT(where, PAGE_INDEX_INVALID,
                        "The page starts inside a row, which a page in an offset index must not");
    if (!counts || counts->first_row == CREAK_UNKNOWN) {
        indexes->row_drift = NO_DRIFT_YET;
        return NULL;
    }
    if (indexes->row_drift == NO_DRIFT_YET)
        indexes->row_drift = said->first_row_index - counts->first_row;
    if (said->first_row_index - counts->first_row == indexes->row_drift)
        return NULL;
    return ERROR_AT(where, PAGE_INDEX_INVALID,
                    "The offset index starts the page at row %" PRId64 ", but it starts at row %" PRIu64,
                    said->first_row_index, (uint64_t)counts->first_row + (uint64_t)indexes->row_drift);
}

static creak_error *check_entry(const page_summary *said, const subject *about) {
    int64_t values = about->found->values;
    creak_error *error = NULL;
    if (said->is_null_page && values > 0)
        error = error_with_writer_bug(
            ERROR_AT(about->where, STATISTICS_MISMATCH,
                     "The column index says that the page has only nulls, but it has %" PRId64 " values", values),
            chunk_writer_bug(about->chunk, BUG_FALSE_NULL_PAGE | (about->found->nans ? BUG_NAN_PAGE_MARKED_NULL : 0)));
    if (!said->is_null_page && values == 0 && about->found->entries > 0)
        logbook_warn(about->book, WARN_UNMARKED_NULL_PAGE, about->column,
                     ERROR_AT(about->where, BOOKKEEPING_MISMATCH,
                              "The page has only nulls, and the column index does not say so"));
    bounds limits = bounds_of_page(about->rules, said->is_null_page, said->min, said->max);
    error = graver_finding(error, claims_check_bounds(about, limits, false, false));
    return graver_finding(error, claims_check_counts(about, said->null_count, said->nan_count));
}

bool indexes_check_page(index_audit *indexes, subject about, const page *of, const page_counts *counts,
                        bool follows_last) {
    const page_location *location =
        of->number < indexes->locations.count ? &indexes->locations.pages[of->number] : NULL;
    column_index *lists = &indexes->summaries.stored;
    if (!follows_last) {
        /* The page's number and first row may be guesses. */
        indexes->row_drift = NO_DRIFT_YET;
        indexes->is_adrift |= !location || location->offset != of->offset;
        lists->repetition_level_histograms.count = lists->definition_level_histograms.count = 0;
    }
    if (indexes->is_adrift)
        return true;
    if (location && !indexes->is_misplaced) {
        creak_error *error = check_location(indexes, location, about.where, of, counts);
        indexes->is_misplaced = error != NULL;
        hold(indexes, about.book, error_with_writer_bug(error, chunk_writer_bug(about.chunk, BUG_OFFSET_INDEX)));
    }
    if (of->number >= indexes->summaries.count)
        return true;
    about.source = "the column index";
    about.is_partial |= !counts;
    claims_check_histograms(&about, &lists->repetition_level_histograms, &lists->definition_level_histograms);
    creak_error *error = about.is_partial ? NULL : check_entry(&indexes->summaries.pages[of->number], &about);
    indexes->has_false_entry |= error != NULL;
    bool agrees = !error || creak_error_writer_bug(error);
    hold(indexes, about.book, streak_next(&indexes->false_entries, error));
    return agrees;
}

static creak_error *check_length(place where, const char *name, int64_t listed, int64_t pages) {
    if (pages == CREAK_UNKNOWN || listed == pages)
        return NULL;
    return ERROR_AT(where, PAGE_INDEX_INVALID, "The %s lists %" PRId64 " pages, but the chunk has %" PRId64, name,
                    listed, pages);
}

/* An index of the wrong length is one fault, whatever its entries then seem to say of the wrong pages. */
static creak_error *check_lengths(const index_audit *indexes, const chunk *of, int64_t pages) {
    creak_error *error = NULL;
    if (indexes->locations.count)
        error = check_length(place_at(chunk_place(of), of->stored.offset_index_offset), "offset index",
                             indexes->locations.count, pages);
    error = error_with_writer_bug(error, chunk_writer_bug(of, BUG_OFFSET_INDEX));
    if (!error && indexes->summaries.pages)
        error = check_length(place_at(chunk_place(of), of->stored.column_index_offset), "column index",
                             indexes->summaries.count, pages);
    return error;
}

void indexes_finish(index_audit *indexes, const subject *about, const chunk *of, int64_t pages, bool report) {
    hold(indexes, about->book, streak_next(&indexes->false_entries, NULL));
    creak_error *error = check_lengths(indexes, of, pages);
    if (error || !report) {
        error_list_clear(&indexes->errors);
    } else if (!indexes->has_false_entry) {
        subject index = *about;
        index.where.offset = of->stored.column_index_offset;
        error = check_boundary_order(&indexes->summaries, &index);
    }
    logbook_error(about->book, about->column, error);
    for (size_t i = 0; i < indexes->errors.count; i++)
        logbook_error(about->book, about->column, indexes->errors.items[i]);
    int64_t checked = (indexes->locations.count > 0) + (indexes->summaries.pages != NULL);
    if (checked && pages != CREAK_UNKNOWN)
        logbook_count(about->book, CREAK_COUNT_PAGE_INDEXES_CHECKED, checked);
    free(indexes->errors.items);
    free(indexes->locations.pages);
    page_summaries_clear(&indexes->summaries);
}
