/* Where one file has the values of each leaf that a read needs. */
#ifndef CREAK_READER_BINDING_H
#define CREAK_READER_BINDING_H

#include "reader/projection.h"

typedef enum binding_kind {
    BOUND_TO_NULLS,
    BOUND_TO_CHUNK,
    BOUND_TO_NARROWER_CHUNK, /* whose values are widened */
    BOUND_TO_CONSTANT,
    BOUND_TO_ROW_NUMBER,
} binding_kind;

/* The first `links` fields from the column down to the leaf come from the chain of `track`; see leaf_match. */
typedef struct leaf_binding {
    binding_kind kind;
    int32_t links, track;
    int32_t added; /* for a constant, its index among the scan's added columns */
} leaf_binding;

/* A leaf of the file whose chunks are read. */
typedef struct track_binding {
    int32_t leaf;
    creak_field output; /* as it is decoded */
} track_binding;

typedef struct file_binding {
    leaf_binding *leaves;  /* for each leaf of the scan's schema */
    track_binding *tracks; /* in the order of the scan's schema */
    size_t track_count;
    LIST(text) constants;        /* for each added column */
    filter_binding filter;       /* empty without a filter */
    int64_t max_batch_rows;      /* bounds the memory of the values that no chunk stores */
    const creak_field *left_out; /* a field that only the file has, in a group that is delivered whole */
} file_binding;

/* Borrows from both arguments. `out` is to be cleared after a failure too. */
creak_error *file_bind(const projection *wanted, const creak_file *file, file_binding *out);
void file_binding_clear(file_binding *binding);

/* The values of a field that no chunk stores, from row `first_row` of the file. False without memory. */
bool binding_make_values(const file_binding *binding, const creak_field *field, const options *with, int64_t first_row,
                         int64_t length, buffer_pool *pool, array *out);

#endif
