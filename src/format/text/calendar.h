/* Dates and times in the forms of ISO 8601, on the Gregorian calendar extended both ways. digits.h says how put_
 * functions write. */
#ifndef CREAK_FORMAT_TEXT_CALENDAR_H
#define CREAK_FORMAT_TEXT_CALENDAR_H

#include <creak/base.h>

/* Units of 10^-scale seconds, for a scale of 3, 6 or 9, as whole seconds rounded down. `nanos` may be NULL. */
int64_t seconds_of(int64_t units, int32_t scale, int32_t *nanos);

/* A year outside 0 to 9999 has a sign. */
char *put_date(char *at, int64_t days);
/* A value outside the day keeps its sign and all its hours. The fraction of a second has at least `least` digits, which
 * is 0, 3, 6 or 9, and three more for as long as fewer would lose something. */
char *put_time(char *at, int64_t units, int32_t scale, int least);
char *put_timestamp(char *at, int64_t units, int32_t scale, int least, bool is_utc);
char *put_interval(char *at, uint32_t months, uint32_t days, uint32_t millis);

#endif
