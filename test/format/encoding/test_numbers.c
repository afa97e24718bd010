/* The encodings of values that have a fixed width, but for ALP. */
#include "format/encoding/pages.h"

static void *narrowed(const uint64_t *values, size_t count, size_t width) {
    uint8_t *out = scrap(count * width);
    for (size_t i = 0; i < count; i++)
        memcpy(out + i * width, values + i, width);
    return out;
}

static void allows_each_encoding_only_its_types(void **state) {
    (void)state;
    /* By encoding, then by physical type. */
    static const char *const allowed[] = {"yyyyyyyy", NULL,       "yyyyyyyy", "y-------", "--------", "-yy-----",
                                          "------y-", "------yy", "yyyyyyyy", "-yy-yy-y", "----yy--"};
    for (int32_t encoding = 0; encoding < (int32_t)COUNT_OF(allowed); encoding++)
        for (int32_t type = 0; allowed[encoding] && allowed[encoding][type]; type++) {
            value_page empty = page_of(encoding, type, 0, (region){0});
            if (allowed[encoding][type] == 'y')
                expect_fixed(empty, "", 0);
            else
                assert_int_equal(first_fault(empty).reason, CREAK_REASON_ENCODING_INVALID);
        }
    expect_refusal(PAGE(DELTA_BYTE_ARRAY, DOUBLE, 1, ""), ENCODING_INVALID,
                   "Encoding DELTA_BYTE_ARRAY cannot encode DOUBLE values");
    expect_refusal(page_of(41, 1, 0, (region){0}), ENCODING_UNSUPPORTED, "Encoding 41 is not known to this release");
    expect_refusal(page_of(1, 1, 0, (region){0}), ENCODING_UNSUPPORTED, "Encoding 1 is not known to this release");
    expect_refusal(page_of(-2, 1, 0, (region){0}), ENCODING_UNSUPPORTED, "Encoding -2 is not known to this release");
}

static void reads_plain(void **state) {
    (void)state;
    expect_fixed(PAGE(PLAIN, INT32, 2, "abcdefgh"), "abcdefgh", 0);
    expect_fixed(PAGE(PLAIN, FIXED_LEN_BYTE_ARRAY, 2, "abcdef\0\0"), "abcdef", ODDITY_ZERO_PADDING);
    expect_fixed(PAGE(PLAIN, BOOLEAN, 10, "\x8d\xfe"), "\1\0\1\1\0\0\0\1\0\1", 0);
    expect_refusal(PAGE(PLAIN, INT64, 2, "abcdefghi"), VALUES_INVALID,
                   "2 PLAIN values need 16 bytes, but the page has only 9 for them");
    expect_refusal(PAGE(PLAIN, BOOLEAN, 9, "a"), VALUES_INVALID,
                   "9 PLAIN values need 2 bytes, but the page has only 1 for them");
    expect_refusal(PAGE(PLAIN, INT32, 2, "abcdefgh\0\1\0"), VALUES_INVALID,
                   "2 PLAIN values take 8 bytes, but the page has 11 for them");
}

static void lends_only_plain_values(void **state) {
    (void)state;
    value_page page = PAGE(PLAIN, INT32, 3, "abcdefghijkl");
    value_decoder decoder = started(page);
    assert_ptr_equal(values_borrow_fixed(&decoder, 2), page.bytes.data);
    assert_ptr_equal(values_borrow_fixed(&decoder, 1), page.bytes.data + 8);
    decoder = started(PAGE(PLAIN, BOOLEAN, 1, "\1"));
    assert_null(values_borrow_fixed(&decoder, 1));
    decoder = started(PAGE(BYTE_STREAM_SPLIT, INT32, 1, "abcd"));
    assert_null(values_borrow_fixed(&decoder, 1));
}

