#include "reader/judge/claims.h"

#include "base/utf8.h"
#include "file/page/walker.h"
#include "format/thrift/thrift.h"
#include "reader/decode/scalar.h"

#include <stdlib.h>

enum { LONGEST_SHOWN = 64 };

checked_part claims_of_chunk(const chunk *in, const summary *found) {
    leaf ordered = *in->leaf;
    if (ordered.order == ORDER_ABSENT)
        ordered.order = ORDER_TYPE_DEFINED;
    return (checked_part){
        .chunk = in,
        .scope = CLAIM_ON_CHUNK,
        .where = chunk_entry_place(in),
        .found = found,
        .column = in->leaf,
        .rules = bounds_rules_of(&ordered),
        .is_total_order = ordered.order == ORDER_IEEE_754_TOTAL,
        .stated_in = "the chunk's statistics",
    };
}

checked_part claims_of_page(const checked_part *whole, const page *decoded, const summary *found) {
    checked_part checked = *whole;
    checked.scope = CLAIM_ON_PAGE;
    checked.where = page_place(whole->chunk, decoded);
    checked.found = found;
    checked.stated_in = "the page header's statistics";
    return checked;
}

int bound_compare(const checked_part *checked, creak_bytes a, creak_bytes b) {
    return (checked->is_total_order ? total_compare : stored_compare)(checked->rules.order, a, b);
}

objection graver_objection(objection first, objection second) {
    bool keeps_first = first.error && first.blame >= second.blame;
    creak_error_free(keeps_first ? second.error : first.error);
    return keeps_first ? first : second;
}

/* `bug` may be NULL. */
static objection object(creak_error *error, blame blamed, const writer_bug *bug) {
    return (objection){error_with_writer_bug(error, bug), bug ? BLAMES_NOTHING : blamed};
}

static void note(const checked_part *checked, claim_oddity kind, creak_error *warning) {
    if (checked->note_oddity)
        checked->note_oddity(checked->listener, kind, checked->column, warning);
    else
        creak_error_free(warning);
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
    creak_error *error = error_at(checked->where, reason, "The %s in %s is ", end->name, checked->stated_in);
    error = error_with_more(error_with_value(error, checked->column, end->bound), "%s", problem_text);
    return error_with_value(error, checked->column, end->value);
}

static const writer_bug *bug_behind_end(const checked_part *checked, const bound_end *end) {
    return bug_behind_bounds(checked->chunk, checked->scope, end->value, checked->found->nans > 0);
}

static objection check_exclusions(const checked_part *checked, const bound_end ends[2], bool is_inverted) {
    objection gravest = {0};
    for (const bound_end *end = ends; end < ends + 2; end++) {
        if (end->is_given && checked->column->field->type == CREAK_TYPE_STRING &&
            utf8_valid_prefix(end->bound) < end->bound.size)
            note(checked, ODD_BOUND_TEXT,
                 ERROR_AT(checked->where, WRITER_ODDITY, "The %s in %s is not UTF-8", end->name, checked->stated_in));
        if (overshoot(checked, end) <= 0)
            continue;
        creak_error *error = false_bound(checked, end, CREAK_REASON_STATISTICS_MISMATCH, ", which excludes the value ");
        gravest = graver_objection(
            gravest, object(error, is_inverted ? BLAMES_NOTHING : BLAMES_OUTLIERS, bug_behind_end(checked, end)));
    }
    return gravest;
}

static objection check_exactness(const checked_part *checked, const bound_end ends[2]) {
    for (const bound_end *end = ends; end < ends + 2; end++) {
        if (!end->is_exact || checked->is_partial || overshoot(checked, end) >= 0)
            continue;
        /* DuckDB and pyarrow take "exact" bounds from dictionary entries, or an ENUM's labels, that no row has. */
        int32_t reason = checked->has_dictionary ? CREAK_REASON_WRITER_ODDITY : CREAK_REASON_STATISTICS_MISMATCH;
        creak_error *error = false_bound(checked, end, reason, " and is marked exact, but the nearest value is ");
        if (!checked->has_dictionary)
            return object(error, BLAMES_VALUES, bug_behind_end(checked, end));
        note(checked, ODD_BOUND_UNUSED,
             error_with_writer_bug(error, chunk_writer_bug(checked->chunk, BUG_UNUSED_EXACT_BOUND)));
        break;
    }
    return (objection){0};
}

