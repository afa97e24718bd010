/* Audits: read everything in a file, continue after errors, and report each of them once. */
#ifndef CREAK_AUDIT_H
#define CREAK_AUDIT_H

#include <creak/report.h>
#include <creak/scan.h>

CREAK_BEGIN_DECLS

typedef struct creak_audit creak_audit;

/* Audits each of the scan's files on its own, under the scan's threads, limits and CREAK_CHECKSUMS. Columns, rows and
 * filters that the scan selects are ignored. Never NULL: a failure is kept for creak_audit_close. Changing the audit's
 * settings after the first creak_audit_next is `bad-argument`. */
CREAK_API CREAK_MUST_USE creak_audit *creak_audit_open(const creak_scan *scan);

/* Called on the thread that calls creak_audit_next, with how many of a file's rows are done. */
typedef void creak_progress(void *self, const char *file, int64_t rows_done, int64_t rows);
CREAK_API void creak_audit_set_progress(creak_audit *audit, creak_progress *progress, void *self);

/* Also checks that each file's schema matches that of the first file that opens, as in a read of all columns. */
CREAK_API void creak_audit_require_same_schema(creak_audit *audit);

/* Gives the next file's report, in the scan's order, while the workers audit later files. The caller frees the report.
 * Everything that is wrong with the file is in the report, including a failure to open it. NULL after the last file, or
 * when the audit itself has failed. */
CREAK_API CREAK_MUST_USE creak_report *creak_audit_next(creak_audit *audit);
/* Frees the audit, and returns its own failure: the scan's error, or a lack of memory. */
CREAK_API CREAK_MUST_USE creak_error *creak_audit_close(creak_audit *audit);

CREAK_END_DECLS

#endif
