/* Hashing the parts of a file where a fingerprint says that they lie. The hash is CRC-64/XZ, which ISA-L
 * computes several times as fast as the fastest audit reads. */
#ifndef CREAK_FILE_BASELINE_HASHING_H
#define CREAK_FILE_BASELINE_HASHING_H

#include "file/baseline/fingerprint.h"
#include "io/input.h"

/* The hash of some bytes and then `more`, given that of the former. That of no bytes is 0. */
uint64_t hash_continue(uint64_t hash, creak_bytes more);
/* The range lies in the file. */
creak_error *hash_of_range(const input *in, place where, int64_t start, int64_t size, uint64_t *out);

/* Of the file's last `layout->footer_size` bytes, or of all if it is shorter. */
creak_error *hash_of_footer(const input *in, const fingerprint *layout, uint64_t *out);
/* Of what is neither chunk nor footer. The file has the layout's size. */
creak_error *hash_of_rest(const input *in, const fingerprint *layout, uint64_t *out);

/* Hashes chunks from the bytes that something else reads, so that an audit reads and fetches each byte once. */
typedef struct chunk_hasher chunk_hasher;

/* Observes the reads of `in` until it is freed, and borrows both arguments. NULL without memory. */
chunk_hasher *chunk_hasher_new(input *in, const fingerprint *layout);
void chunk_hasher_free(chunk_hasher *hasher);
/* The hash of the layout's chunk `index`, which lies in the file. It reads whatever has not been read in order, and
 * then sets `*has_read`. No other thread reads any more. */
creak_error *chunk_hasher_finish(chunk_hasher *hasher, size_t index, uint64_t *out, bool *has_read);

#endif
