#include "reader/filter/spelling.h"

#include "base/hex.h"

static bool take(cursor *in, char wanted) {
    bool is_there = in->at != in->end && *in->at == (uint8_t)wanted;
    in->at += is_there;
    return is_there;
}

/* Takes up to `most` digits, and returns how many there were. */
static int take_digits(cursor *in, int most, int64_t *value) {
    int count = 0;
    for (*value = 0; count < most && in->at != in->end && *in->at >= '0' && *in->at <= '9'; count++)
        *value = *value * 10 + (*in->at++ - '0');
    return count;
}

static bool take_pair(cursor *in, int64_t least, int64_t most, int64_t *value) {
    return take_digits(in, 2, value) == 2 && *value >= least && *value <= most;
}

static int take_sign(cursor *in) {
    return take(in, '-') ? -1 : take(in, '+');
}

static int64_t divide_down(int64_t value, int64_t by) {
    return value / by - (value % by < 0);
}

/* Days from 1970 to the start of a month of the proleptic Gregorian calendar. Month 13 is the next January. */
static int64_t days_before(int64_t year, int64_t month) {
    static const int before_month[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    enum { LEAP_DAYS_BEFORE_1970 = 477 };
    int64_t last_february = year - (month <= 2);
    int64_t leap_days =
        divide_down(last_february, 4) - divide_down(last_february, 100) + divide_down(last_february, 400);
    return (year - 1970) * 365 + leap_days - LEAP_DAYS_BEFORE_1970 + before_month[month - 1];
}

typedef struct date {
    int64_t month_start, month_days, day;
} date;

/* The day may be past the end of the month. */
static bool take_date_parts(cursor *in, date *out) {
    bool is_negative = take_sign(in) < 0;
    int64_t year, month;
    if (take_digits(in, 9, &year) < 4 || !take(in, '-') || !take_pair(in, 1, 12, &month) || !take(in, '-') ||
        !take_pair(in, 1, 99, &out->day))
        return false;
    year = is_negative ? -year : year;
    out->month_start = days_before(year, month);
    out->month_days = days_before(year, month + 1) - out->month_start;
    return true;
}

static bool take_date(cursor *in, int64_t *days) {
    date parts;
    if (!take_date_parts(in, &parts))
        return false;
    *days = parts.month_start + parts.day - 1;
    return parts.day <= parts.month_days;
}

int spelt_days_of_short_month(creak_bytes text) {
    cursor in = cursor_over(text);
    date parts;
    return take_date_parts(&in, &parts) && parts.day > parts.month_days ? (int)parts.month_days : 0;
}

static bool take_fraction(cursor *in, int64_t *nanos) {
    int digits = take_digits(in, 9, nanos);
    for (int i = digits; i < 9; i++)
        *nanos *= 10;
    return digits > 0;
}

static bool take_clock(cursor *in, int64_t *nanos) {
    int64_t hour, minute, second = 0, fraction = 0;
    if (!take_pair(in, 0, 24, &hour) || !take(in, ':') || !take_pair(in, 0, 59, &minute))
        return false;
    if (take(in, ':') && (!take_pair(in, 0, 59, &second) || (take(in, '.') && !take_fraction(in, &fraction))))
        return false;
    *nanos = ((hour * 60 + minute) * 60 + second) * NANOS_A_SECOND + fraction;
    return *nanos <= NANOS_A_DAY;
}

/* Nothing, Z, +01, +0100 or +01:00, up to the end. */
static bool take_offset(cursor *in, int64_t *nanos) {
    *nanos = 0;
    if (cursor_left(in) == 0)
        return true;
    take(in, ' ');
    if (spelt_word(cursor_rest(in), "Z") || spelt_word(cursor_rest(in), "UTC"))
        return true;
    int sign = take_sign(in);
    int64_t hours, minutes = 0;
    if (!sign || !take_pair(in, 0, 23, &hours))
        return false;
    if ((take(in, ':') || cursor_left(in)) && !take_pair(in, 0, 59, &minutes))
        return false;
    *nanos = sign * (hours * 60 + minutes) * 60 * NANOS_A_SECOND;
    return cursor_left(in) == 0;
}

bool spelt_instant(creak_bytes text, int128 *nanos) {
    cursor in = cursor_over(text);
    int64_t days, clock = 0, offset = 0;
    if (!take_date(&in, &days))
        return false;
    if (cursor_left(&in) &&
        !((take(&in, ' ') || take(&in, 'T')) && take_clock(&in, &clock) && take_offset(&in, &offset)))
        return false;
    *nanos = (int128)days * NANOS_A_DAY + clock - offset;
    return true;
}

bool spelt_time_of_day(creak_bytes text, int128 *nanos) {
    cursor in = cursor_over(text);
    int64_t clock, offset;
    if (!take_clock(&in, &clock) || !take_offset(&in, &offset))
        return false;
    *nanos = offset ? (clock - offset + NANOS_A_DAY) % NANOS_A_DAY : clock;
    return true;
}

static int capital(uint8_t letter) {
    return letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter;
}

bool spelt_uuid(creak_bytes text, uint8_t out[UUID_SIZE]) {
    static const size_t parts[] = {4, 2, 2, 2, 6};
    bool has_hyphens = text.size > 2 * UUID_SIZE;
    cursor in = cursor_over(text);
    for (size_t i = 0; i < COUNT_OF(parts); out += parts[i++]) {
        creak_bytes digits;
        if ((i && has_hyphens && !take(&in, '-')) || !cursor_take(&in, 2 * parts[i], &digits) ||
            !hex_decode(digits, out))
            return false;
    }
    return cursor_left(&in) == 0;
}

bool spelt_word(creak_bytes text, const char *word) {
    for (size_t i = 0; i < text.size; i++) {
        if (!word[i] || capital(text.data[i]) != word[i])
            return false;
    }
    return !word[text.size];
}

bool spelt_non_finite(creak_bytes text) {
    cursor in = cursor_over(text);
    take_sign(&in);
    text = cursor_rest(&in);
    return spelt_word(text, "NAN") || spelt_word(text, "INF") || spelt_word(text, "INFINITY");
}
