/* The targets beneath checksums and compression. The portable and the vector kernels must tell the same story. */
#include "fuzz/targets.h"

#include "base/utf8.h"
#include "format/codec/job.h"
#include "format/encoding/levels.h"
#include "format/encoding/values.h"
#include "format/thrift/parquet.h"

#include <stdlib.h>

enum { MAX_STORY = 1 << 20 };

typedef void story_teller(const kernels *table, knobs with, region bytes, int32_t encoding, text *story);

static void compare_tables(story_teller *tell, knobs with, creak_bytes bytes, int32_t encoding) {
    const kernels *tables[] = {&portable_kernels, kernels_best()};
    text stories[2] = {{0}};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        region copy = {padded(bytes, bytes.size), bytes.size, NULL};
        tell(tables[i], with, copy, encoding, &stories[i]);
        free(copy.data);
    }
    REQUIRE(bytes_equal(bytes_in(&stories[0]), bytes_in(&stories[1])));
    free(stories[0].data);
    free(stories[1].data);
}

static size_t step_of(knobs with, size_t left) {
    return with.step ? MIN(left, with.step * (size_t)with.step + left / 16) : left;
}

/* `kind` is the maximum level. */
static void tell_levels(const kernels *table, knobs with, region bytes, int32_t encoding, text *story) {
    level_decoder decoder;
    levels_start(&decoder, table, encoding, region_bytes(bytes), MAX(with.kind, 1), "Definition");
    fault problem = {0};
    for (size_t done = 0, step; done < with.count && !problem.reason; done += step) {
        step = step_of(with, with.count - done);
        uint8_t *out = padded((creak_bytes){0}, step);
        uint8_t level;
        /* Only one side takes the short cut, so that it is checked too. */
        if (table == &portable_kernels && levels_skip_constant(&decoder, step, &level))
            text_add_bytes(story, memset(out, level, step), step);
        else if (levels_decode(&decoder, out, step, &problem))
            text_add_bytes(story, out, step);
        free(out);
    }
    text_add(story, problem.detail);
}

void fuzz_levels(knobs with, creak_bytes bytes, int32_t encoding) {
    (void)encoding;
    compare_tables(tell_levels, with, bytes, with.mode & 1 ? ENCODING_BIT_PACKED : ENCODING_RLE);
}

static bool tell_strings(value_decoder *decoder, size_t *count, text *story, fault *problem) {
    value_block block;
    if (!values_decode_strings(decoder, *count, &block, problem))
        return false;
    REQUIRE(block.count > 0 && block.count <= *count);
    *count = block.count;
    for (size_t i = 0; i < block.count; i++) {
        creak_bytes string = block_string(&block, i);
        REQUIRE(string.size <= decoder->longest);
        REQUIRE(!decoder->page.is_text || utf8_valid_prefix(string) == string.size);
    }
    size_t size = block_string_bytes(&block);
    uint8_t *data = padded((creak_bytes){0}, size);
    uint8_t *places = padded((creak_bytes){0}, block.count * VIEW_SIZE);
    decoder->kernels->copy_strings(&block, data, 0, (int32_t *)places);
    text_add_bytes(story, data, size);
    text_add_bytes(story, places, block.count * sizeof(int32_t));
    decoder->kernels->make_views(&block, 1, 0, places);
    text_add_bytes(story, places, block.count * VIEW_SIZE);
    free(data);
    free(places);
    return true;
}

/* `dictionary` is NULL unless the page's indices are to be looked up. */
static bool tell_fixed(value_decoder *decoder, const uint8_t *dictionary, size_t count, text *story, fault *problem) {
    bool as_indices = decoder->page.encoding == ENCODING_RLE_DICTIONARY && !dictionary;
    size_t width = as_indices ? sizeof(uint32_t) : decoder->page.width;
    uint8_t *out = padded((creak_bytes){0}, count * width);
    bool decoded = as_indices   ? values_decode_indices(decoder, (uint32_t *)out, count, problem)
                   : dictionary ? values_gather(decoder, dictionary, width, out, count, problem)
                                : values_decode_fixed(decoder, out, count, problem);
    text_add_bytes(story, out, decoded ? count * width : 0);
    free(out);
    return decoded;
}

static uint8_t *numbered_entries(size_t size) {
    uint8_t *entries = padded((creak_bytes){0}, size);
    for (size_t i = 0; i < MIN(size, 4096); i++)
        entries[i] = (uint8_t)(i + i / 256);
    return entries;
}

/* `kind` is the physical type, `choice` a fixed width less one, and `size` the dictionary's. */
static void tell_values(const kernels *table, knobs with, region bytes, int32_t encoding, text *story) {
    const size_t widths[] = {1, 4, 8, 12, 4, 8, 0, with.choice % 32 + 1U};
    int32_t physical = with.kind % (int32_t)COUNT_OF(widths);
    value_page page = {encoding, physical,   widths[physical], physical == PHYSICAL_BYTE_ARRAY && !(with.mode & 1),
                       bytes,    with.count, with.size,        with.mode & 2 ? 2048 : 1 << 22};
    bool indexed = encoding == ENCODING_RLE_DICTIONARY;
    uint8_t *dictionary = indexed && page.width ? numbered_entries(page.dictionary_size * page.width) : NULL;
    value_decoder decoder = {.kernels = table};
    fault problem = {0};
    bool sound = values_start(&decoder, &page, &problem);
    size_t done = 0;
    for (size_t step; sound && done < page.count && story->size < MAX_STORY; done += step) {
        step = step_of(with, page.count - done);
        sound = page.width || indexed ? tell_fixed(&decoder, dictionary, step, story, &problem)
                                      : tell_strings(&decoder, &step, story, &problem);
    }
    if (sound && done == page.count)
        values_finish(&decoder);
    text_format(story, "%u %s", sound ? decoder.oddities : 0, problem.detail);
    values_clear(&decoder);
    free(dictionary);
}

void fuzz_values(knobs with, creak_bytes bytes, int32_t encoding) {
    compare_tables(tell_values, with, bytes, encoding);
}

/* `kind` is the codec, and `size` what the bytes should come to. */
/* The output has no slack, so that the sanitizer sees any step past it. */
static void compare_snappy_decoders(creak_bytes compressed) {
    size_t size;
    if (!stated_size_snappy(compressed, &size) || size > MAX_STORY)
        return;
    uint8_t *ours = malloc(MAX(size, 1)), *theirs = malloc(MAX(size, 1));
    if (kernels_best()->expand_snappy(compressed, ours, size))
        REQUIRE(portable_kernels.expand_snappy(compressed, theirs, size) && memcmp(ours, theirs, size) == 0);
    free(ours);
    free(theirs);
}

void fuzz_codec(knobs with, creak_bytes compressed, int32_t encoding) {
    (void)encoding;
    compare_snappy_decoders(compressed);
    codec_workspace workspace = {0};
    fault problem;
    if (with.kind == CODEC_UNCOMPRESSED || !codec_check_available(with.kind, &problem))
        return;
    uint8_t *out = padded((creak_bytes){0}, with.size);
    bool plausible = codec_check_size(&workspace, with.kind, compressed, with.size, &problem);
    bool expanded = codec_decompress(&workspace, with.kind, compressed, out, with.size, &problem);
    REQUIRE(plausible || !expanded);
    /* The libraries are not instrumented, so an overrun shows only here. */
    REQUIRE(out[with.size] == out[with.size + BUFFER_SLACK - 1]);
    free(out);
    codec_workspace_clear(&workspace);
}
