/* Buffers that are appended to, and then handed to an array. */
#ifndef CREAK_READER_ARRAYS_GROWTH_H
#define CREAK_READER_ARRAYS_GROWTH_H

#include "base/buffer.h"
#include "errors/fault.h"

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

#endif
