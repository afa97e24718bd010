#include "inspect/remains.h"

#include "format/thrift.h"
#include "page/header.h"
#include "source/fetch.h"

#include <stdlib.h>

enum { HEADER_WINDOW = 16384, FOOTER_SCHEMA = 2 };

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
    uint8_t magic[MAGIC_SIZE];
    if (read_bytes(out, 0, magic, MAGIC_SIZE) && memcmp(magic, "PAR1", MAGIC_SIZE) == 0)
        out->next_page = MAGIC_SIZE;
}

bool remains_next_page(remains *of, page *out) {
    /* Any page might lie under a list, whose headers have the most freedom. */
    static const creak_field in_a_list = {.repetition_level = 1};
    static const leaf any_column = {.field = &in_a_list};
    uint8_t window[HEADER_WINDOW];
    int64_t size = MIN(of->input.size - of->next_page, HEADER_WINDOW);
    if (of->next_page == 0 || size <= 0 || !read_bytes(of, of->next_page, window, size))
        return false;
    cursor in = cursor_over((creak_bytes){window, (size_t)size});
    thrift_fault unparsed;
    fault unsound;
    *out = (page){.offset = of->next_page};
    if (!thrift_parse(&layout_page_header, &in, &out->header, &unparsed) || !header_check(&any_column, out, &unsound))
        return false;
    int32_t type = out->header.type;
    out->header_size = (int32_t)(in.at - window);
    if (type != PAGE_DATA && type != PAGE_DATA_V2)
        out->number = type == PAGE_DICTIONARY ? CREAK_DICTIONARY_PAGE : CREAK_UNKNOWN;
    of->next_page = page_end(out);
    return of->next_page <= of->input.size;
}

void remains_clear(remains *of) {
    if (of->input.origin)
        input_close(&of->input);
    schema_clear(&of->schema);
    free(of->footer_bytes);
    creak_error_free(of->failure);
    *of = (remains){0};
}
