#include "file/encryption.h"

#include "file/locate.h"
#include "file/writer.h"
#include "format/crypto/keys.h"
#include "format/thrift/thrift.h"
#include "io/fetch.h"

#include <stdlib.h>

enum {
    LONGEST_SHOWN = 300,  /* of a key's metadata or an AAD prefix */
    FIRST_HEADER = 1024,  /* room for the first page header, where a key is tried on it */
    ROW_GROUPS_TRIED = 4, /* on whose metadata a key is tried */
};

#define SHOWN(bytes) (int)MIN((bytes).size, LONGEST_SHOWN), (bytes).size ? (const char *)(bytes).data : ""

/* Whose key is wanted, and for what. */
typedef struct key_request {
    place where;
    creak_bytes metadata;
    const node *column; /* NULL for the footer's key */
    const char *subject;
} key_request;

static creak_error *with_key_name(creak_error *error, const key_request *request) {
    if (request->metadata.size)
        return error_with_more(error, " '%.*s'", SHOWN(request->metadata));
    return error_with_more(error, " '%s' (the file stores no metadata for it)",
                           request->column ? request->column->path : "footer");
}

/* By its metadata, then by what it is for, and only then from the callback. Leaves `*out` NULL if there is none. */
static creak_error *look_up_key(creak_keys *keys, const key_request *request, const aes_key **out) {
    *out = request->metadata.size ? keys_named(keys, request->metadata) : NULL;
    if (!*out && !request->column)
        *out = keys_named(keys, bytes_of_text("footer"));
    for (const node *named = request->column; !*out && named && named->parent; named = named->parent)
        *out = keys_named(keys, bytes_of_text(named->path));
    creak_error *error = *out ? NULL : keys_ask(keys, request->metadata, out);
    return error ? error_moved_to(error, request->where) : NULL;
}

/* Sets all of `out` but its ordinals. Fails with `encrypted` if the key or the AAD prefix was not given. */
static creak_error *find_cipher(const footer_encryption *encryption, creak_keys *keys, const key_request *request,
                                cipher *out) {
    const encryption_algorithm *algorithm = &encryption->algorithm;
    const struct aes_parameters *stored = &algorithm->parameters;
    *out = (cipher){.aad_prefix = stored->supply_aad_prefix ? keys_aad_prefix(keys) : stored->aad_prefix,
                    .file_id = stored->aad_file_unique,
                    .is_by_duckdb = encryption->is_by_duckdb,
                    .pages_use_ctr = algorithm->kind == ALGORITHM_AES_GCM_CTR_V1};
    bool is_known = algorithm->kind == ALGORITHM_AES_GCM_V1 || out->pages_use_ctr;
    if (keys_lack_library(keys) || !is_known)
        return ERROR_AT(request->where, ENCRYPTED, "%s, %s", request->subject,
                        !is_known ? "and the file names no algorithm that this release knows"
                        : CREAK_WITH_CRYPTO
                            ? "and OpenSSL's libcrypto cannot be loaded: install libssl3"
                            : "and this build cannot decrypt: install libssl-dev and build creak again");
    const aes_key *key;
    creak_error *error = look_up_key(keys, request, &key);
    if (error)
        return error;
    if (!key)
        return with_key_name(ERROR_AT(request->where, ENCRYPTED, "%s, and no key was given for", request->subject),
                             request);
    if (stored->supply_aad_prefix && !out->aad_prefix.data)
        return error_with_hint(ERROR_AT(request->where, ENCRYPTED,
                                        "%s under an AAD prefix that the file does not store", request->subject),
                               "aad-prefix", "gives it");
    out->key = key;
    return NULL;
}

/* The error for a module that failed, given how `others` fared under the same key. */
static creak_error *blame(const encryption_algorithm *algorithm, const key_request *request, const char *part,
                          aes_result others) {
    if (others == AES_OK)
        return ERROR_AT(
            request->where, AUTHENTICATION_FAILED,
            "The %s fails authentication under a key that opens other parts of the file: it was changed, or "
            "moved here from elsewhere",
            part);
    creak_error *error =
        others == AES_NO_MEMORY
            ? error_no_memory(request->where.file)
            : error_with_more(
                  with_key_name(ERROR_AT(request->where, KEY_WRONG, "Nothing authenticates under the key given for"),
                                request),
                  ". The key%s is probably wrong, but damage to the %s can look the same",
                  algorithm->parameters.supply_aad_prefix ? " or the AAD prefix" : "", part);
    return error;
}

