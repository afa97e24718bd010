#include "verify/chunks.h"

#include "verify/bookkeeping.h"

#include <stdlib.h>

/* What a trial does not check of a chunk's indexes, since it says nothing against the values: the places and rows in
 * the offset index, the order and histograms of the column index, and the lengths of both. */

typedef struct index_check {
    const trial_record *trial;
    creak_error *misplaced; /* the offset index's first, held until it is known that no page is missing or doubled */
    int64_t row_correction; /* what a page with a fault, whose count of rows is unproved, adds to the later ones */
    thrift_list repetition_histograms, definition_histograms; /* those of the pages to come */
} index_check;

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

static index_check indexes_start(const trial_record *trial) {
    const column_index *lists = &trial->summaries.stored;
    return (index_check){trial, NULL, 0, lists->repetition_level_histograms, lists->definition_level_histograms};
}

static creak_error *check_location(index_check *indexes, const page_location *claimed, place where, const page *decoded,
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

/* `counts` is NULL for a page that has a fault. */
static void indexes_check_page(index_check *indexes, checked_part checked, const page *decoded,
                               const page_counts *counts) {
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
    checked.stated_in = "the column index";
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
static void indexes_finish(index_check *indexes) {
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

/* The tap. */

typedef struct chunk_checks {
    const trial_record *trial;
    finding_collector *collector;
    void *next_state; /* of the collector's next tap, if it has one */
    page_tally tally;
    index_check indexes;
} chunk_checks;

static void *begin(void *self, const trial_record *trial) {
    finding_collector *collector = self;
    chunk_checks *check = malloc(sizeof *check);
    if (check)
        *check = (chunk_checks){
            trial, collector, collector->next_tap ? collector->next_tap->begin(collector->next_tap->self, trial) : NULL,
            .indexes = indexes_start(trial)};
    return check;
}

static void see_dictionary(void *state, const page *decoded) {
    chunk_checks *check = state;
    tally_page(&check->tally, decoded);
    collect_page(check->collector, (page_extent){decoded->offset, page_end(decoded), decoded->number});
    if (check->next_state)
        check->collector->next_tap->dictionary(check->next_state, decoded);
}

static bool see_page(void *state, const checked_part *checked, const page *decoded, const page_counts *counts) {
    chunk_checks *check = state;
    tally_page(&check->tally, decoded);
    collect_page(check->collector, (page_extent){decoded->offset, page_end(decoded), decoded->number});
    if (counts)
        bookkeeping_check_page(checked, decoded, counts);
    indexes_check_page(&check->indexes, *checked, decoded, counts);
    return !check->next_state || check->collector->next_tap->page(check->next_state, checked, decoded, counts);
}

/* A part that has a fault is left out, since it may not lie where it is said to. */
static void map_bytes(const chunk_checks *check) {
    const trial_record *trial = check->trial;
    const chunk *audited = trial->whole.chunk;
    const column_chunk *stored = &audited->stored;
    const struct {
        const char *name;
        int64_t start, size;
    } owned[] = {
        {"chunk", audited->start, trial->is_complete ? trial->pages_end - audited->start : audited->size},
        {"offset index", stored->offset_index_offset, trial->lacks_locations ? 0 : stored->offset_index_length},
        {"column index", stored->column_index_offset, trial->summaries.pages ? stored->column_index_length : 0},
        {"Bloom filter", trial->bloom.offset, trial->bloom.size},
    };
    int32_t column = (int32_t)(audited->leaf - audited->file->metadata->schema.leaves);
    extent parts[COUNT_OF(owned)];
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        parts[i] = (extent){owned[i].start, owned[i].start + owned[i].size, audited->row_group, column, owned[i].name};
    bool is_all = (trial->is_complete || trial->has_bad_page) && !trial->lacks_locations && !trial->lacks_summaries &&
                  !trial->lacks_bloom;
    collect_extents(check->collector, parts, COUNT_OF(parts), is_all);
}

static void end(void *state) {
    chunk_checks *check = state;
    const trial_record *trial = check->trial;
    const checked_part *whole = &trial->whole;
    if (!whole->is_partial)
        bookkeeping_check_chunk(whole, &check->tally, trial->pages_end);
    if (!whole->is_partial && whole->chunk->stored.meta_data.statistics.present)
        collect_count(check->collector, CREAK_COUNT_STATISTICS_CHECKED, 1);
    if (trial->is_complete && trial->bloom.blocks && whole->column->physical != PHYSICAL_BOOLEAN)
        collect_count(check->collector, CREAK_COUNT_BLOOM_FILTERS_CHECKED, 1);
    map_bytes(check);
    indexes_finish(&check->indexes);
    if (check->next_state)
        check->collector->next_tap->end(check->next_state);
    free(check);
}

static void note_false_claim(void *self, const leaf *column, creak_error *error) {
    collect_error(self, column, error);
}

static void note_oddity(void *self, claim_oddity kind, const leaf *column, creak_error *warning) {
    collect_warning(self, (warning_kind)kind, column, warning);
}

chunk_tap chunks_tap(finding_collector *collector) {
    return (chunk_tap){collector, begin, see_dictionary, see_page, end, note_false_claim, note_oddity};
}
