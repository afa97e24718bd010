/* From terms to a condition: columns are looked up, NOT is pushed down, and the tests of one column are merged. */
#include "format/schema/find.h"
#include "reader/filter/condition.h"

#include <stdlib.h>

typedef struct binder {
    bound_filter *out;
    const schema *against;
    field_finder finder;
    size_t *first_at_leaf; /* for each leaf, 1 + the index of the first listed column that begins with it, or 0 */
    const options *with;
    const char *file;
    bool allows_unknown; /* columns, whose tests become true */
    const term *const *next, *const *end;
    bool is_complemented;       /* what is being bound will be, so a test that is to count as true must be false now */
    const uint8_t *latest_name; /* the terms of an IN list share one */
    size_t latest_index;
    filter_column latest_column;
} binder;

static void condition_clear(condition *this_condition) {
    for (size_t i = 0; i < this_condition->parts.count; i++)
        condition_clear(&this_condition->parts.items[i]);
    free(this_condition->parts.items);
    free(this_condition->test.passing.cuts);
    free(this_condition->test.narrow_cuts.items);
    free(this_condition->test.hashes.items);
    *this_condition = (condition){0};
}

static filter_column describe(const binder *job, const creak_field *field) {
    filter_column column = {field, NULL, KEYS_NONE, field->scale, field->type == CREAK_TYPE_NULL};
    if (node_is_group(field->node) || field->type == CREAK_TYPE_LIST)
        return column;
    column.leaf = &job->against->leaves[field->first_leaf];
    switch (field->type) {
    case CREAK_TYPE_NULL:
    case CREAK_TYPE_INTERVAL: break;
    case CREAK_TYPE_STRING:
    case CREAK_TYPE_BINARY:
    case CREAK_TYPE_FIXED_BINARY:
    case CREAK_TYPE_UUID: column.keys = KEYS_OF_BYTES; break;
    default: column.keys = KEYS_OF_NUMBERS;
    }
    return column;
}

static creak_error *find_column(binder *job, creak_bytes name) {
    if (job->latest_name && name.data == job->latest_name)
        return NULL;
    const creak_field *field;
    creak_error *error = field_finder_find(&job->finder, (const char *)name.data, job->file, &field);
    if (error)
        return error;
    for (const creak_field *outer = field->parent; outer; outer = outer->parent) {
        if (outer->type == CREAK_TYPE_LIST || outer->type == CREAK_TYPE_MAP)
            return ERROR_AT(
                place_of_file(job->file), WRONG_TYPE,
                "The filter names column '%s', which is inside a list or map and so does not have one value per row",
                field->node->path);
    }
    size_t *first = &job->first_at_leaf[field->first_leaf];
    if (!*first)
        *first = job->out->columns.count + 1;
    size_t index = *first - 1;
    while (index < job->out->columns.count && job->out->columns.items[index].field != field)
        index++;
    job->latest_name = name.data;
    job->latest_index = index;
    job->latest_column = describe(job, field);
    bool is_listed = index < job->out->columns.count || LIST_PUSH(&job->out->columns, job->latest_column);
    return is_listed ? NULL : error_no_memory(job->file);
}

/* Makes it hold for just the rows for which it did not, so also for those where it was unknown. */
static void complement(condition *this_condition) {
    this_condition->kind = this_condition->kind == CONDITION_TEST  ? CONDITION_TEST
                           : this_condition->kind == CONDITION_ALL ? CONDITION_ANY
                                                                   : CONDITION_ALL;
    this_condition->test.passes_null ^= true;
    *(this_condition->test.pattern ? &this_condition->test.passes_mismatch
                                   : &this_condition->test.passing.starts_inside) ^= true;
    for (size_t i = 0; i < this_condition->parts.count; i++)
        complement(&this_condition->parts.items[i]);
}

