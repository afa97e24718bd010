#include "format/statistics/summary.h"

#include <stdlib.h>

#define SPECIALIZED static inline __attribute__((always_inline))

bool keep_value(kept_value *out, creak_bytes value) {
    if (!LIST_RESERVE(out, MAX(value.size, sizeof(uint64_t))))
        return false;
    out->count = value.size;
    if (value.size)
        memcpy(out->items, value.data, value.size);
    return true;
}

int total_compare(sort_order order, creak_bytes a, creak_bytes b) {
    int by_value = stored_compare(order, a, b);
    return by_value || !sort_is_floating(order) ? by_value : (b.data[b.size - 1] >> 7) - (a.data[a.size - 1] >> 7);
}

static bool widen(summary *into, creak_bytes min, creak_bytes max) {
    bool is_first = !into->has_extremes;
    bool kept =
        (!(is_first || total_compare(into->order, min, kept_bytes(&into->min)) < 0) || keep_value(&into->min, min)) &&
        (!(is_first || total_compare(into->order, max, kept_bytes(&into->max)) > 0) || keep_value(&into->max, max));
    into->has_extremes |= kept;
    return kept;
}

/* For any order; the loops below are faster for theirs. */
static bool take_any(summary *into, const value_run *run) {
    creak_bytes min = {0}, max = {0};
    for (size_t i = 0; i < run->count; i++) {
        creak_bytes value = run_value(run, i);
        if (stored_is_nan(into->order, value))
            into->nans++;
        else if (!min.data)
            min = max = value;
        else if (total_compare(into->order, value, min) < 0)
            min = value;
        else if (total_compare(into->order, value, max) > 0)
            max = value;
    }
    return !min.data || widen(into, min, max);
}

/* Turns a number's sign-extended bits into an integer that sorts as it does, and back. */
SPECIALIZED int64_t flip(sort_order order, int64_t bits) {
    if (sort_is_floating(order))
        return bits ^ ((bits >> 63) & (order == SORT_FLOAT ? INT32_MAX : INT64_MAX));
    return order == SORT_UINT64 || order == SORT_UINT32 ? bits ^ INT64_MIN : bits;
}

SPECIALIZED int64_t key_at(sort_order order, size_t width, const value_run *run, bool is_indexed, size_t position) {
    const uint8_t *at = run->block->data + (is_indexed ? run->indices[position] : position) * width;
    return flip(order, width == 8 ? (int64_t)load_u64(at) : width == 4 ? (int32_t)load_u32(at) : *at);
}

/* Values go in pairs, which halves the chain of comparisons that each end waits for. */
SPECIALIZED void scan_numbers(sort_order order, size_t width, const value_run *run, bool is_indexed, int64_t ends[2]) {
    int64_t min = key_at(order, width, run, is_indexed, 0), max = min;
    for (size_t i = run->count % 2; i < run->count; i += 2) {
        int64_t a = key_at(order, width, run, is_indexed, i), b = key_at(order, width, run, is_indexed, i + 1);
        int64_t low = MIN(a, b), high = MAX(a, b);
        min = MIN(min, low);
        max = MAX(max, high);
    }
    ends[0] = flip(order, min);
    ends[1] = flip(order, max);
}

SPECIALIZED bool take_numbers(summary *into, sort_order order, size_t width, const value_run *run) {
    int64_t ends[2];
    if (run->indices)
        scan_numbers(order, width, run, true, ends);
    else
        scan_numbers(order, width, run, false, ends);
    creak_bytes min = {(const uint8_t *)&ends[0], width}, max = {(const uint8_t *)&ends[1], width};
    /* NaNs sort outside all numbers, so if there is any, one is at an end. */
    return stored_is_nan(order, min) || stored_is_nan(order, max) ? take_any(into, run) : widen(into, min, max);
}

/* Eight bytes from `at` on as a number, with zeros past the value's end. A block has slack to read into. */
SPECIALIZED uint64_t word_of(creak_bytes value, size_t at) {
    uint64_t word = __builtin_bswap64(load_u64(value.data + at));
    return value.size - at < 8 ? word & ~(UINT64_MAX >> 8 * (value.size - at)) : word;
}

/* For values that are equal up to `at`. */
SPECIALIZED bool rest_is_below(creak_bytes a, creak_bytes b, size_t at) {
    for (; at < a.size && at < b.size; at += 8)
        if (word_of(a, at) != word_of(b, at))
            return word_of(a, at) < word_of(b, at);
    return a.size < b.size;
}

/* How many of the first `most` bytes two values have in common. */
SPECIALIZED size_t shared_prefix(creak_bytes a, creak_bytes b, size_t most) {
    for (size_t at = 0; at < most; at += 8) {
        uint64_t differences = load_u64(a.data + at) ^ load_u64(b.data + at);
        if (differences)
            return MIN(most, at + (size_t)__builtin_ctzll(differences) / 8);
    }
    return most;
}

/* Compares a word of each value, after the `skip` bytes that all share. Decimals of one width sort as bytes do once
 * their `sign` bit is flipped. */
