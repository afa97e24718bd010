#include "reader/binding.h"

#include "format/schema/types.h"
#include "reader/dataset/match.h"
#include "reader/decode/constant.h"
#include "reader/decode/scalar.h"

#include <stdlib.h>

typedef struct binder {
    const projection *wanted;
    const scan_schema *columns;
    const options *with;
    const creak_file *file;
    uint8_t *rules;      /* for each leaf of the scan */
    leaf_match *matches; /* likewise */
    int32_t *tracks;     /* for each leaf of the file, 1 + its track or 0 */
    file_binding *out;
} binder;

/* A key has the value that the file stores, or else that of its folder, or else none. */
static creak_error *bind_added_column(binder *job, size_t added) {
    const added_column *column = &job->columns->added.items[added];
    const creak_field *stored = column_named(&job->file->metadata->schema, column->name);
    bool is_key = added < job->columns->keys.count;
    if (stored && !is_key && scan_reads_all_columns(job->columns->scan))
        job->out->left_out = stored;
    if (column->leaf < 0 || job->rules[column->leaf] == MATCH_NOTHING)
        return NULL;
    uint8_t *rule = &job->rules[column->leaf];
    *rule = column->is_stored ? *rule : MATCH_VALUES;
    if (stored && is_key)
        return NULL;
    creak_field field = field_as_delivered(job->columns->all.schema.leaves[column->leaf].field, job->with);
    text *value = &job->out->constants.items[added];
    partition_presence presence = scan_schema_value(job->columns, added, job->file->input.name, &field, value);
    if (value->failed)
        return error_no_memory(job->file->input.name);
    if (presence == PARTITION_MISFIT)
        return ERROR_AT(node_place(field.node, job->file->input.name), COLUMN_DIFFERS,
                        "The file lacks the column, and '%s' in its folder's name is not of the type %s, as in %s",
                        value->data, type_name(field.type), schema_union_history(&job->columns->all, &field).file);
    bool is_row_column = scan_schema_is_row_column(job->columns, added);
    if (is_row_column || presence == PARTITION_PRESENT)
        job->out->leaves[column->leaf] =
            (leaf_binding){.kind = is_row_column ? BOUND_TO_ROW_NUMBER : BOUND_TO_CONSTANT, .added = (int32_t)added};
    if (is_row_column || presence == PARTITION_PRESENT || (presence == PARTITION_NULL && field.nullable))
        *rule = MATCH_NOTHING;
    return NULL;
}

static creak_error *bind_leaf(binder *job, int32_t index) {
    file_binding *out = job->out;
    if (job->rules[index] == MATCH_NOTHING || job->matches[index].leaf < 0)
        return NULL;
    leaf_match match = job->matches[index];
    const creak_field *stored = job->file->metadata->schema.leaves[match.leaf].field;
    if (job->tracks[match.leaf] == 0) {
        out->tracks[out->track_count++] = (track_binding){match.leaf, field_as_delivered(stored, job->with)};
        job->tracks[match.leaf] = (int32_t)out->track_count;
    }
    leaf_binding *bound = &out->leaves[index];
    *bound = (leaf_binding){.kind = BOUND_TO_NULLS, .links = match.links, .track = job->tracks[match.leaf] - 1};
    if (match.links != ALL_LINKS)
        return field_check_alone(stored, job->file->input.name);
    creak_field *decoded = &out->tracks[bound->track].output;
    creak_field delivered = field_as_delivered(job->columns->all.schema.leaves[index].field, job->with);
    /* Twelve bytes go straight to the type that the read chose, so that they lose no digit on the way. */
    if (node_may_need_nanos(stored->node)) {
        decoded->type = delivered.type;
        decoded->width = delivered.width;
        decoded->scale = delivered.scale;
    }
    bool is_same = decoded->width == delivered.width && decoded->scale == delivered.scale &&
                   type_is_float(decoded->type) == type_is_float(delivered.type);
    bound->kind = is_same ? BOUND_TO_CHUNK : BOUND_TO_NARROWER_CHUNK;
    return NULL;
}

static int32_t link_count(const creak_field *field) {
    int32_t count = 0;
    for (; field->parent; field = field->parent)
        count++;
    return count;
}

