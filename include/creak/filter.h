/* Filters: which rows a scan keeps. docs/filters.md has the grammar, and the rules for null, NaN and each type.
 *
 * Each call adds a condition, and a row must meet them all. As with any call on a scan, the first error is kept.
 * Columns are named as for creak_scan_select, need not be selected, and may not be inside a list or map. They are
 * looked up when a reader is built, which is when `unknown-column` and `wrong-type` arise. */
#ifndef CREAK_FILTER_H
#define CREAK_FILTER_H

#include <creak/scan.h>

CREAK_BEGIN_DECLS

/* An SQL expression, such as "year >= 2024 AND city IN ('Oslo', 'Lima')". If it does not parse, the error is
 * `filter-syntax`, and its offset is the place in `expression`. */
CREAK_API void creak_scan_where(creak_scan *scan, const char *expression);

#define CREAK_EQ 1
#define CREAK_NE 2
#define CREAK_LT 3
#define CREAK_LE 4
#define CREAK_GT 5
#define CREAK_GE 6

/* Each keeps the rows where `column comparison value` is true, which it never is for a null. The first four fit any
 * column of numbers; a decimal is unscaled / 10^scale, and a double with a fraction stands for the shortest decimal
 * that gives it. */
CREAK_API void creak_scan_where_i64(creak_scan *scan, const char *column, int32_t comparison, int64_t value);
CREAK_API void creak_scan_where_u64(creak_scan *scan, const char *column, int32_t comparison, uint64_t value);
CREAK_API void creak_scan_where_f64(creak_scan *scan, const char *column, int32_t comparison, double value);
CREAK_API void creak_scan_where_decimal(creak_scan *scan, const char *column, int32_t comparison, int64_t unscaled,
                                        int32_t scale);
CREAK_API void creak_scan_where_bool(creak_scan *scan, const char *column, int32_t comparison, bool value);
/* As a 'quoted' literal: for strings and binaries, and for a date, time, timestamp or UUID written as text. */
CREAK_API void creak_scan_where_string(creak_scan *scan, const char *column, int32_t comparison, const char *value);
/* For strings, binaries and UUIDs. The bytes are copied. */
CREAK_API void creak_scan_where_bytes(creak_scan *scan, const char *column, int32_t comparison, const void *bytes,
                                      size_t size);
/* value / 10^scale seconds since 1970 for a timestamp or a date (which is its midnight), or since midnight for a time.
 * `scale`, from 0 to 9, need not be the column's. */
CREAK_API void creak_scan_where_time(creak_scan *scan, const char *column, int32_t comparison, int64_t value,
                                     int32_t scale);
/* IS NULL, or with false IS NOT NULL. The column may also be a whole struct, list or map. */
CREAK_API void creak_scan_where_null(creak_scan *scan, const char *column, bool is_null);

#define CREAK_WHERE_ALL 11  /* a AND b */
#define CREAK_WHERE_ANY 12  /* a OR b; with CREAK_EQ on one column it is IN, and as fast */
#define CREAK_WHERE_NONE 13 /* NOT (a OR b); so also NOT a, and NOT IN */

/* The conditions between these two calls form one group. Groups nest up to 100 deep, and each must be ended before a
 * reader is built. An empty CREAK_WHERE_ANY keeps no row; the other two, when empty, keep all. */
CREAK_API void creak_scan_where_begin(creak_scan *scan, int32_t group);
CREAK_API void creak_scan_where_end(creak_scan *scan);

CREAK_END_DECLS

#endif
