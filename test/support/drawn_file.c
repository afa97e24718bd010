#include "support/drawn_file.h"

#include "format/encoding/kernels.h"
#include "format/thrift/write.h"
#include "repair/write/compress.h"
#include "support/expect.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_COLUMNS = 5, MOST_ROWS = 900, LONGEST_LIST = 3, DICTIONARY_SIZE = 23, WIDEST_VALUE = 24 };
enum { CONVERTED_TO_UTF8 = 0, TYPE_DEFINED_ORDER = 1 };

int64_t draw(uint64_t *state, int64_t limit) {
    uint64_t mixed = *state += 0x9e3779b97f4a7c15; /* SplitMix64 */
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return (int64_t)((mixed ^ mixed >> 31) % (uint64_t)limit);
}

typedef struct drawn_column {
    char name[4];
    int32_t type, repetition;
    bool counts_up, has_dictionary;
    int64_t base; /* of its numbers, of which each value is a rising function */
} drawn_column;

typedef struct entry {
    uint8_t repetition, definition;
    int64_t number;
} entry;

/* `least` is above `most` until there is a value. */
typedef struct extremes {
    int64_t least, most, nulls;
} extremes;

typedef struct written_chunk {
    column_chunk stored;
    list_writer encodings, path, locations, null_pages, mins, maxes, null_counts;
    uint8_t bounds[2][WIDEST_VALUE];
} written_chunk;

typedef struct writer {
    uint64_t *state;
    drawn_file *file;
    drawn_column columns[MOST_COLUMNS];
    int64_t column_count, group_rows, page_rows;
    int32_t codec;
    bool is_version_2, has_page_bounds, has_chunk_bounds, copies_metadata;
} writer;

/* As statistics have it. */
static creak_bytes value_of(const drawn_column *column, int64_t number, uint8_t out[WIDEST_VALUE]) {
    double real = (double)number / 8 + 0.1;
    if (column->type == PHYSICAL_BYTE_ARRAY)
        return (creak_bytes){
            out, (size_t)snprintf((char *)out, WIDEST_VALUE, "w%010" PRId64 "%.*s", number, (int)(number % 5), "abcd")};
    memcpy(out, column->type == PHYSICAL_DOUBLE ? (void *)&real : (void *)&number, sizeof number);
    return (creak_bytes){out, column->type == PHYSICAL_INT32 ? sizeof(int32_t) : sizeof number};
}

static void put_plain(text *out, const drawn_column *column, int64_t number) {
    creak_bytes value = value_of(column, number, (uint8_t[WIDEST_VALUE]){0});
    if (column->type == PHYSICAL_BYTE_ARRAY)
        text_add_bytes(out, &(uint32_t){(uint32_t)value.size}, sizeof(uint32_t));
    text_add_bytes(out, value.data, value.size);
}

/* One run, repeated or bit-packed. */
static void put_hybrid(text *out, const uint8_t *numbers, size_t count, unsigned width) {
    if (count > 0 && memcmp(numbers, numbers + 1, count - 1) == 0) {
        write_varint(out, count << 1);
        text_put(out, (char)numbers[0]);
    } else if (count > 0) {
        write_varint(out, (count + 7) / 8 << 1 | 1);
        for (size_t first = 0; first < count; first += 8) {
            uint64_t bits = 0;
            for (size_t i = first; i < MIN(first + 8, count); i++)
                bits |= (uint64_t)numbers[i] << (i - first) * width;
            text_add_bytes(out, &bits, width);
        }
    }
}

/* Gives their size. */
static int32_t put_levels(const writer *to, text *out, const uint8_t *levels, size_t count) {
    text run = {0};
    put_hybrid(&run, levels, count, 1);
    if (!to->is_version_2)
        text_add_bytes(out, &(uint32_t){(uint32_t)run.size}, sizeof(uint32_t));
    text_add_bytes(out, run.data, run.size);
    free(run.data);
    return (int32_t)run.size;
}

static statistics statistics_of(const drawn_column *column, extremes found, uint8_t bounds[2][WIDEST_VALUE]) {
    statistics stated = {.null_count = found.nulls};
    MARK(&stated, STATISTICS_NULL_COUNT);
    if (found.least <= found.most) {
        stated.min_value = value_of(column, found.least, bounds[0]);
        stated.max_value = value_of(column, found.most, bounds[1]);
        MARK(&stated, STATISTICS_MIN_VALUE);
        MARK(&stated, STATISTICS_MAX_VALUE);
    }
    return stated;
}

