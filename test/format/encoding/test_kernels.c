/* Each table of kernels against the definition of each kernel, at every short length and some long ones. The kernels
 * that walk runs and deltas are tested through their decoders. */
#include "support/encoders.h"

#include "base/bits.h"
#include "base/utf8.h"

#define EACH_COUNT(count) for (size_t count = 0; (count) < 1500; (count) += (count) < 100 ? 1 : 293)

static uint8_t *sample_levels(size_t count, size_t limit) {
    const uint64_t *values = sample_runs(count, limit);
    uint8_t *levels = scrap(count);
    for (size_t i = 0; i < count; i++)
        levels[i] = (uint8_t)values[i];
    return levels;
}

static size_t sample_limit(void) {
    static const size_t limits[] = {2, 3, 4, 16, 17, 256};
    return limits[sample_under(COUNT_OF(limits))];
}

static level_span sample_span(size_t count, size_t limit) {
    return (level_span){sample_levels(count, limit), sample_bits(2) ? sample_levels(count, limit) : NULL, count};
}

static slot_rule sample_rule(size_t limit) {
    return (slot_rule){(uint8_t)sample_under(limit), (uint8_t)sample_under(limit)};
}

static bool is_slot(level_span levels, size_t i, slot_rule rule) {
    return levels.definition[i] >= rule.definition && (!levels.repetition || levels.repetition[i] <= rule.repetition);
}

static void counts_levels(void **state) {
    EACH_COUNT(count) {
        size_t limit = sample_limit();
        const uint8_t *levels = sample_levels(count, limit);
        uint8_t level = (uint8_t)sample_under(limit);
        size_t expected = 0;
        for (size_t i = 0; i < count; i++)
            expected += levels[i] >= level;
        assert_int_equal(tested->count_at_least(levels, count, level), expected);
    }
    scraps_free(state);
}

static void finds_each_zero(void **state) {
    EACH_COUNT(count) {
        const uint8_t *levels = sample_levels(count, 2);
        size_t skip = 0;
        size_t zeros;
        for (size_t i = 0; i <= count; i++)
            if (i == count || !levels[i]) {
                assert_int_equal(tested->find_zero(levels, count, skip, &zeros), i);
                assert_int_equal(zeros, skip++);
            }
        assert_int_equal(tested->find_zero(levels, count, SIZE_MAX, &zeros), count);
        assert_int_equal(zeros, skip - 1);
    }
    scraps_free(state);
}

static void finds_impossible_entries(void **state) {
    uint8_t needed[256];
    for (size_t level = 0; level < sizeof needed; level++)
        needed[level] = (uint8_t)level;
    EACH_COUNT(count) {
        uint8_t top = (uint8_t)(sample_limit() - 1);
        uint8_t *repetition = sample_levels(count, top + 1U);
        uint8_t *definition = scrap(count);
        for (size_t i = 0; i < count; i++)
            definition[i] = MAX(repetition[i], i + 1 < count ? repetition[i + 1] : 0);
        level_span levels = {definition, repetition, count};
        assert_int_equal(tested->find_impossible(levels, top, needed, top), count);
        if (count && repetition[0])
            assert_int_equal(tested->find_impossible(levels, repetition[0] - 1, needed, top), 0);
        for (size_t i = 0; i < count; i++)
            if (definition[i]) {
                definition[i]--;
                size_t expected = definition[i] < repetition[i] ? i : i + 1;
                assert_int_equal(tested->find_impossible(levels, top, needed, top), expected);
                definition[i]++;
            }
    }
    scraps_free(state);
}

