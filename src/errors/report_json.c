/* A report as JSON. Field names are part of the API. */
#include "base/text.h"
#include "base/utf8.h"
#include "errors/report.h"

#include <stdlib.h>

const char *const counter_names[COUNTER_COUNT] = {
    [CREAK_COUNT_PAGES_VERIFIED] = "pages_verified",
    [CREAK_COUNT_PAGES_WITHOUT_CRC] = "pages_without_crc",
    [CREAK_COUNT_PAGES_UNCHECKED] = "pages_unchecked",
    [CREAK_COUNT_PAGES_SKIPPED] = "pages_skipped",
    [CREAK_COUNT_CHUNKS_NOT_READ] = "chunks_not_read",
    [CREAK_COUNT_CHUNKS_PARTLY_READ] = "chunks_partly_read",
    [CREAK_COUNT_FILES_NOT_READ] = "files_not_read",
    [CREAK_COUNT_ROW_GROUPS_PRUNED] = "row_groups_pruned",
    [CREAK_COUNT_ROWS_PRUNED] = "rows_pruned",
    [CREAK_COUNT_ROWS_LOST] = "rows_lost",
    [CREAK_COUNT_FINDINGS_DROPPED] = "findings_dropped",
    [CREAK_COUNT_REQUESTS] = "requests",
    [CREAK_COUNT_BYTES_FETCHED] = "bytes_fetched",
    [CREAK_COUNT_STATISTICS_CHECKED] = "statistics_checked",
    [CREAK_COUNT_PAGE_INDEXES_CHECKED] = "page_indexes_checked",
    [CREAK_COUNT_BLOOM_FILTERS_CHECKED] = "bloom_filters_checked",
    [CREAK_COUNT_SORT_ORDERS_CHECKED] = "sort_orders_checked",
    [CREAK_COUNT_FILES_MATCHING_BASELINE] = "files_matching_baseline",
    [CREAK_COUNT_FILES_NEW_TO_BASELINE] = "files_new_to_baseline",
    [CREAK_COUNT_FILES_PRUNED] = "files_pruned",
    [CREAK_COUNT_PAGES_AUTHENTICATED] = "pages_authenticated",
    [CREAK_COUNT_FOOTERS_AUTHENTICATED] = "footers_authenticated",
    [CREAK_COUNT_FILE_BYTES] = "file_bytes",
    [CREAK_COUNT_FILES_MOVED] = "files_moved",
    [CREAK_COUNT_GEO_BOUNDS_UNCHECKED] = "geo_bounds_unchecked",
    [CREAK_COUNT_FILES_LEFT_ALONE] = "files_left_alone",
};

/* `before` is the punctuation and name that lead up to the value. */
static void add_string(text *out, const char *before, const char *value) {
    text_add(out, before);
    if (value)
        text_add_json(out, bytes_of_text(value));
    else
        text_add(out, "null");
}

/* JSON cannot hold a name that is not UTF-8. It is escaped as in messages, and its bytes follow in hex. */
void text_add_file(text *out, const char *before, const char *name) {
    if (!name || utf8_valid_prefix(bytes_of_text(name)) == strlen(name)) {
        add_string(out, before, name);
        return;
    }
    char *escaped = creak_escape(bytes_of_text(name));
    out->failed |= !escaped;
    add_string(out, before, escaped);
    free(escaped);
    text_add(out, ", \"file_hex\": \"");
    for (; *name; name++)
        text_format(out, "%02x", (uint8_t)*name);
    text_add(out, "\"");
}

static void add_number(text *out, const char *before, int64_t value) {
    text_add(out, before);
    if (value == CREAK_UNKNOWN)
        text_add(out, "null");
    else
        text_format(out, "%" PRId64, value);
}

