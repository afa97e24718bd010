#include "support/expect.h"
#include "support/filtering.h"

#include <stdio.h>
#include <stdlib.h>

#define INSTANT "a date or timestamp such as '2024-01-31' or '2024-01-31 23:59:59.999+01:00'"
#define TESTS "=, !=, <, <=, >, >=, IN, BETWEEN, LIKE or IS"
#define QUOTED "a number, or a value in single quotes,"

static creak_error *error_of(const char *expression) {
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_where(scan, expression);
    creak_error *error = creak_error_copy(creak_scan_error(scan));
    creak_scan_free(scan);
    return error;
}

static void expect_syntax_error(const char *expression, const char *wanted, int offset, const char *instead) {
    char message[400];
    snprintf(message, sizeof message, "Expected %s at offset %d of the filter, but %s", wanted, offset, instead);
    creak_error *error = error_of(expression);
    int64_t found = creak_error_offset(error);
    expect_error(error, FILTER_SYNTAX, message);
    assert_int_equal(found, offset);
}

static void errors_point_at_their_place(void **state) {
    (void)state;
    expect_syntax_error("", "a condition", 0, "it ends there");
    expect_syntax_error("a = 1 AND", "a condition", 9, "it ends there");
    expect_syntax_error("a = 1 AND OR b", "a condition", 10, "found OR");
    expect_syntax_error("a >", "a value", 3, "it ends there");
    expect_syntax_error("a = = 1", "a value", 4, "found =");
    expect_syntax_error("city = \"Oslo\"", QUOTED, 7, "found \"Oslo\"");
    expect_syntax_error("day > 2024-01-31", QUOTED, 6, "found 2024-01-31");
    expect_syntax_error("a = 1e", QUOTED, 4, "found 1e");
    expect_syntax_error("a = -", QUOTED, 4, "found -");
    expect_syntax_error("a = .", QUOTED, 4, "found .");
    expect_syntax_error("a = 'it''s", "a value", 4, "the quote there is never closed");
    expect_syntax_error("s.\"x = 1", "a condition", 2, "the quote there is never closed");
    expect_syntax_error("a GLOB 'b*'", TESTS, 2, "found GLOB");
    expect_syntax_error("a NOT = 1", "IN, BETWEEN or LIKE", 6, "found =");
    expect_syntax_error("a LIKE b", "a pattern in single quotes", 7, "found b");
    expect_syntax_error("a LIKE 'b' ESCAPE '!!'", "one ASCII character in single quotes", 18, "found '!!'");
    expect_syntax_error("a LIKE 'b!' ESCAPE '!'", "a pattern that does not end in its escape character", 7,
                        "found 'b!'");
    expect_syntax_error("a IS DISTINCT 1", "FROM", 14, "found 1");
    expect_syntax_error("(a) IS NOT NULL", "TRUE or FALSE", 11, "found NULL");
    expect_syntax_error("a IN 1", "(", 5, "found 1");
    expect_syntax_error("a IN ()", "a value", 6, "found )");
    expect_syntax_error("a IN (1 2)", "a comma or )", 8, "found 2");
    expect_syntax_error("a BETWEEN 1 OR 2", "AND", 12, "found OR");
    expect_syntax_error("a IS NOT 1", "NULL, TRUE, FALSE, UNKNOWN or DISTINCT FROM", 9, "found 1");
    expect_syntax_error("1 IN (1)", "=, !=, <, <=, > or >=", 2, "found IN");
    expect_syntax_error("1 = 1", "a column", 4, "found 1");
    expect_syntax_error("(a = 1", "AND, OR or )", 6, "it ends there");
    expect_syntax_error("a = 1)", "AND, OR or the end", 5, "found )");
    expect_syntax_error("a = 1 \x1b", "AND, OR or the end", 6, "found \\x1b");
    expect_syntax_error("a = 1 'éééééééééééééééééééééé'", "AND, OR or the end", 6, "found 'ééééééééééééééééééé...");
}

#define NO_FUNCTIONS \
    "; a filter has no functions: compare the column itself, as in day >= '2024-01-01' or name LIKE 'A%'"
#define QUOTE_IT "; a name with a space or a hyphen goes in double quotes: "
#define NO_SUCH_DAY "; that day does not exist, since its month has "

static void common_slips_get_a_hint(void **state) {
    (void)state;
    expect_syntax_error("first name = 'a'", TESTS, 6, "found name" QUOTE_IT "\"first name\"");
    expect_syntax_error("b AND line 2 text IS NULL", TESTS, 11, "found 2" QUOTE_IT "\"line 2 text\"");
    expect_syntax_error("user-id IN (1)", TESTS, 4, "found -id" QUOTE_IT "\"user-id\"");
    expect_syntax_error("a -1 > 2", TESTS, 2, "found -1");
    expect_syntax_error("\"a\" b > 2", TESTS, 4, "found b");
    expect_syntax_error("lower(name) = 'a'", TESTS, 5, "found (" NO_FUNCTIONS);
    expect_syntax_error("day < now()", QUOTED, 6, "found now" NO_FUNCTIONS);
    expect_syntax_error("a ILIKE 'b'", TESTS, 2, "found ILIKE; there is only LIKE, which is case-sensitive");
    expect_syntax_error("a = 1 && b", "AND, OR or the end", 6,
                        "found &; conditions are joined by AND and OR, and negated by NOT");
    expect_syntax_error("a = DATE '2023-02-29'", INSTANT, 9, "found '2023-02-29'" NO_SUCH_DAY "28 days");
    expect_syntax_error("a = DATE '1900-02-29'", INSTANT, 9, "found '1900-02-29'" NO_SUCH_DAY "28 days");
    expect_syntax_error("a = DATE '2024-04-31 01:00'", INSTANT, 9, "found '2024-04-31 01:00'" NO_SUCH_DAY "30 days");
    expect_error(read_where("pyarrow", "row", "date = '2024-02-30'").error, WRONG_TYPE,
                 "[testdata/filters/pyarrow.parquet] The filter compares column 'date', which is DATE, with the string "
                 "'2024-02-30'; it needs " INSTANT NO_SUCH_DAY "29 days");
}

