/* Comparing a file with its fingerprint in a baseline. */
#ifndef CREAK_FILE_CHANGES_H
#define CREAK_FILE_CHANGES_H

#include "file/baseline/baseline.h"
#include "file/baseline/fingerprint.h"
#include "file/chunk.h"

/* Where the file's parts lie, with the hashes of all but its chunks. `metadata` is NULL if the footer cannot be read.
 * The result borrows from both arguments, and is to be cleared in any case. */
creak_error *fingerprint_begin(const input *in, const creak_metadata *metadata, fingerprint *out);

/* What has changed outside the chunks. */
typedef struct outer_change {
    creak_error *mismatch; /* the `baseline-mismatch`, or NULL; the caller frees it */
    bool has_own_footer;   /* and not one that was rebuilt; only known after a mismatch */
    bool may_be_rewrite;   /* the file has a footer, and both that and its modification time are new */
} outer_change;

/* Fails only with a CREAK_IO error. `metadata` may be NULL. */
creak_error *compare_outside_chunks(const fingerprint *expected, const input *in, const creak_metadata *metadata,
                                    outer_change *out);

/* Errors and warnings, worded. */
creak_error *chunk_changed(const fingerprint *expected, const hashed_chunk *part, const input *in);
creak_error *file_rewritten(const fingerprint *expected, const input *in, int64_t rows);

/* For a read: compares a file that was just opened with the baseline of its `limits`, if any, and sets its `expected`,
 * `change` and `baseline_warning`. Fails if the schema has changed, since no value could then be trusted. */
creak_error *file_compare_with_baseline(creak_file *file);
/* Reads the chunk through, if its file has an `expected`, and fails unless it is as it was. */
creak_error *chunk_compare_with_baseline(const chunk *parsed);

#endif
