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
    const queued_file *current; /* NULL until the file at `position` is open */
    int64_t next_choice;
} planner;

/* Sets `*out` to the next lane, or to NULL if the files that may be open now have no more. A file with an error has no
 * lanes. False without memory. */
bool planner_next(planner *plan, lane **out);

/* Moves on from a file that has left the queue. */
void planner_catch_up(planner *plan);

#endif
