#include "verify/picture.h"

#include "verify/markup.h"

#include <stdlib.h>

/* A strip is painted in cells, of which runs are then joined, so its size does not depend on the file's. */
enum { CELLS = 1000, MOST_PARTS = 160, MOST_PINS = 20, PIN_CELLS = 45, MOST_MARKS = 100 };
enum { GRID_COLUMNS = 24, GRID_GROUPS = 32, LONGEST_NAME = 80 };

/* What a part of the picture shows, in rising order of weight from LOST. */
typedef enum paint { UNKNOWN, DATA, OTHER_DATA, DICTIONARY, INDEX, FOOTER, LOST, UNREAD, CLAIM, DAMAGE, PAINTS } paint;

static const struct {
    char style;
    const char *sign, *meaning;
} paints[PAINTS] = {
    [UNKNOWN] = {'u', "", "other bytes"},
    [DATA] = {'p', "", "data"},
    [OTHER_DATA] = {'q', "", NULL},
    [DICTIONARY] = {'d', "", "dictionary"},
    [INDEX] = {'i', "", "indexes and Bloom filters"},
    [FOOTER] = {'f', "", "footer"},
    [LOST] = {'l', "", "has lost rows"},
    [UNREAD] = {'n', "?", "not read"},
    [CLAIM] = {'c', "!", "values and metadata disagree"},
    [DAMAGE] = {'x', "&#10005;", "damage"},
};

typedef struct canvas {
    text out;
    const file_sketch *sketch;
    const creak_metadata *metadata; /* may be NULL */
    const creak_report *report;
    int64_t size;
    bool is_used[PAINTS];
} canvas;

void sketch_take(file_sketch *sketch, finding_collector *collector) {
    sketch_clear(sketch);
    *sketch = (file_sketch){creak_metadata_copy(collector->file->metadata), collector->extents, collector->pages};
    collector->extents = (extent_list){0};
    collector->pages = (page_extents){0};
    if (sketch->pages.count == MOST_PAGES_NOTED) /* which of them were noted depends on the threads */
        sketch->pages.count = 0;
}

void sketch_clear(file_sketch *sketch) {
    creak_metadata_free(sketch->metadata);
    free(sketch->extents.items);
    free(sketch->pages.items);
    *sketch = (file_sketch){0};
}

static char style_of(canvas *to, paint used) {
    to->is_used[used == OTHER_DATA ? DATA : used] = true;
    return paints[used].style;
}

static paint paint_of_error(const canvas *to, size_t index) {
    int32_t verdict = creak_report_error_verdict(to->report, (int64_t)index);
    return verdict == CREAK_VERDICT_DAMAGED ? DAMAGE : verdict == CREAK_VERDICT_NOT_VERIFIED ? UNREAD : CLAIM;
}

/* CREAK_UNKNOWN if it names no column of the file. */
static int32_t leaf_of_error(const creak_metadata *metadata, const creak_error *error) {
    place where = error_place(error);
    if (where.leaf >= 0 && where.leaf < metadata->schema.leaf_count)
        return where.leaf;
    size_t size = where.column ? strlen(where.column) : 0;
    for (int32_t i = 0; where.column && i < metadata->schema.leaf_count; i++) {
        const char *path = metadata->schema.leaves[i].node->path;
        if (strncmp(path, where.column, size) == 0 && (!path[size] || path[size] == '.'))
            return i;
    }
    return CREAK_UNKNOWN;
}

static row_range lost_to(const canvas *to, size_t index) {
    int64_t first = 0, rows = 0, end;
    creak_error_lost_rows(to->report->errors.items[index], &first, &rows);
    return (row_range){first, checked_add(first, rows, &end) ? end : INT64_MAX};
}

static void add_title(canvas *to, const char *title, int64_t count, const char *noun) {
    text_format(&to->out, "<h4>%s <span>", title);
    text_add_count(&to->out, count, noun);
}

/* The cell at whose start `at` lies, of `whole`; CELLS for the end. */
static int cell_at(int64_t at, int64_t whole) {
    return at <= 0 ? 0 : at >= whole ? CELLS : (int)((double)at / (double)whole * CELLS + 0.5);
}

static void add_percent(text *out, const char *before, int cells) {
    text_format(out, "%s%d.%d%%", before, cells / 10, cells % 10);
}

static void add_scale(canvas *to, const char *first, int64_t last) {
    text_format(&to->out, "</div><div class=scale><span>%s</span><span>", first);
    text_add_grouped(&to->out, last);
    text_add(&to->out, "</span></div>\n");
}

