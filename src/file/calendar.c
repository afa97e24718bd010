#include "file/calendar.h"

#include "format/thrift/thrift.h"

enum {
    FIRST_GREGORIAN_DAY = -141427, /* 1582-10-15 */
    FIRST_DAY_OF_1900 = -25567,
    LAST_DAY_OF_9999 = 2932896,
    JULIAN_MARCH_OF_YEAR_0 = -719470,
    DRILL_SHIFT = 2 * 2440588,
};

typedef enum mark {
    SPARK_SCHEMA,
    SPARK_VERSION,
    SPARK_LEGACY_DATES,
    SPARK_LEGACY_INT96,
    SPARK_ZONE,
    HIVE_PROLEPTIC,
    DRILL_VERSION,
    DRILL_WRITER_VERSION,
    DRILL_DATES_CORRECT,
    NO_MARK,
} mark;

static mark mark_of(creak_bytes key) {
    static const char *const keys[] = {
        [SPARK_SCHEMA] = SPARK_SCHEMA_KEY,
        [SPARK_VERSION] = "org.apache.spark.version",
        [SPARK_LEGACY_DATES] = SPARK_LEGACY_DATES_KEY,
        [SPARK_LEGACY_INT96] = SPARK_LEGACY_INT96_KEY,
        [SPARK_ZONE] = "org.apache.spark.timeZone",
        [HIVE_PROLEPTIC] = "writer.date.proleptic",
        [DRILL_VERSION] = "drill.version",
        [DRILL_WRITER_VERSION] = "drill-writer.version",
        [DRILL_DATES_CORRECT] = "is.date.correct",
    };
    mark found = 0;
    while (found < NO_MARK && !bytes_equal(key, bytes_of_text(keys[found])))
        found++;
    return found;
}

typedef struct marked_values {
    bool has[NO_MARK + 1];
    creak_bytes of[NO_MARK + 1];
} marked_values;

static bool is_text(creak_bytes bytes, const char *expected) {
    return bytes_equal(bytes, bytes_of_text(expected));
}

static bool starts_with(creak_bytes bytes, const char *start) {
    return is_text((creak_bytes){bytes.data, MIN(bytes.size, strlen(start))}, start);
}

static bool is_utc(creak_bytes zone) {
    static const char *const names[] = {"UTC",    "GMT",       "Z",         "UT",    "UCT",   "Universal",
                                        "Zulu",   "Greenwich", "GMT0",      "GMT+0", "GMT-0", "+00:00",
                                        "-00:00", "GMT+00:00", "UTC+00:00", "UTC+0"};
    if (starts_with(zone, "Etc/"))
        zone = (creak_bytes){zone.data + strlen("Etc/"), zone.size - strlen("Etc/")};
    bool is_listed = false;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        is_listed |= is_text(zone, names[i]);
    return is_listed;
}

static bool is_before(creak_bytes version, const char *release) {
    return version.size >= 3 && version.data[1] == '.' && memcmp(version.data, release, 3) < 0;
}

/* As in Spark's DataSourceUtils. It changed calendars in 3.0, and for INT96 in 3.1, and later versions add a key when
 * told to keep the old one. Up to 2.4.0 it gave no version. */
static calendar_marks marks_of_spark(const marked_values *found, creak_bytes created_by) {
    bool is_early = found->has[SPARK_SCHEMA] && !found->has[SPARK_VERSION];
    bool old_dates = is_early || found->has[SPARK_LEGACY_DATES] || is_before(found->of[SPARK_VERSION], "3.0");
    bool old_int96 = is_early || found->has[SPARK_LEGACY_INT96] || is_before(found->of[SPARK_VERSION], "3.1");
    calendar old = is_utc(found->of[SPARK_ZONE]) ? CALENDAR_JULIAN : CALENDAR_JULIAN_LOCAL;
    return (calendar_marks){.dates = old_dates ? CALENDAR_JULIAN : CALENDAR_GREGORIAN,
                            .timestamps = old_dates ? old : CALENDAR_GREGORIAN,
                            .int96s = old_int96 ? old : CALENDAR_GREGORIAN,
                            .rest_on_spark_schema = is_early,
                            .has_whole_micros = starts_with(created_by, "parquet-mr")};
}

/* The key speaks of dates alone. Hive's NanoTimeUtils always takes an INT96's day from its Julian date in UTC. */
static calendar_marks marks_of_hive(const marked_values *found) {
    return (calendar_marks){.dates = is_text(found->of[HIVE_PROLEPTIC], "false") ? CALENDAR_JULIAN : CALENDAR_GREGORIAN,
                            .timestamps = CALENDAR_GREGORIAN,
                            .int96s = CALENDAR_JULIAN};
}

