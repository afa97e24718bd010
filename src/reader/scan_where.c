#include "format/text/number.h"
#include "reader/filter/terms.h"
#include "reader/scan.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { NUMBER_ROOM = 48 };

void creak_scan_where(creak_scan *scan, const char *expression) {
    if (scan_is_usable(scan))
        scan->error = expression ? filter_parse(&scan->filter, expression) : MISUSE(BAD_ARGUMENT, "The filter is NULL");
}

static void add(creak_scan *scan, term added) {
    if (!filter_append(&scan->filter, added))
        scan->error = error_no_memory(NULL);
}

static void add_test(creak_scan *scan, term_kind kind, const char *column, int32_t comparison, literal value) {
    if (!scan_is_usable(scan))
        return;
    if (!column)
        scan->error = MISUSE(BAD_ARGUMENT, "The filter's column is NULL");
    else if (comparison < CREAK_EQ || comparison > CREAK_GE)
        scan->error = MISUSE(BAD_ARGUMENT, "The comparison is %" PRId32 ", not one of CREAK_EQ (%d) to CREAK_GE (%d)",
                             comparison, CREAK_EQ, CREAK_GE);
    else if (!value.bytes.data && value.bytes.size)
        scan->error = MISUSE(BAD_ARGUMENT, "The value to compare column '%s' with is NULL", column);
    else
        add(scan, (term){kind, comparison, bytes_of_text(column), value});
}

static void compare(creak_scan *scan, const char *column, int32_t comparison, literal value) {
    add_test(scan, TERM_COMPARISON, column, comparison, value);
}

PRINTF_LIKE(4)
static void compare_number(creak_scan *scan, const char *column, int32_t comparison, const char *format, ...) {
    char number[NUMBER_ROOM];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(number, sizeof number, format, arguments);
    va_end(arguments);
    compare(scan, column, comparison, (literal){.kind = LITERAL_NUMBER, .bytes = bytes_of_text(number)});
}

void creak_scan_where_i64(creak_scan *scan, const char *column, int32_t comparison, int64_t value) {
    compare_number(scan, column, comparison, "%" PRId64, value);
}

void creak_scan_where_u64(creak_scan *scan, const char *column, int32_t comparison, uint64_t value) {
    compare_number(scan, column, comparison, "%" PRIu64, value);
}

void creak_scan_where_decimal(creak_scan *scan, const char *column, int32_t comparison, int64_t unscaled,
                              int32_t scale) {
    compare_number(scan, column, comparison, "%" PRId64 "e%" PRId64, unscaled, -(int64_t)scale);
}

void creak_scan_where_f64(creak_scan *scan, const char *column, int32_t comparison, double value) {
    if (fabs(value) <= 0x1p64 && value == trunc(value)) {
        compare_number(scan, column, comparison, "%.0f", value);
        return;
    }
    char shortest[SCALAR_ROOM];
    *put_float(shortest, (creak_bytes){(const uint8_t *)&value, sizeof value}) = '\0';
    compare_number(scan, column, comparison, "%s", shortest);
}

void creak_scan_where_bool(creak_scan *scan, const char *column, int32_t comparison, bool value) {
    compare(scan, column, comparison, (literal){LITERAL_BOOLEAN, bytes_of_text(value ? "TRUE" : "FALSE"), value});
}

void creak_scan_where_string(creak_scan *scan, const char *column, int32_t comparison, const char *value) {
    creak_bytes bytes = {(const uint8_t *)value, value ? strlen(value) : 1};
    compare(scan, column, comparison, (literal){.kind = LITERAL_STRING, .bytes = bytes});
}

void creak_scan_where_bytes(creak_scan *scan, const char *column, int32_t comparison, const void *bytes, size_t size) {
    compare(scan, column, comparison, (literal){.kind = LITERAL_BYTES, .bytes = {bytes, size}});
}

void creak_scan_where_time(creak_scan *scan, const char *column, int32_t comparison, int64_t value, int32_t scale) {
    if (!scan_is_usable(scan))
        return;
    if (scale < 0 || scale > 9) {
        scan->error = MISUSE(BAD_ARGUMENT, "The scale of a time is %" PRId32 ", not from 0 to 9", scale);
        return;
    }
    literal time = {.kind = LITERAL_SECONDS, .integer = value};
    for (; scale < 9; scale++)
        time.integer *= 10;
    compare(scan, column, comparison, time);
}

void creak_scan_where_null(creak_scan *scan, const char *column, bool is_null) {
    add_test(scan, TERM_IS_NULL, column, is_null ? CREAK_EQ : CREAK_NE, (literal){0});
}

static int32_t open_groups(const creak_scan *scan) {
    return scan->filter ? scan->filter->open_groups : 0;
}

void creak_scan_where_begin(creak_scan *scan, int32_t group) {
    if (!scan_is_usable(scan))
        return;
    if (group < CREAK_WHERE_ALL || group > CREAK_WHERE_NONE)
        scan->error = MISUSE(
            BAD_ARGUMENT, "The group is %" PRId32 ", not CREAK_WHERE_ALL, CREAK_WHERE_ANY or CREAK_WHERE_NONE", group);
    else if (open_groups(scan) == FILTER_MAX_DEPTH)
        scan->error = MISUSE(BAD_ARGUMENT, "The filter's groups nest more than %d deep", FILTER_MAX_DEPTH);
    else
        add(scan, (term){.kind = TERM_BEGIN, .operation = group});
}

void creak_scan_where_end(creak_scan *scan) {
    if (!scan_is_usable(scan))
        return;
    if (open_groups(scan) == 0)
        scan->error = MISUSE(BAD_ARGUMENT, "The filter has no group to end");
    else
        add(scan, (term){.kind = TERM_END});
}
