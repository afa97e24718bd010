/* The trial of a chunk, from which salvage, an audit and a repair all take its lost rows. Every page is decoded before
 * any row is delivered, since a later page can show that an earlier one is wrong. So the ruling depends on the file
 * alone, and not on the rows that are wanted, the batch size or the threads.
 *
 * Besides what judge.h hears, the values are held against each claim about them: in the page's header, the column
 * index, the chunk's statistics, its Bloom filter and the first key of the sort order. A false claim that blames the
 * values (see claims.h) costs the rows of these pages, unless CREAK_TRUST_VALUES is set:
 *
 *   - those that it is about, if they have no CRC
 *   - all that use a dictionary without a CRC, if it is about the values of one of them
 *   - those that lie in another's place. A CRC cannot show that, but a column index that is right elsewhere can */
#ifndef CREAK_READER_JUDGE_TRIAL_H
#define CREAK_READER_JUDGE_TRIAL_H

#include "file/bloom.h"
#include "reader/judge/judge.h"

/* A data page that decodes, and is not empty. */
typedef struct tried_page {
    int64_t offset, number;
    int64_t first_row; /* as in page_counts */
    int32_t rows;
    uint32_t dispute; /* the trial's number, from 1, for a false claim that blames it; or 0 */
    bool starts_inside_row, is_verified, is_indexed;
    bool fits_entry; /* its extremes are the bounds that the column index gives it */
    bool is_outlier; /* it has a value outside the chunk's bounds */
    bool is_denied;  /* the Bloom filter lacks one of its values */
    bool is_kept;
} tried_page;

/* Consecutive rows that are lost to one fault. */
typedef struct loss {
    creak_error *error;
    fault_cost cost;
    size_t order; /* in which it was found */
} loss;

/* A zeroed one has no loss. */
typedef struct ruling {
    LIST(tried_page) pages;
    LIST(loss) losses; /* by their first rows */
    int64_t dictionary_offset;
    size_t next_page, next_loss;
} ruling;

/* What a tap may see of a trial. */
typedef struct trial_record {
    checked_part whole; /* the chunk */
    const ruling *ruling;
    page_locations locations;
    page_summaries summaries;
    bloom_filter bloom;
    bool lacks_locations, lacks_summaries, lacks_bloom; /* the chunk has them, and they could not be read */
    bool is_out_of_step;  /* the entries of the indexes cannot be matched with pages any more */
    bool has_false_entry; /* in the column index */
    bool has_bad_page;    /* or pages were passed over */
    int64_t data_pages;   /* whose headers were read */
    /* Once the walk is over: whether every page decoded and the counts added up, and where it stopped. */
    bool is_complete;
    int64_t pages_end;
} trial_record;

/* Callbacks through which an audit or a repair watches each trial. They change nothing in it. The calls for one chunk
 * come from one thread, and chunks run side by side. */
struct chunk_tap {
    void *self;
    /* Gives the state for the next three calls, or NULL without memory. The record lasts until `end`. */
    void *(*begin)(void *self, const trial_record *record);
    void (*dictionary)(void *state, const page *decoded);
    /* `counts` is NULL for a page that has a fault or is in doubt. One that the header check has given up is not shown.
     * False without memory. */
    bool (*page)(void *state, const checked_part *checked, const page *decoded, const page_counts *counts);
    void (*end)(void *state);
    /* Both consume the error: a false claim that costs no row, and a warning. */
    void (*note_false_claim)(void *self, const leaf *column, creak_error *error);
    void (*note_oddity)(void *self, claim_oddity kind, const leaf *column, creak_error *warning);
};

/* Takes `pages` through their chunk, and rewinds them. Consumes `refusal`, which is what page_reader_start gave. Fails
 * with that, or with what ends the whole chunk, such as a lack of memory. `out` is to be cleared either way. */
creak_error *trial_hold(page_reader *pages, creak_error *refusal, ruling *out);
void ruling_clear(ruling *ruled);

/* Opens the next page that is kept and does not end before `first_wanted_row`, or sets `at_end`. */
creak_error *ruling_next_page(ruling *ruled, page_reader *pages, int64_t first_wanted_row);
/* Whether that page starts with the rest of the row before `row`. */
bool ruling_continues_row(const ruling *ruled, int64_t row);

static inline bool ruling_has_loss(const ruling *ruled) {
    return ruled->next_loss < ruled->losses.count;
}

/* Where the next loss starts, or INT64_MAX. */
static inline int64_t ruling_next_lost_row(const ruling *ruled) {
    return ruling_has_loss(ruled) ? ruled->losses.items[ruled->next_loss].cost.rows.start : INT64_MAX;
}

/* The caller frees its error. */
static inline loss ruling_take_loss(ruling *ruled) {
    return ruled->losses.items[ruled->next_loss++];
}

#endif
