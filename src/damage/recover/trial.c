#include "damage/recover/trial.h"

#include "damage/recover/landmarks.h"
#include "damage/recover/page_list.h"
#include "damage/recover/stated_chunks.h"
#include "damage/recover/values_trial.h"
#include "file/writer.h"

#include <stdlib.h>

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

/* Moves the start of each stretch past the pages that repeat the end of the stretch before. False without memory. */
static bool skip_repeated_pages(page_list *taken) {
    if (taken->stretches.count < 2)
        return true;
    uint32_t *fallback = malloc((taken->pages.count + 1) * sizeof *fallback);
    if (!fallback)
        return false;
    stretch before = {0};
    for (stretch *each = taken->stretches.items; each < taken->stretches.items + taken->stretches.count; each++) {
        stretch found = *each, after = found;
        /* The first page may differ from its earlier copy, by damage or by the dictionary that it is listed with. */
        const found_page *first = &taken->pages.items[after.first];
        after.first += after.first < after.end && (first->needs_dictionary || first->is_damaged);
        uint32_t repeated = count_repeated(taken->pages.items, before, after, fallback);
        if (repeated)
            each->first = after.first + repeated;
        /* The page in which the repeat begins matches nothing. */
        found.end -= found.first < found.end && taken->pages.items[found.end - 1].is_damaged;
        if (found.first < found.end)
            before = found;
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
