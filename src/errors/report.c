#include "errors/report.h"

#include <creak/repair.h>
#include <stdlib.h>

creak_report *report_new(const char *file, int64_t max_findings) {
    creak_report *report = calloc(1, sizeof *report);
    if (!report)
        return NULL;
    report->references = 1;
    report->max_findings = max_findings;
    if (file && !(report->file = strdup(file))) {
        free(report);
        return NULL;
    }
    return report;
}

bool report_add(creak_report *report, error_list *findings, creak_error *finding) {
    if (findings == &report->errors)
        report->evidence |= error_evidence(finding);
    bool full = (int64_t)findings->count >= report->max_findings;
    if (!full && LIST_PUSH(findings, finding))
        return true;
    creak_error_free(finding);
    report->counts[CREAK_COUNT_FINDINGS_DROPPED]++;
    return full;
}

bool report_add_copies(creak_report *report, error_list *findings, const error_list *from) {
    bool is_added = true;
    for (size_t i = 0; is_added && i < from->count; i++)
        is_added = report_add(report, findings, creak_error_copy(from->items[i]));
    return is_added;
}

creak_report *creak_report_of_error(const creak_error *error) {
    creak_report *report = report_new(creak_error_file(error), 1);
    if (!report || !error || report_add(report, &report->errors, creak_error_copy(error)))
        return report;
    creak_report_free(report);
    return NULL;
}

static bool copy_findings(error_list *to, const error_list *from) {
    if (!LIST_RESERVE(to, from->count))
        return false;
    for (; to->count < from->count; to->count++)
        to->items[to->count] = creak_error_copy(from->items[to->count]);
    return true;
}

creak_report *report_copy(const creak_report *report) {
    creak_report *copy = report_new(report->file, report->max_findings);
    if (!copy || !copy_findings(&copy->errors, &report->errors) || !copy_findings(&copy->warnings, &report->warnings)) {
        creak_report_free(copy);
        return NULL;
    }
    copy->rows = report->rows;
    copy->evidence = report->evidence;
    memcpy(copy->counts, report->counts, sizeof copy->counts);
    return copy;
}

void error_list_clear(error_list *list) {
    for (size_t i = 0; i < list->count; i++)
        creak_error_free(list->items[i]);
    free(list->items);
    *list = (error_list){0};
}

void creak_report_free(creak_report *report) {
    if (!report || !count_release(&report->references))
        return;
    for (size_t i = 0; i < report->repair.parts.count; i++)
        creak_report_free(report->repair.parts.items[i]);
    free(report->repair.parts.items);
    error_list_clear(&report->errors);
    error_list_clear(&report->warnings);
    error_list_clear(&report->repair.mended);
    free(report->repair.lost.items);
    free(report->repair.output);
    free(report->picture);
    free(report->file);
    free(report);
}

const char *creak_report_picture(const creak_report *report) {
    return report ? report->picture : NULL;
}

const char *creak_report_file(const creak_report *report) {
    return report ? report->file : NULL;
}

int64_t creak_report_rows(const creak_report *report) {
    return report ? report->rows : 0;
}

int64_t creak_report_count(const creak_report *report, int32_t counter) {
    return report && counter >= 0 && counter < COUNTER_COUNT ? report->counts[counter] : CREAK_UNKNOWN;
}

static const creak_error *finding_at(const error_list *findings, int64_t index) {
    return index >= 0 && (size_t)index < findings->count ? findings->items[index] : NULL;
}

const creak_error *creak_report_error(const creak_report *report, int64_t index) {
    return report ? finding_at(&report->errors, index) : NULL;
}

const creak_error *creak_report_warning(const creak_report *report, int64_t index) {
    return report ? finding_at(&report->warnings, index) : NULL;
}

creak_report *creak_report_part(const creak_report *report, int64_t index) {
    if (!report || (uint64_t)index >= report->repair.parts.count)
        return NULL;
    count_retain(&report->repair.parts.items[index]->references);
    return report->repair.parts.items[index];
}
