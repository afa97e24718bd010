/* Comparing the rows of each row group with the order that its `sorting_columns` declare. */
#ifndef CREAK_VERIFY_SORTING_H
#define CREAK_VERIFY_SORTING_H

#include "reader/reader.h"
#include "verify/collector.h"

typedef struct sort_key sort_key;

/* Start it as {.collector, .root, .group = CREAK_UNKNOWN}. */
typedef struct sort_check {
    finding_collector *collector;
    const creak_field *root; /* of the batches */
    int64_t group;
    LIST(sort_key) keys; /* empty if there is nothing more to check in the group */
    array previous;      /* the group's latest batch */
} sort_check;

/* Takes over the batch's columns. */
void sorting_check(sort_check *check, batch *next);
void sorting_clear(sort_check *check);

#endif
