/* Drops rows from the middle of the pages of sound files, in every encoding and codec, and reads what is left. */
#include "support/expect.h"

#include "repair/copy.h"
#include "repair/footer.h"
#include "repair/opening.h"
#include "support/manifest.h"
#include "support/reading.h"
#include "support/repairing.h"

#include <stdlib.h>

/* Keeps runs of several lengths, and loses each row group's first row. */
static bool is_dropped(int64_t row_in_group) {
    return row_in_group % 23 == 0 || row_in_group % 23 == 2 || row_in_group % 37 > 33;
}

/* Takes the dropped rows out of `rows`, which has a line for each. */
static void copy_some_rows(repair_job *job, char *rows) {
    examination exam = {job, 0, job->file->metadata->group_count};
    expect_ok(examine(&exam));
    const char *line = rows;
    for (found_group *group = exam.groups; group < exam.groups + exam.group_count; group++) {
        assert_int_equal(group->lost.count, 0);
        for (int64_t row = 0; row < group->rows; row++) {
            size_t size = (size_t)(line_start(line, 1) - line);
            if (is_dropped(row))
                assert_true(ranges_add(&group->lost, row, row + 1));
            else
                rows = (char *)memmove(rows, line, size) + size;
            line += size;
        }
        expect_ok(copy_group(job, group, NO_ORIGINAL));
    }
    *rows = '\0';
    examination_clear(&exam);
}

static creak_bytes write_some_rows(const creak_scan *scan, char *rows) {
    memory_file file = memory_file_open();
    repair_job job = {scan, scan->options, .report = report_new("source", 1)};
    expect_ok(creak_output_open(file.path, CREAK_REPLACE_NOTHING, &job.writer.output));
    expect_ok(open_source(&job));
    expect_ok(choose_columns(&job));
    file_writer_start(&job.writer);
    copy_some_rows(&job, rows);
    write_footer(&job);
    expect_ok(creak_error_copy(job.writer.failure));
    creak_output_free(job.writer.output);
    file_writer_clear(&job.writer);
    free(job.kept_as);
    creak_file_free(job.file);
    creak_report_free(job.report);
    return memory_file_take(file);
}

static void check_fixture(const char *path, char *rows) {
    creak_scan *scan = scan_of_path(NULL, path);
    creak_bytes output = write_some_rows(scan, rows);
    creak_scan_free(scan);
    expect_ok(flaw_in_output(scan_of_output(output)));
    expect_rows(scan_of_output(output), rows);
    free((void *)output.data);
}

static void the_rows_that_are_kept_keep_their_values(void **state) {
    const corpus *all = *state;
    size_t tried = 0;
    for (size_t i = 0; i < all->fixtures.count; i++) {
        line_span fixture = all->fixtures.items[i];
        char *rows = fixture_is_ok(fixture, "read") ? fixture_rows(fixture) : NULL;
        if (rows && *rows && !strstr(fixture_path(fixture), "busy") && !strstr(fixture_path(fixture), "encrypted/")) {
            check_fixture(fixture_path(fixture), rows);
            tried++;
        }
        free(rows);
    }
    assert_true(tried > 80);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_rows_that_are_kept_keep_their_values)};
    return cmocka_run_group_tests(tests, corpus_load, corpus_free);
}
