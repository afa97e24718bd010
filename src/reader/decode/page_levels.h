/* The levels of one data page. They are all decoded and checked when the page is opened, which tells how many values
 * and rows it holds; a page of more than one block is then decoded again as it is taken. */
#ifndef CREAK_READER_DECODE_PAGE_LEVELS_H
#define CREAK_READER_DECODE_PAGE_LEVELS_H

#include "file/page/body.h"
#include "format/encoding/levels.h"
#include "reader/decode/plan.h"

/* What the levels of a data page came to. */
typedef struct page_counts {
    int64_t first_row;      /* the rows of the row group that began before it; CREAK_UNKNOWN once a fault hid that */
    int64_t rows;           /* that begin in it */
    bool starts_inside_row; /* its first repetition level is not 0 */
    int64_t values;         /* entries at the greatest definition level */
    int64_t slots;          /* entries that are a slot of the leaf: values and null elements, not empty or null lists */
    unsigned oddities;      /* see format/encoding/values.h */
} page_counts;

typedef struct page_levels {
    const column_plan *plan;
    uint8_t *needed;         /* for the kernel find_impossible; NULL in a column without lists */
    uint8_t last_definition; /* of the page before */
    level_decoder repetition, definition;
    bool is_constant; /* the column has no lists, and every definition level of the page is `constant` */
    uint8_t constant;
    buffer *storage;
    level_span block; /* what is decoded and not yet taken */
    size_t left;      /* the entries that are not yet taken, the block's included */
} page_levels;

/* Consecutive entries. If `levels.definition` is NULL, each is a row of definition level `constant`. */
typedef struct level_run {
    level_span levels;
    uint8_t constant;
    size_t rows; /* that begin in it */
} level_run;

bool page_levels_start(page_levels *levels, const column_plan *plan, fault *problem);
void page_levels_clear(page_levels *levels);

/* Fills in all of `counts` but `first_row` and the `oddities` of its values. */
bool page_levels_open(page_levels *levels, const page *this_page, const page_body *body, page_counts *counts,
                      fault *problem);

/* Takes up to `most` entries, and stops before the row that would be one more than `rows`. With `rows` at 0, it takes
 * what is left of the current row, which may be nothing. */
level_run page_levels_take(page_levels *levels, size_t rows, size_t most);

/* How many entries of a run are values. */
size_t level_run_values(const page_levels *levels, const level_run *run);

/* Gives up the rest of the page, after which the next page need not continue it. */
static inline void page_levels_abandon(page_levels *levels) {
    levels->left = 0;
    levels->last_definition = UINT8_MAX;
}

#endif