static void a_comparison_with_null_is_refused(void **state) {
    (void)state;
    static const char *const mistakes[] = {"id = 1 OR price != NULL", "NULL = id", "id NOT IN (2, NULL)",
                                           "id BETWEEN 1 AND NULL"};
    for (size_t i = 0; i < COUNT_OF(mistakes); i++)
        expect_error(read_where("shapes", "id", mistakes[i]).error, COMPARED_WITH_NULL,
                     "The filter compares a column with NULL, which is never true; write IS NULL or IS NOT NULL");
}

static void typed_literals_are_checked(void **state) {
    (void)state;
    static const char *const instants[] = {
        "2024-13-01",
        "24-01-01",
        "2024-01-01x",
        "2024-01-01 24:00:01",
        "2024-01-01 12:60",
        "2024-01-01 12",
        "2024-01-01T01:00:00.",
        "2024-01-01 01:00+1",
        "2024-01-01 01:00+01:",
        "2024-01-01 01:00 ",
        "2024-01-01 01:00:00.0000000001",
    };
    for (size_t i = 0; i < COUNT_OF(instants); i++) {
        char expression[80], instead[80];
        snprintf(expression, sizeof expression, "a = DATE '%s'", instants[i]);
        snprintf(instead, sizeof instead, "found '%s'", instants[i]);
        expect_syntax_error(expression, INSTANT, 9, instead);
    }
    expect_syntax_error("a = TIME '25:00'", "a time such as '23:59:59.999'", 9, "found '25:00'");
    expect_syntax_error("a = UUID '1234'", "a UUID of 32 hexadecimal digits", 9, "found '1234'");
    expect_syntax_error("a = X'123'", "pairs of hexadecimal digits", 5, "found '123'");
    expect_syntax_error("a = x'1g'", "pairs of hexadecimal digits", 5, "found '1g'");
}

static char *nested(const char *opening, const char *closing, int depth) {
    text out = {0};
    for (int i = 0; i < depth; i++)
        text_add(&out, opening);
    text_add(&out, "id = 1");
    for (int i = 0; i < depth; i++)
        text_add(&out, closing);
    return text_finish(&out);
}

static void nesting_is_bounded(void **state) {
    (void)state;
    char *deepest = nested("(\"a.b\" = 7 OR id < 2 AND ", ")", 100);
    expect_values(read_where("shapes", "id", deepest), "1", "the deepest filter");
    char *parentheses = nested("(", ")", 100000), *negations = nested("NOT ", "", 100000);
    expect_error(error_of(parentheses), FILTER_SYNTAX, "The filter nests more than 100 deep at offset 100");
    expect_error(error_of(negations), FILTER_SYNTAX, "The filter nests more than 100 deep at offset 400");
    free(deepest);
    free(parentheses);
    free(negations);
}

static void the_grammar_is_that_of_sql(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"id = 0 OR id = 1 AND id = 2", "0"},
        {"(id = 0 OR id = 1) AND id <> 0", "1"},
        {"not id == 0 aNd\tid\n<2", "1"},
        {"NOT NOT id=2", "2"},
        {"id BETWEEN 1 AND 2 AND id != 2", "1"},
        {"id NOT BETWEEN 1 AND 1", "0|2"},
        {"0 < id AND 2 > id", "1"},
        {"1 <= id AND 1 >= id AND 1 = id AND 0 != id", "1"},
        {"id IN (+1, 2., .0)", "0|1|2"},
        {"TRUE", "0|1|2"},
        {"FALSE OR id = 1", "1"},
        {"NOT (true)", NULL},
        {"(a.b = 1) IS TRUE", "0"},
        {"(a.b = 1) IS NOT TRUE", "1|2"},
        {"(a.b = 2) IS FALSE", "0"},
        {"(a.b = 2) is not false", "1|2"},
        {"NOT (a.b = 1 AND (id < 2)) IS TRUE", "1|2"},
        {"((a.b = 1 OR id = 2) IS NOT TRUE) IS FALSE", "0|2"},
        {"(FALSE) IS NOT TRUE AND a.b IS UNKNOWN", "1|2"},
        {"a.b IS DISTINCT FROM 1", "1|2"},
        {"NOT a.b IS NOT DISTINCT FROM 1", "1|2"},
        {"a.b IS DISTINCT FROM NULL", "0"},
        {"a.b = 1 AND \"a.b\" = 1 AND \"null\" = 1", "0"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_values(read_where("shapes", "id", cases[i][0]), cases[i][1], cases[i][0]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(errors_point_at_their_place),
        cmocka_unit_test(common_slips_get_a_hint),
        cmocka_unit_test(a_comparison_with_null_is_refused),
        cmocka_unit_test(typed_literals_are_checked),
        cmocka_unit_test(nesting_is_bounded),
        cmocka_unit_test(the_grammar_is_that_of_sql),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
