/* A small Parquet file whose table and layout are drawn from a seed. */
#ifndef CREAK_TEST_DRAWN_FILE_H
#define CREAK_TEST_DRAWN_FILE_H

#include "base/list.h"
#include "base/text.h"

/* The next number under `limit`. */
int64_t draw(uint64_t *state, int64_t limit);

typedef struct drawn_page {
    int64_t start, payload, end;
    int64_t count_offset; /* of the first byte of a data page's num_values */
    int64_t next;         /* the start of the next thing that the footer refers to */
    int64_t rows;         /* that depend on it */
    bool ends_chunk;
} drawn_page;

typedef struct drawn_file {
    text bytes;
    int64_t rows, row_groups, data_end, footer_start;
    bool has_crcs, has_indexes;
    LIST(drawn_page) pages;
    char description[256];
} drawn_file;

drawn_file drawn_file_make(uint64_t *state);
void drawn_file_clear(drawn_file *file);

#endif
