/* Filters that are built by calls, without text. */
#include "support/expect.h"
#include "support/filtering.h"

#include <math.h>

#define EXPECT_KEPT(call, column, values, ...)                \
    do {                                                      \
        creak_scan *scan = filter_scan("pyarrow", column);    \
        creak_scan_where_##call(scan, column, __VA_ARGS__);   \
        expect_values(read_kept(scan), values, #__VA_ARGS__); \
    } while (0)

#define EXPECT_MISUSE(call, message)                                          \
    do {                                                                      \
        creak_scan *scan = creak_scan_new(NULL);                              \
        call;                                                                 \
        expect_borrowed_error(creak_scan_error(scan), BAD_ARGUMENT, message); \
        creak_scan_free(scan);                                                \
    } while (0)

static void each_type_has_a_call(void **state) {
    (void)state;
    EXPECT_KEPT(i64, "i64", "-9223372036854775808", CREAK_EQ, INT64_MIN);
    EXPECT_KEPT(i64, "d9", "9999999.99", CREAK_GE, 2000000);
    EXPECT_KEPT(u64, "u64", "18446744073709551615", CREAK_GT, UINT64_MAX - 1);
    EXPECT_KEPT(f64, "f32", "0.1", CREAK_EQ, 0.1);
    EXPECT_KEPT(f64, "f32", "0.1", CREAK_EQ, 0.1F);
    EXPECT_KEPT(f64, "d9", "1.27", CREAK_EQ, 1.27);
    EXPECT_KEPT(f64, "u64", "9223372036854775808", CREAK_EQ, 0x1p63);
    EXPECT_KEPT(f64, "f64", "NaN", CREAK_EQ, NAN);
    EXPECT_KEPT(f64, "f64", "-Infinity", CREAK_LE, -INFINITY);
    EXPECT_KEPT(f64, "f64", "Infinity", CREAK_GT, 1e300);
    EXPECT_KEPT(decimal, "d9", "-2.50", CREAK_EQ, -25, 1);
    EXPECT_KEPT(decimal, "i8", "100", CREAK_EQ, 1, -2);
    EXPECT_KEPT(bool, "flag", "false", CREAK_NE, true);
    EXPECT_KEPT(string, "text", "", CREAK_LT, "a");
    EXPECT_KEPT(string, "date", "2024-02-29", CREAK_EQ, "2024-02-29");
    EXPECT_KEPT(bytes, "bytes", "0x", CREAK_EQ, NULL, 0);
    EXPECT_KEPT(bytes, "uuid", "00000000-0000-0000-0000-000000000000", CREAK_EQ, (const char[16]){0}, 16);
    EXPECT_KEPT(time, "utc_ns", "2024-02-29T00:00:00Z", CREAK_EQ, 1709164800, 0);
    EXPECT_KEPT(time, "date", "1969-12-31", CREAK_EQ, -86400000, 3);
    EXPECT_KEPT(time, "time_ms", "00:00:00", CREAK_LT, 1, 9);
    EXPECT_KEPT(null, "s.x", "NULL", true);
}

static void groups_nest_and_calls_are_anded(void **state) {
    (void)state;
    creak_scan *scan = filter_scan("pyarrow", "row");
    creak_scan_where(scan, "row < 9");
    creak_scan_where_begin(scan, CREAK_WHERE_NONE);
    creak_scan_where_i64(scan, "row", CREAK_EQ, 1);
    creak_scan_where(scan, "row = 2 OR row = 3");
    creak_scan_where_end(scan);
    creak_scan_where_begin(scan, CREAK_WHERE_ANY);
    creak_scan_where_i64(scan, "row", CREAK_GE, 8);
    creak_scan_where_begin(scan, CREAK_WHERE_ALL);
    creak_scan_where_null(scan, "s.x", false);
    creak_scan_where_i64(scan, "row", CREAK_LE, 4);
    creak_scan_where_end(scan);
    creak_scan_where_end(scan);
    expect_values(read_kept(scan), "4|8", "nested groups");
}

static void empty_groups_are_constants(void **state) {
    (void)state;
    for (int32_t group = CREAK_WHERE_ALL; group <= CREAK_WHERE_NONE; group++) {
        creak_scan *scan = filter_scan("shapes", "id");
        creak_scan_where_begin(scan, group);
        creak_scan_where_end(scan);
        expect_values(read_kept(scan), group == CREAK_WHERE_ANY ? NULL : "0|1|2", "an empty group");
    }
}

static void a_reader_keeps_the_filter_that_it_was_built_with(void **state) {
    (void)state;
    creak_scan *scan = filter_scan("shapes", "id");
    creak_scan_where(scan, "id > 0");
    creak_rows *earlier = creak_rows_open(scan);
    creak_scan_where(scan, "id > 1");
    expect_values(read_kept(scan), "2", "the later reader");
    assert_true(creak_rows_next(earlier));
    assert_int_equal(creak_rows_i64(earlier, 0), 1);
    expect_ok(creak_rows_close(earlier));
}

static void skip_comes_before_the_filter_and_limit_after(void **state) {
    (void)state;
    creak_scan *scan = filter_scan("pyarrow", "row");
    creak_scan_where(scan, "row IN (3, 44, 45, 46, 90, 91)");
    creak_scan_set(scan, CREAK_SKIP, 45);
    creak_scan_set(scan, CREAK_LIMIT, 3);
    expect_values(read_kept(scan), "45|46|90", "skip and limit");
}

static void begin_too_many(creak_scan *scan) {
    for (int i = 0; i < 101; i++)
        creak_scan_where_begin(scan, CREAK_WHERE_ANY);
}

static void wrong_calls_are_kept(void **state) {
    (void)state;
    EXPECT_MISUSE(creak_scan_where(scan, NULL), "The filter is NULL");
    EXPECT_MISUSE(creak_scan_where_null(scan, NULL, true), "The filter's column is NULL");
    EXPECT_MISUSE(creak_scan_where_i64(scan, "a", 7, 1),
                  "The comparison is 7, not one of CREAK_EQ (1) to CREAK_GE (6)");
    EXPECT_MISUSE(creak_scan_where_string(scan, "a", CREAK_EQ, NULL), "The value to compare column 'a' with is NULL");
    EXPECT_MISUSE(creak_scan_where_bytes(scan, "a", CREAK_EQ, NULL, 2), "The value to compare column 'a' with is NULL");
    EXPECT_MISUSE(creak_scan_where_time(scan, "a", CREAK_EQ, 1, 10), "The scale of a time is 10, not from 0 to 9");
    EXPECT_MISUSE(creak_scan_where_begin(scan, 0),
                  "The group is 0, not CREAK_WHERE_ALL, CREAK_WHERE_ANY or CREAK_WHERE_NONE");
    EXPECT_MISUSE(begin_too_many(scan), "The filter's groups nest more than 100 deep");
    EXPECT_MISUSE((creak_scan_where_end(scan), creak_scan_where(scan, "(")), "The filter has no group to end");
}

static void a_group_must_be_ended(void **state) {
    (void)state;
    creak_scan *scan = filter_scan("shapes", "id");
    creak_scan_where_begin(NULL, CREAK_WHERE_ANY);
    creak_scan_where_f64(NULL, "id", CREAK_EQ, 0.5);
    creak_scan_where_time(NULL, "id", CREAK_EQ, 1, 0);
    creak_scan_where_begin(scan, CREAK_WHERE_ANY);
    creak_scan_where_end(NULL);
    expect_error(read_kept(scan).error, BAD_ARGUMENT, "The filter lacks creak_scan_where_end for 1 of its groups");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_type_has_a_call),
        cmocka_unit_test(groups_nest_and_calls_are_anded),
        cmocka_unit_test(empty_groups_are_constants),
        cmocka_unit_test(a_reader_keeps_the_filter_that_it_was_built_with),
        cmocka_unit_test(skip_comes_before_the_filter_and_limit_after),
        cmocka_unit_test(wrong_calls_are_kept),
        cmocka_unit_test(a_group_must_be_ended),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
