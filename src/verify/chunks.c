#include "verify/chunks.h"

#include "file/bloom.h"
#include "verify/bookkeeping.h"
#include "verify/indexes.h"
#include "verify/observer.h"

#include <stdlib.h>

typedef struct chunk_audit {
    const chunk *chunk;
    void *observer_state; /* NULL without an observer */
    bounds_rules rules;
    checked_part checked; /* the chunk */
    summary page, all;
    page_tally tally;
    index_audit indexes;
    repeat_limiter false_headers;
    value_block dictionary;
    bool has_bad_page;     /* or pages were passed over */
    bool has_doubted_page; /* which is left out of `all` */
    bool dictionary_has_crc;

    bloom_filter bloom;
    bool bloom_has_fault;
    bool bloom_holds_dictionary; /* so that indices need no look */
    bool bloom_denies;           /* `denied`, which is a value of the current page */
    kept_value denied;
} chunk_audit;

static void stop_asking_bloom(chunk_audit *audit) {
    free(audit->bloom.bits);
    audit->bloom.bits = NULL;
}

static void start_bloom(chunk_audit *audit) {
    creak_error *error = bloom_locate(audit->chunk, &audit->bloom);
    /* The specification does not say how a boolean is hashed. */
    if (!error && audit->bloom.blocks && audit->chunk->leaf->physical != PHYSICAL_BOOLEAN)
        error = bloom_load(audit->chunk, &audit->bloom);
    audit->bloom_has_fault = error != NULL;
    collect_error(audit->checked.collector, audit->checked.column, error);
}

static void *begin(void *self, const chunk *audited) {
    chunk_audit *audit = calloc(1, sizeof *audit);
    if (!audit)
        return NULL;
    audit->chunk = audited;
    audit->rules = audit_rules_of(audited->leaf);
    audit->page.order = audit->all.order = audit->rules.order;
    audit->checked = (checked_part){
        .collector = self,
        .chunk = audited,
        .scope = CLAIM_ON_CHUNK,
        .column = audited->leaf,
        .rules = &audit->rules,
        .is_total_order = audited->leaf->order == ORDER_IEEE_754_TOTAL,
        .where = chunk_entry_place(audited),
        .source = "the chunk's statistics",
        .found = &audit->all,
    };
    indexes_start(&audit->indexes, &audit->checked, audited);
    start_bloom(audit);
    const audit_observer *observer = audit->checked.collector->observer;
    audit->observer_state = observer ? observer->begin(observer->self, audited) : NULL;
    return audit;
}

static value_run run_of(const chunk_audit *audit, const value_block *block, const uint32_t *indices, size_t count) {
    return (value_run){block, (size_t)audit->chunk->leaf->width, indices, count};
}

/* The position of the first value that is not in the filter, or the count. */
static size_t first_denied(const bloom_filter *filter, const value_run *run) {
    size_t i = 0;
    while (i < run->count && bloom_may_hold(filter, bloom_hash(run_value(run, i))))
        i++;
    return i;
}

static void see_dictionary(void *state, const page *decoded, const value_block *entries) {
    chunk_audit *audit = state;
    tally_page(&audit->tally, decoded);
    audit->dictionary = *entries;
    audit->checked.has_dictionary = true;
    audit->dictionary_has_crc = page_is_vouched_for(decoded);
    value_run run = run_of(audit, entries, NULL, entries->count);
    audit->bloom_holds_dictionary = audit->bloom.bits && first_denied(&audit->bloom, &run) == run.count;
    if (audit->observer_state)
        audit->checked.collector->observer->dictionary(audit->observer_state, decoded);
}

static void see_run(chunk_audit *audit, value_run run) {
    if (run.count == 0)
        return;
    bool kept = summary_take(&audit->page, &run);
    if (audit->bloom.bits && !audit->bloom_denies && !(run.indices && audit->bloom_holds_dictionary)) {
        size_t position = first_denied(&audit->bloom, &run);
        audit->bloom_denies = position < run.count;
        kept &= !audit->bloom_denies || keep_value(&audit->denied, run_value(&run, position));
    }
    if (!kept)
        collector_no_memory(audit->checked.collector);
}

static void see_values(void *state, const value_block *values) {
    see_run(state, run_of(state, values, NULL, values->count));
}

static void see_indices(void *state, const uint32_t *indices, size_t count) {
    chunk_audit *audit = state;
    see_run(audit, run_of(audit, &audit->dictionary, indices, count));
}

static void report_denial(chunk_audit *audit, const checked_part *checked) {
    creak_error *error = ERROR_AT(place_at(checked->where, audit->bloom.offset), BLOOM_FILTER_INVALID,
                                  "The chunk's Bloom filter does not contain the value ");
    collect_error(checked->collector, checked->column,
                  error_with_value(error, checked->column, kept_bytes(&audit->denied)));
    audit->bloom_has_fault = true;
    stop_asking_bloom(audit);
}

/* If a page has no CRC, its values may be what is wrong. The first claim that they contradict is then
 * the only one reported, as the others may follow from the same damage. A claim that a writer's bug explains casts no
 * doubt. */
