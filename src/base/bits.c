#include "base/bits.h"

static void clear_tail(uint8_t *bitmap, size_t end) {
    if (end % 8)
        bitmap[end / 8] &= (uint8_t)((1U << (end % 8)) - 1);
}

void bits_fill(uint8_t *bitmap, size_t start, size_t count, bool value) {
    size_t end = start + count;
    for (; start < end && start % 8; start++)
        bit_put(bitmap, start, value);
    if (start < end)
        memset(bitmap + start / 8, value ? 0xff : 0, bitmap_size(end - start));
    clear_tail(bitmap, end);
}

/* Without a flag for the processor, the compiler's own is a call. */
static size_t ones_in(uint64_t word) {
    word -= word >> 1 & UINT64_C(0x5555555555555555);
    word = (word & UINT64_C(0x3333333333333333)) + (word >> 2 & UINT64_C(0x3333333333333333));
    return ((word + (word >> 4)) & UINT64_C(0x0f0f0f0f0f0f0f0f)) * UINT64_C(0x0101010101010101) >> 56;
}

size_t bits_count(const uint8_t *bitmap, size_t count) {
    size_t set = 0;
    size_t index = 0;
    for (; count - index >= 64; index += 64)
        set += ones_in(load_u64(bitmap + index / 8));
    for (; index < count; index++)
        set += bit_get(bitmap, index);
    return set;
}
