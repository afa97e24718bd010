#include "file/page/encrypted.h"

#include "format/thrift/thrift.h"

enum {
    LEAST_HEADER = GCM_OVERHEAD + 7,
    LEAST_PAGE = LEAST_HEADER + MODULE_TEXT_OFFSET,
    LONGEST_SOUGHT = 16 << 10, /* a search passes over a header with longer statistics */
    SEARCH_BLOCK = 64 << 10,
    ZEROS_STRIDE = 256,
    CREDIT_PER_BYTE = 4,
    CREDIT_PER_TRY = 64, /* besides a unit for every 16 bytes that are tried */
};

static size_t clear_levels_size(const cipher *with, const page *checked) {
    return with->has_clear_levels ? page_v2_levels_size(checked) : 0;
}

/* Not every writer says in the footer whether a chunk begins with a dictionary, so at its start both are tried. */
static module_type header_type(const cipher *with, int64_t expected, creak_bytes stored) {
    if (expected > 0)
        return MODULE_DATA_PAGE_HEADER;
    module_type other = expected == 0 ? MODULE_DICTIONARY_PAGE_HEADER : MODULE_DATA_PAGE_HEADER;
    module_type usual = expected == 0 ? MODULE_DATA_PAGE_HEADER : MODULE_DICTIONARY_PAGE_HEADER;
    return module_try(with, usual, 0, stored) == AES_WRONG_TAG && module_try(with, other, 0, stored) == AES_OK ? other
                                                                                                               : usual;
}

static creak_error *fetch_header(scanner *scan, place where, int64_t limit, creak_bytes *out) {
    int64_t room = limit - scan->offset;
    creak_error *error = scanner_peek(scan, where, scan->offset, (size_t)MIN(room, LEAST_PAGE), out);
    if (error)
        return error;
    int64_t size = room < MODULE_LENGTH_SIZE ? 0 : module_size_at(out->data);
    if (size < LEAST_HEADER || size > MIN(room, INT32_MAX))
        return module_length_error(MODULE_DATA_PAGE_HEADER, where, size, room);
    fault problem;
    if (size > SEARCH_BLOCK && !budget_raise(scan->budget, &scan->memory_mark, 2 * (size_t)size, &problem))
        return error_from_fault(where, &problem);
    return scanner_peek(scan, where, scan->offset, (size_t)size, out);
}

creak_error *encrypted_header(scanner *scan, place where, int64_t limit, page *out) {
    creak_bytes stored;
    creak_error *error = fetch_header(scan, where, limit, &stored);
    if (error)
        return error;
    if (!buffer_reserve(NULL, &scan->header_owner, 0, stored.size))
        return error_no_memory(where.file);
    module_type type = header_type(scan->cipher, where.page, stored);
    where.page = type == MODULE_DATA_PAGE_HEADER ? MAX(where.page, 0) : CREAK_DICTIONARY_PAGE;
    size_t size;
    if ((error = module_decrypt(scan->cipher, type, where, stored, scan->header_owner->data, &size)))
        return error;

    cursor in = cursor_over((creak_bytes){scan->header_owner->data, size});
    thrift_fault cause;
    fault problem;
    if (!thrift_parse(&layout_page_header, &in, &out->header, &cause))
        return ERROR_AT(where, PAGE_HEADER_INVALID, "The decrypted page header does not parse: %s", cause.text);
    if (scan->cipher->is_by_duckdb && out->header.compressed_page_size >= 0)
        out->header.compressed_page_size += MIN(GCM_OVERHEAD, INT32_MAX - out->header.compressed_page_size);
    out->offset = scan->offset;
    out->header_size = (int32_t)stored.size;
    if (!header_check(out, &problem))
        return error_from_fault(where, &problem);
    out->has_tag = !scan->cipher->pages_use_ctr && clear_levels_size(scan->cipher, out) == 0;
    if (page_is_data(out)) {
        out->number = MAX(where.page, 0);
        scan->next_number = out->number + 1;
    }
    scan->authenticated_end = page_end(out);
    return NULL;
}

creak_error *encrypted_identify(scanner *scan, scanned_item *out) {
    place where = place_at(place_of_file(scan->input->name), scan->offset);
    where.page = scan->next_number;
    creak_error *error = encrypted_header(scan, where, scan->end, &out->page);
    out->kind = error ? ITEM_GAP : ITEM_PAGE;
    out->size = error ? 0 : MIN(page_end(&out->page), scan->end) - scan->offset;
    out->is_cut = !error && page_end(&out->page) > scan->end;
    return error_only_io(error);
}

