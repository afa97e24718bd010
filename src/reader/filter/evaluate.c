/* Finding the rows of a batch that meet a condition. A mask has a bit a row; those past the last mean nothing. */
#include "reader/filter/condition.h"

#include <stdlib.h>

enum { WORD_BITS = 64 };

static size_t words_for(size_t rows) {
    return (rows + WORD_BITS - 1) / WORD_BITS;
}

static uint64_t word_of(bool every_bit) {
    return every_bit ? UINT64_MAX : 0;
}

static uint64_t load_word(const uint8_t *bitmap, size_t word, size_t rows) {
    uint64_t bits = 0;
    memcpy(&bits, bitmap + 8 * word, MIN(bitmap_size(rows) - 8 * word, 8));
    return bits;
}

#define WIDEN(type, key)                                         \
    for (size_t i = 0; i < count; i++) {                         \
        type value;                                              \
        memcpy(&value, values + i * sizeof value, sizeof value); \
        keys[i] = (key);                                         \
    }                                                            \
    break

static void load_narrow_keys(int32_t type, const array *column, size_t start, size_t count, int64_t *keys) {
    const uint8_t *values = column->values.data + start * (size_t)column->width;
    if (type == CREAK_TYPE_DATE || type == CREAK_TYPE_TIME || type == CREAK_TYPE_TIMESTAMP)
        type = column->width == 4 ? CREAK_TYPE_INT32 : CREAK_TYPE_INT64;
    switch (type) {
    case CREAK_TYPE_INT8: WIDEN(uint8_t, (value ^ 0x80) - 0x80);
    case CREAK_TYPE_INT16: WIDEN(int16_t, value);
    case CREAK_TYPE_INT32: WIDEN(int32_t, value);
    case CREAK_TYPE_UINT8: WIDEN(uint8_t, value);
    case CREAK_TYPE_UINT16: WIDEN(uint16_t, value);
    case CREAK_TYPE_UINT32: WIDEN(uint32_t, value);
    case CREAK_TYPE_UINT64: WIDEN(int64_t, value ^ INT64_MIN);
    case CREAK_TYPE_FLOAT16: WIDEN(uint16_t, rank_of_float16(value));
    case CREAK_TYPE_FLOAT: WIDEN(uint32_t, rank_of_float(value));
    case CREAK_TYPE_DOUBLE: WIDEN(uint64_t, rank_of_double(value));
    default: WIDEN(int64_t, value);
    }
}

static uint64_t test_narrow_keys(const test *this_test, const int64_t *keys, size_t count) {
    const int64_t *cuts = this_test->narrow_cuts.items;
    size_t cut_count = this_test->narrow_cuts.count;
    uint64_t odd = 0; /* whether an odd number of cuts are at most the key */
    if (cut_count == 1 || cut_count == 2) {
        uint64_t first = (uint64_t)cuts[0];
        uint64_t span = (uint64_t)(cut_count == 2 ? cuts[1] : INT64_MIN) - first;
#pragma GCC unroll 8
        for (size_t i = count; i-- > 0;)
            odd = 2 * odd + ((uint64_t)keys[i] - first < span);
    } else if (cut_count) {
        /* The searches go in step, so that none waits for its own last load. */
        size_t at[WORD_BITS] = {0};
        for (size_t left = cut_count; left > 1; left -= left / 2) {
            for (size_t i = 0; i < count; i++)
                at[i] += (left / 2) & word_of(cuts[at[i] + left / 2] <= keys[i]);
        }
        for (size_t i = count; i-- > 0;)
            odd = 2 * odd + (at[i] + (cuts[at[i]] <= keys[i])) % 2;
    }
    return odd ^ word_of(this_test->narrow_starts_inside);
}

/* Most decimals fit 64 bits, whatever their precision. */
static uint64_t test_decimals(const test *this_test, const array *column, size_t start, size_t count) {
    int64_t keys[WORD_BITS] = {0};
    uint64_t wide = 0;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *value = column->values.data + (start + i) * (size_t)column->width;
        keys[i] = (int64_t)load_u64(value);
        for (int32_t at = 8; at < column->width; at += 8)
            wide |= (uint64_t)(load_u64(value + at) != word_of(keys[i] < 0)) << i;
    }
    uint64_t passed = test_narrow_keys(this_test, keys, count) & ~wide;
    for (; wide; wide &= wide - 1) {
        int i = __builtin_ctzll(wide);
        number_key key = key_of_little_endian(array_bytes(column, (int64_t)start + i));
        passed |= (uint64_t)key_set_has(&this_test->passing, key_bytes(&key)) << i;
    }
    return passed;
}

