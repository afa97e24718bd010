/* A bound predicate. NOT has been pushed down into the tests, which holds in SQL's three-valued logic too; what is left
 * is monotone, so "unknown" can be taken as false from there up. */
#ifndef CREAK_READER_FILTER_CONDITION_H
#define CREAK_READER_FILTER_CONDITION_H

#include "reader/filter/key_set.h"
#include "reader/filter/like.h"
#include "reader/filter/terms.h"

/* What the keys of a column are. */
typedef enum key_kind { KEYS_NONE, KEYS_OF_NUMBERS, KEYS_OF_BYTES } key_kind;

typedef struct filter_column {
    const creak_field *field;
    const leaf *leaf; /* NULL for a group */
    key_kind keys;
    int32_t scale;    /* as it is delivered */
    bool is_all_null; /* by its type, whatever is stored */
} filter_column;

/* Passes the values of one column whose keys are in a set, and perhaps its nulls. */
typedef struct test {
    size_t column;
    size_t number; /* among its filter's tests */
    bool passes_null;
    key_set passing;
    /* With a pattern, `passing` holds every key, and the pattern decides. */
    const like_pattern *pattern;
    bool passes_mismatch;

    /* For a column of numbers, the part of `passing` that fits 64 bits. Unsigned 64-bit values are less 2^63. */
    LIST(int64_t) narrow_cuts;
    bool narrow_starts_inside;
    /* Where only single values pass, a Bloom filter's hash of each way to store them; otherwise none. */
    LIST(uint64_t) hashes;
} test;

typedef enum condition_kind { CONDITION_TEST, CONDITION_ALL, CONDITION_ANY } condition_kind;

/* No group has exactly one part, or two tests of one column without a pattern. */
typedef struct condition {
    condition_kind kind;
    test test;
    LIST(struct condition) parts;
} condition;

struct bound_filter {
    condition root;
    size_t test_count;
    int64_t calendar; /* the value of CREAK_CALENDAR */
    LIST(filter_column) columns;
    creak_filter *terms;         /* which cuts point into */
    LIST(uint8_t *) allocations; /* likewise */
};

/* The values of `column` for which the comparison is true. Fails with `wrong-type`, which names `file`. */
creak_error *comparison_bind(bound_filter *owner, const filter_column *column, const term *comparison, const char *file,
                             key_set *out);

/* The values that start as a LIKE pattern does, which is what prunes. `*pattern` is NULL if they all match, and
 * otherwise belongs to `owner`. Fails with `wrong-type`. */
creak_error *like_bind(bound_filter *owner, const filter_column *column, const term *like, const char *file,
                       key_set *out, const like_pattern **pattern);

/* Fills in what follows from `passing`. False without memory. */
bool test_prepare(test *this_test, const filter_column *column);

/* Whether the span from a cut to the next holds one key alone. */
bool test_span_is_single(const test *this_test, const filter_column *column, size_t cut);

#endif
