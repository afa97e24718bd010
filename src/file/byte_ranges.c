#include "file/byte_ranges.h"

#include <stdlib.h>

void byte_ranges_add(byte_ranges *ranges, const creak_file *file, int64_t start, int64_t size) {
    byte_range added = {start, size};
    if (size > 0 && range_within(start, size, 0, file->input.size) && LIST_PUSH(&ranges->list, added))
        ranges->bytes += MIN(size, INT64_MAX / 65536 - ranges->bytes); /* so that sums over many cannot overflow */
}

static int compare_starts(const void *a, const void *b) {
    int64_t left = ((const byte_range *)a)->start, right = ((const byte_range *)b)->start;
    return COMPARE(left, right);
}

void byte_ranges_announce(byte_ranges *ranges, const creak_file *file) {
    if (ranges->list.count)
        qsort(ranges->list.items, ranges->list.count, sizeof *ranges->list.items, compare_starts);
    for (size_t i = 0; i < ranges->list.count; i++)
        input_will_read(&file->input, ranges->list.items[i].start, ranges->list.items[i].size);
}

bool byte_ranges_have_arrived(byte_ranges *ranges, const creak_file *file) {
    for (; ranges->arrived < ranges->list.count; ranges->arrived++) {
        byte_range next = ranges->list.items[ranges->arrived];
        if (!input_has_arrived(&file->input, next.start, next.size))
            return false;
    }
    return true;
}

void byte_ranges_release(byte_ranges *ranges, const creak_file *file) {
    for (size_t i = 0; i < ranges->list.count; i++)
        input_done_reading(&file->input, ranges->list.items[i].start, ranges->list.items[i].size);
    free(ranges->list.items);
    *ranges = (byte_ranges){0};
}
