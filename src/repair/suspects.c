#include "repair/suspects.h"

#include "verify/claims.h"

/* Whether a changed value could be the cause of the finding. An index or a Bloom filter that does not parse, or an
 * index that is out of order, is at odds only with itself. */
static bool implicates_values(const creak_error *error) {
    if (creak_error_writer_bug(error))
        return false;
    switch (creak_error_reason(error)) {
    case CREAK_REASON_STATISTICS_MISMATCH:
    case CREAK_REASON_NULL_COUNT_MISMATCH: return true;
    case CREAK_REASON_BLOOM_FILTER_INVALID: return creak_error_page(error) != CREAK_UNKNOWN;
    case CREAK_REASON_SORT_ORDER_MISMATCH: return creak_error_page(error) == CREAK_UNKNOWN;
    default: return false;
    }
}

static bool exceeds(sort_order order, const page_facts *facts, bounds said) {
    if (!facts->has_bounds)
        return facts->values > facts->nans;
    return (said.has_min && stored_compare(order, kept_bytes(&facts->min.value), said.min) < 0) ||
           (said.has_max && stored_compare(order, kept_bytes(&facts->max.value), said.max) > 0);
}

/* Marks the pages that lie outside the chunk's bounds. False if those do not account for all that is wrong. */
static bool mark_outside_bounds(examined_chunk *found) {
    const column_meta_data *meta = &found->chunk.stored.meta_data;
    bounds_rules rules = audit_rules_of(found->chunk.leaf);
    bounds current = bounds_current(&rules, &meta->statistics), old = bounds_deprecated(&rules, &meta->statistics);
    summary all = {0};
    bool is_any_outside = false;
    for (examined_page *each = found->pages.items; each < found->pages.items + found->pages.count; each++) {
        bool is_outside = exceeds(rules.order, &each->facts, current) || exceeds(rules.order, &each->facts, old);
        each->is_contradicted |= is_outside;
        is_any_outside |= is_outside;
        all.entries += each->facts.entries;
        all.slots += each->facts.slots;
        all.values += each->facts.values;
    }
    bool counts_nulls = HAS(&meta->statistics, STATISTICS_NULL_COUNT) && all.entries == meta->num_values;
    return is_any_outside && (!counts_nulls || summary_allows_nulls(&all, meta->statistics.null_count));
}

/* The index of the first page with this number or a later one. */
static size_t first_page_from(const examined_chunk *found, int64_t number) {
    size_t low = 0;
    for (size_t high = found->pages.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (found->pages.items[middle].number < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* An audit stops asking a Bloom filter at its first denial, so that says nothing of the later pages. */
static bool is_about_one_page(const creak_error *error) {
    return creak_error_page(error) >= 0 && creak_error_reason(error) != CREAK_REASON_BLOOM_FILTER_INVALID;
}

static void mark_pages(examined_chunk *found, const creak_error *error) {
    examined_page *pages = found->pages.items;
    if (is_about_one_page(error)) {
        /* One finding covers a series of pages. */
        size_t first = first_page_from(found, creak_error_page(error));
        for (size_t i = first; i < found->pages.count && (i == first || pages[i].disagrees); i++)
            pages[i].is_contradicted = true;
    } else if (creak_error_reason(error) != CREAK_REASON_STATISTICS_MISMATCH || !mark_outside_bounds(found)) {
        for (size_t i = 0; i < found->pages.count; i++)
            pages[i].is_contradicted = true;
    }
}

void suspects_mark(examination *exam) {
    const error_list *findings = &exam->report->errors;
    for (size_t i = 0; i < findings->count; i++) {
        const creak_error *error = findings->items[i];
        found_group *group = examined_group(exam, error);
        examined_chunk *found = examined_chunk_of(exam, error);
        int32_t reason = creak_error_reason(error);
        bool denies_order = reason == CREAK_REASON_SORT_ORDER_MISMATCH && creak_error_page(error) == CREAK_UNKNOWN;
        if (group && (denies_order || reason == CREAK_REASON_FOOTER_INVALID))
            group->has_false_order = true;
        /* The read that failed may be the Bloom filter's, which has then not been checked. */
        if (found && creak_error_is(error, CREAK_IO))
            found->has_false_bloom_filter = true;
        if (found && found->pages.count && implicates_values(error))
            mark_pages(found, error);
    }
}

/* A wrong value in a page of indices may come from the dictionary, and then be in its other pages too. A wrong count of
 * nulls shows that the damage is in the page itself. */
static bool doubts_dictionary(const examined_chunk *found) {
    bool is_doubted = false;
    for (size_t i = 0; i < found->pages.count && found->has_dictionary && !found->dictionary_has_crc; i++) {
        const examined_page *each = &found->pages.items[i];
        is_doubted |= each->is_indexed && each->is_contradicted && !each->has_false_nulls;
    }
    return is_doubted;
}

/* Leaves `is_contradicted` set on the pages that are dropped, and on no other. */
static bool drop_pages(found_group *group, examined_chunk *found) {
    bool is_dictionary_doubted = doubts_dictionary(found), is_noted = true;
    for (size_t i = 0; i < found->pages.count; i++) {
        examined_page *each = &found->pages.items[i];
        each->is_contradicted =
            (each->is_contradicted && !each->has_crc) || (each->is_indexed && is_dictionary_doubted);
        is_noted &= !each->is_contradicted || group_lose_rows(group, each->rows);
    }
    return is_noted;
}

/* From the first row that the finding costs to the last. */
static row_range rows_lost_to(const examined_chunk *found, const creak_error *error) {
    const examined_page *pages = found->pages.items;
    bool is_one_series = is_about_one_page(error);
    size_t first = is_one_series ? first_page_from(found, creak_error_page(error)) : 0;
    while (is_one_series && first > 0 && pages[first - 1].is_contradicted && !pages[first - 1].disagrees)
        first--;
    row_range lost = {0};
    for (size_t i = first; i < found->pages.count && (pages[i].is_contradicted || !is_one_series); i++)
        if (pages[i].is_contradicted)
            lost = (row_range){lost.end ? lost.start : pages[i].rows.start, pages[i].rows.end};
    return lost;
}

bool suspects_drop(examination *exam) {
    bool is_noted = true;
    for (found_group *group = exam->groups; group < exam->groups + exam->group_count; group++)
        for (int32_t i = 0; i < job_schema(exam->job)->leaf_count; i++)
            is_noted &= drop_pages(group, &group->chunks[i]);
    error_list *findings = &exam->report->errors;
    for (size_t i = 0; i < findings->count; i++) {
        creak_error **error = &findings->items[i];
        const examined_chunk *found = examined_chunk_of(exam, *error);
        row_range lost = found && implicates_values(*error) ? rows_lost_to(found, *error) : (row_range){0};
        if (lost.start == lost.end)
            continue;
        int64_t first_row = examined_group(exam, *error)->first_row + lost.start;
        *error = error_with_more(error_with_lost_rows(*error, first_row, lost.end - lost.start),
                                 "; without a CRC the values may be what is wrong, so they are left out unless "
                                 "--trust-values (CREAK_REPAIR_TRUST_VALUES) is given");
    }
    return is_noted;
}
