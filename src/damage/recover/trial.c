#include "damage/recover/trial.h"

#include "damage/recover/meaning.h"
#include "damage/recover/page_list.h"
#include "damage/recover/sample.h"
#include "damage/recover/stated_chunks.h"
#include "damage/recover/values_trial.h"
#include "file/writer.h"
#include "format/statistics/bloom_block.h"
#include "format/statistics/bounds.h"
#include "format/thrift/thrift.h"

#include <math.h>
#include <stdlib.h>

/* What else shows where chunks begin and end, at the price of reading pages again. Each function marks the pages of
 * `taken`, which is the sampler's list, and fails only with CREAK_IO. */

enum { TELLING_SAMPLE = 4 };

/* `out` is from malloc, and empty for a part that is over the limit. */
static creak_error *fetch_side_part(const page_sampler *sampler, const side_part *part, creak_bytes *out) {
    *out = (creak_bytes){0};
    return part->size > 0 && part->size <= sampler->fitter.limits->max_page_bytes
               ? footer_fetch(sampler->scan.input, part->offset, part->offset + part->size, out)
               : NULL;
}

static bool is_within(const page_sampler *sampler, const leaf *column, bool is_null_page, creak_bytes min,
                      creak_bytes max) {
    bounds_rules rules = bounds_rules_of(column);
    rules.current = rules.order != SORT_NONE; /* an index is newer than the column orders */
    bounds stated = bounds_of_page(&rules, is_null_page, min, max);
    bool is_inside = is_null_page ? sampler->count == 0 : stated.has_min && stated.has_max;
    for (const creak_bytes *each = sampler->values; is_inside && each < sampler->values + sampler->count; each++)
        is_inside = stored_is_nan(rules.order, *each) || (stored_compare(rules.order, stated.min, *each) <= 0 &&
                                                          stored_compare(rules.order, *each, stated.max) <= 0);
    return is_inside;
}

/* Whether the pages from `first` on are one chunk of the leaf, of which the two at its ends are within their bounds. */
static creak_error *test_column_index(page_sampler *sampler, column_index stated, uint32_t first, int32_t number,
                                      bool *holds) {
    const leaf *column = &sampler->taken->columns->leaves[number];
    int64_t count = stated.null_pages.count;
    creak_error *error = NULL;
    /* Writers give INT96 no index, whatever its order. */
    *holds = stated.min_values.count == count && stated.max_values.count == count &&
             column->physical != PHYSICAL_INT96 && sort_order_of(column) != SORT_NONE;
    for (uint32_t i = 0; *holds && !error && i < count; i++) {
        const found_page *found = &sampler->taken->pages.items[first + i];
        bool is_null_page = thrift_next_bool(&stated.null_pages);
        creak_bytes min = thrift_next_binary(&stated.min_values), max = thrift_next_binary(&stated.max_values);
        *holds = page_list_fit(sampler->taken, first + i, number) && !(i && found->starts_chunk);
        if (*holds && (i == 0 || i == count - 1) && !encoding_is_indexed(found->encoding))
            *holds = !(error = sampler_take(sampler, first + i, column)) &&
                     is_within(sampler, column, is_null_page, min, max);
    }
    return error;
}

/* A column index does not say where its pages are, but how many there are, and their bounds. Writers put them in the
 * order of the chunks, but may leave one out. So the first that does not hold ends the walk. */
static creak_error *mark_chunks_by_column_indexes(page_sampler *sampler, page_list *taken) {
    side_part *parts = taken->column_indexes.items;
    const stretch *start = taken->stretches.items;
    creak_error *error = NULL;
    bool holds = taken->stretches.count && start->starts_file && !taken->has_moved_pages;
    uint32_t next = 0;
    int64_t group_rows = 0;
    for (size_t i = 0; holds && i < taken->column_indexes.count; next += parts[i++].pages) {
        if (parts[i].pages > start->end - next)
            break;
        int32_t column = (int32_t)(i % (size_t)taken->columns->leaf_count);
        uint32_t end = next + parts[i].pages;
        int64_t rows = page_list_rows_before(taken, end, column) - page_list_rows_before(taken, next, column);
        group_rows = column ? group_rows : rows;
        if (rows != group_rows || (end < start->end && !may_start_chunk(&taken->pages.items[end])))
            break;
        if (parts[i].is_placed) {
            holds = parts[i].first == next;
            continue;
        }
        creak_bytes bytes;
        column_index stated;
        thrift_fault unused;
        error = fetch_side_part(sampler, &parts[i], &bytes);
        cursor in = cursor_over(bytes);
        holds = bytes.data && thrift_parse(&layout_column_index, &in, &stated, &unused) &&
                stated.null_pages.count == parts[i].pages && parts[i].pages > 0;
        if (holds)
            error = test_column_index(sampler, stated, next, column, &holds);
        free((void *)bytes.data);
        if (holds)
            page_list_mark_chunk(taken, next, end);
    }
    return error;
}

