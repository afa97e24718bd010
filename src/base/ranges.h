/* Sets of rows, as ascending ranges that neither overlap nor touch. */
#ifndef CREAK_BASE_RANGES_H
#define CREAK_BASE_RANGES_H

#include "base/list.h"

typedef struct row_range {
    int64_t start, end;
} row_range;

typedef LIST(row_range) row_ranges;

/* Makes `*range` cover `other` too, unless rows lie between them. An empty range joins any other. */
static inline bool ranges_join(row_range *range, row_range other) {
    if (range->start == range->end && other.start < other.end)
        *range = other;
    if (other.start == other.end)
        return true;
    if (other.start > range->end || other.end < range->start)
        return false;
    range->start = other.start < range->start ? other.start : range->start;
    range->end = other.end > range->end ? other.end : range->end;
    return true;
}

/* Adds rows that start no earlier than the last range does. An empty range adds nothing. False without memory. */
static inline bool ranges_add(row_ranges *ranges, int64_t start, int64_t end) {
    if (start >= end)
        return true;
    row_range *last = ranges->count ? &ranges->items[ranges->count - 1] : NULL;
    if (!last || last->end < start)
        return LIST_PUSH(ranges, (row_range){start, end});
    if (last->end < end)
        last->end = end;
    return true;
}

#endif
