#include "format/schema/annotation.h"
#include "format/statistics/bounds.h"
#include "reader/decode/scalar.h"
#include "support/elements.h"
#include "support/expect.h"

#include <stdio.h>

/* A column's type and marks, and then its type, width, precision, scale, zone and logical name. */
typedef const char *const mapping[2];

static void expect_mappings(mapping *cases, size_t count) {
    for (size_t i = 0; i < count; i++) {
        char source[100], found[100];
        size_t type_size = strcspn(cases[i][0], " ");
        snprintf(source, sizeof source, "optional %.*s c %s ;", (int)type_size, cases[i][0], cases[i][0] + type_size);
        built_schema built = schema_of(source);
        const creak_field *field = creak_field_child(built.schema.root, 0);
        const char *logical = creak_field_logical_type(field);
        snprintf(found, sizeof found, "%s %d %d %d%s %s", type_name(creak_field_type(field)), creak_field_width(field),
                 creak_field_precision(field), creak_field_scale(field), creak_field_is_utc(field) ? " utc" : "",
                 logical ? logical : "-");
        assert_string_equal(found, cases[i][1]);
        assert_int_equal(field->node->annotation.ignored, strstr(found, "IGNORED") != NULL);
        built_schema_clear(&built);
    }
}

static void physical_types(void **state) {
    (void)state;
    static mapping cases[] = {
        {"boolean", "BOOLEAN 0 0 0 -"}, {"int32(5)", "INT32 4 0 0 -"},        {"int64", "INT64 8 0 0 -"},
        {"int96", "TIMESTAMP 8 0 6 -"}, {"float", "FLOAT 4 0 0 -"},           {"double", "DOUBLE 8 0 0 -"},
        {"binary", "BINARY 0 0 0 -"},   {"fixed(7)", "FIXED_BINARY 7 0 0 -"}, {"fixed(-1)", "FIXED_BINARY 0 0 0 -"},
    };
    expect_mappings(cases, COUNT_OF(cases));
}

static void logical_types(void **state) {
    (void)state;
    static mapping cases[] = {
        {"binary STRING", "STRING 0 0 0 STRING"},
        {"binary ENUM", "STRING 0 0 0 ENUM"},
        {"binary JSON", "STRING 0 0 0 JSON"},
        {"binary BSON", "BINARY 0 0 0 BSON"},
        {"binary GEOMETRY", "BINARY 0 0 0 GEOMETRY"},
        {"binary GEOGRAPHY", "BINARY 0 0 0 GEOGRAPHY"},
        {"int32 DECIMAL(9,9)", "DECIMAL 16 9 9 DECIMAL(9,9)"},
        {"int32 DECIMAL(10,2)", "DECIMAL 16 10 2 DECIMAL(10,2)"},
        {"int64 DECIMAL(1,0)", "DECIMAL 16 1 0 DECIMAL(1,0)"},
        {"fixed(16) DECIMAL(38,2)", "DECIMAL 16 38 2 DECIMAL(38,2)"},
        {"fixed(17) DECIMAL(39,2)", "DECIMAL 32 39 2 DECIMAL(39,2)"},
        {"binary DECIMAL(76,2)", "DECIMAL 32 76 2 DECIMAL(76,2)"},
        {"int32 DATE", "DATE 4 0 0 DATE"},
        {"int32 TIME(1,0)", "TIME 4 0 3 TIME(MILLIS,local)"},
        {"int64 TIME(3,1)", "TIME 8 0 9 utc TIME(NANOS,UTC)"},
        {"int32 TIME(4,1)", "TIME 4 0 0 utc TIME(unit 4,UTC)"},
        {"int64 TIMESTAMP(2,1)", "TIMESTAMP 8 0 6 utc TIMESTAMP(MICROS,UTC)"},
        {"int32 INT(8,1)", "INT8 1 0 0 INT(8,signed)"},
        {"int32 INT(16,0)", "UINT16 2 0 0 INT(16,unsigned)"},
        {"int64 INT(64,0)", "UINT64 8 0 0 INT(64,unsigned)"},
        {"int32 UNKNOWN", "NULL 0 0 0 UNKNOWN"},
        {"fixed(16) UUID", "UUID 16 0 0 UUID"},
        {"fixed(2) FLOAT16", "FLOAT16 2 0 0 FLOAT16"},
    };
    expect_mappings(cases, COUNT_OF(cases));
}

