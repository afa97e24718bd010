/* Each change writes the nodes anew, in a footer's order and with every list in the three-level layout. */
#include "reader/dataset/union.h"

#include "base/list.h"
#include "format/schema/annotation.h"
#include "format/schema/nodes.h"
#include "format/schema/types.h"
#include "reader/dataset/members.h"

#include <stdlib.h>

typedef struct builder {
    const schema_union *before;
    const char *later_file;
    const options *with;
    LIST(node) nodes; /* whose names are borrowed */
    LIST(field_history) history;
    bool has_changed;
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

/* Replaces the schema if `is_built` and it has changed. */
static bool finish(builder *job, bool is_built, schema_union *all) {
    schema_union after = {.first_file = all->first_file, .history = job->history.items};
    node_tree tree;
    if (is_built && job->has_changed)
        is_built = nodes_link(job->nodes.items, job->nodes.count, &tree) && schema_of_nodes(tree, &after.schema);
    free(job->nodes.items);
    if (is_built && job->has_changed) {
        schema_union_clear(all);
        *all = after;
    } else {
        free_history(job->history.items, job->history.count);
    }
    return is_built;
}

bool fields_can_unite(const creak_field *first, const creak_field *later, const options *with) {
    if (first->type == CREAK_TYPE_NULL || later->type == CREAK_TYPE_NULL)
        return true;
    if (type_is_nested(first->type) || type_is_nested(later->type))
        return first->type == later->type && (first->type != CREAK_TYPE_VARIANT || variants_agree(first, later));
    creak_field wide = field_as_delivered(first, with), other = field_as_delivered(later, with);
    return field_widen(&wide, &other);
}

/* `united` is the node of `first` so far. It takes the type of `later` if that is wider, or a third that holds both. */
static void unite_primitives(builder *job, const creak_field *first, const creak_field *later, node *united,
                             field_history *history) {
    creak_field ours = field_as_delivered(first, job->with), theirs = field_as_delivered(later, job->with), wide = ours;
    field_widen(&wide, &theirs);
    int32_t kind = united->annotation.kind;
    bool is_bytes = wide.type == CREAK_TYPE_STRING || wide.type == CREAK_TYPE_BINARY;
    /* JSON or a geometry is no longer that once other strings join it. */
    bool loses_kind =
        is_bytes && kind != later->node->annotation.kind && kind != LOGICAL_NONE && kind != LOGICAL_STRING;
    bool gains_zone = wide.type == CREAK_TYPE_TIMESTAMP && united->physical == PHYSICAL_INT96 &&
                      later->node->physical != PHYSICAL_INT96;
    bool may_need_nanos = wide.scale < 9 && (node_may_need_nanos(united) || node_may_need_nanos(later->node));
    if (fields_have_same_type(&wide, &ours) && !loses_kind && !gains_zone &&
        may_need_nanos == node_may_need_nanos(united))
        return;
    node_set_type(united, &wide);
    if (may_need_nanos) { /* this type leaves the unit to the values */
        united->physical = PHYSICAL_FIXED_LEN_BYTE_ARRAY;
        united->type_length = 12;
        united->annotation.unit = UNIT_NANOS;
    }
    history->file = job->later_file;
    job->has_changed = true;
}

static bool add_field(builder *job, const creak_field *first, const creak_field *later, bool is_sometimes_absent);

/* Where both groups are there, a member of only one is null in the other's rows. */
static bool add_members(builder *job, size_t group, const creak_field *first, const creak_field *later) {
    member_pairs pairs = {first, later, NULL};
    bool has_both = first && later, ok = !has_both || member_pairs_find(first, later, &pairs);
    int32_t count = creak_field_child_count(first);
    for (int32_t i = 0; ok && i < count; i++) {
        const creak_field *partner = partner_in_later(&pairs, i);
        ok = add_field(job, creak_field_child(first, i), partner, has_both && !partner);
    }
    for (int32_t i = 0; ok && i < creak_field_child_count(later); i++)
        if (!has_both || !partner_in_first(&pairs, i)) {
            ok = add_field(job, NULL, creak_field_child(later, i), has_both);
            count++;
        }
    member_pairs_clear(&pairs);
    job->nodes.items[group].child_count = count;
    return ok;
}

static bool add_list(builder *job, const creak_field *first, const creak_field *later, node outer,
                     field_history history) {
    const creak_field *list = first ? first : later;
    const node *element = list->children->node;
    bool has_three_levels = element != list->node && element->parent != list->node;
    node middle = {.stored_name = has_three_levels ? element->parent->stored_name : bytes_of_text("list"),
                   .repetition = REPETITION_REPEATED,
                   .physical = -1,
                   .child_count = 1};
    outer.physical = -1;
    outer.child_count = 1;
    outer.annotation = (annotation){.kind = LOGICAL_LIST};
    return add_node(job, outer, history) && add_node(job, middle, (field_history){history.file, NULL}) &&
           add_field(job, creak_field_child(first, 0), creak_field_child(later, 0), false);
}

/* `first` and `later` can be united, and one of them may be NULL. */
static bool add_united(builder *job, const creak_field *first, const creak_field *later, bool nullable,
                       field_history history) {
    const creak_field *model = first ? first : later;
    node united = *model->node;
    bool is_entries = model->parent && model->parent->type == CREAK_TYPE_MAP;
    united.repetition = is_entries ? REPETITION_REPEATED : nullable ? REPETITION_OPTIONAL : REPETITION_REQUIRED;
    /* A bare repeated node is both a list and its element, and its id is the list's. */
    united.has_field_id &= !model->parent || model->parent->node != model->node;
    if (model->type == CREAK_TYPE_LIST)
        return add_list(job, first, later, united, history);
    if (type_is_nested(model->type))
        return add_node(job, united, history) && add_members(job, job->nodes.count - 1, first, later);
    if (first && later)
        unite_primitives(job, first, later, &united, &history);
    return add_node(job, united, history);
}

/* `first` is a field of the union so far, and `later` of the new file. One of them may be NULL. */
static bool add_field(builder *job, const creak_field *first, const creak_field *later, bool is_sometimes_absent) {
    field_history history = first ? schema_union_history(job->before, first) : (field_history){job->later_file, NULL};
    creak_error *conflict = NULL;
    if (first && later && !fields_can_unite(first, later, job->with)) {
        const node *place_node = first->leaf_count ? job->before->schema.leaves[first->first_leaf].node : first->node;
        if (!history.conflict)
            history.conflict = conflict = fields_differ(first, history.file, later, job->later_file, place_node->path);
        later = NULL;
    }
    bool nullable = is_sometimes_absent || creak_field_is_nullable(first) || creak_field_is_nullable(later);
    if (first && later && later->type == CREAK_TYPE_NULL) {
        later = NULL;
    } else if (first && later && first->type == CREAK_TYPE_NULL) {
        first = NULL;
        history.file = job->later_file;
    }
    job->has_changed |= !first || conflict || nullable != first->nullable;
    bool ok = add_united(job, first, later, nullable, history);
    creak_error_free(conflict);
    return ok;
}

bool schema_union_add_file(schema_union *all, const schema *later, const char *file, const options *with) {
    builder job = {.before = all, .later_file = file, .with = with};
    return finish(&job, add_field(&job, all->schema.root, later->root, false), all);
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
    builder job = {.before = all, .has_changed = true};
    bool ok = add_node(&job, root ? *root->node : (node){.physical = -1}, (field_history){all->first_file, NULL});
    int32_t members = 0, leaves = all->schema.leaf_count;
    for (; ok && members < creak_field_child_count(root); members++)
        ok = add_field(&job, creak_field_child(root, members), NULL, false);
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
