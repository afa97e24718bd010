#include "base/zeros.h"

bool next_zeroed_sector(creak_bytes bytes, int64_t offset, zero_run *run) {
    size_t at = run->start + run->size;
    at += (0 - ((uint64_t)offset + at)) % SECTOR_SIZE;
    while (at + SECTOR_SIZE <= bytes.size && !is_all_zeros((creak_bytes){bytes.data + at, SECTOR_SIZE}))
        at += SECTOR_SIZE;
    size_t end = at + SECTOR_SIZE;
    if (end > bytes.size)
        return false;
    while (at > 0 && bytes.data[at - 1] == 0)
        at--;
    while (end < bytes.size && bytes.data[end] == 0)
        end++;
    *run = (zero_run){at, end - at};
    return true;
}

zero_run longest_zero_run(creak_bytes bytes) {
    zero_run longest = {0};
    size_t start = 0;
    for (size_t i = 0; i < bytes.size; i++) {
        if (bytes.data[i])
            start = i + 1;
        else if (i + 1 - start > longest.size)
            longest = (zero_run){start, i + 1 - start};
    }
    return longest;
}
