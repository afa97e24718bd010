/* Bytes that do not fit in memory, in temporary files that have no name. */
#ifndef CREAK_REMOTE_SPOOL_H
#define CREAK_REMOTE_SPOOL_H

#include "common.h"

/* Each gives -1 or false and sets errno on failure. The file is in TMPDIR. */
int temporary_file_open(void);
bool temporary_file_write(int descriptor, int64_t offset, const uint8_t *bytes, size_t size);
creak_error *temporary_file_read(int descriptor, int64_t offset, uint8_t *bytes, size_t size);

/* A body as it arrives: in memory up to `max_memory`, and past that on disk. A zeroed one with its limits is empty.
 * Once it is filled, several threads may read it. */
typedef struct spool {
    size_t max_memory, max_disk;
    size_t size;
    uint8_t *memory; /* NULL once it is on disk */
    size_t capacity;
    bool on_disk;
    int descriptor;
} spool;

/* `limit-exceeded` if a body of that size would not fit. */
creak_error *spool_check_size(const spool *into, size_t size);
creak_error *spool_append(spool *into, const uint8_t *bytes, size_t size);
/* The range lies inside the spool. */
creak_error *spool_read(const spool *from, size_t offset, uint8_t *bytes, size_t size);
/* Leaves it empty, with the same limits. */
void spool_clear(spool *full);

#endif
