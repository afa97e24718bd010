/* Schemas as people type them. */
#include "format/schema/typed.h"
#include "support/expect.h"

#include <stdlib.h>

/* Each node as "path type", with '!' if it is required. */
static char *outline_of(const char *typed) {
    schema parsed;
    expect_ok(typed_schema_parse(bytes_of_text(typed), &parsed));
    text out = {0};
    const node *root = parsed.root->node;
    for (const node *each = root + 1; each <= root + root->descendants; each++) {
        if (each->repetition == REPETITION_REPEATED)
            continue;
        const char *type = node_is_group(each) ? "group" : physical_type_name(each->physical);
        text_format(&out, "%s%s %s%s", out.size ? "; " : "", each->path, each->logical_name ? each->logical_name : type,
                    each->repetition == REPETITION_REQUIRED ? "!" : "");
        if (each->has_field_id)
            text_format(&out, " #%d", each->field_id);
    }
    schema_clear(&parsed);
    return text_finish(&out);
}

static void expect_outline(const char *typed, const char *expected) {
    char *found = outline_of(typed);
    assert_string_equal(found, expected);
    free(found);
}

static void every_way_of_printing_gives_one_schema(void **state) {
    (void)state;
    static const char *const ways[] = {
        "id BIGINT, `a b` ARRAY<STRING>, s STRUCT<x: INT, m: MAP<STRING, DECIMAL(12,2)>>",
        "id BIGINT COMMENT 'it\\'s, (so',`a b` ARRAY<STRING>,s STRUCT<x: INT, m: MAP<STRING, DECIMAL(12,2)>>",
        "struct<id:bigint,`a b`:array<string>,s:struct<x:int,m:map<string,decimal(12,2)>>>",
        "DataFrame[id: bigint, `a b`: array<string>, s: struct<x:int,m:map<string,decimal(12,2)>>]",
        "CREATE TABLE \"my (t)\"(id BIGINT DEFAULT(1), \"a b\" VARCHAR[], s STRUCT(x INTEGER, m MAP(VARCHAR, "
        "DECIMAL(12,2)))) USING parquet;",
        "\xef\xbb\xbf-- notes\r\nid\xc2\xa0Long -- 1, 2\r\n\r\n'a b'\tvarchar(9)[3],\r\ns row(x int, m map(text, "
        "numeric( 12 , 2 )),),\r\n",
        "root\n"
        " |-- id: long (nullable = true)\n"
        " |-- a b: array (nullable = true)\n"
        " |    |-- element: string (containsNull = true)\n"
        " |-- s: struct (nullable = true)\n"
        " |    |-- x: integer (nullable = true)\n"
        " |    |-- m: map (nullable = true)\n"
        " |    |    |-- key: string\n"
        " |    |    |-- value: decimal(12,2) (valueContainsNull = true)\n",
        "+--------+---------+-------+\n"
        "|col_name|data_type|comment|\n"
        "+--------+---------+-------+\n"
        "|      id|   bigint|   NULL|\n"
        "|     a b|array<string>|   NULL|\n"
        "|       s|struct<x:int,m:map<string,decimal(12,2)>>|   NULL|\n"
        "|# Partition Information|||\n"
        "|     day|     date|   NULL|\n",
        "┌─────────────┬─────────────┬─────────┐\n"
        "│ column_name │ column_type │  null   │\n"
        "│   varchar   │   varchar   │ varchar │\n"
        "├─────────────┼─────────────┼─────────┤\n"
        "│ id          │ BIGINT      │ YES     │\n"
        "│ a b         │ VARCHAR[]   │ YES     │\n"
        "│ s           │ STRUCT(x INTEGER, m MAP(VARCHAR, DECIMAL(12,2))) │ YES │\n"
        "└─────────────┴─────────────┴─────────┘\n",
    };
    for (size_t i = 0; i < COUNT_OF(ways); i++)
        expect_outline(ways[i], "id INT64; a b LIST; a b.list.element STRING; s group; s.x INT32; s.m MAP; "
                                "s.m.key_value.key STRING!; s.m.key_value.value DECIMAL(12,2)");
}