static void appends_validity(void **state) {
    EACH_COUNT(count) {
        size_t limit = sample_limit();
        level_span levels = sample_span(count, limit);
        slot_rule slot = sample_rule(limit);
        uint8_t defined = (uint8_t)sample_under(limit);
        size_t start = sample_under(20);
        uint8_t *expected = scrap(bitmap_size(start + count));
        size_t end = start;
        size_t valid = 0;
        for (size_t i = 0; i < count; i++)
            if (is_slot(levels, i, slot)) {
                bit_put(expected, end++, levels.definition[i] >= defined);
                valid += levels.definition[i] >= defined;
            }
        bits_fill(expected, end, 0, false);
        uint8_t *bitmap = scrap(bitmap_size(end));
        for (size_t i = 0; i < start; i++)
            bit_put(bitmap, i, bit_get(expected, i));
        size_t set;
        assert_int_equal(tested->append_validity(levels, slot, defined, bitmap, start, &set), end - start);
        assert_int_equal(set, valid);
        assert_memory_equal(bitmap, expected, bitmap_size(end));
    }
    scraps_free(state);
}

static void appends_offsets(void **state) {
    EACH_COUNT(count) {
        size_t limit = sample_limit();
        level_span levels = sample_span(count, limit);
        slot_rule slot = sample_rule(limit);
        slot_rule item = sample_rule(limit);
        int32_t *expected = scrap(count * sizeof *expected);
        int32_t items = (int32_t)sample_bits(30);
        int32_t total = items;
        size_t slots = 0;
        for (size_t i = 0; i < count; total += is_slot(levels, i++, item))
            if (is_slot(levels, i, slot))
                expected[slots++] = total;
        int32_t *offsets = scrap(slots * sizeof *offsets);
        assert_int_equal(tested->append_offsets(levels, slot, item, offsets, &items), slots);
        assert_int_equal(items, total);
        assert_memory_equal(offsets, expected, slots * sizeof *offsets);
    }
    scraps_free(state);
}

static uint8_t *sample_validity(size_t start, size_t slots, size_t *values) {
    const uint64_t *bits = sample_runs(slots, 2);
    uint8_t *validity = scrap(bitmap_size(start + slots));
    *values = 0;
    for (size_t i = 0; i < slots; i++) {
        bit_put(validity, start + i, bits[i]);
        *values += bits[i];
    }
    return validity;
}

static const size_t widths[] = {1, 2, 3, 4, 8, 12, 16, 70};

static void spreads_values(void **state) {
    for (const size_t *width = widths; width < widths + COUNT_OF(widths); width++)
        EACH_COUNT(slots) {
            size_t start = sample_under(20);
            size_t values;
            const uint8_t *validity = sample_validity(start, slots, &values);
            uint8_t *data = scrap(slots * *width);
            uint8_t *expected = memset(scrap(slots * *width), 0, slots * *width);
            for (size_t i = 0, from = slots - values; i < slots; i++)
                if (bit_get(validity, start + i))
                    memcpy(expected + i * *width, data + from++ * *width, *width);
            tested->spread(data, *width, slots, values, validity, start);
            assert_memory_equal(data, expected, slots * *width);
        }
    scraps_free(state);
}

static void spreads_ends(void **state) {
    EACH_COUNT(slots) {
        size_t start = sample_under(20);
        size_t values;
        const uint8_t *validity = sample_validity(start, slots, &values);
        int32_t *ends = scrap((slots + 1) * sizeof *ends);
        int32_t *expected = scrap_copy(ends, (slots + 1) * sizeof *ends);
        for (size_t i = 0, from = slots - values; i < slots; i++)
            expected[i + 1] = bit_get(validity, start + i) ? ends[++from] : expected[i];
        tested->spread_ends(ends + 1, slots, values, validity, start);
        assert_memory_equal(ends, expected, (slots + 1) * sizeof *ends);
    }
    scraps_free(state);
}

static void joins_streams(void **state) {
    for (const size_t *width = widths; width < widths + COUNT_OF(widths); width++)
        EACH_COUNT(count) {
            size_t stride = count + sample_under(3);
            const uint8_t *streams = scrap(stride * *width);
            uint8_t *expected = scrap(count * *width);
            uint8_t *out = scrap(count * *width);
            for (size_t at = 0; at < count * *width; at++)
                expected[at] = streams[at % *width * stride + at / *width];
            tested->join_streams(streams, stride, *width, out, count);
            assert_memory_equal(out, expected, count * *width);
        }
    scraps_free(state);
}

static const size_t longest_strings[] = {0, 1, 14, 30, 70, 150, 400};

