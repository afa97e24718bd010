/* Added and excluded columns, the tail, counting, and the options that go with them. */
#include "base/cursor.h"
#include "support/expect.h"
#include "support/reading.h"

#define FIRST "testdata/sources/first.parquet"
#define LONGER "testdata/sources/longer.parquet"
#define NEW "testdata/datasets/new.parquet"
#define MISCOUNTED "testdata/datasets/miscounted.parquet"
#define FLIPPED "testdata/corrupt/flipped-bit.parquet"

static creak_scan *ids_of_two_files(void) {
    creak_scan *scan = scan_of_path(NULL, FIRST);
    creak_scan_add_path(scan, LONGER);
    creak_scan_select(scan, "id");
    return scan;
}

static void each_row_can_name_its_place(void **state) {
    (void)state;
    creak_scan *scan = ids_of_two_files();
    creak_scan_set_row_column(scan, "r");
    creak_scan_set_file_column(scan, "f");
    creak_scan_where(scan, "r = 2 OR id = 1");
    expect_rows(scan, "{1,\"" FIRST "\",0}\n{1,\"" LONGER "\",0}\n{3,\"" LONGER "\",2}\n");

    scan = scan_with_option(FLIPPED, CREAK_SALVAGE, 1);
    creak_scan_set_row_column(scan, "r");
    creak_rows *rows = creak_rows_open(scan);
    int32_t number = creak_rows_column(rows, "r"), count = 0;
    for (; creak_rows_next(rows); count++)
        assert_int_equal(creak_rows_i64(rows, number), creak_rows_i64(rows, 0) - 1);
    assert_int_equal(count, 50);
    creak_error_free(creak_rows_close(rows));
    creak_scan_free(scan);
}

static void an_added_column_needs_a_name_of_its_own(void **state) {
    (void)state;
    creak_scan *scan = ids_of_two_files();
    creak_scan_set_file_column(scan, "name");
    expect_error(error_of_scan(scan), BAD_ARGUMENT,
                 "[" FIRST "] The file column cannot be named 'name', because another column is");
    scan = ids_of_two_files();
    creak_scan_set_row_column(scan, NULL);
    expect_error(error_of_scan(scan), BAD_ARGUMENT, "The name of the row column is NULL");
}

static creak_scan *all_but(const char *path, const char *excluded) {
    creak_scan *scan = scan_of_path(NULL, path);
    creak_scan_exclude_column(scan, excluded);
    return scan;
}

static void columns_and_members_can_be_excluded(void **state) {
    (void)state;
    creak_scan *scan = all_but(FIRST, "id");
    creak_scan_where(scan, "id = 2");
    expect_rows(scan, "{\"mahogany\",{7}}\n");
    scan = all_but(NEW, "place.y");
    creak_scan_select(scan, "place");
    expect_rows(scan, "{{8}}\n");
    expect_error(error_of_scan(all_but(FIRST, "idd")), UNKNOWN_COLUMN,
                 "[" FIRST "] No column is named 'idd'; the nearest is 'id'");
    expect_error(error_of_scan(all_but(FIRST, "place.x")), BAD_ARGUMENT,
                 "[" FIRST "] Column 'place.x' cannot be excluded, because 'place' would have no member left");
    expect_error(error_of_scan(all_but(NEW, "tags.key")), BAD_ARGUMENT,
                 "[" NEW "] Column 'tags.key_value.key' cannot be excluded, because 'tags.key_value' is a list, map or "
                 "Variant, or part of one");
}

