#include "reader/decode/convert.h"

#include "base/prefetch.h"
#include "reader/decode/instants.h"

creak_error *caveat_take_warning(const chunk *checked, unsigned *caveats) {
    unsigned caveat = *caveats & -*caveats;
    *caveats ^= caveat;
    const creak_field *field = checked->leaf->field;
    place where = chunk_place(checked);
    if (caveat == CAVEAT_NANOS_DROPPED)
        return ERROR_AT(where, NANOSECONDS_DROPPED, "Timestamps were truncated to microseconds, as was asked for");
    if (caveat == CAVEAT_NO_TIMESTAMP)
        return ERROR_AT(where, TIMESTAMP_OVERFLOW,
                        "An INT96 has nanoseconds and lies before the year 1, so it is probably no timestamp");
    return ERROR_AT(where, PRECISION_EXCEEDED,
                    "A decimal has more digits than the column's precision of %" PRId32 ", and is given as stored",
                    field->precision);
}

bool convert_is_needed(const conversion *how) {
    int32_t type = how->as->type;
    if (type == CREAK_TYPE_TIMESTAMP || type == CREAK_TYPE_DATE)
        return node_is_wide_timestamp(how->column->node) || how->calendar != CALENDAR_GREGORIAN;
    return type == CREAK_TYPE_DECIMAL || type == CREAK_TYPE_INT8 || type == CREAK_TYPE_INT16 ||
           type == CREAK_TYPE_UINT8 || type == CREAK_TYPE_UINT16;
}

/* Some writers sign-extend an unsigned value, so that 200 in 8 bits is stored as -56. */
static bool narrow(const creak_field *as, const value_block *stored, uint8_t *out, fault *problem) {
    bool is_signed = as->type == CREAK_TYPE_INT8 || as->type == CREAK_TYPE_INT16;
    uint32_t half = as->width == 1 ? 0x80 : 0x8000;
    uint32_t span = (is_signed ? 2 : 3) * half;
    const uint8_t *in = stored->data;
    size_t count = stored->count;
    uint32_t outside = 0;
    for (size_t i = 0; i < count; i++)
        outside |= load_u32(in + 4 * i) + half >= span;
    for (size_t i = 0; outside && i < count; i++)
        if (load_u32(in + 4 * i) + half >= span)
            return FAIL(problem, VALUE_OUT_OF_RANGE, "The value %" PRId32 " does not fit %s %" PRId32 "-bit integer",
                        (int32_t)load_u32(in + 4 * i), is_signed ? "a signed" : "an unsigned", as->width * 8);
    if (as->width == 1)
        for (size_t i = 0; i < count; i++)
            out[i] = in[4 * i];
    else
        for (size_t i = 0; i < count; i++)
            memcpy(out + 2 * i, in + 4 * i, 2);
    return true;
}

/* The bits that are in use in any of some decimals: each is or-ed in, after a negative one has been complemented. */
typedef struct used_bits {
    uint64_t words[4];
} used_bits;

static inline void store_decimal(uint8_t *out, size_t width, uint64_t low, int64_t high, used_bits *used) {
    used->words[0] |= low ^ (uint64_t)(high >> 63);
    used->words[1] |= (uint64_t)(high ^ high >> 63);
    memcpy(out, &low, 8);
    memcpy(out + 8, &high, 8);
    if (width > 16)
        memset(out + 16, high < 0 ? 0xff : 0, 16);
}

static used_bits widen_integers(const leaf *column, size_t width, const value_block *stored, uint8_t *out) {
    const uint8_t *in = stored->data;
    size_t count = stored->count;
    bool is_int32 = column->physical == PHYSICAL_INT32;
    used_bits used = {0};
    for (size_t i = 0; i < count; i++) {
        prefetch_after(out + width * i);
        int64_t value = is_int32 ? (int32_t)load_u32(in + 4 * i) : (int64_t)load_u64(in + 8 * i);
        store_decimal(out + width * i, width, (uint64_t)value, value >> 63, &used);
    }
    return used;
}

