#include "reader/scan.h"

#include "file/baseline/baseline.h"
#include "format/crypto/keys.h"
#include "format/schema/typed.h"
#include "io/fetch.h"
#include "io/folder.h"
#include "reader/context.h"
#include "reader/dataset/partitions.h"

#include <creak/output.h>
#include <stdlib.h>

/* Stands in for a scan that could not be allocated. It is never written to, since it is not usable. */
static const creak_scan unallocated = {.is_unallocated = true};

creak_scan *creak_scan_new(creak_context *context) {
    creak_scan *scan = malloc(sizeof *scan);
    neighbourhood *neighbours = scan ? neighbourhood_new() : NULL;
    if (!neighbours) {
        free(scan);
        return (creak_scan *)&unallocated;
    }
    *scan =
        (creak_scan){.context = context_retain(context), .options = options_default(), .hints.neighbours = neighbours};
    return scan;
}

void creak_scan_free(creak_scan *scan) {
    if (!scan || scan->is_unallocated)
        return;
    for (size_t i = 0; i < scan->files.count; i++) {
        origin_release(scan->files.items[i].origin);
        creak_file_free(scan->files.items[i].open);
    }
    free(scan->files.items);
    listing_clear(&scan->listing);
    names_clear(&scan->columns);
    names_clear(&scan->excluded);
    free(scan->hive_base);
    for (size_t i = 0; i < scan->key_types.count; i++)
        free(scan->key_types.items[i].key);
    free(scan->key_types.items);
    free(scan->file_column);
    free(scan->row_column);
    free(scan->row_groups.items);
    filter_release(scan->filter);
    creak_keys_free(scan->supplier.keys);
    baseline_release(scan->options.baseline);
    creak_file_free(scan->hints.schema_file);
    free(scan->hints.typed_schema);
    neighbourhood_release(scan->hints.neighbours);
    creak_context_free(scan->context);
    creak_error_free(scan->error);
    free(scan);
}

const creak_error *creak_scan_error(const creak_scan *scan) {
    return !scan ? NULL : scan->is_unallocated ? error_static_no_memory() : scan->error;
}

creak_error *scan_check(const creak_scan *scan) {
    return scan ? creak_error_copy(creak_scan_error(scan)) : MISUSE(BAD_ARGUMENT, "The scan is NULL");
}

/* Takes over the references in `file`. */
static void add_file(creak_scan *scan, scan_file file) {
    if (scan_is_usable(scan) && LIST_PUSH(&scan->files, file))
        return;
    origin_release(file.origin);
    creak_file_free(file.open);
    if (scan_is_usable(scan))
        scan->error = error_no_memory(NULL);
}

static void add_origin(creak_scan *scan, creak_error *error, origin *from) {
    if (!error)
        add_file(scan, (scan_file){from, NULL});
    else if (scan_is_usable(scan))
        scan->error = error;
    else
        creak_error_free(error);
}

void creak_scan_add_path(creak_scan *scan, const char *path) {
    if (!scan_is_usable(scan))
        return;
    origin_list found = {0};
    scan->error = origins_of_path(path, &scan->listing, scan->options.salvage, &found);
    for (size_t i = 0; i < found.count; i++)
        add_origin(scan, NULL, found.items[i]);
    free(found.items);
}

void creak_scan_add_memory(creak_scan *scan, const char *name, const void *bytes, size_t size) {
    origin *from = NULL;
    creak_error *error = origin_of_memory(name, bytes, size, &from);
    add_origin(scan, error, from);
}

void creak_scan_add_source(creak_scan *scan, const char *name, const creak_source *source, void *self) {
    origin *from = NULL;
    creak_error *error = origin_of_source(name, source, self, &from);
    add_origin(scan, error, from);
}

void creak_scan_add_file(creak_scan *scan, creak_file *file) {
    if (!file || !file->metadata)
        add_origin(scan, MISUSE(BAD_ARGUMENT, "The file is %s", file ? "still being opened" : "NULL"), NULL);
    else
        add_file(scan, (scan_file){origin_retain(file->input.origin), file_retain(file)});
}

