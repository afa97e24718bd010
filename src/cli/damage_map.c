#include "damage_map.h"

#include <inttypes.h>

enum { MOST_LINES = 20, MOST_CELLS = 100, FEWEST_CELLS = 10, WIDEST_NAME = 30, TICK = 10 };

/* In rising order of weight. */
enum { CLEAN, WARNED, UNREAD, DAMAGED };
static const struct {
    const char *sign, *colour, *meaning;
} marks[] = {
    [CLEAN] = {".", GREEN, "nothing found"},
    [WARNED] = {"!", YELLOW, "warning"},
    [UNREAD] = {"?", YELLOW, "not readable"},
    [DAMAGED] = {"X", RED, "damaged"},
};

typedef struct map {
    const creak_report *report;
    int64_t row_groups, groups_a_cell;
    bool damaged_only;
    const char *columns[MOST_LINES];
    int64_t column_count; /* also of those that did not fit */
} map;

static void mark_cell(const map *this_map, const creak_error *finding, const char *column, uint8_t mark,
                      uint8_t *cells) {
    int64_t row_group = creak_error_row_group(finding);
    const char *place = creak_error_column(finding);
    if (row_group < 0 || row_group >= this_map->row_groups || (place && strcmp(place, column) != 0))
        return;
    uint8_t *cell = &cells[row_group / this_map->groups_a_cell];
    *cell = mark > *cell ? mark : *cell;
}

/* Returns whether an error marks any. One that names no column marks its row group in all. */
static bool mark_cells(const map *this_map, const char *column, uint8_t cells[MOST_CELLS]) {
    memset(cells, CLEAN, MOST_CELLS);
    const creak_error *finding;
    for (int64_t i = 0; (finding = creak_report_error(this_map->report, i)); i++)
        mark_cell(this_map, finding, column, creak_error_is(finding, CREAK_READ_INVALID) ? DAMAGED : UNREAD, cells);
    for (int64_t i = 0; (finding = creak_report_warning(this_map->report, i)); i++)
        mark_cell(this_map, finding, column, WARNED, cells);
    return memchr(cells, DAMAGED, MOST_CELLS) || memchr(cells, UNREAD, MOST_CELLS);
}

static void choose_columns(map *into, const creak_field *field) {
    const creak_field *child;
    for (int32_t i = 0; (child = creak_field_child(field, i)); i++)
        choose_columns(into, child);
    uint8_t cells[MOST_CELLS];
    if (!creak_field_physical_type(field) || (into->damaged_only && !mark_cells(into, creak_field_path(field), cells)))
        return;
    if (into->column_count < MOST_LINES)
        into->columns[into->column_count] = creak_field_path(field);
    into->column_count++;
}

/* Pads it to `width`, and returns its own. With NULL for `out` it only measures. */
static size_t print_label(output *out, const char *label, size_t width) {
    output name = {0};
    output_shortened(&name, bytes_of(label), WIDEST_NAME);
    size_t own_width = display_width(output_held(&name));
    if (out) {
        output_text(out, "  ");
        output_bytes(out, name.data, name.size);
        output_repeat(out, " ", own_width < width ? width - own_width + 2 : 2);
    }
    output_clear(&name);
    return own_width;
}

static void print_legend(output *out, const map *this_map) {
    for (size_t mark = COUNT_OF(marks); mark-- > 0;) {
        output_text(out, "  ");
        output_coloured(out, marks[mark].colour, marks[mark].sign);
        output_format(out, " %s", marks[mark].meaning);
    }
    output_text(out, "\n");
    if (this_map->groups_a_cell > 1)
        output_format(out, "  Each mark stands for %" PRId64 " row groups.\n", this_map->groups_a_cell);
    if (this_map->column_count > MOST_LINES)
        output_format(out, "  The first %d of %" PRId64 " columns with errors are shown.\n", MOST_LINES,
                      this_map->column_count);
    else if (this_map->damaged_only)
        output_text(out, "  Only columns with errors are shown.\n");
}

static void draw(output *out, const map *this_map) {
    static const char heading[] = "row group";
    int64_t cell_count = (this_map->row_groups - 1) / this_map->groups_a_cell + 1;
    int64_t lines = this_map->column_count < MOST_LINES ? this_map->column_count : MOST_LINES;
    size_t width = strlen(heading);
    for (int64_t line = 0; line < lines; line++) {
        size_t own_width = print_label(NULL, this_map->columns[line], 0);
        width = own_width > width ? own_width : width;
    }
    output_text(out, "\n");
    print_label(out, heading, width);
    for (int64_t cell = 0; cell == 0 || cell + TICK <= cell_count; cell += TICK)
        output_format(out, "%-*" PRId64, cell + 2 * TICK <= cell_count ? TICK : 0, cell * this_map->groups_a_cell);
    output_text(out, "\n");
    for (int64_t line = 0; line < lines; line++) {
        uint8_t cells[MOST_CELLS];
        mark_cells(this_map, this_map->columns[line], cells);
        print_label(out, this_map->columns[line], width);
        for (int64_t cell = 0; cell < cell_count; cell++)
            output_coloured(out, marks[cells[cell]].colour, marks[cells[cell]].sign);
        output_text(out, "\n");
    }
    print_legend(out, this_map);
    output_text(out, "\n");
}

static bool has_error_in_a_row_group(const creak_report *report) {
    const creak_error *error;
    for (int64_t i = 0; (error = creak_report_error(report, i)); i++) {
        if (creak_error_row_group(error) >= 0)
            return true;
    }
    return false;
}

void print_damage_map(output *out, const creak_scan *scan, int64_t file_index, const creak_report *report) {
    creak_file *file = NULL;
    if (has_error_in_a_row_group(report))
        creak_error_free(creak_file_open(scan, file_index, &file));
    const creak_metadata *metadata = creak_file_metadata(file);
    map plan = {.report = report, .row_groups = creak_metadata_row_groups(metadata)};
    if (plan.row_groups > 0) {
        int64_t room = (int64_t)output_width(out) - WIDEST_NAME - 5;
        int64_t cells = room < FEWEST_CELLS ? FEWEST_CELLS : (room > MOST_CELLS ? MOST_CELLS : room);
        plan.groups_a_cell = (plan.row_groups - 1) / cells + 1;
        choose_columns(&plan, creak_metadata_schema(metadata));
        if (plan.column_count > MOST_LINES) {
            plan.column_count = 0;
            plan.damaged_only = true;
            choose_columns(&plan, creak_metadata_schema(metadata));
        }
        draw(out, &plan);
    }
    creak_file_free(file);
}
