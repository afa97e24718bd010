/* Which files of a folder belong to a scan. */
#include "io/glob.h"
#include "support/expect.h"
#include "support/scratch.h"

#include "base/text.h"

#include <creak/creak.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static void put_all(const char *const *paths) {
    for (; *paths; paths++)
        put_text(*paths, "");
}

#define PUT(...) put_all((const char *[]){__VA_ARGS__, NULL})

/* Frees the scan. */
static void expect_files(creak_scan *scan, const char *expected, int hidden, int by_pattern, int metadata) {
    assert_null(creak_scan_error(scan));
    text names = {0};
    for (int64_t i = 0; creak_scan_file_name(scan, i); i++)
        text_format(&names, "%s%s", i ? " " : "", creak_scan_file_name(scan, i));
    assert_string_equal(names.data ? names.data : "", expected);
    assert_int_equal(creak_scan_skipped(scan, CREAK_SKIPPED_HIDDEN), hidden);
    assert_int_equal(creak_scan_skipped(scan, CREAK_SKIPPED_BY_PATTERN), by_pattern);
    assert_int_equal(creak_scan_skipped(scan, CREAK_SKIPPED_TABLE_METADATA), metadata);
    free(names.data);
    creak_scan_free(scan);
}

static creak_scan *scan_with(const char *include, const char *exclude, const char *path) {
    creak_scan *scan = creak_scan_new(NULL);
    if (include)
        creak_scan_include_files(scan, include);
    if (exclude)
        creak_scan_exclude_files(scan, exclude);
    creak_scan_add_path(scan, path);
    return scan;
}

static void patterns_match_whole_parts_of_a_path(void **state) {
    (void)state;
    const struct {
        const char *pattern, *path;
        bool as_file, or_folder;
    } cases[] = {
        {"*.md", "a/b/README.md", true, true},
        {"b", "a/b/c", false, true},
        {"b", "a/bb/c", false, false},
        {"b/", "a/b/c/d", true, true},
        {"b/", "a/b", false, false},
        {"/b", "a/b", false, false},
        {"/a/*", "a/b", true, true},
        {"a/*.x", "a/b/c.x", false, false},
        {"a/**/*.x", "a/b/c/d.x", true, true},
        {"a/**/*.x", "z/a/d.x", true, true},
        {"a/**/b", "a/xb", false, false},
        {"**/b", "b", true, true},
        {"/a/b/**/c/**/d", "a/b/c/x/d", true, true},
        {"", "a", false, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(glob_matches(cases[i].pattern, cases[i].path, false), cases[i].as_file);
        assert_int_equal(glob_matches(cases[i].pattern, cases[i].path, true), cases[i].or_folder);
    }
}

static void a_partition_may_start_with_an_underscore(void **state) {
    (void)state;
    PUT("t/_day=1/a", "t/_day=1/_SUCCESS", "t/_a=b", "t/_temporary/day=1/a", "t/.day=2/a");
    expect_files(scan_with(NULL, NULL, "t"), "t/_day=1/a", 4, 0, 0);
}

static void patterns_choose_among_listed_and_named_files(void **state) {
    (void)state;
    PUT("t/README.md", "t/s.parquet/notes", "t/s.parquet/a.parquet", "t/tmp/b.parquet", "t/tmp/c.parquet");
    expect_files(scan_with("*.parquet", "tmp", "t"), "t/s.parquet/a.parquet", 0, 3, 0);
    expect_files(scan_with("t/tmp/*", "b.*", "t/"), "t/tmp/c.parquet", 0, 4, 0);
    expect_files(scan_with(NULL, "t", "t/tmp"), "t/tmp/b.parquet t/tmp/c.parquet", 0, 0, 0);
    expect_files(scan_with(NULL, "*.md", "t/README.md"), "", 0, 1, 0);
}

static void a_table_s_own_files_are_skipped_at_any_depth(void **state) {
    (void)state;
    PUT("w/d/_delta_log/0.json", "w/d/a", "w/d/xy/deletion_vector_1.bin", "w/h/.hoodie/x", "w/h/a",
        "w/i/metadata/v1.metadata.json", "w/i/metadata/snap.avro", "w/i/data/a", "w/i/data/a.puffin",
        "w/plain/metadata/a", "w/plain/a.puffin");
    expect_files(scan_with(NULL, NULL, "w"), "w/d/a w/h/a w/i/data/a w/plain/a.puffin w/plain/metadata/a", 0, 0, 6);
}

static void a_store_s_listing_follows_the_same_rules(void **state) {
    (void)state;
    const char *names[] = {"", "_delta_log/0.json", "_k=v/a", "_tmp/a", "b.md", "dir/", "dir_$folder$"};
    bool chosen[COUNT_OF(names)];
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_exclude_files(scan, "*.md");
    creak_scan_choose_files(scan, "store://t", names, COUNT_OF(names), chosen);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_int_equal(chosen[i], i == 2);
    assert_int_equal(creak_scan_skipped(scan, 99), CREAK_UNKNOWN);
    expect_files(scan, "", 1, 1, 1);

    scan = creak_scan_new(NULL);
    creak_scan_choose_files(scan, NULL, (const char *[]){NULL}, 1, chosen);
    expect_error(creak_error_copy(creak_scan_error(scan)), BAD_ARGUMENT,
                 "A name or the result of creak_scan_choose_files is NULL");
    creak_scan_free(scan);
    scan = scan_with("", NULL, "t");
    expect_error(creak_error_copy(creak_scan_error(scan)), BAD_ARGUMENT, "The pattern is empty");
    creak_scan_free(scan);
}

static void under_salvage_a_folder_that_cannot_be_listed_stands_as_a_file(void **state) {
    (void)state;
    PUT("t/a");
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_set(scan, CREAK_SALVAGE, 1);
    struct rlimit before;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &before), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, before.rlim_max}), 0);
    creak_scan_add_path(scan, "t");
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &before), 0);
    creak_scan_add_path(scan, "t");
    creak_file *file;
    expect_error(creak_file_open(scan, 0, &file), OPEN_FAILED, "[t] Cannot list the folder: Too many open files");
    expect_files(scan, "t t/a", 0, 0, 0);
}

static void a_read_of_a_table_s_folder_warns(void **state) {
    (void)state;
    PUT("t/_delta_log/0.json");
    assert_int_equal(symlink("../testdata/sound/trips.parquet", "t/a"), 0);
    creak_scan *scan = scan_with(NULL, NULL, "t");
    creak_rows *rows = creak_rows_open(scan);
    creak_report *report = creak_rows_report(rows);
    expect_borrowed_error(creak_report_warning(report, 0), TABLE_FOLDER,
                          "[t/] The folder holds a Delta table, and creak reads every data file in it: the rows "
                          "include any that the table has deleted or replaced");
    creak_report_free(report);
    expect_ok(creak_rows_close(rows));
    creak_scan_free(scan);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(patterns_match_whole_parts_of_a_path),
        scratch_test(a_partition_may_start_with_an_underscore),
        scratch_test(patterns_choose_among_listed_and_named_files),
        scratch_test(a_table_s_own_files_are_skipped_at_any_depth),
        scratch_test(a_store_s_listing_follows_the_same_rules),
        scratch_test(under_salvage_a_folder_that_cannot_be_listed_stands_as_a_file),
        scratch_test(a_read_of_a_table_s_folder_warns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
