/* Sizes, offsets and counts that a read does not need, and breaches of the specification that it tolerates. */
#ifndef CREAK_VERIFY_BOOKKEEPING_H
#define CREAK_VERIFY_BOOKKEEPING_H

#include "reader/judge/trial.h"
#include "verify/collector.h"

static inline finding_collector *collector_of(const checked_part *checked) {
    return checked->listener;
}

/* What a chunk's page headers come to. */
typedef struct page_tally {
    int64_t data_pages, first_data_offset, uncompressed_size;
    int64_t by_encoding[ENCODING_ALP + 1]; /* data pages; one with an unknown encoding has a fault */
} page_tally;

void tally_page(page_tally *tally, const page *decoded);

/* For a data page without a fault. */
void bookkeeping_check_page(const checked_part *checked, const page *decoded, const page_counts *counts);
/* For a chunk that was read whole. */
void bookkeeping_check_chunk(const checked_part *checked, const page_tally *tally, int64_t pages_end);
/* Warns of wrong level histograms, which it takes off the front of the lists. An empty list claims nothing. */
void bookkeeping_check_histograms(const checked_part *checked, thrift_list *repetition, thrift_list *definition);

#endif