static void the_tail_comes_after_the_skip_and_filter_and_before_the_limit(void **state) {
    (void)state;
    static const struct {
        int64_t skip, tail, limit;
        const char *filter, *rows;
    } cases[] = {
        {0, 4, 9, NULL, "{2}\n{1}\n{2}\n{3}\n"},
        {0, 0, 9, NULL, ""},
        {3, 4, 9, NULL, "{2}\n{3}\n"},
        {1, 3, 1, NULL, "{1}\n"},
        {0, 3, 9, "id < 3", "{2}\n{1}\n{2}\n"},
        {0, 3, 1, "id < 3", "{2}\n"},
        {0, 0, 9, "id < 3", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        creak_scan *scan = ids_of_two_files();
        creak_scan_set(scan, CREAK_SKIP, cases[i].skip);
        creak_scan_set(scan, CREAK_TAIL, cases[i].tail);
        creak_scan_set(scan, CREAK_LIMIT, cases[i].limit);
        if (cases[i].filter)
            creak_scan_where(scan, cases[i].filter);
        expect_rows(scan, cases[i].rows);
    }
    creak_scan *scan = scan_with_option(FLIPPED, CREAK_TAIL, 2);
    creak_scan_select(scan, "id");
    creak_scan_where(scan, "id < 15");
    expect_rows(scan, "{13}\n{14}\n");

    scan = scan_with_option(FLIPPED, CREAK_TAIL, 25);
    creak_scan_set(scan, CREAK_SALVAGE, 1);
    reading done = read_scan(scan);
    assert_int_equal(creak_report_rows(done.report), 25);
    assert_memory_equal(done.rows, "{26,", 4);
    reading_clear(&done);
    creak_scan_free(scan);
}

/* Frees the scan. */
static creak_error *count_expecting(creak_scan *scan, int64_t rows, int64_t pages) {
    creak_report *report = creak_scan_count(scan);
    assert_int_equal(creak_report_rows(report), rows);
    assert_int_equal(creak_report_count(report, CREAK_COUNT_PAGES_VERIFIED), pages);
    creak_error *error = creak_error_copy(creak_report_error(report, 0));
    creak_report_free(report);
    creak_scan_free(scan);
    return error;
}

static void a_count_reads_only_footers_and_what_its_filter_needs(void **state) {
    (void)state;
    creak_scan *scan = scan_of_path(NULL, FLIPPED);
    creak_scan_add_path(scan, NEW);
    expect_ok(count_expecting(scan, 61, 0));
    scan = scan_of_path(NULL, FLIPPED);
    creak_scan_where(scan, "id < 4");
    expect_ok(count_expecting(scan, 3, 1));
    expect_error(count_expecting(NULL, 0, 0), BAD_ARGUMENT, "The scan is NULL");
    creak_error *error = count_expecting(scan_of_path(NULL, MISCOUNTED), 0, 0);
    assert_true(creak_error_is(error, CREAK_READ_INVALID));
    creak_error_free(error);
}

static int32_t type_at(const creak_scan *scan, int32_t column) {
    creak_batches *batches = creak_batches_open(scan);
    int32_t type = creak_field_type(creak_field_child(creak_batches_schema(batches), column));
    expect_ok(creak_batches_close(batches));
    return type;
}

static void bare_bytes_can_be_read_as_text(void **state) {
    (void)state;
    creak_scan *scan = scan_with_option("testdata/sources/binary-name.parquet", CREAK_BINARY_AS_STRINGS, 1);
    assert_int_equal(type_at(scan, 1), CREAK_TYPE_STRING);
    creak_scan_add_path(scan, FIRST);
    creak_scan_set(scan, CREAK_UNION, 1);
    creak_scan_select(scan, "name");
    creak_scan_where(scan, "name LIKE 'a%'");
    expect_rows(scan, "{\"ash\"}\n{\"ash\"}\n");

    scan = scan_with_option("testdata/variant/shredded.parquet", CREAK_BINARY_AS_STRINGS, 1);
    expect_ok(error_of_scan(scan));
    scan = scan_with_option(FIRST, CREAK_BINARY_AS_STRINGS, 1);
    creak_scan_set(scan, CREAK_STRINGS_AS_BINARY, 1);
    expect_error(error_of_scan(scan), BAD_ARGUMENT,
                 "Strings are to be read as binary, and binary as strings; choose one");
}

static void key_values_reach_the_arrow_schema_on_request(void **state) {
    (void)state;
    for (int is_asked = 0; is_asked <= 1; is_asked++) {
        creak_scan *scan = scan_with_option("testdata/datasets/clash.parquet", CREAK_KEY_VALUE_METADATA, is_asked);
        struct ArrowArrayStream stream;
        struct ArrowSchema schema;
        expect_ok(creak_stream_open(scan, &stream, NULL));
        assert_int_equal(stream.get_schema(&stream, &schema), 0);
        stream.release(&stream);
        creak_scan_free(scan);
        static const char start[] = "\2\0\0\0\3\0\0\0geo\2\0\0\0{}\14\0\0\0ARROW:schema";
        assert_int_equal(schema.metadata != NULL, is_asked);
        if (is_asked)
            assert_memory_equal(schema.metadata, start, sizeof start - 1);
        schema.release(&schema);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_row_can_name_its_place),
        cmocka_unit_test(an_added_column_needs_a_name_of_its_own),
        cmocka_unit_test(columns_and_members_can_be_excluded),
        cmocka_unit_test(the_tail_comes_after_the_skip_and_filter_and_before_the_limit),
        cmocka_unit_test(a_count_reads_only_footers_and_what_its_filter_needs),
        cmocka_unit_test(bare_bytes_can_be_read_as_text),
        cmocka_unit_test(key_values_reach_the_arrow_schema_on_request),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
