/* Truncates at every length, and fails the Nth allocation and the Nth read for every N. */
#include "base/cursor.h"
#include "harness/inject.h"
#include "harness/workloads.h"
#include "support/expect.h"

#include <inttypes.h>
#include <stdlib.h>

static creak_bytes load(const char *fixture) {
    char path[256];
    snprintf(path, sizeof path, "testdata/%s", fixture);
    creak_bytes bytes;
    bytes.data = (uint8_t *)file_contents(path, &bytes.size);
    return bytes;
}

static bool reports(const reading *done, int32_t reason) {
    bool found = creak_error_reason(done->error) == reason;
    for (int64_t i = 0; reading_error(done, i); i++)
        found |= creak_error_reason(reading_error(done, i)) == reason;
    return found;
}

/* Whether each line of `part` is a line of `whole`, in order; and unless `may_skip`, with none left out between. */
static bool has_only_rows_of(const char *part, const char *whole, bool may_skip) {
    for (; part && *part; part = line_start(part, 1), whole = line_start(whole, 1))
        for (; strncmp(part, whole, (size_t)(line_start(part, 1) - part)) != 0; whole = line_start(whole, 1))
            if (!may_skip || !*whole)
                return false;
    return true;
}

/* What is wrong with the result of a run that met a fault, or NULL. The fault must be reported as `reason` or have had
 * no effect at all, as when a thread could not start. */
static const char *misbehaviour(const workload *work, const reading *clean, const reading *done, int32_t reason) {
    if (!has_only_rows_of(done->rows, clean->rows, work->salvage))
        return "it gave wrong rows";
    if (reports(done, reason))
        return NULL;
    if (strcmp(creak_error_message(done->error), creak_error_message(clean->error)) != 0)
        return "it gave another error";
    /* Without memory there may be no report, and then under salvage only the first error is known. */
    bool may_be_hidden = reason == CREAK_REASON_OUT_OF_MEMORY && work->salvage && done->error && !done->report;
    if (clean->rows && strcmp(done->rows, clean->rows) != 0 && !may_be_hidden)
        return "it lost rows without saying why";
    return NULL;
}

/* Runs with one fault, and returns whether the run got as far as it. */
static bool check_run(const workload *work, const reading *clean, faulty_file *file, const char *fault, int64_t number,
                      int32_t reason, size_t *failures) {
    reading done = workload_run(work, file);
    bool fired = inject_stop() || file->fired;
    const char *wrong = misbehaviour(work, clean, &done, reason);
    char *message = strdup(creak_error_message(done.error));
    reading_clear(&done);
    if (!wrong && inject_live_blocks() > 0)
        wrong = "it leaked";
    if (wrong && ++*failures <= 40)
        fprintf(stderr, "Workload %td (%s), %s %" PRId64 ": %s: %s\n", work - workloads, work->path, fault, number,
                wrong, message);
    free(message);
    return fired;
}

typedef void sweep(const workload *work, const reading *clean, creak_bytes bytes, size_t *failures);

static void sweep_workloads(sweep *each) {
    size_t failures = 0;
    for (const workload *work = workloads; work->path; work++) {
        creak_bytes bytes = load(work->path);
        reading clean = workload_run(work, &(faulty_file){.bytes = bytes, .until_fault = -1});
        /* These folders hold files of both kinds. */
        if (!strstr(work->path, "audit/") && !strstr(work->path, "encrypted/") && !strstr(work->path, "evidence/"))
            assert_int_equal(creak_error_is(clean.error, CREAK_READ_INVALID), strstr(work->path, "corrupt/") != NULL);
        each(work, &clean, bytes, &failures);
        reading_clear(&clean);
        free((void *)bytes.data);
    }
    assert_int_equal(failures, 0);
}

static void sweep_allocations(const workload *work, const reading *clean, creak_bytes bytes, size_t *failures) {
    for (int persistent = 0; persistent <= 1; persistent++) {
        int64_t number = 0;
        for (bool fired = true; fired; number++) {
            inject_start(number, persistent);
            fired = check_run(work, clean, &(faulty_file){.bytes = bytes, .until_fault = -1},
                              persistent ? "every allocation from" : "allocation", number, CREAK_REASON_OUT_OF_MEMORY,
                              failures);
        }
        assert_true(number > 1);
    }
}

static void sweep_reads(const workload *work, const reading *clean, creak_bytes bytes, size_t *failures) {
    static const char *const names[] = {"failed read", "short read", "failed stat"};
    for (read_fault fault = 0; fault < READ_FAULTS; fault++) {
        int64_t number = 0;
        for (bool fired = true; fired; number++) {
            inject_start(-1, false);
            fired = check_run(work, clean, &(faulty_file){bytes, fault, number, false}, names[fault], number,
                              fault == READ_ENDS ? CREAK_REASON_SHORT_READ : CREAK_REASON_READ_FAILED, failures);
        }
        assert_true(number > 1);
    }
}

static void every_failed_allocation_is_out_of_memory(void **state) {
    (void)state;
    sweep_workloads(sweep_allocations);
    note_provoked(CREAK_REASON_OUT_OF_MEMORY);
}

static void every_failed_read_is_io(void **state) {
    (void)state;
    sweep_workloads(sweep_reads);
}

static void expect_truncated(creak_bytes part, way by) {
    inject_start(-1, false);
    reading done =
        workload_run(&(workload){.path = "part", .way = by}, &(faulty_file){.bytes = part, .until_fault = -1});
    inject_stop();
    if (creak_error_reason(done.error) != CREAK_REASON_FILE_TRUNCATED)
        fail_msg("With %zu bytes: %s", part.size, creak_error_message(done.error));
    reading_clear(&done);
    assert_int_equal(inject_live_blocks(), 0);
}

static void every_truncation_is_called_one(void **state) {
    (void)state;
    static const char *const paths[] = {"sound/trips.parquet", "sound/by-duckdb.parquet", "sound/boards-gzip.parquet"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        creak_bytes whole = load(paths[i]);
        for (size_t size = 1; size < whole.size; size++)
            expect_truncated((creak_bytes){whole.data, size}, size % 2 ? BY_ARROW : BY_AUDIT);
        free((void *)whole.data);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_truncation_is_called_one),
        cmocka_unit_test(every_failed_read_is_io),
        cmocka_unit_test(every_failed_allocation_is_out_of_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
