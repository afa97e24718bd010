#include "reader/projection.h"

#include "schema/find.h"
#include "variant/shredding.h"

#include <stdlib.h>

typedef struct selection {
    const creak_field *target;
    const char *name;
} selection;

typedef LIST(selection) selection_list;

static bool is_list(const creak_field *field) {
    return field->type == CREAK_TYPE_LIST || field->type == CREAK_TYPE_MAP;
}

static creak_error *check_one(const creak_field *field, const char *file) {
    fault problem;
    if (field_check_readable(field, &problem))
        return NULL;
    place where = place_of_file(file);
    where.column = field->node->path;
    return error_from_fault(where, &problem);
}

static creak_error *check_subtree(const creak_field *field, const char *file) {
    creak_error *error = check_one(field, file);
    if (!error && field->type == CREAK_TYPE_VARIANT)
        error = variant_check_schema(field, file);
    for (int32_t i = 0; !error && i < field->child_count; i++)
        error = check_subtree(&field->children[i], file);
    return error;
}

static creak_error *add_selection(selection_list *list, selection chosen, const char *file) {
    creak_error *error = check_subtree(chosen.target, file);
    for (const creak_field *above = chosen.target->parent; !error && above->parent; above = above->parent)
        error = check_one(above, file);
    return error || LIST_PUSH(list, chosen) ? error : error_no_memory(file);
}

static creak_error *select_all(const creak_field *root, const char *file, creak_report *unreadable,
                               selection_list *out) {
    for (int32_t i = 0; i < root->child_count; i++) {
        creak_error *error = add_selection(out, (selection){&root->children[i], root->children[i].name}, file);
        if (error && (!unreadable || creak_error_is(error, CREAK_IO)))
            return error;
        if (error && !report_add(unreadable, &unreadable->errors, error))
            return error_no_memory(file);
    }
    return NULL;
}

