/* Making value pages, and holding what they decode to against what went in. */
#ifndef CREAK_TEST_FORMAT_ENCODING_PAGES_H
#define CREAK_TEST_FORMAT_ENCODING_PAGES_H

#include "support/encoders.h"

#define PAGE(encoding, physical, count, literal)             \
    page_of(ENCODING_##encoding, PHYSICAL_##physical, count, \
            (region){scrap_copy(literal, sizeof(literal) - 1), sizeof(literal) - 1, NULL})

/* A FIXED_LEN_BYTE_ARRAY has 3 bytes. */
static inline value_page page_of(int32_t encoding, int32_t physical, size_t count, region bytes) {
    static const size_t widths[] = {1, 4, 8, 12, 4, 8, 0, 3};
    return (value_page){.encoding = encoding,
                        .physical = physical,
                        .width = widths[physical],
                        .is_text = physical == PHYSICAL_BYTE_ARRAY,
                        .bytes = bytes,
                        .count = count,
                        .max_memory = 1 << 24};
}

static inline value_decoder started(value_page page) {
    value_decoder decoder = {.kernels = tested};
    fault problem;
    if (!values_start(&decoder, &page, &problem))
        fail_msg("%s", problem.detail);
    return decoder;
}

/* A page is read twice: whole, and after a rewind in random steps. */
static inline size_t next_step(int pass, size_t left) {
    return pass ? 1 + sample_under(MIN(left, 300)) : left;
}

static inline void expect_oddities(value_decoder *decoder, unsigned oddities) {
    values_finish(decoder);
    assert_int_equal(decoder->oddities, oddities);
    values_clear(decoder);
}

static inline void expect_fixed(value_page page, const void *expected, unsigned oddities) {
    value_decoder decoder = started(page);
    fault problem;
    for (int pass = 0; pass < 2; pass++) {
        values_rewind(&decoder);
        for (size_t done = 0, step; done < page.count; done += step) {
            step = next_step(pass, page.count - done);
            uint8_t *out = scrap(step * page.width);
            assert_true(values_decode_fixed(&decoder, out, step, &problem));
            assert_memory_equal(out, (const uint8_t *)expected + done * page.width, step * page.width);
        }
    }
    expect_oddities(&decoder, oddities);
}

/* Reads the page as its encoding and type ask, seven values at a time, until it fails. */
static inline fault first_fault(value_page page) {
    value_decoder decoder = {.kernels = tested};
    fault problem = {0};
    bool sound = values_start(&decoder, &page, &problem);
    value_block block;
    for (size_t done = 0; sound && done < page.count; done += block.count) {
        block.count = MIN(page.count - done, 7);
        if (page.encoding == ENCODING_RLE_DICTIONARY)
            sound = values_decode_indices(&decoder, scrap(block.count * sizeof(uint32_t)), block.count, &problem);
        else if (page.width)
            sound = values_decode_fixed(&decoder, scrap(block.count * page.width), block.count, &problem);
        else
            sound = values_decode_strings(&decoder, block.count, &block, &problem);
    }
    values_clear(&decoder);
    assert_false(sound);
    return problem;
}

#define expect_refusal(page, reason, detail) expect_fault((fault[]){first_fault(page)}, reason, detail)

#endif
