#include "reader/decode/page_values.h"

#include "reader/decode/convert.h"

#include <stdlib.h>

enum { SCRATCH_SIZE = 16 << 10, MAX_CONVERTED_WIDTH = 32 };

static value_decoder new_decoder(const column_plan *plan) {
    return (value_decoder){.kernels = plan->group->kernels, .pool = plan->group->pool};
}

void page_values_start(page_values *loaded, const column_plan *plan) {
    array_layout layout = layout_of(plan->output, plan->group->options);
    const options *with = plan->group->options;
    conversion how = {plan->chunk.leaf, plan->output,
                      calendar_of(plan->chunk.file->metadata->calendar, plan->chunk.leaf, with->calendar),
                      with->int96_micros};
    *loaded = (page_values){
        .plan = plan,
        .conversion = how,
        .converts = convert_is_needed(&how),
        .width = layout == LAYOUT_BITS    ? 1
                 : layout == LAYOUT_VIEWS ? VIEW_SIZE
                 : layout == LAYOUT_FIXED ? (size_t)plan->output->width
                                          : 0,
        .decoder = new_decoder(plan),
    };
}

void page_values_drop_dictionary(page_values *loaded) {
    dictionary *entries = loaded->dictionary;
    if (!entries)
        return;
    values_clear(&entries->decoder);
    buffer_release(entries->page.owner);
    buffer_release(entries->output.owner);
    free(entries);
    loaded->dictionary = NULL;
}

void page_values_clear(page_values *loaded) {
    page_values_drop_dictionary(loaded);
    values_clear(&loaded->decoder);
    buffer_release(loaded->scratch);
    loaded->scratch = NULL;
}

static const leaf *stored_as(const page_values *loaded) {
    return loaded->plan->chunk.leaf;
}

static bool stores_strings(const page_values *loaded) {
    return stored_as(loaded)->physical == PHYSICAL_BYTE_ARRAY;
}

/* Charges the decoder's scratch memory to the budget, which words a refusal better than the decoder can. */
static bool charge(const page_values *loaded, const value_decoder *decoder, size_t *mark, bool decoded,
                   fault *problem) {
    if (!decoded && problem->reason != CREAK_REASON_LIMIT_EXCEEDED)
        return false;
    return budget_raise(loaded->plan->group->budget, mark, decoder->memory, problem) && decoded;
}

static bool start_decoder(const page_values *loaded, value_decoder *decoder, size_t *mark, int32_t encoding,
                          region bytes, size_t count, fault *problem) {
    value_page described = {
        .encoding = encoding,
        .physical = stored_as(loaded)->physical,
        .width = (size_t)stored_as(loaded)->width,
        .is_text = loaded->plan->output->type == CREAK_TYPE_STRING,
        .bytes = bytes,
        .count = count,
        .dictionary_size = loaded->dictionary ? loaded->dictionary->stored.count : 0,
        .max_memory = budget_room(loaded->plan->group->budget, *mark),
    };
    return charge(loaded, decoder, mark, values_start(decoder, &described, problem), problem);
}

static bool convert(page_values *loaded, const value_block *stored, uint8_t *out, fault *problem) {
    return convert_values(&loaded->conversion, stored, out, &loaded->caveats, problem);
}

static bool allocate_output(page_values *loaded, fault *problem) {
    dictionary *entries = loaded->dictionary;
    size_t size = entries->stored.count * loaded->width;
    if (!budget_raise(loaded->plan->group->budget, &entries->memory_mark, entries->memory_mark + size, problem))
        return false;
    buffer *output = buffer_new(loaded->plan->group->pool, size);
    if (!output)
        return FAIL_NO_MEMORY(problem);
    entries->output = region_take(&output, size);
    return true;
}

static bool decode_entries(page_values *loaded, fault *problem) {
    dictionary *entries = loaded->dictionary;
    value_block *stored = &entries->stored;
    if (stores_strings(loaded)) {
        entries->longest = entries->decoder.longest;
        return values_decode_strings(&entries->decoder, stored->count, stored, problem);
    }
    if (stored_as(loaded)->physical != PHYSICAL_BOOLEAN) {
        stored->data = values_borrow_fixed(&entries->decoder, stored->count);
        return true;
    }
    buffer *unpacked = buffer_new(loaded->plan->group->pool, stored->count);
    if (!unpacked)
        return FAIL_NO_MEMORY(problem);
    bool decoded = values_decode_fixed(&entries->decoder, unpacked->data, stored->count, problem);
    buffer_release(entries->page.owner);
    entries->page = region_take(&unpacked, stored->count);
    stored->data = entries->page.data;
    return decoded;
}

/* Entries are converted once, so that a page of indices is a plain gather. */
static bool prepare_output(page_values *loaded, fault *problem) {
    dictionary *entries = loaded->dictionary;
    if (loaded->converts)
        return allocate_output(loaded, problem) && convert(loaded, &entries->stored, entries->output.data, problem);
    if (!stores_strings(loaded)) {
        entries->output = region_share(entries->page);
    } else if (loaded->width) {
        if (!allocate_output(loaded, problem))
            return false;
        loaded->plan->group->kernels->make_views(&entries->stored, 0, 0, entries->output.data);
    }
    return true;
}

static bool check_dictionary_encoding(int32_t encoding, fault *problem) {
    if (encoding == ENCODING_PLAIN || encoding == ENCODING_PLAIN_DICTIONARY)
        return true;
    if (!encoding_name(encoding))
        return FAIL(problem, ENCODING_UNSUPPORTED, "The dictionary has the unknown encoding %" PRId32, encoding);
    return FAIL(problem, ENCODING_INVALID, "The dictionary has the encoding %s, and must be PLAIN",
                encoding_name(encoding));
}

