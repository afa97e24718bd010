/* The batch cursor. */
#include "export/arrow/export.h"
#include "export/rows/position.h"

#include <creak/batches.h>
#include <stdlib.h>

/* Every field has an index. They are given breadth first, so the columns come first and siblings are neighbours. */
typedef struct indexed_field {
    const creak_field *field;
    const array *values; /* in the current batch */
    int32_t first_child;
} indexed_field;

struct creak_batches {
    position *at;
    cursor_state state;
    LIST(indexed_field) fields;
};

/* False once the cursor has an error. */
static bool batches_is_usable(const creak_batches *batches) {
    return batches && batches->at && !batches->at->store.error;
}

/* Whether it also stands on a batch. Keeps the misuse if not. */
static bool batches_is_ready(creak_batches *batches, const char *function) {
    return batches_is_usable(batches) && position_is_current(batches->at, batches->state, "batch", function);
}

#define STRING_TYPES TYPE_RANGE(CREAK_TYPE_STRING, CREAK_TYPE_BINARY)

/* Far from those of the columns, so that one past the last column is out of range. */
enum { FIRST_CHILD_INDEX = 1 << 30 };

typedef struct batch_reader {
    creak_batches cursor;
    position at;
} batch_reader;

static const creak_batches without_memory;

static bool index_children(creak_batches *batches, const creak_field *group) {
    for (int32_t i = 0; i < group->child_count; i++)
        if (!LIST_PUSH(&batches->fields, (indexed_field){.field = &group->children[i]}))
            return false;
    return true;
}

static bool index_fields(creak_batches *batches) {
    bool done = index_children(batches, reader_schema(batches->at->read));
    for (size_t i = 0; i < batches->fields.count && done; i++) {
        batches->fields.items[i].first_child = (int32_t)batches->fields.count;
        done = index_children(batches, batches->fields.items[i].field);
    }
    return done;
}

creak_batches *creak_batches_open(const creak_scan *scan) {
    batch_reader *whole = calloc(1, sizeof *whole);
    if (!whole)
        return (creak_batches *)&without_memory;
    whole->cursor.at = &whole->at;
    position_open(&whole->at, scan);
    if (whole->at.read && !index_fields(&whole->cursor))
        whole->at.store.error = error_no_memory(whole->at.store.file);
    return &whole->cursor;
}

static void point_at_arrays(creak_batches *batches) {
    indexed_field *fields = batches->fields.items;
    const array *root = &batches->at->current.columns;
    for (int32_t i = 0; i < root->child_count; i++)
        fields[i].values = &root->children[i];
    for (size_t parent = 0; parent < batches->fields.count; parent++)
        for (int32_t i = 0; i < fields[parent].field->child_count; i++)
            fields[fields[parent].first_child + i].values = &fields[parent].values->children[i];
}

bool creak_batches_next(creak_batches *batches) {
    if (!batches_is_usable(batches) || batches->state == STATE_PAST_LAST)
        return false;
    bool moved = position_next_batch(batches->at);
    batches->state = moved ? STATE_CURRENT : STATE_PAST_LAST;
    if (moved)
        point_at_arrays(batches);
    return moved;
}

creak_error *creak_batches_close(creak_batches *batches) {
    if (!batches)
        return MISUSE(BAD_ARGUMENT, "creak_batches_close was given NULL");
    creak_error *error = position_close(batches->at);
    free(batches->fields.items);
    if (batches->at)
        free(batches);
    return error;
}

const creak_error *creak_batches_error(const creak_batches *batches) {
    return batches ? position_error(batches->at) : NULL;
}

creak_report *creak_batches_report(const creak_batches *batches) {
    return batches ? position_report(batches->at, 0) : NULL;
}

const creak_field *creak_batches_schema(const creak_batches *batches) {
    return batches && batches->at && batches->at->read ? reader_schema(batches->at->read) : NULL;
}

int32_t creak_batches_column(creak_batches *batches, const char *name) {
    if (!batches_is_usable(batches))
        return CREAK_UNKNOWN;
    return position_find(batches->at, creak_batches_schema(batches), name, __func__);
}

static const indexed_field *field_at(creak_batches *batches, int32_t column) {
    int32_t columns = reader_schema(batches->at->read)->child_count;
    if (column >= FIRST_CHILD_INDEX + columns && (size_t)(column - FIRST_CHILD_INDEX) < batches->fields.count)
        return &batches->fields.items[column - FIRST_CHILD_INDEX];
    bool exists = position_has_index(batches->at, "Column", column, columns);
    return exists ? &batches->fields.items[column] : NULL;
}

int32_t creak_batches_child(creak_batches *batches, int32_t column, int32_t child) {
    const indexed_field *parent = batches_is_usable(batches) ? field_at(batches, column) : NULL;
    if (!parent || !position_is_nested(batches->at, parent->field, __func__) ||
        !position_has_index(batches->at, "Child", child, parent->field->child_count))
        return CREAK_UNKNOWN;
    return FIRST_CHILD_INDEX + parent->first_child + child;
}

