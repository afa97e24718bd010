#include "inspect/remains.h"

#include "format/thrift.h"
#include "source/fetch.h"

#include <stdlib.h>

static bool succeeds(remains *of, creak_error *error) {
    bool is_success = !error;
    error_keep_first(&of->failure, error_only_io(error));
    return is_success;
}

static bool read_bytes(remains *of, int64_t offset, void *bytes, int64_t size) {
    return range_within(offset, size, 0, of->input.size) &&
           succeeds(of, fetch_part(&of->input, PART_UNIDENTIFIED, place_of_file(of->input.name), offset, bytes,
                                   (size_t)size));
}

static void gather_footer(remains *of, const options *limits) {
    uint8_t trailer[TRAILER_SIZE];
    int64_t end = of->input.size - TRAILER_SIZE;
    if (!read_bytes(of, end, trailer, TRAILER_SIZE) || memcmp(trailer + 4, "PAR1", MAGIC_SIZE) != 0)
        return;
    int64_t size = of->footer_size = load_u32(trailer);
    if (size == 0 || size > MIN(end, limits->max_footer_bytes))
        return;
    of->footer_bytes = malloc((size_t)size);
    if (!succeeds(of, of->footer_bytes ? NULL : error_no_memory(of->input.name)) ||
        !read_bytes(of, end - size, of->footer_bytes, size))
        return;
    cursor in = cursor_over((creak_bytes){of->footer_bytes, (size_t)size});
    thrift_fault unused;
    (void)thrift_parse(&layout_file_meta_data, &in, &of->footer, &unused);
    if (HAS(&of->footer, FOOTER_SCHEMA))
        succeeds(of, schema_build(&of->footer, limits, of->input.name, &of->schema));
}

void remains_gather(origin *from, const options *limits, remains *out) {
    *out = (remains){0};
    if (!succeeds(out, input_open(from, &out->input))) {
        out->input.origin = NULL;
        return;
    }
    gather_footer(out, limits);
    out->memory.limit = limits->max_memory_bytes;
    scanner_start(&out->pages, &out->input, 0, out->input.size, NULL, &out->memory);
    out->pages.headers_only = true;
}

bool remains_next_page(remains *of, page *out) {
    scanned_item item = {.kind = of->input.origin ? ITEM_GAP : ITEM_END};
    while (item.kind != ITEM_END && (item.kind != ITEM_PAGE || item.is_cut))
        if (!succeeds(of, scanner_next(&of->pages, &item)))
            return false;
    *out = item.page;
    return item.kind == ITEM_PAGE;
}

void remains_clear(remains *of) {
    scanner_clear(&of->pages);
    if (of->input.origin)
        input_close(&of->input);
    schema_clear(&of->schema);
    free(of->footer_bytes);
    creak_error_free(of->failure);
    *of = (remains){0};
}
