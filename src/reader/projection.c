#include "reader/projection.h"

#include "format/schema/find.h"
#include "format/schema/types.h"
#include "reader/variant/shredding.h"

#include <stdlib.h>

typedef struct chosen_field {
    const creak_field *target;
    const char *name;
    bool is_output; /* otherwise it is the filter's, which exclusions do not touch */
} chosen_field;

typedef LIST(chosen_field) chosen_field_list;

static const schema *schema_of(const projection *wanted) {
    return &wanted->schema->all.schema;
}

static const char *first_file(const projection *wanted) {
    return wanted->schema->all.first_file;
}

static bool *exclusion_mark(const projection *wanted, const creak_field *field) {
    return &wanted->is_excluded[field->node - schema_of(wanted)->root->node];
}

static bool is_excluded(const projection *wanted, const creak_field *field) {
    return wanted->is_excluded && *exclusion_mark(wanted, field);
}

/* The first leaf beneath the field that is not excluded, or -1. */
static int32_t first_kept_leaf(const projection *wanted, const creak_field *field) {
    if (!wanted->is_excluded || field->child_count == 0)
        return field->leaf_count ? field->first_leaf : -1;
    int32_t found = -1;
    for (int32_t i = 0; found < 0 && i < field->child_count; i++)
        found = is_excluded(wanted, &field->children[i]) ? -1 : first_kept_leaf(wanted, &field->children[i]);
    return found;
}

static creak_error *exclude(const projection *wanted, const creak_field *field) {
    const creak_field *group = field->parent;
    bool is_member = group->type == CREAK_TYPE_STRUCT && !(group->parent && group->parent->type == CREAK_TYPE_MAP);
    for (const creak_field *above = group; above; above = above->parent)
        is_member &= above->type != CREAK_TYPE_VARIANT;
    *exclusion_mark(wanted, field) = true;
    if (is_member && (!group->parent || group->leaf_count == 0 || first_kept_leaf(wanted, group) >= 0))
        return NULL;
    return ERROR_AT(place_of_file(first_file(wanted)), BAD_ARGUMENT, "Column '%s' cannot be excluded, because '%s' %s",
                    field->node->path, group->node->path,
                    is_member ? "would have no member left" : "is a list, map or Variant, or part of one");
}

static creak_error *mark_exclusions(projection *wanted, field_finder *finder) {
    const name_list *paths = &wanted->schema->scan->excluded;
    if (paths->count && !(wanted->is_excluded = calloc((size_t)finder->root->node->descendants + 1, sizeof(bool))))
        return error_no_memory(first_file(wanted));
    creak_error *error = NULL;
    for (size_t i = 0; !error && i < paths->count; i++) {
        const creak_field *field;
        if (!(error = field_finder_find(finder, paths->items[i], first_file(wanted), &field)))
            error = exclude(wanted, field);
    }
    return error;
}

/* Under salvage, a file that conflicts with the others is lost in its turn. */
static creak_error *check_one(const projection *wanted, const creak_field *field) {
    field_history history = schema_union_history(&wanted->schema->all, field);
    creak_error *error = field_check_alone(field, history.file);
    return error || wanted->schema->scan->options.salvage ? error : creak_error_copy(history.conflict);
}

static creak_error *check_subtree(const projection *wanted, const creak_field *field, bool is_output) {
    if (is_output && is_excluded(wanted, field))
        return NULL;
    creak_error *error = check_one(wanted, field);
    if (!error && field->type == CREAK_TYPE_VARIANT)
        error = variant_check_schema(field, schema_union_history(&wanted->schema->all, field).file);
    for (int32_t i = 0; !error && i < field->child_count; i++)
        error = check_subtree(wanted, &field->children[i], is_output);
    return error;
}

static creak_error *add_chosen_field(const projection *wanted, chosen_field_list *list, chosen_field chosen) {
    for (const creak_field *field = chosen.target; chosen.is_output && field->parent; field = field->parent)
        if (is_excluded(wanted, field))
            return NULL;
    creak_error *error = check_subtree(wanted, chosen.target, chosen.is_output);
    for (const creak_field *above = chosen.target->parent; !error && above && above->parent; above = above->parent)
        error = check_one(wanted, above);
    return error || LIST_PUSH(list, chosen) ? error : error_no_memory(first_file(wanted));
}

