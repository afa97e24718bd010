#include "damage/recover/subfiles.h"

#include "damage/recover/chunk_schema.h"
#include "damage/recover/footer_doubt.h"
#include "damage/recover/joined.h"
#include "file/page/scanner.h"

#include <stdlib.h>

enum { BLOCK_SIZE = 16 << 10, LENGTH_SIZE = TRAILER_SIZE - MAGIC_SIZE };

typedef struct splitter {
    const input *in;
    const options *limits;
    subfile_list *out;
    scanner scan;
    int64_t content_end; /* after the last byte that is not zero */
    subfile next;        /* the one that is being passed */
    bool has_magic;
    bool ends_with_page; /* so a trailer at the end is that of a file in its last value */
    bool has_gap;        /* so the scanner may have strayed into a file that a value holds */
    bool is_in_cut_page; /* and that is likely */
} splitter;

static creak_error *fetch(const input *in, int64_t offset, void *bytes, int64_t size) {
    return fetch_part(in, PART_UNIDENTIFIED, place_of_file(in->name), offset, bytes, (size_t)size);
}

static creak_error *find_content_end(const input *in, int64_t *end) {
    uint8_t block[BLOCK_SIZE];
    for (*end = in->size; *end > 0;) {
        int64_t size = MIN(*end, BLOCK_SIZE);
        creak_error *error = fetch(in, *end - size, block, size);
        if (error)
            return error;
        for (; size > 0; --size, --*end)
            if (block[size - 1])
                return NULL;
    }
    return NULL;
}

static creak_error *end_subfile(splitter *pass, int64_t end) {
    subfile ended = pass->next;
    ended.end = end;
    pass->next = (subfile){.start = end, .footer_start = CREAK_UNKNOWN};
    pass->has_magic = pass->has_gap = pass->is_in_cut_page = false;
    if (LIST_PUSH(pass->out, ended))
        return NULL;
    creak_metadata_free(ended.whole);
    partial_footer_clear(&ended.partial);
    return error_no_memory(pass->in->name);
}

/* The last footer says where its file starts, which is later than was thought if an unfinished one precedes it. */
static creak_error *find_start_of_last(splitter *pass, const creak_metadata *footer) {
    creak_error *diagnosis = joined_probe(pass->in, footer, pass->limits);
    int64_t start = creak_error_is(diagnosis, CREAK_READ_INVALID) ? creak_error_offset(diagnosis) : 0;
    creak_error *error = error_only_io(diagnosis);
    if (error || start <= pass->next.start)
        return error;
    if (pass->has_magic)
        return end_subfile(pass, start);
    pass->next.start = start;
    return NULL;
}

static creak_error *read_footer(const splitter *pass, int64_t start, int64_t end, creak_metadata **out) {
    if (end - start > pass->limits->max_footer_bytes)
        return NULL;
    creak_bytes bytes;
    creak_error *error = footer_fetch(pass->in, start, end, &bytes);
    return error ? error : metadata_parse(pass->in, bytes, start, pass->limits, out);
}

/* Ends the subfile if a sound footer of its own lies between the two offsets. */
static creak_error *try_footer(splitter *pass, int64_t start, int64_t end) {
    bool is_last = end + TRAILER_SIZE >= pass->content_end;
    creak_metadata *footer = NULL;
    creak_error *error = error_only_io(read_footer(pass, start, end, &footer));
    if (!footer)
        return error;
    if (is_last)
        error = find_start_of_last(pass, footer);
    bool has_sure_start = pass->next.start == 0 || pass->out->count > 0;
    bool is_own = is_last || !pass->has_gap || (has_sure_start && pass->next.start + footer->reach.end == start);
    if (!error && is_own && pass->next.start == 0) {
        creak_error *omission = find_omitted_group(pass->in, footer, pass->limits);
        is_own = !omission;
        error = error_only_io(omission);
    }
    if (error || !is_own) {
        creak_metadata_free(footer);
        return error;
    }
    pass->next.whole = footer;
    pass->next.footer_start = start;
    pass->scan.offset = MIN(end + TRAILER_SIZE, pass->in->size);
    return end_subfile(pass, pass->scan.offset);
}

static creak_error *has_footer_start(splitter *pass, int64_t offset, bool *found) {
    uint8_t first[FOOTER_START_SIZE];
    *found = false;
    if (pass->in->size - offset < FOOTER_START_SIZE)
        return NULL;
    creak_error *error = fetch(pass->in, offset, first, sizeof first);
    *found = !error && is_footer_start(first);
    return error;
}

static creak_error *take_footer(splitter *pass, const scanned_item *footer) {
    uint8_t length[LENGTH_SIZE];
    int64_t end = footer->offset + footer->size - LENGTH_SIZE;
    if (!pass->is_in_cut_page)
        pass->next.footer_start = footer->offset;
    creak_error *error = fetch(pass->in, end, length, sizeof length);
    return error || load_u32(length) != end - footer->offset ? error : try_footer(pass, footer->offset, end);
}

