/* Reading the values that are spelt inside quotes. Each is false unless the whole text is one. */
#ifndef CREAK_READER_FILTER_SPELLING_H
#define CREAK_READER_FILTER_SPELLING_H

#include "reader/filter/key.h"

#define NANOS_A_SECOND INT64_C(1000000000)
#define NANOS_A_DAY (86400 * NANOS_A_SECOND)

/* How each is spelt, for messages. */
#define INSTANT_SPELLING "a date or timestamp such as '2024-01-31' or '2024-01-31 23:59:59.999+01:00'"
#define TIME_SPELLING "a time such as '23:59:59.999'"
#define UUID_SPELLING "a UUID of 32 hexadecimal digits"

enum { UUID_SIZE = 16 };

/* ISO 8601, with a space or a T before any time. An offset is taken away, and none means UTC. */
bool spelt_instant(creak_bytes text, int128 *nanos);
bool spelt_time_of_day(creak_bytes text, int128 *nanos);
/* If the text starts with a date whose day is past the end of its month, the days of that month; otherwise 0. */
int spelt_days_of_short_month(creak_bytes text);
/* With all of its hyphens or none. */
bool spelt_uuid(creak_bytes text, uint8_t out[UUID_SIZE]);

/* Whether the text is the word, which is in capitals, in any case. */
bool spelt_word(creak_bytes text, const char *word);
/* NaN, Inf or Infinity, in any case and with any sign. */
bool spelt_non_finite(creak_bytes text);

#endif
