/* What the manifest cannot state of an audit: its handle, counters, progress and cap. */
#include "support/expect.h"
#include "support/mock.h"
#include "support/reading.h"

#include "base/cursor.h"

#include <stdlib.h>

#define ALL_TRUE "testdata/audit/all-claims-true.parquet"

static void misuse_is_kept_for_close(void **state) {
    (void)state;
    creak_audit *audit = creak_audit_open(NULL);
    assert_null(creak_audit_next(audit));
    expect_error(creak_audit_close(audit), BAD_ARGUMENT, "The scan is NULL");

    creak_scan *scan = creak_scan_new(NULL);
    expect_error(creak_audit_close(creak_audit_open(scan)), NO_FILES,
                 "There is no file to audit: none was given, or the folder has none");
    creak_scan_free(scan);

    creak_audit_set_progress(NULL, NULL, NULL);
    assert_null(creak_audit_next(NULL));
    expect_ok(creak_audit_close(NULL));
}

static creak_error *refuse_to_supply(void *self, creak_file *file, creak_metadata **out) {
    (void)self, (void)file, (void)out;
    return creak_error_new(CREAK_REASON_READ_FAILED, NULL, "The metadata source was asked");
}

static void all_is_checked_whatever_the_scan_selects(void **state) {
    (void)state;
    creak_scan *scan = scan_of_path(NULL, ALL_TRUE);
    creak_scan_select(scan, "id");
    creak_scan_select_row_group(scan, 1);
    creak_scan_set(scan, CREAK_LIMIT, 1);
    creak_scan_set_metadata_source(scan, refuse_to_supply, NULL);
    reading done = audit_scan(scan);
    assert_null(reading_error(&done, 0));
    assert_int_equal(creak_report_rows(done.report), 9);
    assert_int_equal(creak_report_count(done.report, CREAK_COUNT_PAGES_VERIFIED), 14);
    assert_int_equal(creak_report_count(done.report, CREAK_COUNT_CHUNKS_NOT_READ), 0);
    assert_int_equal(creak_report_count(done.report, CREAK_COUNT_STATISTICS_CHECKED), 8);
    assert_int_equal(creak_report_count(done.report, CREAK_COUNT_PAGE_INDEXES_CHECKED), 16);
    assert_int_equal(creak_report_count(done.report, CREAK_COUNT_BLOOM_FILTERS_CHECKED), 4);
    assert_int_equal(creak_report_count(done.report, CREAK_COUNT_SORT_ORDERS_CHECKED), 2);
    reading_clear(&done);
    creak_scan_free(scan);
}

static void each_file_gets_a_report(void **state) {
    (void)state;
    creak_scan *scan = scan_of_path(NULL, ALL_TRUE);
    creak_file *open, *closed;
    expect_ok(creak_file_open(scan, 0, &open));
    expect_ok(creak_file_open(scan, 0, &closed));
    creak_scan_add_memory(scan, "empty", "", 0);
    creak_scan_add_file(scan, closed);
    creak_scan_add_file(scan, open);
    creak_file_close(closed);
    creak_audit *audit = creak_audit_open(scan);
    creak_scan_free(scan);
    creak_file_free(open);
    creak_file_free(closed);
    const int32_t reasons[] = {0, CREAK_REASON_FILE_EMPTY, CREAK_REASON_FILE_CLOSED, 0};
    for (size_t i = 0; i < COUNT_OF(reasons); i++) {
        creak_report *report = creak_audit_next(audit);
        assert_string_equal(creak_report_file(report), i == 1 ? "empty" : ALL_TRUE);
        assert_int_equal(creak_error_reason(creak_report_error(report, 0)), reasons[i]);
        assert_int_equal(creak_report_count(report, CREAK_COUNT_FILES_NOT_READ), reasons[i] != 0);
        creak_report_free(report);
    }
    assert_null(creak_audit_next(audit));
    expect_ok(creak_audit_close(audit));
}

