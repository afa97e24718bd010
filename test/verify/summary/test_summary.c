/* Summaries: the rule for the status, the bounds of the page, and names that must stay text. */
#include "base/cursor.h"
#include "harness/inject.h"
#include "support/expect.h"
#include "support/reading.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static creak_summary *summary_of(int32_t fail_on, const char *const *paths, size_t count) {
    creak_scan *scan = creak_scan_new(NULL);
    for (size_t i = 0; i < count; i++)
        creak_scan_add_path(scan, paths[i]);
    creak_audit *audit = creak_audit_open(scan);
    creak_scan_free(scan);
    creak_summary *summary = creak_summary_new(fail_on, 10);
    for (creak_report *report; (report = creak_audit_next(audit)); creak_report_free(report))
        creak_summary_add(summary, report);
    creak_error *failure = creak_audit_close(audit);
    creak_summary_set_failure(summary, failure);
    creak_error_free(failure);
    return summary;
}

static int32_t status_of(int32_t fail_on, const char *first, const char *second) {
    creak_summary *summary = summary_of(fail_on, (const char *[]){first, second}, 2);
    int32_t status = creak_summary_status(summary);
    creak_summary_free(summary);
    return status;
}

static void the_status_is_that_of_the_worst_file_in_any_order(void **state) {
    (void)state;
    static const struct {
        const char *path, *statuses; /* at each level */
    } files[] = {
        {"testdata/sound/trips.parquet", "0000"},
        {"testdata/tolerated/gap-before-footer.parquet", "0005"},
        {"testdata/writers/polars-nulls.parquet", "0055"},
        {"testdata/writers/polars-nulls-and-damage.parquet", "0555"},
        {"testdata/corrupt/flipped-bit.parquet", "5555"},
        {"testdata/corrupt/codec-lzo.parquet", "7777"},
        {"absent", "3333"},
    };
    const char *worst_first = "5370";
    for (int32_t level = CREAK_FAIL_ON_DAMAGED; level <= CREAK_FAIL_ON_WARNING; level++) {
        for (size_t i = 0; i < COUNT_OF(files); i++) {
            for (size_t j = 0; j < COUNT_OF(files); j++) {
                char both[] = {files[i].statuses[level], files[j].statuses[level], '\0'};
                assert_int_equal(status_of(level, files[i].path, files[j].path), *strpbrk(worst_first, both) - '0');
            }
        }
    }
}

static void an_error_past_the_cap_fails_too(void **state) {
    (void)state;
    creak_summary *summary = creak_summary_new(CREAK_FAIL_ON_DAMAGED, 0);
    creak_summary_add_result(summary, &(creak_result){"a", CREAK_VERDICT_NOT_VERIFIED});
    assert_int_equal(creak_summary_status(summary), CREAK_IO);
    creak_summary_add_result(summary, &(creak_result){"b", CREAK_VERDICT_DAMAGED});
    assert_int_equal(creak_summary_status(summary), CREAK_READ_INVALID);
    creak_summary_free(summary);
}

static void expect_in(const creak_summary *summary, int32_t format, const char *part) {
    char *whole = creak_summary_format(summary, format);
    if (!strstr(whole, part))
        fail_msg("'%s' is not in %.3000s", part, whole);
    free(whole);
}

static void the_json_says_when_and_which(void **state) {
    (void)state;
    creak_summary *summary = creak_summary_new(CREAK_FAIL_ON_DAMAGED, 2);
    expect_in(summary, CREAK_SUMMARY_JSON, "\"started\": null, \"seconds\": 0.000,");
    creak_summary_set_time(summary, 1700000000, 61005);
    creak_summary_add_result(summary, &(creak_result){"a", CREAK_VERDICT_MISLEADING});
    creak_summary_add_result(summary, &(creak_result){"b", CREAK_VERDICT_MISLEADING});
    creak_summary_add_result(summary, &(creak_result){"c", CREAK_VERDICT_SUSPECT});
    expect_in(summary, CREAK_SUMMARY_JSON, "\"started\": \"2023-11-14T22:13:20+00:00\", \"seconds\": 61.005,");
    expect_in(summary, CREAK_SUMMARY_JSON,
              "\"not_ok\": [{\"file\": \"c\", \"verdict\": \"suspect\", \"error\": null}, "
              "{\"file\": \"a\", \"verdict\": \"misleading\", \"error\": null}]}");
    creak_summary_free(summary);
}

static void every_string_stays_text(void **state) {
    (void)state;
    const char *name = "<x>/<x y=\"&\x01\xff\xef\xbf\xbf\xe2\x80\xa8";
    creak_finding found = {CREAK_READ_INVALID, CREAK_VERDICT_DAMAGED, name, name, name, name};
    creak_summary *summary = creak_summary_new(CREAK_FAIL_ON_DAMAGED, 1);
    for (int i = 0; i < 2; i++)
        creak_summary_add_result(summary, &(creak_result){name, CREAK_VERDICT_DAMAGED, .errors = &found,
                                                          .warnings = &found, .error_count = 1, .warning_count = 1});
    creak_error *failure = creak_error_new(CREAK_REASON_OPEN_FAILED, name, name);
    creak_summary_set_failure(summary, failure);
    creak_error_free(failure);
    for (int32_t format = CREAK_SUMMARY_JUNIT; format <= CREAK_SUMMARY_HTML; format++) {
        expect_in(summary, format, "&lt;x y=&quot;&amp;\\x01\\xff\\uffff\\u2028");
        char *whole = creak_summary_format(summary, format);
        assert_null(strstr(whole, "<x"));
        assert_null(strpbrk(whole, "\x01\xff\xef\xe2"));
        free(whole);
    }
    creak_summary_free(summary);
}

