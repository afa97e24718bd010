/* Old dates and timestamps of twelve bytes, in filters, over several files, in copies and after a repair. The manifest
 * has each file's plain read. */
#include "file/calendar.h"
#include "support/expect.h"
#include "support/reading.h"
#include "support/repairing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define INSTANTS(name) "testdata/instants/" name ".parquet"
#define NEAR "1704067200000000"

static creak_scan *scan_of(const char *path, const char *column, const char *filter) {
    creak_scan *scan = scan_of_path(NULL, path);
    creak_scan_select(scan, column);
    if (filter)
        creak_scan_where(scan, filter);
    return scan;
}

static creak_scan *with(creak_scan *scan, int32_t option, int64_t value) {
    creak_scan_set(scan, option, value);
    return scan;
}

static creak_scan *and_then(creak_scan *scan, const char *path) {
    creak_scan_add_path(scan, path);
    return scan;
}

/* Both calendars go back from the first of March 1582, a year at a time. */
static void each_julian_day_keeps_its_date(void **state) {
    (void)state;
    int64_t julian = -141645, gregorian = -141655;
    for (int year = 1582; year > -2000; year--) {
        int64_t days = 365 + (year % 4 == 0);
        julian -= days;
        gregorian -= 365 + (year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
        for (int64_t day = 0; day < days; day++)
            assert_int_equal(calendar_gregorian_day(CALENDAR_JULIAN, julian + day), gregorian + day);
    }
}

static void a_filter_keeps_the_same_rows_in_every_calendar(void **state) {
    (void)state;
    static const char *const paths[] = {INSTANTS("spark-julian"), INSTANTS("hive-julian"), INSTANTS("drill-shifted")};
    static const char *const dates[] = {"0001-01-01", "0001-01-02", "1000-02-28", "1000-03-01", "1000-03-06",
                                        "1582-10-04", "1582-10-14", "1582-10-15", "2024-02-29", "9999-12-31"};
    static const char *const forms[] = {"day = '%s'",      "day <= '%s'", "day >= '%s'",
                                        "at = '%s 12:00'", "at < '%s'",   "at > '%s'"};
    for (size_t i = 0; i < COUNT_OF(dates) * COUNT_OF(forms); i++) {
        const char *form = forms[i % COUNT_OF(forms)], *gap = strchr(form, '%');
        char filter[64];
        snprintf(filter, sizeof filter, "%.*s%s%s", (int)(gap - form), form, dates[i / COUNT_OF(forms)], gap + 2);
        creak_scan *model = scan_of(INSTANTS("spark-gregorian"), "day", filter);
        reading wanted = read_scan(model);
        expect_ok(creak_error_copy(wanted.error));
        for (size_t j = 0; j < COUNT_OF(paths); j++)
            expect_rows(scan_of(paths[j], "day", filter), wanted.rows);
        reading_clear(&wanted);
        creak_scan_free(model);
    }
}

static void expect_first(const char *path, const char *column, int64_t calendar_option, const char *row) {
    expect_rows(with(with(scan_of(path, column, NULL), CREAK_LIMIT, 1), CREAK_CALENDAR, calendar_option), row);
}

static void the_option_settles_only_what_the_file_leaves_open(void **state) {
    (void)state;
    expect_first(INSTANTS("spark-early"), "day", CREAK_CALENDAR_AUTO, "{-719162}\n");
    expect_first(INSTANTS("spark-early"), "day", CREAK_CALENDAR_STORED, "{-719164}\n");
    expect_first(INSTANTS("spark-early"), "at", CREAK_CALENDAR_JULIAN, "{-62135553600000000}\n");
    expect_first(INSTANTS("spark-early"), "at", CREAK_CALENDAR_STORED, "{-62135726400000000}\n");
    expect_first(INSTANTS("spark-gregorian"), "day", CREAK_CALENDAR_JULIAN, "{-719162}\n");
    expect_first(INSTANTS("maybe-drill"), "at", CREAK_CALENDAR_JULIAN, "{-62135380800000000}\n");
    expect_first(INSTANTS("drill-shifted"), "day", CREAK_CALENDAR_STORED, "{4162014}\n");
}

static size_t count_keys(int64_t calendar_option) {
    creak_scan *scan = scan_with_option(INSTANTS("spark-julian"), CREAK_KEY_VALUE_METADATA, 1);
    struct ArrowArrayStream stream;
    struct ArrowSchema columns;
    expect_ok(creak_stream_open(with(scan, CREAK_CALENDAR, calendar_option), &stream, NULL));
    assert_int_equal(stream.get_schema(&stream, &columns), 0);
    size_t count = load_u32((const uint8_t *)columns.metadata);
    columns.release(&columns);
    stream.release(&stream);
    creak_scan_free(scan);
    return count;
}

static void the_marks_go_only_with_stored_values(void **state) {
    (void)state;
    assert_int_equal(count_keys(CREAK_CALENDAR_AUTO), 1);
    assert_int_equal(count_keys(CREAK_CALENDAR_STORED), 4);
}

static void a_repair_changes_no_value(void **state) {
    (void)state;
    static const char *const cases[][2] = {{INSTANTS("spark-early"), "day"},
                                           {INSTANTS("spark-julian"), "at"},
                                           {INSTANTS("drill-shifted"), "day"},
                                           {INSTANTS("fixed-apart"), "fine"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        creak_scan *source = scan_of(cases[i][0], cases[i][1], NULL);
        reading before = read_scan(source);
        repaired done = repair_scan(source, 0);
        expect_rows(scan_of_output(done.output), before.rows);
        repaired_clear(&done);
        reading_clear(&before);
        creak_scan_free(source);
    }
}

static void the_unit_follows_the_values_of_all_files(void **state) {
    (void)state;
    const char *fine = "{-1000}\n{" NEAR "000}\n{" NEAR "001}\n";
    char rows[128];
    snprintf(rows, sizeof rows, "{0}\n%s", fine);
    expect_rows(and_then(scan_of(INSTANTS("int96-by-spark"), "fine", NULL), INSTANTS("int96-apart")), rows);
    expect_rows(and_then(scan_of(INSTANTS("int96-by-spark"), "fine", NULL), INSTANTS("int96-by-spark")), "{0}\n{0}\n");
    snprintf(rows, sizeof rows, "{7000000}\n%s", fine);
    expect_rows(with(and_then(scan_of(INSTANTS("millis"), "fine", NULL), INSTANTS("int96-apart")), CREAK_UNION, 1),
                rows);
    snprintf(rows, sizeof rows, "%s{7000000}\n", fine);
    expect_rows(with(and_then(scan_of(INSTANTS("fixed-apart"), "fine", NULL), INSTANTS("millis")), CREAK_UNION, 1),
                rows);
    expect_rows(with(scan_of(INSTANTS("int96-apart"), "fine", NULL), CREAK_LIMIT, 1), "{-1}\n");
}

static void a_filter_sees_every_digit(void **state) {
    (void)state;
    static const char *const paths[] = {INSTANTS("int96-apart"), INSTANTS("fixed-apart")};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        expect_rows(scan_of(paths[i], "far", "fine = '2024-01-01 00:00:00.000000001'"), "{253402214400000000}\n");
        expect_rows(scan_of_path(NULL, paths[i]),
                    "{-1000,-1}\n{" NEAR "000," NEAR "}\n{" NEAR "001,253402214400000000}\n");
        expect_rows(scan_of(paths[i], "far", "fine < '1970-01-01'"), "{-1}\n");
        expect_rows(with(scan_of(paths[i], "fine", "far >= '2024-01-01'"), CREAK_TAIL, 1), "{" NEAR "001}\n");
    }
}

static void an_int96_that_is_no_timestamp_keeps_its_bytes(void **state) {
    (void)state;
    creak_scan *scan = scan_of(INSTANTS("int96-raw"), "raw", "raw IS NOT NULL");
    expect_rows(with(scan, CREAK_UNION, 1), "{\"\\00\\00\\00\\00\\01\\00\\00\\00\\02\\00\\00\\00\"}\n");
}

static void microseconds_can_be_asked_for(void **state) {
    (void)state;
    creak_scan *scan = scan_with_option(INSTANTS("int96-both"), CREAK_INT96_MICROS, 1);
    reading done = read_scan(scan);
    assert_string_equal(done.rows, "{-1}\n{" NEAR "}\n{253402214400000000}\n");
    expect_borrowed_error(
        creak_report_warning(done.report, 0), NANOSECONDS_DROPPED,
        "[" INSTANTS(
            "int96-both") ": row group 0, column 'both'] Timestamps were truncated to microseconds, as was asked for");
    reading_clear(&done);
    expect_error(error_of_scan(with(scan, CREAK_INT96_NANOS, 1)), BAD_ARGUMENT,
                 "INT96 is to be read in nanoseconds, and in microseconds; choose one");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_julian_day_keeps_its_date),
        cmocka_unit_test(a_filter_keeps_the_same_rows_in_every_calendar),
        cmocka_unit_test(the_option_settles_only_what_the_file_leaves_open),
        cmocka_unit_test(the_marks_go_only_with_stored_values),
        cmocka_unit_test(a_repair_changes_no_value),
        cmocka_unit_test(the_unit_follows_the_values_of_all_files),
        cmocka_unit_test(a_filter_sees_every_digit),
        cmocka_unit_test(an_int96_that_is_no_timestamp_keeps_its_bytes),
        cmocka_unit_test(microseconds_can_be_asked_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