/* The distinct values that it takes to set as many bits; 0 for a filter so full that it seems to have any value. */
static double values_in_filter(creak_bytes bits) {
    enum { BITS_PER_VALUE = 8 };
    const double too_full = 0.8;
    double set = 0, all = 8.0 * (double)bits.size;
    for (size_t i = 0; i + sizeof(uint64_t) <= bits.size; i += sizeof(uint64_t))
        set += __builtin_popcountll(load_u64(bits.data + i));
    return set < too_full * all ? -all / BITS_PER_VALUE * log(1 - set / all) : 0;
}

/* A value hashes alike in every kind that its page fits. A page without a sample goes with the one before. */
static creak_error *test_filter(page_sampler *sampler, creak_bytes bits, uint32_t index, bool *has_values) {
    const page_list *taken = sampler->taken;
    int32_t kind = 0, kinds = (int32_t)taken->kinds.examples.count;
    while (kind + 1 < kinds && !page_list_fit_of_kind(taken, index, kind))
        kind++;
    creak_error *error = sampler_take(sampler, index, taken->kinds.examples.items[kind]);
    *has_values = sampler->count > 0 || (*has_values && !taken->pages.items[index].starts_chunk);
    for (size_t i = 0; *has_values && i < sampler->count; i++) {
        uint64_t hash = bloom_hash(sampler->values[i]);
        int64_t block = bloom_block_of(hash, (int64_t)(bits.size / BLOOM_BLOCK_SIZE));
        *has_values = bloom_block_may_hold(bits.data + block * BLOOM_BLOCK_SIZE, hash);
    }
    return error;
}

/* Finds the first run from `*next` on, and moves past it. Two chunks of a row group have as many rows, so a run that
 * has less than twice the filter's values is not two. One with far fewer is a column that repeats a few of them. */
static creak_error *follow_filter(page_sampler *sampler, page_list *taken, creak_bytes bits, uint32_t end,
                                  uint32_t *next) {
    const double tolerance = 1.5;
    double distinct = values_in_filter(bits), entries = 0;
    uint32_t first = *next;
    bool has_values = false;
    for (; *next < end && !(entries > 0 && taken->pages.items[*next].starts_chunk); ++*next) {
        creak_error *error = test_filter(sampler, bits, *next, &has_values);
        if (error)
            return error;
        if (!has_values && entries > 0)
            break;
        first = has_values ? first : *next + 1;
        entries += has_values ? taken->pages.items[*next].entries : 0;
    }
    if (entries < tolerance * distinct && distinct < tolerance * entries)
        page_list_mark_chunk(taken, first, *next);
    return NULL;
}

/* A run of pages whose values a Bloom filter has, and which are about as many as went into it, is one chunk. */
static creak_error *mark_chunks_by_bloom_filters(page_sampler *sampler, page_list *taken) {
    creak_error *error = NULL;
    uint32_t next = 0,
             end = taken->stretches.count && taken->stretches.items->starts_file ? taken->stretches.items->end : 0;
    for (size_t i = 0; !error && next < end && i < taken->bloom_filters.count; i++) {
        creak_bytes bits;
        error = fetch_side_part(sampler, &taken->bloom_filters.items[i], &bits);
        if (bits.size >= BLOOM_BLOCK_SIZE)
            error = follow_filter(sampler, taken, bits, end, &next);
        free((void *)bits.data);
    }
    return error;
}

static bool is_plainly_other(const page_sampler *sampler, int32_t physical) {
    size_t others = 0;
    for (size_t i = 0; i < sampler->count; i++)
        others += value_is_of_other_number(physical, sampler->values[i]);
    return others >= TELLING_SAMPLE && 2 * others > sampler->count;
}

