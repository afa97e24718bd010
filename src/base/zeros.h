/* Runs of zeros, which is what a lost block or an unfinished write leaves behind. */
#ifndef CREAK_BASE_ZEROS_H
#define CREAK_BASE_ZEROS_H

#include <creak/base.h>
#include <string.h>

typedef struct zero_run {
    size_t start, size;
} zero_run;

enum { SECTOR_SIZE = 512 }; /* the least that a disk loses at a time */

static inline bool is_all_zeros(creak_bytes bytes) {
    return bytes.size == 0 || (bytes.data[0] == 0 && memcmp(bytes.data, bytes.data + 1, bytes.size - 1) == 0);
}

/* Moves `run`, which starts zeroed, to the next one that covers a whole sector of a file in which `bytes` lie at
 * `offset`. False if there is none. As a rule it looks at one byte of each sector. */
bool next_zeroed_sector(creak_bytes bytes, int64_t offset, zero_run *run);

/* The first of the longest. */
zero_run longest_zero_run(creak_bytes bytes);

#endif
