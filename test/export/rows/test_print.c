/* creak_rows_print, compared with the getters that print one row. */
#include "base/text.h"
#include "harness/inject.h"
#include "support/expect.h"

#include <creak/rows.h>
#include <isa-l/crc.h>
#include <stdlib.h>

typedef struct collected {
    char data[1 << 22];
    size_t size;
    int calls_left; /* before it stops the printing */
} collected;

static collected got;

static bool collect(void *self, creak_bytes lines) {
    collected *into = self;
    assert_true(lines.size < sizeof into->data - into->size);
    assert_int_equal(lines.data[lines.size - 1], '\n');
    memcpy(into->data + into->size, lines.data, lines.size);
    into->data[into->size += lines.size] = '\0';
    return --into->calls_left != 0;
}

static creak_rows *open_rows(const char *path, int32_t threads, int32_t option, int64_t value) {
    creak_context *context = NULL;
    if (threads)
        creak_error_free(creak_context_new(threads, &context));
    creak_scan *scan = creak_scan_new(context);
    creak_scan_add_path(scan, path);
    creak_scan_set(scan, option, value);
    creak_rows *rows = creak_rows_open(scan);
    creak_scan_free(scan);
    creak_context_free(context);
    got.size = 0;
    got.data[0] = '\0';
    got.calls_left = -1;
    return rows;
}

static char *report_and_close(creak_rows *rows) {
    creak_report *report = creak_rows_report(rows);
    char *json = creak_report_json(report);
    creak_report_free(report);
    creak_error_free(creak_rows_close(rows));
    return json;
}

static void expect_same_as_getters(const char *path, int32_t option, int64_t value) {
    creak_rows *rows = open_rows(path, 1, option, value);
    text wanted = {0};
    text_add(&wanted, "");
    while (creak_rows_next(rows))
        text_format(&wanted, "%s\n", (const char *)creak_rows_json(rows, CREAK_WHOLE_ROW).data);
    char *wanted_report = report_and_close(rows);
    for (int32_t threads = 0; threads <= 3; threads += 3) {
        rows = open_rows(path, threads, option, value);
        assert_int_equal(creak_rows_print(rows, 0, ',', NULL, collect, &got), 0);
        assert_string_equal(got.data, wanted.data);
        char *report = report_and_close(rows);
        assert_string_equal(report, wanted_report);
        free(report);
    }
    free(wanted_report);
    free(wanted.data);
}

static void lines_and_reports_are_those_of_the_getters(void **state) {
    (void)state;
    expect_same_as_getters("testdata/tool/growing.parquet", CREAK_BATCH_ROWS, 1000);
    expect_same_as_getters("testdata/tool/awkward.parquet", CREAK_BATCH_ROWS, 1);
    expect_same_as_getters("testdata/corrupt/flipped-bit.parquet", CREAK_BATCH_ROWS, 7);
    expect_same_as_getters("testdata/corrupt/flipped-bit.parquet", CREAK_SALVAGE, 1);
}

static bool add_to_sum(void *sum, creak_bytes lines) {
    *(uint32_t *)sum = crc32_gzip_refl(*(uint32_t *)sum, lines.data, lines.size);
    return true;
}

static void rows_too_long_for_one_slice_come_whole(void **state) {
    (void)state;
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_add_path(scan, "testdata/sound/expanding.parquet");
    creak_scan_set(scan, CREAK_LIMIT, 70);
    for (int i = 0; i < 100; i++)
        creak_scan_select(scan, "a");
    uint32_t wanted = 0, sum = 0;
    creak_rows *rows = creak_rows_open(scan);
    while (creak_rows_next(rows)) {
        creak_bytes line = creak_rows_json(rows, CREAK_WHOLE_ROW);
        assert_true(line.size > 100000);
        add_to_sum(&wanted, line);
        add_to_sum(&wanted, bytes_of_text("\n"));
    }
    expect_ok(creak_rows_close(rows));
    rows = creak_rows_open(scan);
    creak_rows_print(rows, 0, ',', NULL, add_to_sum, &sum);
    expect_ok(creak_rows_close(rows));
    creak_scan_free(scan);
    assert_int_equal(sum, wanted);
}

static void a_sink_that_stops_leaves_the_rest_uncounted(void **state) {
    (void)state;
    creak_rows *rows = open_rows("testdata/tool/growing.parquet", 3, CREAK_BATCH_ROWS, 500);
    got.calls_left = 2;
    creak_rows_print(rows, CREAK_PRINT_CSV | CREAK_PRINT_NO_HEADER, ',', NULL, collect, &got);
    int64_t lines = 0;
    for (const char *at = got.data; (at = strstr(at, "\r\n")); at++)
        lines++;
    creak_report *report = creak_rows_report(rows);
    assert_in_range(lines, 2, 1000);
    assert_int_equal(creak_report_rows(report), lines);
    creak_report_free(report);
    assert_false(creak_rows_next(rows));
    expect_ok(creak_rows_close(rows));
}

static void expect_refusal(uint32_t style, char delimiter, const char *null_text, const char *message) {
    creak_rows *rows = open_rows("testdata/sound/trips.parquet", 0, CREAK_LIMIT, 1);
    creak_rows_print(rows, style, delimiter, null_text, collect, &got);
    assert_int_equal(got.size, 0);
    expect_error(creak_rows_close(rows), BAD_ARGUMENT, message);
}

static void output_that_could_not_be_read_back_is_refused(void **state) {
    (void)state;
    assert_int_equal(creak_rows_print(NULL, 0, ',', NULL, collect, &got), 0);
    expect_refusal(64, ',', NULL, "creak_rows_print needs a reader that has not moved, CREAK_PRINT_ flags and a sink");
    const char *delimiter = "The delimiter must be an ASCII character other than a quote or a line break";
    expect_refusal(CREAK_PRINT_CSV, '\0', NULL, delimiter);
    expect_refusal(CREAK_PRINT_CSV, '\xe9', NULL, delimiter);
    expect_refusal(CREAK_PRINT_CSV, ';', "a;b",
                   "The text for null must not contain the delimiter, a quote or a line break");
}

static void a_failed_allocation_leaves_whole_lines(void **state) {
    (void)state;
    for (uint32_t style = 0; style <= CREAK_PRINT_CSV; style++) {
        char *whole = NULL;
        for (int64_t failing = -1, more = true; more; failing++) {
            creak_rows *rows = open_rows("testdata/tool/awkward.parquet", 0, CREAK_BATCH_ROWS, 2);
            inject_start(failing, false);
            creak_rows_print(rows, style, ',', NULL, collect, &got);
            more = inject_stop() || failing < 0;
            whole = whole ? whole : strdup(got.data);
            creak_error *error = creak_rows_close(rows);
            assert_int_equal(strncmp(got.data, whole, got.size + !error), 0);
            assert_true(!error || creak_error_reason(error) == CREAK_REASON_OUT_OF_MEMORY);
            creak_error_free(error);
        }
        free(whole);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(lines_and_reports_are_those_of_the_getters),
                                       cmocka_unit_test(rows_too_long_for_one_slice_come_whole),
                                       cmocka_unit_test(a_sink_that_stops_leaves_the_rest_uncounted),
                                       cmocka_unit_test(output_that_could_not_be_read_back_is_refused),
                                       cmocka_unit_test(a_failed_allocation_leaves_whole_lines)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
