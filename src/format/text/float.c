/* Shortest digits by Giulietti's Schubfach method. Scaling by a power of ten is exact, and needs no table of 128-bit
 * powers. */
#include "format/text/number.h"
#include "format/text/wide.h"

#include <math.h>

/* 5^27 is the largest power that fits a limb. */
enum { LIMB_FIVES = 27, LEAST_PLAIN_EXPONENT = -4, MOST_PLAIN_EXPONENT = 15 };

/* significand * 2^exponent */
typedef struct binary_float {
    uint64_t significand;
    int exponent;
    bool negative, is_infinite, is_nan;
    bool starts_binade; /* the float below it is half as far away as the one above */
} binary_float;

/* digits * 10^exponent */
typedef struct decimal_float {
    uint64_t digits;
    int exponent;
} decimal_float;

static inline binary_float unpack(creak_bytes value) {
    int fraction_bits = value.size == 8 ? 52 : value.size == 4 ? 23 : 10;
    int exponent_bits = (int)value.size * 8 - 1 - fraction_bits;
    int top = (1 << exponent_bits) - 1;
    uint64_t bits = unsigned_of(value);
    uint64_t hidden = UINT64_C(1) << fraction_bits;
    uint64_t fraction = bits & (hidden - 1);
    int biased = (int)(bits >> fraction_bits) & top;
    return (binary_float){.significand = biased ? fraction | hidden : fraction,
                          .exponent = MAX(biased, 1) - top / 2 - fraction_bits,
                          .negative = bits >> (fraction_bits + exponent_bits),
                          .is_infinite = biased == top && !fraction,
                          .is_nan = biased == top && fraction,
                          .starts_binade = biased > 1 && !fraction};
}

double double_of(creak_bytes value) {
    if (value.size == sizeof(double)) {
        double number;
        memcpy(&number, value.data, sizeof number);
        return number;
    }
    if (value.size == sizeof(float)) {
        float number;
        memcpy(&number, value.data, sizeof number);
        return number;
    }
    binary_float half = unpack(value);
    double magnitude = half.is_nan ? NAN : half.is_infinite ? INFINITY : ldexp((double)half.significand, half.exponent);
    return half.negative ? -magnitude : magnitude;
}

static uint64_t power_of_five(int exponent) {
    static const uint64_t low[] = {1, 5, 25, 125, 625, 3125, 15625, 78125};
    static const uint64_t high[] = {1, 390625, 152587890625, 59604644775390625};
    return low[exponent % 8] * high[exponent / 8];
}

/* value * 2^twos * 5^fives, which fits 64 bits, rounded down and made odd if that lost anything. */
static uint64_t scale_to_odd(uint64_t value, int twos, int fives) {
    wide number = {.count = 1, .limbs = {value}};
    bool inexact = false;
    for (int left = fives; left > 0; left -= LIMB_FIVES)
        wide_multiply(&number, power_of_five(MIN(left, LIMB_FIVES)));
    for (int left = twos; left > 0; left -= 63)
        wide_multiply(&number, UINT64_C(1) << MIN(left, 63));
    for (int left = -fives; left > 0; left -= LIMB_FIVES)
        inexact |= wide_divide(&number, power_of_five(MIN(left, LIMB_FIVES))) != 0;

    int dropped = MAX(-twos, 0);
    const uint64_t *low = &number.limbs[dropped / 64];
    for (const uint64_t *limb = number.limbs; limb < low; limb++)
        inexact |= *limb != 0;
    inexact |= (*low & ((UINT64_C(1) << dropped % 64) - 1)) != 0;
    return (uint64_t)(((__uint128_t)low[1] << 64 | low[0]) >> dropped % 64) | inexact;
}

/* The same for three values. For everyday magnitudes, a power of five fits a limb, and a product two. */
static void scale_all_to_odd(uint64_t values[3], int twos, int fives) {
    if (fives < 0 || fives > LIMB_FIVES || twos > 0) {
        for (int i = 0; i < 3; i++)
            values[i] = scale_to_odd(values[i], twos, fives);
        return;
    }
    uint64_t power = power_of_five(fives);
    for (int i = 0; i < 3; i++) {
        __uint128_t product = (__uint128_t)values[i] * power;
        values[i] = (uint64_t)(product >> -twos) | (__builtin_ctzll(values[i]) < -twos);
    }
}

/* With this exponent, the interval that rounds to the float holds at least one whole number, and at most one multiple
 * of ten. */
static decimal_float shortest(binary_float number) {
    int exponent = (number.exponent * 1262611 - (number.starts_binade ? 524031 : 0)) >> 22; /* log10 of 2, and of 4/3 */
    uint64_t quarters[] = {4 * number.significand - 2 + number.starts_binade, 4 * number.significand,
                           4 * number.significand + 2};
    scale_all_to_odd(quarters, number.exponent - exponent, -exponent);
    bool excludes_ends = number.significand % 2;
    uint64_t lower = quarters[0] + excludes_ends;
    uint64_t exact = quarters[1];
    uint64_t upper = quarters[2] - excludes_ends;

    uint64_t tens = exact / 40;
    bool below_fits = lower <= 40 * tens;
    bool above_fits = 40 * tens + 40 <= upper;
    if (tens && below_fits != above_fits)
        return (decimal_float){tens + above_fits, exponent + 1};
    uint64_t ones = exact / 4;
    below_fits = lower <= 4 * ones;
    above_fits = 4 * ones + 4 <= upper;
    bool above_is_nearer = exact % 4 == 3 || (exact % 4 == 2 && ones % 2);
    return (decimal_float){ones + (below_fits != above_fits ? above_fits : above_is_nearer), exponent};
}

static inline void drop_zeros(decimal_float *number, uint64_t power, int zeros) {
    uint64_t shorter = number->digits / power;
    bool divides = shorter * power == number->digits;
    number->digits = divides ? shorter : number->digits;
    number->exponent += divides ? zeros : 0;
}

/* `at` holds `count` digits, at most 17, and the point goes after `whole` of them. */
static char *insert_point(char *at, int count, int whole) {
    char fraction[16];
    memcpy(fraction, at + whole, sizeof fraction);
    at[whole] = '.';
    memcpy(at + whole + 1, fraction, sizeof fraction);
    return at + count + 1;
}

static char *put_digits(char *at, decimal_float number) {
    drop_zeros(&number, 100000000, 8);
    drop_zeros(&number, 100000000, 8);
    drop_zeros(&number, 10000, 4);
    drop_zeros(&number, 100, 2);
    drop_zeros(&number, 10, 1);
    int count = (int)(put_number(at, number.digits, 1) - at);
    int leading = number.exponent + count - 1;
    if (leading < LEAST_PLAIN_EXPONENT || leading > MOST_PLAIN_EXPONENT) {
        at = count > 1 ? insert_point(at, count, 1) : at + 1;
        *at++ = 'e';
        *at = '+';
        return put_signed(at + (leading > 0), leading, 2);
    }
    if (leading < 0)
        return put_number(stpcpy(at, "0."), number.digits, -number.exponent);
    if (number.exponent < 0)
        return insert_point(at, count, leading + 1);
    memset(at + count, '0', MOST_PLAIN_EXPONENT);
    return stpcpy(at + leading + 1, ".0");
}

char *put_float(char *at, creak_bytes value) {
    binary_float number = unpack(value);
    if (number.is_nan)
        return stpcpy(at, "NaN");
    at = put_sign(at, number.negative);
    if (number.is_infinite)
        return stpcpy(at, "Infinity");
    return number.significand ? put_digits(at, shortest(number)) : stpcpy(at, "0.0");
}
