#include "damage/recover/traits.h"

#include "base/hash.h"
#include "base/utf8.h"
#include "format/text/number.h"

#include <math.h>

enum { DIGIT = 1, LOWER = 2, UPPER = 4, SPACE = 8, OTHER = 16 };

/* With fewer values than these, the tests that use them pass by chance. */
enum { FEW_VALUES = 5, FEW_DISTINCT = 8, ENOUGH_VALUES = 16 };

static void span_see(number_span *span, double number, bool is_first) {
    if (is_first)
        span->least = span->most = span->first = span->last = number;
    span->least = MIN(span->least, number);
    span->most = MAX(span->most, number);
    span->descends |= number < span->last;
    span->last = number;
    span->bits += number != 0 ? (int)(load_u64(&number) >> 52 & 0x7ff) - 1023 : 0;
}

static void count_seen(traits *of, creak_bytes value) {
    uint64_t hash = hash_bytes(value, 0);
    of->sketch[hash / 64 % COUNT_OF(of->sketch)] |= BIT(hash % 64);
    of->seen++;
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
    double thousandths = size * 1000, precision = is_double ? 1e-14 : 1e-7;
    of->nonzero += size != 0;
    of->short_floats += size != 0 && fabs(thousandths - rint(thousandths)) <= thousandths * precision;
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
    count_seen(of, value);
}

static uint8_t class_of(uint8_t byte) {
    if (byte >= '0' && byte <= '9')
        return DIGIT;
    if (byte >= 'A' && byte <= 'Z')
        return UPPER;
    return (byte >= 'a' && byte <= 'z') || byte >= 0x80 ? LOWER : byte == ' ' ? SPACE : OTHER;
}

