/* The life of a lake under a baseline: routine raises no alarm, and never makes it accept damage. */
#include "support/expect.h"
#include "support/lake.h"
#include "support/reading.h"
#include "support/scratch.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define TRIPS "sound/trips.parquet"
#define PLAIN "tool/annotated.parquet" /* has no CRC */
#define DUCKDB "sound/by-duckdb.parquet"
enum { IN_FARES = 1666, IN_WRITER_S_NAME = -40 }; /* of TRIPS */
enum { IN_PRICES = 120 };                         /* of PLAIN */

static void expect_audit(lake_audit how, const char *expected) {
    char found[1024];
    expect_ok(audit_lake(how, found, sizeof found));
    assert_string_equal(found, expected);
}

static void night(const char *source, const char *forget, const char *expected) {
    expect_audit((lake_audit){source, .save_to = "b", .forget = forget}, expected);
}

static void set_time(const char *path, time_t seconds) {
    assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){{seconds, 0}, {seconds, 0}}, 0), 0);
}

static void a_pattern_forgets_only_what_is_gone_or_rewritten(void **state) {
    (void)state;
    put_fixture("t/x/gone", DUCKDB), put_fixture("t/x/rots", PLAIN), put_fixture("t/x/anew", PLAIN);
    night("t", NULL, "t/x/anew:ok t/x/gone:ok t/x/rots:ok");
    assert_int_equal(unlink("t/x/gone"), 0);
    flip_bit("t/x/rots", IN_WRITER_S_NAME, 0), put_fixture("t/x/anew", TRIPS);
    for (int run = 0; run < 2; run++)
        night("t", NULL,
              "t/x/anew:suspect,file-rewritten t/x/rots:damaged,baseline-mismatch t/x/gone:damaged,file-missing");
    const char *const patterns[] = {"t/x/*", "x/*", "x/", "*", "rots", NULL};
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++)
        night("t", patterns[i], "t/x/anew:ok t/x/rots:damaged,baseline-mismatch");
    const char *const full_names[] = {"x/rots", "/x/rots", "./t/x/rots"};
    for (size_t i = 0; i < sizeof full_names / sizeof *full_names; i++)
        expect_audit((lake_audit){"t", "b", .forget = full_names[i]}, "t/x/anew:ok t/x/rots:ok");
    night("t", "x/rots", "t/x/anew:ok t/x/rots:ok");
    night("t", NULL, "t/x/anew:ok t/x/rots:ok");
    note_provoked(CREAK_REASON_FILE_MISSING);
}

static void a_pattern_forgets_nothing_that_the_run_does_not_cover(void **state) {
    (void)state;
    put_fixture("t/x/a", PLAIN), put_fixture("t/y/a", TRIPS);
    night("t", NULL, "t/x/a:ok t/y/a:ok");
    flip_bit("t/x/a", IN_PRICES, 0);
    night("t/y", "*", "t/y/a:ok");
    night("t", NULL, "t/x/a:damaged,baseline-mismatch t/y/a:ok");
}

static void a_rewritten_file_may_have_false_statistics_of_its_own(void **state) {
    (void)state;
    put_fixture("t/a", TRIPS);
    night("t", NULL, "t/a:ok");
    put_fixture("t/a", PLAIN), flip_bit("t/a", IN_PRICES, 0);
    night("t", NULL, "t/a:suspect,file-rewritten,statistics-mismatch");
    night("t", "*", "t/a:suspect,statistics-mismatch");
}

static void a_damaged_file_is_not_a_rewritten_one(void **state) {
    (void)state;
    put_fixture("t/a", TRIPS), put_fixture("t/b", PLAIN);
    night("t", NULL, "t/a:ok t/b:ok");
    put_fixture("t/b", "corrupt/flipped-bit.parquet");
    flip_bit("t/a", IN_WRITER_S_NAME, 0), set_time("t/a", 5);
    for (int run = 0; run < 2; run++)
        night("t", "*", "t/a:damaged,baseline-mismatch t/b:damaged,baseline-mismatch,crc-mismatch");
}

