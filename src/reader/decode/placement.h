/* For a chunk without an offset index, works out which rows are lost in each break, and so where the pages between them
 * belong. chunk_headers.h has an example. */
#ifndef CREAK_READER_DECODE_PLACEMENT_H
#define CREAK_READER_DECODE_PLACEMENT_H

#include "reader/decode/chunk_headers.h"

/* The data pages that a header check has read, but for the chunk's last, which is as long as it happens to be. */
typedef struct page_pattern {
    int64_t count;
    int64_t rows;                  /* of each; CREAK_UNKNOWN if they differ */
    int64_t least_size, most_size; /* in bytes, with the header */
    bool has_foreign_break;        /* a break may hold bytes from elsewhere: it is not zeros, nor one bad field */
} page_pattern;

void pattern_add(page_pattern *pattern, int64_t rows, int64_t size);

/* The footer may count the chunk's data pages. 0 if it does not. */
int64_t stated_page_count(const chunk *placed);

/* The pages before the first break. */
typedef struct leading_pages {
    int64_t rows, count;
} leading_pages;

/* Sets `lost`, `resume_row` and `resume_number` of each break, of which there is at least one. */
void place_breaks(const chunk *placed, leading_pages leading, const page_pattern *pattern, chunk_headers *result);

#endif
