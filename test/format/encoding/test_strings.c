/* The encodings of byte arrays. */
#include "format/encoding/pages.h"

static const int32_t encodings[] = {ENCODING_PLAIN, ENCODING_DELTA_LENGTH_BYTE_ARRAY, ENCODING_DELTA_BYTE_ARRAY};

static value_page string_page(int32_t encoding, const creak_bytes *strings, size_t count) {
    text bytes = {0};
    put_strings(&bytes, encoding, strings, count);
    return page_of(encoding, PHYSICAL_BYTE_ARRAY, count, scrap_of(&bytes));
}

/* The strings of `joined`, each of which ends with a comma. */
static creak_bytes *split(const char *joined) {
    creak_bytes *strings = scrap(strlen(joined) * sizeof *strings);
    for (creak_bytes *next = strings; *joined; joined += next++->size + 1)
        *next = (creak_bytes){(const uint8_t *)joined, strcspn(joined, ",")};
    return strings;
}

static void expect_strings(value_page page, const creak_bytes *expected, unsigned oddities) {
    value_decoder decoder = started(page);
    size_t longest = 0;
    fault problem;
    value_block block;
    for (int pass = 0; pass < 2; pass++) {
        values_rewind(&decoder);
        for (size_t done = 0; done < page.count; done += block.count) {
            size_t step = next_step(pass, page.count - done);
            assert_true(values_decode_strings(&decoder, step, &block, &problem));
            assert_in_range(block.count, page.encoding == ENCODING_PLAIN ? step : 1, step);
            for (size_t i = 0; i < block.count; i++) {
                assert_true(bytes_equal(block_string(&block, i), expected[done + i]));
                longest = MAX(longest, expected[done + i].size);
            }
        }
    }
    assert_int_equal(decoder.longest, longest);
    assert_true(decoder.memory <= page.max_memory);
    expect_oddities(&decoder, oddities);
}

static void reads_the_examples_of_the_specification(void **state) {
    (void)state;
    expect_strings(PAGE(DELTA_LENGTH_BYTE_ARRAY, BYTE_ARRAY, 4,
                        "\x80\1\4\4\x0a\0\1\0\0\0\2\0\0\0"
                        "HelloWorldFoobarABCDEF"),
                   split("Hello,World,Foobar,ABCDEF,"), 0);
    expect_strings(PAGE(DELTA_BYTE_ARRAY, BYTE_ARRAY, 4,
                        "\x80\1\4\4\0\3\3\0\0\0\x44\1\0\0\0\0\0\0\0\0\0\0"
                        "\x80\1\4\4\x08\3\3\0\0\0\x70\0\0\0\0\0\0\0\0\0\0\0"
                        "axislebabbleyhood\0"),
                   split("axis,axle,babble,babyhood,"), ODDITY_ZERO_PADDING);
}

static void reads_strings_of_any_length(void **state) {
    static const size_t shapes[][2] = {{0, 0},     {1, 9},    {50, 0},    {9000, 5},  {700, 32},
                                       {1100, 33}, {700, 70}, {400, 300}, {40, 40000}};
    for (size_t e = 0; e < COUNT_OF(encodings); e++)
        for (size_t k = 0; k < COUNT_OF(shapes); k++)
            for (int ascii = 0; ascii < 2; ascii++) {
                const creak_bytes *strings = sample_strings(shapes[k][0], shapes[k][1], ascii);
                expect_strings(string_page(encodings[e], strings, shapes[k][0]), strings, 0);
                scraps_free(state);
            }
}

static void reads_prefixed_values_of_a_fixed_width(void **state) {
    (void)state;
    value_page page = string_page(ENCODING_DELTA_BYTE_ARRAY, split("abc,abd,abd,\xff\xff\xff,"), 4);
    expect_fixed(page_of(page.encoding, PHYSICAL_FIXED_LEN_BYTE_ARRAY, 4, page.bytes), "abcabdabd\xff\xff\xff", 0);
    page = page_of(page.encoding, PHYSICAL_FIXED_LEN_BYTE_ARRAY, 4, page.bytes);
    page.max_memory = 100;
    assert_int_equal(first_fault(page).reason, CREAK_REASON_LIMIT_EXCEEDED);
    page = string_page(ENCODING_DELTA_BYTE_ARRAY, split("abc,ab,"), 2);
    expect_refusal(page_of(page.encoding, PHYSICAL_FIXED_LEN_BYTE_ARRAY, 2, page.bytes), VALUES_INVALID,
                   "A value has a length of 2, but the column's width is 3");
    page = string_page(ENCODING_DELTA_BYTE_ARRAY, split("abc,abcd,"), 2);
    expect_refusal(page_of(page.encoding, PHYSICAL_FIXED_LEN_BYTE_ARRAY, 2, page.bytes), VALUES_INVALID,
                   "A value has a length of 4, but the column's width is 3");
}

