/* Sizes, offsets and counts that a read does not need, and breaches of the specification that it tolerates. */
#ifndef CREAK_VERIFY_BOOKKEEPING_H
#define CREAK_VERIFY_BOOKKEEPING_H

#include "reader/decode/tap.h"
#include "verify/claims.h"

/* What a chunk's page headers come to. */
typedef struct page_tally {
    int64_t data_pages, first_data_offset, uncompressed_size;
    int64_t by_encoding[ENCODING_ALP + 1]; /* data pages; one with an unknown encoding has a fault */
} page_tally;

void tally_page(page_tally *tally, const page *decoded);

/* For a data page without a fault. */
void bookkeeping_check_page(const checked_part *checked, const page *decoded, const page_counts *counts);
/* For a chunk that was read whole. */
void bookkeeping_check_chunk(const checked_part *checked, const chunk *audited, const page_tally *tally,
                             int64_t pages_end);

#endif
