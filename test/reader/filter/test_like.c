#include "support/encoders.h"
#include "support/filtering.h"

#include "reader/filter/like.h"

static bool matches(const char *written, int escape, bool is_text, const char *value) {
    uint8_t room[64] = {0};
    like_pattern pattern = like_compile(bytes_of_text(written), escape, is_text, room);
    return like_matches(&pattern, bytes_of_text(value));
}

/* The definition, by trying every way. */
static bool by_definition(const char *pattern, const char *value, bool is_text) {
    const char *after = value + (*value != '\0');
    while (is_text && (*after & 0xc0) == 0x80)
        after++;
    if (*pattern == '%')
        return by_definition(pattern + 1, value, is_text) || (*value && by_definition(pattern, after, is_text));
    if (!*pattern || !*value)
        return *pattern == *value;
    return *pattern == '_' ? by_definition(pattern + 1, after, is_text)
                           : *pattern == *value && by_definition(pattern + 1, value + 1, is_text);
}

static void sample_text(char *out, size_t choices) {
    static const char *const parts[] = {"a", "b", "é", "日", "%", "_", "%"};
    for (size_t count = sample_under(7); count; count--)
        out = stpcpy(out, parts[sample_under(choices)]);
    *out = '\0';
}

static void agrees_with_the_definition(void **state) {
    (void)state;
    int matched = 0;
    for (int round = 0; round < 40000; round++) {
        char pattern[32], value[32];
        sample_text(pattern, 7);
        sample_text(value, 4);
        bool expected = by_definition(pattern, value, round % 2);
        if (matches(pattern, LIKE_NO_ESCAPE, round % 2, value) != expected)
            fail_msg("'%s' LIKE '%s' is not %d", value, pattern, expected);
        matched += expected;
    }
    assert_true(matched > 2000);
}

static void an_escape_makes_the_next_character_exact(void **state) {
    (void)state;
    assert_true(matches("1!%!_!!%", '!', true, "1%_!x"));
    assert_false(matches("1!%", '!', true, "10"));
    assert_true(matches("%%_", '%', true, "%a"));
    assert_false(matches("%%_", '%', true, "aa"));
    assert_true(matches("a\\%", LIKE_NO_ESCAPE, true, "a\\b"));
}

static void expect_same_rows(const char *like, const char *plain) {
    kept found = read_where("pyarrow", "text", like), expected = read_where("pyarrow", "text", plain);
    expect_ok(found.error);
    expect_ok(expected.error);
    assert_string_equal(found.values, expected.values);
    assert_int_equal(found.rows, expected.rows);
    assert_true(found.rows > 0);
}

static void filters_rows(void **state) {
    (void)state;
    expect_same_rows("text LIKE 'a'", "text = 'a'");
    expect_same_rows("text LIKE ''", "text = ''");
    expect_same_rows("text LIKE '%'", "text IS NOT NULL");
    expect_same_rows("text LIKE '_%'", "text != ''");
    expect_same_rows("text NOT LIKE '%_'", "text = ''");
    expect_same_rows("(text LIKE '%_') IS NOT TRUE", "text = '' OR text IS NULL");
    expect_same_rows("text LIKE 'a%' AND text NOT LIKE 'a_%'", "text = 'a'");
    expect_same_rows("NOT (text LIKE 'a_%' OR text LIKE '!a' ESCAPE '!')", "text < 'a' OR text >= 'b'");
    expect_same_rows("bytes LIKE '\xff%'", "bytes >= X'ff'");
    expect_same_rows("flag IS NOT FALSE", "flag OR flag IS NULL");
    expect_same_rows("flag IS TRUE", "flag");
    expect_error(read_where("pyarrow", "row", "date LIKE '2024%'").error, WRONG_TYPE,
                 "[testdata/filters/pyarrow.parquet] The filter uses LIKE on column 'date', which is DATE; it needs a "
                 "column of strings or binaries");
}

static void a_prefix_prunes(void **state) {
    (void)state;
    int64_t by_range = read_where("pyarrow", "row", "text >= 'a' AND text < 'b'").rows_pruned;
    assert_true(by_range > 0);
    assert_int_equal(read_where("pyarrow", "row", "text LIKE 'a%'").rows_pruned, by_range);
    assert_int_equal(read_where("pyarrow", "row", "text LIKE 'a%b_'").rows_pruned, by_range);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_the_definition),
        cmocka_unit_test(an_escape_makes_the_next_character_exact),
        cmocka_unit_test(filters_rows),
        cmocka_unit_test(a_prefix_prunes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
