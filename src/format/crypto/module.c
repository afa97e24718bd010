#include "format/crypto/module.h"

enum { LONGEST_SUFFIX = 7 };

static const char *const module_names[] = {
    [MODULE_FOOTER] = "footer",
    [MODULE_COLUMN_METADATA] = "chunk's metadata",
    [MODULE_DATA_PAGE] = "page",
    [MODULE_DICTIONARY_PAGE] = "page",
    [MODULE_DATA_PAGE_HEADER] = "page header",
    [MODULE_DICTIONARY_PAGE_HEADER] = "page header",
    [MODULE_COLUMN_INDEX] = "column index",
    [MODULE_OFFSET_INDEX] = "offset index",
    [MODULE_BLOOM_HEADER] = "Bloom filter's header",
    [MODULE_BLOOM_BITSET] = "Bloom filter",
};

/* Encryption.md, 4.4.2: the type, and then as many 16-bit ordinals as it takes to place such a module. */
static gcm_message message_for(const cipher *with, module_type type, int64_t page, uint8_t suffix[LONGEST_SUFFIX]) {
    if (with->is_by_duckdb)
        return (gcm_message){0};
    const int64_t ordinals[] = {with->row_group, with->column, page};
    size_t count = type == MODULE_FOOTER ? 0 : type == MODULE_DATA_PAGE || type == MODULE_DATA_PAGE_HEADER ? 3 : 2;
    suffix[0] = (uint8_t)type;
    for (size_t i = 0; i < count; i++) {
        suffix[1 + 2 * i] = (uint8_t)ordinals[i];
        suffix[2 + 2 * i] = (uint8_t)(ordinals[i] >> 8);
    }
    return (gcm_message){.aad = {with->aad_prefix, with->file_id, {suffix, 1 + 2 * count}}};
}

static bool is_framed(creak_bytes stored, size_t overhead) {
    return stored.size >= overhead && module_size_at(stored.data) == (int64_t)stored.size;
}

static aes_result decrypt_gcm(const cipher *with, module_type type, int64_t page, creak_bytes stored, uint8_t *out) {
    uint8_t suffix[LONGEST_SUFFIX];
    gcm_message message = message_for(with, type, page, suffix);
    message.nonce = stored.data + MODULE_LENGTH_SIZE;
    message.text = (creak_bytes){stored.data + MODULE_TEXT_OFFSET, stored.size - GCM_OVERHEAD};
    message.tag = stored.data + stored.size - TAG_SIZE;
    return aes_gcm_decrypt(with->key, &message, out);
}

aes_result module_try(const cipher *with, module_type type, int64_t page, creak_bytes stored) {
    return is_framed(stored, GCM_OVERHEAD) ? decrypt_gcm(with, type, page, stored, NULL) : AES_WRONG_TAG;
}

aes_result module_check_footer(const cipher *with, creak_bytes footer, const uint8_t *nonce, const uint8_t *tag) {
    uint8_t suffix[LONGEST_SUFFIX];
    gcm_message message = message_for(with, MODULE_FOOTER, 0, suffix);
    message.nonce = nonce;
    message.text = footer;
    message.tag = tag;
    return aes_gcm_check_signature(with->key, &message);
}

creak_error *module_length_error(module_type type, place where, int64_t size, int64_t room) {
    return ERROR_AT(where, AUTHENTICATION_FAILED,
                    "The encrypted %s gives its size as %" PRId64 " bytes, where there are %" PRId64 " for it",
                    module_names[type], size, room);
}

creak_error *module_decrypt(const cipher *with, module_type type, place where, creak_bytes stored, uint8_t *out,
                            size_t *size) {
    bool uses_ctr = with->pages_use_ctr && (type == MODULE_DATA_PAGE || type == MODULE_DICTIONARY_PAGE);
    size_t overhead = uses_ctr ? MODULE_TEXT_OFFSET : GCM_OVERHEAD;
    *size = 0;
    if (!is_framed(stored, overhead))
        return module_length_error(type, where, stored.size < MODULE_LENGTH_SIZE ? 0 : module_size_at(stored.data),
                                   (int64_t)stored.size);
    aes_result result =
        uses_ctr ? aes_ctr_decrypt(with->key, stored.data + MODULE_LENGTH_SIZE,
                                   (creak_bytes){stored.data + MODULE_TEXT_OFFSET, stored.size - overhead}, out)
                 : decrypt_gcm(with, type, where.page, stored, out);
    if (result != AES_OK)
        return result == AES_NO_MEMORY ? error_no_memory(where.file)
                                       : ERROR_AT(where, AUTHENTICATION_FAILED,
                                                  "The %s fails authentication under a key that opens other parts of "
                                                  "the file: it was changed, or "
                                                  "moved here from elsewhere",
                                                  module_names[type]);
    *size = stored.size - overhead;
    return NULL;
}
