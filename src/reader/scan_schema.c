#include "reader/scan_schema.h"

#include "base/utf8.h"
#include "format/schema/types.h"
#include "reader/decode/constant.h"
#include "reader/decode/scalar.h"

#include <stdlib.h>

static const char *file_name(const creak_scan *scan, size_t index) {
    return scan->files.items[index].origin->name;
}

static int compare_start_with_folder(const void *start, const void *folder) {
    const creak_bytes *name = start;
    const char *whole = *(const char *const *)folder;
    int order = strncmp((const char *)name->data, whole, name->size);
    return order ? order : -(whole[name->size] != '\0');
}

static bool is_source(const scan_schema *columns, creak_bytes folder) {
    size_t count = columns->scan->listing.folders.count;
    return count && bsearch(&folder, columns->sources, count, sizeof *columns->sources, compare_start_with_folder);
}

/* What follows the outermost folder that was listed. A pattern in the working folder gives names without its "./". */
static const char *below_source(const scan_schema *columns, const char *name) {
    if (*name != '/' && !strstr(name, "://") && is_source(columns, bytes_of_text("./")))
        return name;
    for (const char *end = name; (end = strchr(end, '/'));)
        if (is_source(columns, (creak_bytes){(const uint8_t *)name, (size_t)(++end - name)}))
            return end;
    return "";
}

/* The end of a file's name, where its partition keys are. */
static const char *path_with_keys(const scan_schema *columns, const char *name) {
    const creak_scan *scan = columns->scan;
    if (scan->options.hive == CREAK_HIVE_NONE)
        return "";
    size_t size = scan->hive_base ? strlen(scan->hive_base) : 0;
    if (size && strncmp(name, scan->hive_base, size) == 0 &&
        (name[size - 1] == '/' || name[size] == '/' || !name[size]))
        return name + size;
    return scan->options.hive == CREAK_HIVE_ALL ? name : below_source(columns, name);
}

const creak_field *column_named(const schema *columns, creak_bytes name) {
    for (int32_t i = 0; i < columns->root->child_count; i++)
        if (bytes_equal(columns->root->children[i].node->stored_name, name))
            return &columns->root->children[i];
    return NULL;
}

static added_set only(size_t added) {
    return (added_set)1 << MIN(added, 63);
}

/* The latest that the caller gave for the key, or 0. */
static int32_t stated_type(const creak_scan *scan, creak_bytes key) {
    for (size_t i = scan->key_types.count; i-- > 0;)
        if (bytes_equal(bytes_of_text(scan->key_types.items[i].key), key))
            return scan->key_types.items[i].type;
    return 0;
}

static creak_error *check_stated_type(const scan_schema *columns, const char *name) {
    const creak_scan *scan = columns->scan;
    size_t key = 0;
    while (key < columns->keys.count && !bytes_equal(columns->added.items[key].name, bytes_of_text(name)))
        key++;
    if (key == columns->keys.count)
        return MISUSE(UNKNOWN_COLUMN, "A type is given for '%s', which is not among the partition keys", name);
    creak_field field = field_of_type(columns->added.items[key].type);
    creak_error *error = NULL;
    for (size_t i = 0; !error && i < scan->files.count; i++) {
        text value = {0};
        if (scan_schema_value(columns, key, file_name(scan, i), &field, &value) == PARTITION_MISFIT && !value.failed)
            error = ERROR_AT(place_of_file(file_name(scan, i)), WRONG_TYPE,
                             "The partition key '%s' is to be %s, and cannot be '%s'", name, type_name(field.type),
                             value.data);
        else if (value.failed)
            error = error_no_memory(NULL);
        free(value.data);
    }
    return error;
}

static creak_error *find_keys(scan_schema *columns) {
    const creak_scan *scan = columns->scan;
    for (size_t i = 0; i < scan->files.count; i++) {
        const char *repeated = NULL;
        if (!partition_keys_add(&columns->keys, path_with_keys(columns, file_name(scan, i)), &repeated))
            return error_no_memory(NULL);
        if (repeated && scan->options.hive != CREAK_HIVE_ALL)
            return error_with_hint(ERROR_AT(place_of_file(file_name(scan, i)), COLUMN_DIFFERS,
                                            "The partition key '%s' has two values in the file's path", repeated),
                                   "hive", "takes that of the inner folder");
    }
    for (size_t i = 0; i < columns->keys.count; i++) {
        creak_bytes name = partition_key_name(&columns->keys.items[i]);
        int32_t stated = stated_type(scan, name), type = stated ? stated : partition_key_type(&columns->keys.items[i]);
        if (!LIST_PUSH(&columns->added, (added_column){name, type, .nullable = true}))
            return error_no_memory(NULL);
    }
    creak_error *error = NULL;
    for (size_t i = 0; !error && i < scan->key_types.count; i++)
        error = check_stated_type(columns, scan->key_types.items[i].key);
    return error;
}

