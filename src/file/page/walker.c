#include "file/page/walker.h"

#include "file/writer.h"

#include <stdlib.h>

void walker_start(walker *walk, const chunk *this_chunk, buffer_pool *pool) {
    *walk = (walker){.chunk = this_chunk, .pool = pool, .memory.limit = this_chunk->file->limits.max_memory_bytes};
    scanner_start(&walk->scan, &this_chunk->file->input, this_chunk->start, this_chunk->start + this_chunk->size, pool,
                  &walk->memory);
    walk->scan.cipher = this_chunk->cipher.key ? &this_chunk->cipher : NULL;
}

void walker_clear(walker *walk) {
    scanner_clear(&walk->scan);
}

void walker_seek(walker *walk, int64_t offset, int64_t number, int64_t entries) {
    walk->scan.offset = offset;
    walk->data_pages = number;
    walk->entries = entries;
}

place page_place(const chunk *in, const page *this_page) {
    place where = place_at(chunk_place(in), this_page->offset);
    where.page = this_page->number;
    return where;
}

/* parquet-mr up to 1.2.8 left the dictionary page's header out of the chunk's size. */
static int64_t lenient_end(const walker *walk) {
    return MIN(walk->scan.end + walk->dictionary_header_size, walk->chunk->file->metadata->footer_start);
}

creak_error *walker_payload(walker *walk, const page *this_page, size_t aligned_at, region *out) {
    return scanner_payload(&walk->scan, page_place(walk->chunk, this_page), this_page, aligned_at, out);
}

/* Until a header has parsed, the footer says what kind of page should be there. */
static int64_t expected_number(const walker *walk) {
    const column_meta_data *meta = &walk->chunk->stored.meta_data;
    bool at_dictionary =
        walk->scan.offset == meta->dictionary_page_offset && walk->scan.offset < meta->data_page_offset;
    return at_dictionary ? CREAK_DICTIONARY_PAGE : walk->data_pages;
}

static place next_place(const walker *walk) {
    return page_place(walk->chunk, &(page){.offset = walk->scan.offset, .number = expected_number(walk)});
}

creak_error *walker_fork(walker *from, walker *out) {
    *out = *from;
    return scanner_fork(&from->scan, next_place(from), &out->scan);
}

static bool check_position(const walker *walk, const page *this_page, fault *problem) {
    if (page_end(this_page) > walk->scan.end && page_end(this_page) != lenient_end(walk))
        return FAIL(problem, PAGE_OUT_OF_BOUNDS,
                    "The page ends at byte %" PRId64 ", %" PRId64 " bytes past the end that the footer gives its chunk",
                    page_end(this_page), page_end(this_page) - walk->scan.end);
    if (this_page->number == CREAK_DICTIONARY_PAGE && (walk->data_pages || walk->dictionary_header_size))
        return FAIL(problem, DICTIONARY_MISPLACED, "A dictionary page follows %s, and must be its chunk's first page",
                    walk->data_pages ? "a data page" : "another");
    int64_t expected = walk->chunk->stored.meta_data.num_values;
    if (page_is_data(this_page) && walk->entries != CREAK_UNKNOWN && this_page->entries > expected - walk->entries)
        return FAIL(problem, VALUE_COUNT_MISMATCH,
                    "The page brings the chunk to %" PRId64 " values, and the footer gives it %" PRId64,
                    walk->entries + this_page->entries, expected);
    return true;
}

static creak_error *read_header(walker *walk, page *out) {
    const chunk *in = walk->chunk;
    int64_t offset = walk->scan.offset;
    creak_error *error = scanner_header(&walk->scan, next_place(walk), lenient_end(walk), out);
    const creak_error *missing = file_missing_bytes(in->file, offset, error ? offset + 1 : page_end(out));
    if (missing && !(error = error_only_io(error)))
        return creak_error_copy(missing);
    if (error)
        return error;
    if (page_is_data(out))
        out->number = walk->data_pages;
    fault problem;
    if (check_position(walk, out, &problem))
        return NULL;
    error = error_from_fault(page_place(in, out), &problem);
    return problem.reason == CREAK_REASON_DICTIONARY_MISPLACED
               ? error_with_writer_bug(error, chunk_writer_bug(in, BUG_SECOND_DICTIONARY))
               : error;
}

/* As creak_scan_select takes it, and with no bare space or comma. */
static void add_column_name(text *out, const char *name) {
    bool is_quoted = !*name || strpbrk(name, " ,.\"");
    text_add(out, is_quoted ? "\"" : "");
    for (; *name; name++)
        text_add_bytes(out, *name == '"' ? "\"\"" : name, *name == '"' ? 2 : 1);
    text_add(out, is_quoted ? "\"" : "");
}

/* Chunks are written in order, so the columns before the first that is cut are complete. */
static creak_error *explain_cut(const walker *walk) {
    enum { LONGEST_LIST = 4096 };
    const creak_metadata *metadata = walk->chunk->file->metadata;
    const creak_field *root = metadata->schema.root;
    const chunk_entry *chunks = metadata->groups[walk->chunk->row_group].chunks;
    text names = {0};
    for (const creak_field *each = root->children;
         each < root->children + root->child_count && names.size < LONGEST_LIST && each->leaf_count > 0 &&
         !chunks[each->first_leaf + each->leaf_count - 1].is_cut;
         each++) {
        text_add(&names, names.size ? "," : "");
        add_column_name(&names, each->name);
    }
    creak_error *error =
        names.failed ? error_no_memory(walk->chunk->file->input.name)
                     : ERROR_AT(next_place(walk), FILE_TRUNCATED, "The chunk's pages from this one on are missing");
    if (names.size && !names.failed)
        error = error_with_proposal(error, "columns", names.data, "saves its row group, in which those are complete");
    free(names.data);
    return error;
}

creak_error *walker_next(walker *walk, page *out, bool *done) {
    int64_t expected = walk->chunk->stored.meta_data.num_values;
    *done = walk->scan.offset >= walk->scan.end;
    if (walk->scan.offset == walk->scan.end && chunk_entry_of(walk->chunk)->is_cut)
        return explain_cut(walk);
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
    walk->scan.offset = page_end(out);
    if (out->number == CREAK_DICTIONARY_PAGE)
        walk->dictionary_header_size = out->header_size;
    if (page_is_data(out)) {
        walk->data_pages++;
        if (walk->entries != CREAK_UNKNOWN)
            walk->entries += out->entries;
    }
    return NULL;
}

int64_t page_declared_rows(const chunk *in, const page *this_page) {
    if (in->leaf->field->repetition_level == 0)
        return this_page->entries;
    if (this_page->header.type == PAGE_DATA_V2 && !chunk_writer_bug(in, BUG_V2_NUM_ROWS))
        return this_page->header.data_page_header_v2.num_rows < 0 ? CREAK_UNKNOWN
                                                                  : this_page->header.data_page_header_v2.num_rows;
    return CREAK_UNKNOWN;
}
