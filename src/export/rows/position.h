/* What the row and batch readers share: a reader with its current batch, and the checks on its use. */
#ifndef CREAK_EXPORT_ROWS_POSITION_H
#define CREAK_EXPORT_ROWS_POSITION_H

#include "export/variant/store.h"
#include "format/schema/find.h"
#include "reader/reader.h"

typedef enum cursor_state { STATE_BEFORE_FIRST, STATE_CURRENT, STATE_PAST_LAST, STATE_STALE } cursor_state;

typedef struct position {
    reader *read;           /* NULL if it did not open */
    creak_context *context; /* the scan's, which the reader keeps alive; NULL for none */
    batch current;
    field_finder names; /* over the reader's schema */
    value_store store;  /* its error is the handle's */
    char *only_file;    /* where the reader did not open: the name of the scan's file, if it has just one */
    int64_t unopened_files;
} position;

/* Where no memory was left for a handle, a constant one stands in whose position is NULL. The three functions that
 * give an error or a report accept that. */

/* `at` is zeroed. A failure is kept. */
void position_open(position *at, const creak_scan *scan);
/* False at the end and after a failure. */
bool position_next_batch(position *at);
const creak_error *position_error(const position *at);
/* Frees all, and returns the first error. */
creak_error *position_close(position *at);
/* `undelivered` rows of the current batch have not reached the caller. */
creak_report *position_report(const position *at, int64_t undelivered);

/* Each of these keeps the misuse that it finds. `unit` is what the cursor moves over. */
bool position_is_current(position *at, cursor_state state, const char *unit, const char *function);
bool position_has_index(position *at, const char *what, int64_t index, int64_t count);
bool position_has_type(position *at, const creak_field *field, uint32_t types, const char *function);
bool position_is_nested(position *at, const creak_field *field, const char *function);
bool position_has_value(position *at, const creak_field *field, const array *values, int64_t slot,
                        const char *function);
/* The index of a child of `group`, or CREAK_UNKNOWN. */
int32_t position_find(position *at, const creak_field *group, const char *name, const char *function);

#endif
