/* Repair: write the intact rows of a damaged file to a new file, with correct metadata and a CRC on each
 * page. docs/repair.md says what is mended, and what is left out. */
#ifndef CREAK_REPAIR_H
#define CREAK_REPAIR_H

#include <creak/audit.h>

CREAK_BEGIN_DECLS

#define CREAK_REPAIR_FORCE 1        /* replace a file at `path`, unless it is the source */
#define CREAK_REPAIR_TRUST_VALUES 2 /* as the scan's option CREAK_TRUST_VALUES */

/* Repairs the scan's file, under its threads and limits. If the scan selects columns, which must be top-level ones,
 * only those are kept, in the file's order. Rows and filters that it selects are ignored.
 *
 * `progress` may be NULL. The rows of a file without a footer are not known at first, so use only the ratio of its two
 * numbers, which is the share of the work that is done.
 *
 * The source is never changed, and the output is written atomically. It is not written if the file is damaged and
 * no row can be saved.
 *
 * Whatever is wrong with the source is in `*report`, which the caller frees: its rows are the rows written, and its
 * errors are those that lost rows. If the call itself fails, there is no output and no report. It can fail with the
 * scan's error, misuse, `output-refused`, `write-failed` or `out-of-memory`.
 *
 * `path` is a folder if it is one already or ends in '/', or if the scan has a folder or several files. Each file that
 * does not verify is then repaired to its own relative path under it, and the report is the sum of their reports. If
 * the call fails, the files that were finished stay. */
CREAK_API CREAK_MUST_USE creak_error *creak_repair(const creak_scan *scan, const char *path, uint32_t flags,
                                                   creak_progress *progress, void *self, creak_report **report);

/* Of the repair of a folder: the report of each file that needed one, in the scan's order, and NULL past the last. The
 * caller frees it. */
CREAK_API CREAK_MUST_USE creak_report *creak_report_part(const creak_report *report, int64_t index);
/* The path that a repair wrote, or NULL. */
CREAK_API const char *creak_report_output(const creak_report *report);
/* The errors that a repair corrected, and NULL past the last. */
CREAK_API const creak_error *creak_report_mended(const creak_report *report, int64_t index);
/* The rows of the source that a repair left out, as ascending ranges; false past the last. Rows are numbered from 0 in
 * the file. Unlike the ranges of the errors, these do not overlap and are not capped. */
CREAK_API bool creak_report_lost_range(const creak_report *report, int64_t index, int64_t *first_row, int64_t *rows);

CREAK_END_DECLS

#endif
