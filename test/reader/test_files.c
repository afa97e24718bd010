/* Reads of several files. */
#include "support/expect.h"
#include "support/reading.h"

#define TRIPS "testdata/sound/trips.parquet"
#define BOARDS "testdata/sound/boards-v1.parquet"
#define FLIPPED "testdata/corrupt/flipped-bit.parquet"
#define CUT "testdata/corrupt/magic-only.parquet"
#define NUMBERS "testdata/sound/empty-group.parquet"

#define SCAN_OF(...) scan_of_paths((const char *[]){__VA_ARGS__, NULL})

static creak_scan *scan_of_paths(const char *const *paths) {
    creak_scan *scan = creak_scan_new(NULL);
    for (; *paths; paths++)
        creak_scan_add_path(scan, *paths);
    creak_scan_select(scan, "id");
    return scan;
}

#define UNION_ADVICE "; CREAK_UNION reads both"

static void files_need_agree_only_on_what_is_read(void **state) {
    (void)state;
    creak_scan *scan = SCAN_OF(TRIPS, BOARDS);
    creak_scan_set(scan, CREAK_SKIP, 59);
    creak_scan_set(scan, CREAK_LIMIT, 2);
    expect_rows(scan, "{60}\n{100000}\n");

    scan = SCAN_OF(TRIPS, BOARDS);
    creak_scan_select(scan, "fare");
    expect_error(error_of_scan(scan), COLUMN_MISSING,
                 "[" BOARDS
                 ": column 'fare'] Field 'fare' is missing here, but optional DOUBLE in " TRIPS UNION_ADVICE);
    expect_error(error_of_scan(SCAN_OF(TRIPS, NUMBERS)), COLUMN_DIFFERS,
                 "[" NUMBERS
                 ": column 'id'] Field 'id' is required INT32 here, but required INT64 in " TRIPS UNION_ADVICE);
}

static void a_bad_file_stops_a_read_that_reaches_it(void **state) {
    (void)state;
    creak_scan *scan = SCAN_OF(TRIPS, CUT, TRIPS);
    reading done = read_scan(scan);
    assert_int_equal(creak_error_reason(done.error), CREAK_REASON_FILE_TRUNCATED);
    assert_string_equal(creak_error_file(done.error), CUT);
    assert_null(creak_report_file(done.report));
    assert_int_equal(creak_report_rows(done.report), 60);
    assert_int_equal(creak_report_count(done.report, CREAK_COUNT_FILES_NOT_READ), 2);
    reading_clear(&done);
    creak_scan_set(scan, CREAK_LIMIT, 60);
    expect_ok(error_of_scan(scan));
}

static void expect_loss(const reading *done, int64_t index, int32_t reason, const char *file, int64_t first_row,
                        int64_t rows) {
    const creak_error *error = reading_error(done, index);
    int64_t lost[] = {CREAK_UNKNOWN, CREAK_UNKNOWN};
    creak_error_lost_rows(error, &lost[0], &lost[1]);
    assert_int_equal(creak_error_reason(error), reason);
    assert_string_equal(creak_error_file(error), file);
    assert_int_equal(lost[0], first_row);
    assert_int_equal(lost[1], rows);
}

static void salvage_loses_a_bad_file_and_goes_on(void **state) {
    (void)state;
    creak_scan *scan = SCAN_OF(CUT, TRIPS, "testdata/absent", BOARDS, FLIPPED, TRIPS);
    creak_scan_select(scan, "fare");
    creak_scan_set(scan, CREAK_SALVAGE, 1);
    reading done = read_scan(scan);
    expect_loss(&done, 0, CREAK_REASON_FILE_TRUNCATED, CUT, CREAK_UNKNOWN, CREAK_UNKNOWN);
    expect_loss(&done, 1, CREAK_REASON_OPEN_FAILED, "testdata/absent", CREAK_UNKNOWN, CREAK_UNKNOWN);
    expect_loss(&done, 2, CREAK_REASON_COLUMN_MISSING, BOARDS, 0, 36);
    expect_loss(&done, 3, CREAK_REASON_CRC_MISMATCH, FLIPPED, 30, 10);
    assert_null(reading_error(&done, 4));
    assert_int_equal(creak_error_reason(done.error), CREAK_REASON_FILE_TRUNCATED);
    assert_int_equal(creak_report_rows(done.report), 60 + 50 + 60);
    assert_int_equal(creak_report_count(done.report, CREAK_COUNT_ROWS_LOST), 36 + 10);
    assert_int_equal(creak_report_count(done.report, CREAK_COUNT_FILES_NOT_READ), 2);
    reading_clear(&done);
    creak_scan_free(scan);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_need_agree_only_on_what_is_read),
        cmocka_unit_test(a_bad_file_stops_a_read_that_reaches_it),
        cmocka_unit_test(salvage_loses_a_bad_file_and_goes_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
