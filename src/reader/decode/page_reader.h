/* Opens a chunk's data pages in turn, checks their levels and numbers their rows. It only reports, and its caller
 * decides: either a page is open and has certain rows, or a fault has lost certain rows. chunk_headers.h explains how
 * it goes on after a fault. */
#ifndef CREAK_READER_DECODE_PAGE_READER_H
#define CREAK_READER_DECODE_PAGE_READER_H

#include "reader/decode/chunk_headers.h"
#include "reader/decode/page_values.h"
#include "reader/decode/stated_counts.h"

/* What a fault costs. Rows count from the row group's first. */
typedef struct fault_cost {
    row_range rows;
    bool has_doubt; /* some of them decoded, and are lost because their page touches the damage */
} fault_cost;

typedef struct page_reader {
    const column_plan *plan;
    void *tap_state;
    walker walker;
    body_loader loader;
    page_levels levels;
    page_values loaded;
    chunk_headers headers;
    size_t next_break;

    page page;
    page_counts counts; /* `rows` is CREAK_UNKNOWN until the header, the offset index or the levels have said */
    bool is_open;       /* the page is being taken */
    bool at_end;
    int64_t next_row; /* the rows that begin before the next page; CREAK_UNKNOWN among pages without a place */

    fault_cost cost;             /* of the latest fault */
    row_range unplaced;          /* the rows of the pages without a place, while `next_row` is unknown */
    bool has_failed;             /* at all, in this chunk */
    creak_error *lasting_fault;  /* one that later pages meet again: a lost dictionary, or something unsupported */
    bool lasting_fault_is_doubt; /* the dictionary decoded, and touches the damage */
    level_totals totals;
    creak_error *null_warning, *row_warning; /* the first of each since the caller took one */
} page_reader;

/* Checks the chunk's headers. It is to be cleared also after a failure. */
creak_error *page_reader_start(page_reader *reader, const column_plan *plan, codec_workspace *workspace);
void page_reader_clear(page_reader *reader);

/* Whether every page is known to begin and end with a row. If not, only the next page can tell that a row is over. */
static inline bool pages_hold_whole_rows(const page_reader *reader) {
    return reader->plan->chunk.leaf->field->repetition_level == 0 || reader->plan->locations.count > 0;
}

/* Opens the next data page, or sets `at_end`. Pages that are known to end before `first_wanted_row` are passed over
 * unread. After a fault, `cost` is set and the reader has moved past it. Under salvage, a page is open only once all of
 * it has decoded, and the tap has seen it. */
creak_error *page_reader_next(page_reader *reader, int64_t first_wanted_row);
/* Gives up the open page, for a fault that was met in taking its values. */
creak_error *page_reader_fail(page_reader *reader, const fault *problem);

#endif
