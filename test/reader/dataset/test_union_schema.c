#include "reader/arrays/widen.h"
#include "reader/dataset/union.h"
#include "support/elements.h"
#include "support/expect.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Each node as its repetition, path and logical or physical type, with a '!' where files conflict. */
static void describe(const schema_union *all, text *out) {
    static const char marks[] = "r?*";
    const node *root = all->schema.root->node;
    for (const node *each = root + 1; each <= root + root->descendants; each++)
        text_format(out, "%s%c %s %s%s", out->size ? ", " : "", marks[each->repetition], each->path,
                    each->logical_name    ? each->logical_name
                    : node_is_group(each) ? "group"
                                          : physical_type_name(each->physical),
                    all->history && all->history[each - root].conflict ? "!" : "");
}

static void expect_union(const char *first_source, const char *later_source, const char *wanted) {
    built_schema first = schema_of(first_source), later = schema_of(later_source);
    schema_union all = {first.schema, "a", NULL};
    options defaults = options_default();
    assert_true(schema_union_add_file(&all, &later.schema, "b", &defaults));
    built_schema_clear(&later);
    assert_true(schema_union_end_files(&all));
    text found = {0};
    describe(&all, &found);
    assert_string_equal(found.data, wanted);
    free(found.data);
    schema_union_clear(&all);
    built_schema_clear(&first);
}

static void types_widen_only_where_no_value_can_change(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"int32 x INT(8,1)", "int32 x INT(16,1)", "INT(16,signed)"},
        {"int32 x INT(8,0)", "int64 x INT(64,0)", "INT(64,unsigned)"},
        {"int32 x INT(32,0)", "int32 x INT(8,1)", "INT64"},
        {"int64 x INT(64,0)", "int32 x INT(8,1)", "INT(64,unsigned)!"},
        {"int32 x", "double x", "DOUBLE"},
        {"float x", "int64 x INT(64,0)", "DOUBLE"},
        {"fixed(2) x FLOAT16", "float x", "FLOAT"},
        {"double x", "float x", "DOUBLE"},
        {"int32 x DECIMAL(9,0)", "binary x DECIMAL(35,34)", "DECIMAL(43,34)"},
        {"int64 x DECIMAL(9,2)", "fixed(4) x DECIMAL(9,2)", "DECIMAL(9,2)"},
        {"binary x DECIMAL(76,0)", "int32 x DECIMAL(2,1)", "DECIMAL(76,0)!"},
        {"int32 x TIME(1,1)", "int64 x TIME(3,1)", "TIME(NANOS,UTC)"},
        {"int96 x", "int64 x TIMESTAMP(1,1)", "TIMESTAMP(NANOS,UTC)"},
        {"int64 x TIMESTAMP(2,1)", "int96 x", "TIMESTAMP(NANOS,UTC)"},
        {"int96 x", "int64 x TIMESTAMP(3,0)", "TIMESTAMP(NANOS,local)"},
        {"int64 x TIMESTAMP(2,1)", "int64 x TIMESTAMP(2,0)", "TIMESTAMP(MICROS,UTC)!"},
        {"int32 x DATE", "int64 x TIMESTAMP(1,0)", "DATE!"},
        {"binary x JSON", "binary x ENUM", "STRING"},
        {"binary x STRING", "binary x", "STRING!"},
        {"fixed(4) x", "fixed(5) x", "FIXED_LEN_BYTE_ARRAY!"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char first[64], later[64], wanted[64];
        snprintf(first, sizeof first, "required %s ;", cases[i][0]);
        snprintf(later, sizeof later, "required %s ;", cases[i][1]);
        snprintf(wanted, sizeof wanted, "r x %s", cases[i][2]);
        expect_union(first, later, wanted);
    }
}

static void members_of_only_one_file_become_optional(void **state) {
    (void)state;
    expect_union("required int32 a ; required group s { required int32 x 2555 ; }",
                 "required group t { required int32 y ; } required int32 a ;",
                 "r a INT32, ? s group, r s.x IGNORED(logical type 2555), ? t group, r t.y INT32");
    expect_union("optional int32 n UNKNOWN ;", "required group n { required int32 x ; }", "? n group, r n.x INT32");
}

static void namesakes_pair_up_in_order(void **state) {
    (void)state;
    expect_union("required int32 a ; required int32 b ; required float a ;",
                 "required int64 a ; required double a ; required int32 a ; required int32 b ;",
                 "r a INT64, r b INT32, r a DOUBLE, ? a INT32");
}

