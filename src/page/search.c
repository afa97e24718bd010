#include "page/search.h"

#include "format/thrift.h"
#include "source/fetch.h"

enum {
    SHIFT_REACH = 64 << 10,
    SCAN_BLOCK = 256 << 10,
    MAX_HEADERS = 1 << 20,    /* that one search may walk */
    MAX_NEIGHBOURS = 4,       /* other chunks of the same size and count to pass over */
    FIRST_HEADER_BYTE = 0x15, /* field 1, an i32, which every writer puts first */
    HEADER_PROBE = 64,
};

/* A cheap test, on bytes that may stop short of the header's end. */
static bool may_be_header(creak_bytes bytes, size_t at) {
    if (bytes.size - at < 3 || bytes.data[at] != FIRST_HEADER_BYTE || bytes.data[at + 2] != FIRST_HEADER_BYTE)
        return false;
    cursor in = cursor_over((creak_bytes){bytes.data + at, MIN(bytes.size - at, HEADER_PROBE)});
    page_header header;
    thrift_fault problem;
    bool parsed = thrift_parse(&layout_page_header, &in, &header, &problem);
    return bytes.data[at + 1] <= 2 * PAGE_DATA_V2 && (parsed || problem.ran_out);
}

/* Walks to the end or the first fault, spending one of `*headers_left` on each page. */
static creak_error *walk_chain(walker *walk, int64_t *headers_left, page_chain *out) {
    *out = (page_chain){.start = walk->scan.offset};
    walk->scan.headers_only = true;
    creak_error *error = NULL;
    for (bool done = false; !error && !done && *headers_left > 0; --*headers_left) {
        page next;
        if (!out->crossed && walk->scan.offset > out->start && walk->scan.offset < walk->scan.end)
            out->crossed = chunk_starting_at(walk->chunk->file->metadata, walk->scan.offset);
        error = walker_try_next(walk, &next, &done);
        if (error || done || !page_is_data(&next))
            continue;
        int64_t rows = page_declared_rows(walk->chunk, &next);
        out->rows = rows == CREAK_UNKNOWN || out->rows == CREAK_UNKNOWN ? CREAK_UNKNOWN : out->rows + rows;
        out->entries += next.entries;
        out->data_pages++;
    }
    out->end = walk->scan.offset;
    walker_clear(walk);
    return error;
}

/* Tries out a chain. A fault only means that it is not one, so the result is NULL or CREAK_IO. */
static creak_error *try_chain(walker *walk, int64_t *headers_left, page_chain *out, bool *whole) {
    creak_error *error = walk_chain(walk, headers_left, out);
    *whole = !error && out->end >= walk->scan.end;
    return error_only_io(error);
}

creak_error *search_survey(walker *from) {
    const chunk *of = from->chunk;
    walker walk;
    page_chain chain;
    creak_error *error = walker_fork(from, &walk);
    if (!error)
        error = walk_chain(&walk, &(int64_t){INT64_MAX}, &chain);
    if (error || chain.rows == CREAK_UNKNOWN || chain.rows == of->rows)
        return error;
    return ERROR_AT(place_at(chunk_place(of), of->start), ROW_COUNT_MISMATCH,
                    "The chunk's page headers give %" PRId64 " rows, and its row group has %" PRId64, chain.rows,
                    of->rows);
}

static creak_error *try_chunk(const chunk *of, int64_t *headers_left, page_chain *out, bool *whole) {
    walker walk;
    walker_start(&walk, of, NULL);
    return try_chain(&walk, headers_left, out, whole);
}

/* Whether a chunk's pages lie where the footer says. */
static creak_error *is_in_place(const creak_file *file, const chunk_entry *entry, int64_t *headers_left, bool *whole) {
    int64_t group = group_of_entry(file->metadata, entry);
    chunk other;
    creak_error *error = group_check(file, group);
    if (!error)
        error = chunk_parse(file, group, (int32_t)(entry - file->metadata->groups[group].chunks), &other);
    return error ? error_only_io(error) : try_chunk(&other, headers_left, &(page_chain){0}, whole);
}

