#include "verify/bookkeeping.h"

#include "format/encoding/values.h"
#include "format/thrift/thrift.h"

#define WARN(checked, kind, ...) \
    collect_warning(collector_of(checked), kind, (checked)->column, ERROR_AT((checked)->where, __VA_ARGS__))

#define WARN_OF_BUG(checked, kind, symptoms, ...)                                                 \
    collect_warning(collector_of(checked), kind, (checked)->column,                               \
                    error_with_writer_bug(ERROR_AT((checked)->where, WRITER_ODDITY, __VA_ARGS__), \
                                          chunk_writer_bug((checked)->chunk, symptoms)))

enum { MOST_DIGITS = 38 }; /* of a decimal that fits 128 bits */

void tally_page(page_tally *tally, const page *decoded) {
    tally->uncompressed_size += (int64_t)decoded->header_size + decoded->header.uncompressed_page_size;
    if (!page_is_data(decoded))
        return;
    if (tally->data_pages++ == 0)
        tally->first_data_offset = decoded->offset;
    if ((uint32_t)decoded->encoding < COUNT_OF(tally->by_encoding))
        tally->by_encoding[decoded->encoding]++;
}

static void check_version_2(const checked_part *checked, const data_page_header_v2 *header, const page_counts *counts) {
    if (counts->starts_inside_row || header->num_rows != counts->rows)
        WARN_OF_BUG(checked, WARN_SPLIT_ROW, counts->starts_inside_row ? BUG_ROW_SPANS_PAGES : BUG_V2_NUM_ROWS,
                    "The version 2 page %s",
                    counts->starts_inside_row ? "starts inside a row" : "has a wrong count of rows");
    /* Elsewhere it is evidence, which the trial has heard. */
    int64_t nulls = header->num_values - counts->values;
    if (header->num_nulls == nulls || checked->column->field->repetition_level == 0)
        return;
    creak_error *error =
        ERROR_AT(checked->where, NULL_COUNT_MISMATCH,
                 "The page header gives %" PRId32 " nulls, but the levels have %" PRId64, header->num_nulls, nulls);
    collect_warning(collector_of(checked), WARN_NULLS_IN_LIST, checked->column,
                    error_with_writer_bug(error, bug_behind_v2_nulls(checked->chunk, header->num_nulls)));
}

void bookkeeping_check_page(const checked_part *checked, const page *decoded, const page_counts *counts) {
    if (counts->oddities & ODDITY_ZERO_PADDING)
        WARN_OF_BUG(checked, WARN_ZERO_PADDING, BUG_PAGE_PADDING, "Zero bytes follow the page's values");
    if (counts->oddities & ODDITY_LEFTOVER_BYTES)
        WARN_OF_BUG(checked, WARN_LEFTOVER_BYTES, BUG_PAGE_PADDING,
                    "Bytes that encode nothing follow the page's values");
    if (counts->oddities & ODDITY_REPEATED_NULL_LIST)
        WARN_OF_BUG(checked, WARN_REPEATED_NULL_LIST, BUG_NULL_LIST_CONTINUES,
                    "A null list has several entries, which some readers refuse");
    if (counts->oddities & ODDITY_WIDE_DELTAS)
        WARN_OF_BUG(checked, WARN_WIDE_DELTAS, BUG_WIDE_DELTAS,
                    "The page has deltas that are wider than its type, which some readers refuse");
    if (decoded->header.type == PAGE_DATA_V2)
        check_version_2(checked, &decoded->header.data_page_header_v2, counts);
}

/* What a histogram says of one level: the entries there and above. */
typedef struct tail_count {
    int level;
    int64_t entries;
} tail_count;

