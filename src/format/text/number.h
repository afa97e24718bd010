/* Numbers, exactly and whatever the locale. digits.h says how put_ functions write. */
#ifndef CREAK_FORMAT_TEXT_NUMBER_H
#define CREAK_FORMAT_TEXT_NUMBER_H

#include "format/text/digits.h"

/* All take little-endian bytes: 1, 2, 4 or 8 of an integer, and 2, 4 or 8 of a float. */
static inline uint64_t unsigned_of(creak_bytes value) {
    switch (value.size) {
    case 1: return value.data[0];
    case 2: return load_u16(value.data);
    case 4: return load_u32(value.data);
    default: return load_u64(value.data);
    }
}

static inline int64_t signed_of(creak_bytes value) {
    size_t unused = 64 - 8 * MIN(value.size, 8);
    return (int64_t)(unsigned_of(value) << unused) >> unused;
}

double double_of(creak_bytes value);

/* Two's complement of 1 to 32 bytes, with `scale` digits after the point, from 0 to 76. */
char *put_decimal(char *at, creak_bytes unscaled, int32_t scale);
/* The fewest digits that read back as the same float of that width; or NaN, Infinity or -Infinity. */
char *put_float(char *at, creak_bytes value);

#endif