/* Row groups by columns */

typedef struct grid {
    int64_t groups_a_cell, cell_count;
    int32_t leaves[GRID_COLUMNS], line_count;
    uint8_t cells[GRID_COLUMNS][GRID_GROUPS];
    double bytes[GRID_COLUMNS][GRID_GROUPS], most_bytes;
} grid;

static int compare_leaves(const void *a, const void *b) {
    return COMPARE(*(const int32_t *)a, *(const int32_t *)b);
}

static void choose_line(grid *plan, int32_t column) {
    for (int32_t line = 0; line < plan->line_count; line++)
        if (plan->leaves[line] == column)
            return;
    if (column != CREAK_UNKNOWN && plan->line_count < GRID_COLUMNS)
        plan->leaves[plan->line_count++] = column;
}

/* CREAK_UNKNOWN stands for all. */
static void mark_grid(grid *plan, int32_t column, int64_t cell, paint mark) {
    for (int32_t line = 0; line < plan->line_count; line++)
        for (int64_t i = 0; (column == CREAK_UNKNOWN || column == plan->leaves[line]) && i < plan->cell_count; i++)
            if (cell == CREAK_UNKNOWN || cell == i)
                plan->cells[line][i] = (uint8_t)MAX((paint)plan->cells[line][i], mark);
}

static void measure_grid(const creak_metadata *metadata, grid *plan) {
    plan->most_bytes = 1;
    for (int64_t group = 0; group < metadata->group_count; group++) {
        for (int32_t line = 0; line < plan->line_count; line++) {
            double *bytes = &plan->bytes[line][group / plan->groups_a_cell];
            if (plan->leaves[line] < metadata->groups[group].stored.columns.count)
                *bytes += (double)MAX(metadata->groups[group].chunks[plan->leaves[line]].size, 0);
            plan->most_bytes = MAX(plan->most_bytes, *bytes);
        }
    }
}

static void plan_grid(const canvas *to, grid *plan) {
    const creak_metadata *metadata = to->metadata;
    const error_list *errors = &to->report->errors;
    plan->groups_a_cell = (metadata->group_count - 1) / GRID_GROUPS + 1;
    plan->cell_count = (metadata->group_count - 1) / plan->groups_a_cell + 1;
    for (size_t i = 0; i < errors->count && plan->line_count < GRID_COLUMNS; i++)
        choose_line(plan, leaf_of_error(metadata, errors->items[i]));
    for (int32_t i = 0; i < metadata->schema.leaf_count && plan->line_count < GRID_COLUMNS; i++)
        choose_line(plan, i);
    qsort(plan->leaves, (size_t)plan->line_count, sizeof *plan->leaves, compare_leaves);
    for (size_t i = 0; i < errors->count; i++) {
        int64_t group = creak_error_row_group(errors->items[i]);
        int32_t column = leaf_of_error(metadata, errors->items[i]);
        if (group != CREAK_UNKNOWN || column != CREAK_UNKNOWN)
            mark_grid(plan, column, group < 0 ? CREAK_UNKNOWN : group / plan->groups_a_cell, paint_of_error(to, i));
        row_range lost = lost_to(to, i);
        for (int64_t cell = 0; lost.start < lost.end && cell < plan->cell_count; cell++) {
            int64_t next = (cell + 1) * plan->groups_a_cell;
            int64_t end = next < metadata->group_count ? metadata->groups[next].first_row : metadata->rows;
            if (lost.start < end && lost.end > metadata->groups[cell * plan->groups_a_cell].first_row)
                mark_grid(plan, CREAK_UNKNOWN, cell, LOST);
        }
    }
}

static void add_grid_line(canvas *to, const grid *plan, int32_t line) {
    bool is_hit = false;
    for (int64_t cell = 0; cell < plan->cell_count; cell++)
        is_hit |= plan->cells[line][cell] > LOST;
    text_add(&to->out, is_hit ? "<tr><th class=hit>" : "<tr><th>");
    text_add_markup(&to->out, to->metadata->schema.leaves[plan->leaves[line]].node->path, LONGEST_NAME);
    for (int64_t cell = 0; cell < plan->cell_count; cell++) {
        paint mark = plan->cells[line][cell];
        if (mark == UNKNOWN)
            text_format(&to->out, "<td style=--w:%d%%>",
                        (int)(plan->bytes[line][cell] / plan->most_bytes * 100 + 0.99));
        else
            text_format(&to->out, "<td class=%c>%s", style_of(to, mark), paints[mark].sign);
    }
    text_add(&to->out, "\n");
}

