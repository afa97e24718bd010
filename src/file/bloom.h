/* A chunk's split block Bloom filter. */
#ifndef CREAK_FILE_BLOOM_H
#define CREAK_FILE_BLOOM_H

#include "file/byte_ranges.h"
#include "file/chunk.h"
#include "format/statistics/bloom_block.h"

/* A zeroed one is a chunk without a filter. */
typedef struct bloom_filter {
    int64_t offset, size; /* in the file, with the header */
    int64_t blocks;       /* at its end; 0 if its algorithm, hash or compression is unknown */
    uint8_t *bits;        /* NULL until it is loaded; to be freed with free() */
} bloom_filter;

/* Reads the header. Fails with `bloom-filter-invalid` or an I/O error; `out` is then zeroed. */
creak_error *bloom_locate(const chunk *this_chunk, bloom_filter *out);
/* Reads the bits of one that has blocks. Fails with a limit or an I/O error. */
creak_error *bloom_load(const chunk *this_chunk, bloom_filter *filter);

/* For a filter that is loaded. */
bool bloom_may_hold(const bloom_filter *filter, uint64_t hash);
/* For one that has blocks. It is loaded only if that is cheaper than reading a block for each hash. */
creak_error *bloom_may_hold_any(const chunk *this_chunk, bloom_filter *filter, const uint64_t *hashes, size_t count,
                                bool *out);
/* Adds what bloom_locate and bloom_may_hold_any will read. False if only the header can tell, and it may not be read.
 */
bool bloom_foresee(const chunk *in, const uint64_t *hashes, size_t count, bool may_read, byte_ranges *out);

#endif
