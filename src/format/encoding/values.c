/* Choosing a page's decoder, and the encodings that need little more than a kernel. */
#include "base/prefetch.h"
#include "format/encoding/schemes.h"

enum { INDEX_STEP = 1024, MIN_FILL = 256, LARGEST_CACHED_DICTIONARY = 256 << 10 };

static bool start_indices(value_decoder *decoder, fault *problem) {
    const region *bytes = &decoder->page.bytes;
    if (!bytes->size)
        return FAIL(problem, VALUES_INVALID, "The page has no bytes for its %zu dictionary indices",
                    decoder->page.count);
    /* Writers give a page of nulls the width of an empty dictionary's last index, which may be anything. */
    if (bytes->data[0] > MAX_INDEX_WIDTH && decoder->page.count)
        return FAIL(problem, VALUES_INVALID, "The dictionary indices have a bit width of %u, over the maximum of %d",
                    bytes->data[0], MAX_INDEX_WIDTH);
    return true;
}

static void rewind_indices(value_decoder *decoder) {
    const region *bytes = &decoder->page.bytes;
    decoder->runs = runs_over((creak_bytes){bytes->data + 1, bytes->size - 1}, bytes->data[0]);
}

static bool start_booleans(value_decoder *decoder, fault *problem) {
    cursor in = page_cursor(decoder);
    uint32_t size;
    if (!cursor_u32(&in, &size))
        return FAIL(problem, VALUES_INVALID, "The length of the RLE booleans needs %d bytes, but the page has only %zu",
                    LENGTH_PREFIX_SIZE, cursor_left(&in));
    if (size > cursor_left(&in))
        return FAIL(problem, VALUES_INVALID,
                    "The RLE booleans have a length of %" PRIu32 ", but only %zu bytes are left", size,
                    cursor_left(&in));
    return true;
}

static void rewind_booleans(value_decoder *decoder) {
    const uint8_t *data = decoder->page.bytes.data;
    decoder->runs = runs_over((creak_bytes){data + LENGTH_PREFIX_SIZE, load_u32(data)}, 1);
}

/* PLAIN booleans are one packed run without a header. */
static void rewind_plain(value_decoder *decoder) {
    decoder->runs = (run_reader){.run = {decoder->page.bytes.data, 0, decoder->page.count, 1}};
}

static bool start_deltas(value_decoder *decoder, fault *problem) {
    cursor in = page_cursor(decoder);
    if (!start_delta_stream(decoder, &decoder->deltas, &in, "integers", problem))
        return false;
    note_leftovers(decoder, in);
    return true;
}

static void rewind_deltas(value_decoder *decoder) {
    deltas_rewind(&decoder->deltas);
}

/* Nothing but the page's size says where each stream starts, so padding cannot be allowed. */
static bool start_streams(value_decoder *decoder, fault *problem) {
    const value_page *page = &decoder->page;
    if (page->bytes.size != page->count * page->width)
        return FAIL(problem, VALUES_INVALID,
                    "%zu BYTE_STREAM_SPLIT values take %zu bytes, but the page has %zu for them", page->count,
                    page->count * page->width, page->bytes.size);
    return true;
}

#define TYPE(name) (1U << PHYSICAL_##name)
#define ANY_TYPE (~0U)

typedef struct scheme {
    bool (*start)(value_decoder *decoder, fault *problem);
    void (*rewind)(value_decoder *decoder);
    unsigned types;
    bool has_runs; /* whose end is known only once they are decoded */
} scheme;

static const scheme schemes[] = {
    [ENCODING_PLAIN] = {plain_start, rewind_plain, ANY_TYPE, false},
    [ENCODING_PLAIN_DICTIONARY] = {start_indices, rewind_indices, ANY_TYPE, true},
    [ENCODING_RLE_DICTIONARY] = {start_indices, rewind_indices, ANY_TYPE, true},
    [ENCODING_RLE] = {start_booleans, rewind_booleans, TYPE(BOOLEAN), true},
    [ENCODING_BIT_PACKED] = {NULL, NULL, 0, false},
    [ENCODING_DELTA_BINARY_PACKED] = {start_deltas, rewind_deltas, TYPE(INT32) | TYPE(INT64), false},
    [ENCODING_DELTA_LENGTH_BYTE_ARRAY] = {delta_strings_start, delta_strings_rewind, TYPE(BYTE_ARRAY), false},
    [ENCODING_DELTA_BYTE_ARRAY] = {delta_strings_start, delta_strings_rewind,
                                   TYPE(BYTE_ARRAY) | TYPE(FIXED_LEN_BYTE_ARRAY), false},
    [ENCODING_BYTE_STREAM_SPLIT] = {start_streams, NULL,
                                    TYPE(INT32) | TYPE(INT64) | TYPE(FLOAT) | TYPE(DOUBLE) | TYPE(FIXED_LEN_BYTE_ARRAY),
                                    false},
    [ENCODING_ALP] = {alp_start, NULL, TYPE(FLOAT) | TYPE(DOUBLE), false},
};