static void refuses_text_that_is_not_utf8(void **state) {
    (void)state;
    for (size_t e = 0; e < COUNT_OF(encodings); e++) {
        const creak_bytes *latin = split("a,b,c,d,e,f,g,é,caf\xe9s,");
        expect_refusal(string_page(encodings[e], latin, 9), UTF8_INVALID,
                       "Value 8 is not UTF-8: byte 3 of its 5 is 0xe9");
        expect_refusal(string_page(encodings[e], split("a,caf\xc3,,\xa9,,"), 5), UTF8_INVALID,
                       "Value 1 is not UTF-8: byte 3 of its 4 is 0xc3");
        /* Here only the shared prefix cuts a character short. */
        expect_refusal(string_page(encodings[e], split("é,\xc3x,"), 2), UTF8_INVALID,
                       "Value 1 is not UTF-8: byte 0 of its 2 is 0xc3");
        value_page binary = string_page(encodings[e], latin, 9);
        binary.is_text = false;
        expect_strings(binary, latin, 0);
    }
    /* The length 0xa9 would complete the character before it. */
    creak_bytes strings[] = {bytes_of_text("\xc3"), {memset(scrap(0xa9), 'a', 0xa9), 0xa9}};
    expect_refusal(string_page(ENCODING_PLAIN, strings, 2), UTF8_INVALID,
                   "Value 0 is not UTF-8: byte 0 of its 1 is 0xc3");
}

static void refuses_bad_plain_lengths(void **state) {
    (void)state;
    expect_strings(PAGE(PLAIN, BYTE_ARRAY, 1, "\1\0\0\0a\0\0"), split("a,"), ODDITY_ZERO_PADDING);
    expect_refusal(PAGE(PLAIN, BYTE_ARRAY, INT32_MAX, "\1\0\0\0a"), VALUES_INVALID,
                   "2147483647 PLAIN values need at least 8589934588 bytes, but the page has only 5 for them");
    expect_refusal(PAGE(PLAIN, BYTE_ARRAY, 2, "\4\0\0\0wxyz\0\0"), VALUES_INVALID, "PLAIN values end after 1 of 2");
    expect_refusal(PAGE(PLAIN, BYTE_ARRAY, 2, "\1\0\0\0x\xff\xff\xff\xffyz"), VALUES_INVALID,
                   "Value 1 has a length of 4294967295, but only 2 bytes are left");
    expect_refusal(PAGE(PLAIN, BYTE_ARRAY, 2, "\1\0\0\0x\1\0\0\0yz"), VALUES_INVALID,
                   "2 PLAIN values take 10 bytes, but the page has 11 for them");
}

static void refuses_bad_delta_lengths(void **state) {
    (void)state;
    expect_refusal(PAGE(DELTA_BYTE_ARRAY, BYTE_ARRAY, 1, "\x80\1\4\2\0"), VALUES_INVALID,
                   "Delta-encoded prefix lengths number 2, but the page has 1 values");
    expect_refusal(PAGE(DELTA_BYTE_ARRAY, BYTE_ARRAY, 1, "\x80\1\4\1\0"), VALUES_INVALID,
                   "Delta-encoded lengths have no complete header in their 0 bytes");
    expect_refusal(PAGE(DELTA_LENGTH_BYTE_ARRAY, BYTE_ARRAY, 2, "\x80\1\4\2\2\5\0\0\0\0x"), VALUES_INVALID,
                   "Value 1 has a length of -2; allowed are 0 to 2147483647");
    expect_refusal(PAGE(DELTA_LENGTH_BYTE_ARRAY, BYTE_ARRAY, 2, "\x80\1\4\2\4\0\0\0\0\0xyz"), VALUES_INVALID,
                   "The lengths of 2 values add up to 4, but only 3 bytes are left");
    expect_refusal(PAGE(DELTA_BYTE_ARRAY, BYTE_ARRAY, 2, "\x80\1\4\2\0\6\0\0\0\0\x80\1\4\2\4\0\0\0\0\0wxyz"),
                   VALUES_INVALID, "Value 1 has a prefix of 3 bytes, but the value before it has 2");
}

