#include "page/walker.h"

#include "format/thrift.h"
#include "page/header.h"
#include "page/search.h"
#include "source/fetch.h"

enum {
    HEADER_GUESS = 256,          /* enough for a header without long statistics */
    READ_AHEAD = 64 << 10,       /* small pages are read many at a time */
    SMALL_PAGE = 2 << 10,        /* costs less to copy than a read of its header alone */
    MAX_HEADER_SIZE = 128 << 20, /* statistics may hold two whole values, twice */
    LEAST_ZERO_RUN = 8,
};

void walker_start(walker *walk, const chunk *of, buffer_pool *pool) {
    *walk = (walker){.chunk = of, .pool = pool, .offset = of->start, .end = of->start + of->size};
    walk->horizon = walk->end;
}

void walker_clear(walker *walk) {
    buffer_release(walk->window.owner);
    buffer_release(walk->header_owner);
    walk->window = (region){0};
    walk->header_owner = NULL;
}

void walker_seek(walker *walk, int64_t offset, int64_t number, int64_t entries) {
    walk->offset = offset;
    walk->data_pages = number;
    walk->entries = entries;
}

place page_place(const chunk *in, const page *of) {
    place where = place_at(chunk_place(in), of->offset);
    where.page = of->number;
    return where;
}

/* parquet-mr up to 1.2.8 left the dictionary page's header out of the chunk's size. */
static int64_t lenient_end(const walker *walk) {
    return MIN(walk->end + walk->dictionary_header_size, walk->chunk->file->metadata->footer_start);
}

static region window_from(const walker *walk, int64_t offset) {
    if (!walk->window.data || !range_within(offset - walk->window_offset, 0, 0, (int64_t)walk->window.size))
        return (region){0};
    size_t skipped = (size_t)(offset - walk->window_offset);
    return (region){walk->window.data + skipped, walk->window.size - skipped, walk->window.owner};
}

/* Makes the window hold `needed` bytes from `offset` on, and what is likely to be wanted after them. Batches may point
 * into the old window, so it is never written again. */
static creak_error *fill_window(walker *walk, file_part part, place where, int64_t offset, size_t needed,
                                size_t padding) {
    region held = window_from(walk, offset);
    if (held.data && held.size >= needed)
        return NULL;
    bool pages_are_small = walk->data_pages && offset - walk->chunk->start < walk->data_pages * SMALL_PAGE;
    size_t wanted = walk->headers_only && !pages_are_small ? needed : MAX(needed + HEADER_GUESS, READ_AHEAD);
    size_t size = MAX(needed, MIN(wanted, (size_t)MAX(walk->horizon - offset, 0)));
    buffer *fresh = buffer_new(walk->pool, padding + size);
    if (!fresh)
        return error_no_memory(where.file);
    uint8_t *bytes = fresh->data + padding;
    if (held.data)
        memcpy(bytes, held.data, held.size);
    creak_error *error = fetch_part(&walk->chunk->file->input, part, where, offset + (int64_t)held.size,
                                    bytes + held.size, size - held.size);
    if (error) {
        buffer_release(fresh);
        return error;
    }
    buffer_release(walk->window.owner);
    walk->window = (region){bytes, size, fresh};
    walk->window_offset = offset;
    return NULL;
}

creak_error *walker_payload(walker *walk, const page *of, size_t aligned_at, region *out) {
    int64_t offset = of->offset + of->header_size;
    size_t size = (size_t)of->header.compressed_page_size;
    const data_page_header_v2 *v2 = &of->header.data_page_header_v2;
    bool header_is_pointed_into = of->header.data_page_header.statistics.present || v2->statistics.present;
    if (header_is_pointed_into && window_from(walk, offset).size < size)
        walk->header_owner = buffer_retain(walk->window.owner);
    creak_error *error =
        fill_window(walk, PART_PAGE, page_place(walk->chunk, of), offset, size, padding_to_align(aligned_at));
    if (!error)
        *out = (region){window_from(walk, offset).data, size, walk->window.owner};
    return error;
}

/* Until a header has parsed, the footer says what kind of page should be there. */
static int64_t expected_number(const walker *walk) {
    const column_meta_data *meta = &walk->chunk->stored.meta_data;
    bool at_dictionary = walk->offset == meta->dictionary_page_offset && walk->offset < meta->data_page_offset;
    return at_dictionary ? CREAK_DICTIONARY_PAGE : walk->data_pages;
}

creak_error *walker_fork(walker *from, walker *out) {
    place where = page_place(from->chunk, &(page){.offset = from->offset, .number = expected_number(from)});
    size_t needed = (size_t)MIN(from->end - from->offset, HEADER_GUESS);
    creak_error *error = needed ? fill_window(from, PART_PAGE_HEADER, where, from->offset, needed, 0) : NULL;
    *out = *from;
    out->header_owner = NULL;
    if (!error && out->window.owner)
        buffer_retain(out->window.owner);
    return error;
}

