/* Building errors. None can be built without a place, and no builder returns NULL: without memory, the result is a
 * static `out-of-memory`. */
#ifndef CREAK_ERRORS_ERROR_H
#define CREAK_ERRORS_ERROR_H

#include "errors/fault.h"

#include <creak/error.h>

/* Unknown parts are NULL or CREAK_UNKNOWN. The strings are borrowed. */
typedef struct place {
    const char *file;
    int64_t row_group;
    const char *column;
    int64_t page;
    int64_t offset;
    int32_t leaf; /* the number of `column` in the file's schema, where two may have one path */
} place;

/* `file` may be NULL. */
static inline place place_of_file(const char *file) {
    return (place){file, CREAK_UNKNOWN, NULL, CREAK_UNKNOWN, CREAK_UNKNOWN, CREAK_UNKNOWN};
}

static inline place place_at(place where, int64_t offset) {
    where.offset = offset < 0 ? CREAK_UNKNOWN : offset;
    return where;
}

/* The text is a sentence without its full stop. It may hold any bytes, which are escaped. */
COLD PRINTF_LIKE(3) creak_error *error_at(place where, int32_t reason, const char *format, ...);
COLD creak_error *error_from_fault(place where, const fault *cause);
COLD creak_error *error_no_memory(const char *file);
/* That static error, which need not be freed. */
creak_error *error_static_no_memory(void);

#define ERROR_AT(where, reason, ...) error_at(where, CREAK_REASON_##reason, __VA_ARGS__)
#define MISUSE(reason, ...) ERROR_AT(place_of_file(NULL), reason, __VA_ARGS__)

/* Borrows the error's strings. */
place error_place(const creak_error *error);
/* Its text without the place and the hints, and not escaped. */
const char *error_detail(const creak_error *error);
/* As the tool spells it, for the JSON and the summaries that are read beside the tool. NULL without memory. */
char *error_message_with_flags(const creak_error *error);

/* Each of these consumes `error`, and returns one that differs in one respect. */
creak_error *error_moved_to(creak_error *error, place where);
/* Adds to the text, which `format` continues with its own punctuation. */
PRINTF_LIKE(2) creak_error *error_with_more(creak_error *error, const char *format, ...);
/* Names an option that helps, as the tool's flag without its dashes. `format` goes on from the option, as in
 * ("union", "reads the columns of all files"). No text spells an option, since each caller has a spelling of its own.
 */
PRINTF_LIKE(3) creak_error *error_with_hint(creak_error *error, const char *option, const char *format, ...);
/* A hint that also has a value for the option, with which its effect then starts. */
creak_error *error_with_proposal(creak_error *error, const char *option, const char *value, const char *effect);
creak_error *error_with_flip(creak_error *error, int64_t offset, int32_t bit);
creak_error *error_with_row(creak_error *error, int64_t row);
/* With CREAK_UNKNOWN for `rows`, the error has no lost rows. */
creak_error *error_with_lost_rows(creak_error *error, int64_t first_row, int64_t rows);
/* A writer's bug that explains the error, and what to do about it. Both strings are static. */
creak_error *error_with_cause(creak_error *error, const char *writer_bug, const char *advice);
creak_error *error_with_identities(creak_error *error, const char *expected, const char *found);

/* Keeps the first error of a handle, and frees later ones. `error` may be NULL. */
void error_keep_first(creak_error **kept, creak_error *error);

/* For damage that can be done without: frees the error and gives NULL, unless it is CREAK_IO. */
static inline creak_error *error_only_io(creak_error *error) {
    if (creak_error_is(error, CREAK_IO))
        return error;
    creak_error_free(error);
    return NULL;
}

/* Whether two errors tell of one fault, which was met twice. */
static inline bool errors_share_cause(const creak_error *a, const creak_error *b) {
    place left = error_place(a), right = error_place(b);
    return creak_error_reason(a) == creak_error_reason(b) && left.offset != CREAK_UNKNOWN &&
           left.offset == right.offset && left.row_group == right.row_group && left.leaf == right.leaf &&
           left.page == right.page;
}

/* Whether salvage may go on past it. */
static inline bool error_is_loss(const creak_error *error) {
    int32_t reason = creak_error_reason(error);
    return reason != CREAK_REASON_OUT_OF_MEMORY && reason != CREAK_REASON_INTERRUPTED &&
           !creak_error_is(error, CREAK_CALLER_MISUSE);
}

#endif
