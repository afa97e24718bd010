/* Baselines: stored hashes of a lake's files, which give checksums to files that have none. docs/verify.md says how to
 * use them, and has the format. A scan or an audit keeps its first error. */
#ifndef CREAK_BASELINE_H
#define CREAK_BASELINE_H

#include <creak/audit.h>

CREAK_BEGIN_DECLS

/* Compares the files that the scan opens with the baseline at `path`. Call it after the files are added, since their
 * names show where the lake is now. A chunk that has changed is `baseline-mismatch`, and salvage loses its rows. An
 * audit also ends with a report for each file that is gone from a listed folder. A failure is kept in the scan:
 * `baseline-invalid`, `version-unsupported` or a CREAK_IO error. */
CREAK_API void creak_scan_set_baseline(creak_scan *scan, const char *path);

/* Saves a baseline when the audit is closed, if it has given all its reports. A file that has changed, is gone, is
 * damaged or was not audited keeps the entry that it had, and so does one that has moved. If the scan has no baseline
 * and there is one at `path`, the files are compared with that. What another audit has saved there meanwhile is kept.
 * The audit fails as above, or with `output-refused` or `write-failed`. */
CREAK_API void creak_audit_save_baseline(creak_audit *audit, const char *path);
/* Accepts a deliberate change or removal. A pattern, written as for creak_scan_exclude_files, forgets the entries of
 * files that are gone or rewritten. Any other entry is forgotten only by its full name, as the baseline or the scan has
 * it. Such files count as new, and are not reported as missing. */
CREAK_API void creak_audit_forget(creak_audit *audit, const char *pattern);
/* Forgets every entry whose file is not in the scan: for a scan of the files that a table lists as live. So that names
 * start at the table's folder, give that to creak_scan_choose_files, with no names, before the baseline is set. */
CREAK_API void creak_audit_forget_others(creak_audit *audit);

/* The next two functions spread an audit over several machines; call them before any creak_audit_next. An entry is one
 * file's line in the baseline, or "" if it has none. The caller sends entries between machines, and frees them with
 * free(). */

/* Skips the next file, and returns its entry in the baseline. `new_entry` is saved for the file; if it is empty, the
 * old entry is kept. If `new_entry` shows that the file has moved, the result is the entry of its former name, and
 * the file is to be compared with that. NULL after the last file, or when the audit has failed. */
CREAK_API CREAK_MUST_USE char *creak_audit_skip(creak_audit *audit, const char *new_entry);
/* As creak_audit_next, but compares the file with `entry`, and sets `*new_entry` unless the result is NULL. */
CREAK_API CREAK_MUST_USE creak_report *creak_audit_next_with(creak_audit *audit, const char *entry, char **new_entry);

CREAK_END_DECLS

#endif