/* Consumes `body`, whose first `uncompressed` bytes are stored as they are. */
static drawn_page put_page(writer *to, column_meta_data *meta, page_header header, text body, size_t uncompressed) {
    text payload = {0}, *out = &to->file->bytes;
    text_add_bytes(&payload, body.data, uncompressed);
    compress_append(&payload, to->codec, (creak_bytes){(uint8_t *)body.data + uncompressed, body.size - uncompressed});
    header.uncompressed_page_size = (int32_t)body.size;
    header.compressed_page_size = (int32_t)payload.size;
    header.crc = (int32_t)kernels_best()->checksum(text_bytes(&payload));
    if (to->file->has_crcs)
        MARK(&header, HEADER_CRC);
    drawn_page placed = {(int64_t)out->size};
    thrift_write(out, &layout_page_header, &header, NO_ORIGINAL);
    placed.payload = (int64_t)out->size;
    text other = {0};
    header.data_page_header.num_values ^= 1;
    header.data_page_header_v2.num_values ^= 1;
    thrift_write(&other, &layout_page_header, &header, NO_ORIGINAL);
    for (size_t i = other.size; i-- > 0;)
        if (other.data[i] != out->data[(size_t)placed.start + i])
            placed.count_offset = placed.start + (int64_t)i;
    free(other.data);
    text_add_bytes(out, payload.data, payload.size);
    placed.end = (int64_t)out->size;
    meta->total_uncompressed_size += placed.payload - placed.start + (int64_t)body.size;
    free(payload.data);
    free(body.data);
    return placed;
}

static size_t draw_entries(writer *to, const drawn_column *column, int64_t first_row, int64_t rows, entry *out) {
    size_t count = 0;
    for (int64_t row = first_row; row < first_row + rows; row++) {
        int64_t values = column->repetition == REPETITION_REPEATED   ? draw(to->state, LONGEST_LIST + 1)
                         : column->repetition == REPETITION_OPTIONAL ? draw(to->state, 6) > 0
                                                                     : 1;
        for (int64_t i = 0; i < MAX(values, 1); i++) {
            int64_t number = column->has_dictionary ? draw(to->state, DICTIONARY_SIZE)
                             : column->counts_up    ? row
                                                    : draw(to->state, 1 << 28);
            out[count++] = (entry){i > 0, values > 0, column->base + number};
        }
    }
    return count;
}

static void add_to_indexes(written_chunk *chunk, drawn_page placed, int64_t first_row, const statistics *stated) {
    page_location where = {0, (int32_t)(placed.end - placed.start), placed.start, first_row};
    list_add_struct(&chunk->locations, &layout_page_location, &where, NO_ORIGINAL);
    list_add_bool(&chunk->null_pages, !HAS(stated, STATISTICS_MIN_VALUE));
    list_add_binary(&chunk->mins, stated->min_value);
    list_add_binary(&chunk->maxes, stated->max_value);
    list_add_integer(&chunk->null_counts, stated->null_count);
}

