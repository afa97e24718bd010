#include "reader/decode/instants.h"

#include "reader/decode/convert.h"

__extension__ typedef __int128 int128;

enum { JULIAN_DAY_OF_1970 = 2440588, FIRST_DAY_OF_YEAR_1 = -719164, MICROS = 6, NANOS = 9 };
#define NANOS_IN_A_DAY INT64_C(86400000000000)

/* `scale` is 3, 6 or 9, or 0 for a date. */
static int64_t units_in_a_day(int32_t scale) {
    return scale == NANOS    ? NANOS_IN_A_DAY
           : scale == MICROS ? NANOS_IN_A_DAY / 1000
           : scale           ? NANOS_IN_A_DAY / 1000000
                             : 1;
}

static int32_t stored_scale(const leaf *column) {
    return column->physical == PHYSICAL_INT96 ? NANOS : 3 * column->node->annotation.unit;
}

static int128 floor_divide(int128 number, int64_t divisor) {
    return number / divisor - (number % divisor < 0);
}

/* Spark adds the Julian day to its microseconds with wrapping arithmetic, so its last years have a negative day. */
static int128 int96_nanos(const uint8_t *stored) {
    int64_t day = (int32_t)load_u32(stored + 8);
    int128 nanos = (int128)(day - JULIAN_DAY_OF_1970) * NANOS_IN_A_DAY + (int64_t)load_u64(stored);
    int128 least = (int128)INT64_MIN * 1000;
    bool has_wrapped = nanos < least && nanos >= least - (int128)JULIAN_DAY_OF_1970 * NANOS_IN_A_DAY;
    return has_wrapped ? nanos - 2 * least : nanos;
}

/* In units of stored_scale. */
static int128 stored_count(const leaf *column, const uint8_t *stored) {
    switch (column->physical) {
    case PHYSICAL_INT32: return (int32_t)load_u32(stored);
    case PHYSICAL_INT64: return (int64_t)load_u64(stored);
    case PHYSICAL_INT96: return int96_nanos(stored);
    default: return (int128)(int32_t)load_u32(stored + 8) * ((int128)1 << 64) + load_u64(stored);
    }
}

static bool fail_with_hint(fault *problem, const char *option, const char *effect) {
    problem->option = option;
    problem->effect = effect;
    return false;
}

static bool to_gregorian(calendar used, int64_t a_day, int128 *count, fault *problem) {
    int64_t day = used == CALENDAR_GREGORIAN ? 0 : (int64_t)floor_divide(*count, a_day);
    if (!calendar_is_exact(used) && day < calendar_plain_days(used).first)
        return FAIL(problem, JULIAN_CALENDAR, "%s",
                    used == CALENDAR_LOST
                        ? "Spark wrote a date from before 1582, and the footer no longer says in which calendar"
                        : "Spark wrote a timestamp from before 1900 in its old calendar, and in a time zone that is "
                          "unknown or not UTC") ||
               fail_with_hint(problem, "calendar",
                              "set to julian converts it as if in UTC, and set to stored leaves it as it is");
    *count += (int128)(calendar_gregorian_day(used, day) - day) * a_day;
    return true;
}

/* The way for any value. The loops below pass it only those that they cannot simply copy or scale. */
static bool convert_one(const conversion *how, const uint8_t *stored, uint8_t *out, unsigned *caveats, fault *problem) {
    int32_t scale = stored_scale(how->column);
    int128 count = stored_count(how->column, stored);
    if (!to_gregorian(how->calendar, units_in_a_day(scale), &count, problem))
        return false;
    if (scale > how->as->scale) {
        if (count % 1000 && !how->drops_nanos)
            return FAIL(problem, NANOSECONDS_DROPPED,
                        "A timestamp has digits below a microsecond, which the read did not foresee") ||
                   fail_with_hint(problem, "int96-nanos", "keeps them");
        bool is_timestamp =
            how->column->physical != PHYSICAL_INT96 || count >= (int128)FIRST_DAY_OF_YEAR_1 * NANOS_IN_A_DAY;
        *caveats |= count % 1000 == 0 ? 0 : is_timestamp ? CAVEAT_NANOS_DROPPED : CAVEAT_NO_TIMESTAMP;
        count = floor_divide(count, 1000);
    }
    int64_t value = (int64_t)count;
    memcpy(out, &value, (size_t)how->as->width);
    if (value == count)
        return true;
    if (how->as->scale < NANOS)
        return FAIL(problem, TIMESTAMP_OVERFLOW, "A timestamp is too far from 1970 for 64 bits");
    return FAIL(problem, TIMESTAMP_OVERFLOW,
                "The column is read in nanoseconds, and has a timestamp outside the years 1677 to 2262 that they "
                "span") ||
           fail_with_hint(problem, "int96-micros", "reads it without the digits below a microsecond");
}