void values_clear(value_decoder *decoder) {
    buffer_release(decoder->starts);
    buffer_release(decoder->scratch);
    *decoder = (value_decoder){.kernels = decoder->kernels, .pool = decoder->pool};
}

bool values_start(value_decoder *decoder, const value_page *page, fault *problem) {
    const char *name = encoding_name(page->encoding);
    if (!name || (size_t)page->encoding >= COUNT_OF(schemes))
        return FAIL(problem, ENCODING_UNSUPPORTED, "Encoding %" PRId32 " is not known to this release", page->encoding);
    if (!(schemes[page->encoding].types >> page->physical & 1))
        return FAIL(problem, ENCODING_INVALID, "Encoding %s cannot encode %s values", name,
                    physical_type_name(page->physical));
    /* What an earlier page left must not count against this one's limit. */
    if (decoder->memory > page->max_memory / 2) {
        value_page copy = *page;
        values_clear(decoder);
        decoder->page = copy;
    } else {
        decoder->page = *page;
    }
    decoder->longest = decoder->next = decoder->oddities = 0;
    if ((decoder->page.count || decoder->page.bytes.size) && !schemes[decoder->page.encoding].start(decoder, problem))
        return false;
    values_rewind(decoder);
    return true;
}

void values_rewind(value_decoder *decoder) {
    const scheme *chosen = &schemes[decoder->page.encoding];
    decoder->next = 0;
    if (chosen->rewind && decoder->page.bytes.size)
        chosen->rewind(decoder);
}

void values_finish(value_decoder *decoder) {
    if (schemes[decoder->page.encoding].has_runs && decoder->page.bytes.size)
        note_leftovers(decoder, (cursor){decoder->runs.in.at, page_cursor(decoder).end});
}

static bool decode_booleans(value_decoder *decoder, uint8_t *out, size_t count, fault *problem) {
    run_reader before = decoder->runs;
    if (decoder->kernels->unpack_levels(&decoder->runs, 2, out, count))
        return true;
    run_stop stop = runs_find_stop(before, 2);
    if (stop.too_high)
        return FAIL(problem, VALUES_INVALID, "Value %zu is %" PRIu32 ", but a boolean is 0 or 1",
                    decoder->next + stop.index, stop.value);
    runs_explain_end(stop, CREAK_REASON_VALUES_INVALID, "The RLE booleans", decoder->next, decoder->page.count,
                     problem);
    return false;
}

static bool decode_prefixed(value_decoder *decoder, uint8_t *out, size_t count, fault *problem) {
    size_t width = decoder->page.width;
    value_block block;
    for (size_t done = 0; done < count; done += block.count) {
        if (!values_decode_strings(decoder, count - done, &block, problem))
            return false;
        memcpy(out + done * width, block.data, block.count * width);
    }
    return true;
}

bool values_decode_fixed(value_decoder *decoder, uint8_t *out, size_t count, fault *problem) {
    const value_page *page = &decoder->page;
    const kernels *with = decoder->kernels;
    if (page->encoding == ENCODING_DELTA_BYTE_ARRAY)
        return decode_prefixed(decoder, out, count, problem);
    if (page->physical == PHYSICAL_BOOLEAN) {
        if (!decode_booleans(decoder, out, count, problem))
            return false;
    } else if (page->encoding == ENCODING_DELTA_BINARY_PACKED) {
        (page->physical == PHYSICAL_INT32 ? with->sum_deltas32 : with->sum_deltas64)(&decoder->deltas, out, count);
    } else if (page->encoding == ENCODING_BYTE_STREAM_SPLIT) {
        with->join_streams(page->bytes.data + decoder->next, page->count, page->width, out, count);
    } else if (page->encoding == ENCODING_ALP) {
        alp_decode(decoder, out, count);
    } else {
        memcpy(out, page->bytes.data + decoder->next * page->width, count * page->width);
    }
    decoder->next += count;
    return true;
}

