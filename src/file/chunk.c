#include "file/chunk.h"

#include "file/encryption.h"
#include "file/locate.h"

#include <stdlib.h>

place chunk_place(const chunk *this_chunk) {
    return (place){this_chunk->file->input.name,
                   this_chunk->row_group,
                   this_chunk->leaf->node->path,
                   CREAK_UNKNOWN,
                   CREAK_UNKNOWN,
                   (int32_t)(this_chunk->leaf - this_chunk->file->metadata->schema.leaves)};
}

int64_t chunk_sort_key(const chunk *this_chunk, bool *descends) {
    const creak_metadata *metadata = this_chunk->file->metadata;
    thrift_list declared = metadata->groups[this_chunk->row_group].stored.sorting_columns;
    for (int64_t i = 0; i < MOST_SORT_KEYS && declared.count > 0 && !this_chunk->leaf->field->repetition_level; i++) {
        sorting_column key;
        thrift_fault problem;
        if (!thrift_next_struct(&declared, &layout_sorting_column, &key, &problem))
            break;
        if (descends)
            *descends = key.descending;
        if (key.column_idx == this_chunk->leaf - metadata->schema.leaves)
            return i;
    }
    return CREAK_UNKNOWN;
}

const chunk_entry *chunk_entry_of(const chunk *this_chunk) {
    const creak_metadata *metadata = this_chunk->file->metadata;
    return &metadata->groups[this_chunk->row_group].chunks[this_chunk->leaf - metadata->schema.leaves];
}

place chunk_entry_place(const chunk *this_chunk) {
    return place_at(chunk_place(this_chunk),
                    this_chunk->file->metadata->footer_start + chunk_entry_of(this_chunk)->footer_offset);
}

creak_error *group_check(const creak_file *file, int64_t group) {
    const creak_metadata *metadata = file->metadata;
    int64_t chunks = metadata->groups[group].stored.columns.count;
    if (chunks == metadata->schema.leaf_count)
        return NULL;
    place where = place_of_file(file->input.name);
    where.row_group = group;
    return ERROR_AT(where, CHUNK_SCHEMA_MISMATCH,
                    "The row group has %" PRId64 " chunks, but the schema has %" PRId32 " columns", chunks,
                    metadata->schema.leaf_count);
}

bool chunk_entry_parse(const creak_metadata *metadata, const chunk_entry *entry, column_chunk *out,
                       thrift_fault *problem) {
    cursor in = cursor_over(metadata->footer);
    in.at += entry->footer_offset;
    if (!thrift_parse(&layout_column_chunk, &in, out, problem))
        return false;
    out->present |= (unsigned)metadata->encryption.is_by_duckdb << CHUNK_CRYPTO_METADATA;
    return true;
}

creak_error *chunk_parse(const creak_file *file, int64_t group, int32_t column, chunk *out) {
    const creak_metadata *metadata = file->metadata;
    out->file = file;
    out->leaf = &metadata->schema.leaves[column];
    out->row_group = group;
    out->cipher = (cipher){0};
    out->rows = metadata->groups[group].stored.num_rows;
    const chunk_entry *entry = chunk_entry_of(out);
    out->start = entry->start;
    out->size = entry->size;
    thrift_fault problem;
    if (chunk_entry_parse(metadata, entry, &out->stored, &problem))
        return NULL;
    return ERROR_AT(chunk_entry_place(out), CHUNK_INVALID, "The chunk's entry in the footer does not parse: %s",
                    problem.text);
}

static bool is_encrypted(const column_chunk *stored) {
    return HAS(stored, CHUNK_CRYPTO_METADATA) || HAS(stored, CHUNK_ENCRYPTED_COLUMN_METADATA);
}

static creak_error *check_available(const chunk *this_chunk) {
    const column_chunk *stored = &this_chunk->stored;
    if (stored->file_path.size > 0)
        return ERROR_AT(chunk_place(this_chunk), EXTERNAL_CHUNK, "The chunk is stored in another file, '%.*s'",
                        (int)MIN(stored->file_path.size, 1024), stored->file_path.data);
    if (is_encrypted(stored) && !this_chunk->cipher.key)
        return ERROR_AT(chunk_place(this_chunk), ENCRYPTED, "The column is encrypted");
    if (!HAS(stored, CHUNK_META_DATA))
        return ERROR_AT(chunk_entry_place(this_chunk), CHUNK_INVALID,
                        "The chunk's entry in the footer has no ColumnMetaData");
    return NULL;
}

