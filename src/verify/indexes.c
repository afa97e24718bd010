#include "verify/indexes.h"

#include <stdlib.h>

#define NO_DRIFT_YET INT64_MIN

static void hold(index_audit *indexes, finding_collector *collector, creak_error *error) {
    if (!error)
        return;
    if ((int64_t)indexes->errors.count >= collector->max_findings)
        collect_count(collector, CREAK_COUNT_FINDINGS_DROPPED, 1);
    else if (LIST_PUSH(&indexes->errors, error))
        return;
    else
        collector_no_memory(collector);
    creak_error_free(error);
}

/* Gives the first page whose bound on that `side` is out of the declared order. */
static creak_error *check_side_order(const page_summaries *index, const checked_part *checked, int side) {
    int direction = index->stored.boundary_order == BOUNDARY_ASCENDING ? 1 : -1;
    creak_bytes previous = {0};
    for (int64_t i = 0; i < index->count; i++) {
        const page_summary *entry = &index->pages[i];
        bounds claimed = bounds_of_page(checked->rules, entry->is_null_page, entry->min, entry->max);
        if (!(side < 0 ? claimed.has_min : claimed.has_max))
            continue;
        creak_bytes bound = side < 0 ? claimed.min : claimed.max;
        if (previous.data && direction * bound_compare(checked, previous, bound) > 0) {
            place where = checked->where;
            where.page = i;
            creak_error *error = ERROR_AT(where, SORT_ORDER_MISMATCH, "The column index is marked %s, but the %s ",
                                          direction > 0 ? "ascending" : "descending", side < 0 ? "minimum" : "maximum");
            error = error_with_more(error_with_value(error, checked->column, bound), " follows ");
            return error_with_value(error, checked->column, previous);
        }
        previous = bound;
    }
    return NULL;
}

static creak_error *check_boundary_order(const page_summaries *index, const checked_part *checked) {
    int32_t order = index->stored.boundary_order;
    if (order != BOUNDARY_ASCENDING && order != BOUNDARY_DESCENDING)
        return NULL;
    creak_error *error = check_side_order(index, checked, -1);
    return error ? error : check_side_order(index, checked, 1);
}

void indexes_start(index_audit *indexes, const checked_part *checked, const chunk *audited) {
    creak_error *of_locations = page_locations_read(audited, &indexes->locations);
    creak_error *of_summaries = page_summaries_read(audited, NULL, &indexes->summaries);
    indexes->has_locations = !of_locations;
    indexes->has_fault = of_locations || of_summaries;
    collect_error(checked->collector, checked->column, of_locations);
    collect_error(checked->collector, checked->column, of_summaries);
}

static creak_error *check_location(index_audit *indexes, const page_location *claimed, place where, const page *decoded,
                                   const page_counts *counts) {
    int64_t size = page_end(decoded) - decoded->offset;
    if (claimed->offset != decoded->offset || (counts && claimed->compressed_page_size != size))
        return ERROR_AT(where, PAGE_INDEX_INVALID,
                        "The offset index gives the page %" PRId32 " bytes at offset %" PRId64 ", but it has %" PRId64
                        " at %" PRId64 ", its header included",
                        claimed->compressed_page_size, claimed->offset, size, decoded->offset);
    if (counts && counts->starts_inside_row)
        return ERROR_AT(where, PAGE_INDEX_INVALID,
                        "The page starts inside a row, which a page in an offset index must not");
    if (!counts || counts->first_row == CREAK_UNKNOWN) {
        indexes->row_correction = NO_DRIFT_YET;
        return NULL;
    }
    if (indexes->row_correction == NO_DRIFT_YET)
        indexes->row_correction = claimed->first_row_index - counts->first_row;
    if (claimed->first_row_index - counts->first_row == indexes->row_correction)
        return NULL;
    return ERROR_AT(where, PAGE_INDEX_INVALID,
                    "The offset index starts the page at row %" PRId64 ", but it starts at row %" PRIu64,
                    claimed->first_row_index, (uint64_t)counts->first_row + (uint64_t)indexes->row_correction);
}

