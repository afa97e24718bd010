#include "format/text/calendar.h"

#include "format/text/digits.h"

enum { SECONDS_PER_DAY = 86400, NANOS_PER_SECOND = 1000000000 };
enum { DAYS_PER_400_YEARS = 146097, DAYS_PER_CENTURY = 36524, DAYS_PER_4_YEARS = 1461 };
/* From 1 March of the year 0. In years that start in March, a leap day comes last. */
enum { DAYS_TO_1970 = 719468 };

static int64_t divide_down(int64_t value, int64_t divisor, int64_t *rest) {
    bool wraps = value % divisor < 0;
    *rest = value % divisor + (wraps ? divisor : 0);
    return value / divisor - wraps;
}

static inline int64_t split_seconds(int64_t units, int64_t per_second, int32_t *nanos) {
    int64_t rest;
    int64_t seconds = divide_down(units, per_second, &rest);
    if (nanos)
        *nanos = (int32_t)(rest * (NANOS_PER_SECOND / per_second));
    return seconds;
}

/* Three calls, so that each divides by a constant. */
int64_t seconds_of(int64_t units, int32_t scale, int32_t *nanos) {
    return scale == 3   ? split_seconds(units, 1000, nanos)
           : scale == 6 ? split_seconds(units, 1000000, nanos)
                        : split_seconds(units, NANOS_PER_SECOND, nanos);
}

static inline char *put_part(char *at, char separator, uint32_t two_digits) {
    at[0] = separator;
    at[1] = (char)('0' + two_digits / 10);
    at[2] = (char)('0' + two_digits % 10);
    return at + 3;
}

char *put_date(char *at, int64_t days) {
    int64_t day_of_era;
    int64_t year = 400 * divide_down(days + DAYS_TO_1970, DAYS_PER_400_YEARS, &day_of_era);
    uint32_t day = (uint32_t)day_of_era;
    uint32_t centuries = MIN(day / DAYS_PER_CENTURY, 3);
    day -= centuries * DAYS_PER_CENTURY;
    year += 100 * centuries + 4 * (day / DAYS_PER_4_YEARS);
    day %= DAYS_PER_4_YEARS;
    uint32_t years = MIN(day / 365, 3);
    day -= 365 * years;
    uint32_t month = (5 * day + 2) / 153; /* from March on, every five months have 153 days */
    year += years + (month >= 10);

    *at = '+';
    at = put_signed(at + (year > 9999), year, 4);
    at = put_part(at, '-', month < 10 ? month + 3 : month - 9);
    return put_part(at, '-', day - (153 * month + 2) / 5 + 1);
}

static char *put_fraction(char *at, int32_t nanos, int least) {
    int needed = nanos % 1000 ? 9 : nanos % 1000000 ? 6 : nanos ? 3 : 0;
    int digits = MAX(needed, least);
    at[0] = '.';
    at[1] = (char)('0' + nanos / 100000000);
    put_last_digits(at + 2, eight_digits((uint32_t)nanos % 100000000), 8);
    return digits ? at + 1 + digits : at;
}

static char *put_minutes_and_seconds(char *at, uint32_t seconds, int32_t nanos, int least) {
    return put_fraction(put_part(put_part(at, ':', seconds / 60), ':', seconds % 60), nanos, least);
}

char *put_time(char *at, int64_t units, int32_t scale, int least) {
    int32_t nanos;
    int64_t seconds = seconds_of(units, scale, &nanos);
    if (units < 0) {
        *at++ = '-';
        seconds = -seconds - (nanos > 0);
        nanos = nanos ? NANOS_PER_SECOND - nanos : 0;
    }
    at = put_number(at, (uint64_t)seconds / 3600, 2);
    return put_minutes_and_seconds(at, (uint32_t)(seconds % 3600), nanos, least);
}

char *put_timestamp(char *at, int64_t units, int32_t scale, int least, bool is_utc) {
    int32_t nanos;
    int64_t seconds;
    int64_t days = divide_down(seconds_of(units, scale, &nanos), SECONDS_PER_DAY, &seconds);
    at = put_part(put_date(at, days), 'T', (uint32_t)seconds / 3600);
    at = put_minutes_and_seconds(at, (uint32_t)seconds % 3600, nanos, least);
    *at = 'Z';
    return at + is_utc;
}

char *put_interval(char *at, uint32_t months, uint32_t days, uint32_t millis) {
    at = put_number(stpcpy(at, "P"), months, 1);
    at = put_number(stpcpy(at, "M"), days, 1);
    at = put_number(stpcpy(at, "DT"), millis / 1000, 1);
    return stpcpy(put_fraction(at, (int32_t)(millis % 1000) * 1000000, 0), "S");
}