static void converted_types(void **state) {
    (void)state;
    static mapping cases[] = {
        {"binary c:UTF8", "STRING 0 0 0 STRING"},
        {"binary c:ENUM", "STRING 0 0 0 ENUM"},
        {"binary c:JSON", "STRING 0 0 0 JSON"},
        {"binary c:BSON", "BINARY 0 0 0 BSON"},
        {"int64 c:DECIMAL(12,3)", "DECIMAL 16 12 3 DECIMAL(12,3)"},
        {"int32 c:DATE", "DATE 4 0 0 DATE"},
        {"int32 c:TIME_MILLIS", "TIME 4 0 3 utc TIME(MILLIS,UTC)"},
        {"int64 c:TIME_MICROS", "TIME 8 0 6 utc TIME(MICROS,UTC)"},
        {"int64 c:TIMESTAMP_MILLIS", "TIMESTAMP 8 0 3 utc TIMESTAMP(MILLIS,UTC)"},
        {"int64 c:TIMESTAMP_MICROS", "TIMESTAMP 8 0 6 utc TIMESTAMP(MICROS,UTC)"},
        {"int32 c:UINT_8", "UINT8 1 0 0 INT(8,unsigned)"},
        {"int32 c:UINT_16", "UINT16 2 0 0 INT(16,unsigned)"},
        {"int32 c:UINT_32", "UINT32 4 0 0 INT(32,unsigned)"},
        {"int64 c:UINT_64", "UINT64 8 0 0 INT(64,unsigned)"},
        {"int32 c:INT_8", "INT8 1 0 0 INT(8,signed)"},
        {"int32 c:INT_16", "INT16 2 0 0 INT(16,signed)"},
        {"int32 c:INT_32", "INT32 4 0 0 INT(32,signed)"},
        {"int64 c:INT_64", "INT64 8 0 0 INT(64,signed)"},
        {"fixed(12) c:INTERVAL", "INTERVAL 12 0 0 INTERVAL"},
        {"fixed(12) c:INTERVAL UNKNOWN", "INTERVAL 12 0 0 INTERVAL"},
        {"int64 c:TIMESTAMP_MILLIS TIMESTAMP(1,0)", "TIMESTAMP 8 0 3 TIMESTAMP(MILLIS,local)"},
    };
    expect_mappings(cases, COUNT_OF(cases));
}

static void what_is_unknown_or_unfit_gives_the_physical_type(void **state) {
    (void)state;
    static mapping cases[] = {
        {"binary 2555", "BINARY 0 0 0 IGNORED(logical type 2555)"},
        {"int32 c:UTF8 2555", "INT32 4 0 0 IGNORED(logical type 2555)"},
        {"int32 c:22", "INT32 4 0 0 IGNORED(converted type 22)"},
        {"int32 c:-1", "INT32 4 0 0 IGNORED(converted type -1)"},
        {"fixed(3) STRING", "FIXED_BINARY 3 0 0 IGNORED(STRING)"},
        {"int32 LIST", "INT32 4 0 0 IGNORED(LIST)"},
        {"binary DECIMAL(77,2)", "BINARY 0 0 0 IGNORED(DECIMAL(77,2))"},
        {"int32 DECIMAL(0,0)", "INT32 4 0 0 IGNORED(DECIMAL(0,0))"},
        {"int32 DECIMAL(4,5)", "INT32 4 0 0 IGNORED(DECIMAL(4,5))"},
        {"int32 DECIMAL(-2147483648,-2147483648)", "INT32 4 0 0 IGNORED(DECIMAL(-2147483648,-2147483648))"},
        {"double DECIMAL(4,2)", "DOUBLE 8 0 0 IGNORED(DECIMAL(4,2))"},
        {"int64 DATE", "INT64 8 0 0 IGNORED(DATE)"},
        {"int64 TIME(1,1)", "INT64 8 0 0 IGNORED(TIME(MILLIS,UTC))"},
        {"int96 TIMESTAMP(3,1)", "TIMESTAMP 8 0 6 IGNORED(TIMESTAMP(NANOS,UTC))"},
        {"int32 INT(64,1)", "INT32 4 0 0 IGNORED(INT(64,signed))"},
        {"int32 INT(24,0)", "INT32 4 0 0 IGNORED(INT(24,unsigned))"},
        {"fixed(15) UUID", "FIXED_BINARY 15 0 0 IGNORED(UUID)"},
    };
    expect_mappings(cases, COUNT_OF(cases));
    built_schema built = schema_of("required int32 cannot_be_null UNKNOWN ;");
    assert_int_equal(built.schema.leaves[0].field->type, CREAK_TYPE_INT32);
    built_schema_clear(&built);
}

static void a_converted_type_stands_in_for_an_unknown_one(void **state) {
    (void)state;
    static mapping cases[] = {{"binary c:UTF8 2555", "STRING 0 0 0 STRING"},
                              {"int64 c:DECIMAL(12,3) 40", "DECIMAL 16 12 3 DECIMAL(12,3)"}};
    expect_mappings(cases, COUNT_OF(cases));
    built_schema built =
        schema_of("optional group v c:LIST 40 { repeated group list { required int32 element c:DATE 41 ; } }");
    assert_int_equal(built.schema.root->children->type, CREAK_TYPE_LIST);
    assert_false(bounds_rules_of(built.schema.leaves).deprecated);
    expect_error(annotation_warning(built.schema.root->children->node, "f"), ANNOTATION_IGNORED,
                 "[f: column 'v'] Logical type 40 is unknown, so the column is read by its converted type, LIST");
    built_schema_clear(&built);
}