static creak_error *check_entry(const page_summary *claimed, const checked_part *checked) {
    int64_t values = checked->found->values;
    creak_error *error = NULL;
    if (claimed->is_null_page && values > 0)
        error = error_with_writer_bug(
            ERROR_AT(checked->where, STATISTICS_MISMATCH,
                     "The column index says that the page has only nulls, but it has %" PRId64 " values", values),
            chunk_writer_bug(checked->chunk,
                             BUG_FALSE_NULL_PAGE | (checked->found->nans ? BUG_NAN_PAGE_MARKED_NULL : 0)));
    if (!claimed->is_null_page && values == 0 && checked->found->entries > 0)
        collect_warning(checked->collector, WARN_UNMARKED_NULL_PAGE, checked->column,
                        ERROR_AT(checked->where, BOOKKEEPING_MISMATCH,
                                 "The page has only nulls, and the column index does not say so"));
    bounds limits = bounds_of_page(checked->rules, claimed->is_null_page, claimed->min, claimed->max);
    error = worse_finding(error, claims_check_bounds(checked, limits, false, false));
    return worse_finding(error, claims_check_counts(checked, claimed->null_count, claimed->nan_count));
}

bool indexes_check_page(index_audit *indexes, checked_part checked, const page *decoded, const page_counts *counts,
                        bool follows_last) {
    const page_location *location =
        decoded->number < indexes->locations.count ? &indexes->locations.pages[decoded->number] : NULL;
    column_index *lists = &indexes->summaries.stored;
    if (!follows_last) {
        /* The page's number and first row may be guesses. */
        indexes->row_correction = NO_DRIFT_YET;
        indexes->is_out_of_step |= !location || location->offset != decoded->offset;
        lists->repetition_level_histograms.count = lists->definition_level_histograms.count = 0;
    }
    if (indexes->is_out_of_step)
        return true;
    if (location && !indexes->is_misplaced) {
        creak_error *error = check_location(indexes, location, checked.where, decoded, counts);
        indexes->is_misplaced = error != NULL;
        hold(indexes, checked.collector,
             error_with_writer_bug(error, chunk_writer_bug(checked.chunk, BUG_OFFSET_INDEX)));
    }
    if (decoded->number >= indexes->summaries.count)
        return true;
    checked.source = "the column index";
    checked.is_partial |= !counts;
    claims_check_histograms(&checked, &lists->repetition_level_histograms, &lists->definition_level_histograms);
    creak_error *error = checked.is_partial ? NULL : check_entry(&indexes->summaries.pages[decoded->number], &checked);
    indexes->has_false_entry |= error != NULL;
    bool agrees = !error || creak_error_writer_bug(error);
    hold(indexes, checked.collector, repeat_limiter_next(&indexes->false_entries, error));
    return agrees;
}

static creak_error *check_length(place where, const char *name, int64_t listed, int64_t pages) {
    if (pages == CREAK_UNKNOWN || listed == pages)
        return NULL;
    return ERROR_AT(where, PAGE_INDEX_INVALID, "The %s lists %" PRId64 " pages, but the chunk has %" PRId64, name,
                    listed, pages);
}

/* An index of the wrong length is one fault, whatever its entries then seem to say of the wrong pages. */
static creak_error *check_lengths(const index_audit *indexes, const chunk *audited, int64_t pages) {
    creak_error *error = NULL;
    if (indexes->locations.count)
        error = check_length(place_at(chunk_place(audited), audited->stored.offset_index_offset), "offset index",
                             indexes->locations.count, pages);
    error = error_with_writer_bug(error, chunk_writer_bug(audited, BUG_OFFSET_INDEX));
    if (!error && indexes->summaries.pages)
        error = check_length(place_at(chunk_place(audited), audited->stored.column_index_offset), "column index",
                             indexes->summaries.count, pages);
    return error;
}

void indexes_finish(index_audit *indexes, const checked_part *checked, const chunk *audited, int64_t pages,
                    bool report) {
    hold(indexes, checked->collector, repeat_limiter_next(&indexes->false_entries, NULL));
    creak_error *error = check_lengths(indexes, audited, pages);
    if (error || !report) {
        error_list_clear(&indexes->errors);
    } else if (!indexes->has_false_entry) {
        checked_part index = *checked;
        index.where.offset = audited->stored.column_index_offset;
        error = check_boundary_order(&indexes->summaries, &index);
    }
    collect_error(checked->collector, checked->column, error);
    for (size_t i = 0; i < indexes->errors.count; i++)
        collect_error(checked->collector, checked->column, indexes->errors.items[i]);
    int64_t compared = (indexes->locations.count > 0) + (indexes->summaries.pages != NULL);
    if (checked && pages != CREAK_UNKNOWN)
        collect_count(checked->collector, CREAK_COUNT_PAGE_INDEXES_CHECKED, compared);
    free(indexes->errors.items);
    free(indexes->locations.pages);
    page_summaries_clear(&indexes->summaries);
}
