/* Each change writes the nodes anew, in a footer's order and with every list in the three-level layout. */
#include "reader/dataset/union.h"

#include "base/list.h"
#include "format/schema/annotation.h"
#include "format/schema/nodes.h"
#include "format/schema/types.h"

#include <stdlib.h>

typedef struct builder {
    const schema_union *before;
    LIST(node) nodes; /* whose names are borrowed */
    LIST(field_history) history;
} builder;

static void free_history(field_history *history, size_t count) {
    for (size_t i = 0; i < count; i++)
        creak_error_free(history[i].conflict);
    free(history);
}

void schema_union_clear(schema_union *all) {
    if (all->history) {
        free_history(all->history, (size_t)all->schema.root->node->descendants + 1);
        schema_clear(&all->schema);
    }
    schema_merge_free(all->merge);
    *all = (schema_union){0};
}

field_history schema_union_history(const schema_union *all, const creak_field *field) {
    return all->history ? all->history[field->node - all->schema.root->node] : (field_history){all->first_file, NULL};
}

static bool add_node(builder *job, node added, field_history history) {
    if (!LIST_PUSH(&job->nodes, added) || !LIST_PUSH(&job->history, history))
        return false;
    job->history.items[job->history.count - 1].conflict = creak_error_copy(history.conflict);
    return true;
}

/* Replaces the schema if `is_built`. */
static bool finish(builder *job, bool is_built, schema_union *all) {
    schema_union after = {.first_file = all->first_file, .history = job->history.items};
    node_tree tree;
    is_built =
        is_built && nodes_link(job->nodes.items, job->nodes.count, &tree) && schema_of_nodes(tree, &after.schema);
    free(job->nodes.items);
    if (is_built) {
        schema_union_clear(all);
        *all = after;
    } else {
        free_history(job->history.items, job->history.count);
    }
    return is_built;
}

/* Adds the two levels above the element. */
static bool add_list(builder *job, const creak_field *list, node outer, field_history history) {
    const node *element = list->children->node;
    bool has_three_levels = element != list->node && element->parent != list->node;
    node middle = {.stored_name = has_three_levels ? element->parent->stored_name : bytes_of_text("list"),
                   .repetition = REPETITION_REPEATED,
                   .physical = -1,
                   .child_count = 1};
    outer.physical = -1;
    outer.annotation = (annotation){.kind = LOGICAL_LIST};
    return add_node(job, outer, history) && add_node(job, middle, (field_history){history.file, NULL});
}

/* `field` is one of the merge while there is one, and else of the schema. */
static bool add_field(builder *job, const creak_field *field) {
    field_history history = job->before->merge ? schema_merge_history(field) : schema_union_history(job->before, field);
    node copy = *field->node;
    bool is_entries = field->parent && field->parent->type == CREAK_TYPE_MAP;
    copy.repetition = is_entries ? REPETITION_REPEATED : field->nullable ? REPETITION_OPTIONAL : REPETITION_REQUIRED;
    copy.child_count = field->child_count;
    /* A bare repeated node is both a list and its element, and its id is the list's. */
    copy.has_field_id &= !field->parent || field->parent->node != field->node;
    bool ok = field->type == CREAK_TYPE_LIST ? add_list(job, field, copy, history) : add_node(job, copy, history);
    for (int32_t i = 0; ok && i < field->child_count; i++)
        ok = add_field(job, &field->children[i]);
    return ok;
}

bool schema_union_add_file(schema_union *all, const schema *later, const char *file, const options *with) {
    if (!all->merge)
        all->merge = schema_merge_new(&all->schema, all->first_file);
    return all->merge && schema_merge_add(all->merge, later, file, with);
}

bool schema_union_end_files(schema_union *all) {
    const creak_field *root = all->merge ? schema_merge_finish(all->merge) : NULL;
    builder job = {.before = all};
    if (root)
        return finish(&job, add_field(&job, root), all);
    schema_merge_free(all->merge);
    all->merge = NULL;
    return true;
}

static bool add_column(builder *job, const added_column *column) {
    node added = {.stored_name = column->name,
                  .repetition = column->nullable ? REPETITION_OPTIONAL : REPETITION_REQUIRED};
    creak_field type = field_of_type(column->type);
    node_set_type(&added, &type);
    return add_node(job, added, (field_history){"the names of the folders", NULL});
}

bool schema_union_add_columns(schema_union *all, added_column *columns, size_t count) {
    const creak_field *root = all->schema.root;
    builder job = {.before = all};
    bool ok = add_node(&job, root ? *root->node : (node){.physical = -1}, (field_history){all->first_file, NULL});
    int32_t members = 0, leaves = all->schema.leaf_count;
    for (; ok && members < creak_field_child_count(root); members++)
        ok = add_field(&job, creak_field_child(root, members));
    for (added_column *column = columns; ok && column < columns + count; column++)
        if (!column->is_stored) {
            column->leaf = leaves++;
            members++;
            ok = add_column(&job, column);
        }
    if (ok)
        job.nodes.items[0].child_count = members;
    return finish(&job, ok, all);
}

/* The schema is written anew, so that it is not the first file's own. */
bool schema_union_retype(schema_union *all, const retyped_leaf *leaves, size_t count) {
    if (!schema_union_add_columns(all, &(added_column){0}, 0))
        return false;
    for (size_t i = 0; i < count; i++) {
        const leaf *column = &all->schema.leaves[leaves[i].leaf];
        creak_field *field = (creak_field *)column->field;
        field->scale = leaves[i].as_bytes ? 0 : 9;
        if (leaves[i].as_bytes) {
            field->type = CREAK_TYPE_FIXED_BINARY;
            field->width = column->width;
        }
    }
    return true;
}
