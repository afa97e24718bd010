#include "harness/inject.h"
#include "support/expect.h"
#include "support/reading.h"
#include "support/scratch.h"

#include <creak/baseline.h>
#include <creak/keys.h>
#include <creak/output.h>
#include <creak/repair.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static bool hides_proc;

/* Without /proc, an output goes the way of a file system that has no O_TMPFILE. */
int __real_access(const char *path, int mode);  // NOLINT
int __wrap_access(const char *path, int mode);  // NOLINT
int __wrap_access(const char *path, int mode) { // NOLINT
    return hides_proc ? -1 : __real_access(path, mode);
}

static creak_error *write_text(const char *path, int32_t replace, const char *text) {
    creak_output *output;
    creak_error *error = creak_output_open(path, replace, &output);
    if (error)
        return error;
    creak_error_free(creak_output_write(output, text, strlen(text)));
    return creak_output_commit(output);
}

static void expect_contents(const char *path, const char *text) {
    char *found = file_contents(path, NULL);
    assert_string_equal(found, text);
    free(found);
}

static void expect_no_hidden_file(void) {
    glob_t found;
    assert_int_equal(glob(".creak*", 0, NULL, &found), GLOB_NOMATCH);
}

static void a_file_appears_only_at_its_commit(void **state) {
    (void)state;
    for (int pass = 0; pass < 2; pass++) {
        hides_proc = pass;
        creak_output *output;
        expect_ok(creak_output_open("out", CREAK_REPLACE_NOTHING, &output));
        expect_ok(creak_output_write(output, "one", 3));
        assert_int_not_equal(__real_access("out", F_OK), 0);
        expect_ok(creak_output_commit(output));
        expect_contents("out", "one");

        chmod("out", 0620);
        expect_ok(creak_output_open("out", CREAK_REPLACE_TEXT, &output));
        expect_ok(creak_output_write(output, "two", 3));
        creak_output_free(output);
        expect_contents("out", "one");

        expect_ok(write_text("./out", CREAK_REPLACE_TEXT, "three"));
        expect_contents("out", "three");
        struct stat facts;
        assert_int_equal(stat("out", &facts), 0);
        assert_int_equal(facts.st_mode & 0777, 0620);
        expect_no_hidden_file();
        unlink("out");
    }
    hides_proc = false;
}

static void only_text_is_taken_for_an_earlier_report(void **state) {
    (void)state;
    char late_zero[9000];
    memset(late_zero, 'a', sizeof late_zero);
    late_zero[8990] = '\0';
    put_file("late", late_zero, sizeof late_zero);
    put_text("magic", "PAR1");
    put_text("erased", "\xff\xff\xff\xff");
    put_text("empty.PARQUET", "");
    static const char *const names[] = {"late", "magic", "erased", "empty.PARQUET"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        char message[120];
        snprintf(message, sizeof message, "[%s] Nothing was written: the file that is there may be a Parquet file",
                 names[i]);
        expect_error(write_text(names[i], CREAK_REPLACE_TEXT, "new"), OUTPUT_REFUSED, message);
        expect_ok(write_text(names[i], CREAK_REPLACE_ANY, "new"));
        expect_contents(names[i], "new");
    }
    put_text("log", "PARTS\t\033[1m\xc3\xa9\r\n");
    expect_ok(write_text("log", CREAK_REPLACE_TEXT, "new"));
}

static void a_file_that_came_meanwhile_is_kept(void **state) {
    (void)state;
    creak_output *output;
    expect_ok(creak_output_open("out", CREAK_REPLACE_NOTHING, &output));
    put_text("out", "theirs");
    expect_error(creak_output_commit(output), OUTPUT_REFUSED, "[out] Nothing was written: the file already exists");
    expect_contents("out", "theirs");
}

static void a_source_is_kept_by_any_name(void **state) {
    (void)state;
    put_text("source", "rows");
    assert_int_equal(link("source", "hard") | symlink("hard", "soft"), 0);
    expect_ok(creak_output_check("soft", "missing"));
    creak_output *output;
    expect_ok(creak_output_open("soft", CREAK_REPLACE_ANY, &output));
    const char *message = "[soft] Nothing was written: it is the same file as source";
    expect_error(creak_output_protect(output, "source"), OUTPUT_REFUSED, message);
    expect_error(creak_output_commit(output), OUTPUT_REFUSED, message);
    expect_contents("hard", "rows");
    assert_int_equal(symlink("new", "ahead") | mkdir("folder", 0777), 0);
    expect_error(creak_output_check("ahead", "folder/../new"), OUTPUT_REFUSED,
                 "[ahead] Nothing was written: it is the same file as folder/../new");
    expect_ok(creak_output_check("new", "folder/new"));
    expect_ok(creak_output_check("/dev/null", "/dev/null"));
}

