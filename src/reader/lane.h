/* A lane is one row group on its way to the caller, with a track for each leaf that is read. */
#ifndef CREAK_READER_LANE_H
#define CREAK_READER_LANE_H

#include "reader/assembly.h"
#include "reader/column.h"
#include "reader/file_queue.h"

typedef struct queued_piece {
    piece piece;
    struct queued_piece *next;
} queued_piece;

typedef struct track {
    column_plan plan;
    creak_error *refusal; /* under salvage, why the chunk cannot be read at all */
    /* In a lane with a selector: the filter reads it, and a delivered column does. */
    bool is_operand, is_delivered;

    /* The schedule's, under the context's lock; `column` is the running task's. */
    column *column;
    const struct selection *selection; /* the next that it has to follow, if the selector has made one */
    queued_piece *first, *last;
    int32_t queued;
    bool is_opened, is_running, is_finished, is_listed;
    struct track *next_ready, *next_large;

    /* The delivering thread's. */
    piece current;
    bool has_begun, is_flawed; /* the second: some page of it was lost or passed over */
} track;

typedef struct lane {
    buffer *storage; /* in which it lies; pooled, since a wide table's lane takes megabytes */
    const queued_file *file;
    int64_t row_group;
    int64_t first_row, rows; /* of the whole row group */
    int64_t pruned_rows;
    creak_error *error; /* met while planning, and parked until the lane's turn */
    bool is_serial;     /* not worth waking the workers for, or near its memory limit */
    bool is_small;
    int64_t most_memory; /* that its tracks can need */
    byte_ranges announced;
    group_plan plan;
    budget budget;
    struct selector *selector; /* NULL if every wanted row of every track is decoded */

    /* The schedule's. */
    struct lane *next;
    track *first_ready, *last_ready;
    track *first_large;   /* those whose pages may be loaded ahead */
    queued_piece *spares; /* empty; to free what a worker allocated would contend for its allocator's lock */
    size_t queued_bytes;
    int32_t running;
    bool is_admitted, is_cancelled; /* the first: its memory is reserved */

    size_t track_count; /* those of the file's binding, or 0 if no row is to be read */
    track tracks[];
} lane;

/* The lane is in no schedule. Accepts NULL. */
void lane_free(lane *this_lane);

/* For the rows from `row` of the row group on. */
assembly lane_assembly(const lane *in, const projection *wanted, const array *const *chains, int64_t row);

static inline int64_t piece_end(const piece *decoded) {
    return decoded->first_row + decoded->rows;
}

static inline void piece_clear(piece *this_piece) {
    array_clear(&this_piece->chain);
    creak_error_free(this_piece->error);
    creak_error_free(this_piece->warning);
    this_piece->error = this_piece->warning = NULL;
}

#endif
