/* Each allocation, and then each read, fails in turn under a baseline. The failure is reported or has no effect,
 * nothing leaks, and the saved baseline is the old one or the right new one. */
#include "harness/inject.h"
#include "support/expect.h"
#include "support/lake.h"
#include "support/reading.h"
#include "support/scratch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TINY "writers/twin-names.parquet"
enum { OUTCOME_SIZE = 512 };

typedef creak_error *workload(char *outcome);

static void sweep(workload *run) {
    char clean[OUTCOME_SIZE] = "", outcome[OUTCOME_SIZE];
    char *old = file_contents("b", NULL);
    expect_ok(run(clean));
    char *saved = file_contents("b", NULL);
    for (int64_t failing = 0, fired = true; fired; failing++) {
        put_text("b", old);
        *outcome = '\0';
        inject_start(failing, false);
        creak_error *error = run(outcome);
        fired = inject_stop();
        char *now = file_contents("b", NULL);
        assert_int_equal(creak_error_reason(error), error ? CREAK_REASON_OUT_OF_MEMORY : 0);
        assert_string_equal(now, error ? old : saved);
        assert_string_equal(error ? clean : outcome, clean);
        creak_error_free(error);
        free(now);
        assert_int_equal(inject_live_blocks(), 0);
    }
    free(old);
    free(saved);
}

/* A file that has changed, one that was rewritten, one that moved, a new one and one that is gone, in a table's folder.
 */
static void put_lake(void) {
    char outcome[OUTCOME_SIZE];
    put_fixture("t/changed", TINY), put_fixture("t/gone", "sound/by-duckdb.parquet"), put_fixture("t/moves", TINY),
        put_fixture("t/rewritten", "tool/annotated.parquet");
    put_text("t/_delta_log/0.json", "");
    expect_ok(audit_lake((lake_audit){"t", .save_to = "b"}, outcome, sizeof outcome));
    flip_bit("t/changed", 30, 0), flip_bit("t/changed", 0, 0);
    put_fixture("t/rewritten", TINY), put_fixture("t/sub/new", TINY);
    assert_int_equal(unlink("t/gone") | rename("t/moves", "t/moved"), 0);
    flip_bit("t/moved", -40, 0);
}

static creak_error *audit_and_save(char *outcome) {
    return audit_lake((lake_audit){"t", .save_to = "b", .forget = "x", .exclude = "x"}, outcome, OUTCOME_SIZE);
}

static creak_error *salvage(char *outcome) {
    creak_scan *scan = scan_with_option("t", CREAK_SALVAGE, 1);
    creak_scan_set(scan, CREAK_IGNORE_TABLE_LOG, 1);
    creak_scan_set_baseline(scan, "b");
    creak_batches *batches = creak_batches_open(scan);
    creak_scan_free(scan);
    while (creak_batches_next(batches))
        memcpy(outcome + strlen(outcome), "batch ", sizeof "batch ");
    creak_report *report = creak_batches_report(batches);
    creak_error_free(creak_batches_close(batches));
    creak_error *error = report ? NULL : creak_error_new(CREAK_REASON_OUT_OF_MEMORY, NULL, "No report");
    for (int64_t i = 0; !error && creak_report_error(report, i); i++)
        if (creak_error_reason(creak_report_error(report, i)) != CREAK_REASON_BASELINE_MISMATCH)
            error = creak_error_copy(creak_report_error(report, i));
    creak_report_free(report);
    return error;
}