/* Tries the ordinals of as many pages as fit between the latest page and here, while the credit lasts. */
static creak_error *try_candidate(scanner *scan, place where, size_t size, bool *is_header) {
    creak_bytes stored;
    creak_error *error = scanner_peek(scan, where, scan->offset, size, &stored);
    int64_t last =
        MIN(scan->next_number + 1 + MAX(scan->offset - scan->authenticated_end, 0) / LEAST_PAGE, LAST_ORDINAL);
    aes_result result = AES_WRONG_TAG;
    for (int64_t number = scan->next_number;
         !error && result == AES_WRONG_TAG && number <= last && scan->search_credit > 0; number++) {
        result = module_try(scan->cipher, MODULE_DATA_PAGE_HEADER, number, stored);
        if (result == AES_OK)
            scan->next_number = number;
        else
            scan->search_credit -= CREDIT_PER_TRY + (int64_t)size / 16;
    }
    *is_header = result == AES_OK;
    return result == AES_NO_MEMORY ? error_no_memory(where.file) : error;
}

static bool is_header_size(int64_t size) {
    return size >= LEAST_HEADER && size <= LONGEST_SOUGHT;
}

/* A length that is cut off by the end of the bytes may be any. */
size_t encrypted_find_frame(creak_bytes bytes, size_t limit) {
    size_t at = 0;
    while (at < limit && at + MODULE_LENGTH_SIZE <= bytes.size && !is_header_size(module_size_at(bytes.data + at)))
        at++;
    return at;
}

/* 0 if the range ends before the module's length does. */
static creak_error *peek_module_size(scanner *scan, int64_t offset, int64_t *size) {
    creak_bytes length = {0};
    place where = place_at(place_of_file(scan->input->name), offset);
    creak_error *error =
        scan->end - offset < MODULE_LENGTH_SIZE ? NULL : scanner_peek(scan, where, offset, MODULE_LENGTH_SIZE, &length);
    *size = length.size ? module_size_at(length.data) : 0;
    return error;
}

creak_error *encrypted_identify_frame(scanner *scan, scanned_item *out) {
    int64_t header, payload = 0;
    creak_error *error = peek_module_size(scan, scan->offset, &header);
    if (!error && is_header_size(header))
        error = peek_module_size(scan, scan->offset + header, &payload);
    bool is_framed = payload >= MODULE_TEXT_OFFSET && header + payload <= scan->end - scan->offset;
    *out = (scanned_item){.kind = ITEM_PAGE,
                          .offset = scan->offset,
                          .size = is_framed ? header + payload : 0,
                          .page = {.offset = scan->offset}};
    return error;
}

creak_error *encrypted_skip_gap(scanner *scan) {
    place where = place_at(place_of_file(scan->input->name), scan->offset);
    while (scan->end - scan->offset >= LEAST_PAGE) {
        creak_bytes block;
        creak_error *error =
            scanner_peek(scan, where, scan->offset, (size_t)MIN(scan->end - scan->offset, 1024), &block);
        if (error)
            return error;
        size_t at = encrypted_find_frame(block, block.size);
        bool is_header = false, may_be_header = at == 0 && module_size_at(block.data) <= scan->end - scan->offset;
        if (may_be_header &&
            ((error = try_candidate(scan, where, (size_t)module_size_at(block.data), &is_header)) || is_header))
            return error;
        scan->offset += (int64_t)MAX(at, 1);
        scan->search_credit += CREDIT_PER_BYTE * (int64_t)MAX(at, 1);
    }
    scan->offset = MAX(scan->offset, scan->end);
    return NULL;
}

/* Ciphertext looks random, so eight zeros in it are damage, which nothing else shows under CTR without a CRC. Looking
 * at a few of its words finds any zeroed sector, or the start of one, at next to no cost. */
static creak_error *check_for_zeros(place where, creak_bytes module) {
    for (size_t end = module.size; end >= sizeof(uint64_t); end -= MIN(end, ZEROS_STRIDE))
        if (load_u64(module.data + end - sizeof(uint64_t)) == 0)
            return ERROR_AT(where, VALUES_INVALID, "The encrypted page has a run of zeros, which ciphertext never has");
    return NULL;
}

creak_error *encrypted_payload(const scanner *scan, place where, const page *latest, size_t aligned_at, buffer **room,
                               region *payload) {
    size_t padding = padding_to_align(aligned_at), clear = clear_levels_size(scan->cipher, latest), size;
    if (!buffer_reserve(scan->pool, room, 0, padding + payload->size))
        return error_no_memory(where.file);
    uint8_t *plain = (*room)->data + padding;
    memcpy(plain, payload->data, clear);
    module_type type = latest->header.type == PAGE_DICTIONARY ? MODULE_DICTIONARY_PAGE : MODULE_DATA_PAGE;
    creak_bytes module = {payload->data + clear, payload->size - clear};
    creak_error *error = module_decrypt(scan->cipher, type, where, module, plain + clear, &size);
    if (!error && scan->cipher->pages_use_ctr && !page_has_crc(latest))
        error = check_for_zeros(where, module);
    *payload = (region){plain, clear + size, *room};
    /* The header's count of level bytes was checked against the size with the module's framing. */
    if (!error && payload->size < page_v2_levels_size(latest))
        return ERROR_AT(where, PAGE_HEADER_INVALID,
                        "The page header gives more bytes of levels than the decrypted page has");
    return error;
}
