/* A run of non-null values as the file stores them. */
#ifndef CREAK_FORMAT_ENCODING_BLOCK_H
#define CREAK_FORMAT_ENCODING_BLOCK_H

#include "base/buffer.h"

/* Values of a fixed width lie packed in `data`, not always aligned, and a BOOLEAN takes a byte. BYTE_ARRAY value i runs
 * from data[starts[i]] to data[starts[i + 1] - gap]. BUFFER_SLACK bytes past the last value may be read. */
typedef struct value_block {
    size_t count;
    const uint8_t *data;
    const uint32_t *starts;
    uint32_t gap;
    buffer *owner; /* of a BYTE_ARRAY's `data`; borrowed, and the bytes stay as they are for whoever retains it */
} value_block;

static inline creak_bytes block_string(const value_block *block, size_t index) {
    return (creak_bytes){block->data + block->starts[index],
                         block->starts[index + 1] - block->starts[index] - block->gap};
}

/* The sum of the lengths of a block of BYTE_ARRAY values. */
static inline size_t block_string_bytes(const value_block *block) {
    return block->starts[block->count] - block->starts[0] - block->count * block->gap;
}

#endif
