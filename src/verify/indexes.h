/* Comparing a chunk's offset index and column index with its pages as they go by. */
#ifndef CREAK_VERIFY_INDEXES_H
#define CREAK_VERIFY_INDEXES_H

#include "file/page_index.h"
#include "reader/decode/tap.h"
#include "verify/claims.h"
#include "verify/repeat_limiter.h"

typedef struct index_audit {
    page_locations locations;
    page_summaries summaries;
    bool has_locations;     /* the offset index was read, or there is none */
    bool has_fault;         /* one of them could not be read */
    bool is_misplaced;      /* the offset index has been found wrong, which is said once */
    bool is_out_of_step;    /* their entries cannot be matched with pages any more */
    bool has_false_entry;   /* in the column index, which may well break its order too */
    int64_t row_correction; /* what a page with a fault, whose count of rows is unproved, adds to the later ones */
    error_list errors;      /* held until it is known that they do not follow from a page that is missing or doubled */
    repeat_limiter false_entries;
} index_audit;

/* `checked` is the chunk. */
void indexes_start(index_audit *indexes, const checked_part *checked, const chunk *audited);
/* `counts` is NULL for a page that has a fault. `follows_last` unless pages before it were passed over unseen. Gives
 * false if it finds the column index at odds with the values, which it does not look at if `checked` is partial. */
bool indexes_check_page(index_audit *indexes, checked_part checked, const page *decoded, const page_counts *counts,
                        bool follows_last);
/* `pages` is their number, or CREAK_UNKNOWN if the chunk was not read whole. What was held is dropped unless `report`.
 * Frees all that `indexes` holds. */
void indexes_finish(index_audit *indexes, const checked_part *checked, const chunk *audited, int64_t pages,
                    bool report);

#endif
