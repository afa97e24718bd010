#include "file/page/scanner.h"

#include "file/metadata.h"
#include "file/page/encrypted.h"
#include "format/thrift/wire.h"

enum {
    HEADER_GUESS = 256,          /* enough for a header without long statistics */
    FIRST_LOOK = 1 << 10,        /* what a struct may take before it has shown that it is one */
    READ_AHEAD = 64 << 10,       /* small pages are read many at a time */
    SMALL_PAGE = 2 << 10,        /* costs less to copy than a read of its header alone */
    MAX_STRUCT_SIZE = 128 << 20, /* statistics may hold two whole values, twice */
    LEAST_ZERO_RUN = 8,
    FIELD_I32 = 0x15, /* Thrift's mark for "the next field, an i32"; and likewise below */
    FIELD_LIST = 0x19,
    CREDIT_AT_FIRST = 1 << 20,
    CREDIT_PER_BYTE = 4,
};

void scanner_start(scanner *scan, const input *in, int64_t start, int64_t end, buffer_pool *pool, budget *memory) {
    *scan = (scanner){.input = in,
                      .pool = pool,
                      .budget = memory,
                      .offset = start,
                      .end = end,
                      .horizon = end,
                      .search_credit = CREDIT_AT_FIRST};
}

void scanner_clear(scanner *scan) {
    buffer_release(scan->window.owner);
    buffer_release(scan->header_owner);
    scan->window = (region){0};
    scan->header_owner = NULL;
}

static region window_from(const scanner *scan, int64_t offset) {
    if (!scan->window.data || !range_within(offset - scan->window_offset, 0, 0, (int64_t)scan->window.size))
        return (region){0};
    size_t skipped = (size_t)(offset - scan->window_offset);
    return (region){scan->window.data + skipped, scan->window.size - skipped, scan->window.owner};
}

/* Makes the window hold `needed` bytes from `offset` on, and what is likely to be wanted after them. Batches may point
 * into the old window, so it is never written again. */
static creak_error *fill_window(scanner *scan, file_part part, place where, int64_t offset, size_t needed,
                                size_t padding) {
    region held = window_from(scan, offset);
    if (held.data && held.size >= needed)
        return NULL;
    bool pages_are_small = scan->bytes_seen < scan->pages_seen * SMALL_PAGE;
    bool reads_ahead = !scan->headers_only || pages_are_small || part == PART_UNIDENTIFIED;
    size_t wanted = reads_ahead ? MAX(needed + HEADER_GUESS, READ_AHEAD) : needed;
    size_t size = MAX(needed, MIN(wanted, (size_t)MAX(scan->horizon - offset, 0)));
    buffer *fresh = buffer_new(scan->pool, padding + size);
    if (!fresh)
        return error_no_memory(where.file);
    uint8_t *bytes = fresh->data + padding;
    if (held.data)
        memcpy(bytes, held.data, held.size);
    creak_error *error =
        fetch_part(scan->input, part, where, offset + (int64_t)held.size, bytes + held.size, size - held.size);
    if (error) {
        buffer_release(fresh);
        return error;
    }
    buffer_release(scan->window.owner);
    scan->window = (region){bytes, size, fresh};
    scan->window_offset = offset;
    return NULL;
}

creak_error *scanner_payload(scanner *scan, place where, const page *latest, size_t aligned_at, region *out) {
    int64_t offset = page_payload(latest);
    size_t size = (size_t)latest->header.compressed_page_size;
    const data_page_header_v2 *v2 = &latest->header.data_page_header_v2;
    bool header_is_pointed_into = latest->header.data_page_header.statistics.present || v2->statistics.present;
    if (header_is_pointed_into && !scan->header_owner && window_from(scan, offset).size < size)
        scan->header_owner = buffer_retain(scan->window.owner);
    creak_error *error = fill_window(scan, PART_PAGE, where, offset, size, padding_to_align(aligned_at));
    if (!error)
        *out = (region){window_from(scan, offset).data, size, scan->window.owner};
    return error;
}