static void draw_grid(canvas *to) {
    text *out = &to->out;
    int32_t columns = to->metadata->schema.leaf_count;
    grid plan = {0};
    plan_grid(to, &plan);
    measure_grid(to->metadata, &plan);
    add_title(to, "Chunks", to->metadata->group_count, "row group");
    text_add(out, " by ");
    text_add_count(out, columns, "column");
    if (plan.line_count < columns)
        text_format(out, ", of which %d are shown%s", plan.line_count,
                    to->report->errors.count ? ", favouring those with errors" : "");
    if (plan.groups_a_cell > 1)
        text_format(out, "; a cell is %" PRId64 " row groups", plan.groups_a_cell);
    text_format(out,
                "; a bar shows the size</span></h4><div class=grid style=\"--cell:%s\"><table><thead><tr><th>row group",
                plan.cell_count <= 8    ? "6.5rem"
                : plan.cell_count <= 16 ? "3.2rem"
                                        : "1.6rem");
    int64_t step = plan.cell_count <= 8 || (plan.cell_count <= 16 && plan.groups_a_cell == 1) ? 1 : 4;
    for (int64_t cell = 0; cell < plan.cell_count; cell += step)
        text_format(out, "<th colspan=%" PRId64 ">%" PRId64, MIN(step, plan.cell_count - cell),
                    cell * plan.groups_a_cell);
    text_add(out, "<tbody>\n");
    for (int32_t line = 0; line < plan.line_count; line++)
        add_grid_line(to, &plan, line);
    text_add(out, "</table></div>\n");
}

/* Bytes from first to last */

/* What lies in a cell. Parts that do not apply, or are too fine to show, are CREAK_UNKNOWN. */
typedef struct byte_cell {
    paint paint;
    int32_t leaf;
    int64_t group, page;
} byte_cell;

static void paint_bytes(const canvas *to, byte_cell *cells, int64_t start, int64_t end, byte_cell with) {
    for (int cell = cell_at(start, to->size); cell < cell_at(end, to->size); cell++)
        cells[cell] = with;
}

static byte_cell plain_cell(paint with) {
    return (byte_cell){with, CREAK_UNKNOWN, CREAK_UNKNOWN, CREAK_UNKNOWN};
}

static void paint_pages(const canvas *to, byte_cell *cells) {
    const page_extents *pages = &to->sketch->pages;
    for (size_t i = 0; i < pages->count; i++) {
        const page_extent *part = &pages->items[i];
        size_t earlier = 0;
        for (size_t j = 0; j < pages->count; j++)
            earlier += pages->items[j].start < part->start;
        byte_cell with = cells[MIN(cell_at(part->start, to->size), CELLS - 1)];
        with.paint = part->number == CREAK_DICTIONARY_PAGE ? DICTIONARY : earlier % 2 ? OTHER_DATA : DATA;
        with.page = part->number;
        paint_bytes(to, cells, part->start, part->end, with);
    }
}

/* Neighbours differ in shade: pages, or where they are too many chunks, or else row groups. Gives which. */
static const char *paint_parts(const canvas *to, byte_cell *cells) {
    const creak_metadata *metadata = to->metadata;
    bool shows_chunks = metadata->chunk_count <= MOST_PARTS, shows_groups = metadata->group_count <= MOST_PARTS;
    paint_bytes(to, cells, 0, MAGIC_SIZE, plain_cell(FOOTER));
    paint_bytes(to, cells, metadata->footer_start, to->size, plain_cell(FOOTER));
    for (size_t i = 0; i < to->sketch->extents.count; i++) /* the chunks among them are painted over */
        paint_bytes(to, cells, to->sketch->extents.items[i].start, to->sketch->extents.items[i].end, plain_cell(INDEX));
    for (int64_t group = 0; group < metadata->group_count; group++) {
        for (int32_t i = 0; i < MIN(metadata->groups[group].stored.columns.count, metadata->schema.leaf_count); i++) {
            const chunk_entry *entry = &metadata->groups[group].chunks[i];
            int64_t number = shows_chunks ? entry - metadata->chunks : shows_groups ? group : 0;
            if (range_within(entry->start, entry->size, 0, to->size))
                paint_bytes(to, cells, entry->start, entry->start + entry->size,
                            (byte_cell){number % 2 ? OTHER_DATA : DATA, shows_chunks ? i : CREAK_UNKNOWN,
                                        shows_groups ? group : CREAK_UNKNOWN, CREAK_UNKNOWN});
        }
    }
    if (!shows_chunks || !to->sketch->pages.count || to->sketch->pages.count > MOST_PARTS)
        return shows_chunks   ? "; each band of data is a chunk"
               : shows_groups ? "; each band of data is a row group"
                              : "";
    paint_pages(to, cells);
    return "; each band of data is a page";
}

