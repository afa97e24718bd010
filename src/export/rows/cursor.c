/* Opening, moving and entering. */
#include "export/rows/cursor.h"

#include "reader/variant/rebuild.h"

#include <stdlib.h>

typedef struct row_reader {
    creak_rows root;
    creak_rows failed_entry; /* what a creak_rows_enter gives that fails */
    position at;
    bool has_variants;
    bool knows_row_numbers; /* a filter leaves gaps in a batch */
} row_reader;

static const creak_rows without_memory;

static row_reader *reader_of(const creak_rows *rows) {
    return (row_reader *)((char *)rows->at - offsetof(row_reader, at));
}

bool cursor_knows_row_numbers(const creak_rows *rows) {
    return reader_of(rows)->knows_row_numbers;
}

static bool is_usable(const creak_rows *rows) {
    return rows && rows->at && !rows->at->store.error;
}

creak_rows *creak_rows_open(const creak_scan *scan) {
    row_reader *whole = calloc(1, sizeof *whole);
    if (!whole)
        return (creak_rows *)&without_memory;
    whole->root.at = &whole->at;
    whole->failed_entry = (creak_rows){.at = &whole->at, .is_entered = true};
    position_open(&whole->at, scan);
    if (whole->at.read) {
        whole->root.group = reader_schema(whole->at.read);
        whole->has_variants = field_holds_variant(whole->root.group);
        whole->knows_row_numbers = !scan->filter;
    }
    return &whole->root;
}

static void free_entered(creak_rows *rows) {
    for (int32_t i = 0; rows->entered && i < rows->group->child_count; i++) {
        if (rows->entered[i])
            free_entered(rows->entered[i]);
        free(rows->entered[i]);
    }
    free(rows->entered);
}

creak_error *creak_rows_close(creak_rows *rows) {
    if (!rows || rows->is_entered)
        return MISUSE(BAD_ARGUMENT, "creak_rows_close was given %s", rows ? "an entered cursor" : "NULL");
    free_entered(rows);
    creak_error *error = position_close(rows->at);
    if (rows->at)
        free(reader_of(rows));
    return error;
}

const creak_error *creak_rows_error(const creak_rows *rows) {
    return rows ? position_error(rows->at) : NULL;
}

creak_report *creak_rows_report(const creak_rows *rows) {
    if (!rows || !rows->at)
        return NULL;
    const creak_rows *root = &reader_of(rows)->root;
    return position_report(rows->at, MAX(root->end - root->slot - 1, 0));
}

const creak_field *creak_rows_schema(const creak_rows *rows) {
    return rows ? rows->group : NULL;
}

int32_t creak_rows_column(creak_rows *rows, const char *name) {
    return is_usable(rows) ? position_find(rows->at, rows->group, name, __func__) : CREAK_UNKNOWN;
}

static void leave_entered_behind(creak_rows *rows) {
    for (creak_rows *live = rows->first_live; live; live = live->next_live) {
        live->state = STATE_STALE;
        leave_entered_behind(live);
    }
    rows->first_live = NULL;
}

/* False for a row with a bad Variant, which stops the read. */
static bool admit_row(row_reader *whole) {
    position *at = &whole->at;
    place where = place_of_file(at->current.file);
    where.row_group = at->current.row_group;
    int64_t file_row = whole->knows_row_numbers ? at->current.first_row + whole->root.slot : CREAK_UNKNOWN;
    creak_error *error = variant_rebuild_row(&at->store.tree, whole->root.group, &at->current.columns, whole->root.slot,
                                             where, file_row);
    if (!error)
        return true;
    reader_stop(at->read, error);
    at->store.error = creak_error_copy(reader_failure(at->read));
    whole->root.slot--; /* for the report, which must not count this row */
    return false;
}

static bool next_row(row_reader *whole) {
    creak_rows *root = &whole->root;
    store_advance(&whole->at.store);
    if (++root->slot >= root->end) {
        root->slot = root->end = 0;
        if (!position_next_batch(&whole->at))
            return false;
        root->columns = whole->at.current.columns.children;
        root->end = whole->at.current.columns.length;
    }
    return !whole->has_variants || admit_row(whole);
}

