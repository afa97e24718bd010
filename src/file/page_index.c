#include "file/page_index.h"

#include "file/writer.h"
#include "format/thrift/thrift.h"

#include <stdlib.h>

#define INDEX_ERROR(this_chunk, part, ...) \
    ERROR_AT(place_at(chunk_place(this_chunk), (part).offset), PAGE_INDEX_INVALID, __VA_ARGS__)

creak_error *side_data_check(const chunk *this_chunk, side_data part) {
    int64_t end = this_chunk->file->metadata->footer_start;
    if (range_within(part.offset, part.size, MAGIC_SIZE, end))
        return NULL;
    return error_at(place_at(chunk_place(this_chunk), part.offset), part.reason,
                    "The %s claims %" PRId64 " bytes at offset %" PRId64
                    ", but the file's data lies between offsets %d and %" PRId64,
                    part.name, part.size, part.offset, MAGIC_SIZE, end);
}

static module_type module_type_of(file_part part) {
    switch (part) {
    case PART_COLUMN_INDEX: return MODULE_COLUMN_INDEX;
    case PART_OFFSET_INDEX: return MODULE_OFFSET_INDEX;
    case PART_BLOOM_HEADER: return MODULE_BLOOM_HEADER;
    default: return MODULE_BLOOM_BITSET;
    }
}

/* Leaves the plain bytes at the start of `bytes`. */
static creak_error *decrypt_in_place(const chunk *owner, side_data part, place where, uint8_t *bytes) {
    creak_bytes stored = {bytes, (size_t)part.size};
    uint8_t *plain = bytes + MIN(stored.size, MODULE_TEXT_OFFSET);
    size_t size;
    creak_error *error = module_decrypt(&owner->cipher, module_type_of(part.kind), where, stored, plain, &size);
    memmove(bytes, plain, size);
    return error;
}

creak_error *side_data_read(const chunk *this_chunk, side_data part, uint8_t **out) {
    *out = NULL;
    creak_error *error = side_data_check(this_chunk, part);
    if (error)
        return error;
    place where = place_at(chunk_place(this_chunk), part.offset);
    if (part.size > this_chunk->file->limits.max_footer_bytes) {
        fault problem;
        fault_set_limit(&problem, "The size of an index or Bloom filter", part.size,
                        this_chunk->file->limits.max_footer_bytes, CREAK_MAX_FOOTER_BYTES);
        return error_from_fault(where, &problem);
    }
    uint8_t *bytes = malloc(MAX((size_t)part.size, 1));
    if (!bytes)
        return error_no_memory(where.file);
    error = fetch_part(&this_chunk->file->input, part.kind, where, part.offset, bytes, (size_t)part.size);
    if (!error && this_chunk->cipher.key)
        error = decrypt_in_place(this_chunk, part, where, bytes);
    if (error)
        free(bytes);
    else
        *out = bytes;
    return error;
}

/* An absent field is zero, and so is one that a writer sets to say "none". */
static bool is_absent(side_data part) {
    return part.offset == 0 && part.size == 0;
}

static creak_error *unparsed(const chunk *this_chunk, side_data part, const thrift_fault *problem) {
    return INDEX_ERROR(this_chunk, part, "The %s does not parse: %s", part.name, problem->text);
}

/* `*bytes` is the caller's to free, also after a failure. */
static creak_error *read_struct(const chunk *this_chunk, side_data part, const thrift_layout *layout, uint8_t **bytes,
                                void *out) {
    creak_error *error = side_data_read(this_chunk, part, bytes);
    if (error)
        return error;
    cursor in = cursor_over((creak_bytes){*bytes, (size_t)(part.size - side_data_overhead(this_chunk))});
    thrift_fault problem;
    return thrift_parse(layout, &in, out, &problem) ? NULL : unparsed(this_chunk, part, &problem);
}

static creak_error *check_location(const chunk *this_chunk, side_data part, const page_location *pages, int64_t index) {
    const page_location *page = &pages[index];
    int64_t start = index ? page[-1].offset + page[-1].compressed_page_size : this_chunk->start;
    int64_t end = this_chunk->start + this_chunk->size;
    place where = place_at(chunk_place(this_chunk), part.offset);
    where.page = index;
    if (page->compressed_page_size <= 0 || !range_within(page->offset, page->compressed_page_size, start, end))
        return ERROR_AT(where, PAGE_INDEX_INVALID,
                        "The offset index gives the page %" PRId32 " bytes at offset %" PRId64
                        ", but it must lie between offsets %" PRId64 " and %" PRId64,
                        page->compressed_page_size, page->offset, start, end);
    int64_t least = index ? page[-1].first_row_index : 0;
    int64_t most = index ? this_chunk->rows : 0;
    if (page->first_row_index < least || page->first_row_index > most)
        return ERROR_AT(where, PAGE_INDEX_INVALID,
                        "The offset index starts the page at row %" PRId64 ", but only %" PRId64 " to %" PRId64
                        " is possible",
                        page->first_row_index, least, most);
    return NULL;
}