static creak_error *take_gap(splitter *pass, const scanned_item *gap) {
    bool is_footer = false;
    creak_error *error = NULL;
    if (!pass->is_in_cut_page && pass->next.footer_start == CREAK_UNKNOWN)
        error = has_footer_start(pass, gap->offset, &is_footer);
    if (is_footer)
        pass->next.footer_start = gap->offset;
    pass->has_gap = true;
    return error;
}

static creak_error *take_item(splitter *pass, const scanned_item *item) {
    switch (item->kind) {
    case ITEM_FOOTER: return take_footer(pass, item);
    case ITEM_GAP: return take_gap(pass, item);
    case ITEM_CHUNK_METADATA: pass->next.stray_copies += item->has_stray_field; return NULL;
    case ITEM_MAGIC:
        if (!pass->has_magic && !pass->next.has_pages && pass->next.footer_start == CREAK_UNKNOWN) {
            pass->next.start = item->offset;
            pass->has_magic = true;
        }
        return NULL;
    case ITEM_PAGE:
        pass->next.has_pages = true;
        pass->next.pages++;
        pass->next.stray_headers += item->has_stray_field;
        pass->next.footer_start = CREAK_UNKNOWN;
        pass->ends_with_page = !item->is_cut && item->offset + item->size == pass->in->size;
        if (!item->is_cut)
            return NULL;
        pass->has_gap = pass->is_in_cut_page = true;
        pass->scan.offset = page_payload(&item->page);
        return scanner_skip_gap(&pass->scan);
    default: return NULL;
    }
}

/* Where the pages did not lead to the last footer, its length may. Sets `*footer_end` to where its bytes end. */
static creak_error *follow_trailer(splitter *pass, int64_t *footer_end) {
    uint8_t trailer[TRAILER_SIZE];
    int64_t end = pass->content_end - TRAILER_SIZE;
    *footer_end = pass->content_end;
    if (end <= pass->next.start + MAGIC_SIZE || pass->ends_with_page)
        return NULL;
    creak_error *error = fetch(pass->in, end, trailer, sizeof trailer);
    if (error || memcmp(trailer + LENGTH_SIZE, "PAR1", MAGIC_SIZE) != 0)
        return error;
    int64_t start = end - load_u32(trailer);
    if (pass->next.footer_start != CREAK_UNKNOWN && pass->next.footer_start < end)
        start = pass->next.footer_start;
    if (start < pass->next.start + MAGIC_SIZE || start == end)
        return NULL;
    *footer_end = end;
    pass->next.footer_start = start;
    return try_footer(pass, start, end);
}

static creak_error *end_last_subfile(splitter *pass) {
    int64_t footer_end;
    creak_error *error = follow_trailer(pass, &footer_end);
    subfile *last = &pass->next;
    if (error || !(pass->has_magic || pass->next.has_pages))
        return error;
    if (last->footer_start != CREAK_UNKNOWN)
        error = partial_footer_read(pass->in, last->footer_start, footer_end, pass->limits, &last->partial);
    /* A footer that has its trailer was not cut, though damage may make it run out. */
    last->partial.is_cut &= footer_end == pass->content_end;
    if (!error)
        error = mend_schema_by_chunks(&last->partial, pass->in, last->start, pass->limits);
    error_keep_first(&error, end_subfile(pass, pass->in->size));
    return error;
}

creak_error *subfiles_find(const input *in, const options *limits, subfile_list *out) {
    *out = (subfile_list){0};
    splitter pass = {.in = in, .limits = limits, .out = out, .next.footer_start = CREAK_UNKNOWN};
    budget memory = {.limit = limits->max_memory_bytes};
    creak_error *error = find_content_end(in, &pass.content_end);
    scanner_start(&pass.scan, in, 0, in->size, NULL, &memory);
    pass.scan.headers_only = true;
    while (!error && pass.scan.offset < pass.content_end) {
        scanned_item item;
        error = scanner_next(&pass.scan, &item);
        if (!error)
            error = take_item(&pass, &item);
    }
    scanner_clear(&pass.scan);
    return error ? error : end_last_subfile(&pass);
}

void subfiles_clear(subfile_list *files) {
    for (size_t i = 0; i < files->count; i++) {
        creak_metadata_free(files->items[i].whole);
        partial_footer_clear(&files->items[i].partial);
    }
    free(files->items);
    *files = (subfile_list){0};
}

creak_error *subfile_is_start_of(const input *in, const subfile *first, const subfile *second, bool *is_start) {
    uint8_t early[BLOCK_SIZE], late[BLOCK_SIZE];
    int64_t size = first->end - first->start;
    creak_error *error = NULL;
    *is_start = size <= second->end - second->start;
    for (int64_t done = 0; *is_start && done < size; done += BLOCK_SIZE) {
        int64_t step = MIN(size - done, BLOCK_SIZE);
        error = fetch(in, first->start + done, early, step);
        if (!error)
            error = fetch(in, second->start + done, late, step);
        *is_start = !error && memcmp(early, late, (size_t)step) == 0;
    }
    return error;
}
