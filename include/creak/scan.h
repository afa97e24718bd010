/* Scans: which files, columns and rows to read, and how. Readers and audits are built from one. */
#ifndef CREAK_SCAN_H
#define CREAK_SCAN_H

#include <creak/source.h>

CREAK_BEGIN_DECLS

/* Worker threads and reusable buffers, for any number of readers at once. Safe to share between threads. */
typedef struct creak_context creak_context;

/* `threads` counts the calling thread, so 1 spawns none; 0 means one for each core that the process may use. Threads
 * start on first use, and do not survive fork(). Fails with `bad-argument` or `out-of-memory`. */
CREAK_API CREAK_MUST_USE creak_error *creak_context_new(int32_t threads, creak_context **out);
/* Scans and readers that use the context keep it alive. */
CREAK_API void creak_context_free(creak_context *context);

/* Calls on a scan return no error: the first one is kept, and whatever is built from the scan fails with it. A reader
 * takes a copy, so the scan may be changed or freed afterwards. Several threads may build readers from one scan. */
typedef struct creak_scan creak_scan;

/* With NULL for `context`, each reader works on its caller's thread alone. Never NULL: if memory runs out, the scan's
 * error is `out-of-memory`. */
CREAK_API CREAK_MUST_USE creak_scan *creak_scan_new(creak_context *context);
CREAK_API void creak_scan_free(creak_scan *scan);
/* The error that is kept, or NULL. */
CREAK_API const creak_error *creak_scan_error(const creak_scan *scan);

/* Adds a file, or every file under a folder, which is listed now: sorted, recursive, and without names that start with
 * '_' or '.'. A path with '*', '?' or '[' is a pattern, unless a file has that exact name; see docs/datasets.md. A
 * reader opens each file shortly before it needs it. */
CREAK_API void creak_scan_add_path(creak_scan *scan, const char *path);
/* The bytes are not copied, and must outlive the scan and all that is built from it. Batches never point into them. */
CREAK_API void creak_scan_add_memory(creak_scan *scan, const char *name, const void *bytes, size_t size);
/* `*source` is copied. `name` is what messages call the file, and a metadata cache's key. */
CREAK_API void creak_scan_add_source(creak_scan *scan, const char *name, const creak_source *source, void *self);
/* The name of a file that was added, or NULL past the last. */
CREAK_API const char *creak_scan_file_name(const creak_scan *scan, int64_t index);

/* Adds an output column, and returns its index (CREAK_UNKNOWN once the scan has failed). If none is selected, all are
 * read. `path` is a column's name, or a dotted path into one, whose parts may be "double-quoted". As in SQL, "s.x" is
 * the column of x, null where s is; through a list or map it is a list of x. */
CREAK_API int32_t creak_scan_select(creak_scan *scan, const char *path);
/* Leaves a column, or a member of a struct, out of the output. A filter may still name it. */
CREAK_API void creak_scan_exclude_column(creak_scan *scan, const char *path);
/* Adds a row group to be read, in file order, from each file. If none is selected, all are read. */
CREAK_API void creak_scan_select_row_group(creak_scan *scan, int64_t row_group);
/* Keeps the row groups whose middle byte lies in the range, so that adjacent ranges which cover a file read each row
 * exactly once. A later call replaces the range. */
CREAK_API void creak_scan_select_split(creak_scan *scan, int64_t offset, int64_t length);