static creak_error *take_locations(const chunk *this_chunk, side_data part, thrift_list list, page_locations *out) {
    if (list.count == 0)
        return this_chunk->rows ? INDEX_ERROR(this_chunk, part, "The offset index has no page for %" PRId64 " rows",
                                              this_chunk->rows)
                                : NULL;
    LIST(page_location) pages = {0};
    creak_error *error = NULL;
    for (int64_t i = 0, count = list.count; i < count && !error; i++) {
        page_location page;
        thrift_fault problem;
        if (!thrift_next_struct(&list, &layout_page_location, &page, &problem))
            error = unparsed(this_chunk, part, &problem);
        else if (!LIST_PUSH(&pages, page))
            error = error_no_memory(this_chunk->file->input.name);
        else
            error = check_location(this_chunk, part, pages.items, i);
    }
    if (error)
        free(pages.items);
    else
        *out = (page_locations){pages.items, (int64_t)pages.count};
    return error;
}

creak_error *page_locations_read(const chunk *this_chunk, page_locations *out) {
    *out = (page_locations){0};
    side_data part = {PART_OFFSET_INDEX, "offset index", CREAK_REASON_PAGE_INDEX_INVALID,
                      this_chunk->stored.offset_index_offset, this_chunk->stored.offset_index_length};
    if (is_absent(part))
        return NULL;
    uint8_t *bytes;
    offset_index stored = {0};
    creak_error *error = read_struct(this_chunk, part, &layout_offset_index, &bytes, &stored);
    if (!error)
        error = take_locations(this_chunk, part, stored.page_locations, out);
    if (creak_error_reason(error) == CREAK_REASON_PAGE_INDEX_INVALID)
        error = error_with_writer_bug(error, chunk_writer_bug(this_chunk, BUG_OFFSET_INDEX));
    free(bytes);
    return error;
}

/* An optional list that is empty is taken as absent. */
static creak_error *check_lengths(const chunk *this_chunk, side_data part, const column_index *stored, int64_t pages) {
    const struct {
        const char *name;
        int64_t count;
        bool is_optional;
    } lists[] = {
        {"null_pages", stored->null_pages.count, false}, {"min_values", stored->min_values.count, false},
        {"max_values", stored->max_values.count, false}, {"null_counts", stored->null_counts.count, true},
        {"nan_counts", stored->nan_counts.count, true},
    };
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        if (lists[i].count != pages && (lists[i].count || !lists[i].is_optional))
            return INDEX_ERROR(this_chunk, part, "The column index has %" PRId64 " %s for %" PRId64 " pages",
                               lists[i].count, lists[i].name, pages);
    }
    return NULL;
}

static int64_t next_count(thrift_list *counts) {
    return counts->count ? thrift_next_integer(counts) : CREAK_UNKNOWN;
}

static bool take_summaries(page_summaries *out) {
    column_index lists = out->stored;
    out->count = lists.null_pages.count;
    out->pages = calloc(MAX((size_t)out->count, 1), sizeof *out->pages);
    for (int64_t i = 0; out->pages && i < out->count; i++) {
        page_summary *page = &out->pages[i];
        page->is_null_page = thrift_next_bool(&lists.null_pages);
        page->min = thrift_next_binary(&lists.min_values);
        page->max = thrift_next_binary(&lists.max_values);
        page->null_count = next_count(&lists.null_counts);
        page->nan_count = next_count(&lists.nan_counts);
    }
    return out->pages != NULL;
}

creak_error *page_summaries_read(const chunk *this_chunk, const page_locations *locations, page_summaries *out) {
    *out = (page_summaries){0};
    side_data part = {PART_COLUMN_INDEX, "column index", CREAK_REASON_PAGE_INDEX_INVALID,
                      this_chunk->stored.column_index_offset, this_chunk->stored.column_index_length};
    if (is_absent(part))
        return NULL;
    creak_error *error = read_struct(this_chunk, part, &layout_column_index, &out->bytes, &out->stored);
    int64_t pages = locations && locations->count ? locations->count : out->stored.null_pages.count;
    if (!error)
        error = check_lengths(this_chunk, part, &out->stored, pages);
    if (!error && !take_summaries(out))
        error = error_no_memory(this_chunk->file->input.name);
    if (error)
        page_summaries_clear(out);
    return error;
}

void page_summaries_clear(page_summaries *summaries) {
    free(summaries->pages);
    free(summaries->bytes);
    *summaries = (page_summaries){0};
}
