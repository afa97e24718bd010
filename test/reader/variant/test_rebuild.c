#include "export/rows/opening.h"
#include "export/variant/store.h"

#include <stdlib.h>

static void shredded_objects_are_whole_again(void **state) {
    (void)state;
    static const char *const expected[] = {
        "{\"n\":0,\"v\":{\"at\":{\"zone\":\"x\"},\"id\":1,\"tags\":[\"a\",7,null]}}",
        "{\"n\":1,\"v\":{\"id\":\"two\",\"note\":\"n\",\"zone\":[true]}}",
        "{\"n\":2,\"v\":{\"id\":null,\"tags\":[]}}",
        "{\"n\":3,\"v\":{}}",
        "{\"n\":4,\"v\":\"no object\"}",
        "{\"n\":5,\"v\":null}",
        "{\"n\":6,\"v\":null}",
        NULL,
    };
    for (int layout = CREAK_STRINGS_OFFSETS; layout <= CREAK_STRINGS_DICTIONARY; layout++)
        expect_json_rows(rows_with("variant/shredded", CREAK_STRINGS, layout), expected);
    expect_json_rows(rows_with("variant/shredded", CREAK_STRINGS_AS_BINARY, 1), expected);
}

static void a_missing_value_is_a_variant_null_and_a_null_group_is_not(void **state) {
    (void)state;
    creak_rows *rows = rows_with("variant/shredded", CREAK_SKIP, 5);
    assert_true(creak_rows_next(rows));
    assert_int_equal(creak_variant_tag(creak_rows_variant(rows, 1)), CREAK_VARIANT_NULL);
    assert_true(creak_rows_is_null(creak_rows_enter(rows, 1), 1));
    assert_true(creak_rows_next(rows) && creak_rows_is_null(rows, 1));
    expect_ok(creak_rows_close(rows));
}

static void variants_nest_in_lists_maps_and_structs(void **state) {
    (void)state;
    static const char *const expected[] = {
        "{\"items\":[1,null,[2]],\"by_name\":{\"k\":{\"id\":3}},\"inner\":null}",
        "{\"items\":[],\"by_name\":null,\"inner\":{\"n\":4,\"v\":\"five\"}}",
        "{\"items\":[6],\"by_name\":{},\"inner\":{\"n\":7,\"v\":false}}",
        NULL,
    };
    expect_json_rows(rows_of_scan(scan_of_fixture("variant/nested")), expected);

    creak_rows *rows = first_row_of("variant/nested");
    creak_rows *map = creak_rows_enter(rows, 1);
    creak_rows *items = creak_rows_enter(rows, 0);
    assert_true(creak_rows_next(map) && creak_rows_next(items));
    creak_variant in_map = creak_rows_variant(map, 1);
    creak_variant first = creak_rows_variant(items, 0);
    assert_true(creak_rows_next(items) && creak_rows_next(items));
    expect_text(creak_variant_json(creak_rows_variant(items, 0)), "[2]");
    assert_int_equal(creak_variant_i64(first), 1);
    assert_int_equal(creak_variant_i64(creak_variant_get(in_map, "id")), 3);
    expect_ok(creak_rows_close(rows));
}

#define X16 "xxxxxxxxxxxxxxxx"
#define X64 "\"" X16 X16 X16 X16 "\""

static void strings_whose_length_wrapped_are_whole(void **state) {
    (void)state;
    static const char *const expected[] = {
        "{\"n\":0,\"v\":" X64 "}",
        "{\"n\":1,\"v\":[" X64 ",1]}",
        "{\"n\":2,\"v\":{\"id\":" X64 ",\"note\":\"\",\"zone\":" X64 "}}",
        NULL,
    };
    expect_json_rows(rows_of_scan(scan_of_fixture("variant/length-wrapped")), expected);
}

/* Each file's row 5 is bad. Gives the numbers of the rows that were read, as digits. */
static creak_error *read_numbers(creak_rows *rows, const char *expected) {
    char numbers[10] = "";
    size_t count = 0;
    while (creak_rows_next(rows))
        numbers[count++] = (char)('0' + creak_rows_i64(rows, 0));
    assert_string_equal(numbers, expected);
    creak_report *report = creak_rows_report(rows);
    assert_int_equal(creak_report_rows(report), count);
    assert_null(creak_report_error(report, 1));
    creak_report_free(report);
    return creak_rows_close(rows);
}