static void add_particulars(text *out, const creak_error *error) {
    int64_t offset;
    int32_t bit;
    if (creak_error_flipped(error, &offset, &bit))
        text_format(out, ", \"flipped\": {\"offset\": %" PRId64 ", \"bit\": %" PRId32 "}", offset, bit);
    else
        text_add(out, ", \"flipped\": null");

    int64_t first_row, rows;
    if (creak_error_lost_rows(error, &first_row, &rows))
        text_format(out, ", \"lost\": {\"first_row\": %" PRId64 ", \"rows\": %" PRId64 "}", first_row, rows);
    else
        text_add(out, ", \"lost\": null");

    const char *expected, *found;
    if (creak_error_identities(error, &expected, &found)) {
        add_string(out, ", \"identities\": {\"expected\": ", expected);
        add_string(out, ", \"found\": ", found);
        text_add(out, "}");
    } else {
        text_add(out, ", \"identities\": null");
    }
}

static void add_message(text *out, const creak_error *error) {
    text_add(out, ", \"options\": [");
    const char *option;
    for (int32_t i = 0; creak_error_hint(error, i, &option, NULL); i++)
        add_string(out, i ? ", " : "", option);
    char *message = error_message_with_flags(error);
    out->failed |= !message;
    add_string(out, "], \"message\": ", message);
    free(message);
}

void text_add_finding(text *out, const creak_error *error) {
    place where = error_place(error);
    add_string(out, "{\"code\": ", creak_code_name(creak_error_code(error)));
    add_string(out, ", \"reason\": ", creak_reason_name(creak_error_reason(error)));
    text_add(out, creak_error_retryable(error) ? ", \"retryable\": true" : ", \"retryable\": false");
    add_message(out, error);
    text_add_file(out, ", \"file\": ", where.file);
    add_number(out, ", \"row_group\": ", where.row_group);
    add_string(out, ", \"column\": ", where.column);
    if (where.page == CREAK_DICTIONARY_PAGE)
        add_string(out, ", \"page\": ", "dictionary");
    else
        add_number(out, ", \"page\": ", where.page);
    add_number(out, ", \"offset\": ", where.offset);
    add_particulars(out, error);
    add_string(out, ", \"writer_bug\": ", creak_error_writer_bug(error));
    add_number(out, ", \"row\": ", creak_error_row(error));
    add_number(out, ", \"errno\": ", creak_error_errno(error) ? creak_error_errno(error) : CREAK_UNKNOWN);
    text_add(out, "}");
}

void text_add_findings(text *out, const char *name, const error_list *findings) {
    text_format(out, ", \"%s\": [", name);
    for (size_t i = 0; i < findings->count; i++) {
        text_add(out, i ? ", " : "");
        text_add_finding(out, findings->items[i]);
    }
    text_add(out, "]");
}

static void add_report(text *out, const creak_report *report);

static void add_repair(text *out, const repair_outcome *repair) {
    add_string(out, ", \"output\": ", repair->output);
    text_add_findings(out, "mended", &repair->mended);
    text_add(out, ", \"lost\": [");
    for (size_t i = 0; i < repair->lost.count; i++) {
        row_range lost = repair->lost.items[i];
        text_format(out, "%s{\"first_row\": %" PRId64 ", \"rows\": %" PRId64 "}", i ? ", " : "", lost.start,
                    lost.end - lost.start);
    }
    text_add(out, repair->is_of_folder ? "], \"files\": [" : "");
    for (size_t i = 0; i < repair->parts.count; i++) {
        text_add(out, i ? ", " : "");
        add_report(out, repair->parts.items[i]);
    }
    text_add(out, "]");
}

static void add_report(text *out, const creak_report *report) {
    text_add_file(out, "{\"file\": ", report->file);
    add_number(out, ", \"rows\": ", report->rows);
    if (report->is_audit)
        add_string(out, ", \"verdict\": ", creak_verdict_name(creak_report_verdict(report)));
    if (report->repair.is_repair)
        add_repair(out, &report->repair);
    text_add_findings(out, "errors", &report->errors);
    text_add_findings(out, "warnings", &report->warnings);
    text_add(out, ", \"coverage\": {");
    for (size_t i = 0; i < COUNTER_COUNT; i++)
        text_format(out, "%s\"%s\": %" PRId64, i ? ", " : "", counter_names[i], report->counts[i]);
    text_add(out, "}}");
}

char *creak_report_json(const creak_report *report) {
    text out = {0};
    if (report)
        add_report(&out, report);
    return report ? text_finish(&out) : NULL;
}
