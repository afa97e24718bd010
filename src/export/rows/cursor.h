/* The row cursor. */
#ifndef CREAK_EXPORT_ROWS_CURSOR_H
#define CREAK_EXPORT_ROWS_CURSOR_H

#include "export/rows/position.h"

#include <creak/rows.h>

/* Each column has at most one entered cursor, which lives until the reader is closed. So a caller's pointer is always
 * valid, and a cursor that is left behind is marked stale before its arrays go. */
struct creak_rows {
    position *at;
    const creak_field *group; /* its children are the columns */
    const array *columns;
    int64_t slot, end;
    cursor_state state;
    bool is_entered;
    bool awaits_next;                   /* a struct's cursor allows one call of `next`, which leaves it where it is */
    creak_rows **entered;               /* by column */
    creak_rows *first_live, *next_live; /* the list of those of `entered` that are not stale */
};

/* Whether the rows of a batch follow its first without a gap. */
bool cursor_knows_row_numbers(const creak_rows *rows);

/* Whether the cursor stands on a row. Like the next two, keeps the misuse if not. */
bool cursor_is_ready(creak_rows *rows, const char *function);
/* Whether it also has the column. */
bool cursor_has_column(creak_rows *rows, int32_t column, const char *function);
/* Whether the column also has one of `types`, and a value that is not null. */
bool cursor_has_value(creak_rows *rows, int32_t column, uint32_t types, const char *function);

#endif
