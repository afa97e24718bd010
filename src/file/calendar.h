/* What a file's writer meant by its dates and timestamps. Parquet counts days in the Gregorian calendar throughout, but
 * some writers count old ones in another way, and say so only by their marks in the footer. */
#ifndef CREAK_FILE_CALENDAR_H
#define CREAK_FILE_CALENDAR_H

#include "format/schema/schema.h"

typedef enum calendar {
    CALENDAR_UNSTATED, /* only in marks */
    CALENDAR_GREGORIAN,
    CALENDAR_JULIAN,       /* up to October 1582, and in UTC */
    CALENDAR_JULIAN_LOCAL, /* in another zone or an unknown one, whose offsets before 1900 Java has changed too */
    CALENDAR_LOST,         /* Spark's dates, in a footer that was rebuilt without its marks */
    CALENDAR_SHIFTED,      /* Drill's dates, which are 13,364 years late (DRILL-4203) */
} calendar;

/* Whether the days that it moves can be converted. */
static inline bool calendar_is_exact(calendar used) {
    return used != CALENDAR_JULIAN_LOCAL && used != CALENDAR_LOST;
}

#define SPARK_SCHEMA_KEY "org.apache.spark.sql.parquet.row.metadata"
#define SPARK_LEGACY_DATES_KEY "org.apache.spark.legacyDateTime"
#define SPARK_LEGACY_INT96_KEY "org.apache.spark.legacyINT96"

typedef struct calendar_marks {
    calendar dates, timestamps, int96s;
    bool rest_on_spark_schema; /* SPARK_SCHEMA_KEY is all that tells of them */
    bool has_whole_micros;     /* its writer has no finer timestamps */
} calendar_marks;

calendar_marks calendar_marks_read(const file_meta_data *footer);
/* Whether a copy of converted values would be converted again if it kept this key. */
bool calendar_is_marked_by(calendar_marks marks, creak_bytes key);

/* Under a value of CREAK_CALENDAR. It is CALENDAR_GREGORIAN for a column of any other type. */
calendar calendar_of(calendar_marks marks, const leaf *column, int64_t option);

/* The days since 1970 that mean the same in `used` as in Parquet's calendar. */
typedef struct day_range {
    int64_t first, last;
} day_range;
day_range calendar_plain_days(calendar used);

/* The Gregorian day that has the date of this one. Outside its plain days, `used` must be exact. */
int64_t calendar_gregorian_day(calendar used, int64_t day);

#endif