bool creak_rows_next(creak_rows *rows) {
    if (!is_usable(rows) || rows->state == STATE_PAST_LAST)
        return false;
    if (rows->state == STATE_STALE)
        return cursor_is_ready(rows, __func__);
    if (rows->awaits_next) {
        rows->awaits_next = false;
        return true;
    }
    leave_entered_behind(rows);
    bool moved = rows->is_entered ? ++rows->slot < rows->end : next_row(reader_of(rows));
    rows->state = moved ? STATE_CURRENT : STATE_PAST_LAST;
    return moved;
}

bool cursor_is_ready(creak_rows *rows, const char *function) {
    return is_usable(rows) &&
           (rows->state == STATE_CURRENT ||
            position_is_current(rows->at, rows->state, rows->is_entered ? "element" : "row", function));
}

bool cursor_has_column(creak_rows *rows, int32_t column, const char *function) {
    return cursor_is_ready(rows, function) && position_has_index(rows->at, "Column", column, rows->group->child_count);
}

bool cursor_has_value(creak_rows *rows, int32_t column, uint32_t types, const char *function) {
    if (!cursor_has_column(rows, column, function))
        return false;
    const creak_field *field = &rows->group->children[column];
    return position_has_type(rows->at, field, types, function) &&
           position_has_value(rows->at, field, &rows->columns[column], rows->slot, function);
}

static bool has_nested_value(creak_rows *rows, int32_t column, uint32_t types, const char *function) {
    return cursor_has_column(rows, column, function) &&
           position_is_nested(rows->at, &rows->group->children[column], function) &&
           cursor_has_value(rows, column, types, function);
}

int64_t creak_rows_length(creak_rows *rows, int32_t column) {
    if (!has_nested_value(rows, column, TYPE_RANGE(CREAK_TYPE_LIST, CREAK_TYPE_MAP), __func__))
        return 0;
    const int32_t *offsets = array_offsets(&rows->columns[column]) + rows->slot;
    return offsets[1] - offsets[0];
}

/* The column's cursor, on the list of the live ones. NULL without memory. */
static creak_rows *live_cursor(creak_rows *rows, int32_t column) {
    if (!rows->entered && !(rows->entered = calloc((size_t)rows->group->child_count, sizeof *rows->entered)))
        return NULL;
    creak_rows *inner = rows->entered[column];
    if (!inner) {
        if (!(inner = malloc(sizeof *inner)))
            return NULL;
        *inner = (creak_rows){.at = rows->at, .state = STATE_STALE, .is_entered = true};
        rows->entered[column] = inner;
    }
    if (inner->state == STATE_STALE) {
        inner->next_live = rows->first_live;
        rows->first_live = inner;
    }
    leave_entered_behind(inner);
    return inner;
}

static void start_inside(creak_rows *inner, const creak_field *field, const array *values, int64_t slot) {
    bool is_struct = values->layout == LAYOUT_STRUCT;
    inner->slot = is_struct ? slot : array_offsets(values)[slot] - 1;
    inner->end = is_struct ? slot + 1 : array_offsets(values)[slot + 1];
    inner->state = is_struct ? STATE_CURRENT : STATE_BEFORE_FIRST;
    inner->awaits_next = is_struct;
    inner->group = field->type == CREAK_TYPE_MAP ? field->children : field;
    inner->columns = field->type == CREAK_TYPE_MAP ? values->children->children : values->children;
}

creak_rows *creak_rows_enter(creak_rows *rows, int32_t column) {
    if (!rows || !rows->at)
        return rows;
    if (!has_nested_value(rows, column, TYPE_RANGE(CREAK_TYPE_STRUCT, CREAK_TYPE_VARIANT), __func__))
        return &reader_of(rows)->failed_entry;
    creak_rows *inner = live_cursor(rows, column);
    if (!inner) {
        rows->at->store.error = error_no_memory(rows->at->store.file);
        return &reader_of(rows)->failed_entry;
    }
    start_inside(inner, &rows->group->children[column], &rows->columns[column], rows->slot);
    return inner;
}
