/* Baselines: what they find, what they keep, and their stored format. */
#include "file/baseline/hashing.h"
#include "support/expect.h"
#include "support/lake.h"
#include "support/mock.h"
#include "support/reading.h"
#include "support/scratch.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#define TRIPS "sound/trips.parquet"
#define PLAIN "tool/annotated.parquet" /* has no CRC */
#define KEPT "testdata/baseline/version-1"
enum { IN_FARES = 1666, IN_INDEXES = 3700, IN_WRITER_S_NAME = -40 }; /* of TRIPS */

static void expect_audit(lake_audit how, const char *expected) {
    char found[1024];
    expect_ok(audit_lake(how, found, sizeof found));
    assert_string_equal(found, expected);
}

static creak_error *failure_of(lake_audit how) {
    char found[1024];
    return audit_lake(how, found, sizeof found);
}

static void save(const char *source) {
    expect_ok(failure_of((lake_audit){source, .save_to = "b"}));
}

static creak_scan *scan_under_baseline(const char *path, bool salvages) {
    creak_scan *scan = scan_with_option(path, CREAK_SALVAGE, salvages);
    creak_scan_set_baseline(scan, "b");
    return scan;
}

static reading read_and_free(creak_scan *scan, reading (*way)(const creak_scan *)) {
    reading done = way(scan);
    creak_scan_free(scan);
    return done;
}

/* Every later release must pass this with the files as they are. */
static void the_baseline_of_release_1_1_opens(void **state) {
    (void)state;
    expect_audit((lake_audit){KEPT "/lake", KEPT "/baseline"}, KEPT
                 "/lake/_day=1/plain:ok " KEPT "/lake/a b%/indexed:ok " KEPT "/lake/locked:not-verified,encrypted");
    put_fixture("t/a b%/indexed", "baseline/version-1/lake/a b%/indexed");
    put_fixture("t/locked", "baseline/version-1/lake/locked");
    flip_bit("t/a b%/indexed", IN_FARES, 0);
    flip_bit("t/locked", 10, 0);
    expect_audit((lake_audit){"t", KEPT "/baseline"},
                 "t/a b%/indexed:damaged,baseline-mismatch t/locked:damaged,baseline-mismatch,encrypted "
                 "t/_day=1/plain:damaged,file-missing");
}

/* Likewise. */
static void the_baseline_of_release_2_0_opens(void **state) {
    (void)state;
    const char *kept = "testdata/baseline/version-2/baseline";
    expect_audit((lake_audit){KEPT "/lake", kept}, KEPT "/lake/_day=1/plain:ok " KEPT "/lake/a b%/indexed:ok " KEPT
                                                        "/lake/locked:not-verified,encrypted");
    put_fixture("t/a b%/indexed", "baseline/version-1/lake/a b%/indexed");
    put_fixture("t/_day=1/plain", TRIPS);
    flip_bit("t/a b%/indexed", IN_FARES, 0);
    expect_audit((lake_audit){"t", kept}, "t/_day=1/plain:suspect,file-rewritten "
                                          "t/a b%/indexed:damaged,baseline-mismatch t/locked:damaged,file-missing");
}

/* The entries that a run does not cover are carried into the new version, and the others learn their rows. */
static void version_1_keeps_its_meaning_when_it_is_saved_again(void **state) {
    (void)state;
    put_fixture("b", "baseline/version-1/baseline");
    put_fixture("t/a b%/indexed", "baseline/version-1/lake/a b%/indexed");
    save("t/a b%");
    char *saved = file_contents("b", NULL);
    assert_non_null(strstr(saved, "\na%20b%25/indexed 60 "));
    assert_non_null(strstr(saved, "\n_day=1/plain - "));
    free(saved);
    put_fixture("t/_day=1/plain", "baseline/version-1/lake/_day=1/plain");
    flip_bit("t/_day=1/plain", IN_WRITER_S_NAME, 0);
    expect_audit((lake_audit){"t", "b"},
                 "t/_day=1/plain:damaged,baseline-mismatch t/a b%/indexed:ok t/locked:damaged,file-missing");
}

static void the_hash_is_crc_64_xz(void **state) {
    (void)state;
    assert_true(hash_continue(hash_continue(0, bytes_of_text("1234")), bytes_of_text("56789")) == 0x995dc9bbdf1939fa);
}

