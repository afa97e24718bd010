#include "reader/arrays/widen.h"

#include "format/schema/types.h"

__extension__ typedef unsigned __int128 uint128;

enum { DECIMAL_WORDS = 4, DIGITS_IN_A_WORD = 18 };

static int64_t power_of_ten(int32_t digits) {
    int64_t power = 1;
    while (digits-- > 0)
        power *= 10;
    return power;
}

static inline int64_t load_integer(const uint8_t *value, size_t width, bool is_signed) {
    switch (width) {
    case 1: return is_signed ? (*value ^ 0x80) - 0x80 : *value;
    case 2: return is_signed ? (int64_t)(int16_t)load_u16(value) : (int64_t)load_u16(value);
    case 4: return is_signed ? (int64_t)(int32_t)load_u32(value) : (int64_t)load_u32(value);
    default: return (int64_t)load_u64(value);
    }
}

/* Also times, whose factor is not 1. */
static size_t widen_integers(const creak_field *from, const creak_field *to, const uint8_t *values, size_t count,
                             uint8_t *out) {
    size_t from_width = (size_t)from->width, to_width = (size_t)to->width;
    bool is_signed = from->scale || type_is_signed_integer(from->type);
    int64_t factor = power_of_ten(to->scale - from->scale);
    for (size_t i = 0; i < count; i++) {
        int64_t value;
        if (__builtin_mul_overflow(load_integer(values + i * from_width, from_width, is_signed), factor, &value))
            return i;
        if (to_width == sizeof value)
            memcpy(out + i * sizeof value, &value, sizeof value);
        else
            memcpy(out + i * to_width, &value, to_width);
    }
    return count;
}

static size_t doubles_of_integers(const creak_field *from, const uint8_t *values, size_t count, uint8_t *out) {
    size_t width = (size_t)from->width;
    bool is_signed = type_is_signed_integer(from->type);
    for (size_t i = 0; i < count; i++) {
        int64_t value = load_integer(values + i * width, width, is_signed);
        double nearest = is_signed ? (double)value : (double)(uint64_t)value;
        memcpy(out + i * sizeof nearest, &nearest, sizeof nearest);
        if (is_signed ? nearest >= 0x1p63 || (int64_t)nearest != value
                      : nearest >= 0x1p64 || (uint64_t)nearest != (uint64_t)value)
            return i;
    }
    return count;
}

static float float_of_half(uint16_t bits) {
    uint32_t exponent = bits >> 10 & 0x1f, fraction = bits & 0x3ff;
    uint32_t wide = (exponent == 0x1f ? 0xff : exponent + 127 - 15) << 23 | fraction << 13;
    float magnitude;
    memcpy(&magnitude, &wide, sizeof wide);
    if (exponent == 0)
        magnitude = (float)fraction * 0x1p-24F;
    return bits & 0x8000 ? -magnitude : magnitude;
}

static size_t widen_floats(const creak_field *from, const creak_field *to, const uint8_t *values, size_t count,
                           uint8_t *out) {
    for (size_t i = 0; i < count; i++) {
        float value;
        if (from->type == CREAK_TYPE_FLOAT16)
            value = float_of_half(load_u16(values + 2 * i));
        else
            memcpy(&value, values + i * sizeof value, sizeof value);
        double wide = value;
        if (to->type == CREAK_TYPE_DOUBLE)
            memcpy(out + i * sizeof wide, &wide, sizeof wide);
        else
            memcpy(out + i * sizeof value, &value, sizeof value);
    }
    return count;
}

/* Works in two's complement with a word to spare, which must still be all sign after each step. */
static bool rescale(const uint8_t *value, size_t width, int32_t digits, uint8_t *out, size_t out_width) {
    uint64_t words[DECIMAL_WORDS + 1], sign = value[width - 1] & 0x80 ? UINT64_MAX : 0;
    size_t count = out_width == DECIMAL_WORDS * sizeof *words ? DECIMAL_WORDS : DECIMAL_WORDS / 2;
    for (size_t i = 0; i <= count; i++)
        words[i] = i * sizeof *words < width ? load_u64(value + i * sizeof *words) : sign;
    for (; digits > 0; digits -= DIGITS_IN_A_WORD) {
        uint64_t factor = (uint64_t)power_of_ten(MIN(digits, DIGITS_IN_A_WORD));
        uint128 carry = 0;
        for (size_t i = 0; i <= count; i++, carry >>= 64) {
            carry += (uint128)words[i] * factor;
            words[i] = (uint64_t)carry;
        }
        if (words[count] != sign || (words[count - 1] ^ sign) >> 63)
            return false;
    }
    memcpy(out, words, out_width);
    return true;
}

size_t widen_values(const creak_field *from, const creak_field *to, const uint8_t *values, size_t count, uint8_t *out) {
    if (to->type == CREAK_TYPE_DOUBLE && type_is_integer(from->type))
        return doubles_of_integers(from, values, count, out);
    if (to->type != CREAK_TYPE_DECIMAL)
        return (type_is_float(to->type) ? widen_floats : widen_integers)(from, to, values, count, out);
    size_t from_width = (size_t)from->width, to_width = (size_t)to->width, done = 0;
    while (done < count &&
           rescale(values + done * from_width, from_width, to->scale - from->scale, out + done * to_width, to_width))
        done++;
    return done;
}
