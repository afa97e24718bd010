/* Callbacks that receive what an audit has computed for each page, so that a repair need not decode it again. */
#ifndef CREAK_VERIFY_OBSERVER_H
#define CREAK_VERIFY_OBSERVER_H

#include "format/statistics/summary.h"
#include "reader/decode/tap.h"

/* A data page without a fault. All is borrowed for the call. */
typedef struct audited_page {
    const page *page;
    const page_counts *counts;
    const summary *found;
    bool disagrees; /* with the statistics in its header or the column index */
    bool is_denied; /* the Bloom filter lacks one of its values */
} audited_page;

/* The calls for a chunk come as those of a chunk_tap do. `self` is the observer's. */
typedef struct audit_observer {
    void *self;
    /* Gives the state for the next two calls. */
    void *(*begin)(void *self, const chunk *begun);
    void (*dictionary)(void *state, const page *decoded);
    /* This one and the next give false without memory. */
    bool (*page)(void *state, audited_page audited);
    /* The next rows that are whole, counted from the file's first; on the thread that runs the audit. */
    bool (*rows)(void *self, int64_t first_row, int64_t rows);
} audit_observer;

#endif