creak_error *scanner_peek(scanner *scan, place where, int64_t offset, size_t size, creak_bytes *out) {
    creak_error *error = size ? fill_window(scan, PART_PAGE_HEADER, where, offset, size, 0) : NULL;
    region held = window_from(scan, offset);
    *out = (creak_bytes){held.data, error ? 0 : MIN(size, held.size)};
    return error;
}

creak_bytes scanner_held(const scanner *scan, int64_t offset) {
    return region_bytes(window_from(scan, offset));
}

creak_error *scanner_fork(scanner *from, place where, scanner *out) {
    creak_bytes first;
    creak_error *error =
        scanner_peek(from, where, from->offset, (size_t)MIN(from->end - from->offset, HEADER_GUESS), &first);
    *out = *from;
    out->header_owner = NULL;
    if (!error)
        buffer_retain(out->window.owner);
    return error;
}

/* An attempt to parse one Thrift struct at the scanner's offset. */
typedef struct attempt {
    const thrift_layout *layout;
    uint32_t *parsed;    /* the struct, by its first member */
    uint32_t convincing; /* the fields that it must have before more than FIRST_LOOK bytes are spent on it */
    int64_t limit;       /* where it must have ended */
    bool succeeded;
    creak_bytes bytes; /* that were tried */
    size_t used;       /* of those */
    thrift_fault problem;
} attempt;

static bool is_convincing(const attempt *trial) {
    return (*trial->parsed & trial->convincing) == trial->convincing;
}

/* The window grows fourfold until the struct fits. The earlier windows together are smaller than it, and may
 * linger in the pool. Past the horizon, which an offset index sets at the next page, there is nothing to grow into. */
static creak_error *parse_struct(scanner *scan, place where, attempt *trial) {
    size_t most = (size_t)MIN(trial->limit - scan->offset, MAX_STRUCT_SIZE);
    /* What is at hand is tried first: in a small chunk, that is all of its last page. */
    size_t held = window_from(scan, scan->offset).size;
    for (size_t wanted = MIN(held ? MIN(held, HEADER_GUESS) : HEADER_GUESS, most);;
         wanted = MIN(MAX(4 * trial->bytes.size, HEADER_GUESS), most)) {
        fault refusal;
        if (wanted > READ_AHEAD && !budget_raise(scan->budget, &scan->memory_mark, 2 * wanted, &refusal))
            return error_from_fault(where, &refusal);
        creak_error *error = fill_window(scan, PART_PAGE_HEADER, where, scan->offset, wanted, 0);
        if (error)
            return error;
        trial->bytes = region_bytes(window_from(scan, scan->offset));
        trial->bytes.size = MIN(MIN(trial->bytes.size, most), MAX(wanted, FIRST_LOOK));
        cursor in = cursor_over(trial->bytes);
        trial->succeeded = thrift_parse(trial->layout, &in, trial->parsed, &trial->problem);
        trial->used = (size_t)(in.at - trial->bytes.data);
        if (trial->succeeded || !trial->problem.ran_out || trial->bytes.size == most ||
            (trial->bytes.size >= FIRST_LOOK &&
             (!is_convincing(trial) || scan->offset + (int64_t)trial->bytes.size > scan->horizon)))
            return NULL;
    }
}

#define FIELD(id) (1U << (id))

static attempt header_attempt(page *out, int64_t limit) {
    return (attempt){.layout = &layout_page_header,
                     .parsed = &out->header.present,
                     .convincing = FIELD(1) | FIELD(2) | FIELD(3),
                     .limit = limit};
}

static bool accept_header(scanner *scan, const attempt *trial, page *out, fault *problem) {
    out->offset = scan->offset;
    out->header_size = (int32_t)trial->used;
    if (!header_check(out, problem))
        return false;
    out->has_stray_field = trial->problem.has_stray_field;
    scan->pages_seen += page_is_data(out);
    scan->bytes_seen += page_end(out) - out->offset;
    return true;
}