/* Big-endian two's complement of 1 to 16 bytes. The load may reach into the block's slack. */
static inline void widen_short(const uint8_t *in, size_t size, uint8_t *out, size_t width, used_bits *used) {
    int64_t first = (int64_t)__builtin_bswap64(load_u64(in));
    if (size <= 8) {
        store_decimal(out, width, (uint64_t)(first >> (64 - 8 * size)), first >> 63, used);
        return;
    }
    store_decimal(out, width, __builtin_bswap64(load_u64(in + size - 8)), first >> (128 - 8 * size), used);
}

static used_bits widen_short_fixed(size_t size, size_t width, const value_block *stored, uint8_t *out) {
    const uint8_t *in = stored->data;
    size_t count = stored->count;
    used_bits used = {0};
    for (size_t i = 0; i < count; i++)
        widen_short(in + size * i, size, out + width * i, width, &used);
    return used;
}

/* Some writers store zero in no bytes at all. */
static bool widen_any(creak_bytes in, uint8_t *out, size_t width, used_bits *used, fault *problem) {
    uint8_t sign = in.size && in.data[0] & 0x80 ? 0xff : 0;
    for (size_t i = 0; i < width; i++) {
        out[i] = i < in.size ? in.data[in.size - 1 - i] : sign;
        used->words[i / 8] |= (uint64_t)(out[i] ^ sign) << i % 8 * 8;
    }
    bool fits = !((out[width - 1] ^ sign) & 0x80);
    for (size_t i = width; i < in.size; i++)
        fits &= in.data[in.size - 1 - i] == sign;
    return fits || FAIL(problem, VALUE_OUT_OF_RANGE,
                        "A decimal of %zu bytes does not fit the %zu that its precision needs", in.size, width);
}

static bool widen_bytes(size_t fixed, size_t width, const value_block *stored, uint8_t *out, used_bits *used,
                        fault *problem) {
    for (size_t i = 0; i < stored->count; i++) {
        creak_bytes in = fixed ? (creak_bytes){stored->data + fixed * i, fixed} : block_string(stored, i);
        if (in.size >= 1 && in.size <= 16)
            widen_short(in.data, in.size, out + width * i, width, used);
        else if (!widen_any(in, out + width * i, width, used, problem))
            return false;
    }
    return true;
}

/* Comparing bits costs a read next to nothing, and misses only values under twice the limit, which an audit finds. */
static bool exceeds_precision(const used_bits *used, int32_t precision) {
    int32_t bits_allowed = precision * 3321929 / 1000000 + 1; /* a digit is log2(10) bits */
    for (int32_t word = 3; word >= 0; word--)
        if (used->words[word])
            return 64 * (word + 1) - __builtin_clzll(used->words[word]) > bits_allowed;
    return false;
}

static bool widen_decimals(const leaf *column, const creak_field *as, const value_block *stored, uint8_t *out,
                           unsigned *caveats, fault *problem) {
    size_t width = (size_t)as->width, fixed = (size_t)column->width;
    used_bits used = {0};
    if (column->physical == PHYSICAL_INT32 || column->physical == PHYSICAL_INT64)
        used = widen_integers(column, width, stored, out);
    else if (fixed && fixed <= 16)
        used = widen_short_fixed(fixed, width, stored, out);
    else if (!widen_bytes(fixed, width, stored, out, &used, problem))
        return false;
    if (exceeds_precision(&used, column->field->precision))
        *caveats |= CAVEAT_DECIMAL_TOO_WIDE;
    return true;
}

bool convert_values(const conversion *how, const value_block *stored, uint8_t *out, unsigned *caveats, fault *problem) {
    if (how->as->type == CREAK_TYPE_TIMESTAMP || how->as->type == CREAK_TYPE_DATE)
        return convert_instants(how, stored, out, caveats, problem);
    if (how->as->type == CREAK_TYPE_DECIMAL)
        return widen_decimals(how->column, how->as, stored, out, caveats, problem);
    return narrow(how->as, stored, out, problem);
}
