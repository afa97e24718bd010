/* Baselines: stored hashes of a lake's files, which give checksums to files that have none. docs/lakes.md says how to
 * use them, and docs/baseline.md has the format. A scan or an audit keeps its first error. */
#ifndef CREAK_BASELINE_H
#define CREAK_BASELINE_H

#include <creak/audit.h>

CREAK_BEGIN_DECLS

/* Compares the files that the scan opens with the baseline at `path`. Call it after the files are added, since their
 * names show where the lake now lies. A chunk that has changed is `baseline-mismatch`, and salvage loses its rows. An
 * audit also ends with a report for each file that is gone from a listed folder. The scan fails with
 * `baseline-invalid`, `version-unsupported` or a CREAK_IO error. */
CREAK_API void creak_scan_set_baseline(creak_scan *scan, const char *path);

/* Saves a baseline when the audit is closed, if it has given all its reports. A file that has changed, is gone, is
 * damaged or was not audited keeps the entry that it had. If the scan has no baseline and there is one at `path`, the
 * files are compared with that. The audit fails as above, or with `output-refused` or `write-failed`. */
CREAK_API void creak_audit_save_baseline(creak_audit *audit, const char *path);
/* Disregards the entries whose names match `pattern`, as creak_scan_exclude_files takes it. Such files count as new,
 * and are not missed. It is how a change or a removal that was meant is accepted. */
CREAK_API void creak_audit_forget(creak_audit *audit, const char *pattern);

/* These two spread an audit over machines, and come before any creak_audit_next. An entry is a line of text that the
 * caller carries and frees with free(); it is empty for a file that has none. */

/* Passes over the next file, and gives its entry in the baseline. `new_entry` is what is saved for the file; if that is
 * empty, it keeps the old. NULL after the last file, or when the audit has failed. */
CREAK_API CREAK_MUST_USE char *creak_audit_skip(creak_audit *audit, const char *new_entry);
/* As creak_audit_next, but compares the file with `entry`, and sets `*new_entry` unless the result is NULL. */
CREAK_API CREAK_MUST_USE creak_report *creak_audit_next_with(creak_audit *audit, const char *entry, char **new_entry);

CREAK_END_DECLS

#endif
