#include "reader/scan_schema.h"

#include "base/utf8.h"
#include "reader/decode/constant.h"

#include <stdlib.h>

static const char *file_name(const creak_scan *scan, size_t index) {
    return scan->files.items[index].origin->name;
}

/* The end of a file's name, where its partition keys are. */
static const char *below_base(const creak_scan *scan, const char *name) {
    size_t size = scan->hive_base ? strlen(scan->hive_base) : 0;
    if (size == 0 || strncmp(name, scan->hive_base, size) != 0)
        return name;
    return name[size - 1] == '/' || name[size] == '/' || name[size] == '\0' ? name + size : name;
}

static creak_bytes key_name(const partition_key *key) {
    return (creak_bytes){(const uint8_t *)key->name, key->name_size};
}

static const creak_field *column_named(const creak_field *root, creak_bytes name) {
    for (int32_t i = 0; i < root->child_count; i++)
        if (bytes_equal(root->children[i].node->stored_name, name))
            return &root->children[i];
    return NULL;
}

static void set_keeps_zeros(scan_schema *columns, size_t key, bool keeps_zeros) {
    columns->keys.items[key].keeps_zeros = keeps_zeros;
    columns->added.items[key].type = partition_key_type(&columns->keys.items[key]);
}

creak_error *scan_schema_start(const creak_scan *scan, scan_schema *out) {
    *out = (scan_schema){.scan = scan};
    bool ok = true, names_are_text = true;
    for (size_t i = 0; ok && i < scan->files.count; i++) {
        creak_bytes name = bytes_of_text(file_name(scan, i));
        names_are_text &= !scan->file_column || utf8_valid_prefix(name) == name.size;
        ok = partition_keys_add(&out->keys, below_base(scan, file_name(scan, i)));
    }
    out->key_columns = scan->options.hive ? out->keys.count : 0;
    for (size_t i = 0; ok && i < out->key_columns; i++) {
        const partition_key *key = &out->keys.items[i];
        ok = LIST_PUSH(&out->added, (added_column){key_name(key), partition_key_type(key), .nullable = true});
    }
    int32_t name_type = names_are_text ? CREAK_TYPE_STRING : CREAK_TYPE_BINARY;
    if (ok && scan->file_column)
        ok = LIST_PUSH(&out->added, (added_column){.name = bytes_of_text(scan->file_column), .type = name_type});
    if (ok && scan->row_column)
        ok = LIST_PUSH(&out->added, (added_column){.name = bytes_of_text(scan->row_column), .type = CREAK_TYPE_INT64});
    return ok ? NULL : error_no_memory(NULL);
}

bool scan_schema_is_row_column(const scan_schema *columns, size_t added) {
    return columns->scan->row_column && added + 1 == columns->added.count;
}

partition_presence scan_schema_value(const scan_schema *columns, size_t added, const char *file, text *out) {
    if (added < columns->key_columns)
        return partition_value(&columns->keys.items[added], below_base(columns->scan, file), out);
    if (scan_schema_is_row_column(columns, added))
        return PARTITION_ABSENT;
    text_add(out, file);
    return PARTITION_PRESENT;
}

/* `filter` is bound to a schema of added columns alone, and `operands` has room for them. A file without a folder for
 * some key may store that column itself, so it may match. False without memory. */
static bool name_may_match(const scan_schema *columns, const bound_filter *filter, const char *file, array *operands,
                           bool *may_match) {
    const options *with = &columns->scan->options;
    bool ok = true, is_known = true;
    int32_t count = 0;
    for (const creak_field *field; ok && is_known && (field = bound_filter_column(filter, count)); count++) {
        text value = {0};
        partition_presence presence = scan_schema_value(columns, (size_t)field->first_leaf, file, &value);
        creak_bytes bytes = {(const uint8_t *)value.data, value.size};
        is_known = presence != PARTITION_ABSENT;
        ok = !value.failed &&
             (presence == PARTITION_PRESENT ? array_of_value(field, with, bytes, 1, NULL, &operands[count])
                                            : array_of_nulls(field, with, 1, NULL, &operands[count]));
        free(value.data);
    }
    row_ranges kept = {0};
    ok = ok && (!is_known || filter_evaluate(filter, NULL, operands, 1, &kept));
    *may_match = !is_known || kept.count;
    free(kept.items);
    while (count > 0)
        array_clear(&operands[--count]);
    return ok;
}

/* Only a file tells whether zip=01234 is text, and none is open yet. So the filter is tried both ways. If it fits only
 * the way that turns out wrong, or neither, it fails again when it is bound to the whole schema. `*out` may stay NULL.
 */
static creak_error *bind_to_constants(scan_schema *columns, size_t constants, schema_union *known, bound_filter **out) {
    for (int keeps_zeros = 0; keeps_zeros <= 1; keeps_zeros++) {
        for (size_t i = 0; i < columns->key_columns; i++)
            set_keeps_zeros(columns, i, keeps_zeros);
        if (!schema_union_add_columns(known, columns->added.items, constants))
            return error_no_memory(NULL);
        creak_error *error = filter_bind_known(columns->scan->filter, &known->schema, &columns->scan->options, out);
        if (creak_error_reason(error) != CREAK_REASON_WRONG_TYPE)
            return error;
        creak_error_free(error);
    }
    return NULL;
}

