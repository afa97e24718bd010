#include "verify/indexes.h"

#define NO_DRIFT_YET INT64_MIN

/* Gives the first page whose bound on that `side` is out of the declared order. */
static creak_error *check_side_order(const page_summaries *index, const checked_part *checked, int side) {
    int direction = index->stored.boundary_order == BOUNDARY_ASCENDING ? 1 : -1;
    creak_bytes previous = {0};
    for (int64_t i = 0; i < index->count; i++) {
        const page_summary *entry = &index->pages[i];
        bounds claimed = bounds_of_page(&checked->rules, entry->is_null_page, entry->min, entry->max);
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

index_audit indexes_start(const trial_record *trial) {
    const column_index *lists = &trial->summaries.stored;
    return (index_audit){trial, NULL, 0, lists->repetition_level_histograms, lists->definition_level_histograms};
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

void indexes_check_page(index_audit *indexes, checked_part checked, const page *decoded, const page_counts *counts) {
    const trial_record *trial = indexes->trial;
    if (decoded->number != trial->data_pages) {
        /* Pages were passed over, so its first row may be a guess. */
        indexes->row_correction = NO_DRIFT_YET;
        indexes->repetition_histograms.count = indexes->definition_histograms.count = 0;
    }
    if (trial->is_out_of_step)
        return;
    if (decoded->number < trial->locations.count && !indexes->misplaced)
        indexes->misplaced = error_with_writer_bug(
            check_location(indexes, &trial->locations.pages[decoded->number], checked.where, decoded, counts),
            chunk_writer_bug(checked.chunk, BUG_OFFSET_INDEX));
    checked.source = "the column index";
    if (decoded->number < trial->summaries.count)
        bookkeeping_check_histograms(&checked, &indexes->repetition_histograms, &indexes->definition_histograms);
}

static creak_error *check_length(place where, const char *name, int64_t listed, int64_t pages) {
    if (listed == pages)
        return NULL;
    return ERROR_AT(where, PAGE_INDEX_INVALID, "The %s lists %" PRId64 " pages, but the chunk has %" PRId64, name,
                    listed, pages);
}

static creak_error *check_lengths(const trial_record *trial) {
    const chunk *audited = trial->whole.chunk;
    creak_error *error = NULL;
    if (trial->locations.count)
        error = check_length(place_at(chunk_place(audited), audited->stored.offset_index_offset), "offset index",
                             trial->locations.count, trial->data_pages);
    error = error_with_writer_bug(error, chunk_writer_bug(audited, BUG_OFFSET_INDEX));
    if (!error && trial->summaries.pages)
        error = check_length(place_at(chunk_place(audited), audited->stored.column_index_offset), "column index",
                             trial->summaries.count, trial->data_pages);
    return error;
}

/* An index of the wrong length is one fault, whatever its entries then seem to say of the wrong pages. If the chunk
 * failed with no page to blame, its pages are not those that the indexes describe. */
void indexes_finish(index_audit *indexes) {
    const trial_record *trial = indexes->trial;
    checked_part index = trial->whole;
    index.where.offset = index.chunk->stored.column_index_offset;
    creak_error *error = trial->is_complete ? check_lengths(trial) : NULL;
    if (error || !(trial->is_complete || trial->has_bad_page)) {
        creak_error_free(indexes->misplaced);
    } else {
        collect_error(collector_of(&index), index.column, indexes->misplaced);
        error = trial->has_false_entry ? NULL : check_boundary_order(&trial->summaries, &index);
    }
    collect_error(collector_of(&index), index.column, error);
    if (trial->is_complete)
        collect_count(collector_of(&index), CREAK_COUNT_PAGE_INDEXES_CHECKED,
                      (trial->locations.count > 0) + (trial->summaries.pages != NULL));
}