/* A pattern is two tests: of its prefix, which prunes and merges as any other, and of the whole. */
static creak_error *bind_like(binder *job, const term *asked, bool is_negated, condition *out) {
    const like_pattern *pattern = NULL;
    creak_error *error = like_bind(job->out, &job->latest_column, asked, job->file, &out->test.passing, &pattern);
    out->test.passing.starts_inside ^= is_negated;
    if (error || !pattern)
        return error;
    if (!LIST_RESERVE(&out->parts, 2))
        return error_no_memory(job->file);
    test whole = {out->test.column, .passing.starts_inside = true, .pattern = pattern, .passes_mismatch = is_negated};
    out->parts.items[out->parts.count++] = (condition){.test = out->test};
    out->parts.items[out->parts.count++] = (condition){.test = whole};
    out->test = (test){0};
    out->kind = is_negated ? CONDITION_ANY : CONDITION_ALL;
    return NULL;
}

static creak_error *bind_test(binder *job, const term *asked, bool is_negated, condition *out) {
    creak_error *error = find_column(job, asked->column);
    if (error)
        return error;
    test *made = &out->test;
    made->column = job->latest_index;
    if (asked->kind == TERM_IS_NULL) {
        made->passes_null = (asked->operation == CREAK_EQ) != is_negated;
        made->passing.starts_inside = !made->passes_null;
        return NULL;
    }
    /* A comparison with null is unknown, and so is its negation. */
    if (job->latest_column.is_all_null)
        return NULL;
    if (asked->kind == TERM_LIKE)
        return bind_like(job, asked, is_negated, out);
    error = comparison_bind(job->out, &job->latest_column, asked, job->file, &made->passing);
    made->passing.starts_inside ^= is_negated;
    return error;
}

/* Takes over `part`, or its parts if it is the same kind of group. False without memory, and then it is cleared. */
static bool adopt(condition *group, condition *part) {
    bool is_spliced = part->kind == group->kind;
    size_t count = is_spliced ? part->parts.count : 1;
    bool ok = LIST_RESERVE(&group->parts, group->parts.count + count);
    for (size_t i = 0; ok && i < count; i++) {
        condition *moved = is_spliced ? &part->parts.items[i] : part;
        group->parts.items[group->parts.count++] = *moved;
        *moved = (condition){0};
    }
    condition_clear(part);
    return ok;
}

/* Tests of keys come first, by column. SIZE_MAX is for what cannot be merged. */
static size_t merge_order(const condition *part) {
    return part->kind == CONDITION_TEST && !part->test.pattern ? part->test.column : SIZE_MAX;
}

static int compare_parts(const void *a, const void *b) {
    return COMPARE(merge_order(a), merge_order(b));
}

/* Leaves the result in the first of the tests, and the rest cleared. */
static bool merge_run(condition *tests, size_t count, bool needs_all) {
    const key_set **sets = malloc(count * sizeof *sets);
    if (!sets)
        return false;
    size_t passing_null = 0, needed = needs_all ? count : 1;
    for (size_t i = 0; i < count; i++) {
        sets[i] = &tests[i].test.passing;
        passing_null += tests[i].test.passes_null;
    }
    test merged = {.column = tests->test.column, .passes_null = passing_null >= needed};
    bool ok = key_set_combine(sets, count, needed, &merged.passing);
    free(sets);
    for (size_t i = 0; i < count; i++)
        condition_clear(&tests[i]);
    tests->test = merged;
    return ok;
}

static bool merge_tests(condition *group) {
    condition *parts = group->parts.items;
    size_t count = group->parts.count, kept = 0;
    if (count > 1)
        qsort(parts, count, sizeof *parts, compare_parts);
    for (size_t start = 0, end; start < count; start = end) {
        size_t order = merge_order(&parts[start]);
        for (end = start + 1; end < count && order != SIZE_MAX && merge_order(&parts[end]) == order;)
            end++;
        if (end - start > 1 && !merge_run(&parts[start], end - start, group->kind == CONDITION_ALL))
            return false;
        condition moved = parts[start];
        parts[start] = (condition){0};
        parts[kept++] = moved;
    }
    group->parts.count = kept;
    return true;
}