/* The footer, and the indexes between it and the last chunk, get a cell however small they are. */
static void paint_end(const canvas *to, byte_cell *cells) {
    int footer = MIN(cell_at(to->metadata->footer_start, to->size), CELLS - 1);
    cells[footer] = plain_cell(FOOTER);
    int64_t last_chunk = 0;
    for (int64_t i = 0; i < to->metadata->chunk_count; i++)
        last_chunk = MAX(last_chunk, to->metadata->chunks[i].start);
    for (size_t i = 0; footer > 0 && i < to->sketch->extents.count; i++)
        if (to->sketch->extents.items[i].start > last_chunk)
            cells[footer - 1] = plain_cell(INDEX);
}

static void add_run(canvas *to, byte_cell part, int cells) {
    text *out = &to->out;
    text_format(out, "<i class=%c style=\"flex:%d\"", style_of(to, part.paint), cells);
    if (part.group != CREAK_UNKNOWN)
        text_format(out, " title=\"row group %" PRId64, part.group);
    if (part.group != CREAK_UNKNOWN && part.leaf != CREAK_UNKNOWN) {
        text_add(out, ", ");
        text_add_markup(out, to->metadata->schema.leaves[part.leaf].node->path, LONGEST_NAME);
        if (part.page >= 0)
            text_format(out, ", page %" PRId64, part.page);
    }
    text_add(out, part.group != CREAK_UNKNOWN ? "\"></i>" : "></i>");
}

static bool is_same_part(byte_cell a, byte_cell b) {
    return a.paint == b.paint && a.leaf == b.leaf && a.group == b.group && a.page == b.page;
}

/* From the start of the page in which `offset` lies, or the end of the last before it, to the next. */
static row_range page_around(const canvas *to, row_range bytes, int64_t offset) {
    for (size_t i = 0; i < to->sketch->pages.count; i++) {
        const int64_t edges[] = {to->sketch->pages.items[i].start, to->sketch->pages.items[i].end};
        for (size_t j = 0; j < COUNT_OF(edges); j++) {
            bytes.start = edges[j] <= offset ? MAX(bytes.start, edges[j]) : bytes.start;
            bytes.end = edges[j] > offset ? MIN(bytes.end, edges[j]) : bytes.end;
        }
    }
    return bytes;
}

/* The bytes that an error is about. They start at CREAK_UNKNOWN if it has no place among them. */
static row_range bytes_of_error(const canvas *to, const creak_error *error) {
    const creak_metadata *metadata = to->metadata;
    place where = error_place(error);
    int32_t column = metadata ? leaf_of_error(metadata, error) : CREAK_UNKNOWN;
    if (column != CREAK_UNKNOWN && where.row_group >= 0 && where.row_group < metadata->group_count &&
        column < metadata->groups[where.row_group].stored.columns.count) {
        const chunk_entry *entry = &metadata->groups[where.row_group].chunks[column];
        row_range whole = {entry->start, entry->start + MIN(entry->size, to->size)};
        bool is_inside = where.offset >= whole.start && where.offset < whole.end;
        if (entry->size > 0 && (is_inside || where.offset == CREAK_UNKNOWN))
            return is_inside && where.page != CREAK_UNKNOWN ? page_around(to, whole, where.offset) : whole;
    }
    if (metadata && where.offset == metadata->footer_start)
        return (row_range){where.offset, to->size};
    int64_t at = creak_error_reason(error) == CREAK_REASON_FILE_TRUNCATED ? to->size : where.offset;
    return (row_range){at, at};
}

/* Each pin has the number of its error in the list, and one that would cover another is left out. */
static void add_marks(canvas *to, text *pins) {
    int pinned[MOST_PINS];
    size_t pin_count = 0;
    for (size_t i = 0; i < MIN(to->report->errors.count, MOST_MARKS); i++) {
        row_range bytes = bytes_of_error(to, to->report->errors.items[i]);
        if (bytes.start == CREAK_UNKNOWN)
            continue;
        int first = cell_at(bytes.start, to->size), end = cell_at(bytes.end, to->size), middle = (first + end) / 2;
        char style = style_of(to, paint_of_error(to, i));
        text_format(&to->out, "<b class=%c", style);
        add_percent(&to->out, " style=\"left:min(100% - 4px,", first);
        add_percent(&to->out, ");width:", end - first);
        text_add(&to->out, "\"></b>");
        bool has_room = i < MOST_PINS;
        for (size_t j = 0; j < pin_count; j++)
            has_room &= abs(pinned[j] - middle) >= PIN_CELLS;
        if (!has_room)
            continue;
        text_format(pins, "<b class=%c", style);
        add_percent(pins, " style=\"left:", pinned[pin_count++] = middle);
        text_format(pins, "\">%zu</b>", i + 1);
    }
}

