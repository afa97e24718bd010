/* Turns the pieces of the head lane into batches: the rows that every column has whole, and that the filter keeps. */
#ifndef CREAK_READER_DELIVERY_H
#define CREAK_READER_DELIVERY_H

#include "reader/ledger.h"
#include "reader/projection.h"
#include "reader/reader.h"
#include "reader/schedule.h"

typedef struct delivery {
    /* For the whole read. */
    const projection *projection;
    const bound_filter *filter;
    schedule *schedule;
    ledger *ledger;
    const array **chains; /* these three have an entry for each track */
    array *slices;
    unsigned *caveats_warned;
    bool checks_variants;
    filter_memo memo;

    /* For the head lane. */
    bool has_begun;
    size_t range;
    selection *selection; /* the latest, if the lane has a selector */
    int64_t position;
    int64_t lost_until;       /* the rows before it are lost to a fault between columns */
    int64_t rows_unaccounted; /* that were counted as lost, less those that were passed as lost */
    int64_t stride;           /* the most rows to try at once */
} delivery;

/* Set the first four members before. False without memory. */
bool delivery_start(delivery *state);
void delivery_clear(delivery *state);
void delivery_enter_file(delivery *state);

/* Gives up to `most` rows. False when the lane is used up, or the ledger has a failure. */
bool delivery_next(delivery *state, int64_t most, batch *out);

#endif
