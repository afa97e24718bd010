/* Strings gathered into Arrow's layout of offsets. */
#ifndef CREAK_READER_ARRAYS_STRINGS_H
#define CREAK_READER_ARRAYS_STRINGS_H

#include "base/buffer.h"
#include "errors/fault.h"
#include "reader/arrays/array.h"

/* A buffer that is appended to, and then handed to an array. */
typedef struct growth {
    buffer *buffer;
    size_t likely_size; /* that of the piece before, so that most pieces allocate once */
} growth;

/* Makes room for `size` bytes, and keeps the first `keep`. */
static inline bool growth_reserve(growth *this_growth, buffer_pool *pool, size_t keep, size_t size, fault *problem) {
    if (this_growth->buffer && this_growth->buffer->capacity >= size)
        return true;
    return buffer_reserve(pool, &this_growth->buffer, keep, MAX(size, this_growth->likely_size)) ||
           FAIL_NO_MEMORY(problem);
}

/* Hands over the first `size` bytes, for which there is room. */
static inline region growth_take(growth *this_growth, size_t size) {
    region taken = {this_growth->buffer->data, size, this_growth->buffer};
    *this_growth = (growth){.likely_size = MIN(size + size / 16, (size_t)18 << 20)};
    return taken;
}

static inline void growth_clear(growth *this_growth) {
    buffer_release(this_growth->buffer);
    this_growth->buffer = NULL;
}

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

/* For a dictionary that a piece made for itself, since pandas refuses repeated entries. Keeps the first of equal
 * strings, and points `indices` at those. Each index names a string, if there is any. */
bool strings_keep_distinct(string_store *store, uint32_t *indices, size_t count, fault *problem);

#endif
