#include "export/rows/opening.h"

#include <math.h>

#define COLUMN(name) rows, creak_rows_column(rows, name)

static void numbers_widen(void **state) {
    (void)state;
    creak_rows *rows = first_row_of("rows/flat");
    assert_true(creak_rows_bool(COLUMN("flag")));
    assert_int_equal(creak_rows_i64(COLUMN("i8")), INT8_MIN);
    assert_int_equal(creak_rows_i64(COLUMN("i16")), INT16_MIN);
    assert_int_equal(creak_rows_i64(COLUMN("i32")), INT32_MIN);
    assert_int_equal(creak_rows_i64(COLUMN("i64")), INT64_MIN);
    assert_int_equal(creak_rows_i64(COLUMN("u8")), UINT8_MAX);
    assert_int_equal(creak_rows_i64(COLUMN("u32")), UINT32_MAX);
    assert_int_equal(creak_rows_u64(COLUMN("u16")), UINT16_MAX);
    assert_int_equal(creak_rows_u64(COLUMN("u64")), UINT64_MAX);
    assert_true(creak_rows_f64(COLUMN("f16")) == -1.5);
    assert_true(creak_rows_f64(COLUMN("f32")) == 0.1F);
    assert_true(creak_rows_f64(COLUMN("f64")) == -INFINITY);
    expect_ok(creak_rows_close(rows));
}

static void logical_values_have_getters(void **state) {
    (void)state;
    creak_rows *rows = first_row_of("rows/flat");
    assert_int_equal(creak_rows_decimal_i64(COLUMN("price")), -5);
    expect_bytes(creak_rows_decimal(COLUMN("price")),
                 "\xfb\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff");
    assert_int_equal(creak_rows_decimal(COLUMN("huge")).size, 32);
    assert_int_equal(creak_rows_date(COLUMN("day")), -1);
    int32_t nanos;
    assert_int_equal(creak_rows_time(COLUMN("clock"), &nanos), 3723);
    assert_int_equal(nanos, 4000000);
    assert_int_equal(creak_rows_timestamp(COLUMN("instant"), &nanos), -1);
    assert_int_equal(nanos, 999999999);
    assert_int_equal(creak_rows_timestamp(COLUMN("legacy"), NULL), 86400);
    uint32_t months, days, millis;
    creak_rows_interval(COLUMN("span"), &months, NULL, &millis);
    creak_rows_interval(COLUMN("span"), NULL, &days, NULL);
    assert_true(months == 1 && days == 2 && millis == 3004);
    expect_bytes(creak_rows_bytes(COLUMN("blob")), "\0\xff");
    expect_bytes(creak_rows_bytes(COLUMN("code")), "abc");
    expect_bytes(creak_rows_uuid(COLUMN("key")), "\0\1\2\3\4\5\6\7\10\11\12\13\14\15\16\17");
    assert_true(creak_rows_is_null(COLUMN("nothing")));
    assert_false(creak_rows_is_null(COLUMN("key")));
    expect_ok(creak_rows_close(rows));
}

static void flat_values_print_in_every_layout(void **state) {
    (void)state;
    for (int layout = CREAK_STRINGS_OFFSETS; layout <= CREAK_STRINGS_DICTIONARY; layout++) {
        creak_rows *rows = rows_with("rows/flat", CREAK_STRINGS, layout);
        assert_true(creak_rows_next(rows));
        expect_bytes(creak_rows_string(COLUMN("text")), "a \"long\"\n\x1b text, é");
        expect_text(creak_rows_json(rows, CREAK_WHOLE_ROW),
                    "{\"flag\":true,\"i8\":-128,\"i16\":-32768,\"i32\":-2147483648,\"i64\":-9223372036854775808,"
                    "\"u8\":255,\"u16\":65535,\"u32\":4294967295,\"u64\":18446744073709551615,\"f16\":-1.5,\"f32\":0.1,"
                    "\"f64\":\"-Infinity\",\"price\":-0.05,\"huge\":100000000000000000000000000000000000000.0,"
                    "\"day\":\"1969-12-31\",\"clock\":\"01:02:03.004\",\"instant\":\"1969-12-31T23:59:59.999999999Z\","
                    "\"legacy\":\"1970-01-02T00:00:00.000001\",\"span\":\"P1M2DT3.004S\","
                    "\"text\":\"a \\\"long\\\"\\n\\u001b text, é\",\"blob\":\"0x00ff\",\"code\":\"0x616263\","
                    "\"key\":\"00010203-0405-0607-0809-0a0b0c0d0e0f\",\"nothing\":null}");
        assert_true(creak_rows_next(rows));
        for (int32_t i = 0; i < creak_field_child_count(creak_rows_schema(rows)); i++) {
            assert_true(creak_rows_is_null(rows, i));
            expect_text(creak_rows_text(rows, i), "");
            expect_text(creak_rows_json(rows, i), "null");
        }
        expect_ok(creak_rows_close(rows));
    }
}

