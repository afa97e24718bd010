/* Decides, row group by row group, which rows and bytes are to be read. */
#ifndef CREAK_READER_PLANNER_H
#define CREAK_READER_PLANNER_H

#include "reader/lane.h"
#include "reader/projection.h"

typedef struct planner {
    /* For the whole read. */
    const creak_scan *scan;
    file_queue *files;
    const bound_filter *filter; /* may be NULL */
    const chunk_tap *tap;
    buffer_pool *pool;
    int64_t rows_to_skip, rows_to_plan;

    /* Where it is: at or after the head of the queue. */
    size_t position;
    queued_file *current; /* NULL until the file at `position` is open */
    int64_t next_choice;
} planner;

/* Sets `*out` to the next lane, or to NULL if the files that may be open now have no more. It is also NULL if the lane
 * needs indexes that are still on their way, unless `may_wait` and they are the first file's. A file with an error has
 * no lanes. False without memory. */
bool planner_next(planner *plan, bool may_wait, lane **out);
/* Announces the indexes that pruning will need in the files that were opened early. */
void planner_foresee_files(const planner *plan);
/* How many bytes the source of the next lane wants announced; 0 unless it fetches in the background. */
int64_t planner_read_ahead(const planner *plan);
/* Whether a limit may end the read before the lanes that it plans are delivered. */
bool planner_may_end_early(const planner *plan);

/* Moves on from a file that has left the queue. */
void planner_catch_up(planner *plan);

#endif