/* A prefix names the file that the reader expects, so another one means that files were swapped. */
static creak_error *check_aad_prefix(const encryption_algorithm *algorithm, const creak_keys *keys, place where) {
    creak_bytes given = keys_aad_prefix(keys), stored = algorithm->parameters.aad_prefix;
    if (!given.data || bytes_equal(given, stored) || (!stored.size && algorithm->parameters.supply_aad_prefix))
        return NULL;
    if (!stored.size)
        return ERROR_AT(where, AUTHENTICATION_FAILED,
                        "The file has no AAD prefix, and '%.*s' was expected: it is a different file", SHOWN(given));
    return ERROR_AT(where, AUTHENTICATION_FAILED,
                    "The file's AAD prefix is '%.*s', and '%.*s' was expected: it is a different file", SHOWN(stored),
                    SHOWN(given));
}

/* Tries the footer's key on the file's first module, which is a page header of the first chunk. */
static creak_error *try_first_header(const input *in, const cipher *footer_cipher, aes_result *out) {
    uint8_t bytes[FIRST_HEADER] = {0};
    size_t size = (size_t)MIN(in->size - MAGIC_SIZE, FIRST_HEADER);
    creak_error *error = fetch_part(in, PART_PAGE_HEADER, place_of_file(in->name), MAGIC_SIZE, bytes, size);
    creak_bytes header = {bytes, MIN(size, (size_t)module_size_at(bytes))};
    *out = module_try(footer_cipher, MODULE_DICTIONARY_PAGE_HEADER, 0, header);
    if (*out == AES_WRONG_TAG)
        *out = module_try(footer_cipher, MODULE_DATA_PAGE_HEADER, 0, header);
    return error;
}

static key_request footer_request(const input *in, const creak_metadata *metadata) {
    return (key_request){.where = place_of_file(in->name),
                         .metadata = metadata->encryption.key_metadata,
                         .subject = metadata->encryption.module.data
                                        ? "The footer is encrypted (the file ends in 'PARE')"
                                        : "The footer is signed"};
}

/* The footer's tag has failed. */
static creak_error *blame_footer(const input *in, const creak_metadata *metadata, const cipher *with) {
    key_request request = footer_request(in, metadata);
    request.where.offset = metadata->footer_start;
    aes_result others;
    creak_error *error = try_first_header(in, with, &others);
    return error ? error : blame(&metadata->encryption.algorithm, &request, "footer", others);
}

/* Encryption.md, 5.4: a FileCryptoMetaData in the clear, and then the footer's module. */
static creak_error *parse_crypto_metadata(const input *in, creak_metadata *metadata) {
    footer_encryption *encryption = &metadata->encryption;
    cursor rest = cursor_over(encryption->stored);
    file_crypto_meta_data parsed;
    thrift_fault problem = {.text = "the encrypted footer does not have the size that it gives"};
    if (!thrift_parse(&layout_file_crypto_meta_data, &rest, &parsed, &problem) || cursor_left(&rest) < GCM_OVERHEAD ||
        module_size_at(rest.at) != (int64_t)cursor_left(&rest))
        return ERROR_AT(place_at(place_of_file(in->name), metadata->footer_start), FOOTER_INVALID,
                        "The file ends in 'PARE', but has no encrypted footer before that: %s", problem.text);
    encryption->algorithm = parsed.encryption_algorithm;
    encryption->key_metadata = parsed.key_metadata;
    encryption->module = cursor_rest(&rest);
    return NULL;
}

creak_error *footer_decrypt(const input *in, creak_keys *keys, creak_metadata *metadata) {
    footer_encryption *encryption = &metadata->encryption;
    *encryption = (footer_encryption){.is_used = true, .stored = metadata->footer};
    metadata->footer = (creak_bytes){0};
    creak_error *error = parse_crypto_metadata(in, metadata);
    if (error)
        return error;
    key_request request = footer_request(in, metadata);
    cipher with;
    if ((error = find_cipher(encryption, keys, &request, &with)))
        return error;
    /* DuckDB names no file. The specification allows that too, so only the tag can tell. */
    if (!with.file_id.size && !with.aad_prefix.size)
        with.is_by_duckdb = encryption->is_by_duckdb =
            module_try(&with, MODULE_FOOTER, 0, encryption->module) != AES_OK;
    uint8_t *plain = malloc(encryption->module.size + 1);
    if (!plain)
        return error_no_memory(in->name);
    metadata->footer.data = plain;
    metadata->memory += encryption->module.size;
    error = module_decrypt(&with, MODULE_FOOTER, request.where, encryption->module, plain, &metadata->footer.size);
    if (creak_error_reason(error) != CREAK_REASON_AUTHENTICATION_FAILED)
        return error;
    creak_error_free(error);
    return blame_footer(in, metadata, &with);
}

