#include "damage/recover/meaning.h"

#include "base/utf8.h"
#include "format/statistics/bounds.h"
#include "format/text/calendar.h"
#include "format/text/number.h"

#include <math.h>

#define DAY INT64_C(86400)
#define NANOS INT64_C(1000000000)

enum {
    FIRST_DAY = -719529, /* just before the year 0, and just after 9999: both ends serve as "never" */
    LAST_DAY = 2932898,
    DAY_OF_1990 = 7305,
    DAY_OF_2100 = 47482,
    JULIAN_DAY_OF_1970 = 2440588,
    WIDEST_DECIMAL = 32,
};

static bool is_outside_calendar(int64_t days) {
    return days < FIRST_DAY || days > LAST_DAY;
}

static bool is_of_our_time(int64_t days) {
    return days >= DAY_OF_1990 && days < DAY_OF_2100;
}

static int64_t units_in_a_day(int32_t unit) {
    return DAY * (unit == UNIT_MILLIS ? 1000 : unit == UNIT_MICROS ? 1000000 : NANOS);
}

/* Too coarse a unit puts a time past the calendar, and too fine a one in the first weeks of 1970. */
static bool is_far_fetched_time(int64_t units, int32_t unit) {
    int64_t day = units_in_a_day(unit);
    return is_outside_calendar(units / day) || is_of_our_time(units / (day / 1000)) ||
           is_of_our_time(units / (day / 1000000));
}

/* An integer's bits are a float that is tiny, or a NaN with its high bits set; a hash's are also huge. The greatest
 * values of a FLOAT serve as "no data", and so does the greatest DOUBLE. */
static bool is_far_fetched_float(creak_bytes stored) {
    double size = fabs(double_of(stored));
    if (isnan(size))
        return stored.data[stored.size - 1] == 0xff && (stored.data[stored.size - 2] & 0x07) != 0;
    if (stored.size == sizeof(float))
        return size > 0 && size < 1e-30;
    return size > 0 && (size < 1e-100 || (size > 1e100 && size < 1e308));
}

/* The bits of everyday doubles are integers near 4.6e18. Those of floats are near 1.1e9, as are the seconds from 1970
 * to 2004, so they count only if the float is also a short decimal. */
static bool is_bits_of_float(creak_bytes stored) {
    enum { SHORT_DECIMAL = 6 }; /* characters */
    double size = fabs(double_of(stored));
    if (!(size > 1e-9 && size < 1e15))
        return false;
    char digits[SCALAR_ROOM];
    return stored.size == sizeof(double) || put_float(digits, stored) - digits <= SHORT_DECIMAL;
}

bool value_is_of_other_number(int32_t physical, creak_bytes stored) {
    if (physical == PHYSICAL_FLOAT || physical == PHYSICAL_DOUBLE)
        return is_far_fetched_float(stored);
    return (physical == PHYSICAL_INT32 || physical == PHYSICAL_INT64) && is_bits_of_float(stored);
}

bool value_is_like_a_time(int32_t physical, creak_bytes stored) {
    for (int32_t unit = UNIT_MILLIS; physical == PHYSICAL_INT64 && unit <= UNIT_NANOS; unit++)
        if (is_of_our_time(signed_of(stored) / units_in_a_day(unit)))
            return true;
    return physical == PHYSICAL_INT32 && is_of_our_time(signed_of(stored));
}

/* Writes little-endian bytes to `room`. Empty if the value is too wide. */
static creak_bytes unscaled_of(const leaf *column, creak_bytes stored, uint8_t room[WIDEST_DECIMAL]) {
    if (column->physical < PHYSICAL_BYTE_ARRAY)
        return stored;
    size_t size = stored.size <= WIDEST_DECIMAL ? stored.size : 0;
    for (size_t i = 0; i < size; i++)
        room[i] = stored.data[size - 1 - i];
    return (creak_bytes){room, size};
}

static bool exceeds_precision(const leaf *column, creak_bytes stored) {
    uint8_t room[WIDEST_DECIMAL];
    char digits[SCALAR_ROOM];
    creak_bytes unscaled = unscaled_of(column, stored, room);
    if (!unscaled.size)
        return false;
    ptrdiff_t length = put_decimal(digits, unscaled, 0) - digits;
    return length - (*digits == '-') > column->node->annotation.precision;
}

static bool exceeds_bits(const annotation *type, creak_bytes stored) {
    int64_t range = INT64_C(1) << type->bit_width, value = signed_of(stored) + (type->is_signed ? range / 2 : 0);
    return value < 0 || value >= range;
}

