/* Audits: read everything in a file, carry on past faults, and report each of them once. */
#ifndef CREAK_AUDIT_H
#define CREAK_AUDIT_H

#include <creak/report.h>
#include <creak/scan.h>

CREAK_BEGIN_DECLS

typedef struct creak_audit creak_audit;

/* Audits each of the scan's files on its own, under the scan's threads, limits and CREAK_CHECKSUMS. Columns, rows and
 * filters that the scan selects are ignored. Never NULL: a failure is kept for creak_audit_close. Settings of the audit
 * come before the first creak_audit_next; later they are `bad-argument`. */
CREAK_API CREAK_MUST_USE creak_audit *creak_audit_open(const creak_scan *scan);

/* Told, on the thread that calls creak_audit_next, how many of a file's rows are done. */
typedef void creak_progress(void *self, const char *file, int64_t rows_done, int64_t rows);
CREAK_API void creak_audit_set_progress(creak_audit *audit, creak_progress *progress, void *self);

/* Each file must also agree with the schema of the first that opens, as in a read of all columns. */
CREAK_API void creak_audit_require_same_schema(creak_audit *audit);

/* Gives the next file's report, in the scan's order, while the workers audit later files. The caller frees the report.
 * Whatever is wrong with the file is in the report, a failure to
 * open it too. NULL after the last file, or when the audit itself has failed. */
CREAK_API CREAK_MUST_USE creak_report *creak_audit_next(creak_audit *audit);
/* Frees the audit, and returns its own failure: the scan's error, or a lack of memory. */
CREAK_API CREAK_MUST_USE creak_error *creak_audit_close(creak_audit *audit);

CREAK_END_DECLS

#endif