static creak_error *select_paths(const creak_scan *scan, const creak_field *root, const char *file,
                                 selection_list *out) {
    creak_error *error = NULL;
    field_finder finder = {.root = root};
    for (size_t i = 0; !error && i < scan->columns.count; i++) {
        const char *path = scan->columns.items[i];
        const creak_field *target;
        error = field_finder_find(&finder, path, file, &target);
        if (!error)
            error = add_selection(out, (selection){target, target->parent == root ? target->name : path}, file);
    }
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

static void add_children(projection *of, creak_field *parent, int32_t count) {
    parent->children = of->fields + of->field_count;
    parent->child_count = count;
    of->field_count += (size_t)count;
}

static void copy_field(projection *of, const creak_field *from, const creak_field *parent, creak_field *to) {
    *to = *from;
    to->parent = parent;
    of->links[to - of->fields] = link_of(from);
}

static void need_leaf(projection *of, int32_t index, const creak_field *output) {
    of->is_needed[index] = true;
    if (output || !of->tracks.items[index].output)
        of->tracks.items[index] = (needed_leaf){index, output ? output : of->schema->leaves[index].field};
}

static void copy_subtree(projection *of, const options *with, const creak_field *from, const creak_field *parent,
                         creak_field *to) {
    copy_field(of, from, parent, to);
    if (to->type == CREAK_TYPE_STRING && with->strings_as_binary)
        to->type = CREAK_TYPE_BINARY;
    if (to->type == CREAK_TYPE_TIMESTAMP && to->node->physical == PHYSICAL_INT96 && with->int96_nanos)
        to->scale = 9;
    if (from->child_count == 0 && from->leaf_count)
        need_leaf(of, from->first_leaf, to);
    add_children(of, to, from->child_count);
    for (int32_t i = 0; i < from->child_count; i++)
        copy_subtree(of, with, &from->children[i], to, &to->children[i]);
}

/* Makes a list for each list or map from `above` up, outermost first, and returns the place inside the innermost. The
 * structs between them vanish, and leave their nulls to what they held. */
static creak_field *wrap_in_lists(projection *of, const creak_field *above, const creak_field *target,
                                  const creak_field **parent, creak_field *to) {
    if (!above->parent)
        return to;
    to = wrap_in_lists(of, above->parent, target, parent, to);
    if (!is_list(above))
        return to;
    copy_field(of, above, *parent, to);
    to->type = CREAK_TYPE_LIST;
    to->nullable = above->defined_level > above->slot_level;
    if (target->leaf_count) {
        to->first_leaf = target->first_leaf;
        to->leaf_count = target->leaf_count;
    } else if (above->leaf_count) {
        need_leaf(of, above->first_leaf, NULL);
    }
    add_children(of, to, 1);
    *parent = to;
    return to->children;
}

static void build_root(projection *of, const options *with, const selection_list *chosen, creak_field *root) {
    *root = *of->schema->root;
    add_children(of, root, (int32_t)chosen->count);
    for (size_t i = 0; i < chosen->count; i++) {
        const creak_field *target = chosen->items[i].target;
        const creak_field *parent = root;
        creak_field *inner = wrap_in_lists(of, target->parent, target, &parent, &root->children[i]);
        copy_subtree(of, with, target, parent, inner);
        inner->nullable |= target->defined_level > target->slot_level;
        root->children[i].name = chosen->items[i].name;
    }
}

static size_t fields_at_most(const selection_list *chosen) {
    size_t count = 0;
    for (size_t i = 0; i < chosen->count; i++)
        count += subtree_size(chosen->items[i].target) + (size_t)link_of(chosen->items[i].target);
    return count;
}

static bool build_fields(projection *of, const options *with, const selection_list *columns,
                         const selection_list *filtered) {
    size_t fields = fields_at_most(columns) + fields_at_most(filtered) + 1;
    size_t leaves = (size_t)of->schema->leaf_count + 1;
    of->fields = malloc(fields * sizeof *of->fields);
    of->links = malloc(fields * sizeof *of->links);
    of->is_needed = calloc(leaves, sizeof *of->is_needed);
    of->track_of = malloc(leaves * sizeof *of->track_of);
    of->tracks.items = calloc(leaves, sizeof *of->tracks.items);
    if (!of->fields || !of->links || !of->is_needed || !of->track_of || !of->tracks.items)
        return false;
    build_root(of, with, columns, &of->columns);
    build_root(of, with, filtered, &of->filter_columns);
    /* Until now `tracks` had a place for each leaf. */
    for (int32_t i = 0; i < of->schema->leaf_count; i++)
        if (of->is_needed[i]) {
            of->track_of[i] = (int32_t)of->tracks.count;
            of->tracks.items[of->tracks.count++] = of->tracks.items[i];
        }
    return true;
}

creak_error *projection_build(const creak_scan *scan, const creak_file *first, const bound_filter *filter,
                              creak_report *unreadable, projection *out) {
    *out = (projection){.schema = &first->metadata->schema};
    const char *file = first->input.name;
    selection_list columns = {0};
    selection_list filtered = {0};
    creak_error *error = scan->columns.count ? select_paths(scan, out->schema->root, file, &columns)
                                             : select_all(out->schema->root, file, unreadable, &columns);
    const creak_field *target;
    for (int32_t i = 0; !error && filter && (target = bound_filter_column(filter, i)); i++)
        error = add_selection(&filtered, (selection){target, target->name}, file);
    if (!error && !build_fields(out, &scan->options, &columns, &filtered))
        error = error_no_memory(file);
    /* A leaf may be needed only for the lengths of its list, and so not have been checked. */
    for (size_t i = 0; !error && i < out->tracks.count; i++)
        error = check_one(out->schema->leaves[out->tracks.items[i].index].field, file);
    free(columns.items);
    free(filtered.items);
    return error;
}

void projection_clear(projection *of) {
    free(of->fields);
    free(of->links);
    free(of->is_needed);
    free(of->track_of);
    free(of->tracks.items);
}
