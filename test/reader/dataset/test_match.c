#include "harness/inject.h"
#include "support/elements.h"
#include "support/expect.h"

#include <stdlib.h>

#define UNION_ADVICE "; CREAK_UNION reads both"

enum { WIDE = 20000 };

static int32_t map[WIDE];

/* `needed` has a 1 or 0 for each of the first's leaves, or is NULL for all. */
static creak_error *match(const char *first_source, const char *later_source, const char *needed) {
    static bool marks[WIDE];
    built_schema first = schema_of(first_source), later = schema_of(later_source);
    for (int32_t i = 0; i < first.schema.leaf_count; i++)
        marks[i] = !needed || needed[i] == '1';
    creak_error *error = schema_match(&first.schema, "a", &later.schema, "b", marks, map);
    built_schema_clear(&first);
    built_schema_clear(&later);
    return error;
}

#define expect_map(...) assert_memory_equal(map, ((int32_t[]){__VA_ARGS__}), sizeof((int32_t[]){__VA_ARGS__}))

static void columns_match_by_path_in_any_order(void **state) {
    (void)state;
    expect_ok(match(
        "required int32 x ; optional group s { required int32 y ; required int32 z ; }",
        "optional group s { required int32 z ; required int64 new ; required int32 y ; } required int32 x ;", NULL));
    expect_map(3, 2, 0);
    expect_ok(match("required int32 x ; required int32 y ;", "required int32 x ; required int32 y ; required int32 z ;",
                    NULL));
    expect_map(0, 1);
    expect_ok(match("required int32 gone ; required int32 x ; required int32 other ;",
                    "required int64 other ; required int32 x ;", "010"));
    expect_map(-1, 1, -1);
    expect_ok(match("optional group s { optional int32 x ; }", "required group s { required int32 x ; }", NULL));
    expect_map(0);
    expect_ok(match("", "required int32 x ;", NULL));
}

static void namesakes_pair_up_in_order(void **state) {
    (void)state;
    text first = {0}, later = {0};
    text_add(&later, "required int32 other ; ");
    for (int i = 0; i < WIDE; i++) {
        text_add(&first, "required int32 x ; ");
        text_add(&later, "required int32 x ; ");
    }
    expect_ok(match(first.data, later.data, NULL));
    for (int i = 0; i < WIDE; i++)
        assert_int_equal(map[i], i + 1);
    free(first.data);
    free(later.data);
}

static void what_only_looks_different_matches(void **state) {
    (void)state;
    expect_ok(match("required int32 a ; required binary b c:UTF8 ; required int64 c 2555 ;",
                    "required int32 a INT(32,1) ; required binary b STRING ; required int64(9) c ;", NULL));
    expect_ok(match("optional group l LIST { repeated group list { required int32 element ; } }",
                    "optional group l LIST { repeated int32 array ; }", NULL));
    expect_map(0);
    expect_ok(match("required group m MAP { repeated group key_value { required int32 key ; required int32 value ; } }",
                    "required group m MAP { repeated group map { required int32 value ; required int32 v ; } }", NULL));
    expect_map(0, 1);
}

static void a_missing_column_is_named(void **state) {
    (void)state;
    expect_error(match("required int32 x ; optional int64 y ;", "required int32 x ;", NULL), COLUMN_MISSING,
                 "[b: column 'y'] Field 'y' is missing here, but optional INT64 in a" UNION_ADVICE);
    expect_error(match("required group s { required int32 x ; required int32 y ; }", "required int32 s.y ;", "01"),
                 COLUMN_MISSING, "[b: column 's.y'] Field 's' is missing here, but required struct in a" UNION_ADVICE);
}

static void a_difference_gives_both_types(void **state) {
    (void)state;
    static const char *const cases[][4] = {
        {"required int32 x ;", "required int64 x ;", "required INT64 here, but required INT32", UNION_ADVICE},
        {"required int32 x ;", "optional int32 x ;", "optional INT32 here, but required INT32", UNION_ADVICE},
        {"required int32 x ;", "repeated int32 x ;", "required LIST here, but required INT32"},
        {"required fixed(4) x ;", "required fixed(5) x ;",
         "required FIXED_LEN_BYTE_ARRAY(5) here, but required FIXED_LEN_BYTE_ARRAY(4)"},
        {"required binary x STRING ;", "required binary x JSON ;",
         "required BYTE_ARRAY JSON here, but required BYTE_ARRAY STRING", UNION_ADVICE},
        {"required int32 x DECIMAL(5,2) ;", "required int32 x DECIMAL(5,1) ;",
         "required INT32 DECIMAL(5,1) here, but required INT32 DECIMAL(5,2)", UNION_ADVICE},
        {"required int32 x DECIMAL(5,2) ;", "required int32 x DECIMAL(6,2) ;",
         "required INT32 DECIMAL(6,2) here, but required INT32 DECIMAL(5,2)", UNION_ADVICE},
        {"required int64 x TIME(2,1) ;", "required int64 x TIME(2,0) ;",
         "required INT64 TIME(MICROS,local) here, but required INT64 TIME(MICROS,UTC)"},
        {"required int96 x ;", "required int64 x TIMESTAMP(2,0) ;",
         "required INT64 TIMESTAMP(MICROS,local) here, but required INT96", UNION_ADVICE},
        {"required int32 x ;", "required group x MAP { repeated group e { required int32 k ; required int32 v ; } }",
         "required MAP here, but required INT32"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        text message = {0};
        text_format(&message, "[b: column 'x'] Field 'x' is %s in a%s", cases[i][2], cases[i][3] ? cases[i][3] : "");
        expect_error(match(cases[i][0], cases[i][1], NULL), COLUMN_DIFFERS, message.data);
        free(message.data);
    }
    expect_error(match("required group s { optional int32 x ; }", "optional group s { optional int32 x ; }", NULL),
                 COLUMN_DIFFERS,
                 "[b: column 's.x'] Field 's' is optional struct here, but required struct in a" UNION_ADVICE);
}

static void a_whole_variant_has_no_further_parts(void **state) {
    (void)state;
    const char *plain = "required group v VARIANT(1) { required binary metadata ; optional binary value ; }";
    const char *shredded = "required group v VARIANT(1) { required binary metadata ; optional binary value ; "
                           "optional int32 typed_value ; }";
    expect_ok(match(plain, plain, NULL));
    expect_ok(match(plain, shredded, "10"));
    expect_error(match(plain, shredded, NULL), COLUMN_DIFFERS,
                 "[b: column 'v.metadata'] Field 'v' is required VARIANT of 3 columns here, but required VARIANT of 2 "
                 "columns in a" UNION_ADVICE);
}

static void pairing_may_run_out_of_memory(void **state) {
    (void)state;
    built_schema first = schema_of("required int32 x ;"), later = schema_of("required int32 y ; required int32 x ;");
    for (int failing = 0; failing < 3; failing++) {
        inject_start(failing, false);
        creak_error *error = schema_match(&first.schema, "a", &later.schema, "b", &(bool){true}, map);
        assert_true(inject_stop());
        expect_error(error, OUT_OF_MEMORY, "[b] Out of memory");
    }
    built_schema_clear(&first);
    built_schema_clear(&later);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(columns_match_by_path_in_any_order), cmocka_unit_test(namesakes_pair_up_in_order),
        cmocka_unit_test(what_only_looks_different_matches),  cmocka_unit_test(a_missing_column_is_named),
        cmocka_unit_test(a_difference_gives_both_types),      cmocka_unit_test(a_whole_variant_has_no_further_parts),
        cmocka_unit_test(pairing_may_run_out_of_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