static extremes put_data_page(writer *to, const drawn_column *column, written_chunk *chunk, int64_t first_row,
                              int64_t rows) {
    entry entries[MOST_ROWS * LONGEST_LIST];
    uint8_t repetitions[COUNT_OF(entries)], definitions[COUNT_OF(entries)], indices[COUNT_OF(entries)];
    size_t count = draw_entries(to, column, first_row, rows, entries), values = 0;
    extremes found = {INT64_MAX, 0, 0};
    text body = {0}, plain = {0};
    for (size_t i = 0; i < count; i++) {
        repetitions[i] = entries[i].repetition;
        definitions[i] = entries[i].definition;
        if (!definitions[i])
            continue;
        found = (extremes){MIN(found.least, entries[i].number), MAX(found.most, entries[i].number)};
        indices[values++] = (uint8_t)(entries[i].number - column->base);
        put_plain(&plain, column, entries[i].number);
    }
    found.nulls = (int64_t)(count - values);
    text_add(&body, "");
    data_page_header_v2 v2 = {0, (int32_t)count, (int32_t)found.nulls, (int32_t)rows,
                              column->has_dictionary ? ENCODING_RLE_DICTIONARY : ENCODING_PLAIN};
    if (column->repetition == REPETITION_REPEATED)
        v2.repetition_levels_byte_length = put_levels(to, &body, repetitions, count);
    if (column->repetition != REPETITION_REQUIRED)
        v2.definition_levels_byte_length = put_levels(to, &body, definitions, count);
    size_t levels_size = body.size;
    if (column->has_dictionary) {
        text_put(&body, 5);
        put_hybrid(&body, indices, values, 5);
    } else {
        text_add_bytes(&body, plain.data, plain.size);
    }
    free(plain.data);
    v2.statistics = statistics_of(column, found, (uint8_t[2][WIDEST_VALUE]){0});
    page_header header = {.type = to->is_version_2 ? PAGE_DATA_V2 : PAGE_DATA, .data_page_header_v2 = v2};
    header.data_page_header =
        (data_page_header){0, v2.num_values, v2.encoding, ENCODING_RLE, ENCODING_RLE, v2.statistics};
    MARK(&header, to->is_version_2 ? HEADER_DATA_PAGE_V2 : HEADER_DATA_PAGE);
    if (to->has_page_bounds) {
        MARK(&header.data_page_header, DATA_PAGE_STATISTICS);
        MARK(&header.data_page_header_v2, V2_IS_COMPRESSED + 1);
    }
    drawn_page placed = put_page(to, &chunk->stored.meta_data, header, body, to->is_version_2 ? levels_size : 0);
    /* A changed level of a list moves the rows of later pages too. */
    placed.rows = column->repetition == REPETITION_REPEATED ? to->group_rows : rows;
    assert_true(LIST_PUSH(&to->file->pages, placed));
    add_to_indexes(chunk, placed, first_row % to->group_rows, &v2.statistics);
    chunk->stored.meta_data.num_values += (int64_t)count;
    return found;
}

static void put_dictionary(writer *to, const drawn_column *column, column_meta_data *meta) {
    text body = {0};
    for (int64_t i = 0; i < DICTIONARY_SIZE; i++)
        put_plain(&body, column, column->base + i);
    page_header header = {.type = PAGE_DICTIONARY, .dictionary_page_header = {0, DICTIONARY_SIZE, ENCODING_PLAIN}};
    MARK(&header, HEADER_DICTIONARY_PAGE);
    drawn_page placed = put_page(to, meta, header, body, 0);
    placed.rows = to->group_rows;
    assert_true(LIST_PUSH(&to->file->pages, placed));
    meta->dictionary_page_offset = placed.start;
    MARK(meta, COLUMN_DICTIONARY_PAGE_OFFSET);
}

static void put_chunk(writer *to, const drawn_column *column, int64_t first_row, int64_t rows, written_chunk *chunk) {
    text *out = &to->file->bytes;
    column_meta_data *meta = &chunk->stored.meta_data;
    int64_t start = (int64_t)out->size;
    *meta = (column_meta_data){.type = column->type, .codec = to->codec};
    if (column->has_dictionary)
        put_dictionary(to, column, meta);
    meta->data_page_offset = (int64_t)out->size;
    extremes all = {INT64_MAX, 0, 0};
    for (int64_t done = 0; done < rows; done += to->page_rows) {
        extremes page = put_data_page(to, column, chunk, first_row + done, MIN(to->page_rows, rows - done));
        all = (extremes){MIN(all.least, page.least), MAX(all.most, page.most), all.nulls + page.nulls};
    }
    to->file->pages.items[to->file->pages.count - 1].ends_chunk = true;
    meta->total_compressed_size = (int64_t)out->size - start;
    list_add_integer(&chunk->encodings, ENCODING_PLAIN);
    list_add_integer(&chunk->encodings, ENCODING_RLE);
    if (column->has_dictionary)
        list_add_integer(&chunk->encodings, ENCODING_RLE_DICTIONARY);
    list_add_binary(&chunk->path, bytes_of_text(column->name));
    meta->encodings = list_written(&chunk->encodings, out);
    meta->path_in_schema = list_written(&chunk->path, out);
    meta->statistics = statistics_of(column, all, chunk->bounds);
    if (to->has_chunk_bounds)
        MARK(meta, COLUMN_STATISTICS);
    MARK(&chunk->stored, CHUNK_META_DATA);
    to->file->data_end = (int64_t)out->size;
    if (to->copies_metadata)
        thrift_write(out, &layout_column_chunk, &chunk->stored, NO_ORIGINAL);
}