static void draw_bytes(canvas *to) {
    text *out = &to->out, pins = {0};
    byte_cell *cells = malloc(CELLS * sizeof *cells);
    out->failed |= !cells;
    if (!cells)
        return;
    paint_bytes(to, cells, 0, to->size, plain_cell(UNKNOWN));
    const char *bands = to->metadata ? paint_parts(to, cells) : "; none of its parts could be placed";
    if (to->metadata && !metadata_is_rebuilt(to->metadata))
        paint_end(to, cells);
    text_add(out, "<h4>Bytes <span>");
    text_add_size(out, to->size);
    text_format(out, "%s</span></h4><div class=bytes><div class=strip>", bands);
    for (int first = 0, end = 0; first < CELLS; first = end) {
        while (end < CELLS && is_same_part(cells[end], cells[first]))
            end++;
        add_run(to, cells[first], end - first);
    }
    free(cells);
    add_marks(to, &pins);
    add_scale(to, "byte 0", to->size);
    if (pins.size)
        text_format(out, "<div class=pins>%s</div>", pins.data);
    text_add(out, "</div>");
    out->failed |= pins.failed;
    free(pins.data);
}

/* Rows from first to last */

static void draw_rows(canvas *to) {
    int64_t rows = to->metadata->rows, lost_rows = to->report->counts[CREAK_COUNT_ROWS_LOST];
    bool is_lost[CELLS];
    memset(is_lost, to->report->rows == 0, sizeof is_lost);
    for (size_t i = 0; i < to->report->errors.count; i++) {
        row_range lost = lost_to(to, i);
        int first = MIN(cell_at(lost.start, rows), CELLS - 1);
        if (lost.start < lost.end)
            memset(is_lost + first, true, (size_t)MAX(cell_at(lost.end, rows) - first, 1));
    }
    add_title(to, "Rows", lost_rows, "row");
    text_add(&to->out, " lost of ");
    text_add_grouped(&to->out, rows);
    if (metadata_is_rebuilt(to->metadata))
        text_add(&to->out, " that were found; without the footer, more may be missing");
    text_add(&to->out, "</span></h4><div class=\"strip rows\">");
    for (int first = 0, end = 0; first < CELLS; first = end) {
        while (end < CELLS && is_lost[end] == is_lost[first])
            end++;
        add_run(to, plain_cell(is_lost[first] ? LOST : OTHER_DATA), end - first);
    }
    add_scale(to, "row 0", rows);
}

static void add_writer(text *out, creak_bytes created_by) {
    char name[4 * LONGEST_NAME] = "";
    memcpy(name, created_by.data, MIN(created_by.size, sizeof name - 1));
    text_add(out, "<p class=facts>Written by ");
    text_add_markup(out, name, 2 * LONGEST_NAME);
    text_add(out, "</p>");
}

char *picture_of(const file_sketch *sketch, const creak_report *report) {
    const creak_metadata *metadata = sketch->metadata;
    canvas to = {.sketch = sketch, .metadata = metadata, .report = report};
    to.size = metadata ? metadata->file_size : report->counts[CREAK_COUNT_FILE_BYTES];
    text_add(&to.out, "<figure>");
    if (metadata && metadata->group_count > 0 && metadata->schema.leaf_count > 0)
        draw_grid(&to);
    draw_bytes(&to);
    if (metadata && metadata->rows > 0 && report->counts[CREAK_COUNT_ROWS_LOST] > 0)
        draw_rows(&to);
    text_add(&to.out, "<p class=legend>");
    for (int i = PAINTS; i-- > 0;)
        if (to.is_used[i])
            text_format(&to.out, "<span><i class=%c>%s</i>%s</span>", paints[i].style, paints[i].sign,
                        paints[i].meaning);
    text_add(&to.out, "</p>");
    if (metadata && !metadata_is_rebuilt(metadata) && metadata->stored.created_by.size)
        add_writer(&to.out, metadata->stored.created_by);
    text_add(&to.out, "</figure>");
    return text_finish(&to.out);
}