static void check_histogram(const checked_part *checked, const char *name, thrift_list *list, int greatest,
                            const tail_count found[3]) {
    if (list->count == 0)
        return;
    uint64_t claimed[3] = {0};
    for (int level = 0; level <= greatest && list->count > 0; level++) {
        uint64_t entries = (uint64_t)thrift_next_integer(list);
        for (size_t i = 0; i < COUNT_OF(claimed); i++)
            claimed[i] += level >= found[i].level ? entries : 0;
    }
    size_t i = 0;
    while (i < COUNT_OF(claimed) && claimed[i] == (uint64_t)found[i].entries)
        i++;
    if (i < COUNT_OF(claimed) && !checked->is_partial)
        collect_warning(collector_of(checked), WARN_HISTOGRAM, checked->column,
                        ERROR_AT(checked->where, BOOKKEEPING_MISMATCH,
                                 "The histogram in %s has %" PRId64 " %s levels of %d or more, but there are %" PRId64,
                                 checked->stated_in, (int64_t)claimed[i], name, found[i].level, found[i].entries));
}

void bookkeeping_check_histograms(const checked_part *checked, thrift_list *repetition, thrift_list *definition) {
    const creak_field *field = checked->column->field;
    const summary *found = checked->found;
    tail_count all = {0, found->entries};
    check_histogram(checked, "repetition", repetition, field->repetition_level,
                    (tail_count[]){all, all, {1, found->entries - found->rows}});
    check_histogram(checked, "definition", definition, field->defined_level,
                    (tail_count[]){all, {field->slot_level, found->slots}, {field->defined_level, found->values}});
}

static void check_sizes(const checked_part *checked, const chunk *audited, const page_tally *tally, int64_t pages_end) {
    const column_meta_data *meta = &audited->stored.meta_data;
    if (pages_end > audited->start + audited->size)
        WARN_OF_BUG(checked, WARN_SHORT_CHUNK, BUG_SHORT_CHUNK,
                    "The footer gives the chunk %" PRId64 " bytes of its %" PRId64
                    ", leaving out the dictionary page's header",
                    audited->size, pages_end - audited->start);
    else if (meta->total_uncompressed_size != tally->uncompressed_size)
        WARN(checked, WARN_UNCOMPRESSED_SIZE, BOOKKEEPING_MISMATCH,
             "The chunk's total_uncompressed_size is %" PRId64 ", but its pages come to %" PRId64,
             meta->total_uncompressed_size, tally->uncompressed_size);
    if (tally->data_pages && meta->data_page_offset != tally->first_data_offset)
        WARN(checked, WARN_DATA_OFFSET, BOOKKEEPING_MISMATCH,
             "The chunk's data_page_offset is %" PRId64 ", but its first data page is at %" PRId64,
             meta->data_page_offset, tally->first_data_offset);
    size_statistics sizes = meta->size_statistics;
    bookkeeping_check_histograms(checked, &sizes.repetition_level_histogram, &sizes.definition_level_histogram);
    if (HAS(&sizes, SIZES_UNENCODED_BYTES) && checked->column->physical == PHYSICAL_BYTE_ARRAY &&
        sizes.unencoded_byte_array_data_bytes != checked->found->string_bytes)
        WARN(checked, WARN_STRING_BYTES, BOOKKEEPING_MISMATCH,
             "The chunk's unencoded_byte_array_data_bytes is %" PRId64 ", but its values have %" PRId64,
             sizes.unencoded_byte_array_data_bytes, checked->found->string_bytes);
}

/* Writers use the two names of the dictionary encoding for each other. */
static int64_t canonical(int64_t encoding) {
    return encoding == ENCODING_PLAIN_DICTIONARY ? ENCODING_RLE_DICTIONARY : encoding;
}

static void check_encodings(const checked_part *checked, thrift_list list, const page_tally *tally) {
    uint32_t listed = 0;
    while (list.count > 0) {
        uint64_t encoding = (uint64_t)canonical(thrift_next_integer(&list));
        listed |= encoding < COUNT_OF(tally->by_encoding) ? 1U << encoding : 0;
    }
    for (int32_t encoding = 0; encoding < (int32_t)COUNT_OF(tally->by_encoding); encoding++)
        if (tally->by_encoding[encoding] && encoding_name(encoding) && !(listed >> canonical(encoding) & 1))
            WARN(checked, WARN_ENCODINGS, BOOKKEEPING_MISMATCH, "The chunk's list of encodings lacks %s",
                 encoding_name(encoding));
}

