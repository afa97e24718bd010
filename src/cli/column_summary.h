/* `inspect --summary`: a line for each column of a file, which adds up its chunks. */
#ifndef CREAK_CLI_COLUMN_SUMMARY_H
#define CREAK_CLI_COLUMN_SUMMARY_H

#include "output.h"

#include <creak/inspect.h>

/* A zeroed one is empty. */
typedef struct column_summary {
    output totals; /* a column_total for each leaf, in the file's order */
    size_t next;   /* where the search for a chunk's column starts */
    bool has_chunks;
} column_summary;

/* Takes the schema of a file, and then each of its chunks. */
void column_summary_start(column_summary *summary, const creak_field *root);
void column_summary_add(column_summary *summary, const creak_inspection *chunk);
/* Prints the table while the schema is still valid, and leaves the summary empty. */
void column_summary_finish(column_summary *summary, output *out);

#endif
