/* Unsigned integers wide enough for a double's exact value and for any decimal. */
#ifndef CREAK_FORMAT_TEXT_WIDE_H
#define CREAK_FORMAT_TEXT_WIDE_H

#include <creak/base.h>

/* The largest is 2^55 * 5^324, of 808 bits. */
enum { WIDE_LIMBS = 14 };

/* Lowest limb first. The top one is not zero, so zero has none. */
typedef struct wide {
    size_t count;
    uint64_t limbs[WIDE_LIMBS];
} wide;

static inline void wide_trim(wide *number) {
    while (number->count && !number->limbs[number->count - 1])
        number->count--;
}

static inline void wide_multiply(wide *number, uint64_t factor) {
    uint64_t carry = 0;
    for (size_t i = 0; i < number->count; i++) {
        __uint128_t product = (__uint128_t)number->limbs[i] * factor + carry;
        number->limbs[i] = (uint64_t)product;
        carry = (uint64_t)(product >> 64);
    }
    if (carry)
        number->limbs[number->count++] = carry;
}

/* Returns the remainder. */
static inline uint64_t wide_divide(wide *number, uint64_t divisor) {
    uint64_t rest = 0;
    for (size_t i = number->count; i--;) {
        __uint128_t part = (__uint128_t)rest << 64 | number->limbs[i];
        uint64_t quotient = (uint64_t)(part / divisor);
        rest = number->limbs[i] - quotient * divisor;
        number->limbs[i] = quotient;
    }
    wide_trim(number);
    return rest;
}

#endif
