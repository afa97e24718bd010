/* The bounds and counts of the values of a page or chunk: what its statistics should say. */
#ifndef CREAK_FORMAT_STATISTICS_SUMMARY_H
#define CREAK_FORMAT_STATISTICS_SUMMARY_H

#include "base/list.h"
#include "format/encoding/block.h"
#include "format/statistics/bounds.h"

typedef LIST(uint8_t) kept_value;

static inline creak_bytes kept_bytes(const kept_value *value) {
    return (creak_bytes){value->items, value->count};
}

/* False without memory. */
bool keep_value(kept_value *out, creak_bytes value);

/* Values of a block: all in turn, or those that `indices` name. */
typedef struct value_run {
    const value_block *block;
    size_t width;            /* 0 for BYTE_ARRAY */
    const uint32_t *indices; /* may be NULL */
    size_t count;
} value_run;

static inline creak_bytes run_value(const value_run *run, size_t position) {
    size_t index = run->indices ? run->indices[position] : position;
    return run->width ? (creak_bytes){run->block->data + index * run->width, run->width}
                      : block_string(run->block, index);
}

/* A zeroed one with `order` set is empty. */
typedef struct summary {
    sort_order order;
    bool has_extremes; /* some value is not NaN, and the column has an order */
    kept_value min, max;
    int64_t entries, slots, values, rows; /* as in page_counts */
    int64_t nans, string_bytes;
    LIST(uint32_t) scratch;
} summary;

/* Writers differ on whether an empty or null list is a null of its elements, so either count is true. */
static inline bool summary_allows_nulls(const summary *found, int64_t nulls) {
    return nulls >= found->slots - found->values && nulls <= found->entries - found->values;
}

/* As stored_compare, except that -0 is below +0. */
int total_compare(sort_order order, creak_bytes a, creak_bytes b);

/* Updates the extremes, the NaNs and the strings' bytes from a run that is not empty. False without memory. */
bool summary_take(summary *into, const value_run *run);
/* Adds `part` to `whole`. The part must not be used until it is reset. */
void summary_merge(summary *whole, summary *part);
void summary_reset(summary *totals);
void summary_clear(summary *totals);

#endif