static size_t leading_zeros(creak_bytes bytes) {
    size_t zeros = 0;
    while (zeros + 8 <= bytes.size && load_u64(bytes.data + zeros) == 0)
        zeros += 8;
    while (zeros < bytes.size && bytes.data[zeros] == 0)
        zeros++;
    return zeros;
}

static void forget_header(scanner *scan) {
    buffer_release(scan->header_owner);
    scan->header_owner = NULL;
}

creak_error *scanner_header(scanner *scan, place where, int64_t limit, page *out) {
    if (scan->cipher)
        return encrypted_header(scan, where, limit, out);
    forget_header(scan);
    attempt trial = header_attempt(out, limit);
    creak_error *error = parse_struct(scan, where, &trial);
    if (error)
        return error;
    if (!trial.succeeded && leading_zeros(trial.bytes) >= LEAST_ZERO_RUN)
        return ERROR_AT(where, PAGE_HEADER_INVALID, "There are zeros where the page header should be");
    if (!trial.succeeded)
        return ERROR_AT(where, PAGE_HEADER_INVALID, "The page header does not parse: %s", trial.problem.text);
    fault problem;
    return accept_header(scan, &trial, out, &problem) ? NULL : error_from_fault(where, &problem);
}

/* Every writer puts a struct's fields in order, so its first bytes tell what it may be. */
static bool take_byte(cursor *in, uint8_t expected) {
    uint8_t found;
    return cursor_u8(in, &found) && found == expected;
}

static bool take_i32_field(cursor *in, uint64_t most) {
    uint64_t zigzag;
    return take_byte(in, FIELD_I32) && wire_varint(in, &zigzag) == WIRE_OK && zigzag % 2 == 0 && zigzag / 2 <= most;
}

static bool starts_page(cursor in) {
    return take_i32_field(&in, PAGE_DATA_V2) && take_i32_field(&in, INT32_MAX) && take_i32_field(&in, INT32_MAX);
}

static bool starts_list(cursor in, uint8_t element_type) {
    uint8_t head;
    return take_byte(&in, FIELD_LIST) && cursor_u8(&in, &head) && (head & 15) == element_type;
}

static bool starts_column_meta_data(cursor in) {
    return take_i32_field(&in, PHYSICAL_FIXED_LEN_BYTE_ARRAY) && starts_list(in, WIRE_I32);
}

static bool starts_column_chunk(cursor in) {
    return take_byte(&in, 0x26); /* field 2, an i64: file_offset */
}

static bool starts_footer(cursor in) {
    return take_i32_field(&in, 2) && starts_list(in, WIRE_STRUCT);
}

/* After num_bytes, the algorithm: a union whose first member is an empty struct. */
static bool starts_bloom_filter(cursor in) {
    return take_i32_field(&in, INT32_MAX) && take_byte(&in, 0x1c) && take_byte(&in, 0x1c) && take_byte(&in, 0);
}

static bool starts_column_index(cursor in) {
    return starts_list(in, WIRE_TRUE) || starts_list(in, WIRE_FALSE);
}

static bool starts_offset_index(cursor in) {
    return starts_list(in, WIRE_STRUCT);
}

static const struct item_shape {
    bool (*starts)(cursor in);
    const thrift_layout *layout;
    item_kind kind;
    uint32_t convincing;
} shapes[] = {
    {starts_page, &layout_page_header, ITEM_PAGE, FIELD(1) | FIELD(2) | FIELD(3)},
    {starts_column_meta_data, &layout_column_meta_data, ITEM_CHUNK_METADATA, FIELD(1) | FIELD(2)},
    {starts_column_chunk, &layout_column_chunk, ITEM_CHUNK_METADATA, FIELD(2)},
    {starts_bloom_filter, &layout_bloom_filter_header, ITEM_BLOOM_FILTER, FIELD(4)},
    {starts_footer, &layout_file_meta_data, ITEM_FOOTER, FIELD(1)},
    {starts_column_index, &layout_column_index, ITEM_COLUMN_INDEX, 0},
    {starts_offset_index, &layout_offset_index, ITEM_OFFSET_INDEX, 0},
};