static bool convert_int96s(const conversion *how, const value_block *stored, uint8_t *out, unsigned *caveats,
                           fault *problem) {
    bool in_nanos = how->as->scale == NANOS;
    int64_t a_day = units_in_a_day(how->as->scale), last = INT64_MAX / a_day - 1;
    int64_t first = MAX(-last, calendar_plain_days(how->calendar).first);
    for (size_t i = 0; i < stored->count; i++) {
        const uint8_t *in = stored->data + 12 * i;
        uint64_t nanos = load_u64(in), units = in_nanos ? nanos : nanos / 1000;
        int64_t day = (int64_t)(int32_t)load_u32(in + 8) - JULIAN_DAY_OF_1970;
        if (UNLIKELY(day < first || day > last || nanos >= NANOS_IN_A_DAY || (!in_nanos && units * 1000 != nanos))) {
            if (!convert_one(how, in, out + 8 * i, caveats, problem))
                return false;
            continue;
        }
        int64_t value = day * a_day + (int64_t)units;
        memcpy(out + 8 * i, &value, sizeof value);
    }
    return true;
}

static inline bool convert_integers(const conversion *how, size_t width, const value_block *stored, uint8_t *out,
                                    unsigned *caveats, fault *problem) {
    day_range plain = calendar_plain_days(how->calendar);
    int64_t least = (int64_t)MAX((int128)plain.first * units_in_a_day(how->as->scale), INT64_MIN);
    int64_t most = width == 4 ? plain.last : INT64_MAX;
    memcpy(out, stored->data, stored->count * width);
    for (size_t i = 0; i < stored->count; i++) {
        const uint8_t *in = stored->data + width * i;
        int64_t value = width == 4 ? (int32_t)load_u32(in) : (int64_t)load_u64(in);
        if (UNLIKELY(value < least || value > most) && !convert_one(how, in, out + width * i, caveats, problem))
            return false;
    }
    return true;
}

bool convert_instants(const conversion *how, const value_block *stored, uint8_t *out, unsigned *caveats,
                      fault *problem) {
    switch (how->column->physical) {
    case PHYSICAL_INT32: return convert_integers(how, 4, stored, out, caveats, problem);
    case PHYSICAL_INT64: return convert_integers(how, 8, stored, out, caveats, problem);
    case PHYSICAL_INT96: return convert_int96s(how, stored, out, caveats, problem);
    default:
        for (size_t i = 0; i < stored->count; i++)
            if (!convert_one(how, stored->data + 12 * i, out + 8 * i, caveats, problem))
                return false;
        return true;
    }
}

bool instant_is_plain(const leaf *column, calendar used, creak_bytes stored) {
    int128 day = floor_divide(stored_count(column, stored.data), units_in_a_day(stored_scale(column)));
    day_range plain = calendar_plain_days(used);
    return day >= plain.first && day <= plain.last;
}

/* INT96 is ordered by its day first, which is the order in time only for a time inside its day. */
bool wide_timestamp_bound(const leaf *column, int32_t scale, creak_bytes stored, int64_t *out) {
    int128 count = stored_count(column, stored.data);
    for (int32_t digits = stored_scale(column); digits != scale; digits += digits < scale ? 3 : -3)
        count = digits < scale ? count * 1000 : floor_divide(count, 1000);
    *out = (int64_t)count;
    bool is_in_order = column->physical != PHYSICAL_INT96 ||
                       (load_u64(stored.data) < NANOS_IN_A_DAY && (int32_t)load_u32(stored.data + 8) >= 0);
    return is_in_order && *out == count;
}
