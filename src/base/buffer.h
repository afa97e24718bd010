/* Counted, 64-byte aligned buffers, and the pool that recycles them to spare page faults. */
#ifndef CREAK_BASE_BUFFER_H
#define CREAK_BASE_BUFFER_H

#include "base/count.h"

#include <creak/memory.h>

/* Past its capacity a buffer has this many more bytes, which kernels may read and write. */
#define BUFFER_SLACK 64

typedef struct buffer_pool buffer_pool;

/* Written only while it has one reference. It keeps its pool alive, and may be released on any thread. */
typedef struct buffer {
    reference_count references;
    uint8_t *data;
    size_t capacity;
    buffer_pool *pool;
    struct arena *home; /* may be NULL */
    struct buffer *next_idle;
} buffer;

/* Under a limit on memory that is lower than this, a few megabytes for each thread matter. */
#define ROOMY_LIMIT ((int64_t)1 << 30)

/* NULL without memory. The second keeps idle buffers only while those and the ones that are out stay within `limit`. */
buffer_pool *buffer_pool_new(void);
buffer_pool *buffer_pool_within(size_t limit, creak_allocator allocator);
void buffer_pool_free_idle(buffer_pool *pool);
/* Gives up the owner's reference. Buffers that come back later are freed. */
void buffer_pool_close(buffer_pool *pool);

/* At least `size` bytes, not zeroed. `pool` may be NULL. NULL without memory. */
buffer *buffer_new(buffer_pool *pool, size_t size);
/* Both accept NULL. */
buffer *buffer_retain(buffer *shared);
void buffer_release(buffer *shared);

/* Makes `*slot`, which may be NULL, an unshared buffer of at least `size` bytes that starts with its old first `keep`.
 * False without memory, and then `*slot` is unchanged. */
bool buffer_reserve(buffer_pool *pool, buffer **slot, size_t keep, size_t size);

/* Bytes inside a buffer. Whether a region holds a reference to its owner is said where it is used. */
typedef struct region {
    uint8_t *data;
    size_t size;
    buffer *owner;
} region;

static inline creak_bytes region_bytes(region part) {
    return (creak_bytes){part.data, part.size};
}

#endif
