/* Literals at and between the values of each type. testdata/make/fixtures/filters.py lists what the columns hold. */
#include "support/expect.h"
#include "support/filtering.h"

#include <stdio.h>
#include <stdlib.h>

#define ALL_I8 "-128|-127|0|1|2|3|63|64|100|126|127"

/* The filter is the column's name and `rest`. */
static void expect_kept_of(const char *file, const char *column, const char *rest, const char *values) {
    char expression[256];
    snprintf(expression, sizeof expression, "%s %s", column, rest);
    expect_values(read_where(file, column, expression), values, expression);
}

static void expect_kept(const char *column, const char *rest, const char *values) {
    expect_kept_of("pyarrow", column, rest, values);
}

static void integers_are_compared_exactly(void **state) {
    (void)state;
    expect_kept("i8", "BETWEEN 0.5 AND 2.5", "1|2");
    expect_kept("i8", "= 2.5", NULL);
    expect_kept("i8", "!= 2.5", ALL_I8);
    expect_kept("i8", "IN (0.2e1, 300e-2, 1E+2, -0.0, 256)", "0|2|3|100");
    expect_kept("i8", "< -127.5", "-128");
    expect_kept("i8", "BETWEEN -1e-999999999999999999999 AND 1e-9", "0");
    expect_kept("i8", "BETWEEN -1e30 AND 1e999999999999999999999", ALL_I8);
    expect_kept("i8", "BETWEEN -inf AND Infinity", ALL_I8);
    expect_kept("i8", "= 0e999999999999999999999", "0");
    expect_kept("i8", "<= NaN", NULL);
    expect_kept("i8", "!= NaN", ALL_I8);
    expect_kept("i64", "> 9223372036854775806.5", "9223372036854775807");
    expect_kept("i64", "<= -9223372036854775808", "-9223372036854775808");
    expect_kept("i64", "> 9223372036854775807", NULL);
    expect_kept("u32", ">= 2147483648", "2147483648|4294967294|4294967295");
    expect_kept("u64", "IN (-1, 9223372036854775808, 18446744073709551616)", "9223372036854775808");
    expect_kept("u64", "> 18446744073709551614", "18446744073709551615");
    expect_kept("u64", "BETWEEN -5 AND 0", "0");
}

static void decimals_are_compared_at_any_scale(void **state) {
    (void)state;
    expect_kept("d9", "IN (2.5, 1.275, -1.2800000)", "2.50|-1.28");
    expect_kept("d9", "BETWEEN -0.011 AND 0.009", "-0.01|0.00");
    expect_kept("d18", "> 999999999999999998.9", "999999999999999999");
    expect_kept("d38", "BETWEEN 922337203.68547758071 AND 1e9", "922337203.6854775808");
    expect_kept("d38", "= -922337203.6854775808", "-922337203.6854775808");
    expect_kept("d76", "= 25e-39", "0.0000000000000000000000000000000000000250");
    expect_kept("d76", "BETWEEN -1e50 AND -9e35",
                "-999999999999999999999999999999999999.9999999999999999999999999999999999999999");
    expect_kept_of("shapes", "price", "= -1.5", "-1.5");
}

static void a_float_literal_is_the_nearest_of_that_width(void **state) {
    (void)state;
    static const char *const columns[] = {"f16", "f32", "f64"};
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        expect_kept(columns[i], "IN (0.1, -0.1, 1)", "0.1|-0.1|1.0");
        expect_kept(columns[i], "= 0", "0.0|-0.0");
        expect_kept(columns[i], "= -0.0", "0.0|-0.0");
        expect_kept(columns[i], "BETWEEN 1e-400 AND 1", "0.1|1.0");
        expect_kept(columns[i], "BETWEEN -1 AND -1e-400", "-0.1");
        expect_kept(columns[i], "> 1e400", "Infinity");
        expect_kept(columns[i], "< -1e400", "-Infinity");
        expect_kept(columns[i], "IN (1e400, -1e400)", NULL);
        expect_kept(columns[i], "IN ('inf', -Infinity)", "Infinity|-Infinity");
    }
    expect_kept("f16", "BETWEEN 65520 AND 1e5", NULL);
    expect_kept("f16", "IN (1.0004, 0.1001)", "1.0");
}