static const struct item_shape *shape_of(creak_bytes start) {
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        if (shapes[i].starts(cursor_over(start)))
            return &shapes[i];
    return NULL;
}

/* A footer that is cut short is known by the root of its schema. */
static bool has_schema_root(creak_bytes footer) {
    cursor in = cursor_over(footer);
    uint8_t type;
    uint64_t count;
    schema_element root;
    thrift_fault problem;
    return take_i32_field(&in, 2) && take_byte(&in, FIELD_LIST) && cursor_left(&in) > 1 &&
           (wire_list(&in, &type, &count) == WIRE_OK || cursor_left(&in)) &&
           thrift_parse(&layout_schema_element, &in, &root, &problem) && root.num_children > 0;
}

/* The size that an item claims, or 0 if what was parsed is no such item. */
static int64_t claimed_size(scanner *scan, const attempt *trial, scanned_item *item) {
    fault problem;
    int64_t used = (int64_t)trial->used;
    if (!trial->succeeded) {
        bool is_cut = trial->problem.ran_out && scan->offset + (int64_t)trial->bytes.size == scan->end;
        return item->kind == ITEM_FOOTER && is_cut && has_schema_root(trial->bytes) ? INT64_MAX : 0;
    }
    switch (item->kind) {
    case ITEM_PAGE:
        /* Pages of other types have too few fields to be told from chance. */
        return accept_header(scan, trial, &item->page, &problem) && item->page.number != CREAK_UNKNOWN
                   ? page_end(&item->page) - scan->offset
                   : 0;
    case ITEM_BLOOM_FILTER: return used + item->bloom_filter.num_bytes;
    case ITEM_CHUNK_METADATA:
        return trial->layout == &layout_column_meta_data || HAS(&item->chunk, CHUNK_META_DATA) ? used : 0;
    default: return used;
    }
}

static place place_of_scan(const scanner *scan) {
    return place_at(place_of_file(scan->input->name), scan->offset);
}

/* Leaves `out->size` 0 if there is no such item at the offset. A false start is paid for from the credit, and without
 * credit only short structs are tried: that keeps the time linear whatever the bytes are. */
static creak_error *try_shape(scanner *scan, const struct item_shape *shape, scanned_item *out) {
    *out = (scanned_item){.kind = shape->kind, .offset = scan->offset};
    bool is_bare = shape->layout == &layout_column_meta_data;
    attempt trial = {.layout = shape->layout,
                     .parsed = is_bare ? &out->chunk.meta_data.present : &out->chunk.present,
                     .convincing = shape->convincing,
                     .limit = scan->search_credit > 0 ? scan->end : MIN(scan->end, scan->offset + HEADER_GUESS)};
    creak_error *error = error_only_io(parse_struct(scan, place_of_scan(scan), &trial));
    int64_t claimed = error ? 0 : claimed_size(scan, &trial, out);
    out->size = MIN(claimed, scan->end - scan->offset);
    out->is_cut = claimed > out->size;
    out->has_stray_field = claimed && trial.problem.has_stray_field;
    if (!claimed)
        scan->search_credit -= (int64_t)trial.bytes.size;
    return error;
}

static bool is_magic(creak_bytes bytes) {
    return bytes.size >= MAGIC_SIZE && memcmp(bytes.data, "PAR1", MAGIC_SIZE) == 0;
}

static creak_error *look_ahead(scanner *scan, int64_t offset, creak_bytes *out) {
    return scanner_peek(scan, place_of_scan(scan), offset, (size_t)MIN(scan->end - offset, HEADER_GUESS), out);
}

