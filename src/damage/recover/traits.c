#include "damage/recover/traits.h"

#include "base/utf8.h"
#include "format/text/number.h"

#include <math.h>

enum { DIGIT = 1, LETTER = 2, SPACE = 4, OTHER = 8 };

/* Fewer values than this differ by chance. */
enum { ENOUGH_VALUES = 16, FEW_DISTINCT = 8 };

static void span_see(number_span *span, double number, bool is_first) {
    if (is_first)
        span->least = span->most = span->first = span->last = number;
    span->least = MIN(span->least, number);
    span->most = MAX(span->most, number);
    span->descends |= number < span->last;
    span->last = number;
    span->bits += number != 0 ? (int)(load_u64(&number) >> 52 & 0x7ff) - 1023 : 0;
}

static double big_endian_size(creak_bytes value) {
    double size = 0;
    uint8_t sign = value.size && *value.data >= 0x80 ? 0xff : 0;
    for (size_t i = 0; i < MIN(value.size, 32); i++)
        size = size * 256 + (value.data[i] ^ sign);
    return size;
}

/* An integer's bits are a tiny float, or a NaN if it is negative; a hash's are mostly tiny or huge. A FLOAT's range is
 * narrow, since the seconds from 1970 to today are the bits of 1e22. */
static void see_number(traits *of, creak_bytes value) {
    bool is_double = value.size == sizeof(double);
    double number = double_of(value), size = fabs(number), limit = is_double ? 1e30 : 1e9;
    uint64_t low_bits = unsigned_of(value) << (is_double ? 13 : 42);
    bool is_plain_nan_or_infinite = !isfinite(number) && low_bits == 0;
    of->nonzero += size != 0;
    of->everyday_floats += (size > 1 / limit && size < limit) || is_plain_nan_or_infinite;
    span_see(&of->integers, (double)signed_of(value), !of->seen);
    span_see(&of->floats, isfinite(number) ? number : of->floats.last, !of->seen);
}

void traits_see_fixed(traits *of, creak_bytes value) {
    enum { INT96_SIZE = 12 };
    if (value.size == sizeof(double) || value.size == sizeof(float))
        see_number(of, value);
    else if (value.size == INT96_SIZE)
        span_see(&of->integers, load_u32(value.data + sizeof(int64_t)), !of->seen);
    of->greatest_decimal = MAX(of->greatest_decimal, big_endian_size(value));
    of->seen++;
}

void traits_see_string(traits *of, creak_bytes value) {
    uint8_t all = 0;
    bool has_control = false;
    for (size_t i = 0; i < value.size; i++) {
        uint8_t byte = value.data[i];
        all |= byte;
        has_control |= byte < '\t' || (byte > '\r' && byte < ' ' && byte != '\x1b');
        of->letters |= (uint8_t)(byte - '0') < 10                          ? DIGIT
                       : (uint8_t)((byte | 32) - 'a') < 26 || byte >= 0x80 ? LETTER
                       : byte == ' '                                       ? SPACE
                                                                           : OTHER;
    }
    of->with_controls += has_control;
    of->has_invalid_text |= all >= 0x80 && utf8_valid_prefix(value) < value.size;
    of->has_strings |= all != 0;
    of->nonzero += value.size > 0;
    span_see(&of->integers, (double)value.size, !of->seen++);
}

static void span_add(number_span *sum, const number_span *later, bool is_first) {
    *sum = is_first ? *later
                    : (number_span){MIN(sum->least, later->least),
                                    MAX(sum->most, later->most),
                                    sum->first,
                                    later->last,
                                    sum->bits + later->bits,
                                    sum->descends || later->descends || later->first < sum->last};
}

void traits_add(traits *sum, const traits *later) {
    sum->nestings &= later->nestings;
    sum->storages &= later->storages;
    sum->rows += later->rows;
    sum->entries += later->entries;
    sum->values += later->values;
    for (size_t level = 0; level < LEVELS_COUNTED; level++) {
        sum->at_level[level] += later->at_level[level];
        sum->most_repeated[level] = MAX(sum->most_repeated[level], later->most_repeated[level]);
    }
    sum->path = sum->path ? sum->path : later->path;
    sum->samples = sum->samples ? sum->samples : later->samples;
    if (!later->seen)
        return;
    span_add(&sum->integers, &later->integers, !sum->seen);
    span_add(&sum->floats, &later->floats, !sum->seen);
    sum->seen += later->seen;
    sum->in_dictionaries += later->in_dictionaries;
    sum->nonzero += later->nonzero;
    sum->everyday_floats += later->everyday_floats;
    sum->needs_32_bits |= later->needs_32_bits;
    sum->greatest_decimal = MAX(sum->greatest_decimal, later->greatest_decimal);
    sum->letters |= later->letters;
    sum->has_strings |= later->has_strings;
    sum->with_controls += later->with_controls;
    sum->has_invalid_text |= later->has_invalid_text;
}

static bool ascends(const traits *of, const number_span *span) {
    return of->seen >= FEW_DISTINCT && !span->descends && span->most > span->least;
}

/* Numbers that count up in small steps are integers, whatever float their bits are. */
static bool is_floating(const traits *of) {
    enum { SMALL_STEP = 16 };
    bool counts = ascends(of, &of->integers) && of->integers.most - of->integers.least <= SMALL_STEP * (double)of->seen;
    return 2 * of->everyday_floats > of->nonzero && !counts;
}

/* A decimal leaves its first bits empty, and the bits of a hash are as large either way. */
static bool is_big_endian(const traits *of) {
    double margin = of->seen >= ENOUGH_VALUES ? 2 : 64;
    return of->storages & FIXED_STORAGES && margin * of->greatest_decimal < span_greatest(&of->integers);
}

