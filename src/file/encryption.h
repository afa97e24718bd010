/* Opening an encrypted file's footer and chunks: which key each needs, and whether a failure is the key's or the
 * file's.
 *
 * A key is proven by a module that authenticates under it. The footer or a chunk's own metadata comes first, so by the
 * time that a page or an index fails, the key is known to be right. Where that first module fails, a few others are
 * tried before the key is blamed. */
#ifndef CREAK_FILE_ENCRYPTION_H
#define CREAK_FILE_ENCRYPTION_H

#include "file/chunk.h"

/* For a file that ends in PARE, whose `metadata->footer` has been read: replaces that by its plain bytes, and fills in
 * `metadata->encryption`. */
creak_error *footer_decrypt(const input *in, creak_keys *keys, creak_metadata *metadata);
/* Fills in `metadata->encryption` if a parsed footer is in plaintext and signed. */
void footer_note_signature(creak_metadata *metadata);

/* Whoever gives keys expects each file to prove itself by them. */
static inline bool accepts_plaintext(const creak_keys *keys, const options *with) {
    return !keys || with->allows_plaintext;
}

/* For a file that has just got its footer, and is encrypted or has keys. Checks a plaintext footer's signature, and
 * makes a reader that was supplied with a decrypted footer show that it has the key. */
creak_error *file_authenticate(creak_file *file);
/* NULL unless the footer has a signature that could not be checked. */
creak_error *unchecked_signature_warning(const creak_file *file);

/* For a chunk that is encrypted: finds its key, sets its `cipher`, and puts its decrypted metadata in place. */
creak_error *chunk_decrypt(chunk *parsed);

#endif
