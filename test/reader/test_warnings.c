/* What a read or an audit says of files that are as their writers left them. */
#include "support/expect.h"
#include "support/reading.h"
#include "support/repairing.h"

#include <stdio.h>
#include <string.h>

#define WRITERS "testdata/writers/"

/* Frees the scan. `expected` has "reason column row-group" of each warning, each with a comma after it. */
static void expect_warnings(creak_scan *scan, const char *expected) {
    reading done = read_scan(scan);
    expect_ok(creak_error_copy(done.error));
    char found[512] = "";
    const creak_error *warning;
    for (int64_t i = 0; (warning = creak_report_warning(done.report, i)); i++) {
        note_provoked(creak_error_reason(warning));
        size_t used = strlen(found);
        snprintf(found + used, sizeof found - used, "%s %s %d,", creak_reason_name(creak_error_reason(warning)),
                 creak_error_column(warning), (int)creak_error_row_group(warning));
    }
    assert_string_equal(found, expected);
    reading_clear(&done);
    creak_scan_free(scan);
}

static creak_scan *selecting(const char *path, const char *column) {
    creak_scan *scan = scan_of_path(NULL, path);
    creak_scan_select(scan, column);
    return scan;
}

static creak_scan *filtered(creak_scan *scan, const char *filter) {
    creak_scan_where(scan, filter);
    return scan;
}

static void a_decimal_warns_beyond_its_precision(void **state) {
    (void)state;
    expect_warnings(scan_of_path(NULL, WRITERS "decimals-too-wide.parquet"),
                    "precision-exceeded d4 1,precision-exceeded d12 1,precision-exceeded d19 1,"
                    "precision-exceeded d40 1,precision-exceeded d2 1,");
}

static void the_schema_warns_of_the_columns_that_are_touched(void **state) {
    (void)state;
    expect_warnings(scan_of_path(NULL, WRITERS "decimal-of-77-digits.parquet"), "annotation-ignored wide -1,");
    expect_warnings(selecting(WRITERS "decimal-of-77-digits.parquet", "plain"), "");
    expect_warnings(scan_of_path(NULL, WRITERS "twin-names.parquet"), "duplicate-name twin -1,");
    expect_warnings(selecting(WRITERS "twin-names.parquet", "single"), "");
    expect_warnings(scan_of_path(NULL, WRITERS "polars-null-array.parquet"), "");
    expect_warnings(scan_of_path(NULL, "testdata/tolerated/no-repetition.parquet"), "writer-oddity value -1,");
}

static void a_name_of_two_columns_selects_neither(void **state) {
    (void)state;
    const char *path = WRITERS "twin-names.parquet";
    const char *message = "[" WRITERS "twin-names.parquet] Several columns are named 'twin'";
    expect_error(error_of_scan(selecting(path, "twin.y")), AMBIGUOUS_COLUMN, message);
    expect_error(error_of_scan(filtered(selecting(path, "single"), "twin.x = 1")), AMBIGUOUS_COLUMN, message);
    creak_scan *scan = scan_of_path(NULL, path);
    creak_scan_set_row_column(scan, "twin_1");
    creak_rows *rows = creak_rows_open(scan);
    assert_true(creak_rows_next(rows));
    assert_string_equal((const char *)creak_rows_json(rows, CREAK_WHOLE_ROW).data,
                        "{\"twin\":{\"x\":1,\"y\":2},\"single\":3,\"twin_2\":{\"x\":1,\"y\":2},\"twin_1\":0}");
    assert_int_equal(creak_rows_column(rows, "twin"), CREAK_UNKNOWN);
    expect_error(creak_rows_close(rows), AMBIGUOUS_COLUMN, message);
    creak_scan_free(scan);
}

static void pruning_does_without_known_false_bounds(void **state) {
    (void)state;
    expect_rows(filtered(scan_of_path(NULL, WRITERS "fastparquet-nat.parquet"), "value < '2000-01-01'"),
                "{-9223372036854775808}\n");
    expect_rows(filtered(scan_of_path(NULL, WRITERS "polars-unsigned.parquet"), "value = 1"), "{1}\n");
    expect_rows(filtered(scan_of_path(NULL, WRITERS "arrow-dictionary-in-struct.parquet"), "value.word IS NULL"),
                "{null}\n");
}

static void expect_bugs(const char *path, const char *first, const char *second) {
    creak_scan *scan = scan_of_path(NULL, path);
    reading done = audit_scan(scan);
    const char *expected[] = {first, second};
    for (int i = 0; i < 2; i++) {
        const creak_error *error = reading_error(&done, i);
        const char *bug = creak_error_writer_bug(error);
        assert_string_equal(bug ? bug : error ? "unexplained" : "", expected[i]);
        assert_false(bug && strstr(creak_error_advice(error), "estore"));
    }
    reading_clear(&done);
    creak_scan_free(scan);
}

static void an_audit_names_the_bug_and_sees_past_it(void **state) {
    (void)state;
    expect_bugs(WRITERS "polars-nan.parquet", "polars-nan-pages", "polars-nan-pages");
    expect_bugs(WRITERS "polars-nulls.parquet", "polars-dictionary-nulls", "");
    expect_bugs(WRITERS "polars-nulls-and-damage.parquet", "polars-dictionary-nulls", "unexplained");
    expect_bugs(WRITERS "java-delta-prefix.parquet", "java-delta-prefix", "");
    expect_bugs(WRITERS "duckdb-null-struct.parquet", "duckdb-null-structs", "");
    expect_bugs(WRITERS "fastparquet-nat.parquet", "fastparquet-nat", "");
}

static void a_repair_leaves_out_repeated_null_lists(void **state) {
    (void)state;
    creak_scan *source = scan_of_path(NULL, "testdata/tolerated/null-array-by-duckdb.parquet");
    repaired done = repair_scan(source, 0);
    creak_scan *output = scan_of_output(done.output);
    reading audited = audit_scan(output);
    assert_int_equal(creak_report_rows(audited.report), 5);
    assert_null(creak_report_warning(audited.report, 0));
    reading_clear(&audited);
    creak_scan_free(output);
    repaired_clear(&done);
    creak_scan_free(source);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_decimal_warns_beyond_its_precision),
        cmocka_unit_test(the_schema_warns_of_the_columns_that_are_touched),
        cmocka_unit_test(a_name_of_two_columns_selects_neither),
        cmocka_unit_test(pruning_does_without_known_false_bounds),
        cmocka_unit_test(an_audit_names_the_bug_and_sees_past_it),
        cmocka_unit_test(a_repair_leaves_out_repeated_null_lists),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