/* Options, with their defaults. Flags take 0 or 1. */
#define CREAK_CHECKSUMS 201         /* CREAK_CHECKSUMS_VERIFY */
#define CREAK_SALVAGE 202           /* 0; drops damaged rows, reports each loss, and gives the first error at close */
#define CREAK_PRUNING 203           /* 1; lets a filter trust statistics, page indexes and Bloom filters */
#define CREAK_SKIP 204              /* 0; rows to skip, counted across the chosen row groups before any filter */
#define CREAK_LIMIT 205             /* INT64_MAX; the most rows to deliver */
#define CREAK_BATCH_ROWS 206        /* 20000; the most rows in a batch, up to 2^30 */
#define CREAK_STRINGS 207           /* CREAK_STRINGS_OFFSETS; the Arrow layout of strings and binaries */
#define CREAK_STRINGS_AS_BINARY 208 /* 0; reads text as bytes, without checking that it is UTF-8 */
#define CREAK_INT96_NANOS 209       /* 0; always gives INT96 in nanoseconds, and fails on overflow */
#define CREAK_MAX_FOOTER_BYTES 210  /* 1 GiB; also bounds a page index and a Bloom filter */
#define CREAK_MAX_PAGE_BYTES 211    /* 2047 MiB, which is also the most */
#define CREAK_MAX_DEPTH 212         /* 200 names in a column's path, up to 255; also bounds the nesting of a Variant */
#define CREAK_MAX_MEMORY_BYTES 213  /* 8 GiB for all that a read holds; near it, fewer threads are used */
#define CREAK_MAX_FINDINGS 214      /* 1000 errors, and as many warnings, in a report */
#define CREAK_HIVE 215              /* CREAK_HIVE_BELOW_SOURCE; which folders named key=value give columns */
#define CREAK_UNION 216             /* 0; gives the columns of all files, whose footers are read at the start */
#define CREAK_BINARY_AS_STRINGS 217 /* 0; reads a BYTE_ARRAY without an annotation as text, which must be UTF-8 */
#define CREAK_TAIL 218 /* INT64_MAX; keeps the last N rows, after the skip and filter and before the limit */
#define CREAK_KEY_VALUE_METADATA 219 /* 0; puts the first file's key-value metadata, as stored, on the Arrow schema */
#define CREAK_ROW_GROUP_ROWS 220     /* 0 (unknown); the rows in a full row group, for a file without a footer */
#define CREAK_TRUST_VALUES 221     /* 0; keeps values that decode, although the rest of the file speaks against them */
#define CREAK_INT96_MICROS 222     /* 0; always gives INT96 in microseconds, and drops the digits below them */
#define CREAK_CALENDAR 223         /* CREAK_CALENDAR_AUTO; how dates before 1582 and timestamps before 1900 are read */
#define CREAK_ALLOW_PLAINTEXT 224  /* 0; with keys, also reads a file that is not encrypted */
#define CREAK_IGNORE_TABLE_LOG 225 /* 0; reads every file in the folder of a Delta, Iceberg or Hudi table */
#define CREAK_INFER_SCHEMA 226     /* 0; works out the schema of a file without a footer from its pages alone */

#define CREAK_CHECKSUMS_VERIFY 0  /* check each CRC that exists */
#define CREAK_CHECKSUMS_REQUIRE 1 /* also refuse a page without one */
#define CREAK_CHECKSUMS_OFF 2

#define CREAK_CALENDAR_AUTO 0   /* as the file's writer meant them, or `julian-calendar` if that cannot be told */
#define CREAK_CALENDAR_STORED 1 /* the stored numbers */
#define CREAK_CALENDAR_JULIAN 2 /* as Julian dates in UTC, unless the file says that they are Gregorian */

/* For CREAK_UNION: also of the files that the filter rules out by their names, so that no filter changes the schema. */
#define CREAK_ALL_FOOTERS 2

#define CREAK_HIVE_NONE 0
#define CREAK_HIVE_ALL 1          /* every folder in a file's name */
#define CREAK_HIVE_BELOW_SOURCE 2 /* those that the listing of a folder or a pattern found */

#define CREAK_STRINGS_OFFSETS 0
#define CREAK_STRINGS_VIEW 1
#define CREAK_STRINGS_DICTIONARY 2 /* 32-bit indices into the dictionary of the chunk, or else one of the batch */

/* An unknown option, or a value outside its range, is `bad-argument`. */
CREAK_API void creak_scan_set(creak_scan *scan, int32_t option, int64_t value);

/* While `*flag` is not 0, whatever was built from the scan fails with `interrupted` at its next read of a file, under
 * salvage too. Any thread or a signal handler may set it. It must outlive all that is built from the scan. */
CREAK_API void creak_scan_set_interrupt(creak_scan *scan, const volatile int *flag);

CREAK_END_DECLS

#endif
