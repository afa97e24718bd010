/* Finding the key that a footer or column needs. */
#ifndef CREAK_FORMAT_CRYPTO_KEYS_H
#define CREAK_FORMAT_CRYPTO_KEYS_H

#include "base/names.h"
#include "errors/error.h"
#include "format/crypto/aes.h"

/* Another reference, after which the keys can no longer be changed. NULL stays NULL. */
creak_keys *keys_share(creak_keys *keys);

/* Remembers a key file that was added, which no output may replace. False without memory. */
bool keys_note_file(creak_keys *keys, const char *path);

/* These take keys that are shared, or NULL, and what they give lives as long as the keys. */

name_list keys_files(const creak_keys *keys);
/* Whether there is no libcrypto to use them with. */
bool keys_lack_library(const creak_keys *keys);
/* NULL if no key was added under that name. */
const aes_key *keys_named(const creak_keys *keys, creak_bytes name);
/* The callback's answer, which is remembered. Leaves `*out` NULL if there is no callback, or it has no such key. */
creak_error *keys_ask(creak_keys *keys, creak_bytes metadata, const aes_key **out);
/* Its `data` is NULL if none was set. */
creak_bytes keys_aad_prefix(const creak_keys *keys);

#endif