/* A million strings, each one byte longer than the last, are 500 GB. */
static void streams_values_far_larger_than_their_page(void **state) {
    (void)state;
    enum { COUNT = 1 << 20 };
    text bytes = {0};
    for (int stream = 0; stream < 2; stream++) {
        put_varint(&bytes, COUNT);
        put_varint(&bytes, 1);
        put_varint(&bytes, COUNT);
        text_add_bytes(&bytes, stream ? "\2\0" : "\0\2", 3);
    }
    text_add_bytes(&bytes, memset(scrap(COUNT), 'a', COUNT), COUNT);
    value_decoder decoder = started(page_of(ENCODING_DELTA_BYTE_ARRAY, PHYSICAL_BYTE_ARRAY, COUNT, scrap_of(&bytes)));
    assert_int_equal(decoder.longest, COUNT);
    fault problem;
    value_block block;
    for (size_t done = 0; done < 3000; done += block.count) {
        assert_true(values_decode_strings(&decoder, COUNT - done, &block, &problem));
        assert_int_equal(block_string(&block, block.count - 1).size, done + block.count);
        assert_in_range(decoder.memory, 1, 512 << 10);
    }
    values_clear(&decoder);
}

static void leaves_retained_strings_alone(void **state) {
    (void)state;
    value_decoder decoder = started(string_page(ENCODING_DELTA_BYTE_ARRAY, split("oak,oar,ash,"), 3));
    fault problem;
    value_block block;
    assert_true(values_decode_strings(&decoder, 1, &block, &problem));
    creak_bytes first = block_string(&block, 0);
    buffer *owner = buffer_retain(block.owner);
    assert_true(values_decode_strings(&decoder, 1, &block, &problem));
    assert_true(values_decode_strings(&decoder, 1, &block, &problem));
    values_clear(&decoder);
    assert_true(bytes_equal(first, bytes_of_text("oak")));
    buffer_release(owner);
}

static void keeps_to_the_memory_limit(void **state) {
    (void)state;
    const creak_bytes *strings = sample_strings(999, 20, true);
    value_page page = string_page(ENCODING_PLAIN, strings, 999);
    value_decoder decoder = started(page);
    page.max_memory = 3999;
    fault problem;
    assert_false(values_start(&decoder, &page, &problem));
    expect_fault(&problem, LIMIT_EXCEEDED,
                 "The memory for decoding the page is 4000, over the limit of 3999; CREAK_MAX_MEMORY_BYTES raises it");
    assert_int_equal(decoder.memory, 4000);
    page = string_page(ENCODING_DELTA_BYTE_ARRAY, strings, 999);
    page.max_memory = 2000;
    expect_strings(page, strings, 0);
    page = string_page(ENCODING_DELTA_BYTE_ARRAY, (creak_bytes[]){{memset(scrap(3000), 'a', 3000), 3000}}, 1);
    page.max_memory = 2000;
    assert_int_equal(first_fault(page).reason, CREAK_REASON_LIMIT_EXCEEDED);
    page = string_page(ENCODING_DELTA_LENGTH_BYTE_ARRAY, strings, 999);
    page.max_memory = 7;
    assert_int_equal(first_fault(page).reason, CREAK_REASON_LIMIT_EXCEEDED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_the_examples_of_the_specification),
        cmocka_unit_test(reads_strings_of_any_length),
        cmocka_unit_test(reads_prefixed_values_of_a_fixed_width),
        cmocka_unit_test(refuses_text_that_is_not_utf8),
        cmocka_unit_test(refuses_bad_plain_lengths),
        cmocka_unit_test(refuses_bad_delta_lengths),
        cmocka_unit_test(streams_values_far_larger_than_their_page),
        cmocka_unit_test(leaves_retained_strings_alone),
        cmocka_unit_test(keeps_to_the_memory_limit),
    };
    return run_with_each_table(tests, COUNT_OF(tests));
}
