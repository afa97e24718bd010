/* The parts of one object that are fetched or on their way, in memory or in a temporary file. The caller locks. */
#ifndef CREAK_REMOTE_BLOCKS_H
#define CREAK_REMOTE_BLOCKS_H

#include "network.h"

typedef struct block {
    request request;
    int64_t start, end;
    uint8_t *bytes;    /* NULL once they are on disk */
    int64_t last_read; /* by the set's clock; 0 before the first */
    int readers;       /* threads that use it without the lock, and so keep it where it is */
} block;

/* A zeroed one needs `target` and `version`, which it borrows. */
typedef struct block_set {
    resource *target;
    const version *version;
    block **items; /* ascending, without overlaps */
    size_t count, capacity;
    int64_t in_memory, on_disk, clock;
    int64_t left_on_disk; /* by blocks that are gone, where the file cannot have holes */
    bool has_file, cannot_write;
    int file; /* holds each block at its offset in the object, with holes between */
} block_set;

void blocks_clear(block_set *set);

/* The index of the first block that ends after `offset`, or the count. */
size_t blocks_index_after(const block_set *set, int64_t offset);
/* The block that holds `offset`, or NULL. */
block *blocks_find(const block_set *set, int64_t offset);
/* Requests bytes that no block holds. NULL without memory. */
block *blocks_add(block_set *set, int64_t start, int64_t end);
/* Cancels its request, if that is under way. */
void blocks_remove(block_set *set, size_t index);
/* Frees the memory of a block whose request has ended, by moving it to disk or else by removing it. */
void blocks_evict(block_set *set, size_t index);

/* Waits for `*length` bytes at `offset`, shortened to the block's end, and copies them. Needs no lock. */
creak_error *block_read(const block_set *set, block *from, int64_t offset, uint8_t *bytes, int64_t *length);

#endif
