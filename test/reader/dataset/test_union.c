#include "base/cursor.h"
#include "support/expect.h"
#include "support/reading.h"
#include "support/tables.h"

#include <stdlib.h>

#define OLD "testdata/datasets/old.parquet"
#define NEW "testdata/datasets/new.parquet"
#define CLASH "testdata/datasets/clash.parquet"
#define INTEGERS "testdata/datasets/integers.parquet"
#define FRACTIONS "testdata/datasets/fractions.parquet"
#define NOT_PARQUET "testdata/corrupt/is-xml-error.parquet"

static creak_context *context;

/* `columns` are separated by spaces. */
static creak_scan *union_of(const char *first, const char *second, const char *columns) {
    creak_scan *scan = scan_of_path(context, first);
    creak_scan_add_path(scan, second);
    creak_scan_set(scan, CREAK_UNION, 1);
    char *copy = strdup(columns), *rest = copy;
    for (char *name; (name = strsep(&rest, " ")) && *name;)
        creak_scan_select(scan, name);
    free(copy);
    return scan;
}

static void values_widen_and_do_not_change(void **state) {
    (void)state;
    expect_rows(union_of(OLD, NEW, "id small ratio price at"), "{-1,255,0.10000000149011612,-150,-1000000}\n"
                                                               "{2,null,2.5,250,2000000}\n"
                                                               "{1099511627776,-128,0.10000000000000001,225,1}\n");
}

static void what_a_file_lacks_is_null_at_any_depth_and_in_any_layout(void **state) {
    (void)state;
    for (int layout = CREAK_STRINGS_OFFSETS; layout <= CREAK_STRINGS_DICTIONARY; layout++) {
        creak_scan *scan = union_of(OLD, NEW, "place stops gone late added tags");
        creak_scan_set(scan, CREAK_STRINGS, layout);
        expect_rows(scan, "{{7,null},[{\"a\",null},null],\"x\",null,null,null}\n"
                          "{null,[],null,null,null,null}\n"
                          "{{8,\"north\"},[{null,3}],null,\"y\",true,[{\"k\",\"v\"}]}\n");
    }
    expect_rows(union_of(OLD, NEW, "stops.minutes place.y"), "{[null,null],null}\n{[],null}\n{[3],\"north\"}\n");
    expect_rows(union_of(OLD, NEW, "added"), "{null}\n{null}\n{true}\n");
}

