/* What is to be read of one column chunk, and with what. All the parts of a column reader share one. */
#ifndef CREAK_READER_DECODE_PLAN_H
#define CREAK_READER_DECODE_PLAN_H

#include "base/ranges.h"
#include "file/page/budget.h"
#include "file/page/walker.h"
#include "file/page_index.h"
#include "format/encoding/values.h"
#include "reader/arrays/array.h"

/* A piece ends with the row that brings it to this size. */
#define FULL_PIECE_SIZE ((size_t)16 << 20)

typedef struct chunk_tap chunk_tap; /* see reader/judge/trial.h */

/* What the chunks of a row group have in common. */
typedef struct group_plan {
    const options *options;
    const kernels *kernels;
    buffer_pool *pool;
    const chunk_tap *tap; /* may be NULL */
    budget *budget;
    row_ranges wanted;
} group_plan;

typedef struct column_plan {
    const group_plan *group;
    chunk chunk;
    const creak_field *output; /* the leaf as it is delivered */
    page_locations locations;  /* to seek by; empty unless rows are skipped or pruned */
    /* A filter will drop some rows. So a piece of a leaf outside lists may hold the indices of dictionary pages, as
     * LAYOUT_DICTIONARY over entries of any layout, and chain_select looks up only those that are kept. */
    bool may_defer_lookup;
    struct pages_ahead *ahead; /* may be NULL */
} column_plan;

/* The layout in which a field is delivered. */
static inline array_layout layout_of(const creak_field *field, const options *with) {
    switch (field->type) {
    case CREAK_TYPE_NULL: return LAYOUT_NULL;
    case CREAK_TYPE_BOOLEAN: return LAYOUT_BITS;
    case CREAK_TYPE_STRING:
    case CREAK_TYPE_BINARY:
        return with->strings == CREAK_STRINGS_VIEW         ? LAYOUT_VIEWS
               : with->strings == CREAK_STRINGS_DICTIONARY ? LAYOUT_DICTIONARY
                                                           : LAYOUT_OFFSETS;
    case CREAK_TYPE_STRUCT:
    case CREAK_TYPE_VARIANT: return LAYOUT_STRUCT;
    case CREAK_TYPE_LIST:
    case CREAK_TYPE_MAP: return LAYOUT_LIST;
    default: return LAYOUT_FIXED;
    }
}

#endif
