#include "verify/claims.h"

#include "base/utf8.h"
#include "format/thrift/thrift.h"
#include "reader/decode/scalar.h"

#include <stdlib.h>

enum { LONGEST_SHOWN = 64 };

bounds_rules audit_rules_of(const leaf *column) {
    leaf ordered = *column;
    if (ordered.order == ORDER_ABSENT)
        ordered.order = ORDER_TYPE_DEFINED;
    return bounds_rules_of(&ordered);
}

int bound_compare(const checked_part *checked, creak_bytes a, creak_bytes b) {
    return (checked->is_total_order ? total_compare : stored_compare)(checked->rules->order, a, b);
}

creak_error *worse_finding(creak_error *first, creak_error *second) {
    bool keeps_first = first && (!creak_error_writer_bug(first) || !second || creak_error_writer_bug(second));
    creak_error_free(keeps_first ? second : first);
    return keeps_first ? first : second;
}

/* A reader takes -1 in a UINT8 as 255, but bounds compare all 32 bits. */
static bool is_wider_than_type(const leaf *column, creak_bytes value) {
    int32_t type = column->field->type;
    return (type == CREAK_TYPE_UINT8 || type == CREAK_TYPE_UINT16) && value.size == sizeof(uint32_t) &&
           load_u32(value.data) >> 8 * column->field->width != 0;
}

creak_error *error_with_value(creak_error *error, const leaf *column, creak_bytes value) {
    if (is_wider_than_type(column, value))
        return error_with_more(error, "%" PRIu32 " (stored in more than the type's %" PRId32 " bits)",
                               load_u32(value.data), 8 * column->field->width);
    creak_bytes shown = {value.data, MIN(value.size, LONGEST_SHOWN)};
    if (shown.size < value.size && column->field->type == CREAK_TYPE_STRING)
        shown.size = MAX(utf8_valid_prefix(shown), LONGEST_SHOWN - 3);
    text out = {0};
    text_add_stored(&out, column, shown, true);
    char *written = text_finish(&out);
    if (!written) {
        creak_error_free(error);
        return error_no_memory(NULL);
    }
    error = error_with_more(error, "%s%s", written, shown.size < value.size ? "..." : "");
    free(written);
    return error;
}

typedef struct bound_end {
    int side; /* -1 for the minimum, and 1 for the maximum */
    const char *name;
    bool is_given, is_exact;
    creak_bytes bound, value;
} bound_end;

/* Positive if the end's value lies beyond its bound, and negative if it falls short of it. */
static int overshoot(const checked_part *checked, const bound_end *end) {
    return end->is_given && checked->found->has_extremes ? end->side * bound_compare(checked, end->value, end->bound)
                                                         : 0;
}

static creak_error *false_bound(const checked_part *checked, const bound_end *end, int32_t reason,
                                const char *problem_text) {
    creak_error *error = error_at(checked->where, reason, "The %s in %s is ", end->name, checked->source);
    error = error_with_more(error_with_value(error, checked->column, end->bound), "%s", problem_text);
    error = error_with_value(error, checked->column, end->value);
    return error_with_writer_bug(
        error, reason == CREAK_REASON_WRITER_ODDITY
                   ? chunk_writer_bug(checked->chunk, BUG_UNUSED_EXACT_BOUND)
                   : bug_behind_bounds(checked->chunk, checked->scope, end->value, checked->found->nans > 0));
}

static creak_error *check_ends(const checked_part *checked, const bound_end ends[2]) {
    creak_error *exclusion = NULL;
    for (const bound_end *end = ends; end < ends + 2; end++) {
        if (end->is_given && checked->column->field->type == CREAK_TYPE_STRING &&
            utf8_valid_prefix(end->bound) < end->bound.size)
            collect_warning(
                checked->collector, WARN_BOUND_TEXT, checked->column,
                ERROR_AT(checked->where, WRITER_ODDITY, "The %s in %s is not UTF-8", end->name, checked->source));
        if (overshoot(checked, end) > 0)
            exclusion = worse_finding(
                exclusion, false_bound(checked, end, CREAK_REASON_STATISTICS_MISMATCH, ", which excludes the value "));
    }
    if (exclusion)
        return exclusion;
    for (const bound_end *end = ends; end < ends + 2; end++) {
        if (!end->is_exact || checked->is_partial || overshoot(checked, end) >= 0)
            continue;
        /* DuckDB and pyarrow take "exact" bounds from dictionary entries, or an ENUM's labels, that no row has. */
        int32_t reason = checked->has_dictionary ? CREAK_REASON_WRITER_ODDITY : CREAK_REASON_STATISTICS_MISMATCH;
        creak_error *error = false_bound(checked, end, reason, " and is marked exact, but the nearest value is ");
        if (!checked->has_dictionary)
            return error;
        collect_warning(checked->collector, WARN_BOUND_UNUSED, checked->column, error);
        break;
    }
    return NULL;
}

/* Readers fail on a number of the wrong width. They take byte arrays as they come, and ignore bounds of nothing. */
static creak_error *check_bound_width(const checked_part *checked, bounds claimed) {
    bool is_harmless = checked->column->physical >= PHYSICAL_BYTE_ARRAY || !checked->found->values;
    size_t width = (size_t)checked->rules->width;
    creak_error *error =
        error_at(checked->where, is_harmless ? CREAK_REASON_WRITER_ODDITY : CREAK_REASON_STATISTICS_MISMATCH,
                 "The bounds in %s have %zu and %zu bytes, and a value has %s%zu", checked->source, claimed.min.size,
                 claimed.max.size, width ? "" : "at least ", MAX(width, 1));
    if (!is_harmless)
        return error;
    collect_warning(checked->collector, WARN_BOUND_WIDTH, checked->column, error);
    return NULL;
}

