#include "reader/decode/page_values.h"

#include "reader/decode/convert.h"

#include <stdlib.h>

enum { SCRATCH_SIZE = 16 << 10, MAX_CONVERTED_WIDTH = 32 };

static value_decoder new_decoder(const column_plan *plan) {
    return (value_decoder){.kernels = plan->group->kernels, .pool = plan->group->pool};
}

void source_start(value_source *source, const column_plan *plan) {
    array_layout layout = layout_of(plan->output, plan->group->options);
    *source = (value_source){
        .plan = plan,
        .converts = convert_is_needed(plan->chunk.leaf),
        .width = layout == LAYOUT_BITS    ? 1
                 : layout == LAYOUT_VIEWS ? VIEW_SIZE
                 : layout == LAYOUT_FIXED ? (size_t)plan->output->width
                                          : 0,
        .decoder = new_decoder(plan),
    };
}

void source_drop_dictionary(value_source *source) {
    dictionary *entries = source->dictionary;
    if (!entries)
        return;
    values_clear(&entries->decoder);
    buffer_release(entries->page.owner);
    buffer_release(entries->output.owner);
    free(entries);
    source->dictionary = NULL;
}

void source_clear(value_source *source) {
    source_drop_dictionary(source);
    values_clear(&source->decoder);
    buffer_release(source->scratch);
    source->scratch = NULL;
}

static const leaf *stored_as(const value_source *source) {
    return source->plan->chunk.leaf;
}

static bool stores_strings(const value_source *source) {
    return stored_as(source)->physical == PHYSICAL_BYTE_ARRAY;
}

/* Charges the decoder's scratch memory to the budget, which words a refusal better than the decoder can. */
static bool charge(const value_source *source, const value_decoder *decoder, size_t *mark, bool decoded,
                   fault *problem) {
    if (!decoded && problem->reason != CREAK_REASON_LIMIT_EXCEEDED)
        return false;
    return budget_raise(source->plan->group->budget, mark, decoder->memory, problem) && decoded;
}

static bool start_decoder(const value_source *source, value_decoder *decoder, size_t *mark, int32_t encoding,
                          region bytes, size_t count, fault *problem) {
    value_page described = {
        .encoding = encoding,
        .physical = stored_as(source)->physical,
        .width = (size_t)stored_as(source)->width,
        .is_text = source->plan->output->type == CREAK_TYPE_STRING,
        .bytes = bytes,
        .count = count,
        .dictionary_size = source->dictionary ? source->dictionary->stored.count : 0,
        .max_memory = budget_room(source->plan->group->budget, *mark),
    };
    return charge(source, decoder, mark, values_start(decoder, &described, problem), problem);
}

static bool convert(value_source *source, const value_block *stored, uint8_t *out, fault *problem) {
    return convert_values(stored_as(source), source->plan->output, stored, out, &source->caveats, problem);
}

static bool allocate_output(value_source *source, fault *problem) {
    dictionary *entries = source->dictionary;
    size_t size = entries->stored.count * source->width;
    if (!budget_raise(source->plan->group->budget, &entries->memory_mark, entries->memory_mark + size, problem))
        return false;
    buffer *output = buffer_new(source->plan->group->pool, size);
    if (!output)
        return FAIL_NO_MEMORY(problem);
    entries->output = region_take(&output, size);
    return true;
}

static bool decode_entries(value_source *source, fault *problem) {
    dictionary *entries = source->dictionary;
    value_block *stored = &entries->stored;
    if (stores_strings(source)) {
        entries->longest = entries->decoder.longest;
        return values_decode_strings(&entries->decoder, stored->count, stored, problem);
    }
    if (stored_as(source)->physical != PHYSICAL_BOOLEAN) {
        stored->data = values_borrow_fixed(&entries->decoder, stored->count);
        return true;
    }
    buffer *unpacked = buffer_new(source->plan->group->pool, stored->count);
    if (!unpacked)
        return FAIL_NO_MEMORY(problem);
    bool decoded = values_decode_fixed(&entries->decoder, unpacked->data, stored->count, problem);
    buffer_release(entries->page.owner);
    entries->page = region_take(&unpacked, stored->count);
    stored->data = entries->page.data;
    return decoded;
}

