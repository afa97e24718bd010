/* creak_scan_load: the bytes of a file that is not Parquet. */
#include "harness/inject.h"
#include "support/expect.h"
#include "support/mock.h"

#include <creak/file.h>
#include <stdlib.h>

/* The reason that it fails with, or 0 once the bytes have been compared. */
static int32_t load(mock source, int64_t index, int64_t limit) {
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_set(scan, CREAK_MAX_MEMORY_BYTES, limit);
    creak_scan_add_source(scan, "log", &mock_source, &source);
    creak_bytes loaded;
    creak_error *error = creak_scan_load(scan, index, &loaded);
    int32_t reason = creak_error_reason(error);
    assert_int_equal(loaded.size, error ? 0 : source.size);
    assert_memory_equal(error ? source.bytes : loaded.data, source.bytes, loaded.size);
    assert_int_equal(source.opens, source.closes);
    free((void *)loaded.data);
    creak_error_free(error);
    creak_scan_free(scan);
    return reason;
}

static void a_file_comes_whole_or_not_at_all(void **state) {
    (void)state;
    assert_int_equal(load((mock){"{}\n\0x", 5, .most_per_read = 2}, 0, 5), 0);
    assert_int_equal(load((mock){"", 0}, 0, 5), 0);
    assert_int_equal(load((mock){"12345", 5}, 0, 4), CREAK_REASON_LIMIT_EXCEEDED);
    assert_int_equal(load((mock){"12345", 5, .missing = 1}, 0, 5), CREAK_REASON_SHORT_READ);
    assert_int_equal(load((mock){"12345", 5, .stat_fault = CREAK_REASON_READ_FAILED}, 0, 5), CREAK_REASON_READ_FAILED);
    assert_int_equal(load((mock){"12345", 5}, 1, 5), CREAK_REASON_INDEX_OUT_OF_RANGE);
    expect_error(creak_scan_load(NULL, 0, NULL), BAD_ARGUMENT, "The result of creak_scan_load is NULL");
}

static void every_failed_allocation_is_reported(void **state) {
    (void)state;
    bool fired = true;
    for (int64_t failing = 0; fired; failing++) {
        inject_start(failing, false);
        int32_t reason = load((mock){"12345", 5}, 0, 5);
        fired = inject_stop();
        assert_int_equal(reason, fired ? CREAK_REASON_OUT_OF_MEMORY : 0);
        assert_int_equal(inject_live_blocks(), 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_file_comes_whole_or_not_at_all),
                                       cmocka_unit_test(every_failed_allocation_is_reported)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
