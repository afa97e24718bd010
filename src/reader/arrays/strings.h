/* Strings gathered into Arrow's layout of offsets. */
#ifndef CREAK_READER_ARRAYS_STRINGS_H
#define CREAK_READER_ARRAYS_STRINGS_H

#include "reader/arrays/array.h"
#include "reader/arrays/growth.h"

/* Set `kernels` and `pool`, and zero the rest. */
typedef struct string_store {
    const kernels *kernels;
    buffer_pool *pool;
    growth offsets, data;
    size_t count, size; /* of strings, and of their bytes */
} string_store;

/* Makes room for `more` strings. The two functions that add strings need it. */
bool strings_reserve(string_store *store, size_t more, fault *problem);
/* Both fail with `row-too-large` when the offsets would overflow. No entry of `dictionary` is over `longest` bytes. */
bool strings_add(string_store *store, const value_block *strings, fault *problem);
bool strings_gather(string_store *store, const value_block *dictionary, size_t longest, const uint32_t *indices,
                    size_t count, fault *problem);

/* The end of each string; the one before the first is 0. */
static inline int32_t *strings_ends(const string_store *store) {
    return (int32_t *)store->offsets.buffer->data + 1;
}

/* Moves the first `count` strings into `out`, all but its length and validity, and empties the store. */
bool strings_finish(string_store *store, size_t count, array *out, fault *problem);
void strings_clear(string_store *store);

#endif