static void put_indexes(text *out, written_chunk *chunks, size_t count) {
    for (written_chunk *each = chunks; each < chunks + count; each++) {
        column_index index = {.null_pages = list_written(&each->null_pages, out),
                              .min_values = list_written(&each->mins, out),
                              .max_values = list_written(&each->maxes, out),
                              .null_counts = list_written(&each->null_counts, out)};
        MARK(&index, INDEX_NULL_COUNTS);
        each->stored.column_index_offset = (int64_t)out->size;
        thrift_write(out, &layout_column_index, &index, NO_ORIGINAL);
        each->stored.column_index_length = (int32_t)((int64_t)out->size - each->stored.column_index_offset);
    }
    for (written_chunk *each = chunks; each < chunks + count; each++) {
        offset_index index = {.page_locations = list_written(&each->locations, out)};
        each->stored.offset_index_offset = (int64_t)out->size;
        thrift_write(out, &layout_offset_index, &index, NO_ORIGINAL);
        each->stored.offset_index_length = (int32_t)((int64_t)out->size - each->stored.offset_index_offset);
        for (int field = CHUNK_OFFSET_INDEX_OFFSET; field <= CHUNK_COLUMN_INDEX_LENGTH; field++)
            MARK(&each->stored, field);
    }
}

static void list_schema(const writer *to, list_writer *elements, list_writer *orders) {
    schema_element root = {.name = bytes_of_text("schema"), .num_children = (int32_t)to->column_count};
    MARK(&root, ELEMENT_NUM_CHILDREN);
    list_add_struct(elements, &layout_schema_element, &root, NO_ORIGINAL);
    for (const drawn_column *each = to->columns; each < to->columns + to->column_count; each++) {
        schema_element element = {.type = each->type,
                                  .repetition_type = each->repetition,
                                  .name = bytes_of_text(each->name),
                                  .converted_type = CONVERTED_TO_UTF8};
        MARK(&element, ELEMENT_TYPE);
        MARK(&element, ELEMENT_REPETITION_TYPE);
        if (each->type == PHYSICAL_BYTE_ARRAY)
            MARK(&element, ELEMENT_CONVERTED_TYPE);
        list_add_struct(elements, &layout_schema_element, &element, NO_ORIGINAL);
        list_add_struct(orders, &layout_union, &(thrift_union){.kind = TYPE_DEFINED_ORDER}, NO_ORIGINAL);
    }
}

static void put_footer(writer *to, const written_chunk *chunks) {
    drawn_file *file = to->file;
    text *out = &file->bytes;
    list_writer elements = {0}, orders = {0}, groups = {0};
    list_schema(to, &elements, &orders);
    for (int64_t first_row = 0; first_row < file->rows; first_row += to->group_rows) {
        list_writer listed = {0};
        row_group group = {.num_rows = MIN(to->group_rows, file->rows - first_row)};
        for (int64_t i = 0; i < to->column_count; i++, chunks++) {
            group.total_byte_size += chunks->stored.meta_data.total_uncompressed_size;
            list_add_struct(&listed, &layout_column_chunk, &chunks->stored, NO_ORIGINAL);
        }
        group.columns = list_written(&listed, out);
        list_add_struct(&groups, &layout_row_group, &group, NO_ORIGINAL);
        list_writer_clear(&listed);
    }
    file_meta_data footer = {.version = 1,
                             .num_rows = file->rows,
                             .schema = list_written(&elements, out),
                             .row_groups = list_written(&groups, out),
                             .column_orders = list_written(&orders, out)};
    MARK(&footer, FOOTER_COLUMN_ORDERS);
    file->footer_start = (int64_t)out->size;
    thrift_write(out, &layout_file_meta_data, &footer, NO_ORIGINAL);
    text_add_bytes(out, &(uint32_t){(uint32_t)((int64_t)out->size - file->footer_start)}, sizeof(uint32_t));
    text_add(out, "PAR1");
    list_writer_clear(&elements);
    list_writer_clear(&orders);
    list_writer_clear(&groups);
}