/* Rows are skipped before they are filtered, so a skip needs the row count of every file. */
creak_error *scan_schema_choose_files(scan_schema *columns, bool may_drop, file_indices *out) {
    const creak_scan *scan = columns->scan;
    size_t constants = columns->added.count - (scan->row_column != NULL);
    schema_union known = {0};
    bound_filter *filter = NULL;
    array *operands = NULL;
    creak_error *error = NULL;
    bool ok = LIST_RESERVE(out, scan->files.count);
    if (ok && may_drop && scan->filter && constants && !scan->options.skip) {
        ok = (operands = calloc(constants, sizeof *operands)) != NULL;
        error = ok ? bind_to_constants(columns, constants, &known, &filter) : NULL;
    }
    const creak_field *operand;
    for (int32_t i = 0; filter && (operand = bound_filter_column(filter, i)); i++)
        if ((size_t)operand->first_leaf < columns->key_columns)
            columns->keys.items[operand->first_leaf].is_filtered = true;
    for (size_t i = 0; ok && i < scan->files.count; i++) {
        bool may_match = true;
        ok = !filter || name_may_match(columns, filter, file_name(scan, i), operands, &may_match);
        if (may_match)
            out->items[out->count++] = i;
    }
    free(operands);
    bound_filter_free(filter);
    schema_union_clear(&known);
    return ok ? error : error_no_memory(NULL);
}

/* The name is the scan's, since the schema outlives the file. */
creak_error *scan_schema_add_file(scan_schema *columns, size_t index, const creak_file *file) {
    const schema *stored = &file->metadata->schema;
    const char *name = file_name(columns->scan, index);
    if (columns->first_metadata)
        return schema_union_add_file(&columns->all, stored, name, &columns->scan->options) ? NULL
                                                                                           : error_no_memory(name);
    columns->first_metadata = creak_metadata_copy(file->metadata);
    columns->all = (schema_union){.schema = *stored, .first_file = name};
    return NULL;
}

creak_error *scan_schema_add_any_file(scan_schema *columns) {
    const creak_scan *scan = columns->scan;
    creak_file *file = NULL;
    creak_error *error = NULL;
    size_t i = 0;
    for (; !file && i < scan->files.count && (!error || creak_error_is(error, CREAK_READ_INVALID)); i++) {
        creak_error_free(error);
        file = scan->files.items[i].open ? file_retain(scan->files.items[i].open) : NULL;
        error = file ? NULL : creak_file_open(scan, (int64_t)i, &file);
    }
    if (file)
        error = scan_schema_add_file(columns, i - 1, file);
    creak_file_free(file);
    return error;
}

/* Polars stores each key in the files too. Where its type is one that no folder's name gives, that column is read. */
static void yield_to_stored_keys(scan_schema *columns) {
    for (size_t i = columns->key_columns; i-- > 0;) {
        partition_key *key = &columns->keys.items[i];
        int32_t type = creak_field_type(column_named(columns->all.schema.root, key_name(key)));
        if (type != CREAK_TYPE_BOOLEAN && type != CREAK_TYPE_TIME && type != CREAK_TYPE_TIMESTAMP &&
            (type < CREAK_TYPE_FLOAT16 || type > CREAK_TYPE_DECIMAL))
            continue;
        columns->chose_files_wrongly |= key->is_filtered;
        free(key->name);
        memmove(key, key + 1, (--columns->keys.count - i) * sizeof *key);
        memmove(&columns->added.items[i], &columns->added.items[i + 1],
                (--columns->added.count - i) * sizeof *columns->added.items);
        columns->key_columns--;
    }
}

creak_error *scan_schema_finish(scan_schema *columns) {
    yield_to_stored_keys(columns);
    added_column *added = columns->added.items;
    const char *file = columns->all.first_file;
    for (size_t i = 0; i < columns->key_columns; i++) {
        const creak_field *stored = column_named(columns->all.schema.root, added[i].name);
        set_keeps_zeros(columns, i, creak_field_type(stored) == CREAK_TYPE_STRING);
    }
    for (size_t i = columns->key_columns; i < columns->added.count; i++) {
        bool is_taken = column_named(columns->all.schema.root, added[i].name) != NULL;
        for (size_t before = 0; before < i; before++)
            is_taken |= bytes_equal(added[before].name, added[i].name);
        if (is_taken)
            return ERROR_AT(place_of_file(file), BAD_ARGUMENT,
                            "The %s column cannot be named '%s', because another column is",
                            scan_schema_is_row_column(columns, i) ? "row" : "file", (const char *)added[i].name.data);
    }
    return !columns->added.count || schema_union_add_columns(&columns->all, added, columns->added.count)
               ? NULL
               : error_no_memory(file);
}

void scan_schema_clear(scan_schema *columns) {
    schema_union_clear(&columns->all);
    creak_metadata_free(columns->first_metadata);
    partition_keys_clear(&columns->keys);
    free(columns->added.items);
}

static const partition_key *key_left_out(const scan_schema *columns) {
    for (size_t i = columns->key_columns; i < columns->keys.count; i++)
        if (!column_named(columns->all.schema.root, key_name(&columns->keys.items[i])))
            return &columns->keys.items[i];
    return NULL;
}

#define HIVE_ADVICE "--hive (CREAK_HIVE) makes columns of folders such as '%s=...'"

creak_error *scan_schema_warning(const scan_schema *columns) {
    const partition_key *key = key_left_out(columns);
    return key ? ERROR_AT(place_of_file(NULL), COLUMN_LEFT_OUT, "The partition keys are left out; " HIVE_ADVICE,
                          key->name)
               : NULL;
}

creak_error *scan_schema_explain(const scan_schema *columns, creak_error *error) {
    if (creak_error_reason(error) != CREAK_REASON_UNKNOWN_COLUMN)
        return error;
    const partition_key *key = key_left_out(columns);
    if (key)
        return error_with_more(error, "; " HIVE_ADVICE, key->name);
    if (columns->scan->files.count > 1 && !columns->scan->options.unites)
        return error_with_more(error, "; --union (CREAK_UNION) also looks in the other files");
    return error;
}
