/* The repair of many files into a folder. */
#include "support/expect.h"

#include "base/cursor.h"
#include "harness/inject.h"
#include "support/reading.h"
#include "support/repairing.h"
#include "support/scratch.h"

#include <stdlib.h>
#include <unistd.h>

#define SOUND "testdata/sound/trips.parquet"
#define FLIPPED "testdata/corrupt/flipped-bit.parquet"

enum { ROWS = 60 };

static void put_copy(const char *path, const char *source) {
    size_t size;
    char *bytes = file_contents(source, &size);
    put_file(path, bytes, size);
    free(bytes);
}

/* `sources` ends with NULL. */
static repaired repair_into(const char *folder, uint32_t flags, creak_context *context, const char *const *sources) {
    creak_scan *scan = creak_scan_new(context);
    for (; *sources; sources++)
        creak_scan_add_path(scan, *sources);
    repaired done = {0};
    done.error = creak_repair(scan, folder, flags, NULL, NULL, &done.report);
    creak_scan_free(scan);
    return done;
}

#define REPAIR(folder, flags, ...) repair_into(folder, flags, NULL, (const char *[]){__VA_ARGS__, NULL})

static bool exists(const char *path) {
    return access(path, F_OK) == 0;
}

static void expect_part(const creak_report *report, int64_t index, const char *output, int32_t reason) {
    creak_report *part = creak_report_part(report, index);
    assert_int_equal(creak_error_reason(creak_report_error(part, 0)), reason);
    assert_string_equal(creak_report_output(part) ? creak_report_output(part) : "", output);
    if (*output)
        expect_ok(flaw_in_output(scan_of_path(NULL, output)));
    creak_report_free(part);
}

static void only_what_needs_it_is_written_at_any_number_of_threads(void **state) {
    (void)state;
    enum { FILES = 30 };
    char path[64];
    for (int i = 0; i < FILES; i++) {
        snprintf(path, sizeof path, "lake/day=%02d/a.parquet", i);
        put_copy(path, i % 3 ? FLIPPED : SOUND);
    }
    put_text("lake/day=99/a.parquet", "");
    for (int i = 0; i < 2; i++) {
        creak_context *context;
        expect_ok(creak_context_new(1 + 3 * i, &context));
        repaired done = repair_into("out/new", CREAK_REPAIR_FORCE, context, (const char *[]){"lake", NULL});
        assert_int_equal(creak_report_rows(done.report), 20 * ROWS);
        assert_int_equal(creak_report_count(done.report, CREAK_COUNT_FILES_LEFT_ALONE), 10);
        assert_int_equal(creak_error_reason(creak_report_error(done.report, 0)), CREAK_REASON_FILE_EMPTY);
        expect_part(done.report, 0, "out/new/day=01/a.parquet", 0);
        expect_part(done.report, 19, "out/new/day=29/a.parquet", 0);
        expect_part(done.report, 20, "", CREAK_REASON_FILE_EMPTY);
        assert_null(creak_report_part(done.report, 21));
        char *json = creak_report_json(done.report);
        assert_non_null(strstr(json, "\"files\": [{\"file\": \"lake/day=01/a.parquet\", \"rows\": 60"));
        free(json);
        repaired_clear(&done);
        creak_context_free(context);
    }
    assert_false(exists("out/new/day=00") || exists("out/new/day=99"));
}

static void paths_are_kept_below_the_folder_that_holds_all_sources(void **state) {
    (void)state;
    put_copy("lake/day=1/a.parquet", FLIPPED);
    put_copy("lake/day=12/a.parquet", FLIPPED);
    repaired done = REPAIR("two", 0, "lake/day=1", "lake/day=12/a.parquet");
    expect_part(done.report, 0, "two/day=1/a.parquet", 0);
    expect_part(done.report, 1, "two/day=12/a.parquet", 0);
    repaired_clear(&done);
    done = REPAIR("one/", 0, "lake/day=1/a.parquet");
    expect_part(done.report, 0, "one/a.parquet", 0);
    repaired_clear(&done);
    done = REPAIR("up", 0, "lake/day=1/a.parquet", "lake/day=1/../day=12/a.parquet");
    expect_part(done.report, 1, "", CREAK_REASON_OUTPUT_REFUSED);
    repaired_clear(&done);
    done = REPAIR("none/", 0, SOUND);
    assert_false(creak_report_output(done.report) || creak_report_error(done.report, 0) || exists("none"));
    repaired_clear(&done);
}

static void no_source_is_replaced_or_doubled(void **state) {
    (void)state;
    put_copy("lake/a.parquet", FLIPPED);
    put_copy("lake/old/a.parquet", SOUND);
    repaired done = REPAIR("lake/new", 0, "lake");
    expect_borrowed_error(
        done.error, OUTPUT_REFUSED,
        "[lake/new] The output lies in the source 'lake/', which would then hold rows twice; choose a "
        "folder outside it, or one whose name starts with '_'");
    assert_false(exists("lake/new"));
    repaired_clear(&done);
    done = REPAIR("lake/old", CREAK_REPAIR_FORCE, "lake/a.parquet", "lake/old/a.parquet");
    expect_part(done.report, 0, "", CREAK_REASON_OUTPUT_REFUSED);
    repaired_clear(&done);
    for (int run = 0; run < 2; run++) {
        done = REPAIR("lake/_new", 0, "lake");
        expect_part(done.report, 0, run ? "" : "lake/_new/a.parquet", run ? CREAK_REASON_OUTPUT_REFUSED : 0);
        repaired_clear(&done);
    }
    put_text("taken/a.parquet/file", "");
    done = REPAIR("taken", CREAK_REPAIR_FORCE, "lake");
    expect_part(done.report, 0, "", CREAK_REASON_OUTPUT_REFUSED);
    repaired_clear(&done);
    done = REPAIR("taken/a.parquet/file/new", 0, "lake");
    expect_borrowed_error(done.error, WRITE_FAILED,
                          "[taken/a.parquet/file/new] Cannot make the folder: Not a directory");
    repaired_clear(&done);
    done = REPAIR("taken/a.parquet/file", 0, "lake");
    expect_borrowed_error(done.error, WRITE_FAILED, "[taken/a.parquet/file] Cannot use the folder: Not a directory");
    repaired_clear(&done);
}

static void a_lack_of_memory_is_an_error_and_leaks_nothing(void **state) {
    (void)state;
    put_copy("lake/b/a.parquet", "testdata/repair/old-levels.parquet");
    put_copy("lake/b/c.parquet", "testdata/repair/page-lost.parquet");
    put_text("lake/b/.c.parquet.crc", "");
    put_text("lake/b/d.parquet", "");
    put_text("out/b/d.parquet/taken", "");
    bool has_failed = true;
    for (int64_t number = 0; has_failed; number++) {
        inject_start(number / 2, false); /* each for both folders */
        repaired done = REPAIR(number % 2 ? "out" : "new", CREAK_REPAIR_FORCE, "lake");
        bool is_right = done.error ? creak_error_reason(done.error) == CREAK_REASON_OUT_OF_MEMORY
                                   : creak_report_rows(done.report) == 7 ||
                                         creak_error_is(creak_report_error(done.report, 0), CREAK_IO);
        repaired_clear(&done);
        has_failed = inject_stop() || number % 2 == 0;
        assert_true(is_right);
        assert_int_equal(inject_live_blocks(), 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(only_what_needs_it_is_written_at_any_number_of_threads),
        scratch_test(paths_are_kept_below_the_folder_that_holds_all_sources),
        scratch_test(no_source_is_replaced_or_doubled),
        scratch_test(a_lack_of_memory_is_an_error_and_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
