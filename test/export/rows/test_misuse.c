#include "export/rows/opening.h"

#define NESTED "[testdata/rows/nested.parquet] "
#define FLAT "[testdata/rows/flat.parquet] "

enum { ID, POINT, GRID, BY_NAME };

static void an_unknown_column(void **state) {
    (void)state;
    creak_rows *rows = first_row_of("rows/nested");
    assert_int_equal(creak_rows_i64(rows, creak_rows_column(rows, "grit")), 0);
    expect_error(creak_rows_close(rows), UNKNOWN_COLUMN, NESTED "No column is named 'grit'; the nearest is 'grid'");

    rows = first_row_of("rows/nested");
    assert_int_equal(creak_rows_column(creak_rows_enter(rows, POINT), "id"), CREAK_UNKNOWN);
    expect_error(creak_rows_close(rows), UNKNOWN_COLUMN, NESTED "Column 'point' has no field named 'id'");
}

static void a_column_outside_the_projection(void **state) {
    (void)state;
    creak_scan *scan = scan_of_fixture("rows/nested");
    creak_scan_select(scan, "id");
    creak_rows *rows = rows_of_scan(scan);
    assert_int_equal(creak_rows_column(rows, "grid"), CREAK_UNKNOWN);
    assert_false(creak_rows_next(rows));
    expect_error(creak_rows_close(rows), COLUMN_NOT_PROJECTED,
                 NESTED "Column 'grid' is in the file, and the scan does not select it as a column of its own");
}

static void a_type_that_the_column_does_not_hold(void **state) {
    (void)state;
    creak_rows *rows = first_row_of("rows/flat");
    assert_int_equal(creak_rows_i64(rows, creak_rows_column(rows, "u64")), 0);
    expect_error(creak_rows_close(rows), WRONG_TYPE,
                 FLAT "creak_rows_i64 cannot read column 'u64', which holds UINT64");

    rows = first_row_of("rows/flat");
    assert_int_equal(creak_rows_decimal_i64(rows, creak_rows_column(rows, "huge")), 0);
    expect_error(creak_rows_close(rows), WRONG_TYPE,
                 FLAT "creak_rows_decimal_i64 reads up to 18 digits, and column 'huge' has 40");

    rows = first_row_of("rows/nested");
    assert_int_equal(creak_rows_length(rows, POINT), 0);
    expect_error(creak_rows_close(rows), WRONG_TYPE,
                 NESTED "creak_rows_length cannot read column 'point', which holds STRUCT");
}

static void a_getter_on_a_null(void **state) {
    (void)state;
    creak_rows *rows = first_row_of("rows/nested");
    creak_rows *map = creak_rows_enter(rows, BY_NAME);
    assert_true(creak_rows_next(map) && creak_rows_next(map));
    assert_int_equal(creak_rows_i64(map, 1), 0);
    expect_error(creak_rows_close(rows), NULL_VALUE,
                 NESTED "creak_rows_i64 was called on a null in column 'by_name.key_value.value'");

    rows = first_row_of("rows/nested");
    assert_true(creak_rows_next(rows));
    creak_rows *grid = creak_rows_enter(rows, GRID);
    assert_false(creak_rows_next(grid));
    assert_ptr_equal(creak_rows_error(grid), creak_rows_error(rows));
    expect_error(creak_rows_close(rows), NULL_VALUE, NESTED "creak_rows_enter was called on a null in column 'grid'");
}

static void an_index_out_of_range(void **state) {
    (void)state;
    creak_rows *rows = first_row_of("rows/nested");
    assert_false(creak_rows_is_null(rows, 6));
    expect_error(creak_rows_close(rows), INDEX_OUT_OF_RANGE, NESTED "Column 6 is out of range: the count is 6");

    rows = first_row_of("rows/nested");
    expect_text(creak_rows_json(rows, CREAK_UNKNOWN), "");
    expect_error(creak_rows_close(rows), INDEX_OUT_OF_RANGE, NESTED "Column -1 is out of range: the count is 6");
}

static void use_before_the_first(void **state) {
    (void)state;
    creak_rows *rows = rows_of_scan(scan_of_fixture("rows/nested"));
    assert_int_equal(creak_rows_i64(rows, ID), 0);
    expect_error(creak_rows_close(rows), BEFORE_FIRST, NESTED "creak_rows_i64 was called before the first row");

    rows = first_row_of("rows/nested");
    expect_text(creak_rows_json(creak_rows_enter(rows, GRID), CREAK_WHOLE_ROW), "");
    expect_error(creak_rows_close(rows), BEFORE_FIRST, NESTED "creak_rows_json was called before the first element");
}

static void use_past_the_last(void **state) {
    (void)state;
    creak_rows *rows = first_row_of("rows/nested");
    while (creak_rows_next(rows))
        assert_null(creak_rows_error(rows));
    assert_int_equal(creak_rows_i64(rows, ID), 0);
    expect_error(creak_rows_close(rows), PAST_LAST, NESTED "creak_rows_i64 was called after the last row");

    rows = first_row_of("rows/nested");
    creak_rows *map = creak_rows_enter(rows, BY_NAME);
    assert_true(creak_rows_next(map) && creak_rows_next(map) && !creak_rows_next(map));
    assert_int_equal(creak_rows_string(map, 0).size, 0);
    expect_error(creak_rows_close(rows), PAST_LAST, NESTED "creak_rows_string was called after the last element");
}