/* As on a cluster: one audit hands out the entries, one compares, and one saves. */
static creak_error *spread(char *outcome) {
    creak_scan *scan = scan_of_path(NULL, "t/r*");
    creak_scan_set_baseline(scan, "b");
    creak_audit *planner = creak_audit_open(scan), *worker = creak_audit_open(scan), *saver = creak_audit_open(scan);
    creak_scan_free(scan);
    creak_audit_require_same_schema(worker);
    creak_audit_save_baseline(saver, "b");
    char *entry = creak_audit_skip(planner, ""), *new_entry = NULL;
    creak_report *report = entry ? creak_audit_next_with(worker, entry, &new_entry) : NULL;
    if (report) {
        snprintf(outcome, OUTCOME_SIZE, "%s", creak_reason_name(creak_error_reason(creak_report_error(report, 0))));
        free(creak_audit_skip(saver, new_entry));
    }
    creak_report_free(report);
    free(entry);
    free(new_entry);
    creak_error *errors[] = {creak_audit_close(planner), creak_audit_close(worker), creak_audit_close(saver)},
                *first = NULL;
    for (size_t i = 0; i < 3; i++) {
        first = first ? first : creak_error_copy(errors[i]);
        creak_error_free(errors[i]);
    }
    return first;
}

static creak_error *list(char *outcome) {
    bool chosen;
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_choose_files(scan, "store://t", (const char *[]){"a"}, 1, &chosen);
    creak_scan_add_path(scan, "t/none*");
    snprintf(outcome, OUTCOME_SIZE, "%d %d", chosen, creak_scan_file_name(scan, 0) != NULL);
    creak_error *error = creak_error_copy(creak_scan_error(scan));
    creak_scan_free(scan);
    return error;
}

static void no_failed_allocation_goes_unreported(void **state) {
    (void)state;
    put_lake();
    char *first = file_contents("b", NULL);
    workload *const workloads[] = {list, salvage, spread, audit_and_save};
    for (size_t i = 0; i < sizeof workloads / sizeof *workloads; i++) {
        put_text("b", first);
        sweep(workloads[i]);
    }
    free(first);
}

typedef struct failing_file {
    creak_bytes bytes;
    int64_t until_failure;
} failing_file;

static creak_error *stat_file(void *self, int64_t *size, char identity[CREAK_IDENTITY_SIZE]) {
    (void)identity;
    *size = (int64_t)((failing_file *)self)->bytes.size;
    return NULL;
}

static creak_error *read_file(void *self, int64_t offset, void *bytes, size_t length, size_t *received) {
    failing_file *file = self;
    memcpy(bytes, file->bytes.data + offset, *received = length);
    return file->until_failure-- == 0 ? creak_error_new(CREAK_REASON_READ_FAILED, NULL, "No") : NULL;
}

static int32_t verdict_when_saving(failing_file *file) {
    static const creak_source source = {.size = sizeof source, .stat = stat_file, .read_at = read_file};
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_add_source(scan, "a", &source, file);
    creak_audit *audit = creak_audit_open(scan);
    creak_scan_free(scan);
    creak_audit_save_baseline(audit, "b");
    creak_report *report = creak_audit_next(audit);
    int32_t verdict = creak_report_verdict(report);
    creak_report_free(report);
    expect_ok(creak_audit_close(audit));
    return verdict;
}

static void a_failed_read_is_neither_damage_nor_saved(void **state) {
    (void)state;
    failing_file file;
    uint8_t *bytes = (uint8_t *)file_contents("testdata/" TINY, &file.bytes.size);
    file.bytes.data = bytes;
    /* The file is new, then unchanged, and then changed. */
    for (int round = 0; round < 3; round++) {
        bytes[0] ^= round == 2, bytes[30] ^= round == 2;
        for (int64_t failing = 0, fired = true; fired; failing++) {
            file.until_failure = failing;
            int32_t verdict = verdict_when_saving(&file);
            fired = file.until_failure < 0;
            if (round < 2)
                assert_int_equal(verdict, fired ? CREAK_VERDICT_NOT_VERIFIED : CREAK_VERDICT_OK);
            else
                assert_true(verdict == CREAK_VERDICT_DAMAGED || (fired && verdict == CREAK_VERDICT_NOT_VERIFIED));
        }
    }
    free(bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(no_failed_allocation_goes_unreported),
        scratch_test(a_failed_read_is_neither_damage_nor_saved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
