/* The batch cursor. */
#ifndef CREAK_EXPORT_ROWS_BATCHES_H
#define CREAK_EXPORT_ROWS_BATCHES_H

#include "export/rows/position.h"

#include <creak/batches.h>

/* Every field has an index. They are given breadth first, so the columns come first and siblings are neighbours. */
typedef struct indexed_field {
    const creak_field *field;
    const array *values; /* in the current batch */
    int32_t first_child;
} indexed_field;

struct creak_batches {
    position *at;
    cursor_state state;
    LIST(indexed_field) fields;
};

/* False once the cursor has an error. */
static inline bool batches_is_usable(const creak_batches *batches) {
    return batches && batches->at && !batches->at->store.error;
}

/* Whether it also stands on a batch. Keeps the misuse if not. */
static inline bool batches_is_ready(creak_batches *batches, const char *function) {
    return batches_is_usable(batches) && position_is_current(batches->at, batches->state, "batch", function);
}

#endif
