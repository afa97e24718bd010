/* Which files belong to a scan. docs/datasets.md has the rules. As with any call on a scan, the first error is kept. */
#ifndef CREAK_LISTING_H
#define CREAK_LISTING_H

#include <creak/scan.h>

CREAK_BEGIN_DECLS

/* Both apply to paths and URLs that are added afterwards. A file is left out if it matches any excluding pattern, or
 * if there are including patterns and it matches none. Patterns are written as in .gitignore. */
CREAK_API void creak_scan_include_files(creak_scan *scan, const char *pattern);
CREAK_API void creak_scan_exclude_files(creak_scan *scan, const char *pattern);

/* For code that lists a store of its own. Given all the names under `folder`, relative to it, sets `chosen` for those
 * that creak_scan_add_path would take; the caller then adds them, each named as the folder, a '/' and the name, and
 * the keys in their names below the folder become columns. With NULL for `folder`, each name is a separate source, and
 * only the include and exclude patterns apply. */
CREAK_API void creak_scan_choose_files(creak_scan *scan, const char *folder, const char *const *names, size_t count,
                                       bool *chosen);
/* The same, for a source with wildcards. `pattern` is the part of that source below `folder`. */
CREAK_API void creak_scan_choose_matches(creak_scan *scan, const char *folder, const char *pattern,
                                         const char *const *names, size_t count, bool *chosen);

/* A folder may lie inside a Delta, Iceberg or Hudi table, which a read refuses. Code that lists a store looks in each
 * folder above the source for every mark, such as "_delta_log/", and notes the first names that it finds under it. Each
 * is relative to `folder`, and so starts with the mark. The marks end with NULL, at once under CREAK_IGNORE_TABLE_LOG.
 */
CREAK_API const char *creak_scan_table_mark(const creak_scan *scan, int32_t index);
CREAK_API void creak_scan_note_table(creak_scan *scan, const char *folder, const char *name);

/* Of the files on disk that were added so far, leaves out those that were modified within `milliseconds` of now, since
 * they may still be being written. A baseline keeps their entries. */
CREAK_API void creak_scan_apply_min_age(creak_scan *scan, int64_t milliseconds);

/* Why a listing left something out. */
#define CREAK_SKIPPED_HIDDEN 0         /* its name starts with '.' or '_' */
#define CREAK_SKIPPED_BY_PATTERN 1     /* see above */
#define CREAK_SKIPPED_TABLE_METADATA 2 /* it is one of a Delta, Iceberg or Hudi table's own files */
#define CREAK_SKIPPED_TOO_NEW 3        /* see creak_scan_apply_min_age */

/* How many names were left out for that cause; a folder on disk that was not entered counts as one. CREAK_UNKNOWN for
 * a cause that this library does not have. */
CREAK_API int64_t creak_scan_skipped(const creak_scan *scan, int32_t cause);

CREAK_END_DECLS

#endif
