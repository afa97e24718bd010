/* Faults of a chunk that both its header check and its read can meet. */
#ifndef CREAK_READER_DECODE_ROW_COUNTS_H
#define CREAK_READER_DECODE_ROW_COUNTS_H

#include "file/page/walker.h"
#include "file/writer.h"

/* For a fault in its levels or values. */
static inline creak_error *error_in_page(const chunk *in, const page *failed, const fault *problem) {
    bool may_need_last_page = problem->reason == CREAK_REASON_VALUES_INVALID &&
                              failed->encoding == ENCODING_DELTA_BYTE_ARRAY && failed->number > 0;
    uint32_t symptoms = may_need_last_page                               ? BUG_PREFIX_FROM_LAST_PAGE
                        : problem->reason == CREAK_REASON_LEVELS_INVALID ? BUG_LEVELS_TOO_HIGH
                                                                         : 0;
    return error_with_writer_bug(error_from_fault(page_place(in, failed), problem), chunk_writer_bug(in, symptoms));
}

static inline creak_error *too_many_rows(const chunk *in, const page *last, int64_t rows) {
    return ERROR_AT(page_place(in, last), ROW_COUNT_MISMATCH,
                    "The page brings the chunk to %" PRId64 " rows, and its row group has %" PRId64, rows, in->rows);
}

static inline creak_error *check_total_rows(const chunk *in, int64_t rows) {
    if (rows == in->rows)
        return NULL;
    return ERROR_AT(place_at(chunk_place(in), in->start), ROW_COUNT_MISMATCH,
                    "The chunk's pages hold %" PRId64 " rows, and its row group has %" PRId64, rows, in->rows);
}

static inline creak_error *page_starts_inside_row(const chunk *in, const page *split, bool is_first) {
    return ERROR_AT(page_place(in, split), LEVELS_INVALID,
                    "The first repetition level is not 0, though the page must begin a row, as %s",
                    is_first ? "it begins the chunk" : "the offset index lists it");
}

static inline creak_error *rows_differ_from_index(const chunk *in, const page *counted, int64_t rows, int64_t listed) {
    bool has_lists = in->leaf->field->repetition_level > 0;
    return ERROR_AT(page_place(in, counted), ROW_COUNT_MISMATCH,
                    "The page%s %" PRId64 " rows, and the offset index %s%" PRId64,
                    has_lists ? "'s levels hold" : " header gives", rows, has_lists ? "gives " : "", listed);
}

static inline creak_error *page_not_listed(const chunk *in, const page *unlisted) {
    return ERROR_AT(page_place(in, unlisted), PAGE_INDEX_INVALID,
                    "The offset index does not list this page at byte %" PRId64, unlisted->offset);
}

#endif