void footer_note_signature(creak_metadata *metadata) {
    if (!metadata->encryption.is_used && HAS(&metadata->stored, FOOTER_ENCRYPTION_ALGORITHM))
        metadata->encryption = (footer_encryption){.is_used = true,
                                                   .algorithm = metadata->stored.encryption_algorithm,
                                                   .key_metadata = metadata->stored.footer_signing_key_metadata};
}

/* The nonce and tag of an encrypted footer serve as a signature of its plain bytes, so nothing that depends on the key
 * needs to be kept beside a footer that is shared. */
static aes_result check_footer_tag(const creak_metadata *metadata, const cipher *with) {
    creak_bytes footer = metadata->footer, module = metadata->encryption.module;
    if (module.data)
        return module_check_footer(with, footer, module.data + MODULE_LENGTH_SIZE,
                                   module.data + module.size - TAG_SIZE);
    if (footer.size < SIGNATURE_SIZE)
        return AES_WRONG_TAG;
    footer.size -= SIGNATURE_SIZE;
    return module_check_footer(with, footer, footer.data + footer.size, footer.data + footer.size + NONCE_SIZE);
}

/* Tries a key on the encrypted metadata of a few chunks of the leaves from `first` up to `end`. */
static aes_result try_column_metadata(const creak_file *file, cipher with, int64_t first, int64_t end) {
    const creak_metadata *metadata = file->metadata;
    aes_result result = AES_WRONG_TAG;
    for (with.row_group = 0; with.row_group < MIN(metadata->group_count, ROW_GROUPS_TRIED); with.row_group++) {
        const group_entry *group = &metadata->groups[with.row_group];
        for (with.column = first; result == AES_WRONG_TAG && with.column < MIN(end, group->stored.columns.count);
             with.column++) {
            cursor in = cursor_over(metadata->footer);
            in.at += group->chunks[with.column].footer_offset;
            column_chunk other;
            if (thrift_parse(&layout_column_chunk, &in, &other, &(thrift_fault){0}))
                result = module_try(&with, MODULE_COLUMN_METADATA, 0, other.encrypted_column_metadata);
        }
    }
    return result;
}

static creak_error *check_footer(creak_file *file) {
    const creak_metadata *metadata = file->metadata;
    const footer_encryption *encryption = &metadata->encryption;
    key_request request = footer_request(&file->input, metadata);
    cipher with;
    creak_error *error = find_cipher(encryption, file->keys, &request, &with);
    if (!encryption->module.data && creak_error_code(error) == CREAK_UNSUPPORTED) {
        if (!accepts_plaintext(file->keys, &file->limits))
            return error_with_hint(error, "allow-plaintext", "reads it without checking the signature");
        creak_error_free(error);
        file->has_unchecked_signature = true;
        return NULL;
    }
    aes_result result = error ? AES_OK : check_footer_tag(metadata, &with);
    if (result == AES_OK)
        return error;
    /* A decrypted footer has authenticated before, so it is the key that differs now. */
    if (result == AES_NO_MEMORY || encryption->module.data)
        return blame(&encryption->algorithm, &request, "footer", result);
    result = try_column_metadata(file, with, 0, metadata->schema.leaf_count);
    request.where.offset = metadata->footer_start;
    return result == AES_WRONG_TAG ? blame_footer(&file->input, metadata, &with)
                                   : blame(&encryption->algorithm, &request, "footer", result);
}

creak_error *file_authenticate(creak_file *file) {
    const creak_metadata *metadata = file->metadata;
    if (!metadata->encryption.is_used)
        return accepts_plaintext(file->keys, &file->limits)
                   ? NULL
                   : error_with_hint(ERROR_AT(place_of_file(file->input.name), NOT_ENCRYPTED,
                                              "Keys were given, and the file is not encrypted"),
                                     "allow-plaintext", "reads such files too");
    bool has_just_been_decrypted = metadata->encryption.module.data && !file->supplied;
    creak_error *error = has_just_been_decrypted ? NULL : check_footer(file);
    if (!error)
        error = check_aad_prefix(&metadata->encryption.algorithm, file->keys, place_of_file(file->input.name));
    if (!error && file->keys &&
        !(file->column_metadata = calloc((size_t)metadata->chunk_count + 1, sizeof *file->column_metadata)))
        return error_no_memory(file->input.name);
    return error;
}

