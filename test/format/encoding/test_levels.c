#include "support/encoders.h"

#include "format/encoding/levels.h"

#define LEVELS(encoding, literal, max_level) levels_of(ENCODING_##encoding, literal, sizeof(literal) - 1, max_level)

static level_decoder levels_of(int32_t encoding, const void *bytes, size_t size, uint8_t max_level) {
    level_decoder decoder;
    levels_start(&decoder, tested, encoding, (creak_bytes){scrap_copy(bytes, size), size}, max_level, "Definition");
    return decoder;
}

static void expect_levels(level_decoder *decoder, const void *expected, size_t count) {
    fault problem;
    uint8_t *out = scrap(count);
    assert_true(levels_decode(decoder, out, count, &problem));
    assert_memory_equal(out, expected, count);
}

static void expect_refusal(level_decoder decoder, size_t count, const char *detail) {
    fault problem;
    assert_false(levels_decode(&decoder, scrap(count), count, &problem));
    expect_fault(&problem, LEVELS_INVALID, detail);
}

static void reads_the_examples_of_the_specification(void **state) {
    (void)state;
    level_decoder hybrid = LEVELS(RLE, "\x03\x88\xc6\xfa", 7);
    expect_levels(&hybrid, "\0\1\2\3\4\5\6\7", 8);
    level_decoder deprecated = LEVELS(BIT_PACKED, "\x05\x39\x77", 7);
    expect_levels(&deprecated, "\0\1\2", 3);
    expect_levels(&deprecated, "\3\4\5\6\7", 5);
}

static void reads_every_width_in_any_steps(void **state) {
    enum { COUNT = 3001 };
    for (unsigned max_level = 1; max_level <= UINT8_MAX; max_level += 1 + max_level / 8) {
        const uint64_t *values = sample_runs(COUNT, max_level + 1);
        uint8_t expected[COUNT];
        for (size_t i = 0; i < COUNT; i++)
            expected[i] = (uint8_t)values[i];
        text bytes = {0};
        put_runs(&bytes, values, COUNT, 32 - __builtin_clz(max_level));
        region runs = scrap_of(&bytes);
        level_decoder whole = levels_of(ENCODING_RLE, runs.data, runs.size, max_level);
        level_decoder in_steps = whole;
        expect_levels(&whole, expected, COUNT);
        for (size_t done = 0, step; done < COUNT; done += step) {
            step = sample_under(MIN(COUNT - done, 150) + 1);
            expect_levels(&in_steps, expected + done, step);
        }
        scraps_free(state);
    }
}

static void accepts_a_last_run_that_is_padded_or_cut_off(void **state) {
    (void)state;
    level_decoder padded = LEVELS(RLE, "\x05\xf6\xff\xff\xff", 2);
    expect_levels(&padded, "\2\1", 2);
    level_decoder cut = LEVELS(RLE, "\x03\x86", 2);
    expect_levels(&cut, "\2\1\0\2", 4);
    expect_refusal(cut, 1, "Definition levels end after 4 of 5");
    expect_refusal(LEVELS(RLE, "\x05\x86\x86", 2), 1,
                   "Definition levels have a bit-packed run of 4 bytes after 0 of 1, where 2 are left");
}

static void skips_only_constant_levels(void **state) {
    (void)state;
    uint8_t level;
    level_decoder decoder = LEVELS(RLE, "\x0a\x02\xfe\xff\xff\xff\x0f\x02\x04\x01\x03\0\0\x02\x03", 2);
    assert_false(levels_skip_constant(&decoder, 0, &level));
    assert_false(levels_skip_constant(&decoder, 6U + INT32_MAX, &level));
    assert_true(levels_skip_constant(&decoder, 4U + INT32_MAX, &level));
    assert_int_equal(level, 2);
    expect_levels(&decoder, "\2\1\1", 3);
    assert_false(levels_skip_constant(&decoder, 8, &level));
    expect_levels(&decoder, "\0\0\0\0\0\0\0\0", 8);
    assert_false(levels_skip_constant(&decoder, 1, &level));
    expect_refusal(decoder, 1, "Definition level of entry 2147483662 is 3, over the maximum of 2");
    decoder = LEVELS(RLE, "\x04\x01", 1);
    assert_false(levels_skip_constant(&decoder, 3, &level));
    decoder = LEVELS(BIT_PACKED, "\x04\x01", 1);
    assert_false(levels_skip_constant(&decoder, 2, &level));
}

