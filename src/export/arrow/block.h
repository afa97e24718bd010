/* One allocation holds all nodes of an exported tree. A consumer may move a child out and keep it alone, so each node
 * holds a reference to the block. */
#ifndef CREAK_EXPORT_ARROW_BLOCK_H
#define CREAK_EXPORT_ARROW_BLOCK_H

#include "base/buffer.h"

typedef struct export_block {
    buffer *owner;
    size_t used;
} export_block;

/* What a part of that size takes of a block. */
static inline size_t block_room(size_t size) {
    return (size + sizeof(int64_t) - 1) / sizeof(int64_t) * sizeof(int64_t);
}

/* The block was made large enough. */
static inline void *block_take(export_block *block, size_t size) {
    uint8_t *part = block->owner->data + block->used;
    block->used += block_room(size);
    return part;
}

#endif
