#include "damage/recover/values_trial.h"

#include "damage/recover/meaning.h"
#include "format/statistics/bounds.h"

#include <math.h>
#include <stdlib.h>

enum {
    GROUPS_SAMPLED = 16, /* for a named schema */
    FAR = 4,             /* times the width of a range, or the size of its ends */
    FAR_FASTER = 100,
    TELLING_ROWS = 100, /* fewer strings than this say little about the others */
};

/* What the statistics of the file that gave the schema say of a column. */
typedef struct precedent {
    creak_bytes min, max;
    int64_t rows; /* that they cover; 0 if there are none */
} precedent;

static precedent find_precedent(const creak_metadata *model, const leaf *column, int32_t number) {
    precedent all = {0};
    bounds_rules rules = bounds_rules_of(column);
    for (int64_t i = 0; model && i < model->group_count; i++) {
        const group_entry *group = &model->groups[i];
        if (group->stored.columns.count != model->schema.leaf_count)
            continue;
        cursor in = cursor_over(model->footer);
        in.at += group->chunks[number].footer_offset;
        column_chunk entry;
        thrift_fault unused;
        if (!thrift_parse(&layout_column_chunk, &in, &entry, &unused))
            continue;
        bounds stated = bounds_current(&rules, &entry.meta_data.statistics);
        if (!stated.has_min)
            stated = bounds_deprecated(&rules, &entry.meta_data.statistics);
        if (!stated.has_min || !stated.has_max || stated.is_inverted)
            continue;
        if (!all.rows || stored_compare(rules.order, stated.min, all.min) < 0)
            all.min = stated.min;
        if (!all.rows || stored_compare(rules.order, stated.max, all.max) > 0)
            all.max = stated.max;
        all.rows += group->stored.num_rows;
    }
    return all;
}

static bool is_zero(creak_bytes value) {
    while (value.size > 0 && value.data[value.size - 1] == 0)
        value.size--;
    return value.size == 0;
}

/* The sampled values that speak for or against a type, with the first of the latter. */
typedef struct value_tally {
    size_t heard, against;
    text example;
} value_tally;

static void count_value(value_tally *tally, const leaf *column, creak_bytes value, bool is_against) {
    tally->heard++;
    if (is_against && !tally->against++)
        text_add_sample(&tally->example, column, value);
}

static bool is_lost(const value_tally *tally) {
    return 2 * tally->against > tally->heard;
}

/* Such a column moves on from file to file, so another file's bounds say nothing of it. */
static bool is_sorted(const page_sampler *sampler, sort_order order) {
    bool rises = true, falls = true;
    for (size_t i = 1; i < sampler->count; i++) {
        creak_bytes before = sampler->values[i - 1], next = sampler->values[i];
        int step = stored_is_nan(order, before) || stored_is_nan(order, next) ? 0 : stored_compare(order, before, next);
        rises &= step <= 0;
        falls &= step >= 0;
    }
    return rises || falls;
}

/* Times are far from their range and of its size, and so pass. */
static bool is_far_number(double value, double min, double max) {
    double width = max - min, size = fabs(value);
    return (value < min - FAR * width || value > max + FAR * width) &&
           (size > FAR * fmax(fabs(min), fabs(max)) || FAR * size < fmin(fabs(min), fabs(max)) || value * min < 0);
}

static bool is_far_string(creak_bytes value, const precedent *known) {
    return known->rows >= TELLING_ROWS && value.size && known->min.size && known->max.size &&
           (*value.data < *known->min.data || *value.data > *known->max.data);
}

