#include "reader/variant/rebuild.h"

#include "reader/variant/decode.h"
#include "reader/variant/shredding.h"

typedef struct rebuilder {
    variant_tree *tree;
    const creak_field *current_field; /* the field that is being worked on */
    fault problem;
} rebuilder;

/* One slot of a field. */
typedef struct cell {
    const creak_field *field;
    const array *values;
    int64_t slot;
} cell;

static cell child_of(cell group, int32_t index) {
    return (cell){&group.field->children[index], &group.values->children[index], group.slot};
}

static bool has_part(cell group, int32_t index) {
    return index >= 0 && !array_is_null(&group.values->children[index], group.slot);
}

static bool rebuild_member(rebuilder *job, size_t at, cell group, int depth);

/* Where a value is required, a missing one is a Variant null. */
static bool rebuild_value(rebuilder *job, size_t at, cell group, int depth) {
    if (!rebuild_member(job, at, group, depth))
        return false;
    if (tree_node(job->tree, at)->tag == CREAK_VARIANT_ABSENT)
        variant_set_null(tree_node(job->tree, at));
    return true;
}

static bool rebuild_array(rebuilder *job, size_t at, cell list, int depth) {
    const int32_t *offsets = array_offsets(list.values) + list.slot;
    size_t count = (size_t)(offsets[1] - offsets[0]);
    if (!tree_open(job->tree, at, CREAK_VARIANT_ARRAY, count, depth, &job->problem))
        return false;
    cell element = child_of(list, 0);
    for (size_t i = 0; i < count; i++) {
        element.slot = offsets[0] + (int64_t)i;
        if (!rebuild_value(job, tree_node(job->tree, at)->first + i, element, depth + 1))
            return false;
    }
    return true;
}

/* Node `at` is absent, or already the object of the members that were not shredded. */
static bool rebuild_object(rebuilder *job, size_t at, cell group, int depth) {
    variant_tree *tree = job->tree;
    const creak_field *value_field = job->current_field;
    variant_node rest = *tree_node(tree, at);
    size_t shredded = (size_t)group.field->child_count;
    if (!tree_open(tree, at, CREAK_VARIANT_OBJECT, shredded + rest.count, depth, &job->problem))
        return false;
    size_t first = tree_node(tree, at)->first;
    for (size_t i = 0; i < shredded; i++) {
        cell member = child_of(group, (int32_t)i);
        tree_node(tree, first + i)->key = bytes_of_text(member.field->name);
        if (!rebuild_member(job, first + i, member, depth + 1))
            return false;
    }
    memcpy(tree_node(tree, first + shredded), tree_node(tree, rest.first), rest.count * sizeof(variant_node));
    job->current_field = value_field;
    return tree_close_object(tree, at, &job->problem);
}

static bool rebuild_primitive(rebuilder *job, size_t at, int32_t tag, cell typed) {
    variant_node *target = tree_node(job->tree, at);
    target->tag = tag;
    target->value = scalar_at(typed.field, typed.values, typed.slot);
    if (tag == CREAK_VARIANT_DECIMAL4 || tag == CREAK_VARIANT_DECIMAL8)
        target->value.bytes.size = tag == CREAK_VARIANT_DECIMAL4 ? 4 : 8;
    if (tag != CREAK_VARIANT_STRING || typed.field->type == CREAK_TYPE_STRING)
        return true;
    target->value.type = CREAK_TYPE_STRING; /* it was read as binary, unchecked */
    return variant_check_string(target->value.bytes, &job->problem);
}

/* Leaves the node absent if both parts are null. */
static bool rebuild_member(rebuilder *job, size_t at, cell group, int depth) {
    variant_parts parts = variant_parts_of(group.field);
    bool has_value = has_part(group, parts.value);
    if (has_value) {
        cell value = child_of(group, parts.value);
        job->current_field = value.field;
        if (!variant_decode(job->tree, at, array_bytes(value.values, value.slot), depth, &job->problem))
            return false;
    }
    if (!has_part(group, parts.typed_value))
        return true;
    cell typed = child_of(group, parts.typed_value);
    int32_t tag = shredded_tag(typed.field);
    int32_t value_tag = tree_node(job->tree, at)->tag;
    if (!has_value)
        job->current_field = typed.field;
    else if (tag != CREAK_VARIANT_OBJECT || value_tag != CREAK_VARIANT_OBJECT)
        return FAIL(&job->problem, VARIANT_INVALID,
                    "A Variant has both a value (%s) and a typed_value (%s), which only two objects may",
                    tag_name(value_tag), tag_name(tag));
    if (tag == CREAK_VARIANT_OBJECT)
        return rebuild_object(job, at, typed, depth);
    return tag == CREAK_VARIANT_ARRAY ? rebuild_array(job, at, typed, depth) : rebuild_primitive(job, at, tag, typed);
}