uint8_t *values_borrow_fixed(value_decoder *decoder, size_t count) {
    const value_page *page = &decoder->page;
    if (page->encoding != ENCODING_PLAIN || page->physical == PHYSICAL_BOOLEAN)
        return NULL;
    uint8_t *first = page->bytes.data + decoder->next * page->width;
    decoder->next += count;
    return first;
}

bool values_decode_strings(value_decoder *decoder, size_t count, value_block *out, fault *problem) {
    if (decoder->page.encoding == ENCODING_PLAIN)
        *out = plain_strings(decoder, count);
    else if (!delta_strings_decode(decoder, count, out, problem))
        return false;
    decoder->next += out->count;
    return true;
}

COLD static bool explain_indices(const value_decoder *decoder, run_reader before, fault *problem) {
    run_stop stop = runs_find_stop(before, decoder->page.dictionary_size);
    if (stop.too_high)
        return FAIL(problem, DICTIONARY_INDEX_INVALID,
                    "Value %zu has index %" PRIu32 ", but the dictionary has %zu entries", decoder->next + stop.index,
                    stop.value, decoder->page.dictionary_size);
    runs_explain_end(stop, CREAK_REASON_VALUES_INVALID, "The dictionary indices", decoder->next, decoder->page.count,
                     problem);
    return false;
}

bool values_decode_indices(value_decoder *decoder, uint32_t *out, size_t count, fault *problem) {
    run_reader before = decoder->runs;
    if (!decoder->kernels->unpack_indices(&decoder->runs, decoder->page.dictionary_size, out, count))
        return explain_indices(decoder, before, problem);
    decoder->next += count;
    return true;
}

/* Doubles the first of `count` values until it is all of them. */
static void fill(const uint8_t *entry, size_t width, uint8_t *out, size_t count) {
    memcpy(out, entry, width);
    for (size_t done = 1, step; done < count; done += step) {
        step = MIN(MIN(done, INDEX_STEP), count - done);
        memcpy(out + done * width, out, step * width);
    }
}

/* Gathers some of `wanted` values, and returns how many: 0 if an index is missing or too high. */
static size_t gather_step(const kernels *with, run_reader *runs, fixed_dictionary dictionary, uint8_t *out,
                          size_t wanted) {
    if (!runs->run.count && !runs_open_next(runs))
        return 0;
    if (!runs->run.bytes && runs->run.count >= MIN_FILL && runs->value < dictionary.count) {
        size_t count = packed_take(&runs->run, wanted).count;
        fill(dictionary.entries + runs->value * dictionary.width, dictionary.width, out, count);
        return count;
    }
    if (runs->run.width <= SMALL_INDEX_WIDTH) {
        uint8_t indices[SMALL_INDEX_STEP + BUFFER_SLACK];
        size_t count = MIN(SMALL_INDEX_STEP, wanted);
        if (!with->unpack_levels(runs, dictionary.count, indices, count))
            return 0;
        with->gather_small(dictionary, indices, count, out);
        return count;
    }
    uint32_t indices[INDEX_STEP + BUFFER_SLACK / sizeof(uint32_t)];
    size_t count = MIN(INDEX_STEP, wanted);
    if (!with->unpack_indices(runs, dictionary.count, indices, count))
        return 0;
    if (dictionary.count * dictionary.width > LARGEST_CACHED_DICTIONARY)
        for (size_t i = 0; i < count; i++)
            prefetch_scattered(dictionary.entries + indices[i] * dictionary.width);
    with->gather(dictionary.entries, dictionary.width, indices, count, out);
    return count;
}

bool values_gather(value_decoder *decoder, const uint8_t *dictionary, size_t width, uint8_t *out, size_t count,
                   fault *problem) {
    run_reader before = decoder->runs;
    fixed_dictionary entries = {dictionary, decoder->page.dictionary_size, width};
    for (size_t done = 0, step; done < count; done += step) {
        step = gather_step(decoder->kernels, &decoder->runs, entries, out + done * width, count - done);
        if (!step)
            return explain_indices(decoder, before, problem);
    }
    decoder->next += count;
    return true;
}
