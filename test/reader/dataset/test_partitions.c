#include "base/cursor.h"
#include "support/expect.h"
#include "support/mock.h"
#include "support/reading.h"
#include "support/tables.h"

#include <stdlib.h>

static char *table, *nameless;
static size_t table_size, nameless_size;

/* The first row of a table under each name, which the list ends with NULL. */
static creak_scan *hive_of(const char *const *names) {
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_set(scan, CREAK_HIVE, 1);
    creak_scan_select_row_group(scan, 0);
    for (; *names; names++)
        creak_scan_add_memory(scan, *names, table, table_size);
    return scan;
}

#define HIVE_OF(...) hive_of((const char *[]){__VA_ARGS__, NULL})

static void a_key_has_the_first_type_that_holds_all_its_values(void **state) {
    (void)state;
    static const struct {
        const char *first, *second;
        int32_t type;
        const char *rows;
    } cases[] = {
        {"k=01/f", "k=-9223372036854775808/f", CREAK_TYPE_INT64, "{1}\n{-9223372036854775808}\n"},
        {"k=1/f", "k=9223372036854775808/f", CREAK_TYPE_STRING, "{\"1\"}\n{\"9223372036854775808\"}\n"},
        {"k=1/f", "k=__HIVE_DEFAULT_PARTITION__/f", CREAK_TYPE_INT64, "{1}\n{null}\n"},
        {"k=1/f", "k=2", CREAK_TYPE_INT64, "{1}\n{null}\n"},
        {"k=1/k=2/f", "=3/%6B=4/f", CREAK_TYPE_INT64, "{2}\n{4}\n"},
        {"k=1969-12-31/f", "k=2024-02-29/f", CREAK_TYPE_DATE, "{-1}\n{19782}\n"},
        {"k=2023-02-29/f", "k=2024-02-29/f", CREAK_TYPE_STRING, "{\"2023-02-29\"}\n{\"2024-02-29\"}\n"},
        {"k=/f", "k=-/f", CREAK_TYPE_STRING, "{\"\"}\n{\"-\"}\n"},
        {"k=a%2Fb=c+d/f", "k=100%/f", CREAK_TYPE_STRING, "{\"a/b=c+d\"}\n{\"100%\"}\n"},
        {"k=%ff/f", "k=longer than a view/f", CREAK_TYPE_BINARY, "{\"\\ff\"}\n{\"longer than a view\"}\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        for (int layout = CREAK_STRINGS_OFFSETS; layout <= CREAK_STRINGS_DICTIONARY; layout++) {
            creak_scan *scan = HIVE_OF(cases[i].first, cases[i].second);
            creak_scan_select(scan, "k");
            creak_scan_set(scan, CREAK_STRINGS, layout);
            creak_batches *batches = creak_batches_open(scan);
            assert_int_equal(creak_field_type(creak_field_child(creak_batches_schema(batches), 0)), cases[i].type);
            expect_ok(creak_batches_close(batches));
            expect_rows(scan, cases[i].rows);
        }
}

static void a_key_that_a_file_holds_too_is_one_column(void **state) {
    (void)state;
    expect_rows(HIVE_OF("id=5/k=a/f", "k=b/f"), "{5,\"ash\",{7},\"a\"}\n{1,\"ash\",{7},\"b\"}\n");
    creak_scan *scan = HIVE_OF("id=5/f", "f");
    creak_scan_where(scan, "id = 1");
    expect_rows(scan, "{1,\"ash\",{7}}\n");
    expect_error(error_of_scan(HIVE_OF("name=5/f", "f")), COLUMN_DIFFERS,
                 "[f: column 'name'] Field 'name' is required BYTE_ARRAY STRING here, but optional INT64 in the names "
                 "of the folders");
}

static void a_key_that_is_stored_as_a_timestamp_stays_one(void **state) {
    (void)state;
    size_t size;
    char *trips = file_contents("testdata/sound/trips.parquet", &size);
    creak_scan *scan = HIVE_OF(NULL);
    creak_scan_add_memory(scan, "started=2023-01-01%2020%3A27%3A00.000/fare=38.25/k=1/f", trips, size);
    creak_scan_select(scan, "fare");
    creak_scan_select(scan, "k");
    creak_scan_where(scan, "started = '2023-01-01 20:27'");
    expect_rows(scan, "{38.25,1}\n");
    free(trips);
}

static void leading_zeros_stay_where_the_files_store_the_key_as_text(void **state) {
    (void)state;
    creak_scan *scan = HIVE_OF("name=007/month=01/f", "name=7/month=01/f");
    creak_scan_where(scan, "name = '007' AND month = 1");
    expect_rows(scan, "{1,\"007\",{7},1}\n");
    scan = HIVE_OF("name=007/f", "name=7/f");
    creak_scan_where(scan, "name = '7'");
    expect_ok(read_expecting(scan, "{1,\"7\",{7}}\n"));
    creak_scan_where(scan, "name = 7");
    creak_error *error = error_of_scan(scan);
    assert_int_equal(creak_error_reason(error), CREAK_REASON_WRONG_TYPE);
    creak_error_free(error);
}

static void the_base_hides_the_keys_above_it(void **state) {
    (void)state;
    creak_scan *scan = HIVE_OF("run=7/t/k=1/f");
    creak_scan_set_hive_base(scan, "run=7/t");
    expect_rows(scan, "{1,\"ash\",{7},1}\n");
    scan = HIVE_OF("run=7/t/k=1/f");
    creak_scan_set_hive_base(scan, "run");
    expect_rows(scan, "{1,\"ash\",{7},7,1}\n");
}

static void a_filter_leaves_the_other_files_unopened(void **state) {
    (void)state;
    static const struct {
        const char *filter, *rows, *opened;
    } cases[] = {
        {"(k = 1 AND id = 1) IS NOT TRUE", "{1}\n{2}\n{2}\n{null}\n{null}\n", "111"},
        {"(k = 1 OR id = 1) IS NOT TRUE", "{2}\n{null}\n", "011"},
        {"k = 2 AND id = 1", "{2}\n", "010"},
        {"NOT (k = 1 OR id = 1)", "{2}\n", "010"},
        {"k IS NULL", "{null}\n{null}\n", "001"},
        {"k = 2 OR id = 1", "{1}\n{2}\n{2}\n{null}\n", "111"},
        {"file LIKE 'k=2/%'", "{2}\n{2}\n", "010"},
        {"k = 9", "", "100"}, /* for the schema */
    };
    static const char *const names[] = {"k=1/f", "k=2/f", "k=__HIVE_DEFAULT_PARTITION__/f"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        mock files[COUNT_OF(names)] = {0};
        creak_scan *scan = creak_scan_new(NULL);
        for (size_t j = 0; j < COUNT_OF(names); j++) {
            files[j].bytes = table;
            files[j].size = (int64_t)table_size;
            creak_scan_add_source(scan, names[j], &mock_source, &files[j]);
        }
        creak_scan_set(scan, CREAK_HIVE, 1);
        creak_scan_set_file_column(scan, "file");
        creak_scan_exclude_column(scan, "file");
        creak_scan_select(scan, "k");
        creak_scan_where(scan, cases[i].filter);
        expect_rows(scan, cases[i].rows);
        for (size_t j = 0; j < COUNT_OF(names); j++)
            assert_int_equal(files[j].opens, cases[i].opened[j] - '0');
    }
}

static void a_damaged_file_outside_the_filter_does_not_matter(void **state) {
    (void)state;
    creak_scan *scan = HIVE_OF(NULL);
    creak_scan_add_memory(scan, "k=1/f", "PAR1", 4);
    creak_scan_add_memory(scan, "k=2/f", table, table_size);
    creak_scan_where(scan, "k = 3");
    reading done = read_scan(scan);
    expect_ok(creak_error_copy(done.error));
    assert_int_equal(creak_report_count(done.report, CREAK_COUNT_FILES_PRUNED), 2);
    reading_clear(&done);
    creak_scan_free(scan);
}

static void a_skip_counts_the_rows_of_files_that_the_filter_drops(void **state) {
    (void)state;
    creak_scan *scan = HIVE_OF("k=1/f", "k=2/f");
    creak_scan_where(scan, "k = 2");
    creak_scan_set(scan, CREAK_SKIP, 1);
    expect_rows(scan, "{1,\"ash\",{7},2}\n");
}

static void a_union_finds_a_column_that_only_dropped_files_have(void **state) {
    (void)state;
    creak_scan *scan = HIVE_OF("k=1/f");
    creak_scan_add_memory(scan, "k=2/f", nameless, nameless_size);
    creak_scan_set(scan, CREAK_UNION, 1);
    creak_scan_where(scan, "k = 2");
    creak_scan_select(scan, "name");
    expect_ok(read_expecting(scan, "{null}\n"));
    creak_scan_select(scan, "nome");
    expect_error(error_of_scan(scan), UNKNOWN_COLUMN, "[k=1/f] No column is named 'nome'; the nearest is 'name'");
}

static void keys_that_are_left_out_are_named_once(void **state) {
    (void)state;
    creak_scan *scan = HIVE_OF("id=1/k=1/f", "id=1/k=2/f");
    creak_scan_set(scan, CREAK_HIVE, 0);
    reading done = read_scan(scan);
    expect_borrowed_error(
        creak_report_warning(done.report, 0), COLUMN_LEFT_OUT,
        "The partition keys are left out; --hive (CREAK_HIVE) makes columns of folders such as 'k=...'");
    assert_null(creak_report_warning(done.report, 1));
    reading_clear(&done);
    done = audit_scan(scan);
    assert_null(creak_report_warning(done.report, 0));
    reading_clear(&done);
    creak_scan_where(scan, "k = 1");
    expect_error(error_of_scan(scan), UNKNOWN_COLUMN,
                 "[id=1/k=1/f] No column is named 'k'; the file has 'id', 'name', 'place'; --hive (CREAK_HIVE) makes "
                 "columns of folders such as 'k=...'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_key_has_the_first_type_that_holds_all_its_values),
        cmocka_unit_test(a_key_that_a_file_holds_too_is_one_column),
        cmocka_unit_test(a_key_that_is_stored_as_a_timestamp_stays_one),
        cmocka_unit_test(leading_zeros_stay_where_the_files_store_the_key_as_text),
        cmocka_unit_test(the_base_hides_the_keys_above_it),
        cmocka_unit_test(a_filter_leaves_the_other_files_unopened),
        cmocka_unit_test(a_damaged_file_outside_the_filter_does_not_matter),
        cmocka_unit_test(a_skip_counts_the_rows_of_files_that_the_filter_drops),
        cmocka_unit_test(a_union_finds_a_column_that_only_dropped_files_have),
        cmocka_unit_test(keys_that_are_left_out_are_named_once),
    };
    table = table_bytes("first", &table_size);
    nameless = table_bytes("no-name", &nameless_size);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    free(table);
    free(nameless);
    return failures;
}