/* If these counts say that every page uses the dictionary, readers prune the chunk by its dictionary alone. */
static void check_page_counts(const checked_part *checked, thrift_list list, const page_tally *tally) {
    int64_t pages = 0, indexed = 0;
    while (list.count > 0) {
        page_encoding_stats entry;
        thrift_fault problem;
        if (!thrift_next_struct(&list, &layout_page_encoding_stats, &entry, &problem) ||
            (entry.page_type != PAGE_DATA && entry.page_type != PAGE_DATA_V2))
            continue;
        pages += entry.count;
        indexed += canonical(entry.encoding) == ENCODING_RLE_DICTIONARY ? entry.count : 0;
    }
    int64_t found = tally->by_encoding[ENCODING_PLAIN_DICTIONARY] + tally->by_encoding[ENCODING_RLE_DICTIONARY];
    if (pages == tally->data_pages && indexed == found)
        return;
    bool hides_values = indexed > 0 && indexed == pages && found < tally->data_pages;
    creak_error *error =
        error_at(checked->where, hides_values ? CREAK_REASON_STATISTICS_MISMATCH : CREAK_REASON_BOOKKEEPING_MISMATCH,
                 "The chunk's encoding_stats say that %" PRId64 " of %" PRId64
                 " data pages use the dictionary, but %" PRId64 " of %" PRId64 " do",
                 indexed, pages, found, tally->data_pages);
    if (hides_values)
        collect_error(collector_of(checked), checked->column, error);
    else
        collect_warning(collector_of(checked), WARN_PAGE_COUNTS, checked->column, error);
}

static bool exceeds_digits(const leaf *column, creak_bytes stored, int32_t digits) {
    __extension__ unsigned __int128 magnitude = 0, limit = 1;
    bool is_big_endian = column->physical >= PHYSICAL_BYTE_ARRAY;
    uint8_t sign = stored.size && stored.data[is_big_endian ? 0 : stored.size - 1] & 0x80 ? 0xff : 0;
    for (size_t i = 0; i < stored.size; i++)
        magnitude = magnitude << 8 | (uint8_t)(stored.data[is_big_endian ? i : stored.size - 1 - i] ^ sign);
    while (digits-- > 0)
        limit *= 10;
    return magnitude + (sign & 1) >= limit;
}

static void check_precision(const checked_part *checked) {
    const creak_field *field = checked->column->field;
    if (field->type != CREAK_TYPE_DECIMAL || field->precision > MOST_DIGITS || !checked->found->has_extremes)
        return;
    creak_bytes min = kept_bytes(&checked->found->min), max = kept_bytes(&checked->found->max);
    creak_bytes widest = exceeds_digits(checked->column, min, field->precision) ? min : max;
    if (!exceeds_digits(checked->column, widest, field->precision))
        return;
    creak_error *error =
        ERROR_AT(checked->where, WRITER_ODDITY,
                 "The column's precision of %" PRId32 " digits is too small for the value ", field->precision);
    collect_warning(collector_of(checked), WARN_PRECISION, checked->column,
                    error_with_value(error, checked->column, widest));
}

void bookkeeping_check_chunk(const checked_part *checked, const page_tally *tally, int64_t pages_end) {
    const chunk *audited = checked->chunk;
    const column_meta_data *meta = &audited->stored.meta_data;
    check_sizes(checked, audited, tally, pages_end);
    check_encodings(checked, meta->encodings, tally);
    if (meta->encoding_stats.count > 0)
        check_page_counts(checked, meta->encoding_stats, tally);
    check_precision(checked);
    collect_group_size(collector_of(checked), audited);
}