static uint64_t test_numbers(const test *this_test, int32_t type, const array *column, size_t start, size_t count) {
    if (type == CREAK_TYPE_DECIMAL)
        return test_decimals(this_test, column, start, count);
    if (type == CREAK_TYPE_BOOLEAN) {
        uint64_t passed = test_narrow_keys(this_test, (const int64_t[]){false, true}, 2);
        uint64_t values = load_word(column->values.data, start / WORD_BITS, start + count);
        return (~values & word_of(passed & 1)) | (values & word_of(passed & 2));
    }
    int64_t keys[WORD_BITS];
    load_narrow_keys(type, column, start, count, keys);
    return test_narrow_keys(this_test, keys, count);
}

/* Strings of one length, such as keys and addresses, tend to differ in their first eight bytes or their last, so those
 * are compared without a branch before the whole is. Strings have slack after them for these loads. A constant
 * `layout` gives a loop of its own. */
INLINE uint64_t find_equal(array_layout layout, const array *column, size_t start, size_t count, creak_bytes wanted) {
    size_t word_size = MIN(wanted.size, sizeof(uint64_t)), last_word = wanted.size - word_size;
    uint64_t front = 0, back = 0, in_word = 0, likely = 0, found = 0;
    memcpy(&front, wanted.data, word_size);
    memcpy(&back, wanted.data + last_word, word_size);
    memset(&in_word, 0xff, word_size);
    array strings = *column;
    strings.layout = layout;
    for (size_t i = start + count; i-- > start;) {
        creak_bytes value = array_bytes(&strings, (int64_t)i);
        size_t back_at = last_word & word_of(value.size == wanted.size);
        uint64_t differences = ((load_u64(value.data) ^ front) | (load_u64(value.data + back_at) ^ back)) & in_word;
        likely = 2 * likely + !(differences | (value.size ^ wanted.size));
    }
    for (; likely; likely &= likely - 1) {
        int i = __builtin_ctzll(likely);
        found |= (uint64_t)bytes_equal(array_bytes(column, (int64_t)start + i), wanted) << i;
    }
    return found;
}

static uint64_t test_bytes(const test *this_test, const filter_column *about, const array *column, size_t start,
                           size_t count) {
    uint64_t passed = 0;
    if (this_test->pattern) {
        for (size_t i = start + count; i-- > start;)
            passed = 2 * passed + like_matches(this_test->pattern, array_bytes(column, (int64_t)i));
        return passed ^ word_of(this_test->passes_mismatch);
    }
    if (this_test->passing.count == 2 && test_span_is_single(this_test, about, 0)) {
        creak_bytes only = this_test->passing.cuts[0];
        passed = column->layout == LAYOUT_VIEWS     ? find_equal(LAYOUT_VIEWS, column, start, count, only)
                 : column->layout == LAYOUT_OFFSETS ? find_equal(LAYOUT_OFFSETS, column, start, count, only)
                                                    : find_equal(column->layout, column, start, count, only);
        return passed ^ word_of(this_test->passing.starts_inside);
    }
    for (size_t i = start + count; i-- > start;)
        passed = 2 * passed + key_set_has(&this_test->passing, array_bytes(column, (int64_t)i));
    return passed;
}

static bool needs_values(const test *this_test) {
    return this_test->passing.count || this_test->pattern;
}

/* Without regard to nulls. */
static void test_values(const test *this_test, const filter_column *about, const array *column, size_t rows,
                        uint64_t *mask) {
    for (size_t start = 0; start < rows; start += WORD_BITS) {
        size_t count = MIN(rows - start, WORD_BITS);
        if (!needs_values(this_test))
            *mask++ = word_of(this_test->passing.starts_inside);
        else if (about->keys == KEYS_OF_BYTES)
            *mask++ = test_bytes(this_test, about, column, start, count);
        else
            *mask++ = test_numbers(this_test, about->field->type, column, start, count);
    }
}

/* What one test makes of the entries of the latest dictionary. */
struct tested_entries {
    region entries;  /* holds a reference, so that no other dictionary can have their address */
    uint8_t *passes; /* a byte for each */
};

void filter_memo_clear(filter_memo *memo) {
    for (size_t i = 0; i < memo->count; i++) {
        buffer_release(memo->items[i].entries.owner);
        free(memo->items[i].passes);
    }
    free(memo->items);
    *memo = (filter_memo){0};
}

