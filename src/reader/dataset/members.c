#include "reader/dataset/members.h"

#include "format/schema/types.h"

#include <stdio.h>
#include <stdlib.h>

enum { DESCRIPTION_SIZE = 128 };

static int compare_names(const creak_field *a, const creak_field *b) {
    creak_bytes x = a->node->stored_name, y = b->node->stored_name;
    if (x.size != y.size)
        return x.size < y.size ? -1 : 1;
    return x.size ? memcmp(x.data, y.data, x.size) : 0;
}

static int by_name_then_position(const void *left, const void *right) {
    const creak_field *a = ((const member_pair *)left)->first, *b = ((const member_pair *)right)->first;
    int order = compare_names(a, b);
    return order ? order : COMPARE(a, b);
}

static int by_position(const void *left, const void *right) {
    return COMPARE(((const member_pair *)left)->first, ((const member_pair *)right)->first);
}

bool members_pair_by_position(const creak_field *group) {
    return type_is_repeated(group->type) || (group->parent && group->parent->type == CREAK_TYPE_MAP);
}

static bool members_line_up(const creak_field *first, const creak_field *later) {
    if (members_pair_by_position(first))
        return true;
    for (int32_t i = 0; i < MIN(first->child_count, later->child_count); i++)
        if (compare_names(&first->children[i], &later->children[i]) != 0)
            return false;
    return true;
}

bool members_pair_up(const creak_field *first, const creak_field *later, member_pair *pairs, size_t count,
                     const creak_field **unpaired) {
    *unpaired = NULL;
    if (members_line_up(first, later)) {
        for (size_t i = 0; i < count; i++)
            pairs[i].later = creak_field_child(later, (int32_t)(pairs[i].first - first->children));
        *unpaired = creak_field_child(later, first->child_count);
        return true;
    }
    size_t total = (size_t)later->child_count, ours = 0;
    member_pair *theirs = malloc(total * sizeof *theirs);
    if (!theirs)
        return false;
    for (size_t i = 0; i < total; i++)
        theirs[i].first = &later->children[i];
    qsort(theirs, total, sizeof *theirs, by_name_then_position);
    qsort(pairs, count, sizeof *pairs, by_name_then_position);
    for (size_t i = 0; i < total; i++) {
        const creak_field *member = theirs[i].first;
        while (ours < count && compare_names(pairs[ours].first, member) < 0)
            ours++;
        if (ours < count && compare_names(pairs[ours].first, member) == 0)
            pairs[ours++].later = member;
        else if (!*unpaired || member < *unpaired)
            *unpaired = member;
    }
    qsort(pairs, count, sizeof *pairs, by_position);
    free(theirs);
    return true;
}

static bool shredded_alike(const creak_field *first, const creak_field *later) {
    if (!type_is_nested(first->type) || first->type != later->type)
        return fields_have_same_storage(first, later);
    bool are_alike = first->child_count == later->child_count && members_line_up(first, later);
    for (int32_t i = 0; are_alike && i < first->child_count; i++)
        are_alike = shredded_alike(&first->children[i], &later->children[i]);
    return are_alike;
}

bool variants_agree(const creak_field *first, const creak_field *later) {
    enum { MOST_PARTS = 3 }; /* metadata, value and typed_value */
    bool agree = MAX(first->node->annotation.version, 1) == MAX(later->node->annotation.version, 1) &&
                 first->child_count <= MOST_PARTS;
    for (int32_t i = 0; agree && i < first->child_count; i++)
        for (int32_t j = 0; agree && j < later->child_count; j++)
            agree = compare_names(&first->children[i], &later->children[j]) != 0 ||
                    shredded_alike(&first->children[i], &later->children[j]);
    return agree;
}

static const char *describe(const creak_field *field, char room[DESCRIPTION_SIZE]) {
    const char *repetition = field->nullable ? "optional" : "required";
    const char *physical = creak_field_physical_type(field);
    const char *logical = creak_field_logical_type(field);
    char width[16] = "";
    if (field->node->physical == PHYSICAL_FIXED_LEN_BYTE_ARRAY)
        snprintf(width, sizeof width, "(%" PRId32 ")", field->node->type_length);
    if (physical)
        snprintf(room, DESCRIPTION_SIZE, "%s %s%s%s%s", repetition, physical, width, logical ? " " : "",
                 logical ? logical : "");
    else if (field->type == CREAK_TYPE_VARIANT)
        snprintf(room, DESCRIPTION_SIZE, "%s VARIANT of %" PRId32 " columns", repetition, field->leaf_count);
    else
        snprintf(room, DESCRIPTION_SIZE, "%s %s", repetition,
                 field->type == CREAK_TYPE_STRUCT ? "struct" : (field->type == CREAK_TYPE_MAP ? "MAP" : "LIST"));
    return room;
}

creak_error *fields_differ(const creak_field *first, const char *first_file, const creak_field *later,
                           const char *later_file, const char *leaf_path) {
    place where = place_of_file(later_file);
    where.column = leaf_path;
    char ours[DESCRIPTION_SIZE], theirs[DESCRIPTION_SIZE];
    return error_at(where, later ? CREAK_REASON_COLUMN_DIFFERS : CREAK_REASON_COLUMN_MISSING,
                    "Field '%s' is %s here, but %s in %s", first->node->path,
                    later ? describe(later, theirs) : "missing", describe(first, ours), first_file);
}
