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
    const creak_field *a = *(const creak_field *const *)left, *b = *(const creak_field *const *)right;
    int order = compare_names(a, b);
    return order ? order : COMPARE(a, b);
}

static void sort_members(const creak_field *group, const creak_field **sorted) {
    for (int32_t i = 0; i < group->child_count; i++)
        sorted[i] = &group->children[i];
    qsort(sorted, (size_t)group->child_count, sizeof *sorted, by_name_then_position);
}

static bool members_line_up(const creak_field *first, const creak_field *later) {
    if (type_is_repeated(first->type) || (first->parent && first->parent->type == CREAK_TYPE_MAP))
        return true;
    for (int32_t i = 0; i < MIN(first->child_count, later->child_count); i++)
        if (compare_names(&first->children[i], &later->children[i]) != 0)
            return false;
    return true;
}

bool member_pairs_find(const creak_field *first, const creak_field *later, member_pairs *out) {
    *out = (member_pairs){first, later, NULL};
    if (members_line_up(first, later))
        return true;
    size_t count = (size_t)first->child_count, total = count + (size_t)later->child_count;
    const creak_field **sorted = malloc(total * sizeof *sorted);
    if (!sorted || !(out->partners = malloc(total * sizeof *out->partners))) {
        free(sorted);
        return false;
    }
    memset(out->partners, -1, total * sizeof *out->partners);
    sort_members(first, sorted);
    sort_members(later, sorted + count);
    for (size_t i = 0, j = count; i < count && j < total;) {
        int order = compare_names(sorted[i], sorted[j]);
        if (order == 0) {
            int32_t ours = (int32_t)(sorted[i] - first->children), theirs = (int32_t)(sorted[j] - later->children);
            out->partners[ours] = theirs;
            out->partners[first->child_count + theirs] = ours;
        }
        i += order <= 0;
        j += order >= 0;
    }
    free(sorted);
    return true;
}

void member_pairs_clear(member_pairs *pairs) {
    free(pairs->partners);
}

const creak_field *partner_in_later(const member_pairs *pairs, int32_t index) {
    return creak_field_child(pairs->later, pairs->partners ? pairs->partners[index] : index);
}

const creak_field *partner_in_first(const member_pairs *pairs, int32_t index) {
    return creak_field_child(pairs->first,
                             pairs->partners ? pairs->partners[pairs->first->child_count + index] : index);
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