void creak_scan_set_schema_from(creak_scan *scan, creak_file *file) {
    if (!scan_is_usable(scan))
        return;
    if (!file || !file->metadata) {
        scan->error = MISUSE(BAD_ARGUMENT, "The file with the schema is %s", file ? "still being opened" : "NULL");
        return;
    }
    creak_file *before = scan->hints.schema_file;
    scan->hints.schema_file = file_retain(file);
    creak_file_free(before);
    free(scan->hints.typed_schema);
    scan->hints.typed_schema = NULL;
}

const char *creak_scan_file_name(const creak_scan *scan, int64_t index) {
    return scan && index >= 0 && (size_t)index < scan->files.count ? scan->files.items[index].origin->name : NULL;
}

static creak_error *check_index(const creak_scan *scan, int64_t index) {
    creak_error *error = scan_check(scan);
    if (error || creak_scan_file_name(scan, index))
        return error;
    return MISUSE(INDEX_OUT_OF_RANGE, "There is no file %" PRId64 ": the scan has %zu", index, scan->files.count);
}

static creak_error *load_input(const input *in, int64_t limit, creak_bytes *out) {
    if (in->size > limit) {
        fault problem;
        fault_set_limit(&problem, "The file's size", in->size, limit, CREAK_MAX_MEMORY_BYTES);
        return error_from_fault(place_of_file(in->name), &problem);
    }
    uint8_t *bytes = malloc((size_t)in->size + 1);
    creak_error *error = bytes ? fetch_part(in, PART_UNIDENTIFIED, place_of_file(in->name), 0, bytes, (size_t)in->size)
                               : error_no_memory(in->name);
    if (!error)
        error = input_check_unchanged(in);
    if (error)
        free(bytes);
    else
        *out = (creak_bytes){bytes, (size_t)in->size};
    return error;
}

creak_error *creak_scan_load(const creak_scan *scan, int64_t index, creak_bytes *out) {
    if (!out)
        return MISUSE(BAD_ARGUMENT, "The result of creak_scan_load is NULL");
    *out = (creak_bytes){0};
    input in;
    creak_error *error = check_index(scan, index);
    if (!error)
        error = input_open(scan->files.items[index].origin, &in);
    if (error)
        return error;
    error = load_input(&in, scan->options.max_memory_bytes, out);
    input_close(&in);
    return error;
}

creak_error *creak_file_open(const creak_scan *scan, int64_t index, creak_file **out) {
    if (!out)
        return MISUSE(BAD_ARGUMENT, "The result of creak_file_open is NULL");
    *out = NULL;
    creak_error *error = check_index(scan, index);
    if (error)
        return error;
    return file_open(scan->files.items[index].origin, &scan->options, scan->supplier, out);
}

void creak_scan_set_metadata_source(creak_scan *scan, creak_metadata_source *source, void *self) {
    if (scan_is_usable(scan))
        scan->supplier = (footer_supplier){source, self, scan->supplier.keys};
}

void creak_scan_set_keys(creak_scan *scan, creak_keys *keys) {
    if (!scan_is_usable(scan))
        return;
    creak_keys *before = scan->supplier.keys;
    scan->supplier.keys = keys_share(keys);
    creak_keys_free(before);
}

/* Sets `*kept` to a copy of `name`, or fails the scan. */
static bool keep_name(creak_scan *scan, const char *what, const char *name, char **kept) {
    char *copy = name ? strdup(name) : NULL;
    if (!copy) {
        scan->error = name ? error_no_memory(NULL) : MISUSE(BAD_ARGUMENT, "The %s is NULL", what);
        return false;
    }
    free(*kept);
    *kept = copy;
    return true;
}

void creak_scan_set_schema(creak_scan *scan, const char *columns) {
    if (!scan_is_usable(scan) || !keep_name(scan, "schema", columns, &scan->hints.typed_schema))
        return;
    schema parsed;
    scan->error = typed_schema_parse(bytes_of_text(columns), &parsed);
    schema_clear(&parsed);
    creak_file_free(scan->hints.schema_file);
    scan->hints.schema_file = NULL;
}

