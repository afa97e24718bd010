/* Pages that idle threads load change nothing that a read gives. */
#include "base/hash.h"
#include "support/expect.h"
#include "support/reading.h"

#include <stdlib.h>

enum { ROWS = 2100, PAGES = 21 }; /* in a chunk */

typedef struct outcome {
    uint64_t hash; /* of the batches' sizes and values */
    int64_t rows, verified;
    char *report;
} outcome;

static outcome read_column(creak_bytes file, const char *column, int32_t threads, bool salvages) {
    creak_context *context;
    expect_ok(creak_context_new(threads, &context));
    creak_scan *scan = creak_scan_new(context);
    creak_scan_add_memory(scan, "m", file.data, file.size);
    creak_scan_select(scan, column);
    creak_scan_select_row_group(scan, 0);
    creak_scan_set(scan, CREAK_BATCH_ROWS, 750);
    creak_scan_set(scan, CREAK_SALVAGE, salvages);
    creak_batches *batches = creak_batches_open(scan);
    int32_t leaf = strcmp(column, "blobs") == 0 ? creak_batches_child(batches, 0, 0) : 0;
    outcome got = {0};
    while (creak_batches_next(batches)) {
        got.rows += creak_batches_rows(batches);
        for (int64_t i = 0; i < creak_batches_length(batches, leaf); i++) {
            creak_bytes value = creak_batches_bytes(batches, leaf, i);
            assert_memory_equal(value.data, value.data + 1022, 2);
            got.hash = hash_bytes((creak_bytes){value.data, 2}, got.hash + (uint64_t)i);
        }
    }
    creak_report *report = creak_batches_report(batches);
    got.verified = creak_report_count(report, CREAK_COUNT_PAGES_VERIFIED);
    got.report = creak_report_json(report);
    creak_report_free(report);
    creak_error_free(creak_batches_close(batches));
    creak_scan_free(scan);
    creak_context_free(context);
    return got;
}

static outcome expect_same_on_threads(creak_bytes file, const char *column, bool salvages) {
    outcome serial = read_column(file, column, 1, salvages);
    for (int32_t threads = 2; threads <= 5; threads += 3) {
        outcome parallel = read_column(file, column, threads, salvages);
        assert_int_equal(parallel.hash, serial.hash);
        assert_string_equal(parallel.report, serial.report);
        free(parallel.report);
    }
    free(serial.report);
    return serial;
}

static void batches_errors_and_coverage_are_those_of_one_thread(void **state) {
    (void)state;
    size_t size;
    uint8_t *bytes = (uint8_t *)file_contents("testdata/sound/large-pages.parquet", &size);
    creak_bytes file = {bytes, size};
    outcome sound = expect_same_on_threads(file, "blob", false);
    assert_int_equal(sound.rows, ROWS);
    assert_int_equal(sound.verified, PAGES);
    assert_int_equal(expect_same_on_threads(file, "blobs", true).hash, sound.hash);

    int failures = 0;
    for (size_t at = 5; at < size / 8; at += size / 8 / 12) { /* across the first row group */
        bytes[at] ^= 4;
        for (int salvages = 0; salvages < 2; salvages++)
            failures += (expect_same_on_threads(file, "blob", salvages).rows < ROWS) +
                        (expect_same_on_threads(file, "blobs", salvages).rows < ROWS);
        bytes[at] ^= 4;
    }
    assert_true(failures >= 20);
    free(bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(batches_errors_and_coverage_are_those_of_one_thread)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
