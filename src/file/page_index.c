#include "file/page_index.h"

#include "file/writer.h"
#include "format/thrift.h"

#include <stdlib.h>

#define INDEX_ERROR(of, part, ...) ERROR_AT(place_at(chunk_place(of), (part).offset), PAGE_INDEX_INVALID, __VA_ARGS__)

creak_error *side_data_check(const chunk *of, side_data part) {
    int64_t end = of->file->metadata->footer_start;
    if (range_within(part.offset, part.size, MAGIC_SIZE, end))
        return NULL;
    return error_at(place_at(chunk_place(of), part.offset), part.reason,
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

creak_error *side_data_read(const chunk *of, side_data part, uint8_t **out) {
    *out = NULL;
    creak_error *error = side_data_check(of, part);
    if (error)
        return error;
    place where = place_at(chunk_place(of), part.offset);
    if (part.size > of->file->limits.max_footer_bytes) {
        fault problem;
        fault_set_limit(&problem, "The size of an index or Bloom filter", part.size, of->file->limits.max_footer_bytes,
                        CREAK_MAX_FOOTER_BYTES);
        return error_from_fault(where, &problem);
    }
    uint8_t *bytes = malloc(MAX((size_t)part.size, 1));
    if (!bytes)
        return error_no_memory(where.file);
    error = fetch_part(&of->file->input, part.kind, where, part.offset, bytes, (size_t)part.size);
    if (!error && of->cipher.key)
        error = decrypt_in_place(of, part, where, bytes);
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

static creak_error *unparsed(const chunk *of, side_data part, const thrift_fault *problem) {
    return INDEX_ERROR(of, part, "The %s does not parse: %s", part.name, problem->text);
}

/* `*bytes` is the caller's to free, also after a failure. */
static creak_error *read_struct(const chunk *of, side_data part, const thrift_layout *layout, uint8_t **bytes,
                                void *out) {
    creak_error *error = side_data_read(of, part, bytes);
    if (error)
        return error;
    cursor in = cursor_over((creak_bytes){*bytes, (size_t)(part.size - side_data_overhead(of))});
    thrift_fault problem;
    return thrift_parse(layout, &in, out, &problem) ? NULL : unparsed(of, part, &problem);
}

static creak_error *check_location(const chunk *of, side_data part, const page_location *pages, int64_t index) {
    const page_location *page = &pages[index];
    int64_t start = index ? page[-1].offset + page[-1].compressed_page_size : of->start;
    int64_t end = of->start + of->size;
    place where = place_at(chunk_place(of), part.offset);
    where.page = index;
    if (page->compressed_page_size <= 0 || !range_within(page->offset, page->compressed_page_size, start, end))
        return ERROR_AT(where, PAGE_INDEX_INVALID,
                        "The offset index gives the page %" PRId32 " bytes at offset %" PRId64
                        ", but it must lie between offsets %" PRId64 " and %" PRId64,
                        page->compressed_page_size, page->offset, start, end);
    int64_t least = index ? page[-1].first_row_index : 0;
    int64_t most = index ? of->rows : 0;
    if (page->first_row_index < least || page->first_row_index > most)
        return ERROR_AT(where, PAGE_INDEX_INVALID,
                        "The offset index starts the page at row %" PRId64 ", but only %" PRId64 " to %" PRId64
                        " is possible",
                        page->first_row_index, least, most);
    return NULL;
}

static creak_error *take_locations(const chunk *of, side_data part, thrift_list list, page_locations *out) {
    if (list.count == 0)
        return of->rows ? INDEX_ERROR(of, part, "The offset index has no page for %" PRId64 " rows", of->rows) : NULL;
    LIST(page_location) pages = {0};
    creak_error *error = NULL;
    for (int64_t i = 0, count = list.count; i < count && !error; i++) {
        page_location page;
        thrift_fault problem;
        if (!thrift_next_struct(&list, &layout_page_location, &page, &problem))
            error = unparsed(of, part, &problem);
        else if (!LIST_PUSH(&pages, page))
            error = error_no_memory(of->file->input.name);
        else
            error = check_location(of, part, pages.items, i);
    }
    if (error)
        free(pages.items);
    else
        *out = (page_locations){pages.items, (int64_t)pages.count};
    return error;
}

creak_error *page_locations_read(const chunk *of, page_locations *out) {
    *out = (page_locations){0};
    side_data part = {PART_OFFSET_INDEX, "offset index", CREAK_REASON_PAGE_INDEX_INVALID,
                      of->stored.offset_index_offset, of->stored.offset_index_length};
    if (is_absent(part))
        return NULL;
    uint8_t *bytes;
    offset_index stored = {0};
    creak_error *error = read_struct(of, part, &layout_offset_index, &bytes, &stored);
    if (!error)
        error = take_locations(of, part, stored.page_locations, out);
    if (creak_error_reason(error) == CREAK_REASON_PAGE_INDEX_INVALID)
        error = error_with_writer_bug(error, chunk_writer_bug(of, BUG_OFFSET_INDEX));
    free(bytes);
    return error;
}

/* An optional list that is empty is taken as absent. */
static creak_error *check_lengths(const chunk *of, side_data part, const column_index *stored, int64_t pages) {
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
            return INDEX_ERROR(of, part, "The column index has %" PRId64 " %s for %" PRId64 " pages", lists[i].count,
                               lists[i].name, pages);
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

creak_error *page_summaries_read(const chunk *of, const page_locations *locations, page_summaries *out) {
    *out = (page_summaries){0};
    side_data part = {PART_COLUMN_INDEX, "column index", CREAK_REASON_PAGE_INDEX_INVALID,
                      of->stored.column_index_offset, of->stored.column_index_length};
    if (is_absent(part))
        return NULL;
    creak_error *error = read_struct(of, part, &layout_column_index, &out->bytes, &out->stored);
    int64_t pages = locations && locations->count ? locations->count : out->stored.null_pages.count;
    if (!error)
        error = check_lengths(of, part, &out->stored, pages);
    if (!error && !take_summaries(out))
        error = error_no_memory(of->file->input.name);
    if (error)
        page_summaries_clear(out);
    return error;
}

void page_summaries_clear(page_summaries *summaries) {
    free(summaries->pages);
    free(summaries->bytes);
    *summaries = (page_summaries){0};
}