static value_block sample_block(size_t count, size_t longest) {
    uint32_t gap = sample_bits(2) ? 4 : 0;
    uint32_t *starts = scrap((count + 1) * sizeof *starts);
    starts[0] = (uint32_t)sample_under(9) + gap;
    for (size_t i = 0; i < count; i++)
        starts[i + 1] = starts[i] + gap + (uint32_t)sample_under((sample_bits(4) ? longest : 3 * longest) + 1);
    return (value_block){count, scrap(starts[count] - gap), starts, gap, NULL};
}

static void expect_string_at(creak_bytes string, const uint8_t *data, int32_t start, int32_t end) {
    assert_int_equal(end - start, string.size);
    assert_memory_equal(data + start, string.data, string.size);
}

static void copies_strings(void **state) {
    for (size_t k = 0; k < COUNT_OF(longest_strings); k++)
        EACH_COUNT(count) {
            value_block block = sample_block(count, longest_strings[k]);
            int32_t *ends = scrap(count * sizeof *ends);
            uint8_t *data = memcpy(scrap(3 + block_string_bytes(&block)), "old", 4);
            tested->copy_strings(&block, data, 3, ends);
            assert_memory_equal(data, "old", 3);
            for (size_t i = 0; i < count; i++)
                expect_string_at(block_string(&block, i), data, i ? ends[i - 1] : 3, ends[i]);
        }
    scraps_free(state);
}

static void gathers_strings(void **state) {
    for (size_t k = 0; k < COUNT_OF(longest_strings); k++)
        EACH_COUNT(count) {
            value_block block = sample_block(1 + sample_under(sample_bits(1) ? 8 : 300), longest_strings[k]);
            uint32_t *indices = scrap(count * sizeof *indices);
            size_t size = 3;
            for (size_t i = 0; i < count; i++)
                size += block_string(&block, indices[i] %= block.count).size;
            int32_t *ends = scrap(count * sizeof *ends);
            uint8_t *data = memcpy(scrap(size), "old", 4);
            assert_int_equal(tested->gather_strings(&block, indices, count, data, 3, ends), size);
            assert_memory_equal(data, "old", 3);
            for (size_t i = 0; i < count; i++)
                expect_string_at(block_string(&block, indices[i]), data, i ? ends[i - 1] : 3, ends[i]);
        }
    scraps_free(state);
}

static void makes_views(void **state) {
    for (size_t k = 0; k < COUNT_OF(longest_strings); k++) {
        value_block block = sample_block(301, longest_strings[k]);
        uint8_t *views = scrap(block.count * VIEW_SIZE);
        tested->make_views(&block, 7, 1000, views);
        for (size_t i = 0; i < block.count; i++) {
            creak_bytes string = block_string(&block, i);
            uint32_t view[4] = {string.size, load_u32(string.data), 7, 1000 + block.starts[i]};
            if (string.size <= VIEW_INLINE_SIZE)
                memcpy(memset(view + 1, 0, VIEW_INLINE_SIZE), string.data, string.size);
            assert_memory_equal(views + i * VIEW_SIZE, view, VIEW_SIZE);
        }
    }
    scraps_free(state);
}