/* NULL without memory. */
static const uint8_t *test_entries(filter_memo *memo, const test *this_test, const filter_column *about,
                                   const array *entries) {
    while (memo->count <= this_test->number)
        if (!LIST_PUSH(memo, (struct tested_entries){0}))
            return NULL;
    size_t count = (size_t)entries->length;
    struct tested_entries *known = &memo->items[this_test->number];
    if (known->passes && known->entries.data == entries->values.data)
        return known->passes;
    buffer_release(known->entries.owner);
    free(known->passes);
    known->entries = region_share(entries->values);
    uint64_t *mask = calloc(words_for(count) + 1, sizeof *mask);
    known->passes = mask ? calloc(count + 1, 1) : NULL; /* a null's index is 0, even without entries */
    if (known->passes)
        test_values(this_test, about, entries, count, mask);
    for (size_t i = 0; known->passes && i < count; i++)
        known->passes[i] = bit_get((uint8_t *)mask, i);
    free(mask);
    return known->passes;
}

static void test_indices(const uint8_t *passes, const int32_t *indices, size_t rows, uint64_t *mask) {
    for (size_t start = 0; start < rows; start += WORD_BITS) {
        uint64_t passed = 0;
#pragma GCC unroll 8
        for (size_t i = MIN(start + WORD_BITS, rows); i-- > start;)
            passed = 2 * passed + passes[indices[i]];
        *mask++ = passed;
    }
}

static bool evaluate_test(filter_memo *memo, const test *this_test, const filter_column *about, const array *column,
                          size_t rows, uint64_t *mask) {
    if (column->layout == LAYOUT_DICTIONARY && needs_values(this_test)) {
        const uint8_t *passes = test_entries(memo, this_test, about, column->children);
        if (!passes)
            return false;
        test_indices(passes, array_offsets(column), rows, mask);
    } else {
        test_values(this_test, about, column, rows, mask);
    }
    for (size_t word = 0; column->null_count && word < words_for(rows); word++) {
        uint64_t valid = column->validity.data ? load_word(column->validity.data, word, rows) : 0;
        mask[word] = (mask[word] & valid) | (word_of(this_test->passes_null) & ~valid);
    }
    return true;
}

static bool evaluate(const bound_filter *filter, filter_memo *memo, const condition *this_condition,
                     const array *columns, size_t rows, uint64_t *mask) {
    if (this_condition->kind == CONDITION_TEST)
        return evaluate_test(memo, &this_condition->test, &filter->columns.items[this_condition->test.column],
                             &columns[this_condition->test.column], rows, mask);
    bool needs_all = this_condition->kind == CONDITION_ALL;
    size_t words = words_for(rows);
    memset(mask, needs_all ? 0xff : 0, words * sizeof *mask);
    uint64_t *part = calloc(words + 1, sizeof *part);
    bool ok = part != NULL, is_open = true;
    for (size_t i = 0; ok && is_open && i < this_condition->parts.count; i++) {
        ok = evaluate(filter, memo, &this_condition->parts.items[i], columns, rows, part);
        is_open = false;
        for (size_t word = 0; word < words; word++) {
            mask[word] = needs_all ? mask[word] & part[word] : mask[word] | part[word];
            is_open |= mask[word] != word_of(!needs_all);
        }
    }
    free(part);
    return ok;
}

static bool add_runs(const uint64_t *mask, int64_t rows, row_ranges *out) {
    int64_t run_start = 0;
    uint64_t inside = 0;
    for (int64_t start = 0; start < rows; start += WORD_BITS) {
        uint64_t bits = *mask++;
        for (uint64_t edges = bits ^ (bits << 1 | inside); edges; edges &= edges - 1, inside ^= 1) {
            int64_t row = MIN(start + __builtin_ctzll(edges), rows);
            if (inside && !ranges_add(out, run_start, row))
                return false;
            run_start = row;
        }
    }
    return !inside || ranges_add(out, run_start, rows);
}

bool filter_evaluate(const bound_filter *filter, filter_memo *memo, const array *columns, int64_t rows,
                     row_ranges *out) {
    uint64_t *mask = calloc(words_for((size_t)rows) + 1, sizeof *mask);
    filter_memo own = {0};
    bool ok = mask && evaluate(filter, memo ? memo : &own, &filter->root, columns, (size_t)rows, mask) &&
              add_runs(mask, rows, out);
    filter_memo_clear(&own);
    free(mask);
    return ok;
}
