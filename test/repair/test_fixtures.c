/* Repairs every fixture. The output must verify, and hold the rows that salvage gives and those that were mended. */
#include "support/expect.h"

#include "base/cursor.h"
#include "support/manifest.h"
#include "support/reading.h"
#include "support/repairing.h"

#include <stdlib.h>

enum { MOST_ROWS = 2000 };

/* These take long, and for no reason that concerns a repair. */
static bool is_large(const char *path) {
    creak_scan *scan = scan_of_path(NULL, path);
    creak_file *file = NULL;
    creak_error_free(creak_file_open(scan, 0, &file));
    bool has_many_rows = creak_metadata_rows(creak_file_metadata(file)) > MOST_ROWS;
    creak_file_free(file);
    creak_scan_free(scan);
    return has_many_rows || strstr(path, "huge-row") || strstr(path, "expanding") || strstr(path, "wide-nulls") ||
           strstr(path, "long-page.");
}

/* Salvage gives their rows, which cannot be written so that they are true and verify. */
static bool keeps_fewer_rows(const char *path) {
    return strstr(path, "encrypted") || strstr(path, "self-reference");
}

static reading read_and_free(creak_scan *scan) {
    reading done = read_scan(scan);
    creak_scan_free(scan);
    return done;
}

static bool has_mended_a_bit(const creak_report *report) {
    for (int64_t i = 0; creak_report_mended(report, i); i++)
        if (creak_error_reason(creak_report_mended(report, i)) == CREAK_REASON_CRC_MISMATCH)
            return true;
    return false;
}

/* In place. */
static char *without_lost_rows(char *rows, const creak_report *report) {
    for (int64_t i = 0, removed = 0, first, count; creak_report_lost_range(report, i, &first, &count); i++) {
        const char *rest = line_start(rows, first + count - removed);
        memmove((char *)line_start(rows, first - removed), rest, strlen(rest) + 1);
        removed += count;
    }
    return rows;
}

static const char *wrong_rows(line_span fixture, const repaired *done, const char *rows) {
    bool has_mended = has_mended_a_bit(done->report);
    reading salvaged = read_and_free(salvaging_stored_values(scan_of_path(NULL, fixture_path(fixture))));
    char *truth = has_mended ? fixture_rows(fixture) : NULL;
    const char *wrong = NULL;
    if (truth && strcmp(rows, without_lost_rows(truth, done->report)) != 0)
        wrong = "The rows are not the original's, less those reported as lost";
    else if (has_mended && creak_report_rows(done->report) < creak_report_rows(salvaged.report))
        wrong = "Mending has cost rows";
    else if (!has_mended && !keeps_fewer_rows(fixture_path(fixture)) &&
             strcmp(rows, salvaged.rows ? salvaged.rows : "") != 0)
        wrong = "The rows are not those that salvage gives";
    free(truth);
    reading_clear(&salvaged);
    return wrong;
}

static const char *wrong_report(const creak_report *report, int64_t rows_read) {
    int64_t listed = 0;
    for (int64_t i = 0, count; creak_report_lost_range(report, i, NULL, &count); i++)
        listed += count;
    if (listed != creak_report_count(report, CREAK_COUNT_ROWS_LOST) || rows_read != creak_report_rows(report))
        return "The report's counts are wrong";
    return (listed || !creak_report_output(report)) && !creak_report_error(report, 0) ? "A loss has no error" : NULL;
}

static bool repairs_rightly(line_span fixture) {
    creak_scan *scan = scan_of_path(NULL, fixture_path(fixture));
    repaired done = repair_scan(scan, 0);
    creak_scan_free(scan);
    bool is_written = creak_report_output(done.report);
    reading output = is_written ? read_and_free(salvaging_stored_values(scan_of_output(done.output))) : (reading){0};
    creak_error *flaw = is_written ? flaw_in_output(scan_of_output(done.output)) : NULL;
    const char *wrong = done.error || flaw ? creak_error_message(flaw ? flaw : done.error) : NULL;
    wrong = wrong ? wrong : wrong_report(done.report, creak_report_rows(output.report));
    wrong = wrong ? wrong : wrong_rows(fixture, &done, is_written ? output.rows : "");
    if (wrong)
        print_error("%s: %s\n", fixture_path(fixture), wrong);
    creak_error_free(flaw);
    reading_clear(&output);
    repaired_clear(&done);
    return !wrong;
}

static void every_fixture_gives_its_whole_rows_and_no_other(void **state) {
    const corpus *all = *state;
    size_t failures = 0, tried = 0;
    for (size_t i = 0; i < all->fixtures.count; i++) {
        if (is_large(fixture_path(all->fixtures.items[i])))
            continue;
        failures += !repairs_rightly(all->fixtures.items[i]);
        tried++;
    }
    assert_int_equal(failures, 0);
    assert_true(tried > 400);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_fixture_gives_its_whole_rows_and_no_other)};
    return cmocka_run_group_tests(tests, corpus_load, corpus_free);
}
