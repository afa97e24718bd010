#include "reader/dataset/merge.h"

#include "base/hash.h"
#include "base/list.h"
#include "format/schema/annotation.h"
#include "format/schema/types.h"
#include "reader/dataset/members.h"

#include <stdlib.h>

typedef struct merged {
    node node;         /* first, so that a field's node leads here */
    creak_field field; /* whose children are those of `members` */
    node middle;       /* of a list: the repeated node above its element */
    field_history history;
    LIST(creak_field) members;        /* a copy of each one's `field` */
    int32_t place;                    /* among its group's */
    size_t files, files_with_members; /* that have the field, and in a type that could be merged */

    /* Namesakes pair up in order. Only the first is in the index, and knows which of them a file has reached. */
    struct merged *next_namesake, *reached;
    size_t reached_in;

    char *texts; /* that the nodes point to */
    char logical_name[LOGICAL_NAME_SIZE];
} merged;

struct schema_merge {
    LIST(merged *) all; /* the root first, and each field before its members */
    merged **index;     /* a hash table of the members of structs, by their group and name */
    size_t slots, files;
    const char *file; /* the latest */
    const options *with;
    bool has_changed;
};

static merged *merged_of(const creak_field *field) {
    return (merged *)field->node;
}

field_history schema_merge_history(const creak_field *field) {
    return merged_of(field)->history;
}

/* The slot of the index that has the group's first member of that name, or else is free for it. */
static merged **slot_of(const schema_merge *merge, const creak_field *group, creak_bytes name) {
    for (size_t at = hash_bytes(name, (uintptr_t)group);; at++) {
        merged **slot = &merge->index[at & (merge->slots - 1)];
        if (!*slot || ((*slot)->field.parent == group && bytes_equal((*slot)->node.stored_name, name)))
            return slot;
    }
}

/* Keeps half of the slots free. */
static bool make_room_in_index(schema_merge *merge) {
    merged **old = merge->index;
    size_t old_slots = merge->slots;
    if (2 * merge->all.count < old_slots)
        return true;
    size_t slots = (size_t)8 << (63 - __builtin_clzll(merge->all.count));
    merged **index = calloc(slots, sizeof *index);
    if (!index)
        return false;
    merge->index = index;
    merge->slots = slots;
    for (size_t i = 0; i < old_slots; i++)
        if (old[i])
            *slot_of(merge, old[i]->field.parent, old[i]->node.stored_name) = old[i];
    free(old);
    return true;
}

bool fields_can_unite(const creak_field *first, const creak_field *later, const options *with) {
    if (first->type == CREAK_TYPE_NULL || later->type == CREAK_TYPE_NULL)
        return true;
    if (type_is_nested(first->type) || type_is_nested(later->type))
        return first->type == later->type && (first->type != CREAK_TYPE_VARIANT || variants_agree(first, later));
    creak_field wide = field_as_delivered(first, with), other = field_as_delivered(later, with);
    return field_widen(&wide, &other);
}

static creak_bytes copy_text(char **at, creak_bytes from) {
    creak_bytes copy = {(const uint8_t *)*at, from.size};
    if (from.size)
        memcpy(*at, from.data, from.size);
    (*at)[from.size] = '\0';
    *at += from.size + 1;
    return copy;
}

/* Gives `to` the name and type of a file's field. It has no members yet. */
static bool take_type(schema_merge *merge, merged *to, const creak_field *from) {
    const node *element = from->type == CREAK_TYPE_LIST ? from->children->node : NULL;
    bool has_three_levels = element && element != from->node && element->parent != from->node;
    creak_bytes middle = has_three_levels ? element->parent->stored_name : bytes_of_text("list");
    creak_bytes path = bytes_of_text(from->node->path);
    char *texts = malloc(from->node->stored_name.size + path.size + middle.size + 3), *at = texts;
    if (!texts)
        return false;
    const node *above = to->node.parent;
    to->node = *from->node;
    to->node.parent = above;
    to->node.stored_name = copy_text(&at, from->node->stored_name);
    to->node.name = (const char *)to->node.stored_name.data;
    to->node.path = (const char *)copy_text(&at, path).data;
    to->middle = (node){.stored_name = copy_text(&at, middle), .parent = &to->node};
    /* A bare repeated node is both a list and its element, and its id is the list's. */
    to->node.has_field_id &= !from->parent || from->parent->node != from->node;
    to->node.logical_name = node_logical_name(from->node, to->logical_name);
    free(to->texts);
    to->texts = texts;
    creak_field *field = &to->field;
    *field = (creak_field){.name = to->node.name,
                           .node = &to->node,
                           .parent = field->parent,
                           .type = from->type,
                           .width = from->width,
                           .precision = from->precision,
                           .scale = from->scale,
                           .is_utc = from->is_utc,
                           .nullable = field->nullable || from->nullable};
    to->history.file = merge->file;
    merge->has_changed = true;
    return true;
}

/* `group` is NULL for the root. */
static merged *add_field(schema_merge *merge, merged *group, const creak_field *from) {
    merged *added = LIST_RESERVE(&merge->all, merge->all.count + 1) ? calloc(1, sizeof *added) : NULL;
    if (!added)
        return NULL;
    merge->all.items[merge->all.count++] = added;
    added->field.parent = group ? &group->field : NULL;
    added->node.parent = !group ? NULL : group->field.type == CREAK_TYPE_LIST ? &group->middle : &group->node;
    if (!take_type(merge, added, from) || (group && !LIST_PUSH(&group->members, added->field)))
        return NULL;
    if (group) {
        group->field.children = group->members.items;
        added->place = group->field.child_count++;
    }
    return added;
}

