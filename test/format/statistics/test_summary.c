/* The fast loops that find a run's extremes, against a plain one. */
#include "support/encoders.h"
#include "support/expect.h"

#include "format/statistics/summary.h"

enum { MOST_VALUES = 40, LONGEST = 28 };

/* Few distinct bytes and a shared start make ties, zeros of both signs, infinities and NaNs. */
static value_block sample_block(size_t width) {
    static const uint8_t alphabet[] = {0, 0, 0, 0x01, 0x7c, 0x7f, 0x80, 0xf0, 0xff};
    size_t count = 1 + sample_under(MOST_VALUES), gap = width ? 0 : 4 * sample_under(2);
    size_t shared = sample_under(2) * sample_under(LONGEST), size = 0;
    uint8_t bytes[MOST_VALUES * (LONGEST + 8)];
    uint32_t starts[MOST_VALUES + 1];
    for (size_t i = 0; i < count; i++) {
        size_t length = width ? width : sample_under(9) ? shared + sample_under(4) : sample_under(LONGEST);
        starts[i] = (uint32_t)size;
        for (size_t at = 0; at < length + gap; at++)
            bytes[size++] = at < shared && sample_under(200) ? 0 : alphabet[sample_under(sizeof alphabet)];
    }
    starts[count] = (uint32_t)size;
    return (value_block){count, scrap_copy(bytes, size), scrap_copy(starts, (count + 1) * sizeof *starts), gap, NULL};
}

static value_run sample_run(const value_block *block, size_t width) {
    if (sample_under(2))
        return (value_run){block, width, NULL, block->count};
    size_t count = 1 + sample_under(MOST_VALUES);
    uint32_t *indices = scrap(count * sizeof *indices);
    for (size_t i = 0; i < count; i++)
        indices[i] = (uint32_t)sample_under(block->count);
    return (value_run){block, width, indices, count};
}

static void expect_summary_of(const summary *found, const value_run *runs, size_t run_count) {
    int64_t nans = 0, bytes = 0;
    bool has_min = false, has_max = false;
    for (const value_run *run = runs; run < runs + run_count; run++)
        for (size_t i = 0; i < run->count; i++) {
            creak_bytes value = run_value(run, i);
            bytes += run->width ? 0 : (int64_t)value.size;
            if (stored_is_nan(found->order, value)) {
                nans++;
                continue;
            }
            assert_true(found->has_extremes);
            assert_true(total_compare(found->order, kept_bytes(&found->min), value) <= 0);
            assert_true(total_compare(found->order, kept_bytes(&found->max), value) >= 0);
            has_min |= bytes_equal(kept_bytes(&found->min), value);
            has_max |= bytes_equal(kept_bytes(&found->max), value);
        }
    assert_int_equal(has_min && has_max, found->has_extremes);
    assert_int_equal(found->nans, nans);
    assert_int_equal(found->string_bytes, bytes);
}

static void every_order_agrees(void **state) {
    static const struct {
        sort_order order;
        size_t width;
    } kinds[] = {
        {SORT_INT32, 4},  {SORT_INT64, 8},   {SORT_UINT32, 4},  {SORT_UINT64, 8},  {SORT_FLOAT16, 2},
        {SORT_FLOAT, 4},  {SORT_DOUBLE, 8},  {SORT_INT96, 12},  {SORT_BYTES, 0},   {SORT_BYTES, 1},
        {SORT_BYTES, 19}, {SORT_DECIMAL, 0}, {SORT_DECIMAL, 1}, {SORT_DECIMAL, 7}, {SORT_DECIMAL, 16},
    };
    for (size_t round = 0; round < 400 * COUNT_OF(kinds); round++) {
        size_t width = kinds[round % COUNT_OF(kinds)].width;
        summary page = {.order = kinds[round % COUNT_OF(kinds)].order}, all = page;
        value_block blocks[4];
        value_run runs[4];
        for (size_t i = 0; i < COUNT_OF(runs); i++) {
            blocks[i] = sample_block(width);
            runs[i] = sample_run(&blocks[i], width);
            assert_true(summary_take(&page, &runs[i]));
            expect_summary_of(&page, &runs[i - i % 2], i % 2 + 1);
            if (i % 2) {
                summary_merge(&all, &page);
                summary_reset(&page);
            }
        }
        expect_summary_of(&all, runs, COUNT_OF(runs));
        summary_clear(&page);
        summary_clear(&all);
        scraps_free(state);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_order_agrees)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