static void reads_rle_booleans(void **state) {
    (void)state;
    expect_fixed(PAGE(RLE, BOOLEAN, 6, "\4\0\0\0\x06\x01\x03\xfa"), "\1\1\1\0\1\0", 0);
    expect_fixed(PAGE(RLE, BOOLEAN, 2, "\2\0\0\0\x04\x01\x01"), "\1\1", ODDITY_LEFTOVER_BYTES);
    expect_refusal(PAGE(RLE, BOOLEAN, 1, "\2\0"), VALUES_INVALID,
                   "The length of the RLE booleans needs 4 bytes, but the page has only 2");
    expect_refusal(PAGE(RLE, BOOLEAN, 1, "\3\0\0\0\2\1"), VALUES_INVALID,
                   "The RLE booleans have a length of 3, but only 2 bytes are left");
    expect_refusal(PAGE(RLE, BOOLEAN, 20, "\2\0\0\0\x14\1\x14\1"), VALUES_INVALID,
                   "The RLE booleans end after 10 of 20");
    expect_refusal(PAGE(RLE, BOOLEAN, 20, "\4\0\0\0\x14\1\x14\2"), VALUES_INVALID,
                   "Value 10 is 2, but a boolean is 0 or 1");
}

static value_page index_page(const uint64_t *indices, size_t count, unsigned width, size_t entries) {
    text bytes = {0};
    put_fixed(&bytes, width, 1);
    put_runs(&bytes, indices, count, width);
    value_page page = page_of(ENCODING_RLE_DICTIONARY, PHYSICAL_INT32, count, scrap_of(&bytes));
    page.dictionary_size = entries;
    return page;
}

static void reads_indices_of_every_width(void **state) {
    enum { COUNT = 5003 };
    for (unsigned width = 0; width <= 32; width++) {
        size_t entries = ((size_t)1 << width) - (width % 2 && width > 1);
        const uint64_t *indices = sample_runs(COUNT, entries);
        const uint32_t *expected = narrowed(indices, COUNT, sizeof *expected);
        value_decoder decoder = started(index_page(indices, COUNT, width, entries));
        fault problem;
        for (int pass = 0; pass < 2; pass++) {
            values_rewind(&decoder);
            for (size_t done = 0, step; done < COUNT; done += step) {
                step = next_step(pass, COUNT - done);
                uint32_t *out = scrap(step * sizeof *out);
                assert_true(values_decode_indices(&decoder, out, step, &problem));
                assert_memory_equal(out, expected + done, step * sizeof *out);
            }
        }
        expect_oddities(&decoder, 0);
        scraps_free(state);
    }
}

static void expect_gathered(size_t entries, size_t width) {
    enum { COUNT = 5003 };
    const uint8_t *dictionary = scrap(entries * width);
    const uint64_t *indices = sample_runs(COUNT, entries);
    uint8_t *expected = scrap(COUNT * width);
    for (size_t i = 0; i < COUNT; i++)
        memcpy(expected + i * width, dictionary + indices[i] * width, width);
    value_decoder decoder = started(index_page(indices, COUNT, 64 - __builtin_clzll(entries), entries));
    fault problem;
    for (int pass = 0; pass < 2; pass++) {
        values_rewind(&decoder);
        for (size_t done = 0, step; done < COUNT; done += step) {
            step = next_step(pass, COUNT - done);
            uint8_t *out = scrap(step * width);
            assert_true(values_gather(&decoder, dictionary, width, out, step, &problem));
            assert_memory_equal(out, expected + done * width, step * width);
        }
    }
}

static void gathers_entries(void **state) {
    static const size_t sizes[] = {1, 2, 4, 5, 8, 9, 16, 17, 255, 3000};
    static const size_t widths[] = {1, 2, 4, 8, 12, 16};
    for (size_t size = 0; size < COUNT_OF(sizes); size++)
        for (size_t width = 0; width < COUNT_OF(widths); width++) {
            expect_gathered(sizes[size], widths[width]);
            scraps_free(state);
        }
}

/* Both ways to read indices must give the same fault. */
static fault index_fault(value_page page) {
    fault taking = first_fault(page);
    fault gathering;
    value_decoder decoder = started(page);
    assert_false(values_gather(&decoder, scrap(page.dictionary_size), 1, scrap(page.count), page.count, &gathering));
    assert_int_equal(gathering.reason, taking.reason);
    assert_string_equal(gathering.detail, taking.detail);
    return taking;
}