static void summarizes_lengths(void **state) {
    EACH_COUNT(count) {
        uint32_t *prefixes = scrap(count * sizeof *prefixes);
        uint32_t *suffixes = scrap(count * sizeof *suffixes);
        const length_summary before = {.suffix_bytes = 5, .last = 9, .shortest = 1 << 28, .longest = 1 << 29};
        length_summary expected = before;
        for (size_t i = 0; i < count; i++) {
            prefixes[i] = (uint32_t)sample_under(MIN(expected.last, 1 << 30) + 1);
            expected.suffix_bytes += suffixes[i] = (uint32_t)sample_bits(30);
            expected.last = prefixes[i] + suffixes[i];
            expected.shortest = MIN(expected.shortest, expected.last);
            expected.longest = MAX(expected.longest, expected.last);
        }
        length_summary found = before;
        assert_true(tested->summarize_lengths(prefixes, suffixes, count, &found));
        assert_int_equal(found.suffix_bytes, expected.suffix_bytes);
        assert_memory_equal(&found.last, &expected.last, 3 * sizeof found.last);
        for (size_t i = 0; i < count; i += 1 + count / 40) {
            uint32_t previous = i ? prefixes[i - 1] + suffixes[i - 1] : before.last;
            const uint32_t wrong[][2] = {{previous + 1, 0}, {UINT32_MAX, 1}, {0, 1U << 31}, {1, INT32_MAX}};
            uint32_t kept[] = {prefixes[i], suffixes[i]};
            for (size_t k = 0; k < COUNT_OF(wrong); k++) {
                prefixes[i] = wrong[k][0];
                suffixes[i] = wrong[k][1];
                found = before;
                assert_false(tested->summarize_lengths(prefixes, suffixes, count, &found));
            }
            prefixes[i] = kept[0];
            suffixes[i] = kept[1];
        }
    }
    scraps_free(state);
}

/* Every sequence of four bytes from the edges of UTF-8's ranges, across each kind of seam and at the very end. */
static void classifies_text(void **state) {
    static const uint8_t edges[] = {0x00, 0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc0, 0xc1, 0xc2,
                                    0xdf, 0xe0, 0xe1, 0xed, 0xef, 0xf0, 0xf3, 0xf4, 0xf5, 0xff};
    static const size_t seams[] = {3, 16, 32, 128, 256, 288};
    enum { EDGES = sizeof edges, SIZE = 300 };
    uint8_t *bytes = memset(scrap(SIZE), 'a', SIZE);
    for (size_t code = 0; code < EDGES * EDGES * EDGES * EDGES; code++) {
        size_t at = seams[sample_under(COUNT_OF(seams))] - sample_under(4);
        for (size_t k = 0, rest = code; k < 4; k++, rest /= EDGES)
            bytes[at + k] = edges[rest % EDGES];
        size_t used = sample_bits(2) ? 4 : 1 + sample_under(3);
        size_t size = used < 4 || sample_bits(1) ? at + used : SIZE;
        bool ascii = !(load_u32(bytes + at) & 0x80808080 >> (4 - used) * 8);
        bool valid = utf8_valid_prefix((creak_bytes){bytes + at, used}) == used;
        assert_int_equal(tested->classify_text((creak_bytes){bytes, size}),
                         ascii ? TEXT_ASCII : (valid ? TEXT_UTF8 : TEXT_INVALID));
        memset(bytes + at, 'a', 4);
    }
    assert_int_equal(tested->classify_text((creak_bytes){scrap(0), 0}), TEXT_ASCII);
    scraps_free(state);
}

static void computes_checksums(void **state) {
    enum { SIZE = 5000, SHIFTS = 33 };
    uint8_t *bytes = scrap(SIZE + SHIFTS);
    for (size_t i = 0; i < SIZE + SHIFTS; i++)
        bytes[i] = (uint8_t)sample_bits(8);
    for (size_t shift = 0; shift < SHIFTS; shift++) {
        uint32_t crc = UINT32_MAX;
        for (size_t size = 0; size < SIZE; size++) {
            assert_int_equal(tested->checksum((creak_bytes){bytes + shift, size}), ~crc);
            crc ^= bytes[shift + size];
            for (int bit = 0; bit < 8; bit++)
                crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
        }
    }
    scraps_free(state);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_levels),
        cmocka_unit_test(finds_each_zero),
        cmocka_unit_test(finds_impossible_entries),
        cmocka_unit_test(appends_validity),
        cmocka_unit_test(appends_offsets),
        cmocka_unit_test(spreads_values),
        cmocka_unit_test(spreads_ends),
        cmocka_unit_test(joins_streams),
        cmocka_unit_test(copies_strings),
        cmocka_unit_test(gathers_strings),
        cmocka_unit_test(makes_views),
        cmocka_unit_test(summarizes_lengths),
        cmocka_unit_test(classifies_text),
        cmocka_unit_test(computes_checksums),
    };
    return run_with_each_table(tests, COUNT_OF(tests));
}
