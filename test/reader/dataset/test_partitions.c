#include "base/cursor.h"
#include "reader/dataset/partitions.h"
#include "support/expect.h"
#include "support/mock.h"
#include "support/reading.h"
#include "support/scratch.h"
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
        {"k=0/f", "k=-9223372036854775808/f", CREAK_TYPE_INT64, "{0}\n{-9223372036854775808}\n"},
        {"k=01/f", "k=12/f", CREAK_TYPE_INT64, "{1}\n{12}\n"},
        {"k=01/f", "k=1/f", CREAK_TYPE_STRING, "{\"01\"}\n{\"1\"}\n"},
        {"k=00501/f", "k=10001/f", CREAK_TYPE_STRING, "{\"00501\"}\n{\"10001\"}\n"},
        {"k=-0/f", "k=00/f", CREAK_TYPE_STRING, "{\"-0\"}\n{\"00\"}\n"},
        {"k=-0/f", "k=0/f", CREAK_TYPE_STRING, "{\"-0\"}\n{\"0\"}\n"},
        {"k=5/f", "k=NULL/f", CREAK_TYPE_INT64, "{5}\n{null}\n"},
        {"k=NULL/f", "k=1970-01-02/f", CREAK_TYPE_DATE, "{null}\n{1}\n"},
        {"k=NULL/f", "k=a/f", CREAK_TYPE_STRING, "{\"NULL\"}\n{\"a\"}\n"},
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

