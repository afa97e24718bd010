/* Zones: what the statistics of a chunk or page leave possible for its rows. Whatever they do not rule out for certain
 * is possible. */
#ifndef CREAK_READER_FILTER_ZONE_H
#define CREAK_READER_FILTER_ZONE_H

#include "file/page_index.h"
#include "reader/filter/condition.h"

typedef struct zone {
    bool may_hold_null, may_hold_nan;
    bool may_hold_other; /* which then lies inside `limits` */
    bounds limits;
} zone;

zone zone_of_chunk(const chunk *this_chunk);

/* Sets `*out` to a zone for each of `locations`, to be freed with free(); or to NULL if the column index contradicts
 * itself or its chunk, or its writer is unreliable. False without memory. */
bool zones_of_pages(const chunk *this_chunk, const page_locations *locations, const page_summaries *summaries,
                    zone **out);

typedef struct possible_results {
    bool may_pass, may_fail;
} possible_results;

possible_results zone_possible_results(const zone *rows, const test *this_test, const filter_column *column);

/* The end of the rows of a page. */
int64_t page_rows_end(const chunk *this_chunk, const page_locations *locations, int64_t page);

#endif
