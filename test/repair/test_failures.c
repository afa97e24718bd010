/* Fails the Nth write, allocation and read of a repair, for every N. There must be a whole output or none. */
#include "support/expect.h"

#include "base/cursor.h"
#include "harness/inject.h"
#include "support/reading.h"
#include "support/repairing.h"
#include "support/scratch.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define OUTPUT "out/mended.parquet"
#define BEFORE "an earlier file"

enum { NEVER = -1, SHORT_WRITE = 100 };

/* Writes and flushes count alike. Writes are short, so that even a small file takes many. */
static struct {
    int64_t until_fault;
    bool kills;
} disk = {NEVER};

static bool disk_fails(void) {
    if (disk.until_fault-- != 0)
        return false;
    if (disk.kills)
        raise(SIGKILL);
    errno = ENOSPC;
    return true;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
__typeof__(write) __real_write, __wrap_write;
__typeof__(fsync) __wrap_fsync;

__attribute__((visibility("default"))) ssize_t __wrap_write(int descriptor, const void *bytes, size_t size) {
    return disk_fails() ? -1 : __real_write(descriptor, bytes, disk.until_fault >= 0 ? MIN(size, SHORT_WRITE) : size);
}

__attribute__((visibility("default"))) int __wrap_fsync(int descriptor) {
    (void)descriptor;
    return disk_fails() ? -1 : 0;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

/* A file in memory whose Nth read fails, or from then on gives other bytes, though the source tells of no change. */
typedef struct unsteady_file {
    creak_bytes bytes;
    int64_t until_fault;
    int64_t changed_byte; /* or NEVER */
    uint8_t change;
} unsteady_file;

static creak_error *unsteady_stat(void *self, int64_t *size, char identity[CREAK_IDENTITY_SIZE]) {
    (void)identity;
    *size = (int64_t)((unsteady_file *)self)->bytes.size;
    return NULL;
}

static creak_error *unsteady_read(void *self, int64_t offset, void *bytes, size_t length, size_t *received) {
    unsteady_file *file = self;
    if (file->until_fault-- == 0 && file->changed_byte == NEVER)
        return creak_error_new(CREAK_REASON_READ_FAILED, NULL, "No");
    memcpy(bytes, file->bytes.data + offset, *received = length);
    if (file->until_fault < 0 && range_within(file->changed_byte - offset, 1, 0, (int64_t)length))
        ((uint8_t *)bytes)[file->changed_byte - offset] ^= file->change;
    return NULL;
}

typedef struct repair_case {
    const char *path, *column;
    uint32_t flags;
} repair_case;

static const repair_case cases[] = {
    {"testdata/corrupt/flipped-bit.parquet", "fare"},
    {"testdata/corrupt/flipped-bit-in-checksum.parquet", "id"},
    {"testdata/repair/page-lost.parquet"},
    {"testdata/repair/dictionary-changed.parquet"},
    {"testdata/audit/bloom-denies-dictionary-entry.parquet", "tree", CREAK_REPAIR_TRUST_VALUES},
    {"testdata/audit/total-rows-wrong.parquet", "id"},
    {"testdata/corrupt/newline-appended.parquet", "id"},
    {"testdata/repair/keys-damaged.parquet"},
    {"testdata/repair/old-levels.parquet"},
    {"testdata/corrupt/two-parts-dropped.parquet", "id"},
};

static unsteady_file load(const char *path) {
    unsteady_file file = {.until_fault = NEVER, .changed_byte = NEVER};
    file.bytes.data = (uint8_t *)file_contents(path, &file.bytes.size);
    return file;
}

/* Leaves the output on the disk. */
static repaired run(const repair_case *chosen, unsteady_file *file) {
    static const creak_source source = {.size = sizeof source, .stat = unsteady_stat, .read_at = unsteady_read};
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_add_source(scan, chosen->path, &source, file);
    if (chosen->column)
        creak_scan_select(scan, chosen->column);
    repaired done = {0};
    done.error = creak_repair(scan, OUTPUT, chosen->flags | CREAK_REPAIR_FORCE, NULL, NULL, &done.report);
    creak_scan_free(scan);
    return done;
}

/* Gives what is at the output's path, and puts the earlier file back. Nothing else may be in the folder. */
static creak_bytes take_output(void) {
    DIR *folder = opendir("out");
    int entries = 0;
    while (readdir(folder))
        entries++;
    closedir(folder);
    assert_int_equal(entries, 3);
    creak_bytes bytes;
    bytes.data = (uint8_t *)file_contents(OUTPUT, &bytes.size);
    if (!bytes_equal(bytes, bytes_of_text(BEFORE)))
        put_text(OUTPUT, BEFORE);
    return bytes;
}

static void expect_output(creak_bytes wanted) {
    creak_bytes found = take_output();
    assert_true(bytes_equal(found, wanted));
    free((void *)found.data);
}

static repaired run_cleanly(const repair_case *chosen, unsteady_file *file) {
    put_text(OUTPUT, BEFORE);
    repaired clean = run(chosen, file);
    expect_ok(clean.error);
    clean.output = take_output();
    return clean;
}

static void after_a_full_disk_the_earlier_file_stays(void **state) {
    (void)state;
    unsteady_file file = load(cases[2].path);
    repaired clean = run_cleanly(&cases[2], &file);
    int64_t number = 0;
    for (bool has_failed = true; has_failed; number++) {
        disk.until_fault = number;
        repaired done = run(&cases[2], &file);
        has_failed = disk.until_fault < 0;
        disk.until_fault = NEVER;
        expect_output(has_failed ? bytes_of_text(BEFORE) : clean.output);
        if (has_failed)
            expect_borrowed_error(done.error, WRITE_FAILED,
                                  "[" OUTPUT "] Cannot write the file: No space left on device");
        repaired_clear(&done);
    }
    assert_true(number > 4);
    repaired_clear(&clean);
    free((void *)file.bytes.data);
}

static void after_a_kill_the_earlier_file_stays(void **state) {
    (void)state;
    unsteady_file file = load(cases[2].path);
    put_text(OUTPUT, BEFORE);
    pid_t child = fork();
    if (child == 0) {
        disk.until_fault = 2;
        disk.kills = true;
        run(&cases[2], &file);
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status));
    char *left = file_contents(OUTPUT, NULL);
    assert_string_equal(left, BEFORE);
    free(left);
    free((void *)file.bytes.data);
}

static bool fail_allocation(const repair_case *chosen, unsteady_file *file, const repaired *clean, int64_t number,
                            bool is_persistent) {
    inject_start(number, is_persistent);
    repaired done = run(chosen, file);
    bool has_failed = inject_stop();
    if (done.error && creak_error_reason(done.error) != CREAK_REASON_OUT_OF_MEMORY)
        fail_msg("%s, allocation %d: %s", chosen->path, (int)number, creak_error_message(done.error));
    assert_true(!done.error != !done.report);
    expect_output(done.error ? bytes_of_text(BEFORE) : clean->output);
    if (done.report)
        assert_string_equal(creak_error_message(creak_report_error(done.report, 0)),
                            creak_error_message(creak_report_error(clean->report, 0)));
    repaired_clear(&done);
    assert_int_equal(inject_live_blocks(), 0);
    return has_failed;
}

static void without_memory_there_is_the_same_output_or_none(void **state) {
    (void)state;
    for (const repair_case *chosen = cases; chosen < cases + COUNT_OF(cases); chosen++) {
        unsteady_file file = load(chosen->path);
        repaired clean = run_cleanly(chosen, &file);
        int64_t number = 0;
        while (fail_allocation(chosen, &file, &clean, number, false))
            fail_allocation(chosen, &file, &clean, number++, true);
        assert_true(number > 3);
        repaired_clear(&clean);
        free((void *)file.bytes.data);
    }
}

/* Gives the reason of the first error. */
static int32_t expect_sound_output_or_none(repaired done) {
    expect_ok(done.error);
    done.output = take_output();
    if (creak_report_output(done.report))
        expect_ok(flaw_in_output(scan_of_output(done.output)));
    else
        assert_true(bytes_equal(done.output, bytes_of_text(BEFORE)) && creak_report_error(done.report, 0));
    int32_t reason = creak_error_reason(creak_report_error(done.report, 0));
    repaired_clear(&done);
    return reason;
}

static void a_failed_read_costs_rows_or_the_output(void **state) {
    (void)state;
    put_text(OUTPUT, BEFORE);
    for (const repair_case *chosen = cases; chosen < cases + COUNT_OF(cases); chosen++) {
        unsteady_file file = load(chosen->path);
        int failures = 0;
        for (int64_t number = 0; file.until_fault < 0; number++) {
            file.until_fault = number;
            failures += expect_sound_output_or_none(run(chosen, &file)) == CREAK_REASON_READ_FAILED;
        }
        assert_true(failures > 0);
        free((void *)file.bytes.data);
    }
}

static void expect_change_to_be_seen(repair_case chosen, int64_t changed_byte) {
    unsteady_file file = load(chosen.path);
    file.changed_byte = changed_byte;
    file.change = 0x11;
    int refusals = 0;
    for (int64_t number = 0; file.until_fault < 0; number++) {
        file.until_fault = number;
        refusals += expect_sound_output_or_none(run(&chosen, &file)) == CREAK_REASON_FILE_CHANGED;
    }
    assert_true(refusals > 0);
    free((void *)file.bytes.data);
}

static void a_page_that_changes_between_its_two_reads_is_not_written(void **state) {
    (void)state;
    put_text(OUTPUT, BEFORE);
    expect_change_to_be_seen((repair_case){"testdata/repair/sound.parquet", "id"}, 40); /* a value, under a CRC */
    expect_change_to_be_seen((repair_case){"testdata/repair/old-levels.parquet"}, 21);  /* levels, without one */
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(after_a_full_disk_the_earlier_file_stays),
        scratch_test(after_a_kill_the_earlier_file_stays),
        scratch_test(without_memory_there_is_the_same_output_or_none),
        scratch_test(a_failed_read_costs_rows_or_the_output),
        scratch_test(a_page_that_changes_between_its_two_reads_is_not_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
