/* From the errors of a file to its verdict. */
#include "errors/reasons.h"
#include "errors/report.h"

enum {
    DAMAGE = 1 << 0,
    COSTLY_CLAIM = 1 << 1, /* the values and a claim about them disagree, and the judge does not believe the values */
    FREE_CLAIM = 1 << 2,   /* it does, or a known bug of the writer explains the error; no row is lost */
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
    bool is_claim = reason_is_false_claim(creak_error_reason(error));
    if (lost_rows > 0)
        return is_claim ? COSTLY_CLAIM : DAMAGE;
    return is_claim || creak_error_writer_bug(error) ? FREE_CLAIM : DAMAGE;
}

static int32_t verdict_from(const creak_report *report, uint32_t evidence) {
    if (evidence & DAMAGE || (evidence & FREE_CLAIM && report->counts[CREAK_COUNT_FILES_NOT_READ]))
        return CREAK_VERDICT_DAMAGED;
    if (evidence & (COSTLY_CLAIM | REWRITE))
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