static bool add_column_path(creak_scan *scan, name_list *paths, const char *path) {
    char *copy = NULL;
    if (keep_name(scan, "column's path", path, &copy) && !LIST_PUSH(paths, copy)) {
        free(copy);
        scan->error = error_no_memory(NULL);
    }
    return !scan->error;
}

int32_t creak_scan_select(creak_scan *scan, const char *path) {
    bool is_added = scan_is_usable(scan) && add_column_path(scan, &scan->columns, path);
    return is_added ? (int32_t)scan->columns.count - 1 : CREAK_UNKNOWN;
}

void creak_scan_exclude_column(creak_scan *scan, const char *path) {
    if (scan_is_usable(scan))
        add_column_path(scan, &scan->excluded, path);
}

void creak_scan_set_hive_base(creak_scan *scan, const char *folder) {
    if (scan_is_usable(scan))
        keep_name(scan, "base folder", folder, &scan->hive_base);
}

static void add_key_type(creak_scan *scan, const char *key, int32_t type) {
    key_type stated = {.type = type};
    if (keep_name(scan, "partition key", key, &stated.key) && !LIST_PUSH(&scan->key_types, stated)) {
        free(stated.key);
        scan->error = error_no_memory(NULL);
    }
}

void creak_scan_set_hive_type(creak_scan *scan, const char *key, const char *type) {
    if (!scan_is_usable(scan))
        return;
    int32_t named = type ? partition_type_named(type) : 0;
    if (named)
        add_key_type(scan, key, named);
    else
        scan->error = MISUSE(BAD_ARGUMENT, "The type of a partition key is '%s', and must be " PARTITION_TYPES,
                             type ? type : "NULL");
}

void creak_scan_set_file_column(creak_scan *scan, const char *name) {
    if (scan_is_usable(scan))
        keep_name(scan, "name of the file column", name, &scan->file_column);
}

void creak_scan_set_row_column(creak_scan *scan, const char *name) {
    if (scan_is_usable(scan))
        keep_name(scan, "name of the row column", name, &scan->row_column);
}

void creak_scan_select_row_group(creak_scan *scan, int64_t number) {
    if (!scan_is_usable(scan))
        return;
    if (number < 0) {
        scan->error = MISUSE(BAD_ARGUMENT, "The row group is %" PRId64 ", below 0", number);
        return;
    }
    size_t at = scan->row_groups.count;
    while (at > 0 && scan->row_groups.items[at - 1] >= number)
        at--;
    size_t after = scan->row_groups.count - at;
    if (after && scan->row_groups.items[at] == number)
        return;
    if (!LIST_PUSH(&scan->row_groups, number)) {
        scan->error = error_no_memory(NULL);
        return;
    }
    memmove(&scan->row_groups.items[at + 1], &scan->row_groups.items[at], after * sizeof number);
    scan->row_groups.items[at] = number;
}

void creak_scan_select_split(creak_scan *scan, int64_t offset, int64_t length) {
    if (!scan_is_usable(scan))
        return;
    if (offset < 0 || length < 0) {
        scan->error =
            MISUSE(BAD_ARGUMENT, "The split has offset %" PRId64 " and length %" PRId64 ", and neither may be below 0",
                   offset, length);
        return;
    }
    scan->has_split = true;
    scan->split_start = offset;
    scan->split_end = offset + MIN(length, INT64_MAX - offset);
}

void creak_scan_set_interrupt(creak_scan *scan, const volatile int *flag) {
    if (scan_is_usable(scan))
        scan->options.interrupt = flag;
}

void creak_scan_set(creak_scan *scan, int32_t option, int64_t value) {
    if (!scan_is_usable(scan))
        return;
    const option_rule *rule = option_rule_of(option);
    if (!rule)
        scan->error = MISUSE(BAD_ARGUMENT, "No option has the number %" PRId32, option);
    else if (value < rule->least || value > rule->most)
        scan->error = MISUSE(BAD_ARGUMENT, "%s is %" PRId64 ", and must be from %" PRId64 " to %" PRId64, rule->name,
                             value, rule->least, rule->most);
    else
        *option_value(&scan->options, rule) = value;
}