static void compare_with_precedent(const page_sampler *sampler, const leaf *column, const precedent *known,
                                   int64_t rows, value_tally *tally) {
    if (!known->rows || !sampler->count || bytes_equal(known->min, known->max))
        return;
    sort_order order = sort_order_of(column);
    double min = 0, max = 0, first = 0, last = 0, number;
    bool has_numbers = value_as_number(column, known->min, &min) && value_as_number(column, known->max, &max);
    bool outruns = has_numbers && value_as_number(column, sampler->values[0], &first) &&
                   value_as_number(column, sampler->values[sampler->count - 1], &last) &&
                   fabs(last - first) / (double)rows > FAR_FASTER * (max - min) / (double)known->rows;
    if (is_sorted(sampler, order) && !outruns)
        return;
    for (const creak_bytes *each = sampler->values; each < sampler->values + sampler->count; each++)
        count_value(tally, column, *each,
                    has_numbers ? value_as_number(column, *each, &number) && is_far_number(number, min, max)
                                : column->field->type == CREAK_TYPE_STRING && is_far_string(*each, known));
}

static creak_error *refuse_column(const page_sampler *sampler, const leaf *column, const value_tally *tally,
                                  const precedent *known) {
    const char *file = sampler->scan.input->name;
    text objection = {0};
    text_add(&objection, known ? "and the other file has " : "which can hardly be of its type");
    if (known) {
        text_add_sample(&objection, column, known->min);
        text_add(&objection, " to ");
        text_add_sample(&objection, column, known->max);
    }
    creak_error *error = objection.failed || tally->example.failed
                             ? error_no_memory(file)
                             : ERROR_AT(node_place(column->node, file), SCHEMA_DOES_NOT_FIT,
                                        "Column '%s' would have values such as %s, %s", column->node->path,
                                        tally->example.data, objection.data);
    free(objection.data);
    return error;
}

static creak_error *check_column(page_sampler *sampler, const file_layout *layout, const schema_candidate *candidate,
                                 int32_t number) {
    const page_list *taken = sampler->taken;
    const leaf *column = &taken->columns->leaves[number];
    precedent known = find_precedent(candidate->owner, column, number);
    bool is_guessed = candidate->standing == STANDING_GUESSED;
    /* The bounds of a string may be cut inside a character. */
    bool has_odd_values = column->field->type == CREAK_TYPE_STRING ? sampler->fitter.limits->strings_as_binary
                                                                   : known.rows && column->width &&
                                                                         (value_is_far_fetched(column, known.min) ||
                                                                          value_is_far_fetched(column, known.max));
    size_t stride = is_guessed ? 1 : layout->groups.count / GROUPS_SAMPLED + 1;
    value_tally absurd = {0}, far = {0};
    creak_error *error = NULL;
    for (size_t group = 0; group < layout->groups.count && !(is_guessed && (is_lost(&absurd) || is_lost(&far)));
         group += stride) {
        const uint32_t *pages = layout_bounds(layout, taken, group) + number;
        if (pages[0] == pages[1])
            continue;
        if ((error = sampler_take(sampler, pages[0], column)))
            break;
        if (is_guessed) {
            absurd.heard = absurd.against = absurd.example.size = far.heard = far.against = far.example.size = 0;
            compare_with_precedent(sampler, column, &known, taken->pages.items[pages[0]].entries, &far);
        }
        for (size_t i = 0; i < sampler->count && !has_odd_values; i++)
            if (!is_zero(sampler->values[i]))
                count_value(&absurd, column, sampler->values[i], value_is_far_fetched(column, sampler->values[i]));
    }
    if (!error && (is_lost(&absurd) || is_lost(&far)))
        error = refuse_column(sampler, column, is_lost(&absurd) ? &absurd : &far, is_lost(&absurd) ? NULL : &known);
    if (!error && (absurd.example.failed || far.example.failed))
        error = error_no_memory(sampler->scan.input->name);
    free(absurd.example.data);
    free(far.example.data);
    return error;
}

creak_error *check_values_fit(page_sampler *sampler, const file_layout *layout, const schema_candidate *candidate) {
    bool is_named = candidate->standing == STANDING_NAMED;
    if (is_named && sampler->fitter.limits->trusts_values)
        return NULL;
    creak_error *error = NULL;
    for (int32_t i = 0; !error && i < candidate->columns->leaf_count; i++)
        error = check_column(sampler, layout, candidate, i);
    return is_named && creak_error_reason(error) == CREAK_REASON_SCHEMA_DOES_NOT_FIT
               ? error_with_hint(error, "trust-values", "takes them as they are")
               : error;
}