static bool rebuild_variant(rebuilder *job, size_t at, cell group) {
    cell metadata = child_of(group, variant_parts_of(group.field).metadata);
    job->current_field = metadata.field;
    if (array_is_null(metadata.values, metadata.slot))
        return FAIL(&job->problem, VARIANT_INVALID, "The Variant's metadata is null");
    return dictionary_load(&job->tree->dictionary, array_bytes(metadata.values, metadata.slot), &job->problem) &&
           rebuild_value(job, at, group, 1);
}

static bool rebuild_run(rebuilder *job, cell from, int64_t end) {
    variant_run run = {.column = from.values, .first_slot = from.slot};
    job->current_field = from.field;
    if (!tree_add(job->tree, (size_t)(end - from.slot), &run.first_node, &job->problem))
        return false;
    if (!LIST_PUSH(&job->tree->runs, run))
        return FAIL_NO_MEMORY(&job->problem);
    for (size_t at = run.first_node; from.slot < end; from.slot++, at++)
        if (!array_is_null(from.values, from.slot) && !rebuild_variant(job, at, from))
            return false;
    return true;
}

static bool rebuild_beneath(rebuilder *job, cell from, int64_t end) {
    if (from.field->type == CREAK_TYPE_VARIANT)
        return rebuild_run(job, from, end);
    if (from.values->layout == LAYOUT_NULL) /* an audit had no use for its values */
        return true;
    if (from.values->layout == LAYOUT_LIST) {
        end = array_offsets(from.values)[end];
        from.slot = array_offsets(from.values)[from.slot];
    }
    for (int32_t i = 0; i < from.field->child_count && from.slot < end; i++)
        if (from.field->children[i].child_count && !rebuild_beneath(job, child_of(from, i), end))
            return false;
    return true;
}

bool field_holds_variant(const creak_field *field) {
    bool found = field->type == CREAK_TYPE_VARIANT;
    for (int32_t i = 0; i < field->child_count && !found; i++)
        found = field_holds_variant(&field->children[i]);
    return found;
}

creak_error *variant_rebuild_row(variant_tree *tree, const creak_field *field, const array *values, int64_t slot,
                                 place where, int64_t file_row) {
    tree->nodes.count = tree->runs.count = tree->latest_run = 0;
    rebuilder job;
    job.tree = tree;
    job.current_field = field;
    if (rebuild_beneath(&job, (cell){field, values, slot}, slot + 1))
        return NULL;
    if (job.problem.reason == CREAK_REASON_OUT_OF_MEMORY)
        return error_no_memory(where.file);
    where.column = job.current_field->node->path;
    where.leaf = job.current_field->first_leaf;
    creak_error *error = error_from_fault(where, &job.problem);
    return file_row < 0 ? error : error_with_row(error_with_more(error, " (row %" PRId64 ")", file_row), file_row);
}

/* Columns are mostly asked for in their own order, so the search starts where the last one ended. */
size_t variant_node_of(variant_tree *tree, const array *column, int64_t slot) {
    while (tree->runs.items[tree->latest_run].column != column)
        tree->latest_run = (tree->latest_run + 1) % tree->runs.count;
    const variant_run *run = &tree->runs.items[tree->latest_run];
    return run->first_node + (size_t)(slot - run->first_slot);
}

creak_error *variant_check_rows(const creak_field *field, const array *values, const options *limits, place where,
                                int64_t first_row, unsigned *oddities) {
    variant_tree tree = {.limits = *limits};
    creak_error *error = NULL;
    for (int64_t slot = 0; slot < values->length && !error; slot++)
        error = variant_rebuild_row(&tree, field, values, slot, where, first_row + slot);
    if (oddities)
        *oddities = tree.oddities;
    tree_clear(&tree);
    return error;
}