/* As after `cp -r`, and with a pattern that forgets all that it can. */
static void no_flip_in_a_copy_is_accepted(void **state) {
    (void)state;
    put_fixture("t/a", PLAIN);
    night("t", NULL, "t/a:ok");
    size_t size;
    free(file_contents("t/a", &size));
    set_time("t/a", 5);
    for (int64_t at = 0; at < (int64_t)size; at += 3) {
        char found[1024];
        flip_bit("t/a", at, (int)(at % 8));
        expect_ok(audit_lake((lake_audit){"t", "b", .forget = "*"}, found, sizeof found));
        assert_non_null(strstr(found, "t/a:damaged,baseline-mismatch"));
        flip_bit("t/a", at, (int)(at % 8));
    }
}

static void a_file_that_moved_keeps_its_entry(void **state) {
    (void)state;
    put_fixture("t/x/a", PLAIN), put_fixture("t/x/b", PLAIN), put_fixture("t/x/c", TRIPS);
    night("t", NULL, "t/x/a:ok t/x/b:ok t/x/c:ok");
    assert_int_equal(rename("t/x", "t/y"), 0);
    set_time("t/y/a", 5);
    night("t", NULL, "t/y/a:ok t/y/b:ok t/y/c:ok");
    /* One file does not stand for two, and a file that was there already for none. */
    assert_int_equal(rename("t/y/a", "t/y/d") | unlink("t/y/b"), 0);
    for (int run = 0; run < 2; run++)
        night("t", NULL, "t/y/c:ok t/y/d:ok t/y/b:damaged,file-missing");
}

static void a_file_that_was_damaged_as_it_moved_is_known(void **state) {
    (void)state;
    put_fixture("t/x/a", PLAIN), put_fixture("t/x/b", TRIPS);
    night("t", NULL, "t/x/a:ok t/x/b:ok");
    assert_int_equal(rename("t/x", "t/y"), 0);
    flip_bit("t/y/a", IN_PRICES, 0), flip_bit("t/y/b", IN_WRITER_S_NAME, 0), set_time("t/y/b", 5);
    for (int run = 0; run < 2; run++)
        night("t", "x/", "t/y/a:damaged,baseline-mismatch t/y/b:damaged,baseline-mismatch");
}

static void the_lake_may_be_saved_a_part_at_a_time(void **state) {
    (void)state;
    put_fixture("t/x/a", PLAIN), put_fixture("t/y/a", TRIPS);
    night("t/x", NULL, "t/x/a:ok");
    flip_bit("t/x/a", IN_PRICES, 0);
    night("t", NULL, "t/x/a:damaged,baseline-mismatch t/y/a:ok");
    put_fixture("t/z/a", DUCKDB), put_fixture("t/zz/a", PLAIN);
    night("t/z", NULL, "t/z/a:ok");
    night("t/zz", NULL, "t/zz/a:ok");
    assert_int_equal(rename("t", "moved") | unlink("moved/z/a"), 0);
    flip_bit("moved/zz/a", IN_PRICES, 0);
    night("moved", NULL,
          "moved/x/a:damaged,baseline-mismatch moved/y/a:ok moved/zz/a:damaged,baseline-mismatch "
          "moved/z/a:damaged,file-missing");
}

static void a_table_says_which_files_to_forget(void **state) {
    (void)state;
    put_fixture("t/a", PLAIN), put_fixture("t/b", TRIPS);
    night("t", NULL, "t/a:ok t/b:ok");
    assert_int_equal(unlink("t/a") | unlink("t/b"), 0);
    expect_audit((lake_audit){"t/a", .save_to = "b", .forgets_others = true}, "t/a:damaged,file-missing");
    night("t", NULL, "t/a:damaged,file-missing");
}

static void an_empty_mount_point_is_io(void **state) {
    (void)state;
    put_fixture("t/a", PLAIN);
    night("t", NULL, "t/a:ok");
    assert_int_equal(rename("t", "mounted"), 0);
    night("t", "*", "t:not-verified,open-failed");
    assert_int_equal(mkdir("t", 0700), 0);
    char found[64];
    expect_error(audit_lake((lake_audit){"t", .save_to = "b", .forget = "*"}, found, sizeof found), OPEN_FAILED,
                 "[t/] The folder has no file, and is not the one for which the baseline was saved: its file system "
                 "may not be mounted");
    assert_int_equal(rmdir("t") | rename("mounted", "t") | unlink("t/a"), 0);
    night("t", NULL, "t/a:damaged,file-missing");
}

