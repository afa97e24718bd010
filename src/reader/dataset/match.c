#include "reader/dataset/match.h"

#include "format/schema/types.h"
#include "reader/dataset/members.h"

#include <stdlib.h>

/* The first leaf beneath `field` that is read, or that is not; -1 if there is none. */
static int32_t first_leaf_where(const schema_matcher *job, const creak_field *field, bool is_read) {
    for (int32_t i = field->first_leaf; i < field->first_leaf + field->leaf_count; i++)
        if ((job->rules[i] != MATCH_NOTHING) == is_read)
            return i;
    return -1;
}

/* A Variant that is read whole must have no further shredded parts, whose values would go missing. */
static bool has_same_storage(const schema_matcher *job, const creak_field *wanted, const creak_field *stored) {
    if (!type_is_nested(wanted->type) || wanted->type != stored->type)
        return fields_have_same_storage(wanted, stored);
    return wanted->type != CREAK_TYPE_VARIANT || first_leaf_where(job, wanted, false) >= 0 ||
           (wanted->leaf_count == stored->leaf_count &&
            MAX(wanted->node->annotation.version, 1) == MAX(stored->node->annotation.version, 1));
}

static bool holds_values(const schema_matcher *job, const creak_field *wanted, const creak_field *stored) {
    if (type_is_nested(wanted->type) || type_is_nested(stored->type))
        return wanted->type == stored->type && fields_can_unite(wanted, stored, job->with);
    creak_field ours = field_as_delivered(wanted, job->with), theirs = field_as_delivered(stored, job->with);
    creak_field wide = ours;
    return field_widen(&wide, &theirs) && fields_have_same_type(&wide, &ours);
}

static bool has_only_nulls(const creak_field *wanted, const creak_field *stored) {
    return !stored || (stored->type == CREAK_TYPE_NULL && wanted->type != CREAK_TYPE_NULL);
}

static creak_error *check_field(const schema_matcher *job, const creak_field *wanted, const creak_field *stored,
                                int32_t leaf_read) {
    bool is_strict = job->rules[leaf_read] == MATCH_STORAGE;
    bool fits = has_only_nulls(wanted, stored) ? !is_strict && wanted->nullable
                                               : wanted->nullable >= stored->nullable &&
                                                     (is_strict ? has_same_storage : holds_values)(job, wanted, stored);
    if (fits)
        return NULL;
    creak_error *error = fields_differ(wanted, schema_union_history(job->scan, wanted).file, stored, job->file,
                                       job->scan->schema.leaves[leaf_read].node->path);
    if (is_strict && (!stored || fields_can_unite(wanted, stored, job->with)))
        return error_with_hint(error, "union", "reads both");
    return error;
}

/* A leaf that is read anyway costs nothing more. */
static void give_shape_to_absent_members(schema_matcher *job, const creak_field *wanted, const creak_field *stored) {
    int32_t start = wanted->first_leaf, end = start + wanted->leaf_count, shape = -1;
    for (int32_t i = start; i < end && shape < 0; i++)
        shape = job->rules[i] == MATCH_NOTHING ? -1 : job->matches[i].leaf;
    for (int32_t i = start; i < end; i++)
        if (job->rules[i] != MATCH_NOTHING && job->matches[i].leaf < 0)
            job->matches[i].leaf = shape < 0 ? stored->first_leaf : shape;
}

static creak_error *match_field(schema_matcher *job, const creak_field *wanted, const creak_field *stored,
                                int32_t link);

static creak_error *match_members(schema_matcher *job, const creak_field *wanted, const creak_field *stored,
                                  int32_t link) {
    member_pairs pairs;
    if (!member_pairs_find(wanted, stored, &pairs))
        return error_no_memory(job->file);
    creak_error *error = NULL;
    for (int32_t i = 0; !error && i < wanted->child_count; i++)
        error = match_field(job, &wanted->children[i], partner_in_later(&pairs, i), link);
    bool is_whole = job->is_delivered && job->is_delivered[wanted->node - job->scan->schema.root->node];
    for (int32_t i = 0; is_whole && !job->left_out && i < stored->child_count; i++)
        if (!partner_in_first(&pairs, i))
            job->left_out = &stored->children[i];
    member_pairs_clear(&pairs);
    return error;
}

static creak_error *match_field(schema_matcher *job, const creak_field *wanted, const creak_field *stored,
                                int32_t link) {
    int32_t leaf_read = first_leaf_where(job, wanted, true);
    creak_error *error = leaf_read < 0 ? NULL : check_field(job, wanted, stored, leaf_read);
    if (leaf_read < 0 || error)
        return error;
    /* No column records anything about a group without leaves. */
    if (has_only_nulls(wanted, stored) || (stored->leaf_count == 0 && job->rules[leaf_read] == MATCH_VALUES)) {
        for (int32_t i = 0; i < wanted->leaf_count; i++)
            job->matches[wanted->first_leaf + i] = (leaf_match){-1, link};
    } else if (!type_is_nested(wanted->type)) {
        job->matches[wanted->first_leaf] = (leaf_match){stored->first_leaf, ALL_LINKS};
    } else if (!(error = match_members(job, wanted, stored, link + 1))) {
        give_shape_to_absent_members(job, wanted, stored);
    }
    return error;
}

creak_error *schema_match_file(schema_matcher *job, const schema *stored) {
    return match_members(job, job->scan->schema.root, stored->root, 0);
}

creak_error *schema_match(const schema *first, const char *first_file, const schema *later, const char *later_file,
                          const bool *needed, int32_t *map) {
    size_t count = (size_t)first->leaf_count;
    leaf_match *matches = calloc(count + 1, sizeof *matches + 1);
    if (!matches)
        return error_no_memory(later_file);
    uint8_t *rules = (uint8_t *)(matches + count);
    for (size_t i = 0; i < count; i++)
        rules[i] = needed[i] ? MATCH_STORAGE : MATCH_NOTHING;
    options defaults = options_default();
    schema_matcher job = {.scan = &(schema_union){*first, first_file, NULL},
                          .rules = rules,
                          .with = &defaults,
                          .file = later_file,
                          .matches = matches};
    creak_error *error = schema_match_file(&job, later);
    for (size_t i = 0; i < count; i++)
        map[i] = needed[i] ? matches[i].leaf : -1;
    free(matches);
    return error;
}
