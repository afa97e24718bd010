/* What some pages show of their column when no schema says anything: how it can be stored, and what its values are
 * like. A page has traits, and those of a chunk or a column are their sum. */
#ifndef CREAK_DAMAGE_RECOVER_TRAITS_H
#define CREAK_DAMAGE_RECOVER_TRAITS_H

#include "base/cursor.h"
#include "format/thrift/parquet.h"

/* A storage is a physical type with its width. Up to BYTE_ARRAY it has that type's number, and then come the fixed
 * widths from 1 byte up. A nesting is a pair of greatest levels, by its number in the probe. Sets have a bit each. */
typedef uint64_t storage_set, nesting_set;

#define BIT(number) (UINT64_C(1) << (number))
#define STORAGE(type) BIT(PHYSICAL_##type)
#define FIXED_STORAGES (~(STORAGE(FIXED_LEN_BYTE_ARRAY) - 1))
#define NUMBER_STORAGES (STORAGE(INT32) | STORAGE(INT64) | STORAGE(INT96) | STORAGE(FLOAT) | STORAGE(DOUBLE))

enum { LEVELS_COUNTED = 12, JULIAN_DAY_OF_YEAR_1 = 1721426, JULIAN_DAY_OF_YEAR_10000 = 5373485 };

/* The values under one reading of their bytes. */
typedef struct number_span {
    double least, most, first, last;
    double bits; /* the sum of their binary exponents, zeros aside */
    bool descends;
} number_span;

typedef struct traits {
    nesting_set nestings;
    storage_set storages;
    int64_t rows, entries, values;         /* the last are not null */
    int64_t at_level[LEVELS_COUNTED];      /* entries, by definition level */
    uint8_t most_repeated[LEVELS_COUNTED]; /* the greatest repetition level among those */

    /* Of the values that were looked at: those of the dictionary, where there is one. */
    int64_t seen, nonzero, everyday_floats, short_floats, with_controls;
    uint64_t sketch[4];      /* a bit for each, by its hash */
    number_span integers;    /* or the lengths of strings, or the days of INT96 */
    number_span floats;      /* or the first bytes of strings, which give their order */
    double greatest_decimal; /* in size, with the bytes taken as big-endian */
    uint8_t letters;         /* a bit for each class of character that strings hold */
    bool has_strings;        /* with a byte that is not 0 */
    bool has_invalid_text;
    bool needs_32_bits; /* they are deltas that wrap as those of an INT32 do */

    /* Offsets into the probe's `kept`, or 0. */
    size_t samples; /* a few values */
    size_t path;    /* that a copy of the chunk's metadata gives; chunks with one path have one offset */
} traits;

/* Traits that any column agrees with. */
#define ANY_TRAITS ((traits){.nestings = ~(nesting_set)0, .storages = ~(storage_set)0})

/* Each adds the next value: one of a fixed width, or a BYTE_ARRAY. */
void traits_see_fixed(traits *of, creak_bytes value);
void traits_see_string(traits *of, creak_bytes value);

void traits_add(traits *sum, const traits *later);

/* The one of `of->storages`, which is not empty, that makes the most sense of the values. */
int32_t traits_likely_storage(const traits *of);

static inline double span_greatest(const number_span *span) {
    return MAX(span->most, -span->least);
}

/* In order of doubt that the later pages are of the same column as the earlier. */
typedef enum likeness {
    NAMED_ALIKE,
    CONTINUES, /* their numbers count on from where the others ended */
    ALIKE,
    UNSURE,
    RESTARTS, /* both are sorted, and overlap */
    UNLIKE,
    IMPOSSIBLE,
} likeness;

likeness traits_compare(const traits *earlier, const traits *later);

#endif
