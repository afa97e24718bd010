#include "format/encoding/pages.h"

#include <stdio.h>
#include <stdlib.h>

enum { AT_OFFSET = 7, AT_VECTOR = 11, AT_WIDTH = AT_VECTOR + 12, AT_POSITION = AT_WIDTH + 9, EXAMPLE_SIZE = 42 };
#define SIGNALLING_NAN UINT64_C(0x7ff0000000000123)

/* The worked example of AlpEncoding.md, with one byte changed, and cut to `size`. */
static value_page example(size_t at, uint8_t byte, size_t size) {
    text bytes = {0};
    text_add_bytes(&bytes, "\0\0\x0a\4\0\0\0\4\0\0\0\4\3\1\0", 15);
    put_fixed(&bytes, 3335, 8);
    put_fixed(&bytes, 15, 1);
    put_packed(&bytes, (const uint64_t[]){11665, 11665, 21665, 0}, 4, 4, 15);
    put_fixed(&bytes, 1, 2);
    put_fixed(&bytes, SIGNALLING_NAN, 8);
    assert_int_equal(bytes.size, EXAMPLE_SIZE);
    bytes.data[at] = (char)byte;
    bytes.size = size;
    return page_of(ENCODING_ALP, PHYSICAL_DOUBLE, 4, scrap_of(&bytes));
}

static void reads_the_worked_example(void **state) {
    (void)state;
    double expected[] = {1500.0, 0, 2500.0, 333.5};
    memcpy(expected + 1, &(uint64_t){SIGNALLING_NAN}, sizeof *expected);
    expect_fixed(example(0, 0, EXAMPLE_SIZE), expected, 0);
    expect_fixed(example(0, 0, EXAMPLE_SIZE + 1), expected, ODDITY_ZERO_PADDING);
    expect_fixed(PAGE(ALP, FLOAT, 0, "\0\0\3\0\0\0\0"), "", 0);
}

/* The constants come from the C library's correctly rounded conversion, not from a copy of the decoder's table. */
static void scale(uint64_t encoded, int factor, int exponent, size_t width, uint8_t *out) {
    char power[16];
    char inverse[16];
    snprintf(power, sizeof power, "1e%d", factor);
    snprintf(inverse, sizeof inverse, "1e-%d", exponent);
    if (width == sizeof(float))
        memcpy(out, &(float){(float)(int32_t)encoded * strtof(power, NULL) * strtof(inverse, NULL)}, width);
    else
        memcpy(out, &(double){(double)(int64_t)encoded * strtod(power, NULL) * strtod(inverse, NULL)}, width);
}

/* Vector `index` takes the next bit width and exponent, so that a page of enough vectors has them all. */
static void put_vector(text *out, size_t index, size_t count, size_t width, uint8_t *expected) {
    int exponent = (int)(index % (width == sizeof(float) ? 11 : 19));
    int factor = sample_bits(1) ? exponent : (int)sample_under(exponent + 1);
    unsigned bits = index % (width * 8 + 1);
    size_t exceptions = sample_under(3);
    uint64_t frame = sample_bits(64);
    uint64_t *deltas = scrap(count * sizeof *deltas);
    for (size_t i = 0; i < count; i++) {
        deltas[i] = sample_bits(bits);
        scale(deltas[i] + frame, factor, exponent, width, expected + i * width);
    }
    put_fixed(out, exponent | factor << 8 | exceptions << 16, 4);
    put_fixed(out, frame, width);
    put_fixed(out, bits, 1);
    put_packed(out, deltas, count, count, bits);
    for (size_t i = 0; i < exceptions; i++)
        put_fixed(out, count - 1 - 2 * i, 2);
    for (size_t i = 0; i < exceptions; i++)
        text_add_bytes(out, memcpy(expected + (count - 1 - 2 * i) * width, scrap(width), width), width);
}

