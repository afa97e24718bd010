/* The order of a column's stored values, and which of the bounds that a file gives for them mean anything.
 *
 * A stored value is in PLAIN encoding, without a length prefix; a boolean is one byte. */
#ifndef CREAK_FORMAT_STATISTICS_BOUNDS_H
#define CREAK_FORMAT_STATISTICS_BOUNDS_H

#include "format/schema/schema.h"

typedef enum sort_order {
    SORT_NONE, /* INTERVAL, GEOMETRY, GEOGRAPHY, UNKNOWN, and a logical type that is ignored */
    SORT_INT32,
    SORT_INT64,
    SORT_UINT32,
    SORT_UINT64,
    SORT_FLOAT16,
    SORT_FLOAT,
    SORT_DOUBLE,
    SORT_INT96,    /* by day, and then by time */
    SORT_SIGNED96, /* one little-endian integer: TIMESTAMP on twelve bytes */
    SORT_BYTES,    /* unsigned, and so also booleans */
    SORT_DECIMAL,  /* big-endian two's complement, of any length */
} sort_order;

/* The order of the leaf's type, whatever its ColumnOrder. */
sort_order sort_order_of(const leaf *column);

static inline bool sort_is_floating(sort_order order) {
    return order == SORT_FLOAT16 || order == SORT_FLOAT || order == SORT_DOUBLE;
}

#define NAN_RANK INT64_MAX

/* A float's bits as an integer that sorts as the float does. Both zeros are 0, and every NaN is NAN_RANK. */
static inline int64_t rank_of_bits(uint64_t bits, uint64_t sign, uint64_t infinity) {
    uint64_t magnitude = bits & (sign - 1);
    int64_t rank = bits & sign ? -(int64_t)magnitude : (int64_t)magnitude;
    return magnitude > infinity ? NAN_RANK : rank;
}

static inline int64_t rank_of_float16(uint16_t bits) {
    return rank_of_bits(bits, 0x8000, 0x7c00);
}

static inline int64_t rank_of_float(uint32_t bits) {
    return rank_of_bits(bits, 0x80000000, 0x7f800000);
}

static inline int64_t rank_of_double(uint64_t bits) {
    return rank_of_bits(bits, UINT64_C(1) << 63, UINT64_C(0x7ff) << 52);
}

static inline int bytes_compare(creak_bytes a, creak_bytes b) {
    int by_start = a.size && b.size ? memcmp(a.data, b.data, MIN(a.size, b.size)) : 0;
    return by_start ? by_start : COMPARE(a.size, b.size);
}

/* These take values of the right width. */
int64_t stored_float_rank(sort_order order, creak_bytes value);
/* False for any other type than a float. */
bool stored_is_nan(sort_order order, creak_bytes value);
/* Negative, zero or positive. Neither may be NaN, and -0 equals +0. */
int stored_compare(sort_order order, creak_bytes a, creak_bytes b);

/* What a column's type and ColumnOrder make of its bounds. */
typedef struct bounds_rules {
    sort_order order;
    int32_t width;   /* that a bound must have, or 0 for any */
    bool current;    /* min_value, max_value and the column index's bounds are defined */
    bool deprecated; /* min and max, which were compared as signed, are in the column's order too */
} bounds_rules;

bounds_rules bounds_rules_of(const leaf *column);

/* Bounds on the values that are neither null nor NaN. An end that is absent, NaN or malformed is left out. */
typedef struct bounds {
    creak_bytes min, max;
    bool has_min, has_max;
    bool has_nan;      /* an end was NaN, so its writer may have got the other wrong too */
    bool is_malformed; /* an end was not as wide as a value */
    bool is_inverted;  /* the minimum is above the maximum; both are kept */
} bounds;

/* Each is empty where the rules give that pair no meaning. The last is also empty for a null page. */
bounds bounds_current(const bounds_rules *rules, const statistics *stated);
bounds bounds_deprecated(const bounds_rules *rules, const statistics *stated);
bounds bounds_of_page(const bounds_rules *rules, bool is_null_page, creak_bytes min, creak_bytes max);

#endif
