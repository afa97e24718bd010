#include "format/schema/find.h"
#include "support/elements.h"
#include "support/expect.h"

#include <stdlib.h>

static const char columns[] =
    "required int32 price ; required int32 s.x ; required int32 say\"hi ; "
    "optional group s { required int32 x ; required int32 y.z ; required group y { required int32 w ; } } "
    "optional group tags LIST { repeated group list { optional group element { required int32 list ; } } } "
    "optional group m MAP { repeated group key_value { required int32 key ; "
    "optional group value { required int32 n ; } } } "
    "repeated group bare { required int32 b ; }";

static void finds_by_name_and_by_parts(void **state) {
    (void)state;
    static const struct {
        const char *typed, *path;
        int32_t depth;
    } cases[] = {
        {"price", "price", 1},
        {"\"price\"", "price", 1},
        {"s.x", "s.x", 1},
        {"\"s.x\"", "s.x", 1},
        {"\"s\".x", "s.x", 2},
        {"s.\"x\"", "s.x", 2},
        {"say\"hi", "say\"hi", 1},
        {"\"say\"\"hi\"", "say\"hi", 1},
        {"s.y.z", "s.y.z", 2},
        {"s.y.w", "s.y.w", 3},
        {"tags", "tags", 1},
        {"tags.list.element", "tags.list.element", 3},
        {"tags.list", "tags.list.element.list", 4},
        {"tags.list.element.list", "tags.list.element.list", 4},
        {"m.key", "m.key_value.key", 3},
        {"m.key_value.key", "m.key_value.key", 3},
        {"m.value.n", "m.key_value.value.n", 4},
        {"bare.b", "bare.b", 2},
    };
    built_schema built = schema_of(columns);
    field_finder finder = {.root = built.schema.root};
    /* The second time round, the finder has its table for every case. */
    for (size_t turn = 0; turn < 2 * COUNT_OF(cases); turn++) {
        size_t i = turn % COUNT_OF(cases);
        const creak_field *found, *hashed;
        expect_ok(field_find(built.schema.root, cases[i].typed, "f", &found));
        assert_string_equal(creak_field_path(found), cases[i].path);
        assert_int_equal(found->node->depth, cases[i].depth);
        expect_ok(field_finder_find(&finder, cases[i].typed, "f", &hashed));
        assert_ptr_equal(hashed, found);
        assert_ptr_equal(field_finder_child(&finder, found->parent, found->name), found);
        assert_null(field_finder_child(&finder, found->parent, "absent"));
    }
    assert_non_null(finder.buckets);
    field_finder_clear(&finder);
    built_schema_clear(&built);
}

static void expect_unknown(const char *source, const char *typed, const char *message) {
    built_schema built = schema_of(source);
    const creak_field *found;
    expect_error(field_find(built.schema.root, typed, "f", &found), UNKNOWN_COLUMN, message);
    assert_null(found);
    built_schema_clear(&built);
}

static void suggests_a_near_name_or_lists_some(void **state) {
    (void)state;
    expect_unknown(columns, "prise", "[f] No column is named 'prise'; the nearest is 'price'");
    expect_unknown(columns, "PRICE", "[f] No column is named 'PRICE'; the nearest is 'price'");
    expect_unknown(columns, "price.", "[f] No column is named 'price.'; the nearest is 'price'");
    expect_unknown(columns, "\"price", "[f] No column is named '\"price'; the nearest is 'price'");
    expect_unknown(columns, "w", "[f] No column is named 'w'; the nearest is 's.y.w'");
    expect_unknown("required int32 a ; required int32 b ;", "", "[f] No column is named ''; the file has 'a', 'b'");
    expect_unknown("", "a", "[f] No column is named 'a'");
    text wide = {0};
    for (int i = 0; i < 10; i++)
        text_format(&wide, "required int32 %c ; ", 'a' + i);
    expect_unknown(wide.data, "z",
                   "[f] No column is named 'z'; the file has 'a', 'b', 'c', 'd', 'e', 'f', 'g', 'h' and 2 more");
    free(wide.data);
}

/* Trying each list both with and without its inner names would take 2^90 steps. */
static void inner_names_are_not_tried_both_ways(void **state) {
    (void)state;
    text source = {0}, typed = {0};
    for (int i = 0; i < 90; i++) {
        text_add(&source, "optional group e LIST { repeated group e { ");
        text_add(&typed, "e.");
    }
    text_add(&source, "optional int32 e ;");
    text_add(&typed, "nothing");
    built_schema built = schema_of(source.data);
    const creak_field *found;
    creak_error *error = field_find(built.schema.root, typed.data, "f", &found);
    assert_int_equal(creak_error_reason(error), CREAK_REASON_UNKNOWN_COLUMN);
    creak_error_free(error);
    built_schema_clear(&built);
    free(source.data);
    free(typed.data);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_by_name_and_by_parts),
        cmocka_unit_test(suggests_a_near_name_or_lists_some),
        cmocka_unit_test(inner_names_are_not_tried_both_ways),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