/* A page whose values are plainly integers no longer fits a column of floats, and the other way round. */
static creak_error *narrow_fits_by_values(page_sampler *sampler, page_list *taken) {
    size_t kinds = taken->kinds.examples.count;
    for (uint32_t i = 0; i < taken->pages.count; i++) {
        uint8_t *fits = taken->fits.items + i * kinds;
        size_t fitting = 0;
        for (size_t kind = 0; kind < kinds; kind++)
            fitting += fits[kind] != 0;
        for (size_t kind = 0; kind < kinds && fitting > 1; kind++) {
            const leaf *column = taken->kinds.examples.items[kind];
            creak_error *error = fits[kind] ? sampler_take(sampler, i, column) : NULL;
            if (error)
                return error;
            if (fits[kind] && is_plainly_other(sampler, column->physical)) {
                fits[kind] = 0;
                fitting--;
            }
        }
    }
    return NULL;
}

/* A part of an upload that was stored twice leaves a gap, after which the pages before it come again. */

/* Knuth, Morris and Pratt's search, for the pages after a gap among those before it. */
typedef struct matcher {
    const found_page *wanted;
    uint32_t *fallback; /* for each count of matched pages, less 1: how many still match if the next does not */
} matcher;

static bool is_same(const found_page *a, const found_page *b) {
    return a->checksum == b->checksum && a->end - a->start == b->end - b->start && a->entries == b->entries;
}

static uint32_t match_next(const matcher *search, uint32_t matched, const found_page *next) {
    while (matched > 0 && !is_same(&search->wanted[matched], next))
        matched = search->fallback[matched - 1];
    return matched + is_same(&search->wanted[matched], next);
}

/* The pages at the start of `after` with which `before` ends; or all, if they occur anywhere in it. */
static uint32_t count_repeated(const found_page *pages, stretch before, stretch after, uint32_t *fallback) {
    matcher search = {pages + after.first, fallback};
    uint32_t count = after.end - after.first, matched = 0;
    fallback[0] = 0;
    for (uint32_t i = 1; i < count; i++)
        fallback[i] = match_next(&search, fallback[i - 1], &search.wanted[i]);
    for (uint32_t i = before.first; i < before.end && matched < count; i++)
        matched = match_next(&search, matched, &pages[i]);
    return matched;
}

/* Moves the start of each stretch past the pages that repeat the end of the stretch before, or empties that one if
 * damage has left less of it than of its copy. False without memory. */
static bool skip_repeated_pages(page_list *taken) {
    if (taken->stretches.count < 2)
        return true;
    uint32_t *fallback = malloc((taken->pages.count + 1) * sizeof *fallback);
    if (!fallback)
        return false;
    stretch before = {0}, *listed_before = NULL;
    for (stretch *each = taken->stretches.items; each < taken->stretches.items + taken->stretches.count; each++) {
        stretch found = *each, after = found;
        /* The first page may differ from its earlier copy, by damage or by the dictionary that it is listed with. */
        const found_page *first = &taken->pages.items[after.first];
        after.first += after.first < after.end && (first->needs_dictionary || first->is_damaged);
        uint32_t repeated = count_repeated(taken->pages.items, before, after, fallback);
        if (repeated)
            each->first = after.first + repeated;
        else if (listed_before && !before.starts_file &&
                 count_repeated(taken->pages.items, found, before, fallback) == before.end - before.first)
            listed_before->first = listed_before->end;
        /* The page in which the repeat begins matches nothing. */
        found.end -= found.first < found.end && taken->pages.items[found.end - 1].is_damaged;
        if (found.first < found.end) {
            before = found;
            listed_before = each;
        }
    }
    free(fallback);
    return true;
}

/* The trial. */

/* A page that seems sound and has no place means damage or another table's schema. Such a schema fails about once in
 * each true row group, though it may fit parts of one, the more easily the fewer kinds of column it has. So damage is
 * believed only where whole row groups far outnumber these pages. The right columns in a rotated order fail just once,
 * at the start, and then pair the end of each row group with the start of the next. */