static void reads_every_width_and_exponent(void **state) {
    enum { VECTORS = 200, LOG_SIZE = 4, SIZE = 1 << LOG_SIZE, COUNT = VECTORS * SIZE - 5 };
    for (size_t width = sizeof(float); width <= sizeof(double); width *= 2) {
        uint8_t *expected = scrap(COUNT * width);
        text bytes = {0};
        text vectors = {0};
        put_fixed(&bytes, LOG_SIZE << 16 | (uint64_t)COUNT << 24, 7);
        for (size_t i = 0; i < VECTORS; i++) {
            put_fixed(&bytes, VECTORS * 4 + vectors.size, 4);
            put_vector(&vectors, i, MIN(SIZE, COUNT - i * SIZE), width, expected + i * SIZE * width);
        }
        region body = scrap_of(&vectors);
        text_add_bytes(&bytes, body.data, body.size);
        int32_t physical = width == sizeof(float) ? PHYSICAL_FLOAT : PHYSICAL_DOUBLE;
        expect_fixed(page_of(ENCODING_ALP, physical, COUNT, scrap_of(&bytes)), expected, 0);
    }
    scraps_free(state);
}

static void refuses_bad_headers(void **state) {
    (void)state;
    expect_refusal(example(0, 0, 6), VALUES_INVALID, "The ALP header needs 7 bytes, but the page has only 6 for it");
    expect_refusal(example(0, 1, EXAMPLE_SIZE), ENCODING_UNSUPPORTED,
                   "ALP compression mode 1 with integer encoding 0 is not supported; only 0 with 0 is");
    expect_refusal(example(1, 2, EXAMPLE_SIZE), ENCODING_UNSUPPORTED,
                   "ALP compression mode 0 with integer encoding 2 is not supported; only 0 with 0 is");
    expect_refusal(example(2, 2, EXAMPLE_SIZE), VALUES_INVALID,
                   "ALP vectors have a size of 2^2; allowed are 2^3 to 2^15");
    expect_refusal(example(2, 16, EXAMPLE_SIZE), VALUES_INVALID,
                   "ALP vectors have a size of 2^16; allowed are 2^3 to 2^15");
    expect_refusal(example(3, 5, EXAMPLE_SIZE), VALUES_INVALID, "ALP values number 5, but the page has 4 values");
    expect_refusal(example(0, 0, 10), VALUES_INVALID, "The offsets of 1 ALP vectors need 4 bytes, but only 3 are left");
    expect_refusal(example(AT_OFFSET, 5, EXAMPLE_SIZE), VALUES_INVALID,
                   "ALP vector 0 has offset 5, but what is before it ends at 4");
}

static void refuses_bad_vectors(void **state) {
    (void)state;
    for (size_t size = AT_VECTOR; size < EXAMPLE_SIZE; size++) {
        char detail[80];
        snprintf(detail, sizeof detail, "ALP vector 0 of 1 does not fit in the %zu bytes that are left",
                 size - AT_VECTOR);
        expect_refusal(example(0, 0, size), VALUES_INVALID, detail);
    }
    expect_refusal(example(AT_VECTOR, 19, EXAMPLE_SIZE), VALUES_INVALID,
                   "ALP vector 0 has exponent 19 and factor 3; allowed is factor <= exponent <= 18");
    expect_refusal(example(AT_VECTOR, 2, EXAMPLE_SIZE), VALUES_INVALID,
                   "ALP vector 0 has exponent 2 and factor 3; allowed is factor <= exponent <= 18");
    expect_refusal(example(AT_POSITION, 4, EXAMPLE_SIZE), VALUES_INVALID,
                   "ALP vector 0 has an exception at position 4, but only 4 values");
    expect_refusal(PAGE(ALP, FLOAT, 1, "\0\0\3\1\0\0\0\4\0\0\0\x0b\0\0\0\0\0\0\0\0"), VALUES_INVALID,
                   "ALP vector 0 has exponent 11 and factor 0; allowed is factor <= exponent <= 10");
    expect_refusal(PAGE(ALP, FLOAT, 1, "\0\0\3\1\0\0\0\4\0\0\0\0\0\0\0\0\0\0\0\x21\0\0\0\0\0"), VALUES_INVALID,
                   "ALP vector 0 has a bit width of 33; the type has 32 bits");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_the_worked_example),
        cmocka_unit_test(reads_every_width_and_exponent),
        cmocka_unit_test(refuses_bad_headers),
        cmocka_unit_test(refuses_bad_vectors),
    };
    return run_with_each_table(tests, COUNT_OF(tests));
}
