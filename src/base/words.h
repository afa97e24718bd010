/* Searching text eight bytes at a time. A test gives a word that is not zero if any byte of its argument matches. */
#ifndef CREAK_BASE_WORDS_H
#define CREAK_BASE_WORDS_H

#include "base/cursor.h"

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* `limit` is at most 128. */
static inline uint64_t bytes_below(uint64_t word, uint8_t limit) {
    return (word - EACH_BYTE(limit)) & ~word & EACH_BYTE(0x80);
}

static inline uint64_t bytes_equal_to(uint64_t word, uint8_t byte) {
    return bytes_below(word ^ EACH_BYTE(byte), 1);
}

static inline uint64_t bytes_outside_printable_ascii(uint64_t word) {
    return bytes_below(word, ' ') | ((word | (word + EACH_BYTE(1))) & EACH_BYTE(0x80));
}

typedef uint64_t word_test(uint64_t word, uint8_t argument);

/* Copies the bytes, and returns whether none of them matched. The last piece overlaps the one before it, so nothing
 * outside either range is touched. */
static inline __attribute__((always_inline)) bool copy_unless_any(char *to, creak_bytes from, word_test *test,
                                                                  uint8_t argument) {
    const uint8_t *data = from.data;
    size_t size = from.size;
    if (size >= 8) {
        uint64_t found = test(load_u64(data + size - 8), argument);
        for (size_t i = 0; i + 8 < size; i += 8) {
            found |= test(load_u64(data + i), argument);
            memcpy(to + i, data + i, 8);
        }
        memcpy(to + size - 8, data + size - 8, 8);
        return !found;
    }
    if (size >= 4) {
        memcpy(to, data, 4);
        memcpy(to + size - 4, data + size - 4, 4);
        return !test(load_u32(data) | (uint64_t)load_u32(data + size - 4) << 32, argument);
    }
    uint64_t word = EACH_BYTE(size ? data[0] : 0);
    for (size_t i = 0; i < size; i++) {
        to[i] = (char)data[i];
        word = word << 8 | data[i];
    }
    return !size || !test(word, argument);
}

#endif
