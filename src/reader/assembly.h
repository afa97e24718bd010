/* Joins the chains of leaves into the arrays of whole columns, without a copy, and adds the values that no chunk
 * stores. */
#ifndef CREAK_READER_ASSEMBLY_H
#define CREAK_READER_ASSEMBLY_H

#include "reader/binding.h"

typedef struct assembly {
    const projection *projection;
    const file_binding *binding;
    const array *const *chains; /* for each track, all of the same rows */
    buffer_pool *pool;
    place where;       /* the file and row group */
    int64_t first_row; /* in the file */
    /* Unless it is NULL, the chains hold only these rows from `first_row` on. They count from row `kept_base`. */
    const row_ranges *kept;
    int64_t kept_base;
} assembly;

/* `root` is one of the projection's two. Leaves under one group each describe it, and are compared: fails with
 * `nesting-mismatch`, `map-key-null` or, for a value that does not widen, `column-differs`, and then leaves `out`
 * empty. */
creak_error *assemble(const assembly *parts, const creak_field *root, int64_t rows, array *out);

#endif
