/* What may happen between building a scan and reading it: an interrupt, or a change of the working folder. */
#include "support/expect.h"
#include "support/scratch.h"

#include <creak/batches.h>
#include <unistd.h>

static void an_interrupt_stops_even_salvage(void **state) {
    (void)state;
    volatile int flag = 0;
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_set_interrupt(scan, &flag);
    creak_scan_set(scan, CREAK_SALVAGE, 1);
    for (int i = 0; i < 3; i++)
        creak_scan_add_path(scan, "testdata/sound/trips.parquet");
    creak_batches *batches = creak_batches_open(scan);
    creak_scan_free(scan);
    assert_true(creak_batches_next(batches));
    flag = 1;
    assert_false(creak_batches_next(batches));
    creak_report *report = creak_batches_report(batches);
    assert_null(creak_report_error(report, 1));
    assert_int_equal(creak_report_count(report, CREAK_COUNT_ROWS_LOST), 0);
    creak_report_free(report);
    expect_error(creak_batches_close(batches), INTERRUPTED, "[testdata/sound/trips.parquet] The read was interrupted");
}

static void a_relative_path_survives_chdir(void **state) {
    (void)state;
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_add_path(scan, "testdata/sound/trips.parquet");
    put_text("elsewhere/testdata/sound/trips.parquet", "another file");
    assert_int_equal(chdir("elsewhere"), 0);
    creak_batches *batches = creak_batches_open(scan);
    assert_int_equal(chdir(".."), 0);
    creak_scan_free(scan);
    assert_true(creak_batches_next(batches));
    assert_string_equal(creak_batches_file(batches), "testdata/sound/trips.parquet");
    expect_ok(creak_batches_close(batches));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(an_interrupt_stops_even_salvage),
                                       scratch_test(a_relative_path_survives_chdir)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
