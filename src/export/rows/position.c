#include "export/rows/position.h"

#include "format/schema/types.h"

#include <stdlib.h>

void position_open(position *at, const creak_scan *scan) {
    at->store.error = reader_open(scan, NULL, &at->read);
    if (!at->store.error) {
        at->context = scan->context;
        at->store.file = reader_file_name(at->read);
        at->names.root = reader_schema(at->read);
        at->store.tree.limits = *reader_options(at->read);
        if (!field_finder_number_namesakes(&at->names, at->names.root))
            at->store.error = error_no_memory(at->store.file);
        return;
    }
    at->unopened_files = scan ? (int64_t)scan->files.count : 0;
    if (at->unopened_files == 1)
        at->only_file = strdup(creak_scan_file_name(scan, 0));
}

bool position_next_batch(position *at) {
    array_clear(&at->current.columns);
    if (reader_next(at->read, &at->current)) {
        at->store.file = at->current.file;
        return true;
    }
    error_keep_first(&at->store.error, creak_error_copy(reader_failure(at->read)));
    return false;
}

const creak_error *position_error(const position *at) {
    return at ? at->store.error : error_static_no_memory();
}

creak_error *position_close(position *at) {
    if (!at)
        return error_static_no_memory();
    creak_error *error = at->read ? creak_error_copy(reader_error(at->read)) : NULL;
    error_keep_first(&error, store_finish(&at->store));
    array_clear(&at->current.columns);
    field_finder_clear(&at->names);
    reader_close(at->read);
    free(at->only_file);
    return error;
}

creak_report *position_report(const position *at, int64_t undelivered) {
    if (!at || (at->unopened_files == 1 && !at->only_file))
        return NULL;
    creak_report *report = at->read ? reader_report(at->read) : report_new(at->only_file, 1);
    if (!report)
        return NULL;
    report->rows -= undelivered;
    report->counts[CREAK_COUNT_FILES_NOT_READ] += at->unopened_files;
    bool has_own_error = at->store.error && !(at->read && reader_failure(at->read));
    if (has_own_error && !report_add(report, &report->errors, creak_error_copy(at->store.error))) {
        creak_report_free(report);
        return NULL;
    }
    return report;
}

bool position_is_current(position *at, cursor_state state, const char *unit, const char *function) {
    if (state == STATE_BEFORE_FIRST)
        STORE_MISUSE(&at->store, BEFORE_FIRST, "%s was called before the first %s", function, unit);
    else if (state == STATE_PAST_LAST)
        STORE_MISUSE(&at->store, PAST_LAST, "%s was called after the last %s", function, unit);
    else if (state == STATE_STALE)
        STORE_MISUSE(&at->store, STALE_HANDLE, "%s was called on a cursor whose parent has moved on", function);
    return state == STATE_CURRENT;
}

bool position_has_index(position *at, const char *what, int64_t index, int64_t count) {
    if (index >= 0 && index < count)
        return true;
    STORE_MISUSE(&at->store, INDEX_OUT_OF_RANGE, "%s %" PRId64 " is out of range: the count is %" PRId64, what, index,
                 count);
    return false;
}

/* An element or a key is better known by its path. */
static const char *shown_name(const creak_field *field) {
    return field->parent && field->parent->parent ? field->node->path : field->name;
}

bool position_has_type(position *at, const creak_field *field, uint32_t types, const char *function) {
    if (types & TYPE_BIT(field->type))
        return true;
    STORE_MISUSE(&at->store, WRONG_TYPE, "%s cannot read column '%s', which holds %s", function, shown_name(field),
                 type_name(field->type));
    return false;
}

bool position_is_nested(position *at, const creak_field *field, const char *function) {
    if (type_is_nested(field->type))
        return true;
    STORE_MISUSE(&at->store, NOT_NESTED, "%s needs a nested column, and '%s' holds %s", function, shown_name(field),
                 type_name(field->type));
    return false;
}

bool position_has_value(position *at, const creak_field *field, const array *values, int64_t slot,
                        const char *function) {
    if (!array_is_null(values, slot))
        return true;
    STORE_MISUSE(&at->store, NULL_VALUE, "%s was called on a null in column '%s'", function, shown_name(field));
    return false;
}

/* An output column is named by the path that selected it. */
static bool selects(const creak_field *file_root, const creak_field *column, const creak_field *stored) {
    const creak_field *selected;
    creak_error_free(field_find(file_root, column->name, NULL, &selected));
    return selected == stored;
}

/* The name may still be another spelling of a column's path, with quotes or with the inner names of lists. */
static int32_t find_by_path(position *at, const creak_field *root, const char *name) {
    const creak_field *file_root = reader_file_schema(at->read);
    const creak_field *stored;
    at->store.error = field_find(file_root, name, reader_file_name(at->read), &stored);
    if (at->store.error)
        return CREAK_UNKNOWN;
    for (int32_t i = 0; i < root->child_count; i++)
        if (root->children[i].first_leaf == stored->first_leaf && selects(file_root, &root->children[i], stored))
            return i;
    STORE_MISUSE(&at->store, COLUMN_NOT_PROJECTED,
                 "Column '%s' is in the file, and the scan does not select it as a column of its own", name);
    return CREAK_UNKNOWN;
}

int32_t position_find(position *at, const creak_field *group, const char *name, const char *function) {
    if (!name) {
        STORE_MISUSE(&at->store, BAD_ARGUMENT, "The name given to %s is NULL", function);
        return CREAK_UNKNOWN;
    }
    const creak_field *child = field_finder_child(&at->names, group, name);
    if (child) {
        at->store.error = field_finder_check_unique(&at->names, child, at->store.file);
        return at->store.error ? CREAK_UNKNOWN : (int32_t)(child - group->children);
    }
    if (group == reader_schema(at->read))
        return find_by_path(at, group, name);
    STORE_MISUSE(&at->store, UNKNOWN_COLUMN, "Column '%s' has no field named '%s'", shown_name(group), name);
    return CREAK_UNKNOWN;
}
