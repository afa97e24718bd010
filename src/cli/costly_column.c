#include "costly_column.h"

#include "findings.h"

#include <creak/creak.h>

static bool same_name(const char *a, const char *b) {
    return a && b && strcmp(a, b) == 0;
}

/* The rows that the errors in `column` have cost, or those in the others. Rows that several have cost count again. */
static int64_t rows_lost(const creak_report *report, const char *column, bool in_column) {
    int64_t sum = 0, rows;
    const creak_error *error;
    for (int64_t i = 0; (error = creak_report_error(report, i)); i++)
        if (creak_error_lost_rows(error, NULL, &rows) && same_name(creak_error_column(error), column) == in_column &&
            __builtin_add_overflow(sum, rows, &sum))
            return INT64_MAX;
    return sum;
}

static const char *costly_column(const creak_report *report) {
    int64_t all = creak_report_count(report, CREAK_COUNT_ROWS_LOST), first_row, rows;
    if (creak_report_rows(report) > 0 || creak_report_count(report, CREAK_COUNT_FINDINGS_DROPPED) > 0)
        return NULL;
    const creak_error *error;
    for (int64_t i = 0; (error = creak_report_error(report, i)); i++) {
        const char *column = creak_error_column(error);
        if (column && creak_error_is(error, CREAK_READ_INVALID) && creak_error_lost_rows(error, &first_row, &rows) &&
            first_row == 0 && rows_lost(report, column, true) >= all && rows_lost(report, column, false) < all)
            return column;
    }
    return NULL;
}

/* Only a read can tell: there may be no other column, and damage puts the neighbouring pages in doubt. */
static int64_t rows_without(const creak_scan *scan, int64_t index, const char *column) {
    creak_file *file;
    creak_error_free(creak_file_open(scan, index, &file));
    creak_scan *trial = creak_scan_new(NULL);
    creak_scan_set(trial, CREAK_SALVAGE, 1);
    creak_scan_exclude_column(trial, column);
    creak_scan_add_file(trial, file);
    creak_batches *batches = creak_batches_open(trial);
    while (creak_field_child_count(creak_batches_schema(batches)) > 0 && creak_batches_next(batches))
        continue;
    creak_report *report = creak_batches_report(batches);
    int64_t rows = creak_report_rows(report);
    creak_report_free(report);
    creak_error_free(creak_batches_close(batches));
    creak_scan_free(trial);
    creak_file_free(file);
    return rows;
}

void print_costly_column(output *out, const creak_scan *scan, int64_t index, const creak_report *report) {
    const char *column = creak_report_file(report) ? costly_column(report) : NULL;
    int64_t kept = column ? rows_without(scan, index, column) : 0;
    if (kept == 0)
        return;
    start_note(out);
    output_text(out, "The damage in column '");
    output_escaped(out, bytes_of(column));
    output_text(out, "' costs every row. Leaving that column out keeps ");
    output_count(out, kept, "row");
    output_text(out, ": see creak cat --salvage --exclude-columns.\n");
}
