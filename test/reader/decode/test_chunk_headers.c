#include "support/expect.h"

#include <creak/batches.h>

/* Each break in a chunk is remembered, so the breaks count against the memory limit too. */
static void salvage_under_any_memory_limit_saves_the_rows_or_names_the_limit(void **state) {
    (void)state;
    int64_t whole = 0, refusals = 0;
    for (int64_t limit = 1 << 24; limit > 0; limit = limit * 7 / 8) {
        creak_scan *scan = creak_scan_new(NULL);
        creak_scan_add_path(scan, "testdata/corrupt/two-headers-among-uneven-pages.parquet");
        creak_scan_set(scan, CREAK_SALVAGE, 1);
        creak_scan_set(scan, CREAK_MAX_MEMORY_BYTES, limit);
        creak_batches *batches = creak_batches_open(scan);
        while (creak_batches_next(batches))
            continue;
        creak_report *report = creak_batches_report(batches);
        bool names_limit = false;
        for (int64_t i = 0; creak_report_error(report, i); i++)
            names_limit |= creak_error_reason(creak_report_error(report, i)) == CREAK_REASON_LIMIT_EXCEEDED;
        whole = whole ? whole : creak_report_rows(report);
        refusals += names_limit;
        assert_true(names_limit ? creak_report_rows(report) <= whole : creak_report_rows(report) == whole);
        creak_report_free(report);
        creak_error_free(creak_batches_close(batches));
        creak_scan_free(scan);
    }
    assert_true(whole > 0 && refusals > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(salvage_under_any_memory_limit_saves_the_rows_or_names_the_limit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
