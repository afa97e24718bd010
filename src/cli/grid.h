/* Text in aligned columns. Rows are held back a block at a time, so memory is bounded. */
#ifndef CREAK_CLI_GRID_H
#define CREAK_CLI_GRID_H

#include "output.h"

typedef struct grid_column {
    const char *title;
    bool to_right;
    size_t width; /* the grid's own; it only grows */
} grid_column;

/* Set the first four or five members, and zero the rest. */
typedef struct grid {
    output *out;
    grid_column *columns;
    size_t column_count;
    const char *indent;
    size_t most_width;   /* of a line, which cells are cut and columns left out to keep; 0 for none */
    size_t left_out;     /* the last columns, which did not fit */
    output texts, cells; /* of the rows that are held back */
    size_t rows_size;    /* the part of `cells` that is whole rows */
    bool has_titles;     /* printed, for the present widths */
} grid;

/* Escapes the text. `colour` may be NULL. */
void grid_cell(grid *table, creak_bytes text, const char *colour);
/* After a cell for each column. False once the output has failed. */
bool grid_end_row(grid *table);
/* Prints the whole rows that are held back, and at least the titles; then frees all. */
void grid_finish(grid *table);

#endif
