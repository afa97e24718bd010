/* Each allocation fails in turn while a folder is listed and its footers are cached. Nothing leaks. */
#include "harness/inject.h"
#include "support/expect.h"
#include "support/scratch.h"
#include "support/tables.h"

#include <creak/file.h>

static creak_error *open_both_files(void) {
    creak_cache *cache;
    creak_error *error = creak_cache_new(1 << 20, &cache);
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_set_metadata_source(scan, creak_cache_supply, cache);
    creak_scan_add_path(scan, "t");
    creak_scan_add_memory(scan, "m", NULL, 0);
    for (int64_t i = 0; !error && i < 2; i++) {
        creak_file *file = NULL;
        error = creak_file_open(scan, i, &file);
        assert_true(error || creak_metadata_rows(creak_file_metadata(file)) == 2);
        creak_file_free(file);
    }
    creak_scan_free(scan);
    creak_cache_free(cache);
    return error;
}

static void every_failed_allocation_is_reported(void **state) {
    (void)state;
    put_table("t/a", "first");
    put_table("t/more/b", "first");
    for (int64_t failing = 0;; failing++) {
        inject_start(failing, false);
        creak_error *error = open_both_files();
        bool fired = inject_stop();
        assert_int_equal(creak_error_reason(error), fired ? CREAK_REASON_OUT_OF_MEMORY : 0);
        creak_error_free(error);
        assert_int_equal(inject_live_blocks(), 0);
        if (!fired)
            break;
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {scratch_test(every_failed_allocation_is_reported)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
