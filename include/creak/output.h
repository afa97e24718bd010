/* Output files, which are written atomically. Reports, baselines and repaired files are all written this way. */
#ifndef CREAK_OUTPUT_H
#define CREAK_OUTPUT_H

#include <creak/scan.h>

CREAK_BEGIN_DECLS

typedef struct creak_output creak_output;

/* Which existing file an output may replace. */
#define CREAK_REPLACE_NOTHING 0
#define CREAK_REPLACE_TEXT 1 /* only text, such as an earlier report: anything else may be a damaged Parquet file */
#define CREAK_REPLACE_ANY 2

/* Fails with `output-refused` if `path` and `other` lead to one file, by whatever links, or would once it is written.
 * Pipes and devices are never refused. */
CREAK_API CREAK_MUST_USE creak_error *creak_output_check(const char *path, const char *other);
/* Likewise for all that a scan reads: its files, key files, baseline and the file with its schema. Repairs and saved
 * baselines check this themselves. */
CREAK_API CREAK_MUST_USE creak_error *creak_output_check_scan(const char *path, const creak_scan *scan);

/* Starts a file, and changes nothing at `path` until the commit. Symbolic links are followed. A pipe, a device or an
 * open descriptor, such as /dev/stdout, is written to directly. Fails with `output-refused` or `write-failed`. */
CREAK_API CREAK_MUST_USE creak_error *creak_output_open(const char *path, int32_t replace, creak_output **out);
/* creak_output_check for an output that is open. */
CREAK_API CREAK_MUST_USE creak_error *creak_output_protect(creak_output *output, const char *source);
/* Not buffered. After a failure of this call or the one above, every later call fails in the same way. */
CREAK_API CREAK_MUST_USE creak_error *creak_output_write(creak_output *output, const void *bytes, size_t size);
/* Flushes the file to its disk, and gives it its name. Frees the output, also after a failure. */
CREAK_API CREAK_MUST_USE creak_error *creak_output_commit(creak_output *output);
/* Discards an output that was not committed. */
CREAK_API void creak_output_free(creak_output *output);

CREAK_END_DECLS

#endif
