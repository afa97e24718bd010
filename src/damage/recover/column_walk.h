/* Follows the pages of a stretch as row groups of some columns, and weighs how well each column's pages agree.
 *
 * layout.h needs a schema, and keeps only what is certain. This walk comes before it, to find the schema: it takes the
 * first layout that fits, and what it finds is put to the trial like any other candidate. */
#ifndef CREAK_DAMAGE_RECOVER_COLUMN_WALK_H
#define CREAK_DAMAGE_RECOVER_COLUMN_WALK_H

#include "damage/recover/probe.h"

/* Of pairs that are taken to be of one column. */
typedef struct likeness_tally {
    int64_t pairs, named, continuing, restarting, unlike;
} likeness_tally;

typedef struct walk_outcome {
    int64_t first_rows, whole_groups;
    int64_t resized_groups; /* whole ones that have other rows than the first */
    bool is_resized_twice;  /* two of those in a row have the same rows */
    bool has_one_size;      /* no row group that another follows is resized */

    likeness_tally across; /* chunks in successive row groups */
    int64_t echoes;        /* chunks that are like their column's last, and unlike the chunk just before them */
    likeness_tally within; /* successive pages of a chunk, where another could have begun */
    int64_t full_pages;    /* the first of such a pair is as large as writers let a page be */
    int64_t uneven_pages;  /* or, on the contrary, looks like the last of a chunk */

    bool reaches_end;
    uint32_t stuck_page; /* otherwise, where the longest attempt failed; the stretch's end if pages are lacking */
    int32_t stuck_column;
} walk_outcome;

typedef struct column_walk {
    const probe *pages;
    stretch over;
    int64_t allowance; /* of steps, for all walks together; so time is linear */
    /* For each column: the sum of its chunks, and the chunks of the last two row groups. */
    LIST(traits) columns, previous, current;
} column_walk;

void column_walk_start(column_walk *walk, const probe *pages);
void column_walk_clear(column_walk *walk);

/* Makes `count` columns that any pages fit; the caller may then narrow them. False without memory. */
bool column_walk_reset(column_walk *walk, size_t count);
/* From the start of `over`, where a row group of `rows` begins. Adds the chunks to `columns`. */
walk_outcome column_walk_run(column_walk *walk, int64_t rows);

typedef enum chunk_end { CHUNK_MISFIT, CHUNK_CUT, CHUNK_WHOLE } chunk_end;

/* Adds to `*sum` the pages from `*at` on that have exactly `rows`, and moves `*at` past them. */
chunk_end column_walk_chunk(column_walk *walk, uint32_t *at, int64_t rows, traits *sum, walk_outcome *tallies);
/* Moves `*end` on to the next page at which a chunk from `first` on could end, and adds to its rows. */
bool column_walk_next_end(column_walk *walk, uint32_t first, uint32_t *end, int64_t *rows);

static inline bool is_mostly_unlike(const likeness_tally *tally) {
    return 2 * tally->unlike > tally->pairs;
}

void tally_add(likeness_tally *tally, likeness pair);

#endif
