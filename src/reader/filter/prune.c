/* Ruling out rows of a row group: by the footer alone first, and only then by what has to be read. */
#include "file/bloom.h"
#include "file/page_index.h"
#include "file/writer.h"
#include "format/schema/types.h"
#include "reader/arrays/widen.h"
#include "reader/decode/instants.h"
#include "reader/filter/condition.h"

#include <stdlib.h>

/* Zones: what the statistics of a chunk or page leave possible for its rows. Whatever they do not rule out for certain
 * is possible. */

typedef struct zone {
    bool may_hold_null, may_hold_nan;
    bool may_hold_other; /* which then lies inside `limits` */
    bounds limits;
} zone;

typedef struct possible_results {
    bool may_pass, may_fail;
} possible_results;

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

static zone zone_of_chunk(const chunk *this_chunk) {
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

/* The end of the rows of a page. */
static int64_t page_rows_end(const chunk *this_chunk, const page_locations *locations, int64_t page) {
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

/* Sets `*out` to a zone for each of `locations`, to be freed with free(); or to NULL if the column index contradicts
 * itself or its chunk, or its writer is unreliable. False without memory. */
static bool zones_of_pages(const chunk *this_chunk, const page_locations *locations, const page_summaries *summaries,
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

static possible_results zone_possible_results(const zone *rows, const test *this_test, const filter_column *column) {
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

/* From zones and Bloom filters to rows. */

/* What is known of one of the filter's columns. Each part is read at most once. */
typedef struct evidence {
    bool is_sound; /* it is a leaf whose chunk passed its checks */
    chunk chunk;
    filter_column column; /* with this file's leaf, which may be narrower than the scan's */
    calendar calendar;
    zone whole;
    bool sought_bloom, sought_pages;
    bloom_filter bloom;
    page_locations locations;
    page_summaries summaries;
    zone *pages; /* NULL without a page index that can be used */
} evidence;

typedef struct pruner {
    const bound_filter *filter;
    const creak_file *file;
    const filter_binding *binding;
    int64_t rows;
    evidence *columns;
    bool may_read;
    creak_error *error;
} pruner;

/* Damage rules nothing out, and is left for the read or an audit to report. Returns whether there was no error. */
static bool succeeded(pruner *job, creak_error *error) {
    bool ok = error == NULL;
    error_keep_first(&job->error, error_only_io(error));
    return ok;
}

static void need_memory(pruner *job, bool had_it) {
    if (!had_it)
        error_keep_first(&job->error, error_no_memory(job->file->input.name));
}

/* Bounds are stored numbers, which say nothing where the calendar moves some of the values between them. */
static void forget_moved_bounds(const evidence *known, zone *rows) {
    const bounds *ends = &rows->limits;
    if (known->calendar != CALENDAR_GREGORIAN &&
        !(ends->has_min && instant_is_plain(known->chunk.leaf, known->calendar, ends->min) && ends->has_max &&
          instant_is_plain(known->chunk.leaf, known->calendar, ends->max)))
        rows->limits = (bounds){0};
}

/* The hashes are of values as the scan's own leaf stores them. */
static bool bloom_can_deny(const evidence *known, const test *asked) {
    bool is_as_stored = known->calendar == CALENDAR_GREGORIAN || known->whole.limits.has_min;
    return asked->hashes.count && is_as_stored &&
           fields_have_same_storage(known->column.field, known->chunk.leaf->field) &&
           !(asked->passes_null && known->whole.may_hold_null);
}

static bool bloom_denies(pruner *job, evidence *known, const test *this_test) {
    if (!bloom_can_deny(known, this_test))
        return false;
    if (!known->sought_bloom)
        succeeded(job, bloom_locate(&known->chunk, &known->bloom));
    known->sought_bloom = true;
    bool may_hold = true;
    return known->bloom.blocks &&
           succeeded(job, bloom_may_hold_any(&known->chunk, &known->bloom, this_test->hashes.items,
                                             this_test->hashes.count, &may_hold)) &&
           !may_hold;
}

static bool has_page_zones(pruner *job, evidence *known) {
    const chunk *this_chunk = &known->chunk;
    if (!known->sought_pages && this_chunk->stored.column_index_length &&
        succeeded(job, page_locations_read(this_chunk, &known->locations)) && known->locations.count &&
        succeeded(job, page_summaries_read(this_chunk, &known->locations, &known->summaries)))
        need_memory(job, zones_of_pages(this_chunk, &known->locations, &known->summaries, &known->pages));
    for (int64_t i = 0; !known->sought_pages && known->pages && i < known->locations.count; i++)
        forget_moved_bounds(known, &known->pages[i]);
    known->sought_pages = true;
    return known->pages != NULL;
}

static bool constant_passes(pruner *job, const test *asked) {
    bound_filter alone = *job->filter;
    alone.root = (condition){.kind = CONDITION_TEST, .test = *asked};
    row_ranges kept = {0};
    need_memory(job, filter_evaluate(&alone, NULL, job->binding->constants, 1, &kept));
    free(kept.items);
    return kept.count > 0;
}

static void rows_of_test(pruner *job, const test *this_test, row_ranges *out) {
    if (job->binding->constants[this_test->column].length && !constant_passes(job, this_test))
        return;
    evidence *known = &job->columns[this_test->column];
    const filter_column *column = &known->column;
    possible_results whole = known->is_sound ? zone_possible_results(&known->whole, this_test, column)
                                             : (possible_results){.may_pass = true};
    bool looks_closer = job->may_read && whole.may_fail;
    if (!whole.may_pass || (looks_closer && bloom_denies(job, known, this_test)))
        return;
    if (!looks_closer || job->error || !has_page_zones(job, known)) {
        need_memory(job, ranges_add(out, 0, job->rows));
        return;
    }
    for (int64_t i = 0; i < known->locations.count; i++) {
        if (zone_possible_results(&known->pages[i], this_test, column).may_pass)
            need_memory(job, ranges_add(out, known->locations.pages[i].first_row_index,
                                        page_rows_end(&known->chunk, &known->locations, i)));
    }
}

static bool intersect(const row_ranges *a, const row_ranges *b, row_ranges *out) {
    for (size_t i = 0, j = 0; i < a->count && j < b->count;) {
        row_range of_a = a->items[i], of_b = b->items[j];
        if (!ranges_add(out, MAX(of_a.start, of_b.start), MIN(of_a.end, of_b.end)))
            return false;
        i += of_a.end <= of_b.end;
        j += of_b.end <= of_a.end;
    }
    return true;
}

static bool unite(const row_ranges *a, const row_ranges *b, row_ranges *out) {
    for (size_t i = 0, j = 0; i < a->count || j < b->count;) {
        bool from_a = j == b->count || (i < a->count && a->items[i].start <= b->items[j].start);
        row_range next = from_a ? a->items[i++] : b->items[j++];
        if (!ranges_add(out, next.start, next.end))
            return false;
    }
    return true;
}

static void rows_of(pruner *job, const condition *this_condition, row_ranges *out) {
    if (this_condition->kind == CONDITION_TEST) {
        rows_of_test(job, &this_condition->test, out);
        return;
    }
    bool needs_all = this_condition->kind == CONDITION_ALL;
    need_memory(job, ranges_add(out, 0, needs_all ? job->rows : 0));
    for (size_t i = 0; i < this_condition->parts.count && !job->error; i++) {
        bool has_all = out->count && out->items[0].end - out->items[0].start == job->rows;
        if (needs_all ? out->count == 0 : has_all)
            return;
        row_ranges before = *out, part = {0};
        *out = (row_ranges){0};
        rows_of(job, &this_condition->parts.items[i], &part);
        need_memory(job, (needs_all ? intersect : unite)(&before, &part, out));
        free(before.items);
        free(part.items);
    }
}

static void open_chunks(pruner *job, int64_t group) {
    if (!succeeded(job, group_check(job->file, group)))
        return;
    for (size_t i = 0; i < job->filter->columns.count; i++) {
        const filter_column *column = &job->filter->columns.items[i];
        evidence *known = &job->columns[i];
        known->is_sound = job->binding->leaves[i] >= 0 && !column->is_all_null &&
                          succeeded(job, chunk_parse(job->file, group, job->binding->leaves[i], &known->chunk)) &&
                          succeeded(job, chunk_open(&known->chunk));
        if (!known->is_sound)
            continue;
        known->calendar = calendar_of(job->file->metadata->calendar, known->chunk.leaf, job->filter->calendar);
        known->whole = zone_of_chunk(&known->chunk);
        forget_moved_bounds(known, &known->whole);
        known->column = *column;
        known->column.leaf = known->chunk.leaf;
    }
}

/* Returns whether a page index may rule out rows. */
static bool foresee(const pruner *job, const condition *part, filter_needs *needs) {
    bool uses_index = false;
    if (part->kind != CONDITION_TEST) {
        for (size_t i = 0; i < part->parts.count; i++)
            uses_index |= foresee(job, &part->parts.items[i], needs);
        return uses_index;
    }
    const test *asked = &part->test;
    const evidence *known = &job->columns[asked->column];
    possible_results whole =
        known->is_sound ? zone_possible_results(&known->whole, asked, &known->column) : (possible_results){0};
    if (!whole.may_pass || !whole.may_fail)
        return false;
    if (bloom_can_deny(known, asked))
        needs->lacks_bloom_sizes |=
            !bloom_foresee(&known->chunk, asked->hashes.items, asked->hashes.count, needs->may_read, &needs->ranges);
    const column_chunk *stored = &known->chunk.stored;
    if (!stored->column_index_length)
        return false;
    byte_ranges_add(&needs->ranges, job->file, stored->column_index_offset, stored->column_index_length);
    byte_ranges_add(&needs->ranges, job->file, stored->offset_index_offset, stored->offset_index_length);
    return true;
}

bool filter_foresee(const bound_filter *filter, const creak_file *file, int64_t group, const filter_binding *binding,
                    filter_needs *needs) {
    pruner job = {
        .filter = filter, .file = file, .binding = binding, .rows = file->metadata->groups[group].stored.num_rows};
    job.columns = calloc(filter->columns.count + 1, sizeof *job.columns);
    if (!job.columns)
        return false;
    open_chunks(&job, group);
    row_ranges possible = {0};
    rows_of(&job, &filter->root, &possible);
    bool uses_index = possible.count && foresee(&job, &filter->root, needs);
    free(possible.items);
    free(job.columns);
    creak_error_free(job.error);
    return uses_index;
}

creak_error *filter_prune(const bound_filter *filter, const creak_file *file, int64_t group,
                          const filter_binding *binding, row_ranges *out) {
    pruner job = {
        .filter = filter, .file = file, .binding = binding, .rows = file->metadata->groups[group].stored.num_rows};
    job.columns = calloc(filter->columns.count + 1, sizeof *job.columns);
    if (!job.columns)
        return error_no_memory(file->input.name);
    open_chunks(&job, group);
    rows_of(&job, &filter->root, out);
    if (out->count && !job.error) {
        out->count = 0;
        job.may_read = true;
        rows_of(&job, &filter->root, out);
    }
    for (size_t i = 0; i < filter->columns.count; i++) {
        free(job.columns[i].bloom.bits);
        free(job.columns[i].locations.pages);
        free(job.columns[i].pages);
        page_summaries_clear(&job.columns[i].summaries);
    }
    free(job.columns);
    return job.error;
}