static int32_t type_of_names(const creak_scan *scan) {
    for (size_t i = 0; i < scan->files.count; i++)
        if (utf8_valid_prefix(bytes_of_text(file_name(scan, i))) != strlen(file_name(scan, i)))
            return CREAK_TYPE_BINARY;
    return CREAK_TYPE_STRING;
}

static bool add_column(scan_schema *columns, const char *name, int32_t type) {
    return LIST_PUSH(&columns->added, (added_column){.name = bytes_of_text(name), .type = type});
}

creak_error *scan_schema_start(const creak_scan *scan, scan_schema *out) {
    const name_list *folders = &scan->listing.folders;
    *out = (scan_schema){.scan = scan};
    if (folders->count) {
        if (!(out->sources = malloc(folders->count * sizeof *out->sources)))
            return error_no_memory(NULL);
        memcpy(out->sources, folders->items, folders->count * sizeof *out->sources);
        qsort(out->sources, folders->count, sizeof *out->sources, names_compare);
    }
    creak_error *error = find_keys(out);
    if (error)
        return error;
    bool ok = (!scan->file_column || add_column(out, scan->file_column, type_of_names(scan))) &&
              (!scan->row_column || add_column(out, scan->row_column, CREAK_TYPE_INT64));
    return ok ? NULL : error_no_memory(NULL);
}

bool scan_schema_is_row_column(const scan_schema *columns, size_t added) {
    return columns->scan->row_column && added + 1 == columns->added.count;
}

partition_presence scan_schema_value(const scan_schema *columns, size_t added, const char *file,
                                     const creak_field *field, text *out) {
    if (added < columns->keys.count)
        return partition_value(columns->added.items[added].name, path_with_keys(columns, file), field, out);
    if (scan_schema_is_row_column(columns, added))
        return PARTITION_ABSENT;
    text_add(out, file);
    return PARTITION_PRESENT;
}

/* The filter, bound to a schema of the added columns that a file's name gives. */
typedef struct name_filter {
    schema_union known;
    bound_filter *filter; /* NULL if it does not fit those */
    size_t *added;        /* for each leaf */
    array *operands;
} name_filter;

/* A filter that does not fit may yet fit the type in which the files store a key. Otherwise it fails again when it is
 * bound to the whole schema. */
static creak_error *name_filter_bind(scan_schema *columns, added_set unknown, name_filter *out) {
    const creak_scan *scan = columns->scan;
    size_t count = 0;
    added_column *constants = malloc(columns->added.count * sizeof *constants);
    bool ok = constants && (out->added = malloc(columns->added.count * sizeof *out->added)) &&
              (out->operands = calloc(columns->added.count, sizeof *out->operands));
    for (size_t i = 0; ok && i < columns->added.count; i++)
        if (!(unknown & only(i)) && !scan_schema_is_row_column(columns, i)) {
            constants[count] = columns->added.items[i];
            out->added[count++] = i;
        }
    ok = ok && schema_union_add_columns(&out->known, constants, count);
    free(constants);
    creak_error *error =
        ok ? filter_bind_known(scan->filter, &out->known.schema, &scan->options, &out->filter) : error_no_memory(NULL);
    const creak_field *operand;
    for (int32_t i = 0; out->filter && (operand = bound_filter_column(out->filter, i)); i++)
        columns->filtered |= only(out->added[operand->first_leaf]);
    if (creak_error_reason(error) != CREAK_REASON_WRONG_TYPE)
        return error;
    creak_error_free(error);
    return NULL;
}

/* A file without a folder for some key may store that column itself, so it may match. False without memory. */
static bool name_may_match(const scan_schema *columns, const name_filter *by, const char *file, bool *may_match) {
    const options *with = &columns->scan->options;
    bool ok = true, is_known = true;
    int32_t count = 0;
    for (const creak_field *field; ok && is_known && (field = bound_filter_column(by->filter, count)); count++) {
        text value = {0};
        partition_presence presence = scan_schema_value(columns, by->added[field->first_leaf], file, field, &value);
        creak_bytes bytes = {(const uint8_t *)value.data, value.size};
        is_known = presence == PARTITION_PRESENT || presence == PARTITION_NULL;
        ok = !value.failed &&
             (presence == PARTITION_PRESENT ? array_of_value(field, with, bytes, 1, NULL, &by->operands[count])
                                            : array_of_nulls(field, with, 1, NULL, &by->operands[count]));
        free(value.data);
    }
    row_ranges kept = {0};
    ok = ok && (!is_known || filter_evaluate(by->filter, NULL, by->operands, 1, &kept));
    *may_match = !is_known || kept.count;
    free(kept.items);
    while (count > 0)
        array_clear(&by->operands[--count]);
    return ok;
}