/* Takes the names from the root down to `end` off `path`. The schema's depth bounds the recursion. */
static bool take_path(const node *end, thrift_list *path) {
    return !end->parent || (take_path(end->parent, path) && bytes_equal(thrift_next_binary(path), end->stored_name));
}

bool path_names(thrift_list path, const node *column) {
    return path.count == column->depth && take_path(column, &path);
}

static creak_error *check_path(const chunk *this_chunk) {
    const node *column = this_chunk->leaf->node;
    thrift_list path = this_chunk->stored.meta_data.path_in_schema;
    if (path.count == 0 || path_names(path, column))
        return NULL;
    text joined = {0};
    for (path = this_chunk->stored.meta_data.path_in_schema; path.count > 0;) {
        creak_bytes name = thrift_next_binary(&path);
        text_add_bytes(&joined, name.data, name.size);
        text_add(&joined, path.count > 0 ? "." : "");
    }
    char *claimed = text_finish(&joined);
    if (!claimed)
        return error_no_memory(this_chunk->file->input.name);
    /* A writer may split a name at its dots, or give the whole path as one name. */
    creak_error *error = strcmp(claimed, column->path) == 0
                             ? NULL
                             : ERROR_AT(chunk_entry_place(this_chunk), CHUNK_SCHEMA_MISMATCH,
                                        "The chunk's path_in_schema is '%.1024s', but the schema has '%s' in its place",
                                        claimed, column->path);
    free(claimed);
    return error;
}

static creak_error *check_type(const chunk *this_chunk) {
    int32_t type = this_chunk->stored.meta_data.type;
    if (type == this_chunk->leaf->physical)
        return NULL;
    const char *expected = physical_type_name(this_chunk->leaf->physical);
    if (!physical_type_name(type))
        return ERROR_AT(chunk_entry_place(this_chunk), CHUNK_SCHEMA_MISMATCH,
                        "The chunk has the unknown type %" PRId32 ", but the schema says %s", type, expected);
    return ERROR_AT(chunk_entry_place(this_chunk), CHUNK_SCHEMA_MISMATCH,
                    "The chunk has the type %s, but the schema says %s", physical_type_name(type), expected);
}

static creak_error *check_bounds(const chunk *this_chunk) {
    const column_meta_data *meta = &this_chunk->stored.meta_data;
    int64_t footer_start = this_chunk->file->metadata->footer_start, size = meta->total_compressed_size;
    int64_t start = chunk_start(meta->dictionary_page_offset, meta->data_page_offset);
    if (chunk_is_void(start, size, meta->num_values))
        return NULL;
    switch (chunk_fit_of(meta->dictionary_page_offset, meta->data_page_offset, size, footer_start)) {
    case CHUNK_OUTSIDE_DATA:
        return ERROR_AT(chunk_entry_place(this_chunk), CHUNK_OUT_OF_BOUNDS,
                        "The footer gives the chunk %" PRId64 " bytes at offset %" PRId64
                        ", but the file's data lies between offsets %d and %" PRId64,
                        size, meta->data_page_offset < 0 ? meta->data_page_offset : start, MAGIC_SIZE, footer_start);
    case CHUNK_DICTIONARY_OUTSIDE:
        return ERROR_AT(chunk_entry_place(this_chunk), DICTIONARY_MISPLACED,
                        "The footer puts the dictionary page at offset %" PRId64 " and the data pages at %" PRId64
                        ", which cannot both be in a chunk of %" PRId64 " bytes",
                        meta->dictionary_page_offset, meta->data_page_offset, size);
    default: return NULL;
    }
}

