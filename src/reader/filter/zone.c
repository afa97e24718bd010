#include "reader/filter/zone.h"

#include "file/writer.h"
#include "reader/arrays/widen.h"
#include "reader/decode/instants.h"

#include <stdlib.h>

/* What is claimed of some rows. Counts that are not given are negative. */
typedef struct claims {
    int64_t rows, nulls, nans;
    bounds limits;
    bool suggests_values; /* so that counting every row as null is wrong, as Polars' multiplied counts can be */
} claims;

static zone unknown_zone(const chunk *this_chunk) {
    return (zone){.may_hold_null = this_chunk->leaf->field->defined_level > 0,
                  .may_hold_nan = sort_is_floating(sort_order_of(this_chunk->leaf)),
                  .may_hold_other = true};
}

static bool is_credible(const chunk *this_chunk, const claims *said) {
    int64_t nulls = MAX(said->nulls, 0);
    return !said->limits.is_malformed && !said->limits.is_inverted && nulls <= said->rows &&
           said->nans <= said->rows - nulls && (nulls == 0 || this_chunk->leaf->field->defined_level > 0);
}

static zone zone_of_claims(const chunk *this_chunk, const claims *said) {
    zone out = unknown_zone(this_chunk);
    int64_t values = said->rows - MAX(said->nulls, 0), others = values - MAX(said->nans, 0);
    if ((values == 0 && said->suggests_values) || (others == 0 && (said->limits.has_min || said->limits.has_max)))
        return out;
    out.may_hold_null &= said->nulls != 0;
    out.may_hold_nan &= said->limits.has_nan || (said->nans != 0 && values > 0);
    out.may_hold_other = others > 0;
    if (!said->limits.has_nan)
        out.limits = said->limits;
    return out;
}

zone zone_of_chunk(const chunk *this_chunk) {
    const statistics *stored = &this_chunk->stored.meta_data.statistics;
    bounds_rules rules = bounds_rules_of(this_chunk->leaf);
    bool has_current = HAS(stored, STATISTICS_MIN_VALUE) || HAS(stored, STATISTICS_MAX_VALUE);
    /* The early writers that misbound even a page are not trusted with counts either. */
    bool has_nulls =
        HAS(stored, STATISTICS_NULL_COUNT) && !chunk_writer_bug(this_chunk, BUG_CHUNK_NULLS_TOO_FEW | BUG_PAGE_BOUNDS);
    claims said = {
        .rows = this_chunk->rows,
        .nulls = has_nulls ? stored->null_count : CREAK_UNKNOWN,
        .nans = HAS(stored, STATISTICS_NAN_COUNT) && sort_is_floating(rules.order) ? stored->nan_count : CREAK_UNKNOWN,
        .suggests_values = has_current || HAS(stored, STATISTICS_MIN) ||
                           chunk_writer_bug(this_chunk, BUG_CHUNK_NULLS_TOO_MANY | BUG_CHUNK_BOUNDS_BESIDE_NAN),
    };
    if (!chunk_writer_bug(this_chunk, BUG_CHUNK_BOUNDS | BUG_CHUNK_BOUNDS_BESIDE_NAN))
        said.limits = rules.current && has_current ? bounds_current(&rules, stored) : bounds_deprecated(&rules, stored);
    /* NaT lies below every minimum. Only a column without nulls stores it as a value. */
    if (this_chunk->leaf->field->defined_level == 0 && chunk_writer_bug(this_chunk, BUG_BOUNDS_OMIT_NAT))
        said.limits.has_min = false;
    return is_credible(this_chunk, &said) ? zone_of_claims(this_chunk, &said) : unknown_zone(this_chunk);
}

int64_t page_rows_end(const chunk *this_chunk, const page_locations *locations, int64_t page) {
    return page + 1 < locations->count ? locations->pages[page + 1].first_row_index : this_chunk->rows;
}

/* Whether the bounds of a page keep to the order that the index declares. `before` are the last that a page had. */
static bool keeps_order(int32_t declared, sort_order order, bounds *before, const bounds *limits) {
    if (!limits->has_min || !limits->has_max)
        return true;
    int direction = declared == BOUNDARY_ASCENDING ? 1 : declared == BOUNDARY_DESCENDING ? -1 : 0;
    bool is_kept = !before->has_min || (direction * COMPARE(stored_compare(order, limits->min, before->min), 0) >= 0 &&
                                        direction * COMPARE(stored_compare(order, limits->max, before->max), 0) >= 0);
    *before = *limits;
    return is_kept;
}

/* A null page has no bounds, and it is its count of nulls that rules its values out. */
static bool fill_zones(const chunk *this_chunk, const page_locations *locations, const page_summaries *summaries,
                       zone *out) {
    bounds_rules rules = bounds_rules_of(this_chunk->leaf);
    bounds before = {0};
    if (chunk_writer_bug(this_chunk, BUG_PAGE_BOUNDS | BUG_PAGE_NULLS_TOO_FEW | BUG_FALSE_NULL_PAGE | BUG_OFFSET_INDEX))
        return false;
    bool mismarks_null_pages = chunk_writer_bug(this_chunk, BUG_NAN_PAGE_MARKED_NULL);
    for (int64_t i = 0; i < locations->count; i++) {
        const page_summary *page = &summaries->pages[i];
        claims said = {
            .rows = page_rows_end(this_chunk, locations, i) - locations->pages[i].first_row_index,
            .nulls = page->null_count,
            .nans = sort_is_floating(rules.order) ? page->nan_count : CREAK_UNKNOWN,
            .limits = bounds_of_page(&rules, page->is_null_page, page->min, page->max),
            .suggests_values = !page->is_null_page || mismarks_null_pages,
        };
        if (!is_credible(this_chunk, &said) ||
            !keeps_order(summaries->stored.boundary_order, rules.order, &before, &said.limits))
            return false;
        out[i] = zone_of_claims(this_chunk, &said);
    }
    return true;
}