static void an_integer_is_not_read_without_its_scale(void **state) {
    (void)state;
    built_schema built = schema_of("required int32 a DECIMAL(4,5) ; required int32 b DECIMAL(0,0) ;");
    expect_error(field_check_alone(built.schema.leaves[0].field, "f"), TYPE_UNSUPPORTED,
                 "[f: column 'a'] The decimal's precision or scale is out of range: IGNORED(DECIMAL(4,5))");
    expect_ok(field_check_alone(built.schema.leaves[1].field, "f"));
    built_schema_clear(&built);
}

static void leaves_have_stored_widths_and_orders(void **state) {
    (void)state;
    built_schema built = schema_encode("required boolean a id(7) ; required int96 b ; required fixed(-3) c ;");
    static const uint8_t orders[] = {0x1c, 0, 0, 0x3c, 0, 0, 0x9c, 0, 0};
    options limits = options_default();
    for (int64_t count = 2; count <= 3; count++) {
        schema_clear(&built.schema);
        built.footer.column_orders = (thrift_list){{orders, 3 * count}, count, built.footer.schema.element_type};
        expect_ok(schema_build(&built.footer, &limits, "f", &built.schema));
        assert_int_equal(built.schema.leaves[0].order, count == 3 ? ORDER_TYPE_DEFINED : ORDER_ABSENT);
    }
    const leaf *leaves = built.schema.leaves;
    assert_true(leaves[1].order == ORDER_INT96_TIMESTAMP && leaves[2].order == 9);
    assert_true(leaves[0].width == 1 && leaves[1].width == 12 && leaves[2].width == -3);
    assert_true(leaves[0].node->has_field_id && leaves[0].node->field_id == 7 && !leaves[1].node->has_field_id);
    built_schema_clear(&built);
}

static creak_error *why_unreadable(const creak_field *field) {
    fault problem;
    place where = place_of_file("f");
    where.column = creak_field_path(field);
    return field_check_readable(field, &problem) ? NULL : error_from_fault(where, &problem);
}

static void some_fields_open_and_cannot_be_read(void **state) {
    (void)state;
    built_schema built = schema_of("required fixed(0) a ; required int64 b TIMESTAMP(4,1) ; required int32 c~d ; "
                                   "required int32 \xff ; required int64 \xc3\xa9 TIME(2,0) ;");
    const creak_field *fields = built.schema.root->children;
    expect_error(why_unreadable(&fields[0]), FIXED_WIDTH_INVALID,
                 "[f: column 'a'] FIXED_LEN_BYTE_ARRAY has width 0, and needs at least 1");
    expect_error(why_unreadable(&fields[1]), TYPE_UNSUPPORTED,
                 "[f: column 'b'] Time unit 4 is unknown; 1 to 3 are known");
    expect_error(why_unreadable(&fields[2]), TYPE_UNSUPPORTED,
                 "[f: column 'c?d'] The name contains a NUL, shown here as '?'");
    expect_error(why_unreadable(&fields[3]), TYPE_UNSUPPORTED, "[f: column '\\xff'] The name is not UTF-8");
    expect_ok(why_unreadable(&fields[4]));
    expect_ok(why_unreadable(built.schema.root));
    built_schema_clear(&built);
}

static void no_field_has_nothing(void **state) {
    (void)state;
    assert_true(!creak_field_name(NULL) && !creak_field_path(NULL) && !creak_field_child(NULL, 0));
    assert_true(!creak_field_physical_type(NULL) && !creak_field_logical_type(NULL));
    assert_true(!creak_field_type(NULL) && !creak_field_child_count(NULL) && !creak_field_width(NULL));
    assert_true(!creak_field_precision(NULL) && !creak_field_scale(NULL));
    assert_true(!creak_field_is_nullable(NULL) && !creak_field_is_utc(NULL));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(physical_types),
        cmocka_unit_test(logical_types),
        cmocka_unit_test(converted_types),
        cmocka_unit_test(what_is_unknown_or_unfit_gives_the_physical_type),
        cmocka_unit_test(a_converted_type_stands_in_for_an_unknown_one),
        cmocka_unit_test(an_integer_is_not_read_without_its_scale),
        cmocka_unit_test(leaves_have_stored_widths_and_orders),
        cmocka_unit_test(some_fields_open_and_cannot_be_read),
        cmocka_unit_test(no_field_has_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
