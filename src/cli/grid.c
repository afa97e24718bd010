#include "grid.h"

/* A cell over WIDEST pushes the rest of its own row aside, rather than widen every row. */
enum { WIDEST = 60, BLOCK_BYTES = 256 * 1024, GAP = 2, NARROWEST = 10 };

typedef struct cell {
    size_t start, size, width;
    const char *colour;
} cell;

void grid_cell(grid *table, creak_bytes text, const char *colour) {
    cell added = {.start = table->texts.size, .colour = colour};
    output_escaped(&table->texts, text);
    added.size = table->texts.size - added.start;
    if (added.size)
        added.width = display_width((creak_bytes){(const uint8_t *)table->texts.data + added.start, added.size});
    output_bytes(&table->cells, &added, sizeof added);
}

static void widen(grid *table, const cell *cells, size_t count) {
    for (size_t i = 0; i < count; i++) {
        grid_column *column = &table->columns[i % table->column_count];
        size_t width = cells[i].width < WIDEST ? cells[i].width : WIDEST;
        if (width > column->width) {
            column->width = width;
            table->has_titles = false;
        }
    }
}

/* Numbers are never cut, since part of one reads as another. */
static size_t width_within(const grid_column *column, size_t most) {
    return column->to_right || column->width < most ? column->width : most;
}

static size_t line_width(const grid *table, size_t count, size_t most) {
    size_t width = 0;
    for (size_t i = 0; i < count; i++)
        width += width_within(&table->columns[i], most) + (i ? GAP : 0);
    return width;
}

/* Keeps as many columns as fit at their narrowest, and then narrows only the widest. */
static size_t fit_columns(grid *table) {
    size_t count = 1, most = WIDEST;
    while (count < table->column_count && line_width(table, count + 1, NARROWEST) <= table->most_width)
        count++;
    while (most > NARROWEST && line_width(table, count, most) > table->most_width)
        most--;
    table->left_out = table->column_count - count;
    return most;
}

/* Spaces are owed until text follows them, so that no line ends in any. */
static void print_row(const grid *table, const cell *row, size_t most) {
    output *out = table->out;
    size_t owed = 0;
    output_text(out, table->indent);
    for (size_t i = 0; i < table->column_count - table->left_out; i++) {
        const grid_column *column = &table->columns[i];
        size_t width = width_within(column, most), spare = width > row[i].width ? width - row[i].width : 0;
        owed += column->to_right ? spare : 0;
        if (row[i].size) {
            creak_bytes text = {(const uint8_t *)table->texts.data + row[i].start, row[i].size};
            output_repeat(out, " ", owed);
            owed = 0;
            if (row[i].colour)
                output_colour(out, row[i].colour);
            if (table->most_width && !column->to_right && row[i].width > width)
                output_shortened(out, text, width);
            else
                output_bytes(out, text.data, text.size);
            if (row[i].colour)
                output_colour(out, PLAIN);
        }
        owed += GAP + (column->to_right ? 0 : spare);
    }
    output_text(out, "\n");
}

static void print_titles(grid *table, const cell *titles, size_t most) {
    print_row(table, titles, most);
    output_text(table->out, table->indent);
    for (size_t i = 0; i < table->column_count - table->left_out; i++) {
        output_repeat(table->out, " ", i ? GAP : 0);
        output_repeat(table->out, "-", width_within(&table->columns[i], most));
    }
    output_text(table->out, "\n");
    table->has_titles = true;
}

/* The titles are printed again whenever a column has grown. */
static void print_block(grid *table) {
    size_t count = table->rows_size / sizeof(cell);
    table->cells.size = table->rows_size;
    for (size_t i = 0; i < table->column_count; i++)
        grid_cell(table, bytes_of(table->columns[i].title), BOLD);
    output_fail(table->out, table->texts.failure ? table->texts.failure : table->cells.failure);
    if (table->out->failure || table->column_count == 0)
        return;
    const cell *cells = (const cell *)table->cells.data;
    widen(table, cells, count + table->column_count);
    size_t most = table->most_width ? fit_columns(table) : WIDEST;
    if (!table->has_titles)
        print_titles(table, cells + count, most);
    for (size_t i = 0; i < count; i += table->column_count)
        print_row(table, cells + i, most);
    table->texts.size = table->cells.size = table->rows_size = 0;
}

bool grid_end_row(grid *table) {
    table->rows_size = table->cells.size;
    if (table->texts.size + table->cells.size >= BLOCK_BYTES)
        print_block(table);
    return output_drain(table->out);
}

void grid_finish(grid *table) {
    print_block(table);
    output_clear(&table->texts);
    output_clear(&table->cells);
}
