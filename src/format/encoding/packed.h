/* Integers packed from the least significant bit up, as runs, miniblocks and ALP vectors hold them. */
#ifndef CREAK_FORMAT_ENCODING_PACKED_H
#define CREAK_FORMAT_ENCODING_PACKED_H

#include "base/cursor.h"

#define INLINE static inline __attribute__((always_inline))

/* `count` integers of `width` bits, which start `bit` bits into `bytes`. */
typedef struct packed {
    const uint8_t *bytes;
    size_t bit, count;
    unsigned width;
} packed;

/* The widest integer that one 64-bit load holds wherever it starts. */
enum { ONE_LOAD_WIDTH = 57 };

/* For widths up to ONE_LOAD_WIDTH. Reads up to 8 bytes past the integer. */
INLINE uint64_t packed_narrow(packed from, size_t index) {
    size_t bit = from.bit + index * from.width;
    return (load_u64(from.bytes + bit / 8) >> (bit % 8)) & (((uint64_t)1 << from.width) - 1);
}

/* For widths up to 64. */
INLINE uint64_t packed_at(packed from, size_t index) {
    if (from.width <= ONE_LOAD_WIDTH)
        return packed_narrow(from, index);
    size_t bit = from.bit + index * from.width;
    uint64_t high = (uint64_t)from.bytes[bit / 8 + 8] << 1 << (63 - bit % 8);
    return (load_u64(from.bytes + bit / 8) >> (bit % 8) | high) & (UINT64_MAX >> (64 - from.width));
}

/* Splits off the first `wanted` integers, or all. */
INLINE packed packed_take(packed *from, size_t wanted) {
    packed head = *from;
    head.count = MIN(wanted, from->count);
    from->bit += head.count * from->width;
    from->count -= head.count;
    return head;
}

#endif