static void refuses_bad_indices(void **state) {
    (void)state;
    static const unsigned widths[] = {3, 8, 9, 25, 26, 32};
    for (size_t k = 0; k < COUNT_OF(widths); k++) {
        uint64_t *indices = sample_runs(2000, 5);
        value_page cut = index_page(indices, 1000, widths[k], 5);
        cut.count = 2000;
        cut.bytes.size = 1;
        expect_fault((fault[]){index_fault(cut)}, VALUES_INVALID, "The dictionary indices end after 0 of 2000");
        indices[1234] = 5;
        expect_fault((fault[]){index_fault(index_page(indices, 2000, widths[k], 5))}, DICTIONARY_INDEX_INVALID,
                     "Value 1234 has index 5, but the dictionary has 5 entries");
    }
    expect_fault((fault[]){index_fault(PAGE(RLE_DICTIONARY, INT32, 300, "\0\xd8\4"))}, DICTIONARY_INDEX_INVALID,
                 "Value 0 has index 0, but the dictionary has 0 entries");
    expect_refusal(PAGE(RLE_DICTIONARY, INT32, 1, "\x20\2\xff\xff\xff\xff"), DICTIONARY_INDEX_INVALID,
                   "Value 0 has index 4294967295, but the dictionary has 0 entries");
    expect_refusal(PAGE(RLE_DICTIONARY, INT32, 2, ""), VALUES_INVALID,
                   "The page has no bytes for its 2 dictionary indices");
    expect_refusal(PAGE(RLE_DICTIONARY, INT32, 1, "\x4d\2\0"), VALUES_INVALID,
                   "The dictionary indices have a bit width of 77, over the maximum of 32");
}

static void judges_what_follows_indices(void **state) {
    (void)state;
    value_page pages[] = {PAGE(PLAIN_DICTIONARY, INT32, 3, "\0\3"), PAGE(PLAIN_DICTIONARY, INT32, 3, "\1\6\0\0\0"),
                          PAGE(PLAIN_DICTIONARY, INT32, 3, "\1\6\0\1")};
    const unsigned oddities[] = {0, ODDITY_ZERO_PADDING, ODDITY_LEFTOVER_BYTES};
    for (size_t i = 0; i < COUNT_OF(pages); i++) {
        pages[i].dictionary_size = 1;
        value_decoder decoder = started(pages[i]);
        fault problem;
        uint8_t *out = scrap(12);
        assert_true(values_gather(&decoder, scrap_copy("abcd", 4), 4, out, 3, &problem));
        assert_memory_equal(out, "abcdabcdabcd", 12);
        expect_oddities(&decoder, oddities[i]);
    }
    expect_fixed(PAGE(RLE_DICTIONARY, INT32, 0, "\xff"), "", 0);
}

static value_page delta_page(const uint64_t *values, size_t count, int32_t physical, delta_layout layout) {
    text bytes = {0};
    put_deltas(&bytes, values, count, layout);
    return page_of(ENCODING_DELTA_BINARY_PACKED, physical, count, scrap_of(&bytes));
}

static void reads_deltas_of_every_width(void **state) {
    static const size_t shapes[][2] = {{128, 4}, {256, 1}, {384, 4}, {2048, 8}};
    static const size_t counts[] = {0, 1, 2, 33, 129, 1000};
    for (unsigned width = 0; width <= 64; width++)
        for (size_t k = 0; k < COUNT_OF(counts); k++) {
            const uint64_t *values = sample_walk(counts[k], width);
            const size_t *shape = shapes[sample_under(COUNT_OF(shapes))];
            expect_fixed(delta_page(values, counts[k], PHYSICAL_INT64, (delta_layout){shape[0], shape[1], 64}), values,
                         0);
            expect_fixed(delta_page(values, counts[k], PHYSICAL_INT32, (delta_layout){shape[0], shape[1], 32}),
                         narrowed(values, counts[k], 4), 0);
            scraps_free(state);
        }
}

