#include "repair/write/chunk_writer.h"

#include "file/path_in_schema.h"
#include "format/encoding/kernels.h"

#include <stdlib.h>

/* A chunk's statistics and column index, added up from the facts of its data pages. */

enum { STATISTICS_IS_MAX_VALUE_EXACT = 7, STATISTICS_IS_MIN_VALUE_EXACT };

static void chunk_statistics_start(chunk_statistics *chunk, const leaf *column) {
    leaf ordered = *column;
    ordered.order = written_order(column);
    *chunk = (chunk_statistics){.column = column, .rules = bounds_rules_of(&ordered)};
    chunk->lacks_bounds = !chunk->rules.current;
}

static void chunk_statistics_clear(chunk_statistics *chunk) {
    page_facts_clear(&chunk->all);
    free(chunk->last_min.items);
    free(chunk->last_max.items);
    list_writer_clear(&chunk->null_pages);
    list_writer_clear(&chunk->min_values);
    list_writer_clear(&chunk->max_values);
    list_writer_clear(&chunk->null_counts);
    list_writer_clear(&chunk->nan_counts);
}

/* `side` is -1 for the minimum, and 1 for the maximum. */
static void add_bound(chunk_statistics *chunk, int side, const stored_bound *page, stored_bound *all,
                      kept_value *last) {
    creak_bytes bound = kept_bytes(&page->value);
    bool is_first = !chunk->all.has_bounds;
    int step = is_first ? 0 : total_compare(chunk->rules.order, bound, kept_bytes(last));
    chunk->rises |= step > 0;
    chunk->falls |= step < 0;
    chunk->out_of_memory |= !keep_value(last, bound);
    if (is_first || side * total_compare(chunk->rules.order, bound, kept_bytes(&all->value)) > 0) {
        chunk->out_of_memory |= !keep_value(&all->value, bound);
        all->is_exact = page->is_exact;
    }
}

static void chunk_statistics_add(chunk_statistics *chunk, const page_facts *page) {
    chunk->all.entries += page->entries;
    chunk->all.values += page->values;
    chunk->all.nans += page->nans;
    chunk->all.string_bytes += page->string_bytes;
    chunk->lacks_bounds |= !page->has_bounds && page->values > page->nans;
    chunk->has_page_of_nans |= page->nans && page->values == page->nans;
    if (page->has_bounds && !chunk->out_of_memory) {
        add_bound(chunk, -1, &page->min, &chunk->all.min, &chunk->last_min);
        add_bound(chunk, 1, &page->max, &chunk->all.max, &chunk->last_max);
        chunk->all.has_bounds = true;
    }
    list_add_bool(&chunk->null_pages, page->values == 0);
    list_add_binary(&chunk->min_values, kept_bytes(&page->min.value));
    list_add_binary(&chunk->max_values, kept_bytes(&page->max.value));
    list_add_integer(&chunk->null_counts, page->entries - page->values);
    list_add_integer(&chunk->nan_counts, page->nans);
}

/* Bounds leave NaNs out. A reader that ranks NaN above all numbers, and does not know nan_count, would prune those rows
 * away; so some writers give no bounds beside a NaN, and none are added where they gave none. */
static bool has_safe_bounds(const chunk_statistics *chunk, const statistics *source) {
    bool had_bounds = HAS(source, STATISTICS_MAX_VALUE) || HAS(source, STATISTICS_MAX);
    return chunk->all.has_bounds && !chunk->lacks_bounds && (!chunk->all.nans || had_bounds);
}

/* Sets the count of values and both kinds of statistics in `out`, which then borrows from `chunk`. `source` is the
 * metadata that the pages had before. False if memory ran out at any point. */