/* Readers fail on a number of the wrong width. They take byte arrays as they come, and ignore bounds of nothing. */
static objection check_bound_width(const checked_part *checked, bounds claimed) {
    bool is_harmless = checked->column->physical >= PHYSICAL_BYTE_ARRAY || !checked->found->values;
    size_t width = (size_t)checked->rules.width;
    creak_error *error =
        error_at(checked->where, is_harmless ? CREAK_REASON_WRITER_ODDITY : CREAK_REASON_STATISTICS_MISMATCH,
                 "The bounds in %s have %zu and %zu bytes, and a value has %s%zu", checked->stated_in, claimed.min.size,
                 claimed.max.size, width ? "" : "at least ", MAX(width, 1));
    if (is_harmless)
        note(checked, ODD_BOUND_WIDTH, error);
    return (objection){is_harmless ? NULL : error, BLAMES_NOTHING};
}

static objection check_bounds(const checked_part *checked, bounds claimed, bool min_is_exact, bool max_is_exact) {
    objection found = claimed.is_malformed ? check_bound_width(checked, claimed) : (objection){0};
    if (found.error)
        return found;
    if (claimed.has_nan && checked->found->has_extremes && checked->is_total_order) {
        creak_error *error =
            ERROR_AT(checked->where, STATISTICS_MISMATCH,
                     "A bound in %s is NaN, which in total order excludes the value ", checked->stated_in);
        return (objection){error_with_value(error, checked->column, kept_bytes(&checked->found->min)), BLAMES_VALUES};
    }
    const bound_end ends[] = {
        {-1, "minimum", claimed.has_min, min_is_exact, claimed.min, kept_bytes(&checked->found->min)},
        {1, "maximum", claimed.has_max, max_is_exact, claimed.max, kept_bytes(&checked->found->max)},
    };
    found = check_exclusions(checked, ends, claimed.is_inverted);
    return found.error ? found : check_exactness(checked, ends);
}

static blame blame_for_nulls(const checked_part *checked, int64_t claimed) {
    bool is_possible = checked->column->field->defined_level > 0 && claimed >= 0 && claimed <= checked->found->entries;
    return is_possible ? BLAMES_LEVELS : BLAMES_NOTHING;
}

static objection check_null_count(const checked_part *checked, int64_t nulls) {
    if (nulls == CREAK_UNKNOWN || checked->is_partial || summary_allows_nulls(checked->found, nulls))
        return (objection){0};
    int64_t least = checked->found->slots - checked->found->values,
            most = checked->found->entries - checked->found->values;
    creak_error *error = ERROR_AT(checked->where, STATISTICS_MISMATCH,
                                  "The count of nulls in %s is %" PRId64 ", but the levels have %" PRId64,
                                  checked->stated_in, nulls, least);
    if (least != most)
        error = error_with_more(error, ", or %" PRId64 " with empty and null lists", most);
    return object(error, blame_for_nulls(checked, nulls),
                  bug_behind_null_count(checked->chunk, checked->scope, nulls, least));
}

static objection check_nan_count(const checked_part *checked, int64_t nans) {
    if (nans == CREAK_UNKNOWN || checked->is_partial || nans == checked->found->nans ||
        !sort_is_floating(checked->rules.order))
        return (objection){0};
    return (objection){ERROR_AT(checked->where, STATISTICS_MISMATCH,
                                "The count of NaNs in %s is %" PRId64 ", but the values have %" PRId64,
                                checked->stated_in, nans, checked->found->nans),
                       nans >= 0 && nans <= checked->found->entries ? BLAMES_VALUES : BLAMES_NOTHING};
}

objection claims_check_nulls(const checked_part *checked, const statistics *claimed) {
    return check_null_count(checked, HAS(claimed, STATISTICS_NULL_COUNT) ? claimed->null_count : CREAK_UNKNOWN);
}

/* Under a list, pyarrow gets num_nulls wrong. And if the statistics bear the levels out, the header is at odds with
 * itself. */
objection claims_check_header_nulls(const checked_part *checked, const page *decoded) {
    const statistics *claimed = page_statistics(decoded);
    objection found = claims_check_nulls(checked, claimed);
    int64_t nulls = checked->found->entries - checked->found->values;
    int32_t stated = decoded->header.data_page_header_v2.num_nulls;
    if (decoded->header.type != PAGE_DATA_V2 || stated == nulls || checked->column->field->repetition_level > 0)
        return found;
    bool is_borne_out = HAS(claimed, STATISTICS_NULL_COUNT) && claimed->null_count == nulls;
    return graver_objection(
        found, object(ERROR_AT(checked->where, NULL_COUNT_MISMATCH,
                               "The page header gives %" PRId32 " nulls, but the levels have %" PRId64, stated, nulls),
                      is_borne_out ? BLAMES_NOTHING : blame_for_nulls(checked, stated),
                      bug_behind_v2_nulls(checked->chunk, stated)));
}

