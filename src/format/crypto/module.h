/* From modules to plain bytes. A module is a part of a file that is encrypted on its own (Encryption.md, 5.1):
 *
 *     GCM   | length: 4 | nonce: 12 | ciphertext | tag: 16 |
 *     CTR   | length: 4 | nonce: 12 | ciphertext |               only pages, under AES_GCM_CTR_V1
 *
 * The tag also covers the file's identity and the module's type and place, so a module that was moved fails. */
#ifndef CREAK_FORMAT_CRYPTO_MODULE_H
#define CREAK_FORMAT_CRYPTO_MODULE_H

#include "errors/error.h"
#include "format/crypto/aes.h"

enum {
    MODULE_LENGTH_SIZE = 4,
    MODULE_TEXT_OFFSET = MODULE_LENGTH_SIZE + NONCE_SIZE,
    GCM_OVERHEAD = MODULE_TEXT_OFFSET + TAG_SIZE,
    SIGNATURE_SIZE = NONCE_SIZE + TAG_SIZE, /* follows a plaintext footer */
    LAST_ORDINAL = INT16_MAX,
};

/* The numbers are the specification's. */
typedef enum module_type {
    MODULE_FOOTER,
    MODULE_COLUMN_METADATA,
    MODULE_DATA_PAGE,
    MODULE_DICTIONARY_PAGE,
    MODULE_DATA_PAGE_HEADER,
    MODULE_DICTIONARY_PAGE_HEADER,
    MODULE_COLUMN_INDEX,
    MODULE_OFFSET_INDEX,
    MODULE_BLOOM_HEADER,
    MODULE_BLOOM_BITSET,
} module_type;

/* What opens the modules of one chunk, or the footer. It only borrows. */
typedef struct cipher {
    const aes_key *key; /* NULL if nothing is encrypted, or the key is not known */
    creak_bytes aad_prefix, file_id;
    int64_t row_group, column;
    bool pages_use_ctr;
    /* DuckDB encrypts every chunk without marking it so, gives no module an AAD, and leaves a module's framing out of
     * its page's size (duckdb/duckdb#18524). */
    bool is_by_duckdb;
    bool has_clear_levels; /* those of version 2 pages lie before the module, and no tag covers them */
} cipher;

/* The size that a module gives itself in its first four bytes, those included. */
static inline int64_t module_size_at(const uint8_t *start) {
    return MODULE_LENGTH_SIZE + (int64_t)load_u32(start);
}

/* Decrypts `stored`, which should be exactly one module, to `out`, and sets `*size`. `out` has room for all but
 * MODULE_TEXT_OFFSET bytes, and may be that far into the module itself. `where.page` is the ordinal of a data page or
 * its header. Fails with `authentication-failed` or `out-of-memory`. */
creak_error *module_decrypt(const cipher *with, module_type type, place where, creak_bytes stored, uint8_t *out,
                            size_t *size);
/* The same without plain bytes or an error, for trying out a key or a page's ordinal on a GCM module. */
aes_result module_try(const cipher *with, module_type type, int64_t page, creak_bytes stored);

/* Whether `nonce` and `tag` are those of the footer with these plain bytes. */
aes_result module_check_footer(const cipher *with, creak_bytes footer, const uint8_t *nonce, const uint8_t *tag);

/* For a module whose length does not fit the `room` that it has, or is too short for a module. */
creak_error *module_length_error(module_type type, place where, int64_t size, int64_t room);

#endif
