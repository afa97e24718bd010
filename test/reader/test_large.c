/* Row groups that workers share, and pages of more than a block. The formulas are testdata/make/fixtures/large.py's. */
#include "reader/decode/chain_builder.h"
#include "support/expect.h"
#include "support/reading.h"

#include <pthread.h>
#include <stdlib.h>

#define BUSY "testdata/sound/busy.parquet"
enum { BUSY_ROWS = 34000, LONG_ROWS = 5, LONG_ROW_ITEMS = 70000 };

static char *busy_rows(int first, int end) {
    char *rows;
    size_t size;
    FILE *out = open_memstream(&rows, &size);
    for (int row = first; row < end; row++) {
        fprintf(out, "{%d,\"kind %d\",", row, row / 7 % 5);
        fprintf(out, row % 11 ? "%d,[" : "null,[", row % 100);
        for (int item = 0; item < row % 3; item++)
            fprintf(out, item ? ",%d" : "%d", row % 4);
        fprintf(out, "],%d,\"too long for a view %d\"}\n", row % 3, row % 2);
    }
    assert_int_equal(fclose(out), 0);
    return rows;
}

static creak_scan *scan_on_threads(const char *path, int32_t threads, int64_t batch_rows) {
    creak_context *context;
    expect_ok(creak_context_new(threads, &context));
    creak_scan *scan = scan_of_path(context, path);
    creak_context_free(context);
    creak_scan_set(scan, CREAK_BATCH_ROWS, batch_rows);
    return scan;
}

static void workers_give_the_rows_in_order(void **state) {
    (void)state;
    char *rows = busy_rows(0, BUSY_ROWS);
    for (int32_t threads = 2; threads <= 4; threads++) {
        creak_scan *scan = scan_on_threads(BUSY, threads, threads == 2 ? 20000 : 250 * threads + 1);
        creak_scan_set(scan, CREAK_STRINGS, threads % 3);
        expect_rows(scan, rows);
    }
    free(rows);
}

static void *read_window(void *scan) {
    reading *done = malloc(sizeof *done);
    *done = read_scan(scan);
    return done;
}

static void readers_on_several_threads_share_one_context(void **state) {
    (void)state;
    char *rows = busy_rows(15000, 19500);
    creak_scan *scan = scan_on_threads(BUSY, 3, 300);
    creak_scan_set(scan, CREAK_SKIP, 15000);
    creak_scan_set(scan, CREAK_LIMIT, 4500);
    pthread_t callers[3];
    for (size_t i = 0; i < COUNT_OF(callers); i++)
        assert_int_equal(pthread_create(&callers[i], NULL, read_window, scan), 0);
    for (size_t i = 0; i < COUNT_OF(callers); i++) {
        reading *done;
        assert_int_equal(pthread_join(callers[i], (void **)&done), 0);
        assert_null(done->error);
        assert_string_equal(done->rows, rows);
        reading_clear(done);
        free(done);
    }
    creak_scan_free(scan);
    free(rows);
}

/* Workers run ahead into the later faults, and none of that may show. The batch before the damaged page fails too,
 * since only that page could tell that its last list is over. */
static void the_first_error_and_the_coverage_are_those_of_one_thread(void **state) {
    (void)state;
    char *serial = NULL, *rows = busy_rows(0, 3000);
    for (int32_t attempt = 0; attempt < 12; attempt++) {
        creak_scan *scan = scan_on_threads("testdata/corrupt/busy.parquet", 1 + attempt % 4, 1000);
        reading done = read_scan(scan);
        assert_string_equal(creak_error_column(done.error), "tags.list.element");
        assert_string_equal(done.rows, rows);
        char *report = creak_report_json(done.report);
        serial = serial ? serial : strdup(report);
        assert_string_equal(report, serial);
        free(report);
        reading_clear(&done);
        creak_scan_free(scan);
    }
    free(serial);
    free(rows);
}

static void levels_are_decoded_a_block_at_a_time(void **state) {
    (void)state;
    char *rows;
    size_t size;
    FILE *out = open_memstream(&rows, &size);
    for (int row = 2; row < LONG_ROWS; row++) {
        for (int item = 0; item < LONG_ROW_ITEMS; item++)
            fprintf(out, item % 3 ? "%s%d" : "%snull", item ? "," : "{[", row);
        fputs("]}\n", out);
    }
    assert_int_equal(fclose(out), 0);
    expect_rows(scan_with_option("testdata/sound/long-page.parquet", CREAK_SKIP, 2), rows);
    free(rows);
}

static void views_hold_a_row_that_offsets_cannot(void **state) {
    (void)state;
    creak_scan *scan = scan_with_option("testdata/sound/huge-row.parquet", CREAK_STRINGS, CREAK_STRINGS_VIEW);
    creak_batches *batches = creak_batches_open(scan);
    int32_t texts = creak_batches_child(batches, 0, 0);
    assert_true(creak_batches_next(batches));
    assert_int_equal(creak_batches_length(batches, texts), 1100);
    assert_int_equal(creak_batches_bytes(batches, texts, 1099).size, 2 << 20);
    expect_ok(creak_batches_close(batches));
    creak_scan_free(scan);
}

/* A file that gets this far takes gigabytes to read, so the builders are told that they have. */
static void a_row_may_not_outgrow_its_offsets(void **state) {
    (void)state;
    fault problem;
    assert_false(
        chain_builder_append(&(chain_builder){.entries = INT32_MAX}, &(level_run){.levels.count = 1}, &problem));
    expect_error(error_from_fault(place_of_file(NULL), &problem), ROW_TOO_LARGE,
                 "A row brings its batch to 2147483648 list elements, and offsets end at 2147483647");
    value_block one_byte = {.count = 1, .starts = (uint32_t[]){0, 1}};
    assert_false(strings_add(&(string_store){.size = INT32_MAX}, &one_byte, &problem));
    expect_error(error_from_fault(place_of_file(NULL), &problem), ROW_TOO_LARGE,
                 "A row brings the strings of its batch to 2147483648 bytes, and offsets end at 2147483647");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(workers_give_the_rows_in_order),
        cmocka_unit_test(readers_on_several_threads_share_one_context),
        cmocka_unit_test(the_first_error_and_the_coverage_are_those_of_one_thread),
        cmocka_unit_test(levels_are_decoded_a_block_at_a_time),
        cmocka_unit_test(views_hold_a_row_that_offsets_cannot),
        cmocka_unit_test(a_row_may_not_outgrow_its_offsets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