static void check_page(chunk_audit *audit, checked_part checked, const page *decoded, const page_counts *counts,
                       bool follows_last) {
    bool has_crcs = page_is_vouched_for(decoded) && (!audit->dictionary.count || audit->dictionary_has_crc);
    const statistics *claimed = page_statistics(decoded);
    bookkeeping_check_page(&checked, decoded, counts);
    creak_error *error = claims_check_statistics(&checked, claimed);
    bool header_agrees = !error || creak_error_writer_bug(error);
    checked.is_partial = !header_agrees && !has_crcs;
    collect_error(checked.collector, checked.column, repeat_limiter_next(&audit->false_headers, error));
    bool index_agrees = indexes_check_page(&audit->indexes, checked, decoded, counts, follows_last);
    audited_page audited = {decoded, counts, &audit->page, !header_agrees || !index_agrees, audit->bloom_denies};
    if (audit->observer_state && !checked.collector->observer->page(audit->observer_state, audited))
        collector_no_memory(checked.collector);
    if (checked.is_partial || (!index_agrees && !has_crcs)) {
        audit->has_doubted_page = true;
        return;
    }
    if (audit->bloom_denies)
        report_denial(audit, &checked);
    summary_merge(&audit->all, &audit->page);
}

static void see_page(void *state, const page *decoded, const page_counts *counts) {
    chunk_audit *audit = state;
    bool follows_last = decoded->number == audit->tally.data_pages;
    audit->has_bad_page |= !counts || !follows_last;
    tally_page(&audit->tally, decoded);
    checked_part checked = audit->checked;
    checked.where = page_place(audit->chunk, decoded);
    checked.source = "the page header's statistics";
    checked.found = &audit->page;
    checked.scope = CLAIM_ON_PAGE;
    if (counts) {
        audit->page.entries = decoded->entries;
        audit->page.slots = counts->slots;
        audit->page.values = counts->values;
        audit->page.rows = counts->rows;
        check_page(audit, checked, decoded, counts, follows_last);
    } else {
        collect_error(checked.collector, checked.column, repeat_limiter_next(&audit->false_headers, NULL));
        indexes_check_page(&audit->indexes, checked, decoded, NULL, follows_last);
    }
    summary_reset(&audit->page);
    audit->bloom_denies = false;
}

/* A part that has a fault is left out, since it may not lie where it is said to. */
static void map_bytes(const chunk_audit *audit, bool whole, int64_t pages_end) {
    const chunk *audited = audit->chunk;
    const column_chunk *stored = &audited->stored;
    const struct {
        const char *name;
        int64_t start, size;
    } owned[] = {
        {"chunk", audited->start, whole ? pages_end - audited->start : audited->size},
        {"offset index", stored->offset_index_offset, audit->indexes.has_locations ? stored->offset_index_length : 0},
        {"column index", stored->column_index_offset, audit->indexes.summaries.pages ? stored->column_index_length : 0},
        {"Bloom filter", audit->bloom.offset, audit->bloom.size},
    };
    int32_t column = (int32_t)(audited->leaf - audited->file->metadata->schema.leaves);
    extent parts[COUNT_OF(owned)];
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        parts[i] = (extent){owned[i].start, owned[i].start + owned[i].size, audited->row_group, column, owned[i].name};
    bool is_all = (whole || audit->has_bad_page) && !audit->indexes.has_fault && !audit->bloom_has_fault;
    collect_extents(audit->checked.collector, parts, COUNT_OF(parts), is_all);
}

static void end(void *state, bool whole, int64_t pages_end) {
    chunk_audit *audit = state;
    checked_part *checked = &audit->checked;
    const statistics *claimed = &audit->chunk->stored.meta_data.statistics;
    collect_error(checked->collector, checked->column, repeat_limiter_next(&audit->false_headers, NULL));
    checked->is_partial = !whole || audit->has_doubted_page;
    /* If the chunk failed with no page to blame, its pages are not those that its metadata describes. */
    bool is_as_described = whole || audit->has_bad_page;
    if (is_as_described)
        collect_error(checked->collector, checked->column, claims_check_statistics(checked, claimed));
    if (!checked->is_partial)
        bookkeeping_check_chunk(checked, audit->chunk, &audit->tally, pages_end);
    if (!checked->is_partial && claimed->present)
        collect_count(checked->collector, CREAK_COUNT_STATISTICS_CHECKED, 1);
    if (whole && audit->bloom.blocks && checked->column->physical != PHYSICAL_BOOLEAN)
        collect_count(checked->collector, CREAK_COUNT_BLOOM_FILTERS_CHECKED, 1);
    map_bytes(audit, whole, pages_end);
    indexes_finish(&audit->indexes, checked, audit->chunk, whole ? audit->tally.data_pages : CREAK_UNKNOWN,
                   is_as_described);
    stop_asking_bloom(audit);
    summary_clear(&audit->page);
    summary_clear(&audit->all);
    free(audit->denied.items);
    free(audit);
}

chunk_tap chunks_tap(finding_collector *collector) {
    return (chunk_tap){collector, begin, see_dictionary, see_values, see_indices, see_page, end};
}
