#include "inspect/unopened.h"

#include "io/fetch.h"

creak_error *unopened_file_read(origin *from, const options *limits, unopened_file *out) {
    *out = (unopened_file){0};
    creak_error *error = file_open_bare(from, limits, &out->source);
    if (!out->source || out->source->input.size < TRAILER_SIZE)
        return error_only_io(error);
    const input *in = &out->source->input;
    uint8_t trailer[TRAILER_SIZE];
    int64_t end = in->size - TRAILER_SIZE;
    error = fetch_part(in, PART_ENVELOPE, place_of_file(in->name), end, trailer, sizeof trailer);
    if (error || memcmp(trailer + TRAILER_SIZE - MAGIC_SIZE, "PAR1", MAGIC_SIZE) != 0)
        return error_only_io(error);
    out->footer_size = load_u32(trailer);
    if (out->footer_size > MIN(end, limits->max_footer_bytes))
        return NULL;
    return error_only_io(partial_footer_read(in, end - out->footer_size, end, limits, &out->footer));
}

void unopened_file_clear(unopened_file *file) {
    partial_footer_clear(&file->footer);
    creak_file_free(file->source);
    *file = (unopened_file){0};
}
