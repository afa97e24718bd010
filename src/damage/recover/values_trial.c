#include "damage/recover/values_trial.h"

#include "damage/recover/meaning.h"
#include "file/chunk.h"
#include "format/statistics/bounds.h"

#include <math.h>
#include <stdlib.h>

enum {
    GROUPS_SAMPLED = 16, /* for a named schema */
    FAR = 4,             /* times the width of a range, or the size of its ends */
    FAR_WIDER = 32,
    TELLING_ROWS = 30, /* fewer say little about the others */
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
        column_chunk entry;
        thrift_fault unused;
        if (!chunk_entry_parse(model, &group->chunks[number], &entry, &unused))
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
    char example[SAMPLE_TEXT_SIZE];
} value_tally;

static void count_value(value_tally *tally, const leaf *column, creak_bytes value, bool is_against) {
    tally->heard++;
    if (is_against && !tally->against++)
        format_sample(tally->example, column, value);
}

static bool is_lost(const value_tally *tally) {
    return 2 * tally->against > tally->heard;
}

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
    return value.size && known->min.size && known->max.size &&
           (*value.data < *known->min.data || *value.data > *known->max.data);
}

static double spread_of(const page_sampler *sampler, const leaf *column) {
    double least = INFINITY, most = -INFINITY, number;
    for (size_t i = 0; i < sampler->count; i++)
        if (value_as_number(column, sampler->values[i], &number)) {
            least = fmin(least, number);
            most = fmax(most, number);
        }
    return most - least;
}

/* Keys and counters move on from file to file, so another file's bounds say nothing of them but how fast. `growth` is
 * how many times as many rows the sample's page has. */
static bool moves_on(const page_sampler *sampler, const leaf *column, double width, double growth) {
    sort_order order = sort_order_of(column);
    double ratio = width > 0 ? spread_of(sampler, column) / width : 0;
    if (is_sorted(sampler, order))
        return ratio <= FAR_WIDER * growth;
    return !sort_is_floating(order) && ratio <= FAR_WIDER * fmax(growth, 1) && FAR_WIDER * ratio >= fmin(growth, 1);
}

static void compare_with_precedent(const page_sampler *sampler, const leaf *column, const precedent *known,
                                   int64_t rows, value_tally *tally) {
    double min = 0, max = 0, number;
    if (known->rows < TELLING_ROWS || bytes_equal(known->min, known->max))
        return;
    bool has_numbers = value_as_number(column, known->min, &min) && value_as_number(column, known->max, &max);
    if (moves_on(sampler, column, has_numbers ? max - min : 0, (double)rows / (double)known->rows))
        return;
    for (const creak_bytes *each = sampler->values; each < sampler->values + sampler->count; each++)
        count_value(tally, column, *each,
                    has_numbers ? value_as_number(column, *each, &number) && is_far_number(number, min, max)
                                : column->field->type == CREAK_TYPE_STRING && is_far_string(*each, known));
}

/* What is held against one column. */
typedef struct column_case {
    const leaf *column;
    precedent known;
    value_tally absurd, like_times, far;
} column_case;

static bool is_decided(const column_case *heard) {
    return is_lost(&heard->absurd) || is_lost(&heard->like_times) || is_lost(&heard->far);
}

/* What else is stored as the column is. */
static const char *other_type(const leaf *column) {
    bool is_plain = column->node->annotation.kind == LOGICAL_NONE;
    switch (column->physical) {
    case PHYSICAL_INT32: return is_plain ? "FLOAT" : "INT";
    case PHYSICAL_INT64:
        if (column->field->type == CREAK_TYPE_TIMESTAMP)
            return "BIGINT, or a TIMESTAMP of another precision,";
        return is_plain ? "DOUBLE" : "BIGINT";
    case PHYSICAL_FLOAT: return "INT";
    case PHYSICAL_DOUBLE: return "BIGINT";
    default: return "BINARY";
    }
}

static creak_error *refuse_column(const column_case *heard, const char *file) {
    const leaf *column = heard->column;
    text objection = {0};
    if (is_lost(&heard->absurd)) {
        text_format(&objection, "%s, which can hardly be of its type; %s would fit there", heard->absurd.example,
                    other_type(column));
    } else if (is_lost(&heard->like_times)) {
        text_format(&objection, "%s, which may be times", heard->like_times.example);
    } else {
        text_format(&objection, "%s, and the other file has ", heard->far.example);
        text_add_sample(&objection, column, heard->known.min);
        text_add(&objection, " to ");
        text_add_sample(&objection, column, heard->known.max);
    }
    place where = node_place(column->node, file);
    creak_error *error = objection.failed
                             ? NULL
                             : ERROR_AT(where, SCHEMA_DOES_NOT_FIT, "Column '%s' would have values such as %s",
                                        column->node->path, objection.data);
    free(objection.data);
    return error ? error : error_no_memory(file);
}

/* Whether values that seem absurd are usual in the column. The bounds of a string may be cut inside a character. */
static bool has_odd_values(const column_case *heard, const options *limits) {
    const leaf *column = heard->column;
    if (column->field->type == CREAK_TYPE_STRING)
        return limits->strings_as_binary;
    return heard->known.rows && column->width &&
           (value_is_far_fetched(column, heard->known.min) || value_is_far_fetched(column, heard->known.max));
}

static void hear_sample(column_case *heard, const page_sampler *sampler, bool is_untyped) {
    const leaf *column = heard->column;
    bool is_excused = has_odd_values(heard, sampler->fitter.limits);
    for (const creak_bytes *each = sampler->values; each < sampler->values + sampler->count; each++) {
        if (is_zero(*each))
            continue;
        count_value(&heard->absurd, column, *each, !is_excused && value_is_far_fetched(column, *each));
        count_value(&heard->like_times, column, *each, is_untyped && value_is_like_a_time(column->physical, *each));
    }
}

static creak_error *check_column(page_sampler *sampler, const file_layout *layout, const schema_candidate *candidate,
                                 int32_t number) {
    const page_list *taken = sampler->taken;
    const leaf *column = &taken->columns->leaves[number];
    column_case heard = {column, find_precedent(candidate->owner, column, number)};
    bool is_guessed = candidate->standing == STANDING_GUESSED;
    size_t stride = is_guessed ? 1 : layout->groups.count / GROUPS_SAMPLED + 1;
    for (size_t group = 0; group < layout->groups.count && !(is_guessed && is_decided(&heard)); group += stride) {
        const uint32_t *pages = layout_bounds(layout, taken, group) + number;
        if (pages[0] == pages[1])
            continue;
        creak_error *error = sampler_take(sampler, pages[0], column);
        if (error)
            return error;
        if (is_guessed) {
            heard = (column_case){column, heard.known};
            compare_with_precedent(sampler, column, &heard.known, taken->pages.items[pages[0]].entries, &heard.far);
        }
        hear_sample(&heard, sampler, number < candidate->untyped_leaves);
    }
    return is_decided(&heard) ? refuse_column(&heard, sampler->scan.input->name) : NULL;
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
