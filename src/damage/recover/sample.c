#include "damage/recover/sample.h"

#include <stdlib.h>

enum { VALUES_DECODED = 1024, BYTES_KEPT = 64 << 10 };

void sampler_start(page_sampler *sampler, const input *in, const options *limits, const page_list *taken) {
    *sampler = (page_sampler){.taken = taken, .memory.limit = limits->max_memory_bytes};
    sampler->fitter = (page_fitter){.kinds = &taken->kinds, .limits = limits, .budget = &sampler->memory};
    scanner_start(&sampler->scan, in, 0, in->size, NULL, &sampler->memory);
}

void sampler_clear(page_sampler *sampler) {
    scanner_clear(&sampler->scan);
    page_fitter_clear(&sampler->fitter);
    free(sampler->bytes.data);
}

static place place_of_page(const page_sampler *sampler) {
    return place_at(place_of_file(sampler->scan.input->name), sampler->scan.offset);
}

/* `stored` stays empty for a page that is cut or over the limit. */
static creak_error *read_page(page_sampler *sampler, int64_t offset, page *found, region *stored) {
    scanner *scan = &sampler->scan;
    *stored = (region){0};
    scan->offset = offset;
    creak_error *error = scanner_header(scan, place_of_page(sampler), scan->end, found);
    if (error || page_end(found) > scan->end ||
        MAX(found->header.compressed_page_size, found->header.uncompressed_page_size) >
            sampler->fitter.limits->max_page_bytes)
        return error;
    return scanner_payload(scan, place_of_page(sampler), found, 0, stored);
}

creak_error *sampler_try_page(page_sampler *sampler, int64_t offset, int32_t column, page_answer *answer) {
    const column_kinds *kinds = &sampler->taken->kinds;
    page found;
    region stored;
    creak_error *error = read_page(sampler, offset, &found, &stored);
    if (error || !stored.data)
        return error;
    uint8_t *all = (uint8_t *)text_room(&sampler->bytes, kinds->examples.count);
    if (!all)
        return error_no_memory(sampler->scan.input->name);
    page_fit fit;
    if ((error = page_fit_find(&sampler->fitter, &found, stored, place_of_page(sampler), &fit, all)) || fit.is_damaged)
        return error;
    /* Fitting passes over repetition levels where the schema has no list, but this schema is only a draft. */
    bool fits = all[kinds->kind_of_leaf[column]] && !found.header.data_page_header_v2.repetition_levels_byte_length;
    *answer = MAX(*answer, fits ? PAGE_FITS : PAGE_MISFITS);
    return NULL;
}

/* Leaves `out` zeroed unless the fitter's decoder is then at the first value of the page at `offset`. The file may
 * have changed since the page was listed, so its header must say again whether it holds indices or values. */
static creak_error *open_page(page_sampler *sampler, int64_t offset, const leaf *column, bool has_indices,
                              opened_page *out) {
    page found;
    region stored;
    *out = (opened_page){0};
    creak_error *error = read_page(sampler, offset, &found, &stored);
    if (!error && stored.data && page_needs_dictionary(&found) == has_indices)
        error = page_fit_open(&sampler->fitter, &found, stored, column, place_of_page(sampler), out);
    return error_only_io(error);
}

/* The result lasts until the next call. */
static bool decode_value(page_sampler *sampler, creak_bytes *out, fault *problem) {
    value_decoder *decoder = &sampler->fitter.decoder;
    size_t width = decoder->page.width;
    if (width == 0) {
        value_block block;
        if (!values_decode_strings(decoder, 1, &block, problem))
            return false;
        *out = block_string(&block, 0);
        return true;
    }
    uint8_t *room = (uint8_t *)text_room(&sampler->bytes, width + BUFFER_SLACK);
    *out = (creak_bytes){room, width};
    return room ? values_decode_fixed(decoder, room, 1, problem) : FAIL_NO_MEMORY(problem);
}

/* Keeps every `stride`th of the values from `first` to `end`. */
static creak_error *keep_values(page_sampler *sampler, size_t first, size_t end, size_t stride) {
    text *bytes = &sampler->bytes;
    fault problem = {0};
    creak_bytes value;
    size_t count = 0;
    bytes->size = 0;
    for (size_t i = 0;
         i < end && count < SAMPLE_SIZE && bytes->size < BYTES_KEPT && decode_value(sampler, &value, &problem); i++) {
        char *room = i >= first && i % stride == 0 ? text_room(bytes, value.size) : NULL;
        if (room) {
            text_end_at(bytes, (char *)memmove(room, value.data, value.size) + value.size);
            sampler->values[count++].size = value.size;
        }
    }
    if (bytes->failed || problem.reason == CREAK_REASON_OUT_OF_MEMORY)
        return error_no_memory(sampler->scan.input->name);
    for (size_t at = 0; sampler->count < count; at += sampler->values[sampler->count++].size)
        sampler->values[sampler->count].data = (const uint8_t *)bytes->data + at;
    return NULL;
}

creak_error *sampler_take(page_sampler *sampler, uint32_t index, const leaf *column) {
    const found_page *found = &sampler->taken->pages.items[index];
    opened_page opened;
    sampler->count = 0;
    if (found->is_damaged || found->needs_dictionary)
        return NULL;
    creak_error *error = open_page(sampler, found->start, column, false, &opened);
    size_t end = MIN(opened.values, VALUES_DECODED);
    return error ? error : keep_values(sampler, 0, end, MAX(end / SAMPLE_SIZE, 1));
}

creak_error *sampler_take_first(page_sampler *sampler, uint32_t index, const leaf *column) {
    const found_page *found = &sampler->taken->pages.items[index];
    opened_page opened = {0};
    sampler->count = 0;
    bool has_indices = encoding_is_indexed(found->encoding);
    creak_error *error = found->is_damaged ? NULL : open_page(sampler, found->data_start, column, has_indices, &opened);
    if (error || !opened.starts_with_value)
        return error;
    uint32_t entry[1 + BUFFER_SLACK / sizeof(uint32_t)] = {0};
    fault unused;
    if (has_indices &&
        (found->needs_dictionary || !values_decode_indices(&sampler->fitter.decoder, entry, 1, &unused) ||
         (error = open_page(sampler, found->start, column, false, &opened))))
        return error;
    return keep_values(sampler, *entry, MIN(*entry + (size_t)1, opened.values), 1);
}