/* The member of `group` that pairs with member `index` of the file's, which is added if there is none. */
static merged *partner_of(schema_merge *merge, merged *group, const creak_field *later, int32_t index) {
    const creak_field *member = &later->children[index];
    if (members_pair_by_position(later))
        return index < group->field.child_count ? merged_of(&group->members.items[index])
                                                : add_field(merge, group, member);
    merged **found = make_room_in_index(merge) ? slot_of(merge, &group->field, member->node->stored_name) : NULL;
    if (!found || (!*found && !(*found = add_field(merge, group, member))))
        return NULL;
    merged *first = *found, *before = first->reached_in == merge->files ? first->reached : NULL;
    if (before && !before->next_namesake)
        before->next_namesake = add_field(merge, group, member);
    first->reached_in = merge->files;
    return first->reached = before ? before->next_namesake : first;
}

/* `ours` takes the type of `later` if that is wider, or a third that holds both. */
static void unite_primitives(schema_merge *merge, merged *ours, const creak_field *later) {
    node *united = &ours->node;
    creak_field before = field_as_delivered(&ours->field, merge->with), wide = before;
    creak_field theirs = field_as_delivered(later, merge->with);
    field_widen(&wide, &theirs);
    int32_t kind = united->annotation.kind;
    bool is_bytes = wide.type == CREAK_TYPE_STRING || wide.type == CREAK_TYPE_BINARY;
    /* JSON or a geometry is no longer that once other strings join it. */
    bool loses_kind =
        is_bytes && kind != later->node->annotation.kind && kind != LOGICAL_NONE && kind != LOGICAL_STRING;
    bool gains_zone = wide.type == CREAK_TYPE_TIMESTAMP && united->physical == PHYSICAL_INT96 &&
                      later->node->physical != PHYSICAL_INT96;
    bool may_need_nanos = wide.scale < 9 && (node_may_need_nanos(united) || node_may_need_nanos(later->node));
    if (fields_have_same_type(&wide, &before) && !loses_kind && !gains_zone &&
        may_need_nanos == node_may_need_nanos(united))
        return;
    node_set_type(united, &wide);
    if (may_need_nanos) { /* this type leaves the unit to the values */
        united->physical = PHYSICAL_FIXED_LEN_BYTE_ARRAY;
        united->type_length = 12;
        united->annotation.unit = UNIT_NANOS;
    }
    united->logical_name = node_logical_name(united, ours->logical_name);
    field_set_primitive_type(&ours->field);
    ours->history.file = merge->file;
    merge->has_changed = true;
}

static void note_conflict(schema_merge *merge, merged *ours, const creak_field *later) {
    const creak_field *inner = &ours->field;
    while (inner->child_count)
        inner = inner->children;
    if (!ours->history.conflict)
        ours->history.conflict = fields_differ(&ours->field, ours->history.file, later, merge->file, inner->node->path);
    merge->has_changed = true;
}

static bool merge_field(schema_merge *merge, merged *ours, const creak_field *later) {
    creak_field *field = &ours->field;
    bool is_new = ours->files++ == 0;
    if (!is_new && !fields_can_unite(field, later, merge->with)) {
        note_conflict(merge, ours, later);
        return true;
    }
    merge->has_changed |= later->nullable && !field->nullable;
    field->nullable |= later->nullable;
    if (later->type == CREAK_TYPE_NULL)
        return true;
    if (field->type == CREAK_TYPE_NULL && !(is_new = take_type(merge, ours, later)))
        return false;
    if (!is_new && !type_is_nested(later->type))
        unite_primitives(merge, ours, later);
    ours->files_with_members++;
    field->leaf_count = MAX(field->leaf_count, later->leaf_count); /* for messages */
    for (int32_t i = 0; i < later->child_count; i++) {
        merged *member = partner_of(merge, ours, later, i);
        if (!member || !merge_field(merge, member, &later->children[i]))
            return false;
        ours->members.items[member->place] = member->field;
    }
    return true;
}

schema_merge *schema_merge_new(const schema *first, const char *file) {
    schema_merge *merge = malloc(sizeof *merge);
    if (!merge)
        return NULL;
    *merge = (schema_merge){.files = 1, .file = file};
    merged *root = add_field(merge, NULL, first->root);
    if (!root || !merge_field(merge, root, first->root)) {
        schema_merge_free(merge);
        return NULL;
    }
    merge->has_changed = false;
    return merge;
}

bool schema_merge_add(schema_merge *merge, const schema *later, const char *file, const options *with) {
    merge->files++;
    merge->file = file;
    merge->with = with;
    return merge_field(merge, merge->all.items[0], later->root);
}

/* Where a file has a group and lacks a member, that is null. */
const creak_field *schema_merge_finish(schema_merge *merge) {
    for (size_t i = 1; i < merge->all.count; i++) {
        merged *member = merge->all.items[i], *group = merged_of(member->field.parent);
        if (member->files < group->files_with_members && !member->field.nullable)
            merge->has_changed = member->field.nullable = group->members.items[member->place].nullable = true;
    }
    return merge->has_changed ? &merge->all.items[0]->field : NULL;
}

void schema_merge_free(schema_merge *merge) {
    if (!merge)
        return;
    free(merge->index);
    for (size_t i = 0; i < merge->all.count; i++) {
        merged *each = merge->all.items[i];
        creak_error_free(each->history.conflict);
        free(each->members.items);
        free(each->texts);
        free(each);
    }
    free(merge->all.items);
    free(merge);
}