static void note_progress(void *self, const char *file, int64_t rows_done, int64_t rows) {
    char *steps = self;
    assert_string_equal(file, ALL_TRUE);
    assert_int_equal(rows, 9);
    steps[strlen(steps)] = (char)('0' + rows_done);
}

static void progress_runs_from_none_to_all(void **state) {
    (void)state;
    char steps[16] = "";
    creak_scan *scan = scan_of_path(NULL, ALL_TRUE);
    creak_scan_set(scan, CREAK_BATCH_ROWS, 4);
    creak_audit *audit = creak_audit_open(scan);
    creak_audit_set_progress(audit, note_progress, steps);
    creak_report_free(creak_audit_next(audit));
    assert_string_equal(steps, "0469");
    expect_ok(creak_audit_close(audit));
    creak_scan_free(scan);
}

static void order_is_checked_across_batches(void **state) {
    (void)state;
    creak_scan *scan = scan_of_path(NULL, "testdata/audit/sorted-wrongly-by-second-key.parquet");
    creak_scan_set(scan, CREAK_BATCH_ROWS, 1);
    reading done = audit_scan(scan);
    expect_borrowed_error(
        reading_error(&done, 0), SORT_ORDER_MISMATCH,
        "[testdata/audit/sorted-wrongly-by-second-key.parquet: row group 0, column 'b'] The footer says that the row "
        "group is sorted by this column, descending with nulls first, but in row 2 of the file "
        "null follows 4");
    reading_clear(&done);
    creak_scan_free(scan);
}

static reading audit_with_cap(int32_t threads, int64_t cap) {
    creak_context *context;
    expect_ok(creak_context_new(threads, &context));
    creak_scan *scan = scan_of_path(context, "testdata/audit/every-index-entry-wrong.parquet");
    creak_scan_set(scan, CREAK_MAX_FINDINGS, cap);
    reading done = audit_scan(scan);
    creak_scan_free(scan);
    creak_context_free(context);
    return done;
}

static void the_cap_keeps_the_first_findings(void **state) {
    (void)state;
    enum { FINDINGS = 4 };
    reading all = audit_with_cap(1, 1000);
    for (int32_t cap = 1; cap <= FINDINGS; cap++) {
        reading some = audit_with_cap(1 + cap % 3, cap);
        for (int64_t i = 0; i < cap; i++)
            assert_string_equal(creak_error_message(reading_error(&some, i)),
                                creak_error_message(reading_error(&all, i)));
        assert_null(reading_error(&some, cap));
        assert_int_equal(creak_report_count(some.report, CREAK_COUNT_FINDINGS_DROPPED), FINDINGS - cap);
        reading_clear(&some);
    }
    reading_clear(&all);
}

static void replace_file(void *self, const char *file, int64_t rows_done, int64_t rows) {
    (void)file;
    ((mock *)self)->identity = rows_done == rows ? "new" : "old";
}

static void a_change_replaces_every_finding(void **state) {
    (void)state;
    size_t size;
    mock source = {.bytes = file_contents("testdata/audit/minimum-too-high.parquet", &size), .identity = "old"};
    source.size = (int64_t)size;
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_add_source(scan, "m", &mock_source, &source);
    creak_audit *audit = creak_audit_open(scan);
    creak_audit_set_progress(audit, replace_file, &source);
    creak_report *report = creak_audit_next(audit);
    assert_int_equal(creak_error_reason(creak_report_error(report, 0)), CREAK_REASON_FILE_CHANGED);
    assert_null(creak_report_error(report, 1));
    creak_report_free(report);
    expect_ok(creak_audit_close(audit));
    creak_scan_free(scan);
    free((void *)source.bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(misuse_is_kept_for_close),        cmocka_unit_test(all_is_checked_whatever_the_scan_selects),
        cmocka_unit_test(each_file_gets_a_report),         cmocka_unit_test(progress_runs_from_none_to_all),
        cmocka_unit_test(order_is_checked_across_batches), cmocka_unit_test(the_cap_keeps_the_first_findings),
        cmocka_unit_test(a_change_replaces_every_finding),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
