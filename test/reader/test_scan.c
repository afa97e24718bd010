/* What a scan selects, and how it refuses wrong calls. */
#include "support/expect.h"
#include "support/reading.h"

#include <string.h>

#define TRIPS "testdata/sound/trips.parquet"

static creak_scan *ids_of_trips(void) {
    creak_scan *scan = scan_of_path(NULL, TRIPS);
    assert_int_equal(creak_scan_select(scan, "id"), 0);
    return scan;
}

static void row_groups_are_read_once_and_in_file_order(void **state) {
    (void)state;
    creak_scan *scan = ids_of_trips();
    creak_scan_select_row_group(scan, 2);
    creak_scan_select_row_group(scan, 0);
    creak_scan_select_row_group(scan, 2);
    creak_scan_set(scan, CREAK_SKIP, 19);
    creak_scan_set(scan, CREAK_LIMIT, 2);
    expect_rows(scan, "{20}\n{41}\n");
}

static void columns_come_in_the_order_asked_for_and_may_repeat(void **state) {
    (void)state;
    creak_scan *scan = scan_with_option(TRIPS, CREAK_LIMIT, 2);
    assert_int_equal(creak_scan_select(scan, "stops"), 0);
    assert_int_equal(creak_scan_select(scan, "id"), 1);
    assert_int_equal(creak_scan_select(scan, "stops"), 2);
    expect_rows(scan, "{[],1,[]}\n{[\"museum\"],2,[\"museum\"]}\n");
}

static void splits_that_tile_a_file_read_each_row_once(void **state) {
    (void)state;
    creak_scan *all = ids_of_trips();
    reading whole = read_scan(all);
    for (int64_t length = 500; length < 20000; length *= 3) {
        const char *expected = whole.rows;
        for (int64_t offset = 0; offset < 10000; offset += length) {
            creak_scan_select_split(all, offset, length);
            reading part = read_scan(all);
            expect_ok(creak_error_copy(part.error));
            assert_int_equal(strncmp(part.rows, expected, strlen(part.rows)), 0);
            expected += strlen(part.rows);
            reading_clear(&part);
        }
        assert_string_equal(expected, "");
    }
    reading_clear(&whole);
    creak_scan_free(all);
}

static void damage_outside_the_selection_is_not_met_and_is_counted_as_unread(void **state) {
    (void)state;
    creak_scan *scan = scan_of_path(NULL, "testdata/corrupt/flipped-bit.parquet");
    creak_scan_set(scan, CREAK_LIMIT, 30);
    reading done = read_scan(scan);
    assert_null(done.error);
    assert_int_equal(creak_report_rows(done.report), 30);
    assert_int_equal(creak_report_count(done.report, CREAK_COUNT_CHUNKS_NOT_READ), 6);
    assert_int_equal(creak_report_count(done.report, CREAK_COUNT_CHUNKS_PARTLY_READ), 6);
    reading_clear(&done);

    creak_scan_set(scan, CREAK_LIMIT, INT64_MAX);
    creak_scan_select(scan, "id");
    done = read_scan(scan);
    assert_null(done.error);
    assert_int_equal(creak_report_count(done.report, CREAK_COUNT_PAGES_VERIFIED), 6);
    assert_int_equal(creak_report_count(done.report, CREAK_COUNT_CHUNKS_NOT_READ), 15);
    reading_clear(&done);
    creak_scan_free(scan);
}

static void an_unreadable_column_leaves_the_others_readable(void **state) {
    (void)state;
    static const char *const paths[] = {
        "testdata/corrupt/codec-unknown.parquet",    "testdata/corrupt/column-encrypted.parquet",
        "testdata/corrupt/fixed-width-zero.parquet", "testdata/corrupt/time-unit-unknown.parquet",
        "testdata/corrupt/encoding-unknown.parquet", "testdata/corrupt/chunk-in-another-file.parquet"};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        creak_scan *scan = scan_with_option(paths[i], CREAK_SKIP, 35);
        creak_scan_select(scan, "category");
        expect_rows(scan, "{\"oak\"}\n");
    }
}

static void a_group_without_fields_needs_a_neighbour_for_its_lengths(void **state) {
    (void)state;
#define ONLY_LEAF "testdata/corrupt/only-leaf-unreadable.parquet"
    creak_scan *scan = scan_of_path(NULL, ONLY_LEAF);
    creak_scan_select(scan, "it.nothing");
    expect_error(error_of_scan(scan), FIXED_WIDTH_INVALID,
                 "[" ONLY_LEAF ": column 'it.code'] FIXED_LEN_BYTE_ARRAY has width 0, and needs at least 1");
}

