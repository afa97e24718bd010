/* Which files of a folder belong to a scan. */
#include "io/glob.h"
#include "support/expect.h"
#include "support/reading.h"
#include "support/scratch.h"
#include "support/tables.h"

#include "base/text.h"

#include <creak/creak.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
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

static void a_path_may_be_a_url_or_start_from_home(void **state) {
    (void)state;
    PUT("home/a b/x", "home/y");
    char here[PATH_MAX], url[2 * PATH_MAX], wanted[2 * PATH_MAX];
    assert_non_null(getcwd(here, sizeof here));
    snprintf(url, sizeof url, "file://localhost%s/home/a%%20b", here);
    snprintf(wanted, sizeof wanted, "%s/home/a b/x", here);
    expect_files(scan_with(NULL, NULL, url), wanted, 0, 0, 0);
    static const char *const refused[] = {"file://", "file://host/a", "file:///a%00"};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        expect_error(error_of_scan(scan_with(NULL, NULL, refused[i])), BAD_URL,
                     "A file:// URL must have an absolute path, with no host and no NUL");

    assert_int_equal(setenv("HOME", "home", 1), 0);
    expect_files(scan_with(NULL, NULL, "~/*/x"), "home/a b/x", 0, 0, 0);
    expect_files(scan_with(NULL, NULL, "~y"), "~y", 0, 0, 0);
    PUT("~/z");
    expect_files(scan_with(NULL, NULL, "~"), "~/z", 0, 0, 0);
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

static void a_table_s_folder_is_refused_however_it_is_reached(void **state) {
    (void)state;
    static const char *const logs[] = {"w/t/_delta_log/0.json", "w/t/.hoodie/hoodie.properties",
                                       "w/t/metadata/v1.metadata.json", "w/t/metadata/snap-1-a.avro"};
    static const char *const sources[] = {"w",   "w/t",        "w/t/data", "w/t/data/k=1/",  "w/t/data/*/a",
                                          "w/*", "w/*/data/*", "link",     "w/t/data/k=1/.."};
    for (size_t log = 0; log < COUNT_OF(logs); log++) {
        const char folder[] = {(char)('0' + log), 0};
        assert_int_equal(mkdir(folder, 0700), 0);
        assert_int_equal(chdir(folder), 0);
        assert_int_equal(symlink("../testdata", "testdata") | symlink("w/t/data", "link"), 0);
        PUT(logs[log]);
        put_table("w/t/data/k=1/a", "first");
        for (size_t i = 0; i < COUNT_OF(sources); i++) {
            creak_scan *scan = scan_with(NULL, NULL, sources[i]);
            creak_report *report = creak_scan_count(scan);
            assert_int_equal(creak_error_reason(creak_report_error(report, 0)), CREAK_REASON_TABLE_FOLDER);
            creak_report_free(report);
            reading done = audit_scan(scan);
            assert_null(done.error);
            reading_clear(&done);
            creak_scan_set(scan, CREAK_IGNORE_TABLE_LOG, 1);
            expect_ok(error_of_scan(scan));
        }
        expect_ok(error_of_scan(scan_with(NULL, NULL, "w/t/data/k=1/a")));
        assert_int_equal(chdir(".."), 0);
    }
    expect_error(error_of_scan(scan_with(NULL, "metadata/", "2/w")), TABLE_FOLDER,
                 "[2/w/t/] The folder holds an Iceberg table, whose log creak does not read. Its files may hold rows "
                 "that the table has deleted or replaced; CREAK_IGNORE_TABLE_LOG reads them all the same");
}

static void a_folder_beside_a_table_or_named_metadata_is_read(void **state) {
    (void)state;
    PUT("w/t/_delta_log/0.json", "w/metadata/notes.json");
    put_table("w/t/a", "first");
    put_table("w/plain/a", "first");
    expect_ok(error_of_scan(scan_with(NULL, NULL, "w/plain")));
    expect_ok(error_of_scan(scan_with(NULL, NULL, "w/p*")));
}

static void a_store_s_listing_tells_of_a_table_above_it(void **state) {
    (void)state;
    creak_scan *scan = scan_with(NULL, NULL, "testdata/sources/first.parquet");
    assert_string_equal(creak_scan_table_mark(scan, 2), "metadata/");
    assert_null(creak_scan_table_mark(scan, 3));
    creak_scan_note_table(scan, "store://", "metadata/notes.json");
    creak_scan_note_table(scan, "store://t/", ".hoodie/");
    creak_error *error = read_expecting(scan, "");
    assert_string_equal(creak_error_file(error), "store://t/");
    creak_error_free(error);
    creak_scan_set(scan, CREAK_IGNORE_TABLE_LOG, 1);
    assert_null(creak_scan_table_mark(scan, 0));
    creak_scan_note_table(scan, "store://", NULL);
    expect_error(error_of_scan(scan), BAD_ARGUMENT, "The folder or the name of creak_scan_note_table is NULL");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(patterns_match_whole_parts_of_a_path),
        scratch_test(a_partition_may_start_with_an_underscore),
        scratch_test(patterns_choose_among_listed_and_named_files),
        scratch_test(a_path_may_be_a_url_or_start_from_home),
        scratch_test(a_table_s_own_files_are_skipped_at_any_depth),
        scratch_test(a_store_s_listing_follows_the_same_rules),
        scratch_test(under_salvage_a_folder_that_cannot_be_listed_stands_as_a_file),
        scratch_test(a_table_s_folder_is_refused_however_it_is_reached),
        scratch_test(a_folder_beside_a_table_or_named_metadata_is_read),
        scratch_test(a_store_s_listing_tells_of_a_table_above_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