static void texts_last_for_the_whole_row(void **state) {
    (void)state;
    creak_rows *rows = first_row_of("rows/flat");
    creak_bytes day = creak_rows_text(COLUMN("day"));
    creak_bytes string = creak_rows_text(COLUMN("text"));
    for (int i = 0; i < 100; i++)
        expect_text(creak_rows_text(COLUMN("f64")), "-Infinity");
    expect_text(day, "1969-12-31");
    expect_text(string, "a \"long\"\n\x1b text, é");
    expect_ok(creak_rows_close(rows));
}

static void nested_values_print_at_any_batch_size(void **state) {
    (void)state;
    static const char *const expected[] = {
        ("{\"id\":1,\"point\":{\"x\":0.5,\"label\":{\"text\":\"here\"}},\"grid\":[[1,null],null,[],[4]],"
         "\"by_name\":{\"q\\\"\":1,\"r\":null},\"by_day\":{\"1970-01-01\":true},"
         "\"by_pair\":[{\"key\":{\"a\":1,\"b\":2},\"value\":\"c\"}]}"),
        "{\"id\":2,\"point\":null,\"grid\":null,\"by_name\":null,\"by_day\":null,\"by_pair\":null}",
        "{\"id\":3,\"point\":{\"x\":2.0,\"label\":null},\"grid\":[],\"by_name\":{},\"by_day\":{},\"by_pair\":[]}",
        "{\"id\":4,\"point\":null,\"grid\":[[5]],\"by_name\":null,\"by_day\":null,\"by_pair\":null}",
        NULL,
    };
    for (int size = 1; size <= 4; size++)
        expect_json_rows(rows_with("rows/nested", CREAK_BATCH_ROWS, size), expected);
}

static void a_struct_is_entered_on_its_fields(void **state) {
    (void)state;
    creak_rows *rows = first_row_of("rows/nested");
    creak_rows *point = creak_rows_enter(COLUMN("point"));
    assert_string_equal(creak_field_name(creak_rows_schema(point)), "point");
    assert_true(creak_rows_f64(point, creak_rows_column(point, "x")) == 0.5);
    creak_rows *label = creak_rows_enter(point, 1);
    assert_true(creak_rows_next(point));
    expect_bytes(creak_rows_string(label, 0), "here");
    expect_text(creak_rows_text(point, 1), "{\"text\":\"here\"}");
    assert_false(creak_rows_next(point));
    expect_ok(creak_rows_close(rows));
}

static void lists_and_maps_are_walked(void **state) {
    (void)state;
    creak_rows *rows = first_row_of("rows/nested");
    creak_rows *map = creak_rows_enter(COLUMN("by_name"));
    assert_int_equal(creak_rows_length(COLUMN("by_name")), 2);
    assert_true(creak_rows_next(map));
    expect_bytes(creak_rows_string(map, 0), "q\"");
    assert_int_equal(creak_rows_i64(map, creak_rows_column(map, "value")), 1);
    assert_true(creak_rows_next(map));
    assert_true(creak_rows_next(creak_rows_enter(COLUMN("by_name"))));
    expect_text(creak_rows_json(map, CREAK_WHOLE_ROW), "{\"key\":\"q\\\"\",\"value\":1}");

    int64_t digits = 0;
    do {
        if (creak_rows_is_null(COLUMN("grid")))
            continue;
        for (creak_rows *grid = creak_rows_enter(COLUMN("grid")); creak_rows_next(grid);) {
            if (creak_rows_is_null(grid, 0))
                continue;
            for (creak_rows *line = creak_rows_enter(grid, 0); creak_rows_next(line);)
                digits = 10 * digits + (creak_rows_is_null(line, 0) ? 0 : creak_rows_i64(line, 0));
        }
    } while (creak_rows_next(rows));
    assert_int_equal(digits, 1045);
    assert_false(creak_rows_next(rows));
    expect_ok(creak_rows_close(rows));
}

