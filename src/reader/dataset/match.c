#include "reader/dataset/match.h"

#include "format/schema/types.h"
#include "reader/dataset/members.h"

#include <stdlib.h>

typedef struct leaf_span {
    const int32_t *start, *end;
} leaf_span;

static const int32_t *first_needed_from(const schema_matcher *job, int32_t index) {
    size_t low = 0;
    for (size_t high = job->needed_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (job->needed[middle] < index)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? job->needed + low : job->needed; /* which is NULL where nothing is needed */
}

/* A union may be far wider than any file or projection, so nothing here walks all of its leaves. */
static leaf_span needed_beneath(const schema_matcher *job, const creak_field *field) {
    return (leaf_span){first_needed_from(job, field->first_leaf),
                       first_needed_from(job, field->first_leaf + field->leaf_count)};
}

/* The member of a group that has the leaf. Members without leaves start where the next one does. */
static const creak_field *member_with(const creak_field *group, int32_t index) {
    int32_t low = 0;
    for (int32_t high = group->child_count - 1; low < high;) {
        int32_t middle = high - (high - low) / 2;
        if (group->children[middle].first_leaf <= index)
            low = middle;
        else
            high = middle - 1;
    }
    return &group->children[low];
}

/* A Variant that is read whole must have no further shredded parts, whose values would go missing. */
static bool has_same_storage(const schema_matcher *job, const creak_field *wanted, const creak_field *stored) {
    if (!type_is_nested(wanted->type) || wanted->type != stored->type)
        return fields_have_same_storage(wanted, stored);
    leaf_span read = needed_beneath(job, wanted);
    return wanted->type != CREAK_TYPE_VARIANT || read.end - read.start < wanted->leaf_count ||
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
static void give_shape_to_absent_members(schema_matcher *job, leaf_span read, const creak_field *stored) {
    int32_t shape = -1;
    for (const int32_t *index = read.start; index < read.end && shape < 0; index++)
        shape = job->matches[*index].leaf;
    for (const int32_t *index = read.start; index < read.end; index++)
        if (job->matches[*index].leaf < 0)
            job->matches[*index].leaf = shape < 0 ? stored->first_leaf : shape;
}

static creak_error *match_field(schema_matcher *job, const creak_field *wanted, const creak_field *stored,
                                int32_t link);

static creak_error *match_members(schema_matcher *job, const creak_field *wanted, const creak_field *stored,
                                  int32_t link) {
    bool is_whole = job->is_delivered && job->is_delivered[wanted->node - job->scan->schema.root->node];
    leaf_span read = needed_beneath(job, wanted);
    size_t count = 0, most = is_whole ? (size_t)wanted->child_count : (size_t)(read.end - read.start);
    member_pair *pairs = calloc(most + 1, sizeof *pairs);
    for (size_t i = 0; pairs && i < most; i++) {
        const creak_field *member = is_whole ? &wanted->children[i] : member_with(wanted, read.start[i]);
        if (count == 0 || pairs[count - 1].first != member)
            pairs[count++].first = member;
    }
    const creak_field *unpaired = NULL;
    bool has_memory = pairs && members_pair_up(wanted, stored, pairs, count, &unpaired);
    creak_error *error = has_memory ? NULL : error_no_memory(job->file);
    for (size_t i = 0; has_memory && !error && i < count; i++)
        error = match_field(job, pairs[i].first, pairs[i].later, link);
    if (is_whole && !job->left_out)
        job->left_out = unpaired;
    free(pairs);
    return error;
}

static creak_error *match_field(schema_matcher *job, const creak_field *wanted, const creak_field *stored,
                                int32_t link) {
    leaf_span read = needed_beneath(job, wanted);
    if (read.start == read.end || job->rules[*read.start] == MATCH_NOTHING)
        return NULL;
    creak_error *error = check_field(job, wanted, stored, *read.start);
    if (error)
        return error;
    /* No column records anything about a group without leaves. */
    if (has_only_nulls(wanted, stored) || (stored->leaf_count == 0 && job->rules[*read.start] == MATCH_VALUES)) {
        for (const int32_t *index = read.start; index < read.end; index++)
            job->matches[*index] = (leaf_match){-1, link};
    } else if (!type_is_nested(wanted->type)) {
        job->matches[wanted->first_leaf] = (leaf_match){stored->first_leaf, ALL_LINKS};
    } else if (!(error = match_members(job, wanted, stored, link + 1))) {
        give_shape_to_absent_members(job, read, stored);
    }
    return error;
}

creak_error *schema_match_file(schema_matcher *job, const schema *stored) {
    return match_members(job, job->scan->schema.root, stored->root, 0);
}

creak_error *schema_match(const schema *first, const char *first_file, const schema *later, const char *later_file,
                          const bool *needed, int32_t *map) {
    size_t count = (size_t)first->leaf_count;
    leaf_match *matches = calloc(count + 1, sizeof *matches + sizeof(int32_t) + 1);
    if (!matches)
        return error_no_memory(later_file);
    int32_t *indices = (int32_t *)(matches + count);
    uint8_t *rules = memset(indices + count, MATCH_STORAGE, count);
    size_t needed_count = 0;
    for (int32_t i = 0; i < first->leaf_count; i++)
        if (needed[i])
            indices[needed_count++] = i;
    options defaults = options_default();
    schema_matcher job = {.scan = &(schema_union){*first, first_file, NULL},
                          .needed = indices,
                          .needed_count = needed_count,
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