static void a_bad_value_stops_the_read_or_loses_its_row(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"variant/value-cut", "v.value", "A Variant INT32 needs 4 more bytes, and has 3"},
        {"variant/metadata-cut", "v.metadata", "The Variant's keys run from offset 0 to 16, not from 0 to 15"},
        {"variant/metadata-null", "v.metadata", "The Variant's metadata is null"},
        {"variant/both-parts", "v.value",
         "A Variant has both a value (INT32) and a typed_value (INT32), which only two objects may"},
        {"variant/rest-no-object", "v.value",
         "A Variant has both a value (ARRAY) and a typed_value (OBJECT), which only two objects may"},
        {"variant/member-twice", "v.value",
         "A Variant object has the key 'id' in its value, though that key is shredded"},
        {"variant/element-not-utf8", "v.typed_value.tags.typed_value.list.element.value",
         "A Variant string is not UTF-8 at byte 0 of 1"},
        {"variant/in-list", "v.list.v.value", "The Variant's value is empty"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char message[300];
        snprintf(message, sizeof message, "[testdata/%s.parquet: row group 1, column '%s'] %s (row 5)", cases[i][0],
                 cases[i][1], cases[i][2]);
        expect_error(read_numbers(rows_with(cases[i][0], CREAK_SALVAGE, 0), "01234"), VARIANT_INVALID, message);
        creak_error *loss = read_numbers(rows_with(cases[i][0], CREAK_SALVAGE, 1), "012346");
        int64_t first_row, rows;
        assert_true(creak_error_lost_rows(loss, &first_row, &rows) && first_row == 5 && rows == 1);
        expect_error(loss, VARIANT_INVALID, message);
    }
}

static void a_filter_hides_the_row_number_or_the_row(void **state) {
    (void)state;
    creak_scan *scan = scan_of_fixture("variant/in-list");
    creak_scan_where(scan, "n != 4");
    expect_error(
        read_numbers(creak_rows_open(scan), "0123"), VARIANT_INVALID,
        "[testdata/variant/in-list.parquet: row group 1, column 'v.list.v.value'] The Variant's value is empty");
    creak_scan_where(scan, "n != 5");
    expect_ok(read_numbers(rows_of_scan(scan), "01236"));
}

static void a_string_that_was_read_as_binary_is_still_checked(void **state) {
    (void)state;
    expect_error(
        read_numbers(rows_with("variant/typed-not-utf8", CREAK_STRINGS_AS_BINARY, 1), ""), VARIANT_INVALID,
        "[testdata/variant/typed-not-utf8.parquet: row group 0, column 'v.typed_value'] A Variant string is not "
        "UTF-8 at byte 0 of 1 (row 0)");
}

static void nodes_are_held_against_the_memory_limit(void **state) {
    (void)state;
    variant_tree tree = {.limits.max_memory_bytes = 100};
    fault problem;
    size_t first;
    assert_true(tree_add(&tree, 2, &first, &problem));
    assert_false(tree_add(&tree, 1, &first, &problem));
    expect_error(error_from_fault(place_of_file(NULL), &problem), LIMIT_EXCEEDED,
                 "The memory for one row's Variants is 144, over the limit of 100; CREAK_MAX_MEMORY_BYTES raises it");
    tree_clear(&tree);
}

static void printing_stops_at_the_memory_limit(void **state) {
    (void)state;
    creak_variant nulls;
    expect_ok(creak_variant_open(LITERAL("\1\0\0"), LITERAL("\3\4\0\1\2\3\4\0\0\0\0"), &nulls));
    ((value_store *)nulls.owner)->tree.limits.max_memory_bytes = 8;
    expect_text(creak_variant_json(nulls), "");
    expect_error(creak_variant_close(nulls), LIMIT_EXCEEDED,
                 "The length of a value's text so far is 11, over the limit of 8; CREAK_MAX_MEMORY_BYTES raises it");
}

static void only_small_texts_are_kept_for_the_next_row(void **state) {
    (void)state;
    value_store store = {0};
    text_add(store_begin_text(&store), "small");
    text_format(store_begin_text(&store), "%100000s", "large");
    store_advance(&store);
    assert_non_null(store.texts.items[0].data);
    assert_null(store.texts.items[1].data);
    expect_ok(store_finish(&store));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shredded_objects_are_whole_again),
        cmocka_unit_test(a_missing_value_is_a_variant_null_and_a_null_group_is_not),
        cmocka_unit_test(variants_nest_in_lists_maps_and_structs),
        cmocka_unit_test(strings_whose_length_wrapped_are_whole),
        cmocka_unit_test(a_bad_value_stops_the_read_or_loses_its_row),
        cmocka_unit_test(a_filter_hides_the_row_number_or_the_row),
        cmocka_unit_test(a_string_that_was_read_as_binary_is_still_checked),
        cmocka_unit_test(nodes_are_held_against_the_memory_limit),
        cmocka_unit_test(printing_stops_at_the_memory_limit),
        cmocka_unit_test(only_small_texts_are_kept_for_the_next_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