creak_error *scan_check_output(const creak_scan *scan, const char *path) {
    creak_error *error = NULL;
    for (size_t i = 0; !error && i < scan->files.count; i++)
        error = creak_output_check(path, scan->files.items[i].origin->name);
    name_list key_files = keys_files(scan->supplier.keys);
    for (size_t i = 0; !error && i < key_files.count; i++)
        error = creak_output_check(path, key_files.items[i]);
    const creak_file *schema_file = scan->hints.schema_file;
    return error || !schema_file ? error : creak_output_check(path, creak_file_name(schema_file));
}

creak_error *creak_output_check_scan(const char *path, const creak_scan *scan) {
    if (!path || !scan)
        return MISUSE(BAD_ARGUMENT, "The path or the scan of creak_output_check_scan is NULL");
    const baseline *stored = scan->options.baseline;
    creak_error *error = scan_check_output(scan, path);
    return error || !stored || !stored->file.origin ? error : creak_output_check(path, stored->file.name);
}

static creak_scan *with_settings_of(const creak_scan *scan) {
    creak_scan *copy = creak_scan_new(scan->context);
    if (scan_is_usable(copy)) {
        copy->error = scan_check(scan);
        copy->options = scan->options;
        baseline_retain(copy->options.baseline);
        copy->supplier = scan->supplier;
        keys_share(copy->supplier.keys);
        copy->hints.schema_file = scan->hints.schema_file ? file_retain(scan->hints.schema_file) : NULL;
        neighbourhood_release(copy->hints.neighbours);
        copy->hints.neighbours = neighbourhood_retain(scan->hints.neighbours);
        if (!copy->error && scan->hints.typed_schema)
            keep_name(copy, "schema", scan->hints.typed_schema, &copy->hints.typed_schema);
    }
    return copy;
}

creak_scan *scan_copy(const creak_scan *scan) {
    creak_scan *copy = with_settings_of(scan);
    if (!scan_is_usable(copy))
        return copy;
    if (!listing_copy(&copy->listing, &scan->listing))
        copy->error = error_no_memory(NULL);
    copy->filter = filter_retain(scan->filter);
    copy->selects_nothing = scan->selects_nothing;
    copy->has_split = scan->has_split;
    copy->split_start = scan->split_start;
    copy->split_end = scan->split_end;
    for (size_t i = 0; i < scan->files.count; i++) {
        scan_file file = scan->files.items[i];
        add_file(copy, (scan_file){origin_retain(file.origin), file.open ? file_retain(file.open) : NULL});
    }
    for (size_t i = 0; i < scan->columns.count; i++)
        creak_scan_select(copy, scan->columns.items[i]);
    for (size_t i = 0; i < scan->excluded.count; i++)
        creak_scan_exclude_column(copy, scan->excluded.items[i]);
    if (scan->hive_base)
        creak_scan_set_hive_base(copy, scan->hive_base);
    for (size_t i = 0; scan_is_usable(copy) && i < scan->key_types.count; i++)
        add_key_type(copy, scan->key_types.items[i].key, scan->key_types.items[i].type);
    if (scan->file_column)
        creak_scan_set_file_column(copy, scan->file_column);
    if (scan->row_column)
        creak_scan_set_row_column(copy, scan->row_column);
    for (size_t i = 0; i < scan->row_groups.count; i++)
        creak_scan_select_row_group(copy, scan->row_groups.items[i]);
    return copy;
}

creak_scan *scan_of_file(const creak_scan *scan, creak_file *file) {
    creak_scan *whole = with_settings_of(scan);
    creak_scan_set(whole, CREAK_SKIP, 0);
    creak_scan_set(whole, CREAK_LIMIT, INT64_MAX);
    creak_scan_set(whole, CREAK_TAIL, INT64_MAX);
    creak_scan_set(whole, CREAK_HIVE, CREAK_HIVE_NONE);
    creak_scan_set(whole, CREAK_CALENDAR, CREAK_CALENDAR_STORED);
    creak_scan_set(whole, CREAK_INT96_NANOS, 0);
    creak_scan_set(whole, CREAK_INT96_MICROS, 1);
    creak_scan_add_file(whole, file);
    return whole;
}
