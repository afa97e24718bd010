#include "export/rows/opening.h"

#define NESTED "[testdata/rows/nested.parquet] "

enum { ID, POINT, GRID, BY_NAME };

static creak_batches *batches_with(const char *name, int32_t option, int64_t value) {
    creak_scan *scan = scan_of_fixture(name);
    creak_scan_set(scan, option, value);
    creak_batches *batches = creak_batches_open(scan);
    creak_scan_free(scan);
    return batches;
}

static creak_batches *first_batch(int64_t strings) {
    creak_batches *batches = batches_with("rows/nested", CREAK_STRINGS, strings);
    assert_true(creak_batches_next(batches));
    return batches;
}

static int32_t key_column(creak_batches *batches) {
    return creak_batches_child(batches, creak_batches_child(batches, BY_NAME, 0), 0);
}

static void batches_know_where_they_come_from(void **state) {
    (void)state;
    creak_batches *batches = batches_with("sound/trips", CREAK_BATCH_ROWS, 15);
    int32_t id = creak_batches_column(batches, "id");
    assert_string_equal(creak_field_name(creak_field_child(creak_batches_schema(batches), id)), "id");
    int64_t seen = 0;
    while (creak_batches_next(batches)) {
        assert_string_equal(creak_batches_file(batches), "testdata/sound/trips.parquet");
        assert_int_equal(creak_batches_row_group(batches), seen / 20);
        assert_in_range(creak_batches_rows(batches), 1, 15);
        assert_null(creak_batches_validity(batches, id));
        const int64_t *ids = creak_batches_values(batches, id, CREAK_TYPE_INT64);
        for (int64_t i = 0; i < creak_batches_rows(batches); i++)
            assert_int_equal(ids[i], ++seen);
    }
    assert_int_equal(seen, 60);
    assert_false(creak_batches_next(batches));
    creak_report *report = creak_batches_report(batches);
    assert_int_equal(creak_report_rows(report), 60);
    creak_report_free(report);
    assert_null(creak_batches_error(batches));
    expect_ok(creak_batches_close(batches));
}

static void nested_columns_have_indices_too(void **state) {
    (void)state;
    creak_batches *batches = batches_with("rows/nested", CREAK_BATCH_ROWS, 4);
    int32_t line = creak_batches_child(batches, GRID, 0);
    int32_t cell = creak_batches_child(batches, line, 0);
    assert_true(creak_batches_next(batches));
    assert_memory_equal(creak_batches_offsets(batches, GRID), ((int32_t[]){0, 4, 4, 4, 5}), 5 * sizeof(int32_t));
    assert_memory_equal(creak_batches_offsets(batches, line), ((int32_t[]){0, 2, 2, 2, 3, 4}), 6 * sizeof(int32_t));
    assert_int_equal(creak_batches_length(batches, line), 5);
    assert_int_equal(creak_batches_null_count(batches, cell), 1);
    assert_int_equal(*creak_batches_validity(batches, cell) & 0xf, 0xd);
    assert_memory_equal(creak_batches_values(batches, cell, CREAK_TYPE_INT32), ((int32_t[]){1, 0, 4, 5}), 16);
    assert_memory_equal(creak_batches_values(batches, key_column(batches), CREAK_TYPE_STRING), "q\"r", 3);
    assert_int_equal(creak_batches_offsets(batches, key_column(batches))[1], 2);
    expect_ok(creak_batches_close(batches));
}

static void strings_are_read_in_any_layout(void **state) {
    (void)state;
    for (int layout = CREAK_STRINGS_VIEW; layout <= CREAK_STRINGS_DICTIONARY; layout++) {
        creak_batches *batches = first_batch(layout);
        expect_bytes(creak_batches_bytes(batches, key_column(batches), 1), "r");
        assert_null(creak_batches_values(batches, key_column(batches), CREAK_TYPE_STRING));
        expect_error(creak_batches_close(batches), WRONG_TYPE,
                     NESTED "creak_batches_values reads the strings of column 'by_name.key_value.key' only under "
                            "CREAK_STRINGS_OFFSETS");
    }
}

static void an_export_outlives_its_reader(void **state) {
    (void)state;
    creak_batches *batches = batches_with("rows/nested", CREAK_BATCH_ROWS, 4);
    struct ArrowSchema schema;
    struct ArrowArray array;
    assert_true(creak_batches_export(batches, &schema, NULL));
    assert_true(creak_batches_next(batches));
    assert_true(creak_batches_export(batches, NULL, &array));
    assert_ptr_equal(array.children[ID]->buffers[1], creak_batches_values(batches, ID, CREAK_TYPE_INT32));
    expect_ok(creak_batches_close(batches));
    assert_string_equal(schema.children[GRID]->format, "+l");
    assert_int_equal(array.length, 4);
    assert_int_equal(((const int32_t *)array.children[ID]->buffers[1])[3], 4);
    schema.release(&schema);
    array.release(&array);
}