static bool suits(const traits *of, int32_t storage) {
    switch (storage) {
    case PHYSICAL_BYTE_ARRAY: return of->has_strings;
    case PHYSICAL_FLOAT:
    case PHYSICAL_DOUBLE: return is_floating(of);
    case PHYSICAL_INT96:
        return of->integers.least >= JULIAN_DAY_OF_YEAR_1 - 2 && of->integers.most <= JULIAN_DAY_OF_YEAR_10000;
    case PHYSICAL_INT32: return !is_big_endian(of);
    case PHYSICAL_INT64: return !is_big_endian(of) && !(of->needs_32_bits && of->storages & STORAGE(INT32));
    default: return true;
    }
}

int32_t traits_likely_storage(const traits *of) {
    static const int32_t order[] = {PHYSICAL_BYTE_ARRAY, PHYSICAL_DOUBLE, PHYSICAL_FLOAT,  PHYSICAL_INT64,
                                    PHYSICAL_INT32,      PHYSICAL_INT96,  PHYSICAL_BOOLEAN};
    for (size_t i = 0; i < COUNT_OF(order); i++)
        if (of->storages & BIT(order[i]) && suits(of, order[i]))
            return order[i];
    return __builtin_ctzll(of->storages & FIXED_STORAGES ? of->storages & FIXED_STORAGES : of->storages);
}

/* Sorted numbers that go on in about the steps that they had. */
static bool counts_on(const traits *earlier, const number_span *before, const traits *later, const number_span *after) {
    double step = (before->most - before->least) / (double)earlier->seen, gap = after->first - before->last;
    return ascends(earlier, before) && !after->descends && later->seen > 1 && after->most > after->least && gap >= 0 &&
           gap <= MIN(8 * step, (before->most - before->least) / 2);
}

static bool is_float_and_integer(const traits *floating, const traits *whole) {
    double least_normal = whole->storages & STORAGE(INT64) ? 0x1p52 : 0x1p23;
    return is_floating(floating) && 8 * floating->everyday_floats >= 7 * floating->nonzero && whole->nonzero &&
           (span_greatest(&whole->integers) < least_normal ||
            (floating->nonzero >= FEW_DISTINCT && whole->nonzero >= FEW_DISTINCT &&
             4 * whole->everyday_floats <= whole->nonzero));
}

static bool has_few_distinct(const traits *of) {
    return of->in_dictionaries == of->seen && 8 * of->seen <= of->values;
}

static bool has_many_distinct(const traits *of) {
    return 2 * of->in_dictionaries > of->values;
}

static bool has_nulls_unlike(const traits *with, const traits *without) {
    return without->values == without->entries && 16 * (with->entries - with->values) > with->entries;
}

static bool is_sorted_unlike(const traits *sorted, const number_span *order, const number_span *other) {
    return sorted->seen >= ENOUGH_VALUES && ascends(sorted, order) && other->descends;
}

/* A point for each thing that a column seldom changes from one row group to the next, and two for those that it hardly
 * ever does. A column that drifts changes its range and its size together, so they count as one. */
static int count_differences(const traits *a, const number_span *of_a, const traits *b, const number_span *of_b) {
    double bits = fabs(of_a->bits / (double)MAX(a->nonzero, 1) - of_b->bits / (double)MAX(b->nonzero, 1));
    bool are_apart = of_a->most < of_b->least || of_b->most < of_a->least;
    int points = (has_nulls_unlike(a, b) || has_nulls_unlike(b, a)) +
                 ((has_few_distinct(a) && has_many_distinct(b)) || (has_few_distinct(b) && has_many_distinct(a)));
    if (a->has_strings || b->has_strings)
        return points + (bits >= 1 || are_apart) + ((a->letters ^ b->letters) & DIGIT ? 1 : 0) +
               ((a->letters ^ b->letters) & (LETTER | SPACE) ? 1 : 0);
    return points + (bits >= 1.5 || are_apart) + (bits >= 8) +
           2 * (is_sorted_unlike(a, of_a, of_b) || is_sorted_unlike(b, of_b, of_a));
}

likeness traits_compare(const traits *earlier, const traits *later) {
    if (!(earlier->nestings & later->nestings) || !(earlier->storages & later->storages))
        return IMPOSSIBLE;
    if (earlier->path && later->path)
        return earlier->path == later->path ? CONTINUES : IMPOSSIBLE;
    if (!earlier->seen || !later->seen)
        return earlier->storages & later->storages & STORAGE(BOOLEAN) ? ALIKE : UNSURE;
    bool are_strings = earlier->has_strings || later->has_strings;
    bool are_floats = !are_strings && is_floating(earlier) && is_floating(later);
    const number_span *before = are_floats ? &earlier->floats : &earlier->integers;
    const number_span *after = are_floats ? &later->floats : &later->integers;
    if (!are_strings && counts_on(earlier, before, later, after))
        return CONTINUES;
    if (!are_strings && (is_float_and_integer(earlier, later) || is_float_and_integer(later, earlier)))
        return IMPOSSIBLE;
    int points = count_differences(earlier, before, later, after);
    /* Rows that are sorted by a column give each row group a few values of it, which may be any. */
    bool is_telling = MIN(earlier->values, later->values) >= ENOUGH_VALUES && MIN(earlier->seen, later->seen) > 1 &&
                      MAX(earlier->seen, later->seen) >= FEW_DISTINCT &&
                      (are_strings || (before->most > before->least && after->most > after->least));
    return points == 0 ? ALIKE : points >= 2 && is_telling ? UNLIKE : UNSURE;
}