/* One table in three has pages that are all alike, where a moved page is hardest to tell. */
static void draw_columns(writer *to) {
    static const int32_t types[] = {PHYSICAL_INT64, PHYSICAL_DOUBLE, PHYSICAL_INT32, PHYSICAL_BYTE_ARRAY};
    static const int32_t repetitions[] = {REPETITION_REQUIRED, REPETITION_OPTIONAL, REPETITION_OPTIONAL,
                                          REPETITION_REPEATED};
    bool is_uniform = draw(to->state, 3) == 0;
    to->column_count = 1 + draw(to->state, MOST_COLUMNS);
    to->codec = is_uniform || draw(to->state, 2) ? CODEC_UNCOMPRESSED : draw(to->state, 2) ? CODEC_SNAPPY : CODEC_ZSTD;
    for (int64_t i = 0; i < to->column_count; i++) {
        drawn_column *column = &to->columns[i];
        snprintf(column->name, sizeof column->name, "c%c", (char)('0' + i));
        column->type = types[draw(to->state, is_uniform ? 2 : 4)];
        column->repetition = repetitions[draw(to->state, is_uniform ? 1 : 4)];
        column->counts_up = draw(to->state, 3) == 0;
        column->has_dictionary = !is_uniform && draw(to->state, 3) == 0;
        column->base = 1 + draw(to->state, 2) * draw(to->state, 1 << 28);
    }
}

static void describe(const writer *to) {
    drawn_file *file = to->file;
    int size = snprintf(file->description, sizeof file->description,
                        "%" PRId64 " rows, %" PRId64 " a group, %" PRId64 " a page, codec %d%s%s%s%s%s%s:", file->rows,
                        to->group_rows, to->page_rows, to->codec, to->is_version_2 ? ", v2" : "",
                        file->has_crcs ? ", CRCs" : "", file->has_indexes ? ", indexes" : "",
                        to->has_page_bounds ? ", page bounds" : "", to->has_chunk_bounds ? ", chunk bounds" : "",
                        to->copies_metadata ? ", copies" : "");
    for (const drawn_column *each = to->columns; each < to->columns + to->column_count; each++)
        size += snprintf(file->description + size, sizeof file->description - (size_t)size, " type %d%c%s", each->type,
                         " ?*"[each->repetition], each -> has_dictionary ? "D" : "");
}

drawn_file drawn_file_make(uint64_t *state) {
    drawn_file file = {0};
    writer to = {state, &file};
    draw_columns(&to);
    to.page_rows = 8 + draw(state, 50);
    to.group_rows = to.page_rows * (1 + draw(state, 5));
    to.group_rows -= draw(state, 2) ? 0 : draw(state, to.page_rows);
    file.row_groups = 1 + draw(state, MIN(4, MOST_ROWS / to.group_rows));
    file.rows = file.row_groups * to.group_rows - (draw(state, 2) ? 0 : draw(state, to.group_rows));
    file.has_crcs = draw(state, 2);
    file.has_indexes = draw(state, 3) == 0;
    to.is_version_2 = draw(state, 4) == 0;
    to.has_page_bounds = draw(state, 2);
    to.has_chunk_bounds = draw(state, 5) > 0;
    to.copies_metadata = draw(state, 5) == 0;
    describe(&to);
    size_t count = (size_t)(file.row_groups * to.column_count);
    written_chunk *chunks = calloc(count, sizeof *chunks), *next = chunks;
    text_add(&file.bytes, "PAR1");
    for (int64_t first_row = 0; first_row < file.rows; first_row += to.group_rows)
        for (int64_t i = 0; i < to.column_count; i++)
            put_chunk(&to, &to.columns[i], first_row, MIN(to.group_rows, file.rows - first_row), next++);
    for (size_t i = 0; i < file.pages.count; i++)
        file.pages.items[i].next = i + 1 < file.pages.count ? file.pages.items[i + 1].start : (int64_t)file.bytes.size;
    if (file.has_indexes)
        put_indexes(&file.bytes, chunks, count);
    put_footer(&to, chunks);
    for (next = chunks; next < chunks + count; next++) {
        list_writer *lists[] = {&next->encodings, &next->path,  &next->locations,  &next->null_pages,
                                &next->mins,      &next->maxes, &next->null_counts};
        for (size_t i = 0; i < COUNT_OF(lists); i++)
            list_writer_clear(lists[i]);
    }
    free(chunks);
    assert_false(file.bytes.failed);
    return file;
}

void drawn_file_clear(drawn_file *file) {
    free(file->bytes.data);
    free(file->pages.items);
}