static bool chunk_statistics_describe(const chunk_statistics *chunk, const column_meta_data *source,
                                      column_meta_data *out) {
    const page_facts *all = &chunk->all;
    statistics *said = &out->statistics;
    out->num_values = all->entries;
    *said = (statistics){
        .null_count = all->entries - all->values,
        .nan_count = all->nans,
        .is_min_value_exact = all->min.is_exact,
        .is_max_value_exact = all->max.is_exact,
    };
    said->min = said->min_value = kept_bytes(&all->min.value);
    said->max = said->max_value = kept_bytes(&all->max.value);
    MARK(out, COLUMN_STATISTICS);
    MARK(said, STATISTICS_NULL_COUNT);
    if (sort_is_floating(chunk->rules.order))
        MARK(said, STATISTICS_NAN_COUNT);
    if (has_safe_bounds(chunk, &source->statistics)) {
        said->present |= 1U << STATISTICS_MIN_VALUE | 1U << STATISTICS_MAX_VALUE | 1U << STATISTICS_IS_MIN_VALUE_EXACT |
                         1U << STATISTICS_IS_MAX_VALUE_EXACT;
        if (chunk->rules.deprecated && HAS(&source->statistics, STATISTICS_MAX))
            said->present |= 1U << STATISTICS_MIN | 1U << STATISTICS_MAX;
    }
    if (chunk->column->physical == PHYSICAL_BYTE_ARRAY) {
        out->size_statistics.unencoded_byte_array_data_bytes = all->string_bytes;
        MARK(&out->size_statistics, SIZES_UNENCODED_BYTES);
        MARK(out, COLUMN_SIZE_STATISTICS);
    }
    return !chunk->out_of_memory;
}

/* Appends nothing if the pages can have no column index. */
static void chunk_statistics_write_index(const chunk_statistics *chunk, text *out) {
    bool hides_nans = chunk->all.nans && (chunk->has_page_of_nans || chunk->column->order != ORDER_IEEE_754_TOTAL);
    if (chunk->lacks_bounds || hides_nans)
        return;
    column_index index = {
        .null_pages = list_written(&chunk->null_pages, out),
        .min_values = list_written(&chunk->min_values, out),
        .max_values = list_written(&chunk->max_values, out),
        .boundary_order = !chunk->falls   ? BOUNDARY_ASCENDING
                          : !chunk->rises ? BOUNDARY_DESCENDING
                                          : BOUNDARY_UNORDERED,
        .null_counts = list_written(&chunk->null_counts, out),
        .nan_counts = list_written(&chunk->nan_counts, out),
    };
    MARK(&index, INDEX_NULL_COUNTS);
    if (sort_is_floating(chunk->rules.order))
        MARK(&index, INDEX_NAN_COUNTS);
    thrift_write(out, &layout_column_index, &index, NO_ORIGINAL);
}

/* The pages, and the metadata that is made of both. */

void chunk_writer_start(chunk_writer *writer, file_writer *file, const leaf *column) {
    *writer = (chunk_writer){.file = file, .column = column, .start = file->offset};
    chunk_statistics_start(&writer->statistics, column);
}

void chunk_writer_clear(chunk_writer *writer) {
    chunk_statistics_clear(&writer->statistics);
    list_writer_clear(&writer->locations);
    free(writer->header.data);
}

/* Gives the page's encoding. Its statistics are left out, since the column index has them. */
static int32_t complete_header(page_header *header, const page_facts *facts) {
    header->present = 0;
    MARK(header, HEADER_CRC);
    if (header->type == PAGE_DICTIONARY) {
        MARK(header, HEADER_DICTIONARY_PAGE);
        return header->dictionary_page_header.encoding;
    }
    if (header->type == PAGE_DATA) {
        MARK(header, HEADER_DATA_PAGE);
        header->data_page_header.present = 0;
        return header->data_page_header.encoding;
    }
    data_page_header_v2 *details = &header->data_page_header_v2;
    MARK(header, HEADER_DATA_PAGE_V2);
    details->present &= 1U << V2_IS_COMPRESSED;
    details->num_nulls = (int32_t)(facts->entries - facts->values);
    details->num_rows = (int32_t)facts->rows;
    return details->encoding;
}

