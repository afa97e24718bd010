/* Which of a file's dates and timestamps Spark stored in its old calendar, which is Julian up to October 1582.
 * Parquet's is Gregorian throughout, so the same number of days stands for another date. */
#ifndef CREAK_FILE_CALENDAR_H
#define CREAK_FILE_CALENDAR_H

#include "format/schema/schema.h"

typedef struct calendar_marks {
    bool has_julian_dates; /* and INT64 timestamps */
    bool has_julian_int96;
    bool is_from_utc; /* the writer's time zone */
} calendar_marks;

/* From the footer's key-value metadata. */
calendar_marks calendar_marks_read(thrift_list key_values);

/* The first day since 1970 from which the column's values mean the same in both calendars; INT32_MIN if all do. */
int32_t calendar_first_safe_day(calendar_marks marks, const leaf *column);

#endif
