#include "findings.h"

#include <creak/file.h>
#include <inttypes.h>

static void print_finding(output *out, const char *colour, const char *label, const creak_error *finding) {
    output_coloured(out, colour, label);
    output_format(out, " %s", creak_error_statement(finding));
    const char *option, *effect;
    for (int32_t i = 0; creak_error_hint(finding, i, &option, &effect); i++)
        output_format(out, "; --%s %s", option, effect);
    output_text(out, " ");
    output_colour(out, FAINT);
}

void print_error(output *out, const creak_error *error) {
    print_finding(out, RED, "error:", error);
    output_format(out, "(%s, %s)", creak_code_name(creak_error_code(error)),
                  creak_reason_name(creak_error_reason(error)));
    output_coloured(out, PLAIN, "\n");
}

static void print_without_code(output *out, const char *colour, const char *label, const creak_error *finding) {
    print_finding(out, colour, label, finding);
    output_format(out, "(%s)", creak_reason_name(creak_error_reason(finding)));
    output_coloured(out, PLAIN, "\n");
}

static void print_warning(output *out, const creak_error *warning) {
    print_without_code(out, YELLOW, "warning:", warning);
}

void print_mended(output *out, const creak_error *mended) {
    print_without_code(out, GREEN, "mended:", mended);
}

void start_note(output *out) {
    output_coloured(out, BOLD, "note:");
    output_text(out, " ");
}

/* The command and flag that do what the reason's advice suggests. */
static const char *flag_for(int32_t reason) {
    switch (reason) {
    case CREAK_REASON_UTF8_INVALID: return "cat --strings-as-binary";
    case CREAK_REASON_FILE_REWRITTEN:
    case CREAK_REASON_FILE_MISSING: return "verify --forget";
    case CREAK_REASON_PAGE_INDEX_INVALID:
    case CREAK_REASON_STATISTICS_MISMATCH:
    case CREAK_REASON_BLOOM_FILTER_INVALID: return "cat --no-pruning";
    case CREAK_REASON_CHUNK_INVALID:
    case CREAK_REASON_CHUNK_OUT_OF_BOUNDS:
    case CREAK_REASON_CHUNK_OVERLAP:
    case CREAK_REASON_OFFSETS_SHIFTED:
    case CREAK_REASON_VALUE_COUNT_MISMATCH:
    case CREAK_REASON_ROW_COUNT_MISMATCH:
    case CREAK_REASON_PAGE_HEADER_INVALID:
    case CREAK_REASON_PAGE_OUT_OF_BOUNDS:
    case CREAK_REASON_CRC_MISMATCH:
    case CREAK_REASON_DECOMPRESSION_FAILED:
    case CREAK_REASON_DICTIONARY_MISSING:
    case CREAK_REASON_DICTIONARY_INDEX_INVALID:
    case CREAK_REASON_LEVELS_INVALID:
    case CREAK_REASON_VALUES_INVALID:
    case CREAK_REASON_BASELINE_MISMATCH:
    case CREAK_REASON_AUTHENTICATION_FAILED: return "cat --salvage";
    default: return NULL;
    }
}

void print_advice(output *out, const creak_error *error) {
    int32_t reason = creak_error_reason(error);
    if (creak_error_is(error, CREAK_CALLER_MISUSE) || reason == CREAK_REASON_LIMIT_EXCEEDED)
        return;
    const char *remedy = creak_error_advice(error) == creak_reason_advice(reason) ? flag_for(reason) : NULL;
    start_note(out);
    output_text(out, creak_error_advice(error));
    if (remedy)
        output_format(out, " See creak %s.", remedy);
    output_text(out, "\n");
}

static void print_loss(output *out, const creak_error *error) {
    int64_t first_row, rows;
    if (!creak_error_lost_rows(error, &first_row, &rows) || rows == 0)
        return;
    output_text(out, "  lost ");
    output_count(out, rows, "row");
    output_format(out, ": %" PRId64 " to %" PRId64 " of the file\n", first_row, first_row + rows - 1);
}

void print_findings(output *out, const creak_report *report, bool losses) {
    const creak_error *finding;
    for (int64_t i = 0; (finding = creak_report_error(report, i)); i++) {
        print_error(out, finding);
        if (losses)
            print_loss(out, finding);
    }
    for (int64_t i = 0; (finding = creak_report_warning(report, i)); i++)
        print_warning(out, finding);
    int64_t dropped = creak_report_count(report, CREAK_COUNT_FINDINGS_DROPPED);
    if (dropped > 0) {
        start_note(out);
        output_text(out, "The list leaves out ");
        output_count(out, dropped, "more finding");
        output_text(out, "; raise the cap with --max-findings.\n");
    }
}

creak_report *report_of_error(creak_error *error) {
    creak_report *report = creak_report_of_error(error);
    creak_error_free(error);
    return report;
}

/* The column that every error names, if they are all damage and have left no row; or NULL. */
static const char *only_damaged_column(const creak_report *report) {
    const char *column = creak_error_column(creak_report_error(report, 0));
    if (!column || !creak_report_file(report) || creak_report_rows(report) > 0 ||
        creak_report_count(report, CREAK_COUNT_FINDINGS_DROPPED) > 0)
        return NULL;
    const creak_error *error;
    for (int64_t i = 0; (error = creak_report_error(report, i)); i++)
        if (!creak_error_is(error, CREAK_READ_INVALID) || !creak_error_column(error) ||
            strcmp(creak_error_column(error), column) != 0)
            return NULL;
    return column;
}

/* The top-level column in which a leaf lies, unless that is the only one. */
static const char *column_to_leave_out(const creak_field *root, const char *leaf_path) {
    for (int32_t i = 0; creak_field_child_count(root) > 1 && i < creak_field_child_count(root); i++) {
        const char *path = creak_field_path(creak_field_child(root, i));
        size_t length = strlen(path);
        if (strncmp(path, leaf_path, length) == 0 && (leaf_path[length] == '.' || !leaf_path[length]))
            return path;
    }
    return NULL;
}

/* Damage puts the page before it in doubt, so another chunk may be flawed without an error of its own. */
void print_costly_column(output *out, const creak_scan *scan, int64_t index, const creak_report *report) {
    const char *leaf_path = only_damaged_column(report);
    creak_file *file = NULL;
    if (leaf_path)
        creak_error_free(creak_file_open(scan, index, &file));
    const creak_metadata *metadata = creak_file_metadata(file);
    int64_t flawed = creak_report_count(report, CREAK_COUNT_CHUNKS_NOT_READ) +
                     creak_report_count(report, CREAK_COUNT_CHUNKS_PARTLY_READ);
    const char *column = file && flawed == creak_metadata_row_groups(metadata)
                             ? column_to_leave_out(creak_metadata_schema(metadata), leaf_path)
                             : NULL;
    if (column) {
        start_note(out);
        output_text(out, "The damage in column '");
        output_escaped(out, bytes_of(column));
        output_text(out, "' costs every row. Leaving that column out keeps ");
        output_count(out, creak_metadata_rows(metadata), "row");
        output_text(out, ": see creak cat --salvage --exclude-columns.\n");
    }
    creak_file_free(file);
}
