/* The filter as a task of its lane, which runs ahead of the columns that it does not read:
 *
 *     the filter's tracks --> selector --> selection --> selection --> ...
 *                                             |             |
 *     the other tracks  ----------------> kept rows     kept rows
 *
 * The selector decodes the filter's tracks itself, a batch at a time. Each other track then decodes the rows that a
 * selection keeps, passes over the pages that hold none, and is not opened at all if no row is kept. Selections depend
 * only on the file and the options, as pieces do. */
#ifndef CREAK_READER_SELECTOR_H
#define CREAK_READER_SELECTOR_H

#include "reader/lane.h"

typedef struct selection {
    row_range rows;  /* that were tested, counted from the row group's first */
    row_ranges kept; /* counted from `rows.start` */
    creak_error *error;
    bool is_last; /* it keeps nothing, and tells the other tracks to end */
    size_t size;  /* in bytes, roughly */
    struct selection *next;
    size_t piece_count;
    piece pieces[]; /* for each of the filter's tracks, in order; a chain is empty unless it is delivered */
} selection;

typedef struct selector {
    /* The schedule's, under the context's lock. `task.queued` counts the selections that delivery has not taken. */
    track task;
    selection *first, *last; /* delivery works on the first, once it has taken one */
    bool is_first_taken;

    /* The running task's. */
    const lane *lane;
    const projection *projection;
    filter_memo memo;
    int64_t position;     /* the rows before it have been tested */
    size_t range;         /* the first wanted range that ends after it */
    const array **chains; /* for each track of the lane */
    LIST(struct operand) operands;
} selector;

/* Gives the lane a selector, and marks its tracks. False without memory. */
bool selector_attach(lane *to, const projection *wanted);
/* Accepts NULL. */
void selector_free(selector *task);

/* Not to be called after the last selection. NULL without memory. */
selection *selector_next(selector *task, codec_workspace *workspace);
void selection_free(selection *done);

/* Of the kept rows among `rows`, the first `most`: returns how many they are, and narrows `rows` to them. */
int64_t selection_narrow(const selection *chosen, row_range *rows, int64_t most);

/* From the first kept row to the end of the last, counted from the row group's first; empty if none is kept. */
static inline row_range selection_span(const selection *chosen) {
    const row_ranges *kept = &chosen->kept;
    int64_t base = chosen->rows.start;
    return kept->count ? (row_range){base + kept->items[0].start, base + kept->items[kept->count - 1].end}
                       : (row_range){base, base};
}

#endif