bool value_is_far_fetched(const leaf *column, creak_bytes stored) {
    const annotation *type = &column->node->annotation;
    switch (column->field->type) {
    case CREAK_TYPE_FLOAT:
    case CREAK_TYPE_DOUBLE:
    case CREAK_TYPE_INT32:
    case CREAK_TYPE_INT64:
    case CREAK_TYPE_UINT32:
    case CREAK_TYPE_UINT64: return value_is_of_other_number(column->physical, stored);
    case CREAK_TYPE_INT8:
    case CREAK_TYPE_INT16:
    case CREAK_TYPE_UINT8:
    case CREAK_TYPE_UINT16: return exceeds_bits(type, stored);
    case CREAK_TYPE_DECIMAL: return exceeds_precision(column, stored);
    case CREAK_TYPE_DATE: return is_outside_calendar(signed_of(stored));
    case CREAK_TYPE_TIME: return signed_of(stored) < 0 || signed_of(stored) > units_in_a_day(type->unit);
    case CREAK_TYPE_TIMESTAMP:
        if (column->physical == PHYSICAL_INT96)
            return load_u64(stored.data) > DAY * NANOS;
        return is_far_fetched_time(signed_of(stored), type->unit) || is_bits_of_float(stored);
    case CREAK_TYPE_STRING: return utf8_valid_prefix(stored) < stored.size;
    default: return false;
    }
}

bool value_as_number(const leaf *column, creak_bytes stored, double *out) {
    switch (sort_order_of(column)) {
    case SORT_INT32:
    case SORT_INT64: *out = (double)signed_of(stored); return true;
    case SORT_UINT32:
    case SORT_UINT64: *out = (double)unsigned_of(stored); return true;
    case SORT_FLOAT:
    case SORT_DOUBLE: *out = double_of(stored); return isfinite(*out);
    default: return false;
    }
}

/* NULL for a type that is shown as bytes. */
static char *put_sample(char *at, const leaf *column, creak_bytes stored) {
    enum { GREATEST_SCALE = 76 };
    const creak_field *field = column->field;
    uint8_t room[WIDEST_DECIMAL];
    switch (field->type) {
    case CREAK_TYPE_BOOLEAN: return stpcpy(at, *stored.data ? "true" : "false");
    case CREAK_TYPE_INT8 ... CREAK_TYPE_INT64: return put_signed(at, signed_of(stored), 1);
    case CREAK_TYPE_UINT8 ... CREAK_TYPE_UINT64: return put_number(at, unsigned_of(stored), 1);
    case CREAK_TYPE_FLOAT16 ... CREAK_TYPE_DOUBLE: return put_float(at, stored);
    case CREAK_TYPE_DECIMAL:
        stored = unscaled_of(column, stored, room);
        return stored.size && field->scale <= GREATEST_SCALE ? put_decimal(at, stored, field->scale) : NULL;
    case CREAK_TYPE_DATE: return put_date(at, signed_of(stored));
    case CREAK_TYPE_TIME:
    case CREAK_TYPE_TIMESTAMP:
        if (column->physical == PHYSICAL_INT96)
            return put_date(at, (int64_t)(int32_t)load_u32(stored.data + sizeof(int64_t)) - JULIAN_DAY_OF_1970);
        if (!unit_is_known(column->node->annotation.unit))
            return NULL;
        return field->type == CREAK_TYPE_TIME ? put_time(at, signed_of(stored), field->scale, 0)
                                              : put_timestamp(at, signed_of(stored), field->scale, 0, field->is_utc);
    default: return NULL;
    }
}

void format_sample(char out[SAMPLE_TEXT_SIZE], const leaf *column, creak_bytes stored) {
    enum { BYTES_SHOWN = 24 };
    _Static_assert((int)SAMPLE_TEXT_SIZE > SCALAR_ROOM, "room for any number");
    char *end = put_sample(out, column, stored);
    if (end) {
        *end = '\0';
        return;
    }
    *out++ = '\'';
    for (size_t i = 0; i < MIN(stored.size, BYTES_SHOWN); i++) /* a message is escaped, but ends at a NUL */
        *out++ = (char)(stored.data[i] ? stored.data[i] : '?');
    stpcpy(out, stored.size > BYTES_SHOWN ? "...'" : "'");
}

void text_add_sample(text *out, const leaf *column, creak_bytes stored) {
    char shown[SAMPLE_TEXT_SIZE];
    format_sample(shown, column, stored);
    text_add(out, shown);
}