/* The histogram of definition levels ends with the count of values, which is exact under lists too. */
objection claims_check_histogram(const checked_part *checked) {
    uint64_t entries = 0, values = 0;
    thrift_list histogram = checked->chunk->stored.meta_data.size_statistics.definition_level_histogram;
    while (histogram.count > 0)
        entries += values = (uint64_t)thrift_next_integer(&histogram);
    const summary *found = checked->found;
    int64_t claimed = (int64_t)(entries - values), nulls = found->entries - found->values;
    if (checked->is_partial || entries != (uint64_t)found->entries || claimed == nulls ||
        !blame_for_nulls(checked, claimed) || bug_behind_null_count(checked->chunk, CLAIM_ON_CHUNK, claimed, nulls))
        return (objection){0};
    return (objection){ERROR_AT(checked->where, NULL_COUNT_MISMATCH,
                                "The chunk's histogram of levels gives %" PRId64 " nulls, but the levels have %" PRId64,
                                claimed, nulls),
                       BLAMES_LEVELS};
}

objection claims_check_values(const checked_part *checked, const statistics *claimed) {
    bounds current = bounds_current(&checked->rules, claimed);
    bool counts_nans = HAS(claimed, STATISTICS_NAN_COUNT);
    if (current.has_nan && counts_nans && !checked->is_total_order)
        note(checked, ODD_BOUND_NAN,
             ERROR_AT(checked->where, WRITER_ODDITY, "A bound in %s is NaN, though NaNs are counted",
                      checked->stated_in));
    objection found = check_bounds(checked, current, claimed->is_min_value_exact, claimed->is_max_value_exact);
    /* The deprecated pair was never in total order. */
    checked_part old = *checked;
    old.is_total_order = false;
    found = graver_objection(found, check_bounds(&old, bounds_deprecated(&checked->rules, claimed), false, false));
    return graver_objection(found, check_nan_count(checked, counts_nans ? claimed->nan_count : CREAK_UNKNOWN));
}

static bounds bounds_of_entry(const checked_part *checked, const page_summary *claimed) {
    return bounds_of_page(&checked->rules, claimed->is_null_page, claimed->min, claimed->max);
}

objection claims_check_entry(const checked_part *checked, const page_summary *claimed) {
    checked_part entry = *checked;
    entry.stated_in = "the column index";
    const summary *found = checked->found;
    objection gravest = {0};
    if (claimed->is_null_page && found->values > 0)
        gravest =
            object(ERROR_AT(entry.where, STATISTICS_MISMATCH,
                            "The column index says that the page has only nulls, but it has %" PRId64 " values",
                            found->values),
                   claimed->null_count == CREAK_UNKNOWN || claimed->null_count > 0 ? blame_for_nulls(checked, 0)
                                                                                   : BLAMES_NOTHING,
                   chunk_writer_bug(entry.chunk, BUG_FALSE_NULL_PAGE | (found->nans ? BUG_NAN_PAGE_MARKED_NULL : 0)));
    if (!claimed->is_null_page && found->values == 0 && found->entries > 0)
        note(checked, ODD_UNMARKED_NULL_PAGE,
             ERROR_AT(entry.where, BOOKKEEPING_MISMATCH,
                      "The page has only nulls, and the column index does not say so"));
    gravest = graver_objection(gravest, check_bounds(&entry, bounds_of_entry(checked, claimed), false, false));
    gravest = graver_objection(gravest, check_null_count(&entry, claimed->null_count));
    return graver_objection(gravest, check_nan_count(&entry, claimed->nan_count));
}

static bool excludes(const checked_part *checked, bounds claimed, creak_bytes least, creak_bytes greatest) {
    return !claimed.is_inverted && ((claimed.has_min && bound_compare(checked, least, claimed.min) < 0) ||
                                    (claimed.has_max && bound_compare(checked, greatest, claimed.max) > 0));
}

bool chunk_bounds_exclude(const checked_part *checked, creak_bytes least, creak_bytes greatest) {
    const statistics *claimed = &checked->chunk->stored.meta_data.statistics;
    checked_part old = *checked;
    old.is_total_order = false;
    return excludes(checked, bounds_current(&checked->rules, claimed), least, greatest) ||
           excludes(&old, bounds_deprecated(&checked->rules, claimed), least, greatest);
}

/* A maximum that is cut short has its last byte raised. */
static bool is_met(sort_order order, creak_bytes bound, creak_bytes value) {
    return stored_compare(order, bound, value) == 0 ||
           (order == SORT_BYTES && bound.size > 1 && bound.size < value.size &&
            memcmp(bound.data, value.data, bound.size - 1) == 0);
}

int entry_ends_met(const checked_part *checked, const summary *found, const page_summary *claimed) {
    bounds ends = bounds_of_entry(checked, claimed);
    if (!found->has_extremes)
        return ends.has_min || ends.has_max ? 0 : 2;
    return (ends.has_min && is_met(found->order, ends.min, kept_bytes(&found->min))) +
           (ends.has_max && is_met(found->order, ends.max, kept_bytes(&found->max)));
}
