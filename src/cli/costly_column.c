#include "costly_column.h"

#include "findings.h"

#include <creak/file.h>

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

static bool has_several_leaves(const creak_field *field) {
    while (creak_field_child_count(field) == 1)
        field = creak_field_child(field, 0);
    return creak_field_child_count(field) > 1;
}

void print_costly_column(output *out, const creak_scan *scan, int64_t index, const creak_report *report) {
    const char *column = creak_report_file(report) ? costly_column(report) : NULL;
    creak_file *file = NULL;
    if (column)
        creak_error_free(creak_file_open(scan, index, &file));
    if (column && has_several_leaves(creak_metadata_schema(creak_file_metadata(file)))) {
        start_note(out);
        output_text(out, "The damage in column '");
        output_escaped(out, bytes_of(column));
        output_format(
            out, "' costs every row. Leaving that column out keeps %s: see creak cat --salvage --exclude-columns.\n",
            rows_lost(report, column, false) ? "those that other damage has spared" : "them");
    }
    creak_file_free(file);
}