static void reads_odd_deltas(void **state) {
    (void)state;
    const uint64_t extremes[] = {INT32_MAX, (uint64_t)INT32_MIN, INT32_MAX, 5};
    expect_fixed(delta_page(extremes, 4, PHYSICAL_INT32, (delta_layout){2048, 8, 64}), narrowed(extremes, 4, 4),
                 ODDITY_WIDE_DELTAS);
    /* The specification's second example: padded as it should be, not at all, and too much. */
    const int32_t example[] = {7, 5, 3, 1, 2, 3, 4, 5};
    expect_fixed(PAGE(DELTA_BINARY_PACKED, INT32, 8, "\x80\1\4\x08\x0e\3\2\xff\xff\xff\xc0\x3f\0\0\0\0\0\0"), example,
                 0);
    expect_fixed(PAGE(DELTA_BINARY_PACKED, INT32, 8, "\x80\1\4\x08\x0e\3\2\0\0\0\xc0\x3f"), example, 0);
    expect_fixed(PAGE(DELTA_BINARY_PACKED, INT32, 1, "\x80\1\4\1\x0e\3"), example, ODDITY_LEFTOVER_BYTES);
}

static void refuses_bad_deltas(void **state) {
    (void)state;
    expect_refusal(PAGE(DELTA_BINARY_PACKED, INT32, 2, "\x80\1\4\2"), VALUES_INVALID,
                   "Delta-encoded integers have no complete header in their 4 bytes");
    expect_refusal(PAGE(DELTA_BINARY_PACKED, INT32, 2, "\x08\1\2\0"), VALUES_INVALID,
                   "Delta-encoded integers have a block size of 8, not a positive 32-bit multiple of 128");
    expect_refusal(PAGE(DELTA_BINARY_PACKED, INT32, 2, "\x80\1\0\2\0"), VALUES_INVALID,
                   "Delta-encoded integers have 0 miniblocks in a block of 128, but each must hold a multiple of 32 "
                   "values");
    expect_refusal(PAGE(DELTA_BINARY_PACKED, INT32, 2, "\x80\1\x08\2\0"), VALUES_INVALID,
                   "Delta-encoded integers have 8 miniblocks in a block of 128, but each must hold a multiple of 32 "
                   "values");
    expect_refusal(PAGE(DELTA_BINARY_PACKED, INT32, 2, "\x80\1\4\3\0"), VALUES_INVALID,
                   "Delta-encoded integers number 3, but the page has 2 values");
    expect_refusal(PAGE(DELTA_BINARY_PACKED, INT32, 2, "\x80\1\4\2\0\0\0\0"), VALUES_INVALID,
                   "Delta-encoded integers end after 1 of 2");
    expect_refusal(PAGE(DELTA_BINARY_PACKED, INT32, 40, "\x80\1\4\x28\0\0\0\4\0\0\xff\xff"), VALUES_INVALID,
                   "Delta-encoded integers end after 37 of 40");
    expect_refusal(PAGE(DELTA_BINARY_PACKED, INT64, 40, "\x80\1\4\x28\0\0\0\x41\0\0"), VALUES_INVALID,
                   "Delta-encoded integers have a bit width of 65 at value 33; the type has 64 bits");
}

static void reads_split_streams(void **state) {
    (void)state;
    expect_fixed(PAGE(BYTE_STREAM_SPLIT, FLOAT, 3, "\xaa\x00\xa3\xbb\x11\xb4\xcc\x22\xc5\xdd\x33\xd6"),
                 "\xaa\xbb\xcc\xdd\x00\x11\x22\x33\xa3\xb4\xc5\xd6", 0);
    expect_refusal(PAGE(BYTE_STREAM_SPLIT, FLOAT, 2, "abcdefgh\0"), VALUES_INVALID,
                   "2 BYTE_STREAM_SPLIT values take 8 bytes, but the page has 9 for them");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(allows_each_encoding_only_its_types),
        cmocka_unit_test(reads_plain),
        cmocka_unit_test(lends_only_plain_values),
        cmocka_unit_test(reads_rle_booleans),
        cmocka_unit_test(reads_indices_of_every_width),
        cmocka_unit_test(gathers_entries),
        cmocka_unit_test(refuses_bad_indices),
        cmocka_unit_test(judges_what_follows_indices),
        cmocka_unit_test(reads_deltas_of_every_width),
        cmocka_unit_test(reads_odd_deltas),
        cmocka_unit_test(refuses_bad_deltas),
        cmocka_unit_test(reads_split_streams),
    };
    return run_with_each_table(tests, COUNT_OF(tests));
}
