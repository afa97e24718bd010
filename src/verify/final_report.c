#include "verify/final_report.h"

static bool take_read_errors(finding_collector *collector, creak_report *report) {
    bool kept = true;
    for (size_t i = 0; i < report->errors.count; i++) {
        creak_error *error = report->errors.items[i];
        kept &= findings_push(&collector->errors, (finding){error, error_place(error).leaf, 0});
    }
    report->errors.count = 0;
    return kept;
}

static bool hand_over(finding_list *from, creak_report *report, error_list *to) {
    bool kept = true;
    for (size_t i = 0; i < from->kept.count; i++) {
        finding found = from->kept.items[i];
        if (found.error && found.repeats)
            found.error = error_with_more(found.error, "; likewise in %" PRId64 " more place%s", found.repeats,
                                          found.repeats == 1 ? "" : "s");
        kept &= creak_error_reason(found.error) != CREAK_REASON_OUT_OF_MEMORY;
        kept &= !found.error || report_add(report, to, found.error);
    }
    from->kept.count = 0;
    report->counts[CREAK_COUNT_FINDINGS_DROPPED] += from->dropped;
    return kept;
}

static bool write_warnings(finding_collector *collector, creak_report *report) {
    /* A read warns of what its own options lose, which is nothing against the file. */
    error_list_clear(&report->warnings);
    bool kept = true;
    for (size_t i = 0; i < WARNING_KINDS; i++) {
        kept &= !collector->warnings[i].error || findings_push(&collector->gaps, collector->warnings[i]);
        collector->warnings[i].error = NULL;
    }
    findings_sort(&collector->gaps);
    return hand_over(&collector->gaps, report, &report->warnings) && kept;
}

bool final_report_write(finding_collector *collector, creak_report *report) {
    bool is_capped = report->counts[CREAK_COUNT_FINDINGS_DROPPED] > 0;
    for (size_t i = 0; i < COUNTER_COUNT; i++)
        report->counts[i] += collector->counts[i];
    report->evidence |= collector->evidence;
    if (collector->out_of_memory || !take_read_errors(collector, report))
        return false;
    findings_sort(&collector->errors);
    return drop_consequences(collector->file->metadata, collector->errors.kept.items, collector->errors.kept.count,
                             is_capped) &&
           hand_over(&collector->errors, report, &report->errors) && write_warnings(collector, report);
}
