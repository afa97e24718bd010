/* The arithmetic of a split block Bloom filter: a value's hash chooses one block, and one bit in each of its words. */
#ifndef CREAK_FORMAT_STATISTICS_BLOOM_BLOCK_H
#define CREAK_FORMAT_STATISTICS_BLOOM_BLOCK_H

#include <creak/base.h>

enum { BLOOM_BLOCK_SIZE = 32 };

/* Of a stored value, as bounds.h has them. */
uint64_t bloom_hash(creak_bytes value);

static inline int64_t bloom_block_of(uint64_t hash, int64_t blocks) {
    return (int64_t)(((hash >> 32) * (uint64_t)blocks) >> 32);
}

bool bloom_block_may_hold(const uint8_t *block, uint64_t hash);
void bloom_block_add(uint8_t *block, uint64_t hash);

#endif