static void every_changed_byte_is_found_and_placed(void **state) {
    (void)state;
    put_fixture("t/a", PLAIN);
    save("t");
    size_t size;
    free(file_contents("t/a", &size));
    creak_scan *scan = scan_under_baseline("t", false);
    for (int64_t at = 0; at < (int64_t)size; at++) {
        flip_bit("t/a", at, (int)(at % 8));
        reading done = audit_scan(scan);
        const creak_error *first = reading_error(&done, 0);
        assert_int_equal(creak_report_verdict(done.report), CREAK_VERDICT_DAMAGED);
        assert_int_equal(creak_error_reason(first), CREAK_REASON_BASELINE_MISMATCH);
        if (at >= 92 && at < 180)
            expect_borrowed_error(first, BASELINE_MISMATCH,
                                  "[t/a: row group 0, column 'price'] The chunk, of 88 bytes at offset 92, has changed "
                                  "since the baseline was saved");
        reading_clear(&done);
        flip_bit("t/a", at, (int)(at % 8));
    }
    creak_scan_free(scan);
}

static void any_part_of_a_moved_lake_is_known(void **state) {
    (void)state;
    put_fixture("t/a", PLAIN), put_fixture("t/x/a", TRIPS), put_fixture("t/x/b", PLAIN), put_fixture("t/y/a", PLAIN);
    save("./t/x/../");
    assert_int_equal(rename("t", "moved") | unlink("moved/x/b") | unlink("moved/y/a"), 0);
    expect_audit((lake_audit){"moved/x/a", "b"}, "moved/x/a:ok");
    expect_audit((lake_audit){"moved//x", "b"}, "moved//x/a:ok moved//x/b:damaged,file-missing");
    expect_audit((lake_audit){"moved/*/a", "b"}, "moved/x/a:ok moved/y/a:damaged,file-missing");
    expect_audit((lake_audit){"moved/x/b", "b"}, "moved/x/b:damaged,file-missing");
    assert_int_equal(symlink("x", "moved/latest"), 0);
    expect_audit((lake_audit){"moved", "b", .exclude = "[by]"}, "moved/a:ok moved/latest/a:ok");
    assert_int_equal(unlink("moved/latest") | unlink("moved/x/a") | unlink("moved/a"), 0);
    expect_audit((lake_audit){"moved", "b", .exclude = "x"},
                 "moved/a:damaged,file-missing moved/y/a:damaged,file-missing");
    expect_error(failure_of((lake_audit){"moved", .save_to = "new"}), NO_FILES,
                 "There is no file to audit: none was given, or the folder has none");
}

static void a_folder_that_cannot_be_listed_has_lost_nothing(void **state) {
    (void)state;
    put_fixture("t/a", PLAIN);
    save("t");
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_set(scan, CREAK_SALVAGE, 1);
    struct rlimit before;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &before), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, before.rlim_max}), 0);
    creak_scan_add_path(scan, "t/");
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &before), 0);
    creak_scan_set_baseline(scan, "b");
    creak_audit *audit = creak_audit_open(scan);
    creak_report *report = creak_audit_next(audit);
    assert_int_equal(creak_report_verdict(report), CREAK_VERDICT_NOT_VERIFIED);
    assert_null(creak_audit_next(audit));
    creak_report_free(report);
    expect_ok(creak_audit_close(audit));
    creak_scan_free(scan);
}

static void expect_read(bool salvages, int64_t rows, const char *message) {
    reading done = read_and_free(scan_under_baseline("t/a", salvages), read_scan);
    assert_int_equal(creak_report_rows(done.report), rows);
    assert_string_equal(creak_error_message(done.error), message);
    reading_clear(&done);
}

static void a_read_loses_the_chunks_that_changed(void **state) {
    (void)state;
    put_fixture("t/a", TRIPS);
    save("t");
    expect_read(false, 60, "");
    const char *chunk = "[t/a: row group 1, column 'fare'] The chunk, of 199 bytes at offset 1469, has changed since "
                        "the baseline was saved";
    flip_bit("t/a", IN_FARES, 0);
    expect_read(false, 20, chunk);
    expect_read(true, 40, chunk);
    const char *index = "[t/a] Bytes outside the chunks and the footer, such as an index, have changed since the "
                        "baseline was saved";
    flip_bit("t/a", IN_INDEXES, 0);
    expect_read(false, 0, index);
    expect_read(true, 40, index);

    size_t size;
    put_fixture("t/a", TRIPS);
    char *bytes = file_contents("t/a", &size), *footer = bytes + size - 8 - load_u32(bytes + size - 8);
    flip_bit("t/a", (char *)memmem(footer, size - (size_t)(footer - bytes), "year", 4) - bytes, 5);
    free(bytes);
    expect_read(true, 0,
                "[t/a] The footer has changed since the baseline was saved; its schema is not as it was, so none of "
                "its rows can be trusted");
}

