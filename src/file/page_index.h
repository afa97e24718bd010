/* Reading a chunk's offset index and column index. No CRC covers them, so each is checked for consistency with itself
 * and its chunk. */
#ifndef CREAK_FILE_PAGE_INDEX_H
#define CREAK_FILE_PAGE_INDEX_H

#include "file/chunk.h"
#include "io/fetch.h"

/* The data pages: in ascending order, inside the chunk and without overlap, with first rows that start at 0, never
 * fall, and do not pass the row group's. A zeroed one is a chunk without an index. */
typedef struct page_locations {
    page_location *pages; /* to be freed with free() */
    int64_t count;
} page_locations;

/* Fails with `page-index-invalid`, a limit, or an I/O error; `out` is then zeroed. */
creak_error *page_locations_read(const chunk *this_chunk, page_locations *out);

/* What a column index says of one data page. Counts that it does not give are CREAK_UNKNOWN. */
typedef struct page_summary {
    bool is_null_page; /* then `min` and `max` mean nothing */
    creak_bytes min, max;
    int64_t null_count, nan_count;
} page_summary;

/* A zeroed one is a chunk without a column index. */
typedef struct page_summaries {
    page_summary *pages;
    int64_t count;
    column_index stored;
    uint8_t *bytes; /* that the rest points into */
} page_summaries;

/* Checks that the lists are all as long as each other, and as `locations` unless that is NULL or zeroed; what they say
 * is the caller's to doubt. Fails as page_locations_read does. */
creak_error *page_summaries_read(const chunk *this_chunk, const page_locations *locations, page_summaries *out);
void page_summaries_clear(page_summaries *summaries);

/* Bytes that a chunk's metadata points to: an index, or a Bloom filter. */
typedef struct side_data {
    file_part kind;
    const char *name; /* as it reads after "The" */
    int32_t reason;   /* of an error about it */
    int64_t offset, size;
} side_data;

/* By how much each part of the chunk is larger in the file than it is plain. */
static inline int64_t side_data_overhead(const chunk *owner) {
    return owner->cipher.key ? GCM_OVERHEAD : 0;
}

/* Whether it lies between the file's magic number and its footer. */
creak_error *side_data_check(const chunk *this_chunk, side_data part);
/* Also checks the limit, and decrypts the part if its chunk is encrypted. The bytes are to be freed with free(), and
 * are NULL on failure. */
creak_error *side_data_read(const chunk *this_chunk, side_data part, uint8_t **out);

#endif
