#include "repair/outcome.h"

#include "errors/reasons.h"

static bool add(creak_report *report, error_list *list, const creak_error *finding) {
    return creak_error_reason(finding) != CREAK_REASON_OUT_OF_MEMORY &&
           report_add(report, list, creak_error_copy(finding));
}

bool outcome_take(creak_report *report, error_list *list, error_list *findings) {
    bool is_added = true;
    for (size_t i = 0; i < findings->count; i++)
        is_added &= add(report, list, findings->items[i]);
    error_list_clear(findings);
    return is_added;
}

/* A fault without rows of its own may still be the cause of those that are lost around it. */
static bool costs_rows(const examination *exam, const creak_error *finding) {
    int64_t rows = 0;
    creak_error_lost_rows(finding, NULL, &rows);
    const found_group *group = examined_group(exam, finding);
    const creak_metadata *metadata = exam->job->file->metadata;
    bool may_hide_rows = group && group->rows == 0 && metadata->rows != metadata->stored.num_rows;
    return rows > 0 || !group ||
           ((group->lost.count || may_hide_rows) && !reason_is_false_claim(creak_error_reason(finding)));
}

/* Each audit repeats what is wrong with the file as a whole. */
static bool is_news(const examination *exam, const creak_error *finding) {
    int64_t rows = 0;
    creak_error_lost_rows(finding, NULL, &rows);
    return creak_error_row_group(finding) == CREAK_UNKNOWN ? exam->first_group == 0
                                                           : rows > 0 || examined_group(exam, finding);
}

static bool add_findings(creak_report *report, const examination *exam) {
    const error_list *findings = &exam->report->errors;
    bool is_added = true;
    for (size_t i = 0; i < findings->count; i++) {
        const creak_error *finding = findings->items[i];
        error_list *list = costs_rows(exam, finding) ? &report->errors
                           : creak_error_is(finding, CREAK_READ_INVALID)
                               ? &report->repair.mended
                               : &report->warnings; /* an index or a filter that could not be read */
        is_added &= !is_news(exam, finding) || add(report, list, finding);
    }
    return is_added;
}

static void add_coverage(creak_report *report, const creak_report *audit, const examination *exam) {
    static const int32_t sums[] = {
        CREAK_COUNT_PAGES_VERIFIED,        CREAK_COUNT_PAGES_WITHOUT_CRC,   CREAK_COUNT_PAGES_SKIPPED,
        CREAK_COUNT_CHUNKS_PARTLY_READ,    CREAK_COUNT_STATISTICS_CHECKED,  CREAK_COUNT_PAGE_INDEXES_CHECKED,
        CREAK_COUNT_BLOOM_FILTERS_CHECKED, CREAK_COUNT_SORT_ORDERS_CHECKED,
    };
    for (size_t i = 0; i < COUNT_OF(sums); i++)
        report->counts[sums[i]] += audit->counts[sums[i]];
    /* An audit of some row groups counts the chunks of all others as not read. */
    report->counts[CREAK_COUNT_CHUNKS_NOT_READ] -=
        exam->job->file->metadata->chunk_count - audit->counts[CREAK_COUNT_CHUNKS_NOT_READ];
}

bool outcome_add(creak_report *report, const examination *exam) {
    add_coverage(report, exam->report, exam);
    bool is_added = add_findings(report, exam);
    for (const found_group *group = exam->groups; group < exam->groups + exam->group_count; group++) {
        for (size_t i = 0; i < group->lost.count; i++) {
            row_range lost = group->lost.items[i];
            report->counts[CREAK_COUNT_ROWS_LOST] += lost.end - lost.start;
            is_added &= ranges_add(&report->repair.lost, group->first_row + lost.start, group->first_row + lost.end);
        }
    }
    return is_added;
}

const char *creak_report_output(const creak_report *report) {
    return report ? report->repair.output : NULL;
}

const creak_error *creak_report_mended(const creak_report *report, int64_t index) {
    return report && (uint64_t)index < report->repair.mended.count ? report->repair.mended.items[index] : NULL;
}

bool creak_report_lost_range(const creak_report *report, int64_t index, int64_t *first_row, int64_t *rows) {
    if (!report || (uint64_t)index >= report->repair.lost.count)
        return false;
    row_range lost = report->repair.lost.items[index];
    if (first_row)
        *first_row = lost.start;
    if (rows)
        *rows = lost.end - lost.start;
    return true;
}
