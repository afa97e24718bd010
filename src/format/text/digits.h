/* Decimal digits. Like every put_ function of this folder, these write at `at`, return the end, and may scribble on
 * the bytes after it: the caller provides SCALAR_ROOM bytes. */
#ifndef CREAK_FORMAT_TEXT_DIGITS_H
#define CREAK_FORMAT_TEXT_DIGITS_H

#include "base/cursor.h"

enum { SCALAR_ROOM = 112 }; /* a decimal of 77 digits, with its sign, point and quotes, and room to scribble */

/* The 8 digits of a value below 10^8, one in each byte, the first lowest. Each step splits every part of the word in
 * two, dividing by a multiplication that is exact for parts of that size. */
static inline uint64_t eight_digits(uint32_t value) {
    uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007f0000007f;
    uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000f;
    return tens | (twos - 10 * tens) << 8;
}

static inline char *put_last_digits(char *at, uint64_t digits, int count) {
    digits = (digits | 0x3030303030303030) >> (64 - 8 * count);
    memcpy(at, &digits, sizeof digits);
    return at + count;
}

/* At least `least` digits, from 1 to 8, of a value below 10^8. */
static inline char *put_short_number(char *at, uint32_t value, int least) {
    uint64_t digits = eight_digits(value);
    return put_last_digits(at, digits, 8 - __builtin_ctzll(digits | UINT64_C(1) << (64 - 8 * least)) / 8);
}

/* At least `least` digits, from 1 to 24. */
static inline __attribute__((always_inline)) char *put_number(char *at, uint64_t value, int least) {
    const uint64_t eight = 100000000;
    if (value < eight && least <= 8)
        return put_short_number(at, (uint32_t)value, least);
    uint64_t high = value / eight;
    if (high < eight && least <= 16) {
        at = put_short_number(at, (uint32_t)high, MAX(least - 8, 1));
    } else {
        at = put_short_number(at, (uint32_t)(high / eight), MAX(least - 16, 1));
        at = put_last_digits(at, eight_digits((uint32_t)(high % eight)), 8);
    }
    return put_last_digits(at, eight_digits((uint32_t)(value % eight)), 8);
}

static inline char *put_sign(char *at, bool negative) {
    *at = '-';
    return at + negative;
}

static inline char *put_signed(char *at, int64_t value, int least) {
    return put_number(put_sign(at, value < 0), value < 0 ? 0 - (uint64_t)value : (uint64_t)value, least);
}

#endif