int64_t group_of_entry(const creak_metadata *metadata, const chunk_entry *entry) {
    int64_t low = 0, high = metadata->group_count - 1;
    while (low < high) {
        int64_t middle = high - (high - low) / 2;
        if (metadata->groups[middle].chunks <= entry)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

static creak_error *check_overlap(const chunk *this_chunk) {
    const creak_metadata *metadata = this_chunk->file->metadata;
    if (!chunk_entry_of(this_chunk)->overlaps)
        return NULL;
    const chunk_entry *other = &metadata->chunks[chunk_entry_of(this_chunk)->overlaps - 1];
    int64_t group = group_of_entry(metadata, other), column = other - metadata->groups[group].chunks;
    return ERROR_AT(place_at(chunk_place(this_chunk), MAX(this_chunk->start, other->start)), CHUNK_OVERLAP,
                    "The chunk, of %" PRId64 " bytes at offset %" PRId64 ", overlaps that of row group %" PRId64
                    ", column '%s', of %" PRId64 " bytes at offset %" PRId64,
                    this_chunk->size, this_chunk->start, group,
                    column < metadata->schema.leaf_count ? metadata->schema.leaves[column].node->path : "", other->size,
                    other->start);
}

/* Every row has one level entry in each column, and more only under a repeated field. */
static creak_error *check_counts(const chunk *this_chunk) {
    int64_t values = this_chunk->stored.meta_data.num_values;
    bool may_repeat = this_chunk->leaf->field->repetition_level > 0 && this_chunk->rows > 0;
    if (values == this_chunk->rows || (may_repeat && values > this_chunk->rows))
        return NULL;
    return ERROR_AT(chunk_entry_place(this_chunk), ROW_COUNT_MISMATCH,
                    "The footer gives the chunk %" PRId64 " values, but its row group %" PRId64 " rows", values,
                    this_chunk->rows);
}

/* A histogram that counts every value, over other levels than the schema has, shows that a repetition in the schema is
 * wrong. Levels would then be read as values, or values as levels, and that may well decode. */
static creak_error *check_histogram(const chunk *this_chunk, const char *name, thrift_list histogram, int greatest) {
    int64_t levels = histogram.count;
    if (levels == 0 || levels == greatest + 1)
        return NULL;
    uint64_t values = 0;
    while (histogram.count > 0)
        values += (uint64_t)thrift_next_integer(&histogram);
    if (values == 0 || values != (uint64_t)this_chunk->stored.meta_data.num_values)
        return NULL;
    return ERROR_AT(chunk_entry_place(this_chunk), CHUNK_SCHEMA_MISMATCH,
                    "The chunk counts its values by %s levels up to %" PRId64
                    ", but the schema gives it levels up to %d",
                    name, levels - 1, greatest);
}

static creak_error *check_levels(const chunk *this_chunk) {
    const size_statistics *sizes = &this_chunk->stored.meta_data.size_statistics;
    const creak_field *field = this_chunk->leaf->field;
    creak_error *error =
        check_histogram(this_chunk, "repetition", sizes->repetition_level_histogram, field->repetition_level);
    return error ? error
                 : check_histogram(this_chunk, "definition", sizes->definition_level_histogram, field->defined_level);
}

creak_error *chunk_check(const chunk *parsed) {
    static creak_error *(*const checks[])(const chunk *) = {check_available, check_path,    check_type,  check_levels,
                                                            check_bounds,    check_overlap, check_counts};
    creak_error *error = NULL;
    for (size_t i = 0; i < COUNT_OF(checks) && !error; i++)
        error = checks[i](parsed);
    return error;
}

const chunk_entry *chunk_starting_from(const creak_metadata *metadata, int64_t offset) {
    const chunk_entry *first = NULL;
    for (int64_t low = 0, high = metadata->placed_count; low < high;) {
        int64_t middle = low + (high - low) / 2;
        const chunk_entry *entry = metadata->by_start ? metadata->by_start[middle] : &metadata->chunks[middle];
        if (entry->start < offset) {
            low = middle + 1;
        } else {
            first = entry;
            high = middle;
        }
    }
    return first;
}

creak_error *chunk_open(chunk *parsed) {
    creak_error *error = is_encrypted(&parsed->stored) ? chunk_decrypt(parsed) : NULL;
    return error ? error : chunk_check(parsed);
}

const chunk_entry *chunk_starting_at(const creak_metadata *metadata, int64_t offset) {
    const chunk_entry *first = chunk_starting_from(metadata, offset);
    return first && first->start == offset ? first : NULL;
}
