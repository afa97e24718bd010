#include "remote/support/counting.h"

#include <stdio.h>
#include <stdlib.h>

/* Thrift's compact protocol. A field is given by how far its id is past the last one's. */
enum { FALSE = 2, I32 = 5, I64 = 6, BINARY = 8, LIST = 9, STRUCT = 12, STOP = 0 };
enum { COLUMNS = 3, INT64_TYPE = 2, RLE = 3, MAX_PAGES = 256 };

typedef struct extent {
    long start, size;
} extent;

typedef struct made_chunk {
    extent pages, bloom, column_index, offset_index;
    long page_starts[MAX_PAGES + 1];
} made_chunk;

static void varint(FILE *out, uint64_t value) {
    for (; value >= 128; value >>= 7)
        fputc((int)(value & 127) | 128, out);
    fputc((int)value, out);
}

static void field(FILE *out, int delta, int type) {
    fputc(delta << 4 | type, out);
}

static void number(FILE *out, int delta, int type, int64_t value) {
    field(out, delta, type);
    varint(out, (uint64_t)value * 2);
}

static void list(FILE *out, int delta, int type, int count) {
    field(out, delta, LIST);
    fputc((count < 15 ? count : 15) << 4 | type, out);
    if (count >= 15)
        varint(out, count);
}

static void binary(FILE *out, const void *bytes, size_t size) {
    varint(out, size);
    fwrite(bytes, 1, size, out);
}

static int64_t rows_before(counting_shape shape, int page) {
    return (int64_t)page * shape.page_rows - (shape.pages_vary ? page / 2 * (shape.page_rows / 2) : 0);
}

int64_t counting_group_rows(counting_shape shape) {
    return rows_before(shape, shape.pages);
}

static void put_page(FILE *out, int64_t first, int64_t rows) {
    number(out, 1, I32, 0);
    number(out, 1, I32, rows * 8);
    number(out, 1, I32, rows * 8);
    field(out, 2, STRUCT);
    const int64_t header[] = {rows, 0, RLE, RLE};
    for (int i = 0; i < 4; i++)
        number(out, 1, I32, header[i]);
    fwrite((char[]){STOP, STOP}, 1, 2, out);
    for (int64_t value = first; value < first + rows; value++)
        fwrite_unlocked(&value, 8, 1, out);
}

static void put_bloom(FILE *out, int size, bool admits_all) {
    number(out, 1, I32, size);
    for (int i = 0; i < 3; i++)
        fwrite((char[]){1 << 4 | STRUCT, 1 << 4 | STRUCT, STOP, STOP}, 1, 4, out);
    fputc(STOP, out);
    for (int i = 0; i < size; i++)
        fputc_unlocked(admits_all ? 0xff : 0, out);
}

static void put_column_index(FILE *out, counting_shape shape, int64_t first) {
    list(out, 1, FALSE, shape.pages);
    for (int page = 0; page < shape.pages; page++)
        fputc(FALSE, out);
    for (int is_max = 0; is_max <= 1; is_max++) {
        list(out, 1, BINARY, shape.pages);
        for (int page = 0; page < shape.pages; page++)
            binary(out, &(int64_t){first + rows_before(shape, page + is_max) - is_max}, 8);
    }
    number(out, 1, I32, 1);
    fputc(STOP, out);
}

static void put_offset_index(FILE *out, counting_shape shape, const made_chunk *chunk) {
    list(out, 1, STRUCT, shape.pages);
    for (int page = 0; page < shape.pages; page++) {
        number(out, 1, I64, chunk->page_starts[page]);
        number(out, 1, I32, chunk->page_starts[page + 1] - chunk->page_starts[page]);
        number(out, 1, I64, rows_before(shape, page));
        fputc(STOP, out);
    }
    fputc(STOP, out);
}