/* Binds the terms up to the end of the group. `out` is the caller's to clear, also after a failure. */
static creak_error *bind_group(binder *job, int32_t group, bool is_negated, condition *out) {
    if (group == WHERE_IS_TRUE) {
        job->is_complemented ^= is_negated;
        creak_error *error = bind_group(job, CREAK_WHERE_ALL, false, out);
        job->is_complemented ^= is_negated;
        if (is_negated)
            complement(out);
        return error;
    }
    out->kind = (group == CREAK_WHERE_ANY) == is_negated ? CONDITION_ALL : CONDITION_ANY;
    is_negated ^= group == CREAK_WHERE_NONE;
    while (job->next != job->end) {
        const term *asked = *job->next++;
        if (asked->kind == TERM_END)
            break;
        condition part = {0};
        creak_error *error = asked->kind == TERM_BEGIN ? bind_group(job, asked->operation, is_negated, &part)
                                                       : bind_test(job, asked, is_negated, &part);
        if (job->allows_unknown && creak_error_reason(error) == CREAK_REASON_UNKNOWN_COLUMN) {
            creak_error_free(error);
            part.kind = job->is_complemented ? CONDITION_ANY : CONDITION_ALL;
        } else if (error) {
            condition_clear(&part);
            return error;
        }
        if (!adopt(out, &part))
            return error_no_memory(job->file);
    }
    if (!merge_tests(out))
        return error_no_memory(job->file);
    if (out->parts.count == 1) {
        condition *only = out->parts.items;
        *out = *only;
        free(only);
    }
    return NULL;
}

static bool prepare(bound_filter *filter, condition *this_condition) {
    if (this_condition->kind == CONDITION_TEST) {
        this_condition->test.number = filter->test_count++;
        return test_prepare(&this_condition->test, &filter->columns.items[this_condition->test.column]);
    }
    for (size_t i = 0; i < this_condition->parts.count; i++) {
        if (!prepare(filter, &this_condition->parts.items[i]))
            return false;
    }
    return true;
}

static creak_error *bind_terms(binder *job, const creak_filter *filter) {
    const term **terms = malloc(filter->count * sizeof *terms);
    job->out->calendar = job->with->calendar;
    job->first_at_leaf = terms ? calloc((size_t)job->against->leaf_count + 1, sizeof *job->first_at_leaf) : NULL;
    if (!job->first_at_leaf) {
        free(terms);
        return error_no_memory(job->file);
    }
    job->next = terms;
    job->end = terms + filter->count;
    for (; filter; filter = filter->before)
        terms[filter->count - 1] = &filter->last;
    creak_error *error = bind_group(job, CREAK_WHERE_ALL, false, &job->out->root);
    free(terms);
    free(job->first_at_leaf);
    return error || prepare(job->out, &job->out->root) ? error : error_no_memory(job->file);
}

static creak_error *bind_filter(binder job, const creak_filter *filter, bound_filter **out) {
    *out = NULL;
    if (filter->open_groups)
        return MISUSE(BAD_ARGUMENT, "The filter lacks creak_scan_where_end for %" PRId32 " of its groups",
                      filter->open_groups);
    job.finder.root = job.against->root;
    if (!(job.out = calloc(1, sizeof **out)))
        return error_no_memory(job.file);
    job.out->terms = filter_retain(filter);
    creak_error *error = bind_terms(&job, filter);
    field_finder_clear(&job.finder);
    if (error)
        bound_filter_free(job.out);
    else
        *out = job.out;
    return error;
}

creak_error *filter_bind(const creak_filter *filter, const schema *against, const options *with, const char *file,
                         bound_filter **out) {
    return bind_filter((binder){.against = against, .with = with, .file = file}, filter, out);
}

creak_error *filter_bind_known(const creak_filter *filter, const schema *known, const options *with,
                               bound_filter **out) {
    return bind_filter((binder){.against = known, .with = with, .allows_unknown = true}, filter, out);
}

void bound_filter_free(bound_filter *filter) {
    if (!filter)
        return;
    condition_clear(&filter->root);
    for (size_t i = 0; i < filter->allocations.count; i++)
        free(filter->allocations.items[i]);
    free(filter->allocations.items);
    free(filter->columns.items);
    filter_release(filter->terms);
    free(filter);
}

const creak_field *bound_filter_column(const bound_filter *filter, int32_t index) {
    return (size_t)index < filter->columns.count ? filter->columns.items[index].field : NULL;
}
