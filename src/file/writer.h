/* What writers are known to get wrong: look-ups in writer_bugs.def by a footer's `created_by`. */
#ifndef CREAK_FILE_WRITER_H
#define CREAK_FILE_WRITER_H

#include "file/chunk.h"

/* How a bug shows in a file. A set of symptoms is these bits, or-ed. They are as narrow as the bugs are, because
 * whatever a bug explains is no longer treated as damage. */
enum {
    BUG_CHUNK_BOUNDS = 1 << 0,            /* a chunk's bounds exclude a value */
    BUG_PAGE_BOUNDS = 1 << 1,             /* so do those in a page header or the column index */
    BUG_CHUNK_BOUNDS_BESIDE_NAN = 1 << 2, /* as BUG_CHUNK_BOUNDS, but only in a chunk that holds a NaN */
    BUG_BOUNDS_OMIT_NAT = 1 << 3,         /* bounds exclude INT64_MIN, which is pandas' "not a time" */
    BUG_NAN_PAGE_MARKED_NULL = 1 << 4,    /* the column index calls a page that holds a NaN a null page */
    BUG_CHUNK_NULLS_TOO_MANY = 1 << 5,    /* null_count in a chunk's statistics */
    BUG_CHUNK_NULLS_TOO_FEW = 1 << 6,
    BUG_PAGE_NULLS_TOO_MANY = 1 << 7, /* null_count in a page header's statistics or the column index */
    BUG_PAGE_NULLS_TOO_FEW = 1 << 8,
    BUG_V2_NUM_NULLS = 1 << 9,     /* a version 2 page header's num_nulls is wrong */
    BUG_V2_NUM_ROWS = 1 << 10,     /* its num_rows is wrong */
    BUG_ROW_SPANS_PAGES = 1 << 11, /* a version 2 page, or a page in an offset index, starts inside a row */
    BUG_SECOND_DICTIONARY = 1 << 12,
    BUG_SHORT_CHUNK = 1 << 13,           /* total_compressed_size leaves out the dictionary page's header */
    BUG_TOTAL_ROWS = 1 << 14,            /* the footer's num_rows is not the sum over the row groups */
    BUG_OFFSET_INDEX = 1 << 15,          /* it does not describe the pages */
    BUG_FALSE_NULL_PAGE = 1 << 16,       /* the column index calls a page that has values a null page */
    BUG_PREFIX_FROM_LAST_PAGE = 1 << 17, /* the first value of a DELTA_BYTE_ARRAY page has a prefix */
    BUG_NO_REPETITION = 1 << 18,         /* a field of the schema has no repetition */
    BUG_PAGE_PADDING = 1 << 19,          /* bytes follow a page's values */
    BUG_WIDE_DELTAS = 1 << 20,           /* DELTA_BINARY_PACKED deltas are wider than their type */
    BUG_UNUSED_EXACT_BOUND = 1 << 21,    /* a bound is marked exact, and no row has it */
    BUG_V2_NULLS_UNSET = 1 << 22,        /* a version 2 page header's num_nulls is -1 */
    BUG_V2_LEVELS_IN_CLEAR = 1 << 23,    /* the levels of an encrypted version 2 page lie before its module */
    BUG_NULL_LIST_CONTINUES = 1 << 24, /* a null list's entry is followed by more of the same, as if it had elements */
    BUG_V2_NULLS_ZERO = 1 << 25,       /* a version 2 page header's num_nulls is 0, and there are nulls */
    BUG_LEVELS_TOO_HIGH = 1 << 26,     /* a page's levels do not decode */
};

typedef struct writer_bug {
    const char *name; /* stable, as creak_error_writer_bug gives it */
    int32_t writer;
    const char *since, *fixed_in; /* versions; empty for "from the start" and "not known to be fixed" */
    uint32_t symptoms;
    uint32_t columns; /* the traits that a column must all have to be affected */
    const char *what, *advice;
} writer_bug;

/* A bug with any of `symptoms` that the chunk's writer is known to have in such a column, or NULL. A `created_by`
 * without a version stands for every version. */
const writer_bug *chunk_writer_bug(const chunk *written, uint32_t symptoms);
/* The same for bugs that need no particular kind of column. */
const writer_bug *file_writer_bug(creak_bytes created_by, uint32_t symptoms);

/* What a writer does by right, and recovery may count on. */
typedef enum writer_habit {
    HABIT_ONE_PAGE_A_CHUNK, /* it has no setting for the size of a page, and closes one at 100 MB */
} writer_habit;

bool writer_has_habit(creak_bytes created_by, writer_habit habit);

/* What a claim describes. */
typedef enum claim_scope { CLAIM_ON_CHUNK, CLAIM_ON_PAGE } claim_scope;

/* The bug that explains a null_count of `claimed` where the levels have `found`, or NULL. */
const writer_bug *bug_behind_null_count(const chunk *written, claim_scope scope, int64_t claimed, int64_t found);
/* The bug that explains a version 2 header's wrong num_nulls of `claimed`, or NULL. */
const writer_bug *bug_behind_v2_nulls(const chunk *written, int32_t claimed);
/* The bug that explains bounds that exclude the stored value `excluded`, or NULL. `has_nan` if the values hold one. */
const writer_bug *bug_behind_bounds(const chunk *written, claim_scope scope, creak_bytes excluded, bool has_nan);

/* Consumes `error`, and gives one that names the writer and the bug, and has the bug's advice in place of the reason's.
 * If either is NULL, gives `error` as it is. */
creak_error *error_with_writer_bug(creak_error *error, const writer_bug *bug);

#endif
