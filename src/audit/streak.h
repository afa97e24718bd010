/* A writer's habit makes the same false claim of page after page. The third of such a streak stands for the rest. */
#ifndef CREAK_AUDIT_STREAK_H
#define CREAK_AUDIT_STREAK_H

#include "errors/error.h"

enum { STREAK_SHOWN = 3 };

/* A zeroed one is ready. */
typedef struct streak {
    int64_t length;
    creak_error *held;
} streak;

/* Consumes each page's finding in turn, which is NULL for a page without one and after the last page. Gives what is now
 * to be reported, or NULL. */
static inline creak_error *streak_next(streak *run, creak_error *found) {
    /* A known bug must not stand for what may be damage. */
    if (found && run->held && creak_error_writer_bug(found) != creak_error_writer_bug(run->held))
        return found;
    if (found && ++run->length < STREAK_SHOWN)
        return found;
    if (found) {
        error_keep_first(&run->held, found);
        return NULL;
    }
    creak_error *held = run->held;
    int64_t more = run->length - STREAK_SHOWN;
    *run = (streak){0};
    return more > 0
               ? error_with_more(held, "; likewise in %" PRId64 " page%s right after it", more, more == 1 ? "" : "s")
               : held;
}

#endif
