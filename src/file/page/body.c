#include "file/page/body.h"

#include "file/page/encrypted.h"
#include "format/codec/crc.h"

void body_loader_clear(body_loader *loader) {
    buffer_release(loader->decompressed);
    buffer_release(loader->decrypted);
    loader->decompressed = loader->decrypted = NULL;
}

/* A CRC is of the stored bytes, also where those are encrypted. By now a page's tag has passed, if it has one. */
static creak_error *check_crc(body_loader *loader, const page *loaded, creak_bytes stored, place where) {
    page_coverage *counts = &loader->coverage;
    bool checks = page_has_crc(loaded) && loader->options->checksums != CREAK_CHECKSUMS_OFF;
    creak_error *error = checks ? crc_check(stored, (uint32_t)loaded->header.crc, page_payload(loaded), where) : NULL;
    int64_t *count = loaded->has_tag        ? &counts->authenticated
                     : checks               ? &counts->verified
                     : page_has_crc(loaded) ? &counts->unchecked
                                            : &counts->without_crc;
    *count += !error;
    return error;
}

/* Replaces `*bytes` by the `size` bytes that they decompress to. */
static bool expand(body_loader *loader, const walker *walk, int32_t codec, size_t size, size_t aligned_at,
                   region *bytes, fault *problem) {
    /* Writers leave an empty section empty, whatever the codec. */
    if (codec == CODEC_UNCOMPRESSED || bytes->size == 0)
        return bytes->size == size ||
               FAIL(problem, DECOMPRESSION_FAILED,
                    "The page header gives %zu bytes after decompression for %zu that are not compressed", size,
                    bytes->size);
    if (!codec_check_size(loader->workspace, codec, region_bytes(*bytes), size, problem) ||
        !budget_raise(loader->budget, &loader->memory_mark, bytes->size + size, problem))
        return false;
    size_t padding = padding_to_align(aligned_at);
    if (!buffer_reserve(walk->pool, &loader->decompressed, 0, padding + size))
        return FAIL_NO_MEMORY(problem);
    creak_bytes compressed = region_bytes(*bytes);
    *bytes = (region){loader->decompressed->data + padding, size, loader->decompressed};
    return codec_decompress(loader->workspace, codec, compressed, bytes->data, size, problem);
}

static creak_bytes take_front(region *from, size_t size) {
    creak_bytes front = {from->data, size};
    from->data += size;
    from->size -= size;
    return front;
}

/* Version 1: levels lead the values, and there are none of a kind whose maximum is 0, whatever the header says. */
static bool take_levels(region *from, int32_t encoding, uint8_t max_level, int32_t entries, const char *kind,
                        level_bytes *out, fault *problem) {
    if (max_level == 0 || (entries == 0 && from->size == 0))
        return true;
    uint64_t size;
    if (encoding == ENCODING_BIT_PACKED) {
        size = ((uint64_t)entries * (uint64_t)(32 - __builtin_clz(max_level)) + 7) / 8;
    } else if (encoding == ENCODING_RLE) {
        if (from->size < 4)
            return FAIL(problem, LEVELS_INVALID, "The page ends before the length of its %s levels", kind);
        size = load_u32(take_front(from, 4).data);
    } else if (encoding_name(encoding)) {
        return FAIL(problem, ENCODING_INVALID, "The %s levels have the encoding %s, and must have RLE or BIT_PACKED",
                    kind, encoding_name(encoding));
    } else {
        return FAIL(problem, ENCODING_UNSUPPORTED, "The %s levels have the unknown encoding %" PRId32, kind, encoding);
    }
    if (size > from->size)
        return FAIL(problem, LEVELS_INVALID, "The %s levels take %" PRIu64 " bytes, and the page has %zu left", kind,
                    size, from->size);
    *out = (level_bytes){take_front(from, size), encoding};
    return true;
}