/* With names that grow sixfold as they are escaped, each in its own folder, and the worst file last. */
static void the_page_stays_small_and_shows_the_worst(void **state) {
    (void)state;
    enum { FILES = 100000, LONG_NAMED = 2000 };
    static char quotes[2000], picture[100000], name[2 * sizeof quotes + 16];
    memset(quotes, '"', sizeof quotes - 1);
    memset(picture, ' ', sizeof picture - 1);
    creak_finding found[30];
    for (size_t i = 0; i < COUNT_OF(found); i++)
        found[i] = (creak_finding){CREAK_READ_INVALID, CREAK_UNKNOWN, "reason", quotes, "Advice."};
    creak_summary *summary = creak_summary_new(CREAK_FAIL_ON_DAMAGED, 0);
    for (int i = 0; i < FILES; i++) {
        int size = i < LONG_NAMED ? 200 : 0;
        snprintf(name, sizeof name, "%d%.*s/%.*s", i, size, quotes, size + 1, quotes);
        creak_summary_add_result(summary, &(creak_result){name, CREAK_VERDICT_MISLEADING + i % 3, .errors = found,
                                                          .error_count = i < 90 ? COUNT_OF(found) : 0,
                                                          .picture = i < 300 ? picture : NULL});
    }
    creak_summary_add_result(summary, &(creak_result){"last/worst", CREAK_VERDICT_DAMAGED});
    char *page = creak_summary_format(summary, CREAK_SUMMARY_HTML);
    assert_in_range(strlen(page), 1000000, 4000000);
    assert_non_null(strstr(page, "<h1>1 of 100,001 files is damaged</h1>"));
    assert_true(strstr(page, "<h3>last/</h3>") == strstr(page, "<h3>"));
    assert_non_null(strstr(page, "The page has no room for 9"));
    free(page);
    creak_summary_free(summary);
}

static void a_failed_allocation_gives_no_format_and_no_success(void **state) {
    (void)state;
    const char *const paths[] = {"testdata/writers/twin-names.parquet", "testdata/corrupt/flipped-bit.parquet",
                                 "absent"};
    creak_report *reports[COUNT_OF(paths)];
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        creak_scan *scan = scan_of_path(NULL, paths[i]);
        creak_audit *audit = creak_audit_open(scan);
        reports[i] = creak_audit_next(audit);
        expect_ok(creak_audit_close(audit));
        creak_scan_free(scan);
    }
    size_t sizes[CREAK_SUMMARY_HTML + 1] = {0};
    for (int64_t failing = -1, fired = true; fired; failing++) {
        inject_start(failing < 0 ? INT64_MAX : failing, false);
        creak_summary *summary = creak_summary_new(CREAK_FAIL_ON_DAMAGED, 10);
        for (size_t i = 0; i < COUNT_OF(reports); i++)
            creak_summary_add(summary, reports[i]);
        for (int32_t format = 0; format <= CREAK_SUMMARY_HTML; format++) {
            char *whole = creak_summary_format(summary, format);
            sizes[format] = failing < 0 ? strlen(whole) : sizes[format];
            assert_true(!whole || strlen(whole) == sizes[format]);
            free(whole);
        }
        assert_int_not_equal(creak_summary_status(summary), 0);
        creak_summary_free(summary);
        fired = inject_stop() || failing < 0;
        assert_int_equal(inject_live_blocks(), 0);
    }
    for (size_t i = 0; i < COUNT_OF(reports); i++)
        creak_report_free(reports[i]);
}

static void null_and_unknown_arguments_are_safe(void **state) {
    (void)state;
    assert_null(creak_summary_new(CREAK_FAIL_ON_WARNING + 1, 0));
    creak_summary *const summaries[] = {NULL, creak_summary_new(CREAK_FAIL_ON_WARNING, 0)};
    for (size_t i = 0; i < COUNT_OF(summaries); i++) {
        creak_summary_add(summaries[i], NULL);
        creak_summary_add_result(summaries[i], NULL);
        creak_summary_add_result(summaries[i], &(creak_result){"a", CREAK_UNKNOWN});
        creak_summary_set_skipped(summaries[i], 99, 1);
        creak_summary_set_time(summaries[i], INT64_MAX, -1);
        creak_summary_set_failure(summaries[i], NULL);
        assert_null(creak_summary_format(summaries[i], CREAK_SUMMARY_HTML + 1));
        assert_int_equal(creak_summary_status(summaries[i]), i ? 0 : CREAK_CALLER_MISUSE);
    }
    expect_in(summaries[1], CREAK_SUMMARY_HTML, "<h1>No file was checked</h1>");
    creak_summary_free(summaries[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_status_is_that_of_the_worst_file_in_any_order),
        cmocka_unit_test(an_error_past_the_cap_fails_too),
        cmocka_unit_test(the_json_says_when_and_which),
        cmocka_unit_test(every_string_stays_text),
        cmocka_unit_test(the_page_stays_small_and_shows_the_worst),
        cmocka_unit_test(a_failed_allocation_gives_no_format_and_no_success),
        cmocka_unit_test(null_and_unknown_arguments_are_safe),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
