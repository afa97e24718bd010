/* A chunk's statistics and column index, added up from the facts of its data pages. */
#ifndef CREAK_REPAIR_WRITE_CHUNK_STATISTICS_H
#define CREAK_REPAIR_WRITE_CHUNK_STATISTICS_H

#include "format/thrift/write.h"
#include "repair/write/page_facts.h"

typedef struct chunk_statistics {
    const leaf *column;
    bounds_rules rules;
    page_facts all;
    bool lacks_bounds;     /* some value that is not NaN has none */
    bool has_page_of_nans; /* and of no other value */
    bool rises, falls;     /* from some page's bound to the next one's */
    kept_value last_min, last_max;
    list_writer null_pages, min_values, max_values, null_counts, nan_counts;
    bool out_of_memory;
} chunk_statistics;

/* The ColumnOrder that the column is written with. */
static inline int32_t written_order(const leaf *column) {
    return column->order == ORDER_ABSENT ? ORDER_TYPE_DEFINED : column->order;
}

void chunk_statistics_start(chunk_statistics *chunk, const leaf *column);
void chunk_statistics_clear(chunk_statistics *chunk);
void chunk_statistics_add(chunk_statistics *chunk, const page_facts *page);

/* Sets the count of values and both kinds of statistics in `out`, which then borrows from `chunk`. `source` is the
 * metadata that the pages had before. False if memory ran out at any point. */
bool chunk_statistics_describe(const chunk_statistics *chunk, const column_meta_data *source, column_meta_data *out);
/* Appends nothing if the pages can have no column index. */
void chunk_statistics_write_index(const chunk_statistics *chunk, text *out);

#endif
