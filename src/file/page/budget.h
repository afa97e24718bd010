/* The memory limit of one row group, shared by the threads that read it. */
#ifndef CREAK_FILE_PAGE_BUDGET_H
#define CREAK_FILE_PAGE_BUDGET_H

#include "errors/fault.h"

#include <creak/scan.h>
#include <stdatomic.h>

/* `used` is a sum of high-water marks, so it does not depend on which columns happen to be busy together. */
typedef struct budget {
    atomic_llong used;
    int64_t limit;
} budget;

/* Raises `*mark`, the most that one use has needed, to `wanted`. Fails with `limit-exceeded`. */
static inline bool budget_raise(budget *memory, size_t *mark, size_t wanted, fault *problem) {
    if (wanted <= *mark)
        return true;
    int64_t more = (int64_t)(wanted - *mark);
    int64_t total = atomic_fetch_add_explicit(&memory->used, more, memory_order_relaxed) + more;
    if (total > memory->limit) {
        atomic_fetch_sub_explicit(&memory->used, more, memory_order_relaxed);
        return FAIL_LIMIT(problem, "The memory that the row group needs", total, memory->limit, CREAK_MAX_MEMORY_BYTES);
    }
    *mark = wanted;
    return true;
}

/* The most that `*mark` could be raised to. */
static inline size_t budget_room(budget *memory, size_t mark) {
    int64_t room = memory->limit - atomic_load_explicit(&memory->used, memory_order_relaxed);
    return mark + (size_t)MAX(room, 0);
}

#endif