static void a_read_warns_where_the_baseline_says_nothing(void **state) {
    (void)state;
    put_fixture("t/a", TRIPS);
    save("t");
    put_fixture("t/a", PLAIN), put_fixture("t/b", PLAIN);
    reading done = read_and_free(scan_under_baseline("t", false), read_scan);
    assert_null(done.error);
    expect_borrowed_error(creak_report_warning(done.report, 0), FILE_REWRITTEN,
                          "[t/a] The file was written again since the baseline was saved, so the old hashes do not "
                          "apply: it has 2 rows, and had 60");
    expect_borrowed_error(creak_report_warning(done.report, 1), NOT_IN_BASELINE,
                          "[t/b] The baseline does not list the file, so no change to it can be seen");
    reading_clear(&done);
}

static void put_sealed(const char *body) {
    char whole[4096];
    snprintf(whole, sizeof whole, "%send %016" PRIx64 "\n", body, hash_continue(0, bytes_of_text(body)));
    put_text("b", whole);
}

static void a_baseline_that_was_cut_or_altered_is_refused(void **state) {
    (void)state;
    put_fixture("t/a", PLAIN);
    save("t");
    size_t size;
    char *bytes = file_contents("b", &size);
    for (size_t at = 0; at < size; at++) {
        put_file("b", bytes, size);
        flip_bit("b", (int64_t)at, (int)(at % 8));
        put_file("cut", bytes, at);
        creak_error *errors[] = {failure_of((lake_audit){"t", "b"}), failure_of((lake_audit){"t", "cut"})};
        for (size_t i = 0; i < COUNT_OF(errors); i++) {
            assert_int_equal(creak_error_reason(errors[i]), CREAK_REASON_BASELINE_INVALID);
            creak_error_free(errors[i]);
        }
    }
    expect_error(failure_of((lake_audit){"t", .save_to = "cut"}), BASELINE_INVALID,
                 "[cut] The baseline was cut short or altered: its last line is not the hash of the others");
    put_file("b", bytes, size);
    creak_scan *scan = scan_under_baseline("t", false);
    flip_bit("b", -30, 0);
    expect_error(error_of_scan(scan), BASELINE_INVALID, "[b] The baseline was altered while in use");
    free(bytes);

    put_sealed("creak baseline 3\nanything\n");
    expect_error(failure_of((lake_audit){"t", "b"}), VERSION_UNSUPPORTED,
                 "[b] The baseline has format version 3, and this release reads only up to version 2");
    put_sealed("creak baseline 1\na%zz 1\n");
    expect_error(failure_of((lake_audit){"t", "b"}), BASELINE_INVALID,
                 "[b] The baseline was cut short or altered: a line is malformed");
}

#define ZEROS " 0000000000000000"

static void an_entry_is_checked_though_the_hash_is_right(void **state) {
    (void)state;
    put_fixture("t/a", PLAIN);
    const char *const tails[] = {" 2 x",
                                 " 1 x 0 1 4 8" ZEROS,
                                 " 1 x 0 0 4 9999" ZEROS,
                                 " 1 x 0 0 4 8 0",
                                 " 1 x 0 0 4 8" ZEROS " 0 0 4 8" ZEROS,
                                 " 9999999999999999999999",
                                 " 1 x "};
    for (size_t i = 0; i < COUNT_OF(tails); i++) {
        char body[256];
        snprintf(body, sizeof body, "creak baseline 1\na 1153 1.0 728" ZEROS ZEROS ZEROS "%s\n", tails[i]);
        put_sealed(body);
        expect_error(error_of_scan(scan_under_baseline("t", false)), BASELINE_INVALID,
                     "[b] An entry of the baseline is malformed");
    }

    size_t size;
    assert_int_equal(unlink("b"), 0);
    save("t");
    char *bytes = file_contents("b", &size), *end = bytes + size - sizeof "end" - sizeof ZEROS + 1;
    for (int fields = 0; fields < 5; fields += *end == ' ')
        end--;
    memcpy(end, "\n", 2);
    put_sealed(bytes);
    free(bytes);
    reading done = read_and_free(scan_under_baseline("t", true), read_scan);
    expect_borrowed_error(reading_error(&done, 1), BASELINE_MISMATCH,
                          "[t/a: row group 0, column 'note'] The file had no such chunk when the baseline was saved");
    reading_clear(&done);
}