/* Sets `*shift` to the distance of the nearest place where the chunk fits, or leaves it 0. */
static creak_error *find_shift(const chunk *of, creak_bytes nearby, int64_t nearby_offset, int64_t *shift) {
    const creak_metadata *metadata = of->file->metadata;
    int64_t headers_left = MAX_HEADERS;
    int neighbours = 0;
    int64_t stated = of->start - nearby_offset;
    int64_t reach = MIN(SHIFT_REACH, MAX(stated, (int64_t)nearby.size - stated));
    for (int64_t step = 2; step <= 2 * reach + 1 && headers_left > 0 && neighbours < MAX_NEIGHBOURS; step++) {
        int64_t at = stated + (step % 2 ? -(step / 2) : step / 2);
        if (at < 0 || at >= (int64_t)nearby.size || !may_be_header(nearby, (size_t)at) ||
            !range_within(nearby_offset + at, of->size, MAGIC_SIZE, metadata->footer_start))
            continue;
        chunk moved = *of;
        moved.start = nearby_offset + at;
        page_chain chain;
        bool whole, is_taken = chunk_starting_at(metadata, moved.start) != NULL;
        creak_error *error = try_chunk(&moved, &headers_left, &chain, &whole);
        /* Where all pages have one size, any run of as many fits, also one that is made of two chunks. */
        if (whole && !is_taken && chain.crossed)
            error = is_in_place(of->file, chain.crossed, &headers_left, &is_taken);
        if (error)
            return error;
        if (whole && !is_taken) {
            *shift = moved.start - of->start;
            break;
        }
        neighbours += whole;
    }
    return NULL;
}

creak_error *search_shifted_chunk(const chunk *of, creak_error *error) {
    int64_t start = MAX(of->start - SHIFT_REACH, MAGIC_SIZE);
    int64_t end = MIN(of->start + SHIFT_REACH + HEADER_PROBE, of->file->metadata->footer_start);
    if (of->size == 0)
        return error;
    place where = place_at(chunk_place(of), of->start);
    buffer *nearby = buffer_new(NULL, (size_t)(end - start));
    creak_error *failure =
        nearby ? fetch_part(&of->file->input, PART_UNIDENTIFIED, where, start, nearby->data, (size_t)(end - start))
               : error_no_memory(where.file);
    int64_t shift = 0;
    if (nearby && !failure)
        failure = find_shift(of, (creak_bytes){nearby->data, (size_t)(end - start)}, start, &shift);
    buffer_release(nearby);
    if (!failure && !shift)
        return error;
    creak_error_free(error);
    int64_t distance = shift < 0 ? -shift : shift;
    return failure ? failure
                   : ERROR_AT(where, OFFSETS_SHIFTED,
                              "The footer puts the chunk at byte %" PRId64 ", but its pages start %" PRId64
                              " %s %s, at byte %" PRId64 ": bytes were %s before it, or its writer lost its position",
                              of->start, distance, distance == 1 ? "byte" : "bytes", shift < 0 ? "earlier" : "later",
                              of->start + shift, shift < 0 ? "lost" : "added");
}

/* Tries the candidates among the first `count` of `bytes`, and moves `*next` past those that have been ruled out. */
static creak_error *scan_block(const walker *from, creak_bytes bytes, size_t count, int64_t *next,
                               int64_t *headers_left, page_chain *out) {
    int64_t offset = *next;
    *next += (int64_t)count;
    for (size_t at = 0; *headers_left > 0 && at < count; at++) {
        if (!may_be_header(bytes, at))
            continue;
        walker walk;
        walker_start(&walk, from->chunk, NULL);
        walker_seek(&walk, offset + (int64_t)at, 1, CREAK_UNKNOWN);
        walk.dictionary_header_size = from->dictionary_header_size;
        page_chain chain;
        bool whole;
        creak_error *error = try_chain(&walk, headers_left, &chain, &whole);
        if (whole)
            *out = chain;
        if (error || whole)
            return error;
        /* Two headers in a row are no accident, so the rest of their chain meets the same fault. */
        if (chain.data_pages >= 2) {
            at = (size_t)(chain.end - offset);
            *next = MAX(*next, chain.end + 1);
        }
    }
    return NULL;
}

creak_error *search_chain_after(const walker *from, page_chain *out) {
    *out = (page_chain){.start = CREAK_UNKNOWN};
    place where = chunk_place(from->chunk);
    buffer *block = buffer_new(from->pool, SCAN_BLOCK + HEADER_PROBE);
    if (!block)
        return error_no_memory(where.file);
    creak_error *error = NULL;
    int64_t headers_left = MAX_HEADERS;
    for (int64_t next = from->scan.offset + 1; !error && out->start < 0 && next < from->scan.end && headers_left > 0;) {
        size_t size = (size_t)MIN(from->scan.end - next, SCAN_BLOCK + HEADER_PROBE);
        error = fetch_part(&from->chunk->file->input, PART_UNIDENTIFIED, where, next, block->data, size);
        if (!error)
            error =
                scan_block(from, (creak_bytes){block->data, size}, MIN(size, SCAN_BLOCK), &next, &headers_left, out);
    }
    buffer_release(block);
    return error;
}
