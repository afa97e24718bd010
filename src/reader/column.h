/* Reads one column chunk as a series of pieces. */
#ifndef CREAK_READER_COLUMN_H
#define CREAK_READER_COLUMN_H

#include "file/page/body.h"
#include "reader/decode/plan.h"

/* Consecutive rows of a row group, either decoded or lost. Pieces come in order, and cover every wanted row. Decoded
 * ones end where the batches of each wanted range do, and sooner if they grow large. Any piece may have no rows. */
typedef struct piece {
    int64_t first_row, rows;
    array chain; /* see chain_builder.h; of LAYOUT_NULL where an audit has no use for the values */
    size_t size; /* of the chain in bytes, roughly */
    bool is_lost;
    bool is_last;
    unsigned caveats;       /* see convert.h */
    bool has_doubt;         /* of a lost piece: some rows decoded, but their page touches the damage */
    creak_error *error;     /* of a lost piece */
    creak_error *warning;   /* the first of its pages' */
    page_coverage coverage; /* of the pages that were met since the piece before */
} piece;

typedef struct column column;

/* The plan's chunk has passed chunk_check, and the plan outlives the column. NULL without memory. */
column *column_new(const column_plan *plan);
void column_free(column *reading);

/* Not to be called after the last piece. Without salvage, the first lost piece is the last. */
void column_next(column *reading, codec_workspace *workspace, piece *out);
/* The same with a chain of only the `kept` rows, which count from `base`. It ends with the last of them, or sooner if
 * it grows large, and then the next call gives the rest. With none kept, the chunk is ended. Not for salvage. */
void column_next_kept(column *reading, codec_workspace *workspace, int64_t base, const row_ranges *kept, piece *out);

#endif