static void put_chunk_entry(FILE *out, counting_shape shape, const made_chunk *chunk, int column) {
    number(out, 2, I64, 0);
    field(out, 1, STRUCT);
    number(out, 1, I32, INT64_TYPE);
    list(out, 1, I32, 1);
    varint(out, 0);
    list(out, 1, BINARY, 1);
    binary(out, &"abc"[column], 1);
    number(out, 1, I32, 0);
    number(out, 1, I64, counting_group_rows(shape));
    number(out, 1, I64, chunk->pages.size);
    number(out, 1, I64, chunk->pages.size);
    number(out, 2, I64, chunk->pages.start);
    if (chunk->bloom.size)
        number(out, 5, I64, chunk->bloom.start);
    if (chunk->bloom.size && !shape.hides_bloom_size)
        number(out, 1, I32, chunk->bloom.size);
    fputc(STOP, out);
    number(out, 1, I64, chunk->offset_index.start);
    number(out, 1, I32, chunk->offset_index.size);
    number(out, 1, I64, chunk->column_index.start);
    number(out, 1, I32, chunk->column_index.size);
    fputc(STOP, out);
}

static void put_footer(FILE *out, counting_shape shape, const made_chunk *chunks) {
    long start = ftell(out);
    number(out, 1, I32, 1);
    list(out, 1, STRUCT, 1 + COLUMNS);
    field(out, 4, BINARY);
    binary(out, "root", 4);
    number(out, 1, I32, COLUMNS);
    fputc(STOP, out);
    for (int column = 0; column < COLUMNS; column++) {
        number(out, 1, I32, INT64_TYPE);
        number(out, 2, I32, 0);
        field(out, 1, BINARY);
        binary(out, &"abc"[column], 1);
        fputc(STOP, out);
    }
    number(out, 1, I64, shape.groups * counting_group_rows(shape));
    list(out, 1, STRUCT, shape.groups);
    for (int group = 0; group < shape.groups; group++) {
        list(out, 1, STRUCT, COLUMNS);
        for (int column = 0; column < COLUMNS; column++)
            put_chunk_entry(out, shape, &chunks[group * COLUMNS + column], column);
        number(out, 1, I64, COLUMNS * chunks[group * COLUMNS].pages.size);
        number(out, 1, I64, counting_group_rows(shape));
        fputc(STOP, out);
    }
    list(out, 3, STRUCT, COLUMNS); /* the order of each column is its type's */
    for (int column = 0; column < COLUMNS; column++)
        fwrite((char[]){1 << 4 | STRUCT, STOP, STOP}, 1, 3, out);
    fputc(STOP, out);
    fwrite(&(uint32_t){ftell(out) - start}, 4, 1, out);
    fputs("PAR1", out);
}

#define MEASURED(part, put) ((part).start = ftell(out), put, (part).size = ftell(out) - (part).start)

static void put_pages(FILE *out, counting_shape shape, int64_t first, int missing_page, made_chunk *chunk) {
    for (int page = 0; page <= shape.pages; page++) {
        chunk->page_starts[page] = ftell(out);
        if (page < shape.pages && (!missing_page || page != missing_page))
            put_page(out, first + rows_before(shape, page), rows_before(shape, page + 1) - rows_before(shape, page));
    }
}

/* Each row group's filter and indexes follow its pages, where the request that opens the file does not reach them. */
served_object counting_file(counting_shape shape) {
    char *bytes;
    size_t size;
    FILE *out = open_memstream(&bytes, &size);
    made_chunk *chunks = calloc((size_t)shape.groups * COLUMNS, sizeof *chunks);
    fputs("PAR1", out);
    for (int group = 0; group < shape.groups; group++) {
        made_chunk *own = &chunks[group * COLUMNS];
        int64_t first = group * counting_group_rows(shape);
        for (int i = 0; i < COLUMNS; i++)
            MEASURED(own[i].pages, put_pages(out, shape, first, !group && i == 1 ? shape.missing_page : 0, &own[i]));
        if (shape.bloom_size)
            MEASURED(own->bloom, put_bloom(out, shape.bloom_size, shape.lucky < 0 || group == shape.lucky));
        for (int i = 0; i < COLUMNS; i++) {
            MEASURED(own[i].column_index, put_column_index(out, shape, first));
            MEASURED(own[i].offset_index, put_offset_index(out, shape, &own[i]));
        }
    }
    put_footer(out, shape, chunks);
    fclose(out);
    free(chunks);
    return (served_object){.bytes = bytes, .size = (int64_t)size, .etag = "\"v1\""};
}
