#include "audit/chunks.h"

#include "audit/bookkeeping.h"
#include "audit/indexes.h"
#include "audit/observer.h"
#include "filter/bloom.h"

#include <stdlib.h>

typedef struct chunk_audit {
    const chunk *chunk;
    void *observer_state; /* NULL without an observer */
    bounds_rules rules;
    subject about; /* the chunk */
    summary page, all;
    page_tally tally;
    index_audit indexes;
    streak false_headers;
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
    logbook_error(audit->about.book, audit->about.column, error);
}

static void *begin(void *self, const chunk *of) {
    chunk_audit *audit = calloc(1, sizeof *audit);
    if (!audit)
        return NULL;
    audit->chunk = of;
    audit->rules = audit_rules_of(of->leaf);
    audit->page.order = audit->all.order = audit->rules.order;
    audit->about = (subject){
        .book = self,
        .chunk = of,
        .scope = CLAIM_ON_CHUNK,
        .column = of->leaf,
        .rules = &audit->rules,
        .is_total_order = of->leaf->order == ORDER_IEEE_754_TOTAL,
        .where = chunk_entry_place(of),
        .source = "the chunk's statistics",
        .found = &audit->all,
    };
    indexes_start(&audit->indexes, &audit->about, of);
    start_bloom(audit);
    const audit_observer *observer = audit->about.book->observer;
    audit->observer_state = observer ? observer->begin(observer->self, of) : NULL;
    return audit;
}

static value_run run_of(const chunk_audit *audit, const value_block *block, const uint32_t *indices, size_t count) {
    return (value_run){block, (size_t)audit->chunk->leaf->width, indices, count};
}

/* The position of the first value that the filter denies, or the count. */
static size_t first_denied(const bloom_filter *filter, const value_run *run) {
    size_t i = 0;
    while (i < run->count && bloom_may_hold(filter, bloom_hash(run_value(run, i))))
        i++;
    return i;
}

static void see_dictionary(void *state, const page *of, const value_block *entries) {
    chunk_audit *audit = state;
    tally_page(&audit->tally, of);
    audit->dictionary = *entries;
    audit->about.has_dictionary = true;
    audit->dictionary_has_crc = page_is_vouched_for(of);
    value_run run = run_of(audit, entries, NULL, entries->count);
    audit->bloom_holds_dictionary = audit->bloom.bits && first_denied(&audit->bloom, &run) == run.count;
    if (audit->observer_state)
        audit->about.book->observer->dictionary(audit->observer_state, of);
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
        logbook_no_memory(audit->about.book);
}

static void see_values(void *state, const value_block *values) {
    see_run(state, run_of(state, values, NULL, values->count));
}

static void see_indices(void *state, const uint32_t *indices, size_t count) {
    chunk_audit *audit = state;
    see_run(audit, run_of(audit, &audit->dictionary, indices, count));
}

static void report_denial(chunk_audit *audit, const subject *about) {
    creak_error *error = ERROR_AT(place_at(about->where, audit->bloom.offset), BLOOM_FILTER_INVALID,
                                  "The chunk's Bloom filter denies that it holds the value ");
    logbook_error(about->book, about->column, error_with_value(error, about->column, kept_bytes(&audit->denied)));
    audit->bloom_has_fault = true;
    stop_asking_bloom(audit);
}

/* Where no CRC vouches for a page's values, they may be what is wrong. The first claim that they contradict is then
 * the only one reported, as the others may follow from the same damage. A claim that a writer's bug explains casts no
 * doubt. */
static void judge_page(chunk_audit *audit, subject about, const page *of, const page_counts *counts,
                       bool follows_last) {
    bool is_vouched = page_is_vouched_for(of) && (!audit->dictionary.count || audit->dictionary_has_crc);
    const statistics *said = of->header.type == PAGE_DATA ? &of->header.data_page_header.statistics
                                                          : &of->header.data_page_header_v2.statistics;
    bookkeeping_check_page(&about, of, counts);
    creak_error *error = claims_check_statistics(&about, said);
    bool header_agrees = !error || creak_error_writer_bug(error);
    about.is_partial = !header_agrees && !is_vouched;
    logbook_error(about.book, about.column, streak_next(&audit->false_headers, error));
    bool index_agrees = indexes_check_page(&audit->indexes, about, of, counts, follows_last);
    audited_page audited = {of, counts, &audit->page, !header_agrees || !index_agrees, audit->bloom_denies};
    if (audit->observer_state && !about.book->observer->page(audit->observer_state, audited))
        logbook_no_memory(about.book);
    if (about.is_partial || (!index_agrees && !is_vouched)) {
        audit->has_doubted_page = true;
        return;
    }
    if (audit->bloom_denies)
        report_denial(audit, &about);
    summary_merge(&audit->all, &audit->page);
}