static void a_key_file_is_neither_a_baseline_nor_a_repair(void **state) {
    (void)state;
    const char *line = "footer = 000102030405060708090a0b0c0d0e0f\n";
    const char *message = "[./keys] Nothing was written: it is the same file as keys";
    put_text("keys", line);
    put_text("source", "rows");
    creak_keys *keys;
    expect_ok(creak_keys_new(&keys));
    expect_ok(creak_keys_add_file(keys, "keys"));
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_add_path(scan, "source");
    creak_audit *audit = creak_audit_open(scan);
    creak_audit_save_baseline(audit, "old");
    creak_report_free(creak_audit_next(audit));
    assert_null(creak_audit_next(audit));
    expect_ok(creak_audit_close(audit));
    creak_scan_set_keys(scan, keys);
    creak_scan_set_baseline(scan, "old");
    audit = creak_audit_open(scan);
    creak_audit_save_baseline(audit, "./keys");
    expect_error(creak_audit_close(audit), OUTPUT_REFUSED, message);
    creak_report *report;
    expect_error(creak_repair(scan, "./keys", CREAK_REPAIR_FORCE, NULL, NULL, &report), OUTPUT_REFUSED, message);
    expect_error(creak_repair(scan, "old", CREAK_REPAIR_FORCE, NULL, NULL, &report), OUTPUT_REFUSED,
                 "[old] Nothing was written: it is the same file as old");
    expect_contents("keys", line);
    creak_scan_free(scan);
    creak_keys_free(keys);
}

static void links_are_followed_and_kept(void **state) {
    (void)state;
    assert_int_equal(mkdir("folder", 0700) | symlink("new", "folder/link") | symlink("loop", "loop"), 0);
    expect_ok(write_text("folder/link", CREAK_REPLACE_NOTHING, "text"));
    expect_contents("folder/new", "text");
    expect_error(write_text("loop", CREAK_REPLACE_ANY, ""), WRITE_FAILED,
                 "[loop] Cannot write the file: Too many levels of symbolic links");
    expect_error(write_text("folder", CREAK_REPLACE_ANY, ""), WRITE_FAILED,
                 "[folder] Cannot write the file: Is a directory");
}

static void a_failed_write_raises_no_signal_and_leaves_no_file(void **state) {
    (void)state;
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){2, before.rlim_max});
    creak_error *error = write_text("out", CREAK_REPLACE_NOTHING, "too long");
    setrlimit(RLIMIT_FSIZE, &before);
    expect_error(error, WRITE_FAILED, "[out] Cannot write the file: File too large");
    assert_int_not_equal(access("out", F_OK), 0);

    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(dup2(ends[1], 77), 77);
    close(ends[0]);
    expect_error(write_text("/dev/fd/77", CREAK_REPLACE_NOTHING, "x"), WRITE_FAILED,
                 "[/dev/fd/77] Cannot write the file: Broken pipe");
    close(ends[1]);
    close(77);
}

static void misuse_and_a_lack_of_memory_are_errors(void **state) {
    (void)state;
    expect_error(write_text("out", 3, ""), BAD_ARGUMENT,
                 "An output needs a path, a CREAK_REPLACE_ constant and a place for the result");
    const char *message = "An argument of a call on an output is NULL";
    expect_error(creak_output_write(NULL, "", 0), BAD_ARGUMENT, message);
    expect_error(creak_output_check(NULL, ""), BAD_ARGUMENT, "A path of creak_output_check is NULL");
    expect_error(creak_output_check_scan("", NULL), BAD_ARGUMENT,
                 "The path or the scan of creak_output_check_scan is NULL");
    expect_error(creak_output_protect(NULL, ""), BAD_ARGUMENT, message);
    expect_error(creak_output_commit(NULL), BAD_ARGUMENT, message);
    inject_start(0, false);
    creak_error *error = write_text("out", CREAK_REPLACE_NOTHING, "");
    assert_true(inject_stop());
    assert_int_equal(creak_error_reason(error), CREAK_REASON_OUT_OF_MEMORY);
    creak_error_free(error);
}

int main(void) {
    const struct CMUnitTest tests[] = {scratch_test(a_file_appears_only_at_its_commit),
                                       scratch_test(only_text_is_taken_for_an_earlier_report),
                                       scratch_test(a_file_that_came_meanwhile_is_kept),
                                       scratch_test(a_source_is_kept_by_any_name),
                                       scratch_test(a_key_file_is_neither_a_baseline_nor_a_repair),
                                       scratch_test(links_are_followed_and_kept),
                                       scratch_test(a_failed_write_raises_no_signal_and_leaves_no_file),
                                       scratch_test(misuse_and_a_lack_of_memory_are_errors)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