bool page_values_load_dictionary(page_values *loaded, const page *this_page, region bytes, fault *problem) {
    if (!check_dictionary_encoding(this_page->encoding, problem))
        return false;
    dictionary *entries = loaded->dictionary = malloc(sizeof *entries);
    if (!entries)
        return FAIL_NO_MEMORY(problem);
    size_t count = (size_t)this_page->entries;
    *entries = (dictionary){.decoder = new_decoder(loaded->plan), .stored.count = count, .page = region_share(bytes)};
    bool decoded =
        start_decoder(loaded, &entries->decoder, &entries->memory_mark, ENCODING_PLAIN, bytes, count, problem) &&
        (count == 0 || (decode_entries(loaded, problem) && prepare_output(loaded, problem))) &&
        budget_raise(loaded->plan->group->budget, &entries->memory_mark, entries->memory_mark + bytes.size, problem);
    if (!decoded)
        page_values_drop_dictionary(loaded);
    return decoded;
}

bool page_values_load_page(page_values *loaded, const page *this_page, region bytes, size_t count, fault *problem) {
    if (count && loaded->plan->output->type == CREAK_TYPE_NULL)
        return FAIL(problem, VALUE_OUT_OF_RANGE,
                    "The page has values in a column of type UNKNOWN, which is always null");
    loaded->indexed = encoding_is_indexed(this_page->encoding);
    if (loaded->indexed && count && !loaded->dictionary)
        return FAIL(problem, DICTIONARY_MISSING, "The page has the encoding %s, and its chunk has no dictionary page",
                    encoding_name(this_page->encoding));
    return start_decoder(loaded, &loaded->decoder, &loaded->memory_mark, this_page->encoding, bytes, count, problem);
}

bool page_values_take_indices(page_values *loaded, uint32_t *out, size_t count, fault *problem) {
    return values_decode_indices(&loaded->decoder, out, count, problem);
}

bool page_values_take_strings(page_values *loaded, size_t count, value_block *out, fault *problem) {
    bool decoded = values_decode_strings(&loaded->decoder, count, out, problem);
    return charge(loaded, &loaded->decoder, &loaded->memory_mark, decoded, problem);
}

/* Some of the next `count` values of a page that is not indexed, as they are stored. */
static bool take_stored(page_values *loaded, size_t count, value_block *out, fault *problem) {
    if (stores_strings(loaded))
        return page_values_take_strings(loaded, count, out, problem);
    *out = (value_block){.count = count, .data = values_borrow_fixed(&loaded->decoder, count)};
    if (!out->data) {
        size_t width = (size_t)stored_as(loaded)->width;
        if (!buffer_reserve(loaded->plan->group->pool, &loaded->scratch, 0, MAX(width, SCRATCH_SIZE)))
            return FAIL_NO_MEMORY(problem);
        *out = (value_block){.count = MIN(count, loaded->scratch->capacity / width), .data = loaded->scratch->data};
        if (!values_decode_fixed(&loaded->decoder, loaded->scratch->data, out->count, problem))
            return false;
    }
    return true;
}

static bool discard_indices(page_values *loaded, size_t count, const value_sink *sink, fault *problem) {
    uint32_t indices[VALUE_BLOCK + BUFFER_SLACK];
    for (size_t done = 0; done < count; done += VALUE_BLOCK) {
        size_t size = MIN(count - done, VALUE_BLOCK);
        if (!page_values_take_indices(loaded, indices, size, problem))
            return false;
        if (sink)
            sink->take(sink->self,
                       &(value_run){&loaded->dictionary->stored, (size_t)stored_as(loaded)->width, indices, size});
    }
    return true;
}

bool page_values_take_fixed(page_values *loaded, uint8_t *out, size_t count, fault *problem) {
    if (loaded->indexed)
        return values_gather(&loaded->decoder, loaded->dictionary->output.data, loaded->width, out, count, problem);
    if (!loaded->converts)
        return values_decode_fixed(&loaded->decoder, out, count, problem);
    value_block stored;
    for (size_t done = 0; done < count; done += stored.count)
        if (!take_stored(loaded, count - done, &stored, problem) ||
            !convert(loaded, &stored, out + done * loaded->width, problem))
            return false;
    return true;
}

uint8_t *page_values_borrow_fixed(page_values *loaded, size_t count) {
    if (loaded->indexed || loaded->converts || stores_strings(loaded))
        return NULL;
    return values_borrow_fixed(&loaded->decoder, count);
}

bool page_values_discard(page_values *loaded, size_t count, const value_sink *sink, fault *problem) {
    if (loaded->indexed)
        return discard_indices(loaded, count, sink, problem);
    uint8_t converted[SCRATCH_SIZE + BUFFER_SLACK];
    size_t most = loaded->converts ? SCRATCH_SIZE / MAX_CONVERTED_WIDTH : count;
    unsigned caveats_before = loaded->caveats;
    value_block stored;
    for (size_t done = 0; done < count; done += stored.count) {
        if (!take_stored(loaded, MIN(count - done, most), &stored, problem) ||
            (loaded->converts && !convert(loaded, &stored, converted, problem)))
            return false;
        if (sink)
            sink->take(sink->self, &(value_run){&stored, (size_t)stored_as(loaded)->width, NULL, stored.count});
    }
    loaded->caveats &= caveats_before | ~(unsigned)CAVEAT_DECIMAL_TOO_WIDE; /* the others may fail a read */
    return true;
}
