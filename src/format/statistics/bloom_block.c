#include "format/statistics/bloom_block.h"

#include "base/hash.h"

static const uint32_t salts[] = {0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d,
                                 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31};

uint64_t bloom_hash(creak_bytes value) {
    return hash_bytes(value, 0);
}

static uint32_t bit_in_word(uint64_t hash, size_t word) {
    return ((uint32_t)hash * salts[word]) >> 27;
}

bool bloom_block_may_hold(const uint8_t *block, uint64_t hash) {
    uint32_t all = 1;
    for (size_t i = 0; i < COUNT_OF(salts); i++)
        all &= load_u32(block + 4 * i) >> bit_in_word(hash, i);
    return all;
}

void bloom_block_add(uint8_t *block, uint64_t hash) {
    for (size_t i = 0; i < COUNT_OF(salts); i++) {
        uint32_t word = load_u32(block + 4 * i) | 1U << bit_in_word(hash, i);
        memcpy(block + 4 * i, &word, sizeof word);
    }
}
