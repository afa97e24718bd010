/* Whether the rows of a page that has loaded are kept. This is the evidence that one page can show as it goes by, at
 * next to no cost, and it is all that a plain read hears. Salvage, an audit and a repair hear the rest in trial.h.
 *
 * All of it is about pages that no CRC or tag vouches for:
 *
 *   doubt    damage begins where the page ends: see file/page/doubt.h
 *   zeros    the page holds what a lost sector leaves behind, where no writer puts it
 *   nulls    the levels contradict a count of nulls. A changed level still decodes, and moves later values by a row */
#ifndef CREAK_READER_JUDGE_JUDGE_H
#define CREAK_READER_JUDGE_JUDGE_H

#include "reader/decode/page_reader.h"
#include "reader/judge/claims.h"

/* Whether the latest page, which has loaded, has passed a check of its CRC or its tag. */
static inline bool page_is_verified(const page_reader *pages) {
    return pages->page.has_tag ||
           (page_has_crc(&pages->page) && pages->loader.options->checksums != CREAK_CHECKSUMS_OFF);
}

/* Sets the counts of `found` to those of the latest data page. */
void judge_count(const page_reader *pages, summary *found);

/* Rejects the latest page if it is in doubt or zeroed. With a sink, all its values are decoded into that first, and a
 * fault among them rejects it too. */
creak_error *judge_bytes(page_reader *pages, const checked_part *whole, const value_sink *sink);

/* Consumes the error of an objection that is to cost rows, and adds why it does. */
creak_error *error_against_values(creak_error *error, bool is_verified);

/* What a plain read keeps of a chunk's pages. A zeroed one is ready. */
typedef struct page_judge {
    checked_part whole;
    summary counted;
    bool lacks_crc;       /* on some page */
    creak_error *warning; /* of a writer's oddity; the first */
} page_judge;

/* Opens the next data page, or sets `at_end`. A count of the whole chunk is compared at its last page. */
creak_error *judge_next_page(page_judge *judge, page_reader *pages, int64_t first_wanted_row);

#endif
