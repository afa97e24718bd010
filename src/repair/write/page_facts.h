/* What is true of one data page's values, in the form that statistics and a column index store. */
#ifndef CREAK_REPAIR_WRITE_PAGE_FACTS_H
#define CREAK_REPAIR_WRITE_PAGE_FACTS_H

#include "format/statistics/summary.h"

typedef struct stored_bound {
    kept_value value;
    bool is_exact; /* false if it was shortened */
} stored_bound;

/* A zeroed one is an empty page. */
typedef struct page_facts {
    int64_t entries, values, rows, nans, string_bytes; /* as in a summary */
    bool starts_inside_row;
    bool has_bounds; /* false if no value has an order, or the extremes are too long and cannot be shortened */
    stored_bound min, max;
} page_facts;

/* False without memory. `out` is to be cleared either way. */
bool page_facts_take(const leaf *column, const summary *found, bool starts_inside_row, page_facts *out);
void page_facts_clear(page_facts *facts);

#endif
