/* The audit of one file together with its entry in a baseline. */
#ifndef CREAK_VERIFY_COMPARISON_H
#define CREAK_VERIFY_COMPARISON_H

#include "verify/one_file.h"

/* Before an entry: if the file was rewritten, it counts as new. */
enum { ACCEPTS_REWRITE = '~' };

/* As audit_one_file, if `entry` is NULL; it is empty for a file that is new to the baseline. Sets `*new_entry` to what
 * is to be saved for the file, which the caller frees, or to NULL if it keeps the entry that it has. */
creak_report *audit_and_compare(const file_audit *job, const char *entry, char **new_entry);

/* NULL without memory. */
creak_report *report_missing_file(const char *name, bool is_in_table);

#endif
