#include "totals.h"

#include <inttypes.h>
#include <stdlib.h>

static void count_file(file_counts *counts, const char *name, const char *advice, int64_t file) {
    file_count *each = counts->items, *end = each + counts->count;
    while (name && each < end && strcmp(each->name, name) != 0)
        each++;
    if (!name || each == counts->items + MOST_NAMES)
        return;
    if (each == end)
        counts->items[counts->count++] = (file_count){name, advice};
    each->files += each->last_file != file;
    each->last_file = file;
}

void totals_add(totals *sum, const creak_report *report) {
    int32_t verdict = creak_report_verdict(report);
    sum->files++;
    sum->verdicts[verdict]++;
    sum->rows += creak_report_rows(report);
    for (int32_t i = 0; i < COUNTERS; i++) {
        sum->counts[i] += creak_report_count(report, i);
        sum->counts_of_ok[i] += verdict == CREAK_VERDICT_OK ? creak_report_count(report, i) : 0;
    }
    const creak_error *finding;
    bool lists_worst = verdict == CREAK_VERDICT_OK;
    for (int64_t i = 0; (finding = creak_report_error(report, i)); i++) {
        count_file(&sum->errors, creak_reason_name(creak_error_reason(finding)), NULL, sum->files);
        /* A bug's advice does not hold for a file that has something worse. */
        if (creak_report_error_verdict(report, i) == verdict)
            count_file(&sum->bugs, creak_error_writer_bug(finding), creak_error_advice(finding), sum->files);
        sum->codes[creak_report_error_verdict(report, i)] |= 1U << creak_error_code(finding);
        lists_worst |= creak_report_error_verdict(report, i) == verdict;
    }
    if (!lists_worst) /* it is past --max-findings */
        sum->codes[verdict] |= 1U << (verdict == CREAK_VERDICT_NOT_VERIFIED ? CREAK_IO : CREAK_READ_INVALID);
    for (int64_t i = 0; (finding = creak_report_warning(report, i)); i++)
        count_file(&sum->warnings, creak_reason_name(creak_error_reason(finding)), NULL, sum->files);
    if (!sum->first_error_code)
        sum->first_error_code = creak_error_code(creak_report_error(report, 0));
    if (!sum->first_warning_code)
        sum->first_warning_code = creak_error_code(creak_report_warning(report, 0));
}

static int most_files_first(const void *left, const void *right) {
    const file_count *a = left, *b = right;
    return a->files != b->files ? (a->files < b->files) - (a->files > b->files) : strcmp(a->name, b->name);
}

void totals_finish(totals *sum, const creak_scan *scan) {
    for (int32_t cause = 0; scan && cause < SKIP_CAUSES; cause++)
        sum->skipped[cause] = creak_scan_skipped(scan, cause);
    file_counts *lists[] = {&sum->errors, &sum->warnings, &sum->bugs};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        qsort(lists[i]->items, lists[i]->count, sizeof(file_count), most_files_first);
}

int totals_status(const totals *sum, gate level, bool warnings_fail) {
    if (level == GATE_FIRST_ERROR)
        return sum->first_error_code ? sum->first_error_code : warnings_fail ? sum->first_warning_code : 0;
    uint32_t failing = sum->codes[CREAK_VERDICT_DAMAGED] | sum->codes[CREAK_VERDICT_NOT_VERIFIED];
    failing |= level >= GATE_SUSPECT ? sum->codes[CREAK_VERDICT_SUSPECT] : 0;
    failing |= level >= GATE_MISLEADING ? sum->codes[CREAK_VERDICT_MISLEADING] : 0;
    failing |= warnings_fail && sum->warnings.count ? 1U << CREAK_READ_INVALID : 0;
    static const int worst_first[] = {CREAK_READ_INVALID,   CREAK_SCHEMA_INCOMPATIBLE, CREAK_IO,
                                      CREAK_STALE_METADATA, CREAK_CALLER_MISUSE,       CREAK_UNSUPPORTED};
    for (size_t i = 0; i < COUNT_OF(worst_first); i++)
        if (failing & 1U << worst_first[i])
            return worst_first[i];
    return 0;
}

/* No name needs an escape. */
static void add_member(output *out, const char *name, int64_t value) {
    bool is_first = out->size && out->data[out->size - 1] == '{';
    output_format(out, "%s\"%s\": %" PRId64, is_first ? "" : ", ", name, value);
}

static void add_file_counts(output *out, const char *name, const file_counts *counts) {
    output_format(out, ", \"%s\": {", name);
    for (size_t i = 0; i < counts->count; i++)
        add_member(out, counts->items[i].name, counts->items[i].files);
    output_text(out, "}");
}

char *totals_json(const totals *sum, int status) {
    output out = {0};
    output_text(&out, "{");
    add_member(&out, "status", status);
    add_member(&out, "files", sum->files);
    add_member(&out, "rows", sum->rows);
    output_text(&out, ", \"verdicts\": {");
    for (int32_t verdict = 0; verdict < VERDICTS; verdict++)
        add_member(&out, creak_verdict_name(verdict), sum->verdicts[verdict]);
    output_text(&out, "}");
    add_file_counts(&out, "reasons", &sum->errors);
    add_file_counts(&out, "warning_reasons", &sum->warnings);
    add_file_counts(&out, "writer_bugs", &sum->bugs);
    output_text(&out, ", \"skipped\": {");
    add_member(&out, "hidden", sum->skipped[CREAK_SKIPPED_HIDDEN]);
    add_member(&out, "by_pattern", sum->skipped[CREAK_SKIPPED_BY_PATTERN]);
    add_member(&out, "table_metadata", sum->skipped[CREAK_SKIPPED_TABLE_METADATA]);
    output_text(&out, "}, \"coverage\": {");
    add_member(&out, "pages_verified", sum->counts[CREAK_COUNT_PAGES_VERIFIED]);
    add_member(&out, "pages_without_crc", sum->counts[CREAK_COUNT_PAGES_WITHOUT_CRC]);
    add_member(&out, "pages_authenticated", sum->counts[CREAK_COUNT_PAGES_AUTHENTICATED]);
    add_member(&out, "rows_lost", sum->counts[CREAK_COUNT_ROWS_LOST]);
    add_member(&out, "files_matching_baseline", sum->counts[CREAK_COUNT_FILES_MATCHING_BASELINE]);
    add_member(&out, "files_new_to_baseline", sum->counts[CREAK_COUNT_FILES_NEW_TO_BASELINE]);
    output_bytes(&out, "}}", sizeof "}}");
    if (!out.failure)
        return out.data;
    output_clear(&out);
    return NULL;
}