static bool bind_filter(binder *job) {
    const creak_field *root = &job->wanted->filter_columns;
    filter_binding *binding = &job->out->filter;
    if (root->child_count == 0)
        return true;
    binding->leaves = malloc((size_t)root->child_count * sizeof *binding->leaves);
    binding->constants = binding->leaves ? calloc((size_t)root->child_count, sizeof *binding->constants) : NULL;
    if (!binding->constants)
        return false;
    binding->count = root->child_count;
    for (int32_t i = 0; i < root->child_count; i++) {
        const creak_field *field = bound_filter_column(job->wanted->filter, i);
        binding->leaves[i] = -1;
        if (field->leaf_count == 0)
            continue;
        const leaf_binding *bound = &job->out->leaves[field->first_leaf];
        if (bound->links == ALL_LINKS && !type_is_nested(field->type))
            binding->leaves[i] = job->out->tracks[bound->track].leaf;
        bool is_constant = bound->links < link_count(field) && bound->kind != BOUND_TO_ROW_NUMBER;
        if (is_constant &&
            !binding_make_values(job->out, &root->children[i], job->with, 0, 1, NULL, &binding->constants[i]))
            return false;
    }
    return true;
}

static int64_t max_batch_rows(const binder *job) {
    size_t widest = 0;
    for (size_t i = 0; i < job->wanted->leaves.count; i++) {
        int32_t index = job->wanted->leaves.items[i];
        const leaf_binding *bound = &job->out->leaves[index];
        size_t width = bound->kind == BOUND_TO_CONSTANT ? job->out->constants.items[bound->added].size
                                                        : (size_t)job->columns->all.schema.leaves[index].field->width;
        if (bound->links != ALL_LINKS)
            widest = MAX(widest, MAX(width, VIEW_SIZE));
    }
    return widest ? (int64_t)(FULL_PIECE_SIZE / widest) + 1 : INT64_MAX;
}

static creak_error *bind_leaves(binder *job) {
    const projection *wanted = job->wanted;
    const char *name = job->file->input.name;
    for (size_t i = 0; i < wanted->leaves.count; i++)
        job->rules[wanted->leaves.items[i]] = job->with->unites ? MATCH_VALUES : MATCH_STORAGE;
    creak_error *error = NULL;
    for (size_t i = 0; !error && i < job->columns->added.count; i++)
        error = LIST_PUSH(&job->out->constants, (text){0}) ? bind_added_column(job, i) : error_no_memory(name);
    schema_matcher matcher = {.scan = &job->columns->all,
                              .needed = wanted->leaves.items,
                              .needed_count = wanted->leaves.count,
                              .rules = job->rules,
                              .with = job->with,
                              .is_delivered = wanted->is_delivered,
                              .file = name,
                              .matches = job->matches,
                              .left_out = job->out->left_out};
    if (!error)
        error = schema_match_file(&matcher, &job->file->metadata->schema);
    for (size_t i = 0; !error && i < wanted->leaves.count; i++)
        error = bind_leaf(job, wanted->leaves.items[i]);
    if (error)
        return error;
    job->out->left_out = matcher.left_out;
    job->out->max_batch_rows = max_batch_rows(job);
    return bind_filter(job) ? NULL : error_no_memory(name);
}

creak_error *file_bind(const projection *wanted, const creak_file *file, file_binding *out) {
    const scan_schema *columns = wanted->schema;
    size_t leaves = (size_t)columns->all.schema.leaf_count + 1;
    *out = (file_binding){.leaves = calloc(leaves, sizeof *out->leaves),
                          .tracks = malloc((wanted->leaves.count + 1) * sizeof *out->tracks)};
    binder job = {.wanted = wanted,
                  .columns = columns,
                  .with = &columns->scan->options,
                  .file = file,
                  .rules = calloc(leaves, sizeof *job.rules),
                  .matches = malloc(leaves * sizeof *job.matches),
                  .tracks = calloc((size_t)file->metadata->schema.leaf_count + 1, sizeof *job.tracks),
                  .out = out};
    bool has_memory = out->leaves && out->tracks && job.rules && job.matches && job.tracks;
    creak_error *error = has_memory ? bind_leaves(&job) : error_no_memory(file->input.name);
    free(job.rules);
    free(job.matches);
    free(job.tracks);
    return error;
}

void file_binding_clear(file_binding *binding) {
    for (size_t i = 0; i < binding->constants.count; i++)
        free(binding->constants.items[i].data);
    for (int32_t i = 0; i < binding->filter.count; i++)
        array_clear(&binding->filter.constants[i]);
    free(binding->constants.items);
    free(binding->filter.constants);
    free(binding->filter.leaves);
    free(binding->leaves);
    free(binding->tracks);
}

bool binding_make_values(const file_binding *binding, const creak_field *field, const options *with, int64_t first_row,
                         int64_t length, buffer_pool *pool, array *out) {
    const leaf_binding *bound = &binding->leaves[field->first_leaf];
    if (bound->kind == BOUND_TO_ROW_NUMBER)
        return array_of_sequence(first_row, length, pool, out);
    if (bound->kind != BOUND_TO_CONSTANT)
        return array_of_nulls(field, with, length, pool, out);
    const text *value = &binding->constants.items[bound->added];
    return array_of_value(field, with, (creak_bytes){(const uint8_t *)value->data, value->size}, length, pool, out);
}