bool body_take_version_2_levels(const page *checked, page_body *body) {
    const data_page_header_v2 *details = &checked->header.data_page_header_v2;
    body->repetition.bytes = take_front(&body->values, (size_t)details->repetition_levels_byte_length);
    body->definition.bytes = take_front(&body->values, (size_t)details->definition_levels_byte_length);
    return !HAS(details, V2_IS_COMPRESSED) || details->is_compressed;
}

bool body_take_levels(const page *checked, const creak_field *field, page_body *body, fault *problem) {
    const data_page_header *details = &checked->header.data_page_header;
    return take_levels(&body->values, details->repetition_level_encoding, field->repetition_level, checked->entries,
                       "repetition", &body->repetition, problem) &&
           take_levels(&body->values, details->definition_level_encoding, field->defined_level, checked->entries,
                       "definition", &body->definition, problem);
}

static bool split(body_loader *loader, const walker *walk, const page *this_page, page_body *out, fault *problem) {
    int32_t codec = walk->chunk->stored.meta_data.codec;
    size_t size = (size_t)this_page->header.uncompressed_page_size;
    if (this_page->header.type == PAGE_DICTIONARY)
        return expand(loader, walk, codec, size, 0, &out->values, problem);
    if (this_page->header.type == PAGE_DATA_V2) {
        if (!body_take_version_2_levels(this_page, out))
            codec = CODEC_UNCOMPRESSED;
        return expand(loader, walk, codec, size - page_v2_levels_size(this_page), 0, &out->values, problem);
    }
    if (!expand(loader, walk, codec, size, loader->values_offset, &out->values, problem) ||
        !body_take_levels(this_page, walk->chunk->leaf->field, out, problem))
        return false;
    loader->values_offset = size - out->values.size;
    return true;
}

static bool check_before_reading(body_loader *loader, const page *this_page, fault *problem) {
    const page_header *header = &this_page->header;
    if (!page_is_vouched_for(this_page) && loader->options->checksums == CREAK_CHECKSUMS_REQUIRE)
        return FAIL(problem, CRC_ABSENT, "The page has no CRC, and checksums are required");
    int64_t size = MAX(header->compressed_page_size, header->uncompressed_page_size);
    if (size > loader->options->max_page_bytes)
        return FAIL_LIMIT(problem, "The page's size", size, loader->options->max_page_bytes, CREAK_MAX_PAGE_BYTES);
    return budget_raise(loader->budget, &loader->memory_mark, (size_t)header->compressed_page_size, problem);
}

creak_error *body_load(body_loader *loader, walker *walk, const page *this_page, page_body *out) {
    place where = page_place(walk->chunk, this_page);
    fault problem;
    if (!check_before_reading(loader, this_page, &problem))
        return error_from_fault(where, &problem);
    *out = (page_body){.repetition.encoding = ENCODING_RLE, .definition.encoding = ENCODING_RLE};
    size_t values_offset =
        this_page->header.type == PAGE_DATA_V2 ? page_v2_levels_size(this_page) : loader->values_offset;
    creak_error *error = walker_payload(walk, this_page, values_offset, &out->values);
    creak_bytes stored = region_bytes(out->values);
    if (!error && walk->scan.cipher)
        error = encrypted_payload(&walk->scan, where, this_page, values_offset, &loader->decrypted, &out->values);
    if (!error)
        error = check_crc(loader, this_page, stored, where);
    if (error)
        return error;
    out->ends_in_zeros = stored.size >= sizeof(uint64_t) && load_u64(stored.data + stored.size - sizeof(uint64_t)) == 0;
    if (!split(loader, walk, this_page, out, &problem))
        return error_from_fault(where, &problem);
    size_t levels = page_v2_levels_size(this_page);
    if (stored.size > levels && (walk->scan.cipher || out->values.owner == loader->decompressed))
        out->coded = (creak_bytes){stored.data + levels, stored.size - levels};
    return NULL;
}