static void see_page(void *state, const page *of, const page_counts *counts) {
    chunk_audit *audit = state;
    bool follows_last = of->number == audit->tally.data_pages;
    audit->has_bad_page |= !counts || !follows_last;
    tally_page(&audit->tally, of);
    subject about = audit->about;
    about.where = page_place(audit->chunk, of);
    about.source = "the page header's statistics";
    about.found = &audit->page;
    about.scope = CLAIM_ON_PAGE;
    if (counts) {
        audit->page.entries = of->entries;
        audit->page.slots = counts->slots;
        audit->page.values = counts->values;
        audit->page.rows = counts->rows;
        judge_page(audit, about, of, counts, follows_last);
    } else {
        logbook_error(about.book, about.column, streak_next(&audit->false_headers, NULL));
        indexes_check_page(&audit->indexes, about, of, NULL, follows_last);
    }
    summary_reset(&audit->page);
    audit->bloom_denies = false;
}

/* A part that has a fault is left out, since it may not lie where it is said to. */
static void map_bytes(const chunk_audit *audit, bool whole, int64_t pages_end) {
    const chunk *of = audit->chunk;
    const column_chunk *stored = &of->stored;
    const struct {
        const char *name;
        int64_t start, size;
    } owned[] = {
        {"chunk", of->start, whole ? pages_end - of->start : of->size},
        {"offset index", stored->offset_index_offset, audit->indexes.has_locations ? stored->offset_index_length : 0},
        {"column index", stored->column_index_offset, audit->indexes.summaries.pages ? stored->column_index_length : 0},
        {"Bloom filter", audit->bloom.offset, audit->bloom.size},
    };
    int32_t column = (int32_t)(of->leaf - of->file->metadata->schema.leaves);
    extent parts[COUNT_OF(owned)];
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        parts[i] = (extent){owned[i].start, owned[i].start + owned[i].size, of->row_group, column, owned[i].name};
    bool is_all = (whole || audit->has_bad_page) && !audit->indexes.has_fault && !audit->bloom_has_fault;
    logbook_map(audit->about.book, parts, COUNT_OF(parts), is_all);
}

static void end(void *state, bool whole, int64_t pages_end) {
    chunk_audit *audit = state;
    subject *about = &audit->about;
    const statistics *said = &audit->chunk->stored.meta_data.statistics;
    logbook_error(about->book, about->column, streak_next(&audit->false_headers, NULL));
    about->is_partial = !whole || audit->has_doubted_page;
    /* If the chunk failed with no page to blame, its pages are not those that its metadata describes. */
    bool is_as_described = whole || audit->has_bad_page;
    if (is_as_described)
        logbook_error(about->book, about->column, claims_check_statistics(about, said));
    if (!about->is_partial)
        bookkeeping_check_chunk(about, audit->chunk, &audit->tally, pages_end);
    if (!about->is_partial && said->present)
        logbook_count(about->book, CREAK_COUNT_STATISTICS_CHECKED, 1);
    if (whole && audit->bloom.blocks && about->column->physical != PHYSICAL_BOOLEAN)
        logbook_count(about->book, CREAK_COUNT_BLOOM_FILTERS_CHECKED, 1);
    map_bytes(audit, whole, pages_end);
    indexes_finish(&audit->indexes, about, audit->chunk, whole ? audit->tally.data_pages : CREAK_UNKNOWN,
                   is_as_described);
    stop_asking_bloom(audit);
    summary_clear(&audit->page);
    summary_clear(&audit->all);
    free(audit->denied.items);
    free(audit);
}

chunk_tap chunks_tap(logbook *book) {
    return (chunk_tap){book, begin, see_dictionary, see_values, see_indices, see_page, end};
}
