/* The items of an inspection, as text. */
#ifndef CREAK_CLI_OUTLINE_H
#define CREAK_CLI_OUTLINE_H

#include "column_summary.h"
#include "grid.h"

#include <creak/inspect.h>

enum { MOST_OUTLINE_COLUMNS = 12 };

/* Set the first four members, and zero the rest. */
typedef struct outline {
    output *out, *messages;
    bool pages, summarizes;
    bool has_begun;
    int32_t listed; /* the kind of item that the table lists, or 0 if there is none */
    grid table;
    grid_column columns[MOST_OUTLINE_COLUMNS];
    column_summary summary;
} outline;

void outline_item(outline *page, const creak_inspection *inspection, int32_t kind);
/* Prints what is held back, and then the messages that belong to it. */
void outline_finish(outline *page);

#endif
