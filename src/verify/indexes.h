/* What a trial does not check of a chunk's indexes, since it says nothing against the values: the places and rows in
 * the offset index, the order and histograms of the column index, and the lengths of both. */
#ifndef CREAK_VERIFY_INDEXES_H
#define CREAK_VERIFY_INDEXES_H

#include "verify/bookkeeping.h"

typedef struct index_audit {
    const trial_record *trial;
    creak_error *misplaced; /* the offset index's first, held until it is known that no page is missing or doubled */
    int64_t row_correction; /* what a page with a fault, whose count of rows is unproved, adds to the later ones */
    thrift_list repetition_histograms, definition_histograms; /* those of the pages to come */
} index_audit;

index_audit indexes_start(const trial_record *trial);
/* `counts` is NULL for a page that has a fault. */
void indexes_check_page(index_audit *indexes, checked_part checked, const page *decoded, const page_counts *counts);
void indexes_finish(index_audit *indexes);

#endif