SPECIALIZED bool scan_bytes(summary *into, value_run run, size_t skip, uint64_t sign) {
    creak_bytes min = run_value(&run, 0), max = min;
    uint64_t min_word = word_of(min, skip) ^ sign, max_word = min_word;
    for (size_t i = 1; i < run.count; i++) {
        creak_bytes value = run_value(&run, i);
        uint64_t word = word_of(value, skip) ^ sign;
        if (word < min_word || (word == min_word && rest_is_below(value, min, skip + 8))) {
            min = value;
            min_word = word;
        } else if (word > max_word || (word == max_word && rest_is_below(max, value, skip + 8))) {
            max = value;
            max_word = word;
        }
    }
    return widen(into, min, max);
}

/* Keys and URLs often start alike. */
static bool take_strings(summary *into, value_run run) {
    creak_bytes first = block_string(run.block, 0), last = block_string(run.block, run.count - 1);
    size_t skip = shared_prefix(first, last, MIN(first.size, last.size));
    for (size_t i = 1; i < run.count && skip > 0; i++) {
        creak_bytes value = block_string(run.block, i);
        if (UNLIKELY(value.size < skip || shared_prefix(first, value, skip) < skip))
            skip = shared_prefix(first, value, MIN(skip, value.size));
    }
    return scan_bytes(into, (value_run){run.block, 0, NULL, run.count}, skip, 0);
}

static bool take_bytes(summary *into, const value_run *run) {
    if (!run->width && !run->indices)
        return take_strings(into, *run);
    return scan_bytes(into, *run, 0, into->order == SORT_DECIMAL ? UINT64_C(1) << 63 : 0);
}

/* Names each entry that the run uses once. It takes time in the size of the dictionary. */
static bool without_repeats(summary *with, value_run *run) {
    size_t entries = run->block->count, used = 0;
    if (!LIST_RESERVE(&with->scratch, entries))
        return false;
    uint32_t *marks = with->scratch.items;
    const uint32_t *indices = run->indices;
    memset(marks, 0, entries * sizeof *marks);
    for (size_t i = 0, count = run->count; i < count; i++)
        marks[indices[i]] = 1;
    for (size_t i = 0; i < entries; i++) {
        uint32_t is_used = marks[i];
        marks[used] = (uint32_t)i;
        used += is_used;
    }
    run->indices = marks;
    run->count = used;
    return true;
}

static int64_t string_bytes_of(const value_run *run) {
    if (!run->indices)
        return (int64_t)block_string_bytes(run->block);
    const uint32_t *starts = run->block->starts;
    size_t sum = 0;
    for (size_t i = 0; i < run->count; i++)
        sum += starts[run->indices[i] + 1] - starts[run->indices[i]];
    return (int64_t)(sum - run->count * run->block->gap);
}

bool summary_take(summary *into, const value_run *run) {
    if (!run->width)
        into->string_bytes += string_bytes_of(run);
    switch (into->order) {
    case SORT_NONE: return true;
    case SORT_INT32: return take_numbers(into, SORT_INT32, 4, run);
    case SORT_INT64: return take_numbers(into, SORT_INT64, 8, run);
    case SORT_UINT32: return take_numbers(into, SORT_UINT32, 4, run);
    case SORT_UINT64: return take_numbers(into, SORT_UINT64, 8, run);
    case SORT_FLOAT: return take_numbers(into, SORT_FLOAT, 4, run);
    case SORT_DOUBLE: return take_numbers(into, SORT_DOUBLE, 8, run);
    case SORT_FLOAT16: return take_any(into, run);
    default: break;
    }
    if (into->order == SORT_BYTES && run->width == 1)
        return take_numbers(into, SORT_BYTES, 1, run);
    value_run distinct = *run;
    if (run->indices && run->block->count < run->count && !without_repeats(into, &distinct))
        return false;
    bool sorts_as_bytes = into->order == SORT_BYTES || (into->order == SORT_DECIMAL && run->width);
    return sorts_as_bytes ? take_bytes(into, &distinct) : take_any(into, &distinct);
}

static void swap_values(kept_value *a, kept_value *b) {
    kept_value held = *a;
    *a = *b;
    *b = held;
}

void summary_merge(summary *whole, summary *part) {
    whole->entries += part->entries;
    whole->slots += part->slots;
    whole->values += part->values;
    whole->rows += part->rows;
    whole->nans += part->nans;
    whole->string_bytes += part->string_bytes;
    if (!part->has_extremes)
        return;
    if (!whole->has_extremes || total_compare(whole->order, kept_bytes(&part->min), kept_bytes(&whole->min)) < 0)
        swap_values(&whole->min, &part->min);
    if (!whole->has_extremes || total_compare(whole->order, kept_bytes(&part->max), kept_bytes(&whole->max)) > 0)
        swap_values(&whole->max, &part->max);
    whole->has_extremes = true;
}

void summary_reset(summary *totals) {
    *totals = (summary){.order = totals->order, .min = totals->min, .max = totals->max, .scratch = totals->scratch};
}

void summary_clear(summary *totals) {
    free(totals->min.items);
    free(totals->max.items);
    free(totals->scratch.items);
}