static void an_audit_reads_each_chunk_once(void **state) {
    (void)state;
    size_t size;
    void *bytes = file_contents("testdata/" TRIPS, &size);
    int64_t read[3];
    for (size_t i = 0; i < COUNT_OF(read); i++) {
        mock source = {.bytes = bytes, .size = (int64_t)size, .identity = "tag"};
        creak_scan *scan = creak_scan_new(NULL);
        creak_scan_add_source(scan, "store://bucket/a", &mock_source, &source);
        creak_audit *audit = creak_audit_open(scan);
        creak_scan_free(scan);
        if (i > 0)
            creak_audit_save_baseline(audit, "b");
        creak_report *report = creak_audit_next(audit);
        assert_int_equal(creak_report_count(report, CREAK_COUNT_FILES_MATCHING_BASELINE), i == 2);
        creak_report_free(report);
        expect_ok(creak_audit_close(audit));
        read[i] = source.bytes_read;
    }
    enum { CHUNK_BYTES = 630 + 361 + 616 + 376 + 630 + 901 };
    assert_int_equal(read[1] - read[0], size - CHUNK_BYTES);
    assert_int_equal(read[2], read[1]);
    free(bytes);
}

static void misuse_is_kept(void **state) {
    (void)state;
    put_fixture("t/a", PLAIN), put_fixture("t/b", PLAIN);
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_set_baseline(scan, "b");
    expect_error(error_of_scan(scan), NO_FILES,
                 "There is no file to compare with the baseline, which is set after the files are added");
    scan = scan_of_path(NULL, "t");
    creak_audit *audits[4];
    for (size_t i = 0; i < COUNT_OF(audits); i++)
        audits[i] = creak_audit_open(scan);
    creak_scan_set_baseline(scan, NULL);
    expect_error(error_of_scan(scan), BAD_ARGUMENT, "The baseline's path is NULL");

    creak_audit_forget(audits[0], NULL);
    expect_error(creak_audit_close(audits[0]), BAD_ARGUMENT, "The pattern is NULL");
    for (size_t i = 1; i < COUNT_OF(audits); i++) {
        creak_audit_save_baseline(audits[i], "b");
        creak_report_free(creak_audit_next(audits[i]));
    }
    creak_audit_require_same_schema(audits[1]);
    expect_error(creak_audit_close(audits[1]), BAD_ARGUMENT, "A setting of the audit comes after its first file");
    assert_null(creak_audit_skip(audits[2], ""));
    expect_error(creak_audit_close(audits[2]), BAD_ARGUMENT, "An entry is NULL, or comes after creak_audit_next");
    expect_ok(creak_audit_close(audits[3]));
    assert_int_equal(access("b", F_OK), -1); /* none of them was finished */
    expect_error(failure_of((lake_audit){"t", .forget = "a"}), BAD_ARGUMENT,
                 "There is no baseline in which to forget files");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(the_baseline_of_release_1_1_opens),
        scratch_test(the_baseline_of_release_2_0_opens),
        scratch_test(version_1_keeps_its_meaning_when_it_is_saved_again),
        scratch_test(the_hash_is_crc_64_xz),
        scratch_test(every_changed_byte_is_found_and_placed),
        scratch_test(any_part_of_a_moved_lake_is_known),
        scratch_test(a_folder_that_cannot_be_listed_has_lost_nothing),
        scratch_test(a_read_loses_the_chunks_that_changed),
        scratch_test(a_read_warns_where_the_baseline_says_nothing),
        scratch_test(a_baseline_that_was_cut_or_altered_is_refused),
        scratch_test(an_entry_is_checked_though_the_hash_is_right),
        scratch_test(an_audit_reads_each_chunk_once),
        scratch_test(misuse_is_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