static void a_key_has_the_type_that_is_stated(void **state) {
    (void)state;
    static const struct {
        const char *type, *name, *row, *misfit;
    } cases[] = {
        {"string", "k=01/f", "{\"01\"}\n", "k=%ff/f"},
        {"INT8", "k=-0128/f", "{-128}\n", "k=128/f"},
        {"UINT64", "k=18446744073709551615/f", "{18446744073709551615}\n", "k=-1/f"},
        {"INT64", "k=NULL/f", "{null}\n", "k=999999999999999999999999999999999999999999/f"},
        {"BOOLEAN", "k=True/f", "{true}\n", "k=1/f"},
        {"FLOAT", "k=2.5/f", "{2.5}\n", "k=1e39/f"},
        {"DOUBLE", "k=-1e3/f", "{-1000}\n", "k=0x10/f"},
        {"DATE", "k=1970-01-03/f", "{2}\n", "k=1970-01-03 01:00/f"},
        {"TIMESTAMP", "k=1970-01-01 00%3A01/f", "{60000000}\n", "k=1970-01-01 00:00:00.0000001/f"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        creak_scan *scan = HIVE_OF(cases[i].name);
        creak_scan_select(scan, "k");
        creak_scan_set_hive_type(scan, "k", "BINARY");
        creak_scan_set_hive_type(scan, "k", cases[i].type);
        expect_ok(read_expecting(scan, cases[i].row));
        creak_scan_add_memory(scan, cases[i].misfit, table, table_size);
        creak_error *error = error_of_scan(scan);
        assert_int_equal(creak_error_reason(error), CREAK_REASON_WRONG_TYPE);
        assert_string_equal(creak_error_file(error), cases[i].misfit);
        creak_error_free(error);
    }
}

static creak_error *error_with_type(const char *key, const char *type) {
    creak_scan *scan = HIVE_OF("id=1/f");
    creak_scan_set_hive_type(scan, key, type);
    return error_of_scan(scan);
}

static void a_stated_type_is_never_ignored(void **state) {
    (void)state;
    expect_ok(error_with_type("id", "INT64"));
    expect_error(error_with_type("id", "STRING"), WRONG_TYPE,
                 "[id=1/f] The partition key 'id' is to be STRING, but the file stores it as INT64");
    expect_error(error_with_type("k", "STRING"), UNKNOWN_COLUMN,
                 "A type is given for 'k', which is not among the partition keys");
    expect_error(error_with_type("id", "LIST"), BAD_ARGUMENT,
                 "The type of a partition key is 'LIST', and must be " PARTITION_TYPES);
}

static void a_stored_column_wins_over_the_folder(void **state) {
    (void)state;
    expect_rows(HIVE_OF("id=5/k=a/f", "k=b/f"), "{1,\"ash\",{7},\"a\"}\n{1,\"ash\",{7},\"b\"}\n");
    expect_rows(HIVE_OF("name=5/place=x/f"), "{1,\"ash\",{7}}\n");
    static const char *const filters[] = {"id = 1 AND k <> 'c'", "name = 'ash' AND id < 6 AND k <> 'c'"};
    for (size_t i = 0; i < COUNT_OF(filters); i++) {
        creak_scan *scan = HIVE_OF("id=5/name=x/k=a/f", "id=1/name=ash/k=b/f");
        creak_scan_add_memory(scan, "id=1/name=ash/k=c/f", "PAR1", 4);
        creak_scan_select(scan, "k");
        creak_scan_where(scan, filters[i]);
        expect_rows(scan, "{\"a\"}\n{\"b\"}\n");
    }
}

static void the_folder_stands_in_for_a_column_that_only_some_files_store(void **state) {
    (void)state;
    for (int unites = 0; unites <= 1; unites++) {
        creak_scan *scan = HIVE_OF("name=01/f");
        creak_scan_add_memory(scan, "name=02/f", nameless, nameless_size);
        creak_scan_set(scan, CREAK_UNION, unites);
        creak_scan_select(scan, "name");
        expect_ok(read_expecting(scan, "{\"ash\"}\n{\"02\"}\n"));
        creak_scan_add_memory(scan, "name=%ff/f", nameless, nameless_size);
        expect_error(
            error_of_scan(scan), COLUMN_DIFFERS,
            "[name=%ff/f: column 'name'] The file lacks the column, and '\\xff' in its folder's name is not of "
            "the type STRING, as in name=01/f");
    }
    creak_scan *scan = HIVE_OF(NULL);
    creak_scan_add_memory(scan, "name=5/a", nameless, nameless_size);
    creak_scan_add_memory(scan, "name=6/b", table, table_size);
    expect_error(error_of_scan(scan), COLUMN_DIFFERS,
                 "[name=6/b: column 'name'] Field 'name' is required BYTE_ARRAY STRING here, but optional INT64 in the "
                 "names of the folders");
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

static void expect_keys(const char *source, int64_t hive, const char *rows) {
    creak_scan *scan = scan_of_path(NULL, source);
    if (hive != CREAK_UNKNOWN)
        creak_scan_set(scan, CREAK_HIVE, hive);
    creak_scan_set(scan, CREAK_LIMIT, 1);
    creak_scan_exclude_column(scan, "name");
    creak_scan_exclude_column(scan, "place");
    expect_rows(scan, rows);
}

static void by_default_keys_come_from_below_the_source(void **state) {
    (void)state;
    put_table("a=7/b=8/f", "first");
    expect_keys("a=7", CREAK_UNKNOWN, "{1,8}\n");
    expect_keys("a=7/", CREAK_UNKNOWN, "{1,8}\n");
    expect_keys("a=7/b=?/f", CREAK_UNKNOWN, "{1,8}\n");
    expect_keys("a=*", CREAK_UNKNOWN, "{1,7,8}\n");
    expect_keys("a=7/b=8/*", CREAK_UNKNOWN, "{1}\n");
    expect_keys("a=7/b=8/f", CREAK_UNKNOWN, "{1}\n");
    expect_keys("a=7/b=8/f", CREAK_HIVE_ALL, "{1,7,8}\n");
    expect_keys("a=7", CREAK_HIVE_NONE, "{1}\n");

    creak_scan *scan = scan_of_path(NULL, "a=7");
    put_table("a=77/b=9/f", "first");
    creak_scan_add_path(scan, "a=77/b=9/f");
    creak_scan_select(scan, "b");
    expect_ok(read_expecting(scan, "{8}\n{8}\n{null}\n{null}\n"));
    creak_scan_where(scan, "a = 7");
    expect_error(
        error_of_scan(scan), UNKNOWN_COLUMN,
        "[a=7/b=8/f] No column is named 'a'; the file has 'id', 'name', 'place', 'b'; CREAK_HIVE makes columns "
        "of folders such as 'a=...'");

    put_table("t/k=1/k=2/f", "first");
    expect_error(error_of_scan(scan_of_path(NULL, "t")), COLUMN_DIFFERS,
                 "[t/k=1/k=2/f] The partition key 'k' has two values in the file's path; CREAK_HIVE takes that of the "
                 "inner folder");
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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_key_has_the_first_type_that_holds_all_its_values),
        cmocka_unit_test(a_key_has_the_type_that_is_stated),
        cmocka_unit_test(a_stated_type_is_never_ignored),
        cmocka_unit_test(a_stored_column_wins_over_the_folder),
        cmocka_unit_test(the_folder_stands_in_for_a_column_that_only_some_files_store),
        cmocka_unit_test(a_key_that_is_stored_as_a_timestamp_stays_one),
        scratch_test(by_default_keys_come_from_below_the_source),
        cmocka_unit_test(the_base_hides_the_keys_above_it),
        cmocka_unit_test(a_filter_leaves_the_other_files_unopened),
        cmocka_unit_test(a_damaged_file_outside_the_filter_does_not_matter),
        cmocka_unit_test(a_skip_counts_the_rows_of_files_that_the_filter_drops),
        cmocka_unit_test(a_union_finds_a_column_that_only_dropped_files_have),
    };
    table = table_bytes("first", &table_size);
    nameless = table_bytes("no-name", &nameless_size);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    free(table);
    free(nameless);
    return failures;
}