bool zones_of_pages(const chunk *this_chunk, const page_locations *locations, const page_summaries *summaries,
                    zone **out) {
    *out = malloc((size_t)locations->count * sizeof **out);
    if (!*out)
        return false;
    if (!fill_zones(this_chunk, locations, summaries, *out)) {
        free(*out);
        *out = NULL;
    }
    return true;
}

/* A float's rank depends on its width. */
static int64_t rank_as_delivered(const filter_column *column, sort_order order, creak_bytes stored) {
    const creak_field *narrow = column->leaf->field, *wide = column->field;
    if (narrow->type == wide->type)
        return stored_float_rank(order, stored);
    uint8_t value[sizeof(double)];
    widen_values(narrow, wide, stored.data, 1, value);
    return stored_float_rank(wide->type == CREAK_TYPE_FLOAT ? SORT_FLOAT : SORT_DOUBLE,
                             (creak_bytes){value, (size_t)wide->width});
}

/* Gives a decimal or time the scan's scale. Keys past 2^118 are clamped on their way to an integer, so they are lost.
 */
static bool rescale_key(const filter_column *column, number_key *key) {
    int32_t digits = node_is_wide_timestamp(column->leaf->node) ? 0 : column->scale - column->leaf->field->scale;
    int128 value = digits ? key_to_integer(key_bytes(key)) : 0, bound = (int128)1 << 118;
    for (; digits > 0 && value > -bound && value < bound; digits--)
        *key = key_of_integer(value *= 10);
    return digits == 0;
}

/* False for a bound that has no key. */
static bool key_of_bound(const filter_column *column, creak_bytes stored, number_key *room, creak_bytes *out) {
    *out = column->keys == KEYS_OF_BYTES ? stored : key_bytes(room);
    int128 value = 0;
    sort_order order = sort_order_of(column->leaf);
    switch (order) {
    case SORT_INT32: value = (int32_t)load_u32(stored.data); break;
    case SORT_INT64: value = (int64_t)load_u64(stored.data); break;
    case SORT_UINT32: value = load_u32(stored.data); break;
    case SORT_UINT64: value = load_u64(stored.data); break;
    case SORT_DECIMAL:
        if (stored.size < KEY_SIZE)
            *room = key_of_big_endian(stored);
        return stored.size < KEY_SIZE && rescale_key(column, room);
    case SORT_INT96:
    case SORT_SIGNED96: {
        int64_t count;
        if (column->keys == KEYS_OF_BYTES || !wide_timestamp_bound(column->leaf, column->scale, stored, &count))
            return false;
        value = count;
        break;
    }
    case SORT_BYTES:
        if (column->keys == KEYS_OF_BYTES)
            return true;
        value = stored.data[0];
        break;
    default: value = rank_as_delivered(column, order, stored);
    }
    /* Rounding keeps the order of integers. */
    bool is_rounded = column->field->type == CREAK_TYPE_DOUBLE && !sort_is_floating(order);
    double nearest = (double)value;
    *room = key_of_integer(
        is_rounded ? stored_float_rank(SORT_DOUBLE, (creak_bytes){(const uint8_t *)&nearest, sizeof nearest}) : value);
    /* A narrow unsigned value that was stored sign-extended is out of its place in the order. */
    if (order == SORT_UINT32)
        return value >> (8 * column->leaf->field->width) == 0;
    return order == SORT_BYTES ? value <= 1 : rescale_key(column, room);
}

static void allow(possible_results *out, bool is_possible, bool passes) {
    out->may_pass |= is_possible && passes;
    out->may_fail |= is_possible && !passes;
}

possible_results zone_possible_results(const zone *rows, const test *this_test, const filter_column *column) {
    possible_results out = {0};
    allow(&out, rows->may_hold_null, this_test->passes_null);
    number_key nan = key_of_integer(NAN_RANK), rooms[2];
    allow(&out, rows->may_hold_nan, key_set_has(&this_test->passing, key_bytes(&nan)));
    creak_bytes min, max;
    const bounds *limits = &rows->limits;
    bool has_min = this_test->passing.count && limits->has_min && key_of_bound(column, limits->min, &rooms[0], &min);
    bool has_max = this_test->passing.count && limits->has_max && key_of_bound(column, limits->max, &rooms[1], &max);
    if (has_min != limits->has_min || has_max != limits->has_max)
        has_min = has_max = false;
    size_t first = has_min ? key_set_cuts_up_to(&this_test->passing, min) : 0;
    size_t last = has_max ? key_set_cuts_up_to(&this_test->passing, max) : this_test->passing.count;
    bool lowest_passes = first % 2 != this_test->passing.starts_inside;
    allow(&out, rows->may_hold_other, lowest_passes);
    allow(&out, rows->may_hold_other && (first != last || this_test->pattern), !lowest_passes);
    return out;
}