/* Each file has a column of its own, and a member of its own in a struct. The last file conflicts with the second. */
static void many_files_grow_one_schema(void **state) {
    (void)state;
    enum { FILES = 300 };
    built_schema first = schema_of("required group s { required int32 id ; }");
    schema_union all = {first.schema, "a", NULL};
    options defaults = options_default();
    for (int i = 0; i <= FILES; i++) {
        char source[128];
        snprintf(source, sizeof source,
                 "required int32 c%d ; required group s { required %s c%d ; required int32 id ; }", i % FILES,
                 i < FILES ? "int32" : "binary", i % FILES);
        built_schema later = schema_of(source);
        assert_true(schema_union_add_file(&all, &later.schema, "b", &defaults));
        built_schema_clear(&later);
    }
    assert_true(schema_union_end_files(&all));
    assert_int_equal(all.schema.leaf_count, 1 + 2 * FILES);
    for (int i = 0; i < all.schema.leaf_count; i++) {
        const creak_field *field = all.schema.leaves[i].field;
        char path[16] = "s.id";
        if (i)
            snprintf(path, sizeof path, "%sc%d", i <= FILES ? "s." : "", (i - 1) % FILES);
        assert_string_equal(field->node->path, path);
        assert_int_equal(field->nullable, i > 0);
        assert_int_equal(schema_union_history(&all, field).conflict != NULL, i == 1);
    }
    schema_union_clear(&all);
    built_schema_clear(&first);
}

static void lists_unite_whatever_their_layout(void **state) {
    (void)state;
    expect_union("repeated int32 l ;", "optional group l LIST { repeated group list { optional int64 element ; } }",
                 "? l LIST, * l.list group, ? l.list.l INT64");
    expect_union("required group l LIST { repeated group array { required int32 x ; } }",
                 "repeated group l { required int32 y ; }",
                 "r l LIST, * l.list group, r l.list.array group, ? l.list.array.x INT32, ? l.list.array.y INT32");
}

#define VARIANT(typed_value) \
    "required group v VARIANT(1) { required binary metadata ; optional binary value ; " typed_value "}"
#define UNITED "r v.metadata BYTE_ARRAY, ? v.value BYTE_ARRAY, ? v.typed_value "

static void variants_unite_unless_they_are_shredded_differently(void **state) {
    (void)state;
    expect_union(VARIANT(""), VARIANT("optional int32 typed_value ; "), "r v VARIANT, " UNITED "INT32");
    expect_union(VARIANT("optional int32 typed_value ; "), VARIANT("optional int64 typed_value ; "),
                 "r v VARIANT!, " UNITED "INT32");
    expect_union(VARIANT("optional group typed_value { } "),
                 VARIANT("optional group typed_value { required group a { optional binary value ; } } "),
                 "r v VARIANT!, " UNITED "group");
}

static void half_floats_widen_exactly(void **state) {
    (void)state;
    const creak_field half = {.type = CREAK_TYPE_FLOAT16, .width = 2}, single = {.type = CREAK_TYPE_FLOAT, .width = 4};
    static const uint16_t halves[] = {0x8000, 0x0001, 0x03ff, 0x3c00, 0xfbff, 0x7c00, 0x7e00};
    static const float wanted[] = {-0.0F, 0x1p-24F, 0x3ffp-24F, 1, -65504, INFINITY};
    float found[COUNT_OF(halves)];
    assert_int_equal(widen_values(&half, &single, (const uint8_t *)halves, COUNT_OF(halves), (uint8_t *)found), 7);
    assert_memory_equal(found, wanted, sizeof wanted);
    assert_true(isnan(found[6]));
}

static void a_decimal_beyond_its_precision_does_not_wrap(void **state) {
    (void)state;
    creak_field narrow = {.type = CREAK_TYPE_DECIMAL, .width = 16}, wide = narrow;
    wide.scale = 20;
    static const int64_t values[] = {-1, -1, INT64_MAX, 0};
    uint64_t found[8];
    assert_int_equal(widen_values(&narrow, &wide, (const uint8_t *)values, 2, (uint8_t *)found), 1);
    wide.width = 32;
    assert_int_equal(widen_values(&narrow, &wide, (const uint8_t *)values, 2, (uint8_t *)found), 2);
    static const uint64_t minus_ten_to_the_20th[] = {0x9438a1d29cf00000, 0xfffffffffffffffa, UINT64_MAX, UINT64_MAX};
    assert_memory_equal(found, minus_ten_to_the_20th, sizeof minus_ten_to_the_20th);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(types_widen_only_where_no_value_can_change),
        cmocka_unit_test(members_of_only_one_file_become_optional),
        cmocka_unit_test(namesakes_pair_up_in_order),
        cmocka_unit_test(many_files_grow_one_schema),
        cmocka_unit_test(lists_unite_whatever_their_layout),
        cmocka_unit_test(variants_unite_unless_they_are_shredded_differently),
        cmocka_unit_test(half_floats_widen_exactly),
        cmocka_unit_test(a_decimal_beyond_its_precision_does_not_wrap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
