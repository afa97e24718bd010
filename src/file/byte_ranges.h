/* Parts of a file that are announced to its source together. */
#ifndef CREAK_FILE_BYTE_RANGES_H
#define CREAK_FILE_BYTE_RANGES_H

#include "file/file.h"

typedef struct byte_range {
    int64_t start, size;
} byte_range;

/* A zeroed one is empty. */
typedef struct byte_ranges {
    LIST(byte_range) list;
    int64_t bytes;
    size_t arrived; /* the first this many are known to have */
} byte_ranges;

/* These are only hints, so one that is empty, lies outside the file or finds no memory is left out. */
void byte_ranges_add(byte_ranges *ranges, const creak_file *file, int64_t start, int64_t size);
/* Sorts them first. */
void byte_ranges_announce(byte_ranges *ranges, const creak_file *file);
bool byte_ranges_have_arrived(byte_ranges *ranges, const creak_file *file);
/* Ends their announcement, and leaves the list empty. */
void byte_ranges_release(byte_ranges *ranges, const creak_file *file);

#endif