static void use_outside_the_batches(void **state) {
    (void)state;
    creak_batches *batches = batches_with("rows/nested", CREAK_BATCH_ROWS, 4);
    struct ArrowSchema schema;
    struct ArrowArray array;
    assert_false(creak_batches_export(batches, &schema, &array));
    assert_true(!schema.release && !array.release && !creak_batches_next(batches));
    expect_error(creak_batches_close(batches), BEFORE_FIRST,
                 NESTED "creak_batches_export was called before the first batch");

    batches = first_batch(CREAK_STRINGS_OFFSETS);
    assert_false(creak_batches_next(batches));
    assert_null(creak_batches_values(batches, ID, CREAK_TYPE_INT32));
    expect_error(creak_batches_close(batches), PAST_LAST,
                 NESTED "creak_batches_values was called after the last batch");
}

#define expect_misuse(call, reason, message)                                \
    do {                                                                    \
        creak_batches *batches = first_batch(CREAK_STRINGS_OFFSETS);        \
        assert_false(call);                                                 \
        assert_false(creak_batches_rows(batches));                          \
        expect_error(creak_batches_close(batches), reason, NESTED message); \
    } while (0)

static void wrong_calls_give_nothing(void **state) {
    (void)state;
    expect_misuse(creak_batches_column(batches, "ID") >= 0, UNKNOWN_COLUMN,
                  "No column is named 'ID'; the nearest is 'id'");
    expect_misuse(creak_batches_column(batches, "point.x") >= 0, COLUMN_NOT_PROJECTED,
                  "Column 'point.x' is in the file, and the scan does not select it as a column of its own");
    expect_misuse(creak_batches_values(batches, ID, CREAK_TYPE_INT64), WRONG_TYPE,
                  "creak_batches_values was asked for INT64, and column 'id' holds INT32");
    expect_misuse(creak_batches_values(batches, GRID, CREAK_TYPE_LIST), WRONG_TYPE,
                  "creak_batches_values cannot read column 'grid', which holds LIST");
    expect_misuse(creak_batches_values(batches, ID, 99), BAD_ARGUMENT, "No type has the number 99");
    expect_misuse(creak_batches_offsets(batches, POINT), WRONG_TYPE,
                  "creak_batches_offsets cannot read column 'point', which holds STRUCT");
    expect_misuse(creak_batches_offsets(batches, ID), NOT_NESTED,
                  "creak_batches_offsets needs a nested column, and 'id' holds INT32");
    expect_misuse(creak_batches_child(batches, ID, 0) >= 0, NOT_NESTED,
                  "creak_batches_child needs a nested column, and 'id' holds INT32");
    expect_misuse(creak_batches_child(batches, GRID, 1) >= 0, INDEX_OUT_OF_RANGE,
                  "Child 1 is out of range: the count is 1");
    expect_misuse(creak_batches_length(batches, 6), INDEX_OUT_OF_RANGE, "Column 6 is out of range: the count is 6");
    expect_misuse(creak_batches_bytes(batches, key_column(batches), 2).size, INDEX_OUT_OF_RANGE,
                  "Slot 2 is out of range: the count is 2");
    expect_misuse(
        creak_batches_bytes(batches, creak_batches_child(batches, creak_batches_child(batches, POINT, 1), 0), 1).size,
        NULL_VALUE, "creak_batches_bytes was called on a null in column 'point.label.text'");
}

static void null_handles(void **state) {
    (void)state;
    assert_false(creak_batches_next(NULL) || creak_batches_error(NULL) || creak_batches_report(NULL));
    assert_false(creak_batches_schema(NULL) || creak_batches_file(NULL) || creak_batches_row_group(NULL));
    assert_false(creak_batches_offsets(NULL, 0) || creak_batches_validity(NULL, 0) ||
                 creak_batches_null_count(NULL, 0));
    assert_false(creak_batches_export(NULL, NULL, NULL));
    assert_int_equal(creak_batches_column(NULL, "id"), CREAK_UNKNOWN);
    assert_int_equal(creak_batches_child(NULL, 0, 0), CREAK_UNKNOWN);
    expect_error(creak_batches_close(NULL), BAD_ARGUMENT, "creak_batches_close was given NULL");
    expect_error(creak_batches_close(creak_batches_open(NULL)), BAD_ARGUMENT, "The scan is NULL");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(batches_know_where_they_come_from),
        cmocka_unit_test(nested_columns_have_indices_too),
        cmocka_unit_test(strings_are_read_in_any_layout),
        cmocka_unit_test(an_export_outlives_its_reader),
        cmocka_unit_test(use_outside_the_batches),
        cmocka_unit_test(wrong_calls_give_nothing),
        cmocka_unit_test(null_handles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
