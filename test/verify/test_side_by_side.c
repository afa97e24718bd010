/* Files are audited on all threads, and reported in order. */
#include "support/expect.h"
#include "support/reading.h"

#include "verify/queue.h"

static const struct {
    const char *path;
    int32_t verdict;
} files[] = {
    {"testdata/tool/annotated.parquet", CREAK_VERDICT_OK},
    {"testdata/writers/polars-nulls.parquet", CREAK_VERDICT_MISLEADING},
    {"testdata/absent", CREAK_VERDICT_NOT_VERIFIED},
    {"testdata/writers/polars-nulls-and-damage.parquet", CREAK_VERDICT_SUSPECT},
    {"testdata/corrupt/empty.parquet", CREAK_VERDICT_DAMAGED},
};
enum { FILE_COUNT = FILES_AHEAD + 50 };

static creak_audit *audit_of_many(void) {
    creak_context *context;
    expect_ok(creak_context_new(4, &context));
    creak_scan *scan = creak_scan_new(context);
    /* The error that decides the suspect file's verdict is past this cap. */
    creak_scan_set(scan, CREAK_MAX_FINDINGS, 1);
    for (size_t i = 0; i < FILE_COUNT; i++)
        creak_scan_add_path(scan, files[i % COUNT_OF(files)].path);
    creak_audit *audit = creak_audit_open(scan);
    creak_scan_free(scan);
    creak_context_free(context);
    return audit;
}

static void expect_caller(void *self, const char *file, int64_t rows_done, int64_t rows) {
    (void)file;
    assert_true(pthread_equal(pthread_self(), *(pthread_t *)self) && rows_done <= rows);
}

static void reports_come_in_order_and_progress_on_the_calling_thread(void **state) {
    (void)state;
    pthread_t caller = pthread_self();
    creak_audit *audit = audit_of_many();
    creak_audit_set_progress(audit, expect_caller, &caller);
    size_t count = 0;
    for (creak_report *report; (report = creak_audit_next(audit)); creak_report_free(report), count++) {
        assert_string_equal(creak_report_file(report), files[count % COUNT_OF(files)].path);
        assert_int_equal(creak_report_verdict(report), files[count % COUNT_OF(files)].verdict);
    }
    assert_int_equal(count, FILE_COUNT);
    expect_ok(creak_audit_close(audit));
}

static void an_audit_may_be_closed_while_workers_are_busy(void **state) {
    (void)state;
    creak_audit *audit = audit_of_many();
    creak_report_free(creak_audit_next(audit));
    expect_ok(creak_audit_close(audit));
}

static void only_an_audit_has_a_verdict(void **state) {
    (void)state;
    creak_scan *scan = scan_of_path(NULL, "testdata/corrupt/flipped-bit.parquet");
    reading done = read_scan(scan);
    assert_int_equal(creak_report_verdict(done.report), CREAK_UNKNOWN);
    assert_int_equal(creak_report_error_verdict(done.report, 0), CREAK_UNKNOWN);
    assert_null(creak_verdict_name(CREAK_UNKNOWN));
    reading_clear(&done);
    creak_scan_free(scan);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reports_come_in_order_and_progress_on_the_calling_thread),
        cmocka_unit_test(an_audit_may_be_closed_while_workers_are_busy),
        cmocka_unit_test(only_an_audit_has_a_verdict),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