/* As in Drill's ParquetReaderUtility. Its first releases left only the name of the library, without a version. */
static bool may_be_early_drill(const marked_values *found, creak_bytes created_by) {
    if (found->has[DRILL_VERSION])
        return found->has[DRILL_WRITER_VERSION] ? is_text(found->of[DRILL_WRITER_VERSION], "1")
                                                : !is_text(found->of[DRILL_DATES_CORRECT], "true");
    return is_text(created_by, "parquet-mr") || starts_with(created_by, "parquet-mr (") ||
           starts_with(created_by, "parquet-mr version 1.8.1-drill");
}

/* Spark always writes marks, and they follow the schema, so a footer that was cut short has only this. */
static bool has_root_of_spark(thrift_list elements) {
    schema_element root;
    return elements.count > 0 && thrift_next_struct(&elements, &layout_schema_element, &root, &(thrift_fault){0}) &&
           is_text(root.name, "spark_schema");
}

calendar_marks calendar_marks_read(const file_meta_data *footer) {
    marked_values found = {0};
    key_value entry;
    thrift_fault unused;
    for (thrift_list left = footer->key_value_metadata;
         left.count > 0 && thrift_next_struct(&left, &layout_key_value, &entry, &unused);) {
        mark which = mark_of(entry.key);
        found.has[which] = true;
        found.of[which] = entry.value;
    }
    for (mark which = SPARK_SCHEMA; which < SPARK_ZONE; which++)
        if (found.has[which])
            return marks_of_spark(&found, footer->created_by);
    if (found.has[HIVE_PROLEPTIC])
        return marks_of_hive(&found);
    if (has_root_of_spark(footer->schema))
        return (calendar_marks){CALENDAR_LOST, CALENDAR_JULIAN_LOCAL, CALENDAR_JULIAN_LOCAL};
    return (calendar_marks){.dates =
                                may_be_early_drill(&found, footer->created_by) ? CALENDAR_SHIFTED : CALENDAR_UNSTATED};
}

/* A date that Drill's shift was taken from is not late enough to lose it again. */
bool calendar_is_marked_by(calendar_marks marks, creak_bytes key) {
    return (marks.dates == CALENDAR_JULIAN || marks.int96s > CALENDAR_GREGORIAN) && mark_of(key) <= HIVE_PROLEPTIC;
}

/* Spark's timestamps without a zone came after its change of calendars. */
static calendar marked_calendar(calendar_marks marks, const leaf *column) {
    if (column->field->type == CREAK_TYPE_DATE)
        return marks.dates;
    if (column->physical == PHYSICAL_INT96)
        return marks.int96s;
    bool is_plain = column->field->type != CREAK_TYPE_TIMESTAMP || column->physical != PHYSICAL_INT64 ||
                    !column->field->scale || (!column->field->is_utc && marks.timestamps != CALENDAR_UNSTATED);
    return is_plain ? CALENDAR_GREGORIAN : marks.timestamps;
}

calendar calendar_of(calendar_marks marks, const leaf *column, int64_t option) {
    calendar marked = option == CREAK_CALENDAR_STORED ? CALENDAR_GREGORIAN : marked_calendar(marks, column);
    if (option == CREAK_CALENDAR_JULIAN && (marked == CALENDAR_UNSTATED || !calendar_is_exact(marked)))
        return CALENDAR_JULIAN;
    return marked == CALENDAR_UNSTATED ? CALENDAR_GREGORIAN : marked;
}

/* Drill itself takes a date after the year 5000 for a shifted one, which would spoil 9999-12-31. */
day_range calendar_plain_days(calendar used) {
    switch (used) {
    case CALENDAR_LOST:
    case CALENDAR_JULIAN: return (day_range){FIRST_GREGORIAN_DAY, INT64_MAX};
    case CALENDAR_JULIAN_LOCAL: return (day_range){FIRST_DAY_OF_1900, INT64_MAX};
    case CALENDAR_SHIFTED: return (day_range){INT64_MIN, LAST_DAY_OF_9999};
    default: return (day_range){INT64_MIN, INT64_MAX};
    }
}

static int64_t floor_divide(int64_t number, int64_t divisor) {
    return number / divisor - (number % divisor < 0);
}

/* Years start in March here, so that a leap day which only the Julian calendar has becomes the first of March, as in
 * Spark's RebaseDateTime. The calendars agree from the year 200 to 300. */
int64_t calendar_gregorian_day(calendar used, int64_t day) {
    day_range plain = calendar_plain_days(used);
    if (day >= plain.first)
        return day > plain.last ? day - DRILL_SHIFT : day;
    int64_t year = floor_divide(4 * (day - JULIAN_MARCH_OF_YEAR_0) + 3, 4 * 365 + 1);
    return day + 2 - floor_divide(year, 100) + floor_divide(year, 400);
}