/* Entries are converted once, so that a page of indices is a plain gather. */
static bool prepare_output(value_source *source, fault *problem) {
    dictionary *entries = source->dictionary;
    if (source->converts)
        return allocate_output(source, problem) && convert(source, &entries->stored, entries->output.data, problem);
    if (!stores_strings(source)) {
        entries->output = region_share(entries->page);
    } else if (source->width) {
        if (!allocate_output(source, problem))
            return false;
        source->plan->group->kernels->make_views(&entries->stored, 0, 0, entries->output.data);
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

bool source_load_dictionary(value_source *source, const page *this_page, region bytes, fault *problem) {
    if (!check_dictionary_encoding(this_page->encoding, problem))
        return false;
    dictionary *entries = source->dictionary = malloc(sizeof *entries);
    if (!entries)
        return FAIL_NO_MEMORY(problem);
    size_t count = (size_t)this_page->entries;
    *entries = (dictionary){.decoder = new_decoder(source->plan), .stored.count = count, .page = region_share(bytes)};
    bool loaded =
        start_decoder(source, &entries->decoder, &entries->memory_mark, ENCODING_PLAIN, bytes, count, problem) &&
        (count == 0 || (decode_entries(source, problem) && prepare_output(source, problem))) &&
        budget_raise(source->plan->group->budget, &entries->memory_mark, entries->memory_mark + bytes.size, problem);
    if (!loaded)
        source_drop_dictionary(source);
    return loaded;
}

bool source_load_page(value_source *source, const page *this_page, region bytes, size_t count, fault *problem) {
    if (count && source->plan->output->type == CREAK_TYPE_NULL)
        return FAIL(problem, VALUE_OUT_OF_RANGE,
                    "The page has values in a column of type UNKNOWN, which is always null");
    source->indexed = encoding_is_indexed(this_page->encoding);
    if (source->indexed && count && !source->dictionary)
        return FAIL(problem, DICTIONARY_MISSING, "The page has the encoding %s, and its chunk has no dictionary page",
                    encoding_name(this_page->encoding));
    return start_decoder(source, &source->decoder, &source->memory_mark, this_page->encoding, bytes, count, problem);
}

bool source_take_indices(value_source *source, uint32_t *out, size_t count, fault *problem) {
    return values_decode_indices(&source->decoder, out, count, problem);
}

bool source_take_strings(value_source *source, size_t count, value_block *out, fault *problem) {
    bool decoded = values_decode_strings(&source->decoder, count, out, problem);
    return charge(source, &source->decoder, &source->memory_mark, decoded, problem);
}

/* Some of the next `count` values of a page that is not indexed, as they are stored. */
static bool take_stored(value_source *source, size_t count, value_block *out, fault *problem) {
    if (stores_strings(source))
        return source_take_strings(source, count, out, problem);
    *out = (value_block){.count = count, .data = values_borrow_fixed(&source->decoder, count)};
    if (!out->data) {
        size_t width = (size_t)stored_as(source)->width;
        if (!buffer_reserve(source->plan->group->pool, &source->scratch, 0, MAX(width, SCRATCH_SIZE)))
            return FAIL_NO_MEMORY(problem);
        *out = (value_block){.count = MIN(count, source->scratch->capacity / width), .data = source->scratch->data};
        if (!values_decode_fixed(&source->decoder, source->scratch->data, out->count, problem))
            return false;
    }
    return true;
}

static bool discard_indices(value_source *source, size_t count, void *tap_state, fault *problem) {
    uint32_t indices[VALUE_BLOCK + BUFFER_SLACK];
    for (size_t done = 0; done < count; done += VALUE_BLOCK) {
        size_t size = MIN(count - done, VALUE_BLOCK);
        if (!source_take_indices(source, indices, size, problem))
            return false;
        if (tap_state)
            source->plan->group->tap->indices(tap_state, indices, size);
    }
    return true;
}

bool source_take_fixed(value_source *source, uint8_t *out, size_t count, fault *problem) {
    if (source->indexed)
        return values_gather(&source->decoder, source->dictionary->output.data, source->width, out, count, problem);
    if (!source->converts)
        return values_decode_fixed(&source->decoder, out, count, problem);
    value_block stored;
    for (size_t done = 0; done < count; done += stored.count)
        if (!take_stored(source, count - done, &stored, problem) ||
            !convert(source, &stored, out + done * source->width, problem))
            return false;
    return true;
}

uint8_t *source_borrow_fixed(value_source *source, size_t count) {
    if (source->indexed || source->converts || stores_strings(source))
        return NULL;
    return values_borrow_fixed(&source->decoder, count);
}

bool source_discard(value_source *source, size_t count, void *tap_state, fault *problem) {
    if (source->indexed)
        return discard_indices(source, count, tap_state, problem);
    uint8_t converted[SCRATCH_SIZE + BUFFER_SLACK];
    size_t most = source->converts ? SCRATCH_SIZE / MAX_CONVERTED_WIDTH : count;
    unsigned caveats_before = source->caveats;
    value_block stored;
    for (size_t done = 0; done < count; done += stored.count) {
        if (!take_stored(source, MIN(count - done, most), &stored, problem) ||
            (source->converts && !convert(source, &stored, converted, problem)))
            return false;
        if (tap_state)
            source->plan->group->tap->values(tap_state, &stored);
    }
    source->caveats = caveats_before;
    return true;
}
