#include "reader/filter/key.h"

enum { SIGN_BIT = 0x80, MOST_DIGITS = 78 /* 2^256 < 10^78 < 2^263 */ };

static number_key from_bytes(const uint8_t *least_significant, ptrdiff_t step, size_t size) {
    number_key key;
    memset(key.bytes, least_significant[step * (ptrdiff_t)(size - 1)] & SIGN_BIT ? 0xff : 0, KEY_SIZE);
    for (size_t i = 0; i < size; i++)
        key.bytes[KEY_SIZE - 1 - i] = least_significant[step * (ptrdiff_t)i];
    key.bytes[0] ^= SIGN_BIT;
    return key;
}

number_key key_of_big_endian(creak_bytes value) {
    return from_bytes(value.data + value.size - 1, -1, value.size);
}

number_key key_of_little_endian(creak_bytes value) {
    return from_bytes(value.data, 1, value.size);
}

number_key key_of_integer(int128 value) {
    uint8_t bytes[sizeof value];
    memcpy(bytes, &value, sizeof value);
    return from_bytes(bytes, 1, sizeof bytes);
}

static void multiply_add(number_key *key, unsigned factor, unsigned carry) {
    for (size_t i = KEY_SIZE; i-- > 0; carry >>= 8) {
        carry += key->bytes[i] * factor;
        key->bytes[i] = (uint8_t)carry;
    }
}

number_key key_after(number_key key) {
    multiply_add(&key, 1, 1);
    return key;
}

/* Capped far beyond the length of any text, so that sums with it cannot overflow. */
static int64_t exponent_of(const char *text) {
    if (*text == '\0')
        return 0;
    bool is_negative = *++text == '-';
    int64_t value = 0;
    for (text += *text == '-' || *text == '+'; *text; text++)
        value = MIN(value * 10 + (*text - '0'), INT64_C(1) << 56);
    return is_negative ? -value : value;
}

/* The whole part of the digits times 10^`scale`, without a sign bit. False if it has too many digits. */
static bool take_whole_part(const char *digits, int32_t scale, number_key *out, bool *is_exact) {
    const char *end = digits + strcspn(digits, "eE");
    int64_t wanted = (int64_t)strcspn(digits, ".eE") + exponent_of(end) + scale;
    int taken = 0;
    for (; digits < end || (taken && wanted > 0); digits += digits < end) {
        if (*digits == '.')
            continue;
        unsigned digit = digits < end ? (unsigned)(*digits - '0') : 0;
        if (wanted-- <= 0) {
            *is_exact &= digit == 0;
        } else if (taken || digit) {
            if (++taken > MOST_DIGITS)
                return false;
            multiply_add(out, 10, digit);
        }
    }
    return true;
}

number_key key_of_text(const char *number, int32_t scale, bool *is_exact) {
    bool is_negative = *number == '-';
    number += is_negative || *number == '+';
    number_key key = {{0}};
    *is_exact = true;
    if (*number == 'i' || *number == 'I' || !take_whole_part(number, scale, &key, is_exact)) {
        key = (number_key){{SIGN_BIT / 2}};
        *is_exact = false;
    }
    /* Inverting the bits of n gives -n - 1, which is what -n and a fraction rounds down to. */
    for (size_t i = 0; is_negative && i < KEY_SIZE; i++)
        key.bytes[i] = (uint8_t)~key.bytes[i];
    key.bytes[0] ^= SIGN_BIT;
    return is_negative && *is_exact ? key_after(key) : key;
}

int128 key_to_integer(creak_bytes key) {
    const int128 most = (int128)1 << 118;
    int128 value = key.data[0] - SIGN_BIT;
    for (size_t i = 1; i < KEY_SIZE; i++)
        value = MAX(-most, MIN(value * 256 + key.data[i], most));
    return value;
}
