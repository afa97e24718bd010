#ifndef CREAK_BASE_PREFETCH_H
#define CREAK_BASE_PREFETCH_H

#include <stdint.h>

/* Far enough to cover a trip to memory, where other programs have taken the shared cache. */
enum { PREFETCH_DISTANCE = 4096 };

/* Pages and batches outgrow the core's cache, so a loop that walks one asks early for what comes next. That may lie
 * past the buffer, where a prefetch is harmless but pointer arithmetic is undefined. */
static inline void prefetch_after(const void *at) {
    __builtin_prefetch((const void *)((uintptr_t)at + PREFETCH_DISTANCE)); // NOLINT(performance-no-int-to-ptr)
}

/* For many places at once. They are fetched to the second level, which can wait for more misses than the first. */
static inline void prefetch_scattered(const void *at) {
    __builtin_prefetch(at, 0, 2);
}

#endif
