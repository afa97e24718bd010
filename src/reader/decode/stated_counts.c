#include "reader/decode/stated_counts.h"

#include "file/writer.h"
#include "format/thrift/thrift.h"

/* Writers differ on whether an empty or null list is a null of its elements, so either count passes. */
static creak_error *check_nulls(const chunk *in, place where, const char *source, int64_t claimed, level_totals found) {
    int64_t least = found.slots - found.values, most = found.entries - found.values;
    int64_t nearest = claimed < least ? least : MIN(claimed, most);
    claim_scope scope = where.page == CREAK_UNKNOWN ? CLAIM_ON_CHUNK : CLAIM_ON_PAGE;
    if (claimed == nearest || claimed < 0 || bug_behind_null_count(in, scope, claimed, nearest))
        return NULL;
    return ERROR_AT(where, NULL_COUNT_MISMATCH,
                    "The levels have %" PRId64 " null%s, and %s %" PRId64
                    ": with no CRC to tell which is right, values may be damaged or in the wrong rows",
                    nearest, nearest == 1 ? "" : "s", source, claimed);
}

static creak_error *check_header(const chunk *in, const page *opened, level_totals found) {
    const data_page_header_v2 *v2 = &opened->header.data_page_header_v2;
    bool is_v2 = opened->header.type == PAGE_DATA_V2;
    const statistics *said = page_statistics(opened);
    if (HAS(said, STATISTICS_NULL_COUNT))
        return check_nulls(in, page_place(in, opened), "the page header's statistics give", said->null_count, found);
    /* pyarrow gets num_nulls wrong under a list. */
    if (!is_v2 || v2->num_nulls == found.entries - found.values || in->leaf->field->repetition_level > 0 ||
        chunk_writer_bug(in, BUG_V2_NUM_NULLS))
        return NULL;
    return check_nulls(in, page_place(in, opened), "the page header gives", v2->num_nulls, found);
}

/* The histogram of definition levels ends with the count of values, which is exact under lists too. */
static creak_error *check_chunk(const chunk *in, level_totals found) {
    const column_meta_data *meta = &in->stored.meta_data;
    creak_error *error =
        HAS(&meta->statistics, STATISTICS_NULL_COUNT)
            ? check_nulls(in, chunk_entry_place(in), "the chunk's statistics give", meta->statistics.null_count, found)
            : NULL;
    uint64_t entries = 0, values = 0;
    for (thrift_list histogram = meta->size_statistics.definition_level_histogram; histogram.count > 0;)
        entries += values = (uint64_t)thrift_next_integer(&histogram);
    if (error || entries != (uint64_t)found.entries || values > entries)
        return error;
    found.slots = found.entries;
    return check_nulls(in, chunk_entry_place(in), "the chunk's histogram of levels gives", (int64_t)(entries - values),
                       found);
}

creak_error *check_v2_rows(const chunk *in, const page *opened, const page_counts *counts) {
    int32_t claimed = opened->header.data_page_header_v2.num_rows;
    if (opened->header.type != PAGE_DATA_V2 || claimed == counts->rows)
        return NULL;
    creak_error *warning =
        ERROR_AT(page_place(in, opened), WRITER_ODDITY,
                 "The version 2 page header gives %" PRId32 " rows, and the levels, which are trusted, have %" PRId64,
                 claimed, counts->rows);
    return error_with_writer_bug(warning, chunk_writer_bug(in, BUG_V2_NUM_ROWS | BUG_ROW_SPANS_PAGES));
}

creak_error *check_null_counts(level_totals *totals, const chunk *in, const page *opened, const page_counts *counts,
                               bool is_verified) {
    level_totals found = {opened->entries, counts->slots, counts->values, !is_verified};
    totals->entries += found.entries;
    totals->slots += found.slots;
    totals->values += found.values;
    totals->lacks_crc |= found.lacks_crc;
    bool has_levels = in->leaf->field->defined_level > 0 && found.entries > 0;
    creak_error *warning = has_levels && found.lacks_crc ? check_header(in, opened, found) : NULL;
    if (!warning && has_levels && totals->lacks_crc && totals->entries == in->stored.meta_data.num_values)
        warning = check_chunk(in, *totals);
    return warning;
}
