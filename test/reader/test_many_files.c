/* Many files as one stream. Each test runs on the caller's thread alone, and again with workers. */
#include "support/expect.h"
#include "support/mock.h"
#include "support/reading.h"
#include "support/scratch.h"
#include "support/tables.h"

#include "base/cursor.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define UNION_ADVICE "; CREAK_UNION reads both"

static creak_context *context;

static void ten_thousand_files_need_a_handful_of_descriptors(void **state) {
    (void)state;
    enum { FILES = 10000, HANDFUL = 8 };
    char path[32], original[32];
    for (int i = 0; i < FILES; i++) {
        snprintf(path, sizeof path, "t/%03d/%02d", i / 100, i % 100);
        if (i % 100)
            assert_int_equal(link(original, path), 0);
        else
            put_table(memcpy(original, path, sizeof path), i / 100 % 2 ? "same-size" : "first");
    }
    int lowest_free = dup(STDERR_FILENO);
    close(lowest_free);
    struct rlimit before;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &before), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){lowest_free + HANDFUL, before.rlim_max}), 0);

    creak_scan *scan = scan_of_path(context, "t");
    int32_t id = creak_scan_select(scan, "id");
    creak_rows *rows = creak_rows_open(scan);
    int64_t count = 0, out_of_order = 0;
    for (; creak_rows_next(rows); count++)
        out_of_order += creak_rows_i64(rows, id) != 1 + count % 2 + count / 200 % 2 * 2;
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &before), 0);
    expect_ok(creak_rows_close(rows));
    assert_int_equal(count, 2 * FILES);
    assert_int_equal(out_of_order, 0);
    creak_scan_free(scan);
}

static void sources_of_every_kind_are_read_in_the_order_given(void **state) {
    (void)state;
    size_t size;
    char *first = table_bytes("first", &size), *renumbered = table_bytes("same-size", &size);
    mock source = {.bytes = first, .size = (int64_t)size, .most_per_read = 7};
    put_table("z", "same-size");
    put_table("folder/a", "first");
    creak_scan *scan = scan_of_path(context, "z");
    creak_scan_add_source(scan, "callbacks", &mock_source, &source);
    creak_scan_add_memory(scan, "memory", renumbered, size);
    creak_scan_add_path(scan, "folder");
    assert_int_equal(source.opens, 0);
    reading done = read_scan(scan);
    expect_ok(creak_error_copy(done.error));
    assert_string_equal(done.rows, RENUMBERED_ROWS FIRST_ROWS RENUMBERED_ROWS FIRST_ROWS);
    assert_null(creak_report_file(done.report));
    assert_int_equal(creak_report_count(done.report, CREAK_COUNT_REQUESTS), source.reads);
    assert_int_equal(creak_report_count(done.report, CREAK_COUNT_BYTES_FETCHED), source.bytes_read);
    assert_true(source.opens == 1 && source.closes == 1 && source.releases == 0 && source.announced > 0);
    reading_clear(&done);
    creak_scan_free(scan);
    assert_int_equal(source.releases, 1);
    free(first);
    free(renumbered);
}

static creak_scan *first_then(const char *later) {
    put_table("t/a", "first");
    put_table("t/b", later);
    return scan_of_path(context, "t");
}

static void columns_are_matched_by_path_in_any_order(void **state) {
    (void)state;
    creak_scan *scan = first_then("reordered");
    creak_scan_select(scan, "id");
    creak_scan_select(scan, "name");
    creak_scan_select(scan, "place");
    expect_ok(read_expecting(scan, FIRST_ROWS RENUMBERED_ROWS));
    creak_scan_where(scan, "id = 4");
    expect_ok(read_expecting(scan, "{4,\"mahogany\",{7}}\n"));
    creak_scan_free(scan);
}

static void a_difference_counts_only_in_a_column_that_is_projected_or_filtered_on(void **state) {
    (void)state;
    const struct {
        const char *table, *filter, *other_column, *other_rows;
        int32_t reason;
        const char *message;
    } cases[] = {
        {"narrow-id", "id > 0", "place.x", "{7}\n{7}\n{7}\n{7}\n", CREAK_REASON_COLUMN_DIFFERS,
         "[t/b: column 'id'] Field 'id' is required INT32 here, but required INT64 in t/a" UNION_ADVICE},
        {"binary-name", "name != ''", "id", "{1}\n{2}\n{1}\n{2}\n", CREAK_REASON_COLUMN_DIFFERS,
         "[t/b: column 'name'] Field 'name' is required BYTE_ARRAY here, but required BYTE_ARRAY STRING in t/a"},
        {"no-name", "name != ''", "id", "{1}\n{2}\n{1}\n{2}\n", CREAK_REASON_COLUMN_MISSING,
         "[t/b: column 'name'] Field 'name' is missing here, but required BYTE_ARRAY STRING in t/a" UNION_ADVICE},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        creak_scan *scan = first_then(cases[i].table);
        expect_error_at(read_expecting(scan, FIRST_ROWS), cases[i].reason, cases[i].message, __FILE__, __LINE__);
        creak_scan_select(scan, cases[i].other_column);
        expect_ok(read_expecting(scan, cases[i].other_rows));
        creak_scan_where(scan, cases[i].filter);
        const char *of_second_file = line_start(cases[i].other_rows, 2);
        expect_error_at(read_expecting(scan, of_second_file), cases[i].reason, cases[i].message, __FILE__, __LINE__);
        creak_scan_free(scan);
    }
}

static void an_error_names_its_file_and_comes_after_the_rows_before_it(void **state) {
    (void)state;
    creak_scan *scan = first_then("first");
    assert_int_equal(unlink("t/b"), 0);
    expect_error(read_expecting(scan, FIRST_ROWS), OPEN_FAILED,
                 "[t/b] Cannot open the file: No such file or directory");

    size_t size;
    char *bytes = table_bytes("first", &size);
    *(char *)memmem(bytes, size, "mahogany", 8) = 'M';
    put_file("t/b", bytes, size);
    free(bytes);
    creak_error *error = read_expecting(scan, FIRST_ROWS "{1,\"ash\",{7}}\n");
    assert_string_equal(creak_error_file(error), "t/b");
    expect_error(error, CRC_MISMATCH,
                 "[t/b: row group 1, column 'name', page 0] CRC mismatch: expected d970ce1d but computed 2006ac4b; "
                 "consistent with one flipped bit: bit 5 of the byte at offset 156");

    creak_scan_set(scan, CREAK_LIMIT, 2);
    put_text("t/b", "never reached");
    expect_ok(read_expecting(scan, FIRST_ROWS));
    creak_scan_free(scan);
}

static void a_folder_without_files_is_misuse(void **state) {
    (void)state;
    put_text("t/_SUCCESS", "");
    creak_scan *scan = scan_of_path(context, "t");
    expect_error(read_expecting(scan, ""), NO_FILES,
                 "There is no file to read: none was given, or the folder has none");
    creak_scan_free(scan);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(ten_thousand_files_need_a_handful_of_descriptors),
        scratch_test(sources_of_every_kind_are_read_in_the_order_given),
        scratch_test(columns_are_matched_by_path_in_any_order),
        scratch_test(a_difference_counts_only_in_a_column_that_is_projected_or_filtered_on),
        scratch_test(an_error_names_its_file_and_comes_after_the_rows_before_it),
        scratch_test(a_folder_without_files_is_misuse),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    if (creak_context_new(4, &context))
        return 1;
    failures += cmocka_run_group_tests(tests, NULL, NULL);
    creak_context_free(context);
    return failures;
}