creak_error *claims_check_bounds(const checked_part *checked, bounds claimed, bool min_is_exact, bool max_is_exact) {
    creak_error *error = claimed.is_malformed ? check_bound_width(checked, claimed) : NULL;
    if (error)
        return error;
    if (claimed.has_nan && checked->found->has_extremes && checked->is_total_order) {
        error = ERROR_AT(checked->where, STATISTICS_MISMATCH,
                         "A bound in %s is NaN, which in total order excludes the value ", checked->source);
        return error_with_value(error, checked->column, kept_bytes(&checked->found->min));
    }
    const bound_end ends[] = {
        {-1, "minimum", claimed.has_min, min_is_exact, claimed.min, kept_bytes(&checked->found->min)},
        {1, "maximum", claimed.has_max, max_is_exact, claimed.max, kept_bytes(&checked->found->max)},
    };
    return check_ends(checked, ends);
}

static creak_error *check_nulls(const checked_part *checked, int64_t nulls) {
    int64_t least = checked->found->slots - checked->found->values,
            most = checked->found->entries - checked->found->values;
    if (nulls == CREAK_UNKNOWN || summary_allows_nulls(checked->found, nulls))
        return NULL;
    creak_error *error = ERROR_AT(checked->where, STATISTICS_MISMATCH,
                                  "The count of nulls in %s is %" PRId64 ", but the levels have %" PRId64,
                                  checked->source, nulls, least);
    if (least != most)
        error = error_with_more(error, ", or %" PRId64 " with empty and null lists", most);
    return error_with_writer_bug(error, bug_behind_null_count(checked->chunk, checked->scope, nulls, least));
}

creak_error *claims_check_counts(const checked_part *checked, int64_t nulls, int64_t nans) {
    if (checked->is_partial)
        return NULL;
    creak_error *error = check_nulls(checked, nulls);
    if (nans == CREAK_UNKNOWN || nans == checked->found->nans || !sort_is_floating(checked->rules->order))
        return error;
    return worse_finding(error, ERROR_AT(checked->where, STATISTICS_MISMATCH,
                                         "The count of NaNs in %s is %" PRId64 ", but the values have %" PRId64,
                                         checked->source, nans, checked->found->nans));
}

creak_error *claims_check_statistics(const checked_part *checked, const statistics *claimed) {
    if (!claimed->present)
        return NULL;
    bounds current = bounds_current(checked->rules, claimed);
    bool counts_nans = HAS(claimed, STATISTICS_NAN_COUNT);
    if (current.has_nan && counts_nans && !checked->is_total_order)
        collect_warning(
            checked->collector, WARN_BOUND_NAN, checked->column,
            ERROR_AT(checked->where, WRITER_ODDITY, "A bound in %s is NaN, though NaNs are counted", checked->source));
    creak_error *error =
        claims_check_bounds(checked, current, claimed->is_min_value_exact, claimed->is_max_value_exact);
    /* The deprecated pair was never in total order. */
    checked_part old = *checked;
    old.is_total_order = false;
    error = worse_finding(error, claims_check_bounds(&old, bounds_deprecated(checked->rules, claimed), false, false));
    return worse_finding(
        error, claims_check_counts(checked, HAS(claimed, STATISTICS_NULL_COUNT) ? claimed->null_count : CREAK_UNKNOWN,
                                   counts_nans ? claimed->nan_count : CREAK_UNKNOWN));
}

/* What a histogram says of one level: the entries there and above. */
typedef struct tail_count {
    int level;
    int64_t entries;
} tail_count;

static void check_histogram(const checked_part *checked, const char *name, thrift_list *list, int greatest,
                            const tail_count found[3]) {
    if (list->count == 0)
        return;
    uint64_t claimed[3] = {0};
    for (int level = 0; level <= greatest && list->count > 0; level++) {
        uint64_t entries = (uint64_t)thrift_next_integer(list);
        for (size_t i = 0; i < COUNT_OF(claimed); i++)
            claimed[i] += level >= found[i].level ? entries : 0;
    }
    size_t i = 0;
    while (i < COUNT_OF(claimed) && claimed[i] == (uint64_t)found[i].entries)
        i++;
    if (i < COUNT_OF(claimed) && !checked->is_partial)
        collect_warning(checked->collector, WARN_HISTOGRAM, checked->column,
                        ERROR_AT(checked->where, BOOKKEEPING_MISMATCH,
                                 "The histogram in %s has %" PRId64 " %s levels of %d or more, but there are %" PRId64,
                                 checked->source, (int64_t)claimed[i], name, found[i].level, found[i].entries));
}

void claims_check_histograms(const checked_part *checked, thrift_list *repetition, thrift_list *definition) {
    const creak_field *field = checked->column->field;
    const summary *found = checked->found;
    tail_count all = {0, found->entries};
    check_histogram(checked, "repetition", repetition, field->repetition_level,
                    (tail_count[]){all, all, {1, found->entries - found->rows}});
    check_histogram(checked, "definition", definition, field->defined_level,
                    (tail_count[]){all, {field->slot_level, found->slots}, {field->defined_level, found->values}});
}
