/* Limits the findings of consecutive pages. A writer's bug gives the same finding for page after page, so only the
 * first three are reported, and the third says how many more follow. */
#ifndef CREAK_VERIFY_REPEAT_LIMITER_H
#define CREAK_VERIFY_REPEAT_LIMITER_H

#include "errors/error.h"

enum { REPEATS_SHOWN = 3 };

/* A zeroed one is ready. */
typedef struct repeat_limiter {
    int64_t length;
    creak_error *held;
} repeat_limiter;

/* Consumes each page's finding in turn, which is NULL for a page without one and after the last page. Gives what is now
 * to be reported, or NULL. */
static inline creak_error *repeat_limiter_next(repeat_limiter *run, creak_error *found) {
    /* Possible damage must not be merged into a finding that a known bug explains. */
    if (found && run->held && creak_error_writer_bug(found) != creak_error_writer_bug(run->held))
        return found;
    if (found && ++run->length < REPEATS_SHOWN)
        return found;
    if (found) {
        error_keep_first(&run->held, found);
        return NULL;
    }
    creak_error *held = run->held;
    int64_t more = run->length - REPEATS_SHOWN;
    *run = (repeat_limiter){0};
    return more > 0
               ? error_with_more(held, "; likewise in %" PRId64 " page%s right after it", more, more == 1 ? "" : "s")
               : held;
}

#endif
