/* Summaries: the sum of an audit's reports, the status that follows from it, and its forms for people and programs.
 * docs/verify.md describes them. */
#ifndef CREAK_SUMMARY_H
#define CREAK_SUMMARY_H

#include <creak/report.h>

CREAK_BEGIN_DECLS

typedef struct creak_summary creak_summary;

/* A file fails if its verdict is this bad or worse, or if part of it could not be read. */
#define CREAK_FAIL_ON_DAMAGED 0
#define CREAK_FAIL_ON_SUSPECT 1
#define CREAK_FAIL_ON_MISLEADING 2 /* any error; the tool's default */
#define CREAK_FAIL_ON_WARNING 3    /* any error or warning */

/* `max_listed` is the most files that the JSON names. NULL if out of memory, or for an unknown `fail_on`. */
CREAK_API CREAK_MUST_USE creak_summary *creak_summary_new(int32_t fail_on, int64_t max_listed);
CREAK_API void creak_summary_free(creak_summary *summary);

/* Borrows the report, and ignores one that is not an audit's. */
CREAK_API void creak_summary_add(creak_summary *summary, const creak_report *report);

/* An audit's report as plain data, for one that comes from another process or that a binding has added to. Each member
 * is what the getter of that name gives, so it may be NULL or CREAK_UNKNOWN where that may. */
typedef struct creak_finding {
    int32_t code, verdict;
    const char *reason, *message, *advice, *writer_bug;
    int64_t first_lost_row, lost_rows;
} creak_finding;

typedef struct creak_result {
    const char *file;
    int32_t verdict;
    int64_t rows;
    const int64_t *counts; /* by CREAK_COUNT_ constant */
    const creak_finding *errors, *warnings;
    size_t counter_count, error_count, warning_count;
    const char *picture; /* goes into the page as it is */
} creak_result;

/* As creak_summary_add, except that the file's `error` in the JSON is null. */
CREAK_API void creak_summary_add_result(creak_summary *summary, const creak_result *result);

/* What no report says: creak_scan_skipped for each cause; when the audit began, in seconds since 1970, and how long it
 * took; and the error that it ended with, which is borrowed and may be NULL. */
CREAK_API void creak_summary_set_skipped(creak_summary *summary, int32_t cause, int64_t count);
CREAK_API void creak_summary_set_time(creak_summary *summary, int64_t started, int64_t milliseconds);
CREAK_API void creak_summary_set_failure(creak_summary *summary, const creak_error *failure);

/* The exit status of `creak verify`, which does not depend on the order of the files. It is 0 if the audit passes. */
CREAK_API int32_t creak_summary_status(const creak_summary *summary);

#define CREAK_SUMMARY_TEXT 0          /* what `creak verify` prints last */
#define CREAK_SUMMARY_COLOURED_TEXT 1 /* the same for a terminal */
#define CREAK_SUMMARY_JSON 2          /* one line; like the next two, it has no newline at its end */
#define CREAK_SUMMARY_JUNIT 3         /* XML, with a test case for each file */
#define CREAK_SUMMARY_HTML 4          /* one page of at most 4 MB, which needs no network and has no script */

/* The caller frees it with free(). NULL if memory ran out at any point, or for an unknown format. */
CREAK_API CREAK_MUST_USE char *creak_summary_format(const creak_summary *summary, int32_t format);

CREAK_END_DECLS

#endif