static creak_error *unparsable(place where, creak_bytes bytes, const thrift_fault *problem) {
    size_t zeros = 0;
    while (zeros < MIN(bytes.size, LEAST_ZERO_RUN) && bytes.data[zeros] == 0)
        zeros++;
    if (zeros == LEAST_ZERO_RUN)
        return ERROR_AT(where, PAGE_HEADER_INVALID, "There are zeros where the page header should be");
    return ERROR_AT(where, PAGE_HEADER_INVALID, "The page header does not parse: %s", problem->text);
}

static creak_error *parse_header(walker *walk, page *out) {
    place where = page_place(walk->chunk, out);
    size_t most = MIN((size_t)(lenient_end(walk) - walk->offset), MAX_HEADER_SIZE);
    for (size_t wanted = HEADER_GUESS;; wanted *= 4) {
        creak_error *error = fill_window(walk, PART_PAGE_HEADER, where, walk->offset, MIN(wanted, most), 0);
        if (error)
            return error;
        creak_bytes bytes = region_bytes(window_from(walk, walk->offset));
        bytes.size = MIN(bytes.size, most);
        cursor in = cursor_over(bytes);
        thrift_fault problem;
        if (thrift_parse(&layout_page_header, &in, &out->header, &problem)) {
            out->header_size = (int32_t)(in.at - bytes.data);
            return NULL;
        }
        if (!problem.ran_out || bytes.size == most)
            return unparsable(where, bytes, &problem);
        wanted = MAX(wanted, bytes.size);
    }
}

static bool check_position(const walker *walk, const page *of, fault *problem) {
    if (page_end(of) > walk->end && page_end(of) != lenient_end(walk))
        return FAIL(problem, PAGE_OUT_OF_BOUNDS,
                    "The page ends at byte %" PRId64 ", %" PRId64 " bytes past the end that the footer gives its chunk",
                    page_end(of), page_end(of) - walk->end);
    if (of->number == CREAK_DICTIONARY_PAGE && (walk->data_pages || walk->dictionary_header_size))
        return FAIL(problem, DICTIONARY_MISPLACED, "A dictionary page follows %s, and must be its chunk's first page",
                    walk->data_pages ? "a data page" : "another");
    int64_t expected = walk->chunk->stored.meta_data.num_values;
    if (page_is_data(of) && walk->entries != CREAK_UNKNOWN && of->entries > expected - walk->entries)
        return FAIL(problem, VALUE_COUNT_MISMATCH,
                    "The page brings the chunk to %" PRId64 " values, and the footer gives it %" PRId64,
                    walk->entries + of->entries, expected);
    return true;
}

static creak_error *read_header(walker *walk, page *out) {
    out->offset = walk->offset;
    out->number = expected_number(walk);
    creak_error *error = parse_header(walk, out);
    if (error)
        return error;
    fault problem;
    if (!header_check(walk->chunk->leaf, out, &problem))
        return error_from_fault(page_place(walk->chunk, out), &problem);
    int32_t type = out->header.type;
    out->number = type == PAGE_DATA || type == PAGE_DATA_V2 ? walk->data_pages
                  : type == PAGE_DICTIONARY                 ? CREAK_DICTIONARY_PAGE
                                                            : CREAK_UNKNOWN;
    return check_position(walk, out, &problem) ? NULL : error_from_fault(page_place(walk->chunk, out), &problem);
}

creak_error *walker_try_next(walker *walk, page *out, bool *done) {
    buffer_release(walk->header_owner);
    walk->header_owner = NULL;
    int64_t expected = walk->chunk->stored.meta_data.num_values;
    *done = walk->offset >= walk->end;
    if (*done && walk->entries != CREAK_UNKNOWN && walk->entries != expected)
        return ERROR_AT(place_at(chunk_place(walk->chunk), walk->chunk->start), VALUE_COUNT_MISMATCH,
                        "The chunk's %" PRId64 " data pages hold %" PRId64 " values, and the footer gives it %" PRId64,
                        walk->data_pages, walk->entries, expected);
    if (*done)
        return NULL;

    creak_error *error = read_header(walk, out);
    /* After the last value, bytes that are no page are padding. */
    if (walk->entries == expected && creak_error_reason(error) == CREAK_REASON_PAGE_HEADER_INVALID) {
        creak_error_free(error);
        *done = true;
        return NULL;
    }
    if (error)
        return error;
    walk->offset = page_end(out);
    if (out->number == CREAK_DICTIONARY_PAGE)
        walk->dictionary_header_size = out->header_size;
    if (page_is_data(out)) {
        walk->data_pages++;
        if (walk->entries != CREAK_UNKNOWN)
            walk->entries += out->entries;
    }
    return NULL;
}

creak_error *walker_next(walker *walk, page *out, bool *done) {
    creak_error *error = walker_try_next(walk, out, done);
    if (walk->offset == walk->chunk->start && creak_error_is(error, CREAK_READ_INVALID))
        return search_shifted_chunk(walk->chunk, error);
    return error;
}
