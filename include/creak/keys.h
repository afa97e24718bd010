/* Keys for files under Parquet's modular encryption. */
#ifndef CREAK_KEYS_H
#define CREAK_KEYS_H

#include <creak/scan.h>

CREAK_BEGIN_DECLS

#define CREAK_MAX_KEY_SIZE 32

/* AES keys, and a way to ask for more. Fill it before it is first given to a scan: after that it cannot be changed, and
 * any number of scans and threads may share it. The keys are wiped when the last scan, reader and file lets go of it.
 */
typedef struct creak_keys creak_keys;

/* Fails with `bad-argument` or `out-of-memory`, as all of these may. */
CREAK_API CREAK_MUST_USE creak_error *creak_keys_new(creak_keys **out);
CREAK_API void creak_keys_free(creak_keys *keys);

/* Copies a key of 16, 24 or 32 bytes. `name` is the key's metadata as files store it, the dotted path of a column or of
 * a group above it, or "footer". A name cannot have two keys. */
CREAK_API CREAK_MUST_USE creak_error *creak_keys_add(creak_keys *keys, creak_bytes name, creak_bytes key);
/* Adds the keys of a file or pipe with lines "NAME = HEX". Blank lines and lines that start with '#' are ignored.
 * An error gives the number of the line, and none of its text. Also fails with `open-failed` and `read-failed`. */
CREAK_API CREAK_MUST_USE creak_error *creak_keys_add_file(creak_keys *keys, const char *path);

/* Looks up the key with this key metadata, writes it to `key`, and sets `*size` to 16, 24 or 32; or leaves it 0 if
 * there is none. It is called only for a key that a read needs and that was not added, by one thread at a time, and
 * once for each `metadata`, unless it returns a CREAK_IO error. An error that it returns reaches the caller with its
 * reason and text. */
typedef creak_error *creak_key_callback(void *self, creak_bytes metadata, uint8_t key[CREAK_MAX_KEY_SIZE],
                                        size_t *size);
/* `release` may be NULL. It is called with `self` when the keys are wiped, or at once if this call fails. */
CREAK_API CREAK_MUST_USE creak_error *creak_keys_set_callback(creak_keys *keys, creak_key_callback *callback,
                                                              void *self, void (*release)(void *self));

/* The AAD prefix for files that do not store theirs. A file that stores a different one is refused. */
CREAK_API CREAK_MUST_USE creak_error *creak_keys_set_aad_prefix(creak_keys *keys, creak_bytes prefix);

/* The scan takes a reference of its own. A file that was added open keeps the keys that it was opened with. */
CREAK_API void creak_scan_set_keys(creak_scan *scan, creak_keys *keys);

CREAK_END_DECLS

#endif