static void types_have_their_parameters(void **state) {
    (void)state;
    expect_outline(
        "a timestamp, b TIMESTAMP(3) WITH TIME ZONE, c timestamp_ns, d TIME(6) without time zone",
        "a TIMESTAMP(unit 0,local); b TIMESTAMP(MILLIS,UTC); c TIMESTAMP(NANOS,local); d TIME(MICROS,local)");
    expect_outline("a utinyint, b double precision, c ENUM('x)', 'y'), d binary(5), e decimal(4), f uuid",
                   "a INT(8,unsigned); b DOUBLE; c STRING; d FIXED_LEN_BYTE_ARRAY; e DECIMAL(4,0); f UUID");
    expect_outline("a INT[][] NOT NULL FIELD_ID 7, b ARRAY<INT NOT NULL>",
                   "a LIST! #7; a.list.element LIST; a.list.element.list.element INT32; b LIST; b.list.element INT32!");
    expect_outline("root\n |-- a: long (nullable = false)", "a INT64!");
}

static void a_column_may_have_any_name(void **state) {
    (void)state;
    expect_outline("struct int\ncomment int\nnull double\nprecision int\nnaïve.x-1 date\n\"q\"\"\" int",
                   "struct INT32; comment INT32; null DOUBLE; precision INT32; naïve.x-1 DATE; q\" INT32");
    uint32_t seed = 1;
    for (int i = 0; i < 2000; i++) {
        char name[8] = {0};
        for (size_t at = 0; at <= i % (sizeof name - 1); at++)
            name[at] = "a1_ \"'`-,(<|+\n\\"[(seed = seed * 1664525 + 1013904223) >> 28 & 15];
        text typed = {0}, expected = {0};
        typed_schema_add_name(&typed, bytes_of_text(name));
        text_add(&typed, " INT");
        text_format(&expected, "%s INT32", name);
        expect_outline(typed.data, expected.data);
        free(typed.data);
        free(expected.data);
    }
}

static creak_error *error_of(const char *typed) {
    schema unused;
    return typed_schema_parse(bytes_of_text(typed), &unused);
}

static void a_fault_says_what_was_expected_and_where(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", ": expected a column's name, but the text ends"},
        {"a INT b INT", " after the name 'a': expected ',' and the next column, but found 'b INT'"},
        {"a STRNG", " after the name 'a': expected a type, such as BIGINT, DOUBLE, STRING, DATE, TIMESTAMP or "
                    "ARRAY<INT>, but found 'STRNG'"},
        {"a DECIMAL",
         " after the name 'a': expected a decimal's digits and scale, as in DECIMAL(12,2), but the text ends"},
        {"a DECIMAL(2,3)", " after the name 'a': expected a scale of no more than the digits, but found '3)'"},
        {"a TIMESTAMP(10)", " after the name 'a': expected 0 to 9 digits of a second, but found '10)'"},
        {"a ARRAY<INT)", " after the name 'a': expected a closing bracket, but found ')'"},
        {"a MAP<INT>", " after the name 'a': expected ',' and the type of the map's values, but found '>'"},
        {"a ARRAY", " after the name 'a': expected '<' or '(' and what the type holds, but the text ends"},
        {"\"a INT", ": expected a closing quote, but found '\"a INT'"},
        {"a ENUM('x'", " after the name 'a': expected ')', but the text ends"},
        {"(a INT) b", " after the name 'a': expected the end of the text, but found 'b'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        text message = {0};
        text_format(&message, "The schema does not parse%s", cases[i][1]);
        expect_error(error_of(cases[i][0]), SCHEMA_SYNTAX, message.data);
        free(message.data);
    }
    expect_error(error_of("caf\xe9 INT"), SCHEMA_SYNTAX, "The schema is not text in UTF-8");
}

static void expect_too_large(const char *start, const char *part, int times, const char *limit) {
    text typed = {0};
    text_add(&typed, start);
    for (int i = 0; i < times; i++)
        text_add(&typed, part);
    creak_error *error = error_of(typed.data);
    assert_non_null(strstr(creak_error_message(error), limit));
    creak_error_free(error);
    free(typed.data);
}

static void depth_and_paths_are_limited(void **state) {
    (void)state;
    expect_too_large("a ", "ARRAY<", 100000, "no more than 60 levels");
    expect_too_large("a INT", "[]", 100000, "no more than 60 levels");
    char start[10020] = {0};
    memcpy((char *)memset(start, 'a', 10000) + 10000, " STRUCT<", sizeof " STRUCT<");
    expect_too_large(start, "b INT,", 10000, "no more than 64 MiB of paths");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_of_printing_gives_one_schema),
        cmocka_unit_test(types_have_their_parameters),
        cmocka_unit_test(a_column_may_have_any_name),
        cmocka_unit_test(a_fault_says_what_was_expected_and_where),
        cmocka_unit_test(depth_and_paths_are_limited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