/* Rows are skipped before they are filtered, so a skip needs the row count of every file. */
creak_error *scan_schema_choose_files(scan_schema *columns, added_set unknown, file_indices *out) {
    const creak_scan *scan = columns->scan;
    name_filter by = {0};
    creak_error *error = LIST_RESERVE(out, scan->files.count) ? NULL : error_no_memory(NULL);
    bool has_constants = columns->added.count > (scan->row_column != NULL) && unknown != ALL_ADDED &&
                         scan->options.unites != CREAK_ALL_FOOTERS;
    if (!error && scan->filter && has_constants && !scan->options.skip)
        error = name_filter_bind(columns, unknown, &by);
    for (size_t i = 0; !error && i < scan->files.count; i++) {
        bool may_match = true;
        if (by.filter && !name_may_match(columns, &by, file_name(scan, i), &may_match))
            error = error_no_memory(NULL);
        if (may_match)
            out->items[out->count++] = i;
    }
    free(by.operands);
    free(by.added);
    bound_filter_free(by.filter);
    schema_union_clear(&by.known);
    return error;
}

bool scan_schema_keep_key_values(scan_schema *columns, size_t index, const creak_file *file) {
    if (!columns->scan->options.key_values || (columns->key_values && columns->key_values[index].bytes.data))
        return true;
    if (!columns->key_values && !(columns->key_values = calloc(columns->scan->files.count, sizeof(thrift_list))))
        return false;
    thrift_list kept = file->metadata->stored.key_value_metadata;
    uint8_t *copy = malloc(kept.bytes.size + 1);
    if (copy && kept.bytes.size)
        memcpy(copy, kept.bytes.data, kept.bytes.size);
    kept.bytes.data = copy;
    columns->key_values[index] = kept;
    return copy != NULL;
}

/* The name is the scan's, since the schema outlives the file. */
creak_error *scan_schema_add_file(scan_schema *columns, size_t index, const creak_file *file) {
    const schema *stored = &file->metadata->schema;
    const char *name = file_name(columns->scan, index);
    if (!scan_schema_keep_key_values(columns, index, file))
        return error_no_memory(name);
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

/* A column that the files store wins over the folder's name, which Iceberg escapes and Hudi rounds. */
static creak_error *yield_to_stored(scan_schema *columns, size_t key, const creak_field *stored) {
    added_column *column = &columns->added.items[key];
    columns->stored |= only(key);
    column->is_stored = true;
    column->leaf = type_is_nested(stored->type) ? -1 : stored->first_leaf;
    if (!stated_type(columns->scan, column->name) || column->type == stored->type)
        return NULL;
    return ERROR_AT(place_of_file(schema_union_history(&columns->all, stored).file), WRONG_TYPE,
                    "The partition key '%s' is to be %s, but the file stores it as %s", stored->name,
                    type_name(column->type), type_name(stored->type));
}

static creak_error *check_name_is_free(const scan_schema *columns, size_t added, bool is_taken) {
    creak_bytes name = columns->added.items[added].name;
    for (size_t before = 0; before < added; before++)
        is_taken |= bytes_equal(columns->added.items[before].name, name);
    if (!is_taken)
        return NULL;
    return ERROR_AT(place_of_file(columns->all.first_file), BAD_ARGUMENT,
                    "The %s column cannot be named '%s', because another column is",
                    scan_schema_is_row_column(columns, added) ? "row" : "file", (const char *)name.data);
}

creak_error *scan_schema_finish(scan_schema *columns) {
    creak_error *error = schema_union_end_files(&columns->all) ? NULL : error_no_memory(columns->all.first_file);
    bool has_new_column = false;
    for (size_t i = 0; !error && i < columns->added.count; i++) {
        const creak_field *stored = column_named(&columns->all.schema, columns->added.items[i].name);
        has_new_column |= !stored;
        if (i >= columns->keys.count)
            error = check_name_is_free(columns, i, stored != NULL);
        else if (stored)
            error = yield_to_stored(columns, i, stored);
    }
    if (!error && has_new_column &&
        !schema_union_add_columns(&columns->all, columns->added.items, columns->added.count))
        error = error_no_memory(columns->all.first_file);
    return error;
}

void scan_schema_clear(scan_schema *columns) {
    schema_union_clear(&columns->all);
    creak_metadata_free(columns->first_metadata);
    partition_keys_clear(&columns->keys);
    free(columns->added.items);
    free(columns->sources);
    for (size_t i = 0; columns->key_values && i < columns->scan->files.count; i++)
        free((void *)columns->key_values[i].bytes.data);
    free(columns->key_values);
}

creak_error *scan_schema_explain(const scan_schema *columns, creak_error *error) {
    if (creak_error_reason(error) != CREAK_REASON_UNKNOWN_COLUMN)
        return error;
    partition_keys all = {0};
    size_t key = 0;
    bool has_memory = partition_keys_add(&all, columns->all.first_file, &(const char *){NULL});
    while (key < all.count && column_named(&columns->all.schema, partition_key_name(&all.items[key])))
        key++;
    if (!has_memory) {
        creak_error_free(error);
        error = error_no_memory(NULL);
    } else if (key < all.count) {
        error = error_with_hint(error, "hive", "makes columns of folders such as '%s=...'", all.items[key].name);
    } else if (columns->scan->files.count > 1 && !columns->scan->options.unites) {
        error = error_with_hint(error, "union", "also looks in the other files");
    }
    partition_keys_clear(&all);
    return error;
}