static bool is_damage_believable(const page_list *taken, const file_layout *layout) {
    enum { VARIED_KINDS = 3, GROUPS_PER_MISFIT = 2, GROUPS_PER_DEAD_END = 4, FACTOR_IF_ALIKE = 4 };
    int64_t needed = (taken->misfits * GROUPS_PER_MISFIT + layout->dead_ends * GROUPS_PER_DEAD_END) *
                     (taken->kinds.examples.count >= VARIED_KINDS ? 1 : FACTOR_IF_ALIKE);
    if (taken->has_proven_misfit || layout->whole_groups < needed)
        return false;
    return layout->dead_ends == 0 || taken->pages.items[layout->bounds.items[0]].start < layout->first_dead_end;
}

static creak_error *check_pages_fit(const input *in, const page_list *taken, const file_layout *layout) {
    if (is_damage_believable(taken, layout))
        return NULL;
    place where = place_at(place_of_file(in->name), taken->misfits ? taken->first_misfit : layout->first_dead_end);
    return ERROR_AT(where, SCHEMA_DOES_NOT_FIT, "The page at offset %" PRId64 " fits %s of the %" PRId32 " column%s",
                    where.offset, taken->misfits ? "none" : "no row group", taken->columns->leaf_count,
                    taken->columns->leaf_count == 1 ? "" : "s");
}

static creak_error *find_layout(const page_sampler *sampler, const schema_candidate *candidate, file_layout *out) {
    int64_t given = sampler->fitter.limits->row_group_rows;
    layout_clear(out);
    return layout_find(sampler->taken, given ? given : candidate->group_rows, candidate->stored.created_by, out)
               ? NULL
               : error_no_memory(sampler->scan.input->name);
}

/* Values that rule out every layout speak against the schema, and the first layout is kept to show where. */
static creak_error *narrow_by_values(page_sampler *sampler, const schema_candidate *candidate, schema_trial *trial) {
    file_layout narrowed = {0};
    creak_error *error = narrow_fits_by_values(sampler, &trial->taken);
    if (!error && !(error = find_layout(sampler, candidate, &narrowed)) &&
        narrowed.dead_ends <= trial->layout.dead_ends) {
        layout_clear(&trial->layout);
        trial->layout = narrowed;
        return NULL;
    }
    layout_clear(&narrowed);
    return error;
}

/* Evidence that costs another read of the pages is asked only where something was assumed. */
static creak_error *settle_layout(page_sampler *sampler, const schema_candidate *candidate, schema_trial *trial) {
    const options *limits = sampler->fitter.limits;
    page_list *taken = &trial->taken;
    creak_error *error = find_layout(sampler, candidate, &trial->layout);
    if (error || !trial->layout.rests_on_assumptions)
        return error;
    if ((taken->column_indexes.count || taken->bloom_filters.count) &&
        ((error = mark_chunks_by_column_indexes(sampler, taken)) ||
         (error = mark_chunks_by_bloom_filters(sampler, taken)) ||
         (error = find_layout(sampler, candidate, &trial->layout))))
        return error;
    bool is_in_doubt = trial->layout.ambiguities.count || limits->row_group_rows;
    return is_in_doubt && !limits->trusts_values ? narrow_by_values(sampler, candidate, trial) : NULL;
}

creak_error *trial_run(const input *in, const subfile *file, const options *limits, const schema_candidate *candidate,
                       page_list_progress progress, schema_trial *out) {
    *out = (schema_trial){0};
    creak_error *error = page_list_make(in, file, candidate->columns, limits, progress, NULL, &out->taken);
    if (error)
        return error;
    for (size_t i = 0; candidate->is_renamed && i < out->taken.pages.count; i++)
        out->taken.pages.items[i].leaf = ANY_LEAF;
    if (!file_writer_bug(candidate->stored.created_by, BUG_OFFSET_INDEX))
        doubt_moved_pages(&out->taken);
    page_sampler sampler;
    sampler_start(&sampler, in, limits, &out->taken);
    error = skip_repeated_pages(&out->taken) ? settle_layout(&sampler, candidate, out) : error_no_memory(in->name);
    if (!error && candidate->standing != STANDING_OWN && !(error = check_pages_fit(in, &out->taken, &out->layout)))
        error = check_values_fit(&sampler, &out->layout, candidate);
    sampler_clear(&sampler);
    return error;
}

void trial_clear(schema_trial *trial) {
    layout_clear(&trial->layout);
    page_list_clear(&trial->taken);
}