creak_error *scanner_identify(scanner *scan, scanned_item *out) {
    forget_header(scan);
    out->kind = ITEM_END;
    out->offset = scan->offset;
    out->size = out->is_cut = out->is_zeros = out->has_stray_field = false;
    if (scan->offset >= scan->end)
        return NULL;
    if (scan->cipher)
        return encrypted_identify(scan, out);
    creak_bytes start;
    creak_error *error = look_ahead(scan, scan->offset, &start);
    const struct item_shape *shape = shape_of(start);
    if (shape) {
        error = try_shape(scan, shape, out);
    } else if (is_magic(start)) {
        out->kind = ITEM_MAGIC;
        out->size = MAGIC_SIZE;
    }
    if (!error && !out->size && scan->finds_frames)
        error = encrypted_identify_frame(scan, out);
    if (!out->size)
        out->kind = ITEM_GAP;
    return error;
}

/* Everything that ends a gap begins with an i32, which memchr finds. Indexes do not, and are too plain to be told from
 * chance anyway. */
static creak_error *search(scanner *scan, bool *only_zeros) {
    if (scan->cipher) {
        *only_zeros = false;
        return encrypted_skip_gap(scan);
    }
    while (scan->offset < scan->end) {
        size_t least = (size_t)MIN(scan->end - scan->offset, HEADER_GUESS);
        creak_error *error = fill_window(scan, PART_UNIDENTIFIED, place_of_scan(scan), scan->offset, least, 0);
        creak_bytes bytes = region_bytes(window_from(scan, scan->offset));
        if (error || !bytes.data)
            return error;
        bytes.size = MIN(bytes.size, (size_t)(scan->end - scan->offset));
        const uint8_t *found = memchr(bytes.data, FIELD_I32, bytes.size);
        size_t passed = found ? (size_t)(found - bytes.data) : bytes.size;
        if (scan->finds_frames)
            passed = encrypted_find_frame(bytes, passed);
        const struct item_shape *shape = passed ? NULL : shape_of(bytes);
        scanned_item item;
        if (shape && ((error = try_shape(scan, shape, &item)) || item.size))
            return error;
        if (!passed && scan->finds_frames && ((error = encrypted_identify_frame(scan, &item)) || item.size))
            return error;
        *only_zeros = *only_zeros && passed && leading_zeros(bytes) >= passed;
        scan->offset += (int64_t)MAX(passed, 1);
        scan->search_credit += CREDIT_PER_BYTE * (int64_t)MAX(passed, 1);
    }
    return NULL;
}

creak_error *scanner_skip_gap(scanner *scan) {
    return search(scan, &(bool){false});
}

/* A file that was appended to an unfinished one starts with its magic number, just before its first page. */
static creak_error *measure_gap(scanner *scan, scanned_item *gap) {
    gap->is_zeros = true;
    creak_bytes last = {0};
    creak_error *error = search(scan, &gap->is_zeros);
    gap->size = scan->offset - gap->offset;
    if (!error && gap->size > MAGIC_SIZE && !gap->is_zeros)
        error = look_ahead(scan, scan->offset - MAGIC_SIZE, &last);
    if (is_magic(last))
        gap->size -= MAGIC_SIZE;
    return error;
}

static creak_error *add_footer_length(scanner *scan, scanned_item *footer) {
    creak_bytes after;
    creak_error *error = look_ahead(scan, footer->offset + footer->size, &after);
    if (after.size >= 4 && load_u32(after.data) == footer->size)
        footer->size += 4;
    return error;
}

creak_error *scanner_next(scanner *scan, scanned_item *out) {
    creak_error *error = scanner_identify(scan, out);
    if (!error && out->kind == ITEM_GAP)
        error = measure_gap(scan, out);
    else if (!error && out->kind == ITEM_FOOTER)
        error = add_footer_length(scan, out);
    if (!error)
        scan->offset = out->offset + out->size;
    return error;
}