int64_t creak_batches_rows(creak_batches *batches) {
    return batches_is_ready(batches, __func__) ? batches->at->current.columns.length : 0;
}

const char *creak_batches_file(creak_batches *batches) {
    return batches_is_ready(batches, __func__) ? batches->at->current.file : NULL;
}

int64_t creak_batches_row_group(creak_batches *batches) {
    return batches_is_ready(batches, __func__) ? batches->at->current.row_group : 0;
}

static const indexed_field *column_for(creak_batches *batches, int32_t column, uint32_t types, const char *function) {
    const indexed_field *found = batches_is_ready(batches, function) ? field_at(batches, column) : NULL;
    return found && position_has_type(batches->at, found->field, types, function) ? found : NULL;
}

int64_t creak_batches_length(creak_batches *batches, int32_t column) {
    const indexed_field *found = column_for(batches, column, UINT32_MAX, __func__);
    return found ? found->values->length : 0;
}

int64_t creak_batches_null_count(creak_batches *batches, int32_t column) {
    const indexed_field *found = column_for(batches, column, UINT32_MAX, __func__);
    return found ? found->values->null_count : 0;
}

const uint8_t *creak_batches_validity(creak_batches *batches, int32_t column) {
    const indexed_field *found = column_for(batches, column, UINT32_MAX, __func__);
    return found && found->values->null_count ? found->values->validity.data : NULL;
}

static bool has_offsets(creak_batches *batches, const indexed_field *column, const char *function) {
    if (column->values->layout == LAYOUT_OFFSETS || column->values->layout == LAYOUT_LIST)
        return true;
    STORE_MISUSE(&batches->at->store, WRONG_TYPE,
                 "%s reads the strings of column '%s' only under CREAK_STRINGS_OFFSETS", function,
                 column->field->node->path);
    return false;
}

const void *creak_batches_values(creak_batches *batches, int32_t column, int32_t type) {
    const indexed_field *found = column_for(batches, column, TYPE_RANGE(CREAK_TYPE_NULL, CREAK_TYPE_UUID), __func__);
    if (!found)
        return NULL;
    if (!type_name(type))
        STORE_MISUSE(&batches->at->store, BAD_ARGUMENT, "No type has the number %" PRId32, type);
    else if (found->field->type != type)
        STORE_MISUSE(&batches->at->store, WRONG_TYPE, "%s was asked for %s, and column '%s' holds %s", __func__,
                     type_name(type), found->field->node->path, type_name(found->field->type));
    else if (!(TYPE_BIT(type) & STRING_TYPES))
        return found->values->values.data;
    else if (has_offsets(batches, found, __func__))
        return found->values->data[0].data;
    return NULL;
}

const int32_t *creak_batches_offsets(creak_batches *batches, int32_t column) {
    const indexed_field *found = column_for(batches, column, UINT32_MAX, __func__);
    if (!found)
        return NULL;
    bool fits =
        TYPE_BIT(found->field->type) & STRING_TYPES
            ? has_offsets(batches, found, __func__)
            : position_is_nested(batches->at, found->field, __func__) &&
                  position_has_type(batches->at, found->field, TYPE_RANGE(CREAK_TYPE_LIST, CREAK_TYPE_MAP), __func__);
    return fits ? array_offsets(found->values) : NULL;
}

creak_bytes creak_batches_bytes(creak_batches *batches, int32_t column, int64_t slot) {
    const indexed_field *found =
        column_for(batches, column, STRING_TYPES | TYPE_BIT(CREAK_TYPE_FIXED_BINARY), __func__);
    if (!found || !position_has_index(batches->at, "Slot", slot, found->values->length) ||
        !position_has_value(batches->at, found->field, found->values, slot, __func__))
        return NO_TEXT;
    return array_bytes(found->values, slot);
}

static bool export_both(const position *at, struct ArrowSchema *schema_out, struct ArrowArray *array_out) {
    const creak_field *root = reader_schema(at->read);
    if (schema_out && !export_reader_schema(at->read, NULL, schema_out))
        return false;
    if (!array_out || export_array(root, &at->current.columns, NULL, array_out))
        return true;
    if (schema_out)
        schema_out->release(schema_out);
    return false;
}

bool creak_batches_export(creak_batches *batches, struct ArrowSchema *schema_out, struct ArrowArray *array_out) {
    if (schema_out)
        *schema_out = (struct ArrowSchema){0};
    if (array_out)
        *array_out = (struct ArrowArray){0};
    if (array_out ? !batches_is_ready(batches, __func__) : !batches_is_usable(batches))
        return false;
    if (export_both(batches->at, schema_out, array_out))
        return true;
    batches->at->store.error = error_no_memory(batches->at->store.file);
    return false;
}