creak_error *unchecked_signature_warning(const creak_file *file) {
    if (!file->has_unchecked_signature)
        return NULL;
    key_request request = footer_request(&file->input, file->metadata);
    return with_key_name(
        ERROR_AT(request.where, SIGNATURE_UNCHECKED, "The footer's signature was not checked, which takes the key"),
        &request);
}

/* The first to decrypt a chunk's metadata leaves it with the file, for the chunk to borrow. */
static creak_error *decrypt_column_metadata(const chunk *parsed, const cipher *with, const key_request *request,
                                            creak_bytes *out) {
    const creak_file *file = parsed->file;
    const creak_metadata *metadata = file->metadata;
    creak_bytes stored = parsed->stored.encrypted_column_metadata;
    _Atomic(uint8_t *) *slot =
        &file->column_metadata[&metadata->groups[with->row_group].chunks[with->column] - metadata->chunks];
    if (!atomic_load(slot)) {
        uint8_t *plain = malloc(stored.size + 1), *none = NULL;
        creak_error *error =
            plain ? module_decrypt(with, MODULE_COLUMN_METADATA, request->where, stored, plain, &(size_t){0})
                  : error_no_memory(file->input.name);
        if (error || !atomic_compare_exchange_strong(slot, &none, plain))
            free(plain);
        /* The footer's key has been proven by the footer. */
        if (request->column && creak_error_reason(error) == CREAK_REASON_AUTHENTICATION_FAILED) {
            creak_error_free(error);
            error = blame(&metadata->encryption.algorithm, request, "chunk's metadata",
                          try_column_metadata(file, *with, with->column, with->column + 1));
        }
        if (error)
            return error;
    }
    *out = (creak_bytes){atomic_load(slot), stored.size - GCM_OVERHEAD};
    return NULL;
}

static creak_error *replace_metadata(chunk *parsed, const cipher *with, const key_request *request) {
    creak_bytes plain = {0};
    creak_error *error = decrypt_column_metadata(parsed, with, request, &plain);
    if (error)
        return error;
    cursor in = cursor_over(plain);
    column_meta_data *meta = &parsed->stored.meta_data;
    thrift_fault problem;
    if (!thrift_parse(&layout_column_meta_data, &in, meta, &problem))
        return ERROR_AT(chunk_entry_place(parsed), CHUNK_INVALID, "The chunk's decrypted metadata does not parse: %s",
                        problem.text);
    parsed->stored.present |= 1U << CHUNK_META_DATA;
    return NULL;
}

creak_error *chunk_decrypt(chunk *parsed) {
    const creak_file *file = parsed->file;
    const footer_encryption *encryption = &file->metadata->encryption;
    const column_crypto_meta_data *crypto = &parsed->stored.crypto_metadata;
    bool has_own_key = crypto->kind == CRYPTO_WITH_COLUMN_KEY;
    key_request request = {.where = chunk_place(parsed),
                           .metadata = has_own_key ? crypto->column_key.key_metadata : encryption->key_metadata,
                           .column = has_own_key ? parsed->leaf->node : NULL,
                           .subject = "The column is encrypted"};
    cipher with;
    creak_error *error = find_cipher(encryption, file->keys, &request, &with);
    if (error)
        return error;
    with.row_group = parsed->row_group;
    with.column = parsed->leaf - file->metadata->schema.leaves;
    with.has_clear_levels = file_writer_bug(file->metadata->stored.created_by, BUG_V2_LEVELS_IN_CLEAR) != NULL;
    /* Under its own key, the metadata is what proves that key, and so must be there. */
    if ((has_own_key || HAS(&parsed->stored, CHUNK_ENCRYPTED_COLUMN_METADATA)) &&
        (error = replace_metadata(parsed, &with, &request)))
        return error;
    const column_meta_data *meta = &parsed->stored.meta_data;
    int64_t start = chunk_start(meta->dictionary_page_offset, meta->data_page_offset);
    /* The footer alone could not locate a chunk whose metadata was hidden. chunk_check looks at these numbers next. */
    if (parsed->size == 0 && !chunk_is_void(start, meta->total_compressed_size, meta->num_values)) {
        parsed->start = start;
        parsed->size = meta->total_compressed_size;
    }
    parsed->cipher = with;
    return NULL;
}