static void refuses_levels_over_the_maximum(void **state) {
    (void)state;
    expect_refusal(LEVELS(RLE, "\x04\x01\x04\x03", 1), 4, "Definition level of entry 2 is 3, over the maximum of 1");
    expect_refusal(LEVELS(RLE, "\x50\x01\x03\x00\x0c", 2), 48,
                   "Definition level of entry 45 is 3, over the maximum of 2");
    expect_refusal(LEVELS(BIT_PACKED, "\x1b", 2), 4, "Definition level of entry 3 is 3, over the maximum of 2");
}

static void refuses_levels_that_end_or_break(void **state) {
    (void)state;
    expect_refusal(LEVELS(RLE, "", 1), 1, "Definition levels end after 0 of 1");
    expect_refusal(LEVELS(RLE, "\x14\x01", 1), 100, "Definition levels end after 10 of 100");
    expect_refusal(LEVELS(RLE, "\x14\x01\x14", 1), 20, "Definition levels end after 10 of 20");
    expect_refusal(LEVELS(RLE, "\x14\x01\x80", 1), 20, "Definition levels end after 10 of 20");
    expect_refusal(LEVELS(RLE, "\x14\x01\x03", 1), 11,
                   "Definition levels have a bit-packed run of 1 byte after 10 of 11, where 0 are left");
    expect_refusal(LEVELS(BIT_PACKED, "\xff", 7), 3, "Definition levels end after 2 of 3");
    expect_refusal(LEVELS(RLE, "\x14\x01\0\0\x14\x01", 1), 20,
                   "Definition levels have a run of length 0 after 10 of 20; allowed are 1 to 2147483647");
    expect_refusal(LEVELS(RLE, "\x80\x80\x80\x80\x10\x01", 1), 20,
                   "Definition levels have a run of length 2147483648 after 0 of 20; allowed are 1 to 2147483647");
}

#define FILLS(literal, max_level, count) \
    levels_fill((creak_bytes){scrap_copy(literal, sizeof(literal) - 1), sizeof(literal) - 1}, max_level, count)

static void only_padding_may_follow_levels_that_fill(void **state) {
    (void)state;
    assert_true(FILLS("\x28\x01", 1, 20));
    assert_true(FILLS("\x28\x01\0\0", 1, 20));
    assert_true(FILLS("\x28\x01\x01", 1, 20));
    assert_false(FILLS("\x28\x01\x05", 1, 20));
    /* Levels that a column does not have: none, or runs of 0 or 1 bits. */
    assert_true(FILLS("", 0, 20));
    assert_true(FILLS("\x28", 0, 20));
    assert_true(FILLS("\x28\0", 0, 20));
    assert_true(FILLS("\x07\0\0\0", 0, 20));
    assert_false(FILLS("\x05", 0, 20));
    assert_false(FILLS("\x05\x07", 0, 20));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_the_examples_of_the_specification),
        cmocka_unit_test(reads_every_width_in_any_steps),
        cmocka_unit_test(accepts_a_last_run_that_is_padded_or_cut_off),
        cmocka_unit_test(skips_only_constant_levels),
        cmocka_unit_test(refuses_levels_over_the_maximum),
        cmocka_unit_test(refuses_levels_that_end_or_break),
        cmocka_unit_test(only_padding_may_follow_levels_that_fill),
    };
    return run_with_each_table(tests, COUNT_OF(tests));
}
