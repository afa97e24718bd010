/* Bitmaps in Arrow's order: bit 0 of byte 0 comes first. */
#ifndef CREAK_BASE_BITS_H
#define CREAK_BASE_BITS_H

#include "base/cursor.h"

static inline size_t bitmap_size(size_t bits) {
    return (bits + 7) / 8;
}

static inline bool bit_get(const uint8_t *bitmap, size_t index) {
    return (bitmap[index / 8] >> (index % 8)) & 1;
}

static inline void bit_put(uint8_t *bitmap, size_t index, bool value) {
    unsigned mask = 1U << (index % 8);
    bitmap[index / 8] = (uint8_t)((bitmap[index / 8] & ~mask) | (value ? mask : 0));
}

/* These two append: bits before `start` are kept, and the rest of the last byte is cleared. */
void bits_fill(uint8_t *bitmap, size_t start, size_t count, bool value);

/* How many of the first `count` bits are set. */
size_t bits_count(const uint8_t *bitmap, size_t count);

#endif