static void nan_equals_itself_and_is_otherwise_unordered(void **state) {
    (void)state;
    expect_kept("f64", "= NaN", "NaN");
    expect_kept("f64", ">= 'nan'", "NaN");
    expect_kept("f64", "< NaN", NULL);
    expect_kept("f64", "> 1", "65504.0|Infinity");
    expect_kept("f64", "NOT BETWEEN -inf AND inf", "NaN");
    expect_kept("f64", "NOT IN (0, 0.1, -0.1, 1, -2.5, 65504)", "NaN|Infinity|-Infinity");
}

static void times_are_compared_in_any_unit_and_zone(void **state) {
    (void)state;
    expect_kept("date", "IN ('2000-02-29', DATE '0001-01-01', '1969-12-31 00:00', '1970-01-01 00:01')",
                "2000-02-29|0001-01-01|1969-12-31");
    expect_kept("date", "BETWEEN '2024-02-29 00:00:01' AND '+10000-01-01'", "2024-03-01|9999-12-31");
    expect_kept("date", "BETWEEN '-0004-02-29' AND '1969-12-30 23:00'", "0001-01-01");
    expect_kept("utc_ms", "= '2024-02-29T01:30:00+01:30'", "2024-02-29T00:00:00Z");
    expect_kept("utc_ms", "= TIMESTAMPTZ '2024-02-28 19:00 -05'", "2024-02-29T00:00:00Z");
    expect_kept("utc_ms", "= '2024-02-28 24:00:00 UTC'", "2024-02-29T00:00:00Z");
    expect_kept("utc_ms", "> '2024-02-29 00:00:00.0005Z'", "2024-02-29T00:00:00.001Z");
    expect_kept("utc_ms", "BETWEEN '1969-12-31 23:59:59.9991' AND '1970-01-01'", "1970-01-01T00:00:00Z");
    expect_kept("local_us", "= TIMESTAMP '2024-02-29 02:00:00.000001+0200'", "2024-02-29T00:00:00.000001");
    expect_kept("utc_ns", "BETWEEN '0001-01-01' AND '1960-01-01'", "1938-04-24T22:13:20Z");
    expect_kept("time_ms", "> '23:59:59.9985'", "23:59:59.999");
    expect_kept("time_ns", "IN (TIME '12:00', '23:00:01-01')", "12:00:00|00:00:01");
}

static void int96_is_compared_as_it_is_delivered(void **state) {
    (void)state;
    creak_scan *scan = filter_scan("int96", "utc_ns");
    creak_scan_set(scan, CREAK_INT96_MICROS, 1);
    creak_scan_where(scan, "utc_ns > '2024-02-29'");
    kept in_micros = read_kept(scan);
    expect_values(in_micros, NULL, "microseconds");
    assert_int_equal(in_micros.rows_pruned, 120);
    scan = filter_scan("int96", "utc_ns");
    creak_scan_where(scan, "utc_ns > '2024-02-29'");
    expect_values(read_kept(scan), "2024-02-29T00:00:00.000000001", "nanoseconds");
}

static void bytes_are_compared_unsigned(void **state) {
    (void)state;
    expect_kept("text", "IN ('', 'a''b', X'7A')", "|a'b|z");
    expect_kept("text", "> 'z'", "é|日本");
    expect_kept("text", "= 'longer than a view holds'", "longer than a view holds");
    expect_kept("bytes", "BETWEEN X'' AND X'00'", "0x|0x00");
    expect_kept("bytes", "> X'7f'", "0x80|0xffff");
    expect_kept("fixed", "BETWEEN 'a' AND X'80'", "0x6162");
    expect_kept("uuid", "IN ('ABABABAB-abab-abab-abab-abababababab', UUID '01010101010101010101010101010101')",
                "abababab-abab-abab-abab-abababababab|01010101-0101-0101-0101-010101010101");
    expect_kept("flag", "", "true");
    expect_kept("flag", "< TRUE", "false");
}

