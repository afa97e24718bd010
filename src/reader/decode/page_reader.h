/* Loads a chunk's pages in turn, checks their levels and numbers their rows. It only reports: either a page has loaded,
 * or a fault has lost certain rows. Whether a page that loads is believed is for reader/judge/judge.h to say.
 * chunk_headers.h explains how it goes on after a fault. */
#ifndef CREAK_READER_DECODE_PAGE_READER_H
#define CREAK_READER_DECODE_PAGE_READER_H

#include "reader/decode/chunk_headers.h"
#include "reader/decode/page_values.h"

/* What a fault costs. Rows count from the row group's first. */
typedef struct fault_cost {
    row_range rows;
    bool has_doubt; /* some of them decoded, and are lost because their page touches the damage */
} fault_cost;

typedef struct page_reader {
    const column_plan *plan;
    walker walker;
    body_loader loader;
    page_levels levels;
    page_values loaded;
    chunk_headers headers;
    size_t next_break;

    page page;
    bool has_page;      /* the latest step got as far as its header */
    page_body body;     /* once it has loaded */
    page_counts counts; /* `rows` is CREAK_UNKNOWN until the header, the offset index or the levels have said */
    bool is_open;       /* it is a data page that has loaded and has a place, and not all of it has been taken */
    bool at_end;
    int64_t next_row; /* the rows that begin before the next page; CREAK_UNKNOWN among pages without a place */

    fault_cost cost;             /* of the latest fault */
    row_range unplaced;          /* the rows of the pages without a place, while `next_row` is unknown */
    bool has_failed;             /* at all, in this chunk */
    creak_error *lasting_fault;  /* one that later pages meet again: a lost dictionary, or something unsupported */
    bool lasting_fault_is_doubt; /* the dictionary decoded, and touches the damage */
} page_reader;

/* Checks the chunk's headers; `goes_on` if the caller will not stop at the first fault. It is to be cleared also after
 * a failure. */
creak_error *page_reader_start(page_reader *pages, const column_plan *plan, codec_workspace *workspace, bool goes_on);
void page_reader_clear(page_reader *pages);

/* Whether every page is known to begin and end with a row. If not, only the next page can tell that a row is over. */
static inline bool pages_hold_whole_rows(const page_reader *pages) {
    return pages->plan->chunk.leaf->field->repetition_level == 0 || pages->plan->locations.count > 0;
}

/* Loads the next dictionary or data page, or sets `at_end`. Pages that are known to end before `first_wanted_row` are
 * passed over unread. After a fault, `cost` is set and the reader has moved past it. */
creak_error *page_reader_next(page_reader *pages, int64_t first_wanted_row);
/* The break that lies where the latest page ends, or NULL. */
const chunk_break *page_reader_break_after(const page_reader *pages);
/* Both give up the latest page, and set `cost`. The first consumes the error, and the second is for a fault that was
 * met in taking its values. */
creak_error *page_reader_reject(page_reader *pages, creak_error *error, bool is_doubt);
creak_error *page_reader_fail(page_reader *pages, const fault *problem);

/* For a second walk, over pages that the first has loaded and in their order. A dictionary that is still loaded need
 * not be visited, and `counts` is NULL for one. */
void page_reader_rewind(page_reader *pages);
creak_error *page_reader_revisit(page_reader *pages, int64_t offset, int64_t number, const page_counts *counts);

#endif