static void a_column_is_found_by_any_spelling(void **state) {
    (void)state;
    creak_scan *scan = scan_of_fixture("rows/nested");
    creak_scan_select(scan, "id");
    creak_scan_select(scan, "point.x");
    creak_scan_select(scan, "by_name.key");
    creak_rows *rows = rows_of_scan(scan);
    assert_int_equal(creak_rows_column(rows, "\"id\""), 0);
    assert_int_equal(creak_rows_column(rows, "point.x"), 1);
    assert_int_equal(creak_rows_column(rows, "point.\"x\""), 1);
    assert_int_equal(creak_rows_column(rows, "by_name.key_value.key"), 2);
    expect_ok(creak_rows_close(rows));
}

static int64_t count_rows(creak_rows *rows) {
    int64_t count = 0;
    while (creak_rows_next(rows))
        count++;
    return count;
}

static void a_damaged_page_stops_the_read_or_is_salvaged(void **state) {
    (void)state;
    for (int salvage = 0; salvage <= 1; salvage++) {
        creak_rows *rows = rows_with("corrupt/flipped-bit", CREAK_SALVAGE, salvage);
        int64_t count = count_rows(rows);
        assert_in_range(count, salvage ? 50 : 20, salvage ? 50 : 30);
        assert_int_equal(creak_error_reason(creak_rows_error(rows)), salvage ? 0 : CREAK_REASON_CRC_MISMATCH);
        creak_report *report = creak_rows_report(rows);
        assert_int_equal(creak_report_rows(report), count);
        assert_int_equal(creak_error_reason(creak_report_error(report, 0)), CREAK_REASON_CRC_MISMATCH);
        assert_null(creak_report_error(report, 1));
        creak_report_free(report);
        creak_error *error = creak_rows_close(rows);
        assert_int_equal(creak_error_reason(error), CREAK_REASON_CRC_MISMATCH);
        creak_error_free(error);
    }
}

static void the_report_counts_the_rows_that_were_reached(void **state) {
    (void)state;
    creak_rows *rows = first_row_of("rows/nested");
    creak_report *report = creak_rows_report(creak_rows_enter(rows, 1));
    assert_int_equal(creak_report_rows(report), 1);
    assert_null(creak_report_error(report, 0));
    creak_report_free(report);
    expect_ok(creak_rows_close(rows));
}

static void a_reader_that_did_not_open_has_a_report(void **state) {
    (void)state;
    creak_rows *rows = rows_of_scan(scan_of_fixture("rows/absent"));
    assert_null(creak_rows_schema(rows));
    assert_int_equal(creak_rows_column(rows, "id"), CREAK_UNKNOWN);
    assert_false(creak_rows_next(rows));
    creak_report *report = creak_rows_report(rows);
    assert_string_equal(creak_report_file(report), "testdata/rows/absent.parquet");
    assert_int_equal(creak_report_count(report, CREAK_COUNT_FILES_NOT_READ), 1);
    creak_error *error = creak_rows_close(rows);
    assert_int_equal(creak_error_reason(error), CREAK_REASON_OPEN_FAILED);
    assert_ptr_equal(creak_report_error(report, 0), error);
    creak_error_free(error);
    creak_report_free(report);
}

static void a_decimal_is_never_cut_to_fit(void **state) {
    (void)state;
    creak_rows *rows = first_row_of("rows/decimal-past-precision");
    expect_text(creak_rows_text(rows, 0), "18446744073709551616");
    assert_int_equal(creak_rows_decimal_i64(rows, 0), 0);
    expect_error(
        creak_rows_close(rows), VALUE_OUT_OF_RANGE,
        "[testdata/rows/decimal-past-precision.parquet: row group 0, column 'price'] A decimal does not fit 64 "
        "bits, though its precision is 5");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_widen),
        cmocka_unit_test(logical_values_have_getters),
        cmocka_unit_test(flat_values_print_in_every_layout),
        cmocka_unit_test(texts_last_for_the_whole_row),
        cmocka_unit_test(nested_values_print_at_any_batch_size),
        cmocka_unit_test(a_struct_is_entered_on_its_fields),
        cmocka_unit_test(lists_and_maps_are_walked),
        cmocka_unit_test(a_column_is_found_by_any_spelling),
        cmocka_unit_test(a_damaged_page_stops_the_read_or_is_salvaged),
        cmocka_unit_test(the_report_counts_the_rows_that_were_reached),
        cmocka_unit_test(a_reader_that_did_not_open_has_a_report),
        cmocka_unit_test(a_decimal_is_never_cut_to_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