static void null_is_unknown(void **state) {
    (void)state;
    expect_kept("s.x", "IS NULL", "NULL");
    expect_kept("s.x", "= 1 AND NOT s.x = 1", NULL);
    expect_kept("s.x", "NOT BETWEEN 1 AND 100", "0");
    expect_kept("s.x", "= 2 OR NOT \"s\".\"x\" IS NOT NULL", "2|NULL");
    expect_values(read_where("pyarrow", "s", "s IS NOT NULL AND s.x IS NULL"), "{\"x\":null}", "a struct");
    expect_values(read_where("shapes", "id", "tags IS NULL OR span IS NOT NULL"), "0|2", "a list");
    expect_values(read_where("shapes", "id", "nothing IS NULL"), "0|1|2", "a column of nulls");
    expect_values(read_where("shapes", "id", "nothing != 1 OR nothing = 'a'"), NULL, "a column of nulls");
}

static void a_long_list_is_one_set(void **state) {
    (void)state;
    text list = {0};
    text_add(&list, "i32 IN (2147483647");
    for (int i = 0; i < 20000; i++)
        text_format(&list, ",%d", i * 7919 % 20000 * 2 + 100);
    text_add(&list, ")");
    expect_values(read_where("pyarrow", "i32", list.data), "100|2147483647", "a long list");
    free(list.data);
}

static void expect_wrong_type(const char *file, const char *expression, const char *rest) {
    char message[512];
    snprintf(message, sizeof message, "[testdata/filters/%s.parquet] The filter %s", file, rest);
    expect_error(read_where(file, *file == 's' ? "id" : "row", expression).error, WRONG_TYPE, message);
}

static void a_literal_must_fit_its_column(void **state) {
    (void)state;
    expect_wrong_type("pyarrow", "i64 = '5'",
                      "compares column 'i64', which is INT64, with the string '5'; it needs a number");
    expect_wrong_type("pyarrow", "i32",
                      "compares column 'i32', which is INT32, with the boolean TRUE; it needs a number");
    expect_wrong_type("pyarrow", "f32 = X'00'", "compares column 'f32', which is FLOAT, with bytes; it needs a number");
    expect_wrong_type("pyarrow", "flag = 1",
                      "compares column 'flag', which is BOOLEAN, with the number 1; it needs TRUE or FALSE");
    expect_wrong_type("pyarrow", "text IN ('a', 1.5)",
                      "compares column 'text', which is STRING, with the number 1.5; it needs a string or bytes");
    expect_wrong_type(
        "pyarrow", "uuid = 'a'",
        "compares column 'uuid', which is UUID, with the string 'a'; it needs a UUID of 32 hexadecimal digits");
    expect_wrong_type(
        "pyarrow", "date = '2023-13-01'",
        "compares column 'date', which is DATE, with the string '2023-13-01'; it needs a date or timestamp "
        "such as '2024-01-31' or '2024-01-31 23:59:59.999+01:00'");
    expect_wrong_type(
        "pyarrow", "time_ms = DATE '2024-01-01'",
        "compares column 'time_ms', which is TIME(MILLIS,local), with the date or timestamp '2024-01-01'; it "
        "needs a time such as '23:59:59.999'");
    expect_wrong_type("shapes", "span = 1",
                      "compares column 'span', which is INTERVAL, with the number 1; it needs IS NULL or IS NOT NULL");
    expect_wrong_type("shapes", "tags = 1",
                      "compares column 'tags', which is nested, with the number 1; it needs IS NULL or IS NOT NULL");
    expect_wrong_type(
        "shapes", "tags.list.element = 1",
        "names column 'tags.list.element', which is inside a list or map and so does not have one value per row");
    expect_error(read_where("shapes", "id", "id = 1 OR (prize = 1 AND id = 2)").error, UNKNOWN_COLUMN,
                 "[testdata/filters/shapes.parquet] No column is named 'prize'; the nearest is 'price'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_are_compared_exactly),
        cmocka_unit_test(decimals_are_compared_at_any_scale),
        cmocka_unit_test(a_float_literal_is_the_nearest_of_that_width),
        cmocka_unit_test(nan_equals_itself_and_is_otherwise_unordered),
        cmocka_unit_test(times_are_compared_in_any_unit_and_zone),
        cmocka_unit_test(int96_is_compared_as_it_is_delivered),
        cmocka_unit_test(bytes_are_compared_unsigned),
        cmocka_unit_test(null_is_unknown),
        cmocka_unit_test(a_long_list_is_one_set),
        cmocka_unit_test(a_literal_must_fit_its_column),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