void traits_see_string(traits *of, creak_bytes value) {
    uint8_t all = 0;
    bool has_control = false;
    for (size_t i = 0; i < value.size; i++) {
        uint8_t byte = value.data[i];
        all |= byte;
        has_control |= byte < '\t' || (byte > '\r' && byte < ' ' && byte != '\x1b');
        of->letters |= class_of(byte);
    }
    of->with_controls += has_control;
    of->has_invalid_text |= all >= 0x80 && utf8_valid_prefix(value) < value.size;
    of->has_strings |= all != 0;
    of->nonzero += value.size > 0;
    uint64_t start = 0;
    memcpy(&start, value.data, MIN(value.size, sizeof start));
    span_see(&of->floats, (double)__builtin_bswap64(start), !of->seen);
    span_see(&of->integers, (double)value.size, !of->seen);
    count_seen(of, value);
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
    for (size_t i = 0; i < COUNT_OF(sum->sketch); i++)
        sum->sketch[i] |= later->sketch[i];
    sum->short_floats += later->short_floats;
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

/* A decimal's first bits are empty, and its last make huge integers of either sign. The bits of a hash are as large
 * either way, and nanoseconds leave up to 16 of their last bits empty. */
static bool is_big_endian(const traits *of) {
    double huge = of->storages & STORAGE(INT64) ? 0x1p62 : 0x1p30;
    bool is_scattered = of->seen >= ENOUGH_VALUES && of->integers.least < -huge && of->integers.most > huge;
    return of->storages & FIXED_STORAGES &&
           of->greatest_decimal * (is_scattered ? 2 : 0x1p20) < span_greatest(&of->integers);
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

/* Both may fit a fixed width, if the strings have one length. */
static bool is_text_and_number(const traits *strings, const traits *numbers) {
    return strings->has_strings && !numbers->has_strings && numbers->nonzero && numbers->storages & NUMBER_STORAGES;
}

/* Those that both have; about right up to a few dozen, and never over 256. */
static int count_distinct(const traits *a, const traits *b) {
    int count = 0;
    for (size_t i = 0; i < COUNT_OF(a->sketch); i++)
        count += __builtin_popcountll(a->sketch[i] & b->sketch[i]);
    return count;
}

/* One of the two that are compared, under the reading that they share. */
typedef struct side {
    const traits *of;
    const number_span *sizes, *order;
    int distinct;
    double bits; /* of a typical value, or of a string's length */
} side;

static side side_of(const traits *of, bool are_strings, bool are_floats) {
    const number_span *sizes = are_floats ? &of->floats : &of->integers;
    return (side){of, sizes, are_strings ? &of->floats : sizes, count_distinct(of, of),
                  sizes->bits / (double)MAX(of->nonzero, 1)};
}

/* Two points for what a column hardly ever changes from one row group to the next, and one for what it seldom does.
 * Only what `a` has and `b` lacks counts. */
static int count_own_marks(const side *a, const side *b, bool are_floats) {
    enum { FEW = 48, MANY = 128 };
    const traits *of = a->of, *other = b->of;
    bool has_nulls = other->values == other->entries && of->entries - of->values >= MAX(of->entries / 16, 4);
    bool repeats = a->distinct <= FEW && b->distinct >= MANY && of->values >= 2 * MANY && b->order->descends;
    bool is_sorted =
        a->distinct >= FEW_DISTINCT && of->seen >= ENOUGH_VALUES && !a->order->descends && b->order->descends;
    bool is_rounded = are_floats && a->distinct >= FEW_DISTINCT && b->distinct >= FEW_DISTINCT &&
                      of->short_floats == of->nonzero && 4 * other->short_floats < other->nonzero;
    return has_nulls + 2 * (repeats + is_sorted + is_rounded);
}

static int count_text_differences(const side *a, const side *b) {
    const traits *x = a->of, *y = b->of;
    if (x->has_invalid_text != y->has_invalid_text &&
        4 * MAX(x->with_controls, y->with_controls) > MIN(x->seen, y->seen))
        return 2;
    bool is_one_fixed = (a->sizes->least == a->sizes->most) != (b->sizes->least == b->sizes->most) &&
                        a->sizes->most - a->sizes->least + b->sizes->most - b->sizes->least > 2;
    return MIN(a->distinct, b->distinct) < 3 ? 0 : is_one_fixed + __builtin_popcount(x->letters ^ y->letters);
}

/* A column that drifts, or that the rows are grouped by, changes all of these together, so they count as one. */
static bool has_drifted(const side *a, const side *b) {
    double widths[] = {a->sizes->most - a->sizes->least, b->sizes->most - b->sizes->least};
    return fabs(a->bits - b->bits) >= 1.5 || a->sizes->most < b->sizes->least || b->sizes->most < a->sizes->least ||
           (MIN(a->of->seen, b->of->seen) >= ENOUGH_VALUES &&
            MAX(widths[0], widths[1]) > 8 * MIN(widths[0], widths[1]) + 8) ||
           (MIN(a->of->values, b->of->values) >= 8 * MAX(a->distinct, b->distinct) && !count_distinct(a->of, b->of));
}

likeness traits_compare(const traits *earlier, const traits *later) {
    if (!(earlier->nestings & later->nestings) || !(earlier->storages & later->storages))
        return IMPOSSIBLE;
    if (earlier->path && later->path)
        return earlier->path == later->path ? NAMED_ALIKE : IMPOSSIBLE;
    if (!earlier->seen || !later->seen)
        return earlier->storages & later->storages & STORAGE(BOOLEAN) ? ALIKE : UNSURE;
    bool are_strings = earlier->has_strings || later->has_strings;
    bool are_floats = !are_strings && is_floating(earlier) && is_floating(later);
    side a = side_of(earlier, are_strings, are_floats), b = side_of(later, are_strings, are_floats);
    if (!are_strings && counts_on(earlier, a.sizes, later, b.sizes))
        return CONTINUES;
    if (are_strings ? is_text_and_number(earlier, later) || is_text_and_number(later, earlier)
                    : is_float_and_integer(earlier, later) || is_float_and_integer(later, earlier))
        return IMPOSSIBLE;
    int points = count_own_marks(&a, &b, are_floats) + count_own_marks(&b, &a, are_floats) + has_drifted(&a, &b);
    /* A column that is constant within a row group may have any value in the next. */
    points +=
        are_strings ? count_text_differences(&a, &b) : MIN(a.distinct, b.distinct) >= 3 && fabs(a.bits - b.bits) >= 8;
    if (points >= 2 && MIN(earlier->values, later->values) >= FEW_VALUES)
        return UNLIKE;
    bool restarts = ascends(earlier, a.order) && ascends(later, b.order) && b.order->first < a.order->last;
    return restarts ? RESTARTS : points ? UNSURE : ALIKE;
}