static void filters_and_pruning_see_the_wide_type(void **state) {
    (void)state;
    static const struct {
        const char *filter, *rows;
        int64_t pruned;
    } cases[] = {
        {"id = -1", "{-1}\n", 2},
        {"id > 4294967296", "{1099511627776}\n", 2},
        {"small = 255", "{-1}\n", 2},
        {"ratio = 0.1", "{1099511627776}\n", 2},
        {"ratio > 2", "{2}\n", 2},
        {"price > 2.3", "{2}\n", 2},
        {"at < '1970-01-01 00:00:00.000001'", "{-1}\n{1099511627776}\n", 1},
        {"added IS NULL", "{-1}\n{2}\n", 1},
        {"place.y = 'north' OR gone = 'x'", "{-1}\n{1099511627776}\n", 1},
        {"tags IS NOT NULL", "{1099511627776}\n", 2},
        {"place IS NULL", "{2}\n", 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        for (int prunes = 0; prunes <= 1; prunes++) {
            creak_scan *scan = union_of(OLD, NEW, "id");
            creak_scan_where(scan, cases[i].filter);
            creak_scan_set(scan, CREAK_PRUNING, prunes);
            reading done = read_scan(scan);
            expect_ok(creak_error_copy(done.error));
            assert_string_equal(done.rows, cases[i].rows);
            assert_int_equal(creak_report_count(done.report, CREAK_COUNT_ROW_GROUPS_PRUNED), prunes * cases[i].pruned);
            reading_clear(&done);
            creak_scan_free(scan);
        }
}

static void a_conflict_comes_before_any_row_and_only_in_a_column_that_is_read(void **state) {
    (void)state;
    creak_scan *scan = union_of(OLD, CLASH, "");
    creak_scan_set(scan, CREAK_LIMIT, 1);
    expect_error(error_of_scan(scan), COLUMN_DIFFERS,
                 "[" CLASH ": column 'id'] Field 'id' is optional BYTE_ARRAY STRING here, but optional INT32 in " OLD);
    expect_rows(union_of(OLD, CLASH, "small"), "{255}\n{null}\n{3}\n");
}

static void a_time_that_the_finer_unit_cannot_hold_is_an_error(void **state) {
    (void)state;
    expect_error(error_of_scan(union_of(CLASH, NEW, "at")), COLUMN_DIFFERS,
                 "[" CLASH ": row group 0, column 'at'] A value does not fit TIMESTAMP(NANOS,local), to which the "
                 "column widens for " NEW);
}

static void salvage_loses_only_the_files_that_do_not_fit_or_open(void **state) {
    (void)state;
    creak_scan *scan = union_of(OLD, CLASH, "id");
    creak_scan_add_path(scan, NOT_PARQUET);
    creak_scan_add_path(scan, NEW);
    reading done = read_scan(scan);
    assert_string_equal(creak_error_file(done.error), NOT_PARQUET);
    assert_null(done.report);
    reading_clear(&done);

    creak_scan_set(scan, CREAK_SALVAGE, 1);
    done = read_scan(scan);
    assert_string_equal(done.rows, "{-1}\n{2}\n{1099511627776}\n");
    assert_string_equal(creak_error_file(reading_error(&done, 0)), CLASH);
    assert_string_equal(creak_error_file(reading_error(&done, 1)), NOT_PARQUET);
    assert_null(reading_error(&done, 2));
    reading_clear(&done);
    creak_scan_free(scan);
}

static void without_a_union_a_later_column_is_an_error(void **state) {
    (void)state;
    static const char message[] =
        "[testdata/sources/first.parquet: column 'name'] The column would be left out, because "
        "testdata/sources/no-name.parquet lacks it; CREAK_UNION reads the columns of all files";
    creak_scan *scan = scan_of_path(context, "testdata/sources/no-name.parquet");
    creak_scan_add_path(scan, "testdata/sources/first.parquet");
    expect_error(read_expecting(scan, "{1,{7}}\n{2,{7}}\n"), COLUMN_LEFT_OUT, message);

    creak_scan_set(scan, CREAK_SALVAGE, 1);
    expect_error(read_expecting(scan, "{1,{7}}\n{2,{7}}\n{1,{7}}\n{2,{7}}\n"), COLUMN_LEFT_OUT, message);
    creak_scan_set(scan, CREAK_SALVAGE, 0);

    creak_scan_select(scan, "id");
    expect_ok(read_expecting(scan, "{1}\n{2}\n{1}\n{2}\n"));

    creak_scan_select(scan, "name");
    expect_error(error_of_scan(scan), UNKNOWN_COLUMN,
                 "[testdata/sources/no-name.parquet] No column is named 'name'; the file has 'id', 'place'; "
                 "CREAK_UNION also looks in the other files");
}

static void a_member_that_a_struct_gained_is_missed_only_if_the_struct_is_delivered(void **state) {
    (void)state;
    creak_scan *scan = scan_of_path(context, OLD);
    creak_scan_add_path(scan, INTEGERS);
    creak_scan_select(scan, "place.x");
    creak_scan_where(scan, "place IS NOT NULL");
    expect_ok(read_expecting(scan, "{7}\n{1}\n{2}\n{3}\n"));
    creak_scan_select(scan, "place");
    creak_error *error = error_of_scan(scan);
    assert_int_equal(creak_error_reason(error), CREAK_REASON_COLUMN_LEFT_OUT);
    assert_string_equal(creak_error_column(error), "place.z");
    creak_error_free(error);
}

static void integers_join_doubles_unless_a_value_would_change(void **state) {
    (void)state;
    expect_rows(union_of(NEW, INTEGERS, "ratio"), "{0.10000000000000001}\n{-3}\n{null}\n{9007199254740994}\n");
    static const char *const filters[][2] = {
        {"ratio < 0", "{-3}\n"}, {"ratio > 1e15", "{9007199254740994}\n"}, {"ratio = -3.5", ""}};
    for (size_t i = 0; i < COUNT_OF(filters); i++) {
        creak_scan *scan = union_of(INTEGERS, OLD, "ratio");
        creak_scan_where(scan, filters[i][0]);
        reading done = read_scan(scan);
        assert_string_equal(done.rows, filters[i][1]);
        assert_int_equal(creak_report_count(done.report, CREAK_COUNT_ROW_GROUPS_PRUNED), 5 - (*filters[i][1] != 0));
        reading_clear(&done);
        creak_scan_free(scan);
    }
    expect_error(error_of_scan(union_of(INTEGERS, FRACTIONS, "big")), COLUMN_DIFFERS,
                 "[" INTEGERS
                 ": row group 2, column 'big'] A value does not fit DOUBLE, to which the column widens for " FRACTIONS);
    expect_error(
        error_of_scan(union_of(FRACTIONS, INTEGERS, "unsigned")), COLUMN_DIFFERS,
        "[" INTEGERS
        ": row group 1, column 'unsigned'] A value does not fit DOUBLE, to which the column widens for " FRACTIONS);
}

/* Salvage reads a file that lost bytes through a view of it, which is freed with the file. */
static void the_name_of_a_realigned_file_outlives_it(void **state) {
    (void)state;
    static const char dropped[] = "testdata/corrupt/part-dropped.parquet";
    creak_scan *scan = scan_of_path(context, dropped);
    creak_scan_add_path(scan, CLASH);
    creak_scan_set(scan, CREAK_SALVAGE, 1);
    creak_batches *batches = creak_batches_open(scan);
    assert_true(creak_batches_next(batches));
    const char *name = creak_batches_file(batches);
    assert_ptr_equal(name, creak_scan_file_name(scan, 0));
    while (creak_batches_next(batches))
        continue;
    creak_report *report = creak_batches_report(batches);
    int64_t last = 0;
    while (creak_report_error(report, last + 1))
        last++;
    assert_string_equal(creak_error_file(creak_report_error(report, last)), CLASH);
    assert_non_null(strstr(creak_error_message(creak_report_error(report, last)), dropped));
    creak_report_free(report);
    creak_error_free(creak_batches_close(batches));
    creak_scan_free(scan);
}

static void a_required_group_may_follow_an_optional_one(void **state) {
    (void)state;
    creak_scan *scan = scan_of_path(context, "testdata/sources/first.parquet");
    creak_scan_add_path(scan, "testdata/sources/required-place.parquet");
    creak_scan_select(scan, "place");
    expect_rows(scan, "{{7}}\n{{7}}\n{{7}}\n{{7}}\n");
}

static void a_union_of_a_file_with_itself_changes_nothing(void **state) {
    (void)state;
    static const char *const paths[] = {"testdata/sound/nested-v1.parquet", "testdata/sound/logical-plain.parquet",
                                        "testdata/variant/shredded.parquet", "testdata/sound/empty-group.parquet",
                                        "testdata/sound/int96-nanos.parquet"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        creak_scan *scan = union_of(paths[i], paths[i], "");
        creak_scan_set(scan, CREAK_UNION, 0);
        reading plain = read_scan(scan);
        creak_scan_set(scan, CREAK_UNION, 1);
        /* An added column makes the schema be written anew. */
        creak_scan_set_row_column(scan, "row");
        creak_scan_exclude_column(scan, "row");
        expect_rows(scan, plain.rows);
        reading_clear(&plain);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_widen_and_do_not_change),
        cmocka_unit_test(what_a_file_lacks_is_null_at_any_depth_and_in_any_layout),
        cmocka_unit_test(filters_and_pruning_see_the_wide_type),
        cmocka_unit_test(a_conflict_comes_before_any_row_and_only_in_a_column_that_is_read),
        cmocka_unit_test(a_time_that_the_finer_unit_cannot_hold_is_an_error),
        cmocka_unit_test(salvage_loses_only_the_files_that_do_not_fit_or_open),
        cmocka_unit_test(without_a_union_a_later_column_is_an_error),
        cmocka_unit_test(a_member_that_a_struct_gained_is_missed_only_if_the_struct_is_delivered),
        cmocka_unit_test(integers_join_doubles_unless_a_value_would_change),
        cmocka_unit_test(the_name_of_a_realigned_file_outlives_it),
        cmocka_unit_test(a_required_group_may_follow_an_optional_one),
        cmocka_unit_test(a_union_of_a_file_with_itself_changes_nothing),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    if (creak_context_new(3, &context))
        return 1;
    failures += cmocka_run_group_tests(tests, NULL, NULL);
    creak_context_free(context);
    return failures;
}