#define EXPECT_REFUSED(call, reason, message)               \
    do {                                                    \
        creak_scan *scan = scan_of_path(NULL, TRIPS);       \
        call;                                               \
        expect_error(error_of_scan(scan), reason, message); \
    } while (0)

static void wrong_settings_are_misuse(void **state) {
    (void)state;
    EXPECT_REFUSED(creak_scan_select(scan, NULL), BAD_ARGUMENT, "The column's path is NULL");
    EXPECT_REFUSED(creak_scan_set(scan, CREAK_STRINGS_DICTIONARY, 1), BAD_ARGUMENT, "No option has the number 2");
    EXPECT_REFUSED(creak_scan_add_file(scan, NULL), BAD_ARGUMENT, "The file is NULL");
    EXPECT_REFUSED(creak_scan_select_row_group(scan, -1), BAD_ARGUMENT, "The row group is -1, below 0");
    EXPECT_REFUSED(creak_scan_select_row_group(scan, 3), INDEX_OUT_OF_RANGE,
                   "[" TRIPS "] There is no row group 3: the file has 3");
    EXPECT_REFUSED(creak_scan_select_split(scan, 0, -1), BAD_ARGUMENT,
                   "The split has offset 0 and length -1, and neither may be below 0");
    EXPECT_REFUSED(creak_scan_set(scan, 99, 0), BAD_ARGUMENT, "No option has the number 99");
    EXPECT_REFUSED(creak_scan_set(scan, CREAK_SALVAGE, 2), BAD_ARGUMENT, "CREAK_SALVAGE is 2, and must be from 0 to 1");
    EXPECT_REFUSED(creak_scan_select(scan, "fair"), UNKNOWN_COLUMN,
                   "[" TRIPS "] No column is named 'fair'; the nearest is 'fare'");
    expect_error(error_of_scan(creak_scan_new(NULL)), NO_FILES,
                 "There is no file to read: none was given, or the folder has none");
    expect_error(error_of_scan(NULL), BAD_ARGUMENT, "The scan is NULL");
}

static void a_failed_scan_keeps_its_first_error(void **state) {
    (void)state;
    creak_scan *scan = scan_with_option(TRIPS, 99, 0);
    creak_scan_add_path(scan, TRIPS);
    creak_scan_add_memory(scan, NULL, NULL, 1);
    creak_scan_select_row_group(scan, -1);
    creak_scan_select_split(scan, -1, -1);
    creak_scan_set(scan, 98, 0);
    assert_int_equal(creak_scan_select(scan, "id"), CREAK_UNKNOWN);
    assert_null(creak_scan_file_name(scan, 1));
    creak_file *file;
    expect_error(creak_file_open(scan, 0, &file), BAD_ARGUMENT, "No option has the number 99");
    expect_error(error_of_scan(scan), BAD_ARGUMENT, "No option has the number 99");
}

static void contexts_and_files_check_their_arguments(void **state) {
    (void)state;
    creak_context *context;
    expect_error(creak_context_new(1, NULL), BAD_ARGUMENT, "The result of creak_context_new is NULL");
    expect_error(creak_context_new(-1, &context), BAD_ARGUMENT,
                 "The number of threads is -1, and must be from 0 to 1024");
    expect_ok(creak_context_new(0, &context));
    creak_scan *scan = scan_of_path(context, TRIPS);
    creak_context_free(context);
    creak_file *file;
    expect_error(creak_file_open(scan, 0, NULL), BAD_ARGUMENT, "The result of creak_file_open is NULL");
    expect_error(creak_file_open(scan, 1, &file), INDEX_OUT_OF_RANGE, "There is no file 1: the scan has 1");
    expect_ok(error_of_scan(scan));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(row_groups_are_read_once_and_in_file_order),
        cmocka_unit_test(columns_come_in_the_order_asked_for_and_may_repeat),
        cmocka_unit_test(splits_that_tile_a_file_read_each_row_once),
        cmocka_unit_test(damage_outside_the_selection_is_not_met_and_is_counted_as_unread),
        cmocka_unit_test(an_unreadable_column_leaves_the_others_readable),
        cmocka_unit_test(a_group_without_fields_needs_a_neighbour_for_its_lengths),
        cmocka_unit_test(wrong_settings_are_misuse),
        cmocka_unit_test(a_failed_scan_keeps_its_first_error),
        cmocka_unit_test(contexts_and_files_check_their_arguments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