static void a_nested_call_on_a_flat_column(void **state) {
    (void)state;
    creak_rows *rows = first_row_of("rows/nested");
    assert_false(creak_rows_next(creak_rows_enter(creak_rows_enter(rows, ID), 0)));
    expect_error(creak_rows_close(rows), NOT_NESTED,
                 NESTED "creak_rows_enter needs a nested column, and 'id' holds INT32");
}

/* With one row to a batch, the arrays that the cursors stood in are gone. */
static void a_cursor_that_was_left_behind(void **state) {
    (void)state;
    creak_rows *rows = rows_with("rows/nested", CREAK_BATCH_ROWS, 1);
    assert_true(creak_rows_next(rows));
    creak_rows *label = creak_rows_enter(creak_rows_enter(rows, POINT), 1);
    assert_true(creak_rows_next(rows) && creak_rows_next(rows));
    assert_true(creak_rows_f64(creak_rows_enter(rows, POINT), 0) == 2);
    assert_int_equal(creak_rows_string(label, 0).size, 0);
    expect_error(creak_rows_close(rows), STALE_HANDLE,
                 NESTED "creak_rows_string was called on a cursor whose parent has moved on");

    rows = first_row_of("rows/nested");
    creak_rows *grid = creak_rows_enter(rows, GRID);
    assert_true(creak_rows_next(grid));
    creak_rows *line = creak_rows_enter(grid, 0);
    assert_ptr_equal(creak_rows_enter(rows, GRID), grid);
    assert_false(creak_rows_next(line));
    expect_error(creak_rows_close(rows), STALE_HANDLE,
                 NESTED "creak_rows_next was called on a cursor whose parent has moved on");
}

static void expect_nothing(creak_rows *rows, int32_t column) {
    int32_t nanos = 1;
    uint32_t days = 1;
    assert_false(creak_rows_next(rows) || creak_rows_is_null(rows, column) || creak_rows_bool(rows, column));
    assert_false(creak_rows_i64(rows, column) || creak_rows_u64(rows, column) || creak_rows_f64(rows, column) != 0);
    assert_false(creak_rows_bytes(rows, column).size || creak_rows_uuid(rows, column).size);
    assert_false(creak_rows_decimal(rows, column).size || creak_rows_decimal_i64(rows, column));
    assert_false(creak_rows_date(rows, column) || creak_rows_timestamp(rows, column, &nanos) || nanos);
    creak_rows_interval(rows, column, NULL, &days, NULL);
    assert_false(days || creak_rows_length(rows, column) || creak_rows_next(creak_rows_enter(rows, column)));
    assert_int_equal(creak_variant_tag(creak_rows_variant(rows, column)), CREAK_VARIANT_ABSENT);
    assert_int_equal(creak_rows_column(rows, "flag"), CREAK_UNKNOWN);
    expect_text(creak_rows_text(rows, column), "");
}

static void the_first_misuse_is_kept_and_reported(void **state) {
    (void)state;
    creak_rows *rows = first_row_of("rows/flat");
    assert_int_equal(creak_rows_column(rows, NULL), CREAK_UNKNOWN);
    for (int32_t column = -1; column < 30; column++)
        expect_nothing(rows, column);
    creak_report *report = creak_rows_report(rows);
    const char *message = FLAT "The name given to creak_rows_column is NULL";
    expect_borrowed_error(creak_report_error(report, 0), BAD_ARGUMENT, message);
    creak_report_free(report);
    expect_error(creak_rows_close(rows), BAD_ARGUMENT, message);
}

static void null_and_borrowed_handles(void **state) {
    (void)state;
    expect_nothing(NULL, 0);
    assert_null(creak_rows_error(NULL));
    assert_null(creak_rows_report(NULL));
    assert_null(creak_rows_schema(NULL));
    expect_error(creak_rows_close(NULL), BAD_ARGUMENT, "creak_rows_close was given NULL");
    expect_error(creak_rows_close(creak_rows_open(NULL)), BAD_ARGUMENT, "The scan is NULL");

    creak_rows *rows = first_row_of("rows/nested");
    expect_error(creak_rows_close(creak_rows_enter(rows, GRID)), BAD_ARGUMENT,
                 "creak_rows_close was given an entered cursor");
    expect_ok(creak_rows_close(rows));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unknown_column),
        cmocka_unit_test(a_column_outside_the_projection),
        cmocka_unit_test(a_type_that_the_column_does_not_hold),
        cmocka_unit_test(a_getter_on_a_null),
        cmocka_unit_test(an_index_out_of_range),
        cmocka_unit_test(use_before_the_first),
        cmocka_unit_test(use_past_the_last),
        cmocka_unit_test(a_nested_call_on_a_flat_column),
        cmocka_unit_test(a_cursor_that_was_left_behind),
        cmocka_unit_test(the_first_misuse_is_kept_and_reported),
        cmocka_unit_test(null_and_borrowed_handles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