/* An audit that has given all its reports, and saves when it is closed. */
static creak_audit *about_to_save(const char *source, const char *forget) {
    creak_scan *scan = scan_of_path(NULL, source);
    creak_audit *audit = creak_audit_open(scan);
    creak_scan_free(scan);
    creak_audit_save_baseline(audit, "b");
    if (forget)
        creak_audit_forget(audit, forget);
    for (creak_report *report; (report = creak_audit_next(audit));)
        creak_report_free(report);
    return audit;
}

static void *close_audit(void *audit) {
    return creak_audit_close(audit);
}

static void runs_that_overlap_lose_no_entry(void **state) {
    (void)state;
    enum { RUNS = 6 };
    creak_audit *audits[RUNS];
    pthread_t threads[RUNS];
    char path[16];
    for (int i = 0; i < RUNS; i++) {
        snprintf(path, sizeof path, "t/%d/a", i);
        put_fixture(path, PLAIN);
        audits[i] = about_to_save(path, NULL);
    }
    for (int i = 0; i < RUNS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, close_audit, audits[i]), 0);
    for (int i = 0; i < RUNS; i++) {
        void *error;
        assert_int_equal(pthread_join(threads[i], &error), 0);
        expect_ok(error);
        snprintf(path, sizeof path, "t/%d/a", i);
        flip_bit(path, IN_PRICES, 0);
    }
    char found[1024];
    expect_ok(audit_lake((lake_audit){"t", "b"}, found, sizeof found));
    assert_null(strstr(found, ":ok"));
    assert_null(strstr(found, "missing"));
}

static void runs_that_overlap_keep_what_each_forgot(void **state) {
    (void)state;
    put_fixture("t/x/a", PLAIN), put_fixture("t/x/b", DUCKDB), put_fixture("t/y/a", PLAIN),
        put_fixture("t/y/b", DUCKDB);
    night("t", NULL, "t/x/a:ok t/x/b:ok t/y/a:ok t/y/b:ok");
    assert_int_equal(unlink("t/x/b") | unlink("t/y/b"), 0);
    put_fixture("t/x/a", TRIPS);
    creak_audit *first = about_to_save("t/x", "*"), *second = about_to_save("t/y", "*");
    put_fixture("t/y/b", TRIPS);
    night("t/y", "y/b", "t/y/a:ok t/y/b:ok");
    expect_ok(creak_audit_close(first));
    expect_ok(creak_audit_close(second));
    flip_bit("t/y/b", IN_WRITER_S_NAME, 0);
    night("t", NULL, "t/x/a:ok t/y/a:ok t/y/b:damaged,baseline-mismatch");
}

static void a_baseline_that_cannot_be_locked_is_not_saved(void **state) {
    (void)state;
    put_fixture("t/a", PLAIN);
    creak_audit *audit = about_to_save("t", NULL);
    assert_int_equal(mkdir("b", 0700), 0);
    expect_error(creak_audit_close(audit), WRITE_FAILED, "[b] Cannot lock the file: Is a directory");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_pattern_forgets_only_what_is_gone_or_rewritten),
        scratch_test(a_pattern_forgets_nothing_that_the_run_does_not_cover),
        scratch_test(a_rewritten_file_may_have_false_statistics_of_its_own),
        scratch_test(a_damaged_file_is_not_a_rewritten_one),
        scratch_test(no_flip_in_a_copy_is_accepted),
        scratch_test(a_file_that_moved_keeps_its_entry),
        scratch_test(a_file_that_was_damaged_as_it_moved_is_known),
        scratch_test(the_lake_may_be_saved_a_part_at_a_time),
        scratch_test(a_table_says_which_files_to_forget),
        scratch_test(an_empty_mount_point_is_io),
        scratch_test(runs_that_overlap_lose_no_entry),
        scratch_test(runs_that_overlap_keep_what_each_forgot),
        scratch_test(a_baseline_that_cannot_be_locked_is_not_saved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
