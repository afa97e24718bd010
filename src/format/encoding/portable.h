/* The portable kernels that vector ones leave rare cases to, or are built from. */
#ifndef CREAK_FORMAT_ENCODING_PORTABLE_H
#define CREAK_FORMAT_ENCODING_PORTABLE_H

#include "base/prefetch.h"
#include "format/encoding/kernels.h"

uint32_t portable_checksum(creak_bytes bytes);
size_t portable_find_impossible(level_span levels, uint8_t previous, const uint8_t *needed, uint8_t max_repetition);
void portable_spread(uint8_t *data, size_t width, size_t slots, size_t values, const uint8_t *validity, size_t start);
void portable_gather(const uint8_t *dictionary, size_t width, const uint32_t *indices, size_t count, uint8_t *out);
void portable_gather_small(fixed_dictionary dictionary, const uint8_t *indices, size_t count, uint8_t *out);
bool portable_unpack_indices(run_reader *runs, size_t limit, uint32_t *out, size_t count);
void portable_join_streams(const uint8_t *streams, size_t stride, size_t width, uint8_t *out, size_t count);
bool portable_summarize_lengths(const uint32_t *prefixes, const uint32_t *suffixes, size_t count,
                                length_summary *summary);

/* Indices have `size` bytes. */
INLINE size_t index_at(size_t size, const void *indices, size_t i) {
    return size == 1 ? ((const uint8_t *)indices)[i] : ((const uint32_t *)indices)[i];
}

/* Writes the low `size` bytes of the sums over one miniblock, and returns the last. */
INLINE uint64_t sum_miniblock(size_t size, packed deltas, uint64_t min_delta, uint64_t last, uint8_t *out) {
    for (size_t i = 0; i < deltas.count; i++) {
        last += min_delta + packed_at(deltas, i);
        memcpy(out + i * size, &last, size);
    }
    return last;
}

#endif