static creak_error *select_all(projection *wanted, chosen_field_list *out) {
    const creak_field *root = schema_of(wanted)->root;
    for (int32_t i = 0; i < root->child_count; i++) {
        creak_error *error =
            add_chosen_field(wanted, out, (chosen_field){&root->children[i], root->children[i].name, true});
        if (error && (!wanted->schema->scan->options.is_audit || creak_error_is(error, CREAK_IO)))
            return error;
        if (error && !LIST_PUSH(&wanted->unreadable, error)) {
            creak_error_free(error);
            return error_no_memory(first_file(wanted));
        }
    }
    return NULL;
}

static bool is_selected(const chosen_field_list *chosen, const creak_field *field) {
    for (size_t i = 0; i < chosen->count; i++)
        if (chosen->items[i].target == field)
            return true;
    return false;
}

/* The file and row columns come last, unless a path places them. */
static creak_error *select_paths(const projection *wanted, field_finder *finder, chosen_field_list *out) {
    const scan_schema *columns = wanted->schema;
    creak_error *error = NULL;
    for (size_t i = 0; !error && i < columns->scan->columns.count; i++) {
        const char *path = columns->scan->columns.items[i];
        const creak_field *target;
        if (!(error = field_finder_find(finder, path, first_file(wanted), &target)))
            error = add_chosen_field(wanted, out,
                                     (chosen_field){target, target->parent->parent ? path : target->name, true});
    }
    for (size_t i = columns->keys.count; !error && i < columns->added.count; i++) {
        const creak_field *target = schema_of(wanted)->leaves[columns->added.items[i].leaf].field;
        if (!is_selected(out, target))
            error = add_chosen_field(wanted, out, (chosen_field){target, target->name, true});
    }
    return error;
}

static creak_error *select_output(projection *wanted, chosen_field_list *out) {
    const creak_scan *scan = wanted->schema->scan;
    if (scan->selects_nothing)
        return NULL;
    field_finder finder = {.root = schema_of(wanted)->root};
    creak_error *error = mark_exclusions(wanted, &finder);
    if (!error)
        error = scan->columns.count ? select_paths(wanted, &finder, out) : select_all(wanted, out);
    field_finder_clear(&finder);
    return error;
}

static size_t subtree_size(const creak_field *field) {
    size_t size = 1;
    for (int32_t i = 0; i < field->child_count; i++)
        size += subtree_size(&field->children[i]);
    return size;
}

static int32_t link_of(const creak_field *field) {
    int32_t link = 0;
    while ((field = field->parent)->parent)
        link++;
    return link;
}

static void add_children(projection *wanted, creak_field *parent, int32_t count) {
    parent->children = wanted->fields + wanted->field_count;
    parent->child_count = count;
    wanted->field_count += (size_t)count;
}

static void copy_field(projection *wanted, const creak_field *from, const creak_field *parent, creak_field *to) {
    *to = field_as_delivered(from, &wanted->schema->scan->options);
    to->parent = parent;
    wanted->links[to - wanted->fields] = link_of(from);
}

/* A group's nulls and lengths come from its first leaf, so that must be one that is read. */
static void copy_subtree(projection *wanted, bool is_output, const creak_field *from, const creak_field *parent,
                         creak_field *to) {
    copy_field(wanted, from, parent, to);
    if (from->child_count == 0 && from->leaf_count)
        wanted->is_needed[from->first_leaf] = true;
    wanted->is_delivered[from->node - schema_of(wanted)->root->node] |= is_output;
    if (is_output && from->leaf_count)
        to->first_leaf = first_kept_leaf(wanted, from);
    add_children(wanted, to, from->child_count);
    to->child_count = 0;
    for (int32_t i = 0; i < from->child_count; i++)
        if (!is_output || !is_excluded(wanted, &from->children[i]))
            copy_subtree(wanted, is_output, &from->children[i], to, &to->children[to->child_count++]);
}

/* Makes a list for each list or map from `above` up, outermost first, and returns the place inside the innermost. The
 * structs between them vanish, and leave their nulls to what they held. */
