/* From the errors of a file to its verdict. */
#include "errors/report.h"

enum {
    DAMAGE = 1 << 0,
    FALSE_CLAIM = 1 << 1, /* the values and a claim about them disagree */
    WRITER_BUG = 1 << 2,  /* a known bug of the writer explains the error, and it cost no row */
    UNREAD = 1 << 3,
    REWRITE = 1 << 4, /* the file is sound, and is not the one in the baseline */
};

uint32_t error_evidence(const creak_error *error) {
    int64_t lost_rows = 0;
    creak_error_lost_rows(error, NULL, &lost_rows);
    if (!creak_error_is(error, CREAK_READ_INVALID))
        return UNREAD;
    if (creak_error_reason(error) == CREAK_REASON_FILE_REWRITTEN)
        return REWRITE;
    if (creak_error_writer_bug(error) && lost_rows == 0)
        return WRITER_BUG;
    switch (creak_error_reason(error)) {
    case CREAK_REASON_STATISTICS_MISMATCH:
    case CREAK_REASON_PAGE_INDEX_INVALID:
    case CREAK_REASON_BLOOM_FILTER_INVALID:
    case CREAK_REASON_SORT_ORDER_MISMATCH:
    case CREAK_REASON_NULL_COUNT_MISMATCH:
    case CREAK_REASON_TOTAL_ROWS_MISMATCH: return FALSE_CLAIM;
    default: return DAMAGE;
    }
}

/* Writers give a CRC to all pages or to none, so it is enough to ask whether every page of the file passed a CRC. */
static int32_t verdict_from(const creak_report *report, uint32_t evidence) {
    const int64_t *counts = report->counts;
    bool crcs_vouch = !counts[CREAK_COUNT_PAGES_WITHOUT_CRC] && !counts[CREAK_COUNT_PAGES_UNCHECKED];
    if (evidence & DAMAGE || (evidence & WRITER_BUG && counts[CREAK_COUNT_FILES_NOT_READ]))
        return CREAK_VERDICT_DAMAGED;
    if (evidence & REWRITE || (evidence & FALSE_CLAIM && !crcs_vouch))
        return CREAK_VERDICT_SUSPECT;
    return evidence & UNREAD ? CREAK_VERDICT_NOT_VERIFIED : evidence ? CREAK_VERDICT_MISLEADING : CREAK_VERDICT_OK;
}

int32_t creak_report_verdict(const creak_report *report) {
    return report && report->is_audit ? verdict_from(report, report->evidence) : CREAK_UNKNOWN;
}

int32_t creak_report_error_verdict(const creak_report *report, int64_t index) {
    const creak_error *error = creak_report_error(report, index);
    return error && report->is_audit ? verdict_from(report, error_evidence(error)) : CREAK_UNKNOWN;
}

const char *creak_verdict_name(int32_t verdict) {
    static const char *const names[] = {"ok", "misleading", "not-verified", "suspect", "damaged"};
    return verdict >= 0 && (size_t)verdict < COUNT_OF(names) ? names[verdict] : NULL;
}