uint32_t chunk_writer_add_page(chunk_writer *writer, page_header header, creak_bytes payload, const page_facts *facts) {
    uint32_t crc = kernels_best()->checksum(payload);
    header.crc = (int32_t)crc;
    int32_t encoding = complete_header(&header, facts);
    if ((uint32_t)encoding < ENCODINGS)
        writer->pages[header.type][encoding]++;
    writer->header.size = 0;
    thrift_write(&writer->header, &layout_page_header, &header, NO_ORIGINAL);
    file_writer_check_memory(writer->file, !writer->header.failed);
    page_location location = {.offset = writer->file->offset,
                              .compressed_page_size = (int32_t)(writer->header.size + payload.size),
                              .first_row_index = writer->rows};
    file_writer_put(writer->file, text_bytes(&writer->header));
    file_writer_put(writer->file, payload);
    writer->uncompressed_size += (int64_t)writer->header.size + header.uncompressed_page_size;
    if (!facts)
        return crc;
    if (!writer->first_data_offset)
        writer->first_data_offset = location.offset;
    writer->rows += facts->rows;
    writer->has_split_row |= facts->starts_inside_row;
    list_add_struct(&writer->locations, &layout_page_location, &location, NO_ORIGINAL);
    chunk_statistics_add(&writer->statistics, facts);
    return crc;
}

static void list_encodings(const chunk_writer *writer, list_writer *encodings, list_writer *counts) {
    static const int32_t types[] = {PAGE_DICTIONARY, PAGE_DATA, PAGE_DATA_V2};
    uint32_t used = 1U << ENCODING_RLE; /* by the levels */
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        for (int32_t encoding = 0; encoding < ENCODINGS; encoding++) {
            page_encoding_stats count = {0, types[i], encoding, writer->pages[types[i]][encoding]};
            if (!count.count)
                continue;
            used |= 1U << encoding;
            list_add_struct(counts, &layout_page_encoding_stats, &count, NO_ORIGINAL);
        }
    }
    for (int32_t encoding = 0; encoding < ENCODINGS; encoding++)
        if (used >> encoding & 1)
            list_add_integer(encodings, encoding);
}

/* A source without indexes gains them only where they are worth their size. Those of a single page say no more than the
 * chunk's metadata does. */
static void write_indexes(const chunk_writer *writer, const column_chunk *source, text *summaries, text *locations) {
    enum { PAGE_BYTES_PER_INDEX_BYTE = 16 };
    if (writer->has_split_row)
        return;
    chunk_statistics_write_index(&writer->statistics, summaries);
    offset_index index = {.page_locations = list_written(&writer->locations, locations)};
    thrift_write(locations, &layout_offset_index, &index, NO_ORIGINAL);
    size_t worth = (size_t)(writer->file->offset - writer->start) / PAGE_BYTES_PER_INDEX_BYTE;
    if (!HAS(source, CHUNK_OFFSET_INDEX_OFFSET) &&
        (writer->locations.count == 1 || summaries->size + locations->size > worth))
        summaries->size = locations->size = 0;
}

void chunk_writer_finish(chunk_writer *writer, const column_chunk *source, creak_bytes original,
                         creak_bytes bloom_filter) {
    list_writer encodings = {0}, counts = {0}, path = {0};
    list_encodings(writer, &encodings, &counts);
    list_add_path(&path, writer->column->node);
    text summaries = {0}, locations = {0};
    write_indexes(writer, source, &summaries, &locations);

    column_meta_data meta = {
        .type = writer->column->physical,
        .codec = source->meta_data.codec,
        .encodings = list_written(&encodings, &locations),
        .path_in_schema = list_written(&path, &locations),
        .encoding_stats = list_written(&counts, &locations),
        .total_uncompressed_size = writer->uncompressed_size,
        .total_compressed_size = writer->file->offset - writer->start,
        .data_page_offset = writer->first_data_offset,
        .dictionary_page_offset = writer->start,
    };
    MARK(&meta, COLUMN_ENCODING_STATS);
    if (HAS(&source->meta_data, COLUMN_GEOSPATIAL_STATISTICS)) /* which still bound the rows that are left */
        MARK(&meta, COLUMN_GEOSPATIAL_STATISTICS);
    if (writer->start < writer->first_data_offset)
        MARK(&meta, COLUMN_DICTIONARY_PAGE_OFFSET);
    bool had_memory = chunk_statistics_describe(&writer->statistics, &source->meta_data, &meta);
    file_writer_check_memory(writer->file, had_memory && !summaries.failed && !locations.failed);
    file_writer_add_chunk(writer->file, (column_chunk){.meta_data = meta}, original,
                          (chunk_extras){text_bytes(&summaries), text_bytes(&locations), bloom_filter});
    list_writer_clear(&encodings);
    list_writer_clear(&counts);
    list_writer_clear(&path);
    free(summaries.data);
    free(locations.data);
}
