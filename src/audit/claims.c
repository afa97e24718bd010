#include "audit/claims.h"

#include "base/utf8.h"
#include "format/thrift.h"
#include "text/scalar.h"

#include <stdlib.h>

enum { LONGEST_SHOWN = 64 };

bounds_rules audit_rules_of(const leaf *column) {
    leaf ordered = *column;
    if (ordered.order == ORDER_ABSENT)
        ordered.order = ORDER_TYPE_DEFINED;
    return bounds_rules_of(&ordered);
}

int bound_compare(const subject *of, creak_bytes a, creak_bytes b) {
    return (of->is_total_order ? total_compare : stored_compare)(of->rules->order, a, b);
}

creak_error *graver_finding(creak_error *first, creak_error *second) {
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
static int overshoot(const subject *of, const bound_end *end) {
    return end->is_given && of->found->has_extremes ? end->side * bound_compare(of, end->value, end->bound) : 0;
}

static creak_error *false_bound(const subject *of, const bound_end *end, int32_t reason, const char *complaint) {
    creak_error *error = error_at(of->where, reason, "The %s in %s is ", end->name, of->source);
    error = error_with_more(error_with_value(error, of->column, end->bound), "%s", complaint);
    error = error_with_value(error, of->column, end->value);
    return error_with_writer_bug(error, reason == CREAK_REASON_WRITER_ODDITY
                                            ? chunk_writer_bug(of->chunk, BUG_UNUSED_EXACT_BOUND)
                                            : bug_behind_bounds(of->chunk, of->scope, end->value, of->found->nans > 0));
}

static creak_error *check_ends(const subject *of, const bound_end ends[2]) {
    creak_error *exclusion = NULL;
    for (const bound_end *end = ends; end < ends + 2; end++) {
        if (end->is_given && of->column->field->type == CREAK_TYPE_STRING &&
            utf8_valid_prefix(end->bound) < end->bound.size)
            logbook_warn(of->book, WARN_BOUND_TEXT, of->column,
                         ERROR_AT(of->where, WRITER_ODDITY, "The %s in %s is not UTF-8", end->name, of->source));
        if (overshoot(of, end) > 0)
            exclusion = graver_finding(
                exclusion, false_bound(of, end, CREAK_REASON_STATISTICS_MISMATCH, ", which excludes the value "));
    }
    if (exclusion)
        return exclusion;
    for (const bound_end *end = ends; end < ends + 2; end++) {
        if (!end->is_exact || of->is_partial || overshoot(of, end) >= 0)
            continue;
        /* DuckDB and pyarrow take "exact" bounds from dictionary entries, or an ENUM's labels, that no row has. */
        int32_t reason = of->has_dictionary ? CREAK_REASON_WRITER_ODDITY : CREAK_REASON_STATISTICS_MISMATCH;
        creak_error *error = false_bound(of, end, reason, " and is marked exact, but the nearest value is ");
        if (!of->has_dictionary)
            return error;
        logbook_warn(of->book, WARN_BOUND_UNUSED, of->column, error);
        break;
    }
    return NULL;
}

/* Readers fail on a number of the wrong width. They take byte arrays as they come, and ignore bounds of nothing. */
static creak_error *judge_width(const subject *of, bounds said) {
    bool is_harmless = of->column->physical >= PHYSICAL_BYTE_ARRAY || !of->found->values;
    size_t width = (size_t)of->rules->width;
    creak_error *error =
        error_at(of->where, is_harmless ? CREAK_REASON_WRITER_ODDITY : CREAK_REASON_STATISTICS_MISMATCH,
                 "The bounds in %s have %zu and %zu bytes, and a value has %s%zu", of->source, said.min.size,
                 said.max.size, width ? "" : "at least ", MAX(width, 1));
    if (!is_harmless)
        return error;
    logbook_warn(of->book, WARN_BOUND_WIDTH, of->column, error);
    return NULL;
}

creak_error *claims_check_bounds(const subject *of, bounds said, bool min_is_exact, bool max_is_exact) {
    creak_error *error = said.is_malformed ? judge_width(of, said) : NULL;
    if (error)
        return error;
    if (said.has_nan && of->found->has_extremes && of->is_total_order) {
        error = ERROR_AT(of->where, STATISTICS_MISMATCH,
                         "A bound in %s is NaN, which in total order excludes the value ", of->source);
        return error_with_value(error, of->column, kept_bytes(&of->found->min));
    }
    const bound_end ends[] = {
        {-1, "minimum", said.has_min, min_is_exact, said.min, kept_bytes(&of->found->min)},
        {1, "maximum", said.has_max, max_is_exact, said.max, kept_bytes(&of->found->max)},
    };
    return check_ends(of, ends);
}

static creak_error *check_nulls(const subject *of, int64_t nulls) {
    int64_t least = of->found->slots - of->found->values, most = of->found->entries - of->found->values;
    if (nulls == CREAK_UNKNOWN || summary_allows_nulls(of->found, nulls))
        return NULL;
    creak_error *error =
        ERROR_AT(of->where, STATISTICS_MISMATCH,
                 "The count of nulls in %s is %" PRId64 ", but the levels have %" PRId64, of->source, nulls, least);
    if (least != most)
        error = error_with_more(error, ", or %" PRId64 " with empty and null lists", most);
    return error_with_writer_bug(error, bug_behind_null_count(of->chunk, of->scope, nulls, least));
}

creak_error *claims_check_counts(const subject *of, int64_t nulls, int64_t nans) {
    if (of->is_partial)
        return NULL;
    creak_error *error = check_nulls(of, nulls);
    if (nans == CREAK_UNKNOWN || nans == of->found->nans || !sort_is_floating(of->rules->order))
        return error;
    return graver_finding(error, ERROR_AT(of->where, STATISTICS_MISMATCH,
                                          "The count of NaNs in %s is %" PRId64 ", but the values have %" PRId64,
                                          of->source, nans, of->found->nans));
}

creak_error *claims_check_statistics(const subject *of, const statistics *said) {
    if (!said->present)
        return NULL;
    bounds current = bounds_current(of->rules, said);
    bool counts_nans = HAS(said, STATISTICS_NAN_COUNT);
    if (current.has_nan && counts_nans && !of->is_total_order)
        logbook_warn(of->book, WARN_BOUND_NAN, of->column,
                     ERROR_AT(of->where, WRITER_ODDITY, "A bound in %s is NaN, though NaNs are counted", of->source));
    creak_error *error = claims_check_bounds(of, current, said->is_min_value_exact, said->is_max_value_exact);
    /* The deprecated pair was never in total order. */
    subject old = *of;
    old.is_total_order = false;
    error = graver_finding(error, claims_check_bounds(&old, bounds_deprecated(of->rules, said), false, false));
    return graver_finding(error,
                          claims_check_counts(of, HAS(said, STATISTICS_NULL_COUNT) ? said->null_count : CREAK_UNKNOWN,
                                              counts_nans ? said->nan_count : CREAK_UNKNOWN));
}

/* What a histogram says of one level: the entries there and above. */
typedef struct tail_count {
    int level;
    int64_t entries;
} tail_count;

static void check_histogram(const subject *of, const char *name, thrift_list *list, int greatest,
                            const tail_count found[3]) {
    if (list->count == 0)
        return;
    uint64_t said[3] = {0};
    for (int level = 0; level <= greatest && list->count > 0; level++) {
        uint64_t entries = (uint64_t)thrift_next_integer(list);
        for (size_t i = 0; i < COUNT_OF(said); i++)
            said[i] += level >= found[i].level ? entries : 0;
    }
    size_t i = 0;
    while (i < COUNT_OF(said) && said[i] == (uint64_t)found[i].entries)
        i++;
    if (i < COUNT_OF(said) && !of->is_partial)
        logbook_warn(of->book, WARN_HISTOGRAM, of->column,
                     ERROR_AT(of->where, BOOKKEEPING_MISMATCH,
                              "The histogram in %s has %" PRId64 " %s levels of %d or more, but there are %" PRId64,
                              of->source, (int64_t)said[i], name, found[i].level, found[i].entries));
}

void claims_check_histograms(const subject *of, thrift_list *repetition, thrift_list *definition) {
    const creak_field *field = of->column->field;
    const summary *found = of->found;
    tail_count all = {0, found->entries};
    check_histogram(of, "repetition", repetition, field->repetition_level,
                    (tail_count[]){all, all, {1, found->entries - found->rows}});
    check_histogram(of, "definition", definition, field->defined_level,
                    (tail_count[]){all, {field->slot_level, found->slots}, {field->defined_level, found->values}});
}