static creak_field *wrap_in_lists(projection *wanted, const creak_field *above, const creak_field *target,
                                  const creak_field **parent, creak_field *to) {
    if (!above->parent)
        return to;
    to = wrap_in_lists(wanted, above->parent, target, parent, to);
    if (!type_is_repeated(above->type))
        return to;
    copy_field(wanted, above, *parent, to);
    to->type = CREAK_TYPE_LIST;
    to->nullable = above->defined_level > above->slot_level;
    if (target->leaf_count) {
        to->first_leaf = first_kept_leaf(wanted, target);
        to->leaf_count = target->leaf_count;
    } else if (above->leaf_count) {
        wanted->is_needed[above->first_leaf] = true;
    }
    add_children(wanted, to, 1);
    *parent = to;
    return to->children;
}

static void build_root(projection *wanted, const chosen_field_list *chosen, creak_field *root) {
    *root = *schema_of(wanted)->root;
    add_children(wanted, root, (int32_t)chosen->count);
    for (size_t i = 0; i < chosen->count; i++) {
        const creak_field *target = chosen->items[i].target;
        const creak_field *parent = root;
        creak_field *inner = wrap_in_lists(wanted, target->parent, target, &parent, &root->children[i]);
        copy_subtree(wanted, chosen->items[i].is_output, target, parent, inner);
        inner->nullable |= target->defined_level > target->slot_level;
        root->children[i].name = chosen->items[i].name;
    }
}

static size_t fields_at_most(const chosen_field_list *chosen) {
    size_t count = 0;
    for (size_t i = 0; i < chosen->count; i++)
        count += subtree_size(chosen->items[i].target) + (size_t)link_of(chosen->items[i].target);
    return count;
}

static bool build_fields(projection *wanted, const chosen_field_list *columns, const chosen_field_list *filtered) {
    size_t fields = fields_at_most(columns) + fields_at_most(filtered) + 1;
    int32_t leaves = schema_of(wanted)->leaf_count;
    wanted->fields = malloc(fields * sizeof *wanted->fields);
    wanted->links = malloc(fields * sizeof *wanted->links);
    wanted->is_needed = calloc((size_t)leaves + 1, sizeof *wanted->is_needed);
    wanted->is_delivered = calloc((size_t)schema_of(wanted)->root->node->descendants + 1, sizeof(bool));
    if (!wanted->fields || !wanted->links || !wanted->is_needed || !wanted->is_delivered ||
        !LIST_RESERVE(&wanted->leaves, (size_t)leaves))
        return false;
    wanted->is_delivered[0] = scan_reads_all_columns(wanted->schema->scan);
    build_root(wanted, columns, &wanted->columns);
    build_root(wanted, filtered, &wanted->filter_columns);
    for (int32_t i = 0; i < leaves; i++)
        if (wanted->is_needed[i])
            wanted->leaves.items[wanted->leaves.count++] = i;
    return true;
}

creak_error *projection_build(const scan_schema *columns, const bound_filter *filter, projection *out) {
    *out = (projection){.schema = columns, .filter = filter};
    chosen_field_list output = {0};
    chosen_field_list filtered = {0};
    creak_error *error = select_output(out, &output);
    const creak_field *target;
    for (int32_t i = 0; !error && filter && (target = bound_filter_column(filter, i)); i++)
        error = add_chosen_field(out, &filtered, (chosen_field){target, target->name, false});
    if (!error && !build_fields(out, &output, &filtered))
        error = error_no_memory(first_file(out));
    /* A leaf may be needed only for the lengths of its list, and so not have been checked. */
    for (size_t i = 0; !error && i < out->leaves.count; i++)
        error = check_one(out, schema_of(out)->leaves[out->leaves.items[i]].field);
    free(output.items);
    free(filtered.items);
    return error;
}

void projection_clear(projection *wanted) {
    error_list_clear(&wanted->unreadable);
    free(wanted->fields);
    free(wanted->links);
    free(wanted->is_excluded);
    free(wanted->is_delivered);
    free(wanted->is_needed);
    free(wanted->leaves.items);
}
