/* Rows for people: a table with every value whole, one that fits the terminal, or a record at a time. */
#include "findings.h"
#include "format.h"
#include "grid.h"

#include <inttypes.h>
#include <stdlib.h>

enum { WIDEST_NAME = 40 };

static bool is_number(const creak_field *column) {
    return creak_field_type(column) >= CREAK_TYPE_INT8 && creak_field_type(column) <= CREAK_TYPE_DECIMAL;
}

static bool add_row(grid *table, creak_rows *rows) {
    for (int32_t i = 0; (size_t)i < table->column_count; i++) {
        if (creak_rows_is_null(rows, i))
            grid_cell(table, bytes_of("null"), FAINT);
        else
            grid_cell(table, creak_rows_text(rows, i), NULL);
    }
    return !creak_rows_error(rows) && grid_end_row(table);
}

static creak_error *print_grid(session *run, creak_rows *rows) {
    const creak_field *schema = creak_rows_schema(rows), *column;
    grid table = {.out = &run->out, .column_count = (size_t)creak_field_child_count(schema), .indent = ""};
    table.most_width = has_flag(run, FLAG_FIT) ? output_width(&run->out) : 0;
    table.columns = calloc(table.column_count + 1, sizeof *table.columns);
    if (!table.columns)
        return no_memory();
    for (int32_t i = 0; (column = creak_field_child(schema, i)); i++)
        table.columns[i] = (grid_column){.title = creak_field_name(column), .to_right = is_number(column)};
    while (creak_rows_next(rows) && add_row(&table, rows))
        continue;
    grid_finish(&table);
    free(table.columns);
    if (table.left_out) {
        start_note(&run->messages);
        output_count(&run->messages, (int64_t)table.left_out, "column");
        output_text(&run->messages, " did not fit; see --columns and --vertical.\n");
    }
    return NULL;
}

/* Returns the columns that the name took. */
static size_t print_name(output *out, const creak_field *column) {
    size_t start = out->size;
    output_shortened(out, bytes_of(creak_field_name(column)), WIDEST_NAME);
    return out->size > start ? display_width((creak_bytes){(uint8_t *)out->data + start, out->size - start}) : 0;
}

static size_t widest_name(const creak_field *schema) {
    output scratch = {0};
    size_t widest = 0;
    for (int32_t i = 0; i < creak_field_child_count(schema); i++, scratch.size = 0) {
        size_t width = print_name(&scratch, creak_field_child(schema, i));
        widest = width > widest ? width : widest;
    }
    output_clear(&scratch);
    return widest;
}

static void print_record(output *out, creak_rows *rows, size_t name_width, size_t value_width) {
    const creak_field *column;
    for (int32_t i = 0; (column = creak_field_child(creak_rows_schema(rows), i)); i++) {
        size_t used = print_name(out, column);
        output_repeat(out, " ", (name_width > used ? name_width - used : 0) + 2);
        if (creak_rows_is_null(rows, i))
            output_coloured(out, FAINT, "null");
        else
            output_shortened(out, creak_rows_text(rows, i), value_width);
        output_text(out, "\n");
    }
}

static void print_records(session *run, creak_rows *rows) {
    output *out = &run->out;
    size_t names = widest_name(creak_rows_schema(rows)), line = output_width(out);
    size_t values = !has_flag(run, FLAG_FIT) ? SIZE_MAX : line > names + 10 ? line - names - 2 : 8;
    for (int64_t number = 1; output_drain(out) && creak_rows_next(rows); number++) {
        size_t start = out->size;
        output_colour(out, BOLD);
        output_format(out, "%s-- record %" PRId64, number > 1 ? "\n" : "", number);
        output_coloured(out, PLAIN, "\n");
        print_record(out, rows, names, values);
        if (creak_rows_error(rows))
            out->size = start;
    }
}

creak_error *print_table(session *run, creak_rows *rows) {
    if (!has_flag(run, FLAG_VERTICAL))
        return print_grid(run, rows);
    print_records(run, rows);
    return NULL;
}
