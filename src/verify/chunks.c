#include "verify/chunks.h"

#include "verify/indexes.h"

#include <stdlib.h>

typedef struct chunk_audit {
    const trial_record *trial;
    finding_collector *collector;
    void *next_state; /* of the collector's next tap, if it has one */
    page_tally tally;
    index_audit indexes;
} chunk_audit;

static void *begin(void *self, const trial_record *trial) {
    finding_collector *collector = self;
    chunk_audit *audit = malloc(sizeof *audit);
    if (audit)
        *audit = (chunk_audit){
            trial, collector, collector->next_tap ? collector->next_tap->begin(collector->next_tap->self, trial) : NULL,
            .indexes = indexes_start(trial)};
    return audit;
}

static void see_dictionary(void *state, const page *decoded) {
    chunk_audit *audit = state;
    tally_page(&audit->tally, decoded);
    collect_page(audit->collector, (page_extent){decoded->offset, page_end(decoded), decoded->number});
    if (audit->next_state)
        audit->collector->next_tap->dictionary(audit->next_state, decoded);
}

static bool see_page(void *state, const checked_part *checked, const page *decoded, const page_counts *counts) {
    chunk_audit *audit = state;
    tally_page(&audit->tally, decoded);
    collect_page(audit->collector, (page_extent){decoded->offset, page_end(decoded), decoded->number});
    if (counts)
        bookkeeping_check_page(checked, decoded, counts);
    indexes_check_page(&audit->indexes, *checked, decoded, counts);
    return !audit->next_state || audit->collector->next_tap->page(audit->next_state, checked, decoded, counts);
}

/* A part that has a fault is left out, since it may not lie where it is said to. */
static void map_bytes(const chunk_audit *audit) {
    const trial_record *trial = audit->trial;
    const chunk *audited = trial->whole.chunk;
    const column_chunk *stored = &audited->stored;
    const struct {
        const char *name;
        int64_t start, size;
    } owned[] = {
        {"chunk", audited->start, trial->is_complete ? trial->pages_end - audited->start : audited->size},
        {"offset index", stored->offset_index_offset, trial->lacks_locations ? 0 : stored->offset_index_length},
        {"column index", stored->column_index_offset, trial->summaries.pages ? stored->column_index_length : 0},
        {"Bloom filter", trial->bloom.offset, trial->bloom.size},
    };
    int32_t column = (int32_t)(audited->leaf - audited->file->metadata->schema.leaves);
    extent parts[COUNT_OF(owned)];
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        parts[i] = (extent){owned[i].start, owned[i].start + owned[i].size, audited->row_group, column, owned[i].name};
    bool is_all = (trial->is_complete || trial->has_bad_page) && !trial->lacks_locations && !trial->lacks_summaries &&
                  !trial->lacks_bloom;
    collect_extents(audit->collector, parts, COUNT_OF(parts), is_all);
}

static void end(void *state) {
    chunk_audit *audit = state;
    const trial_record *trial = audit->trial;
    const checked_part *whole = &trial->whole;
    if (!whole->is_partial)
        bookkeeping_check_chunk(whole, &audit->tally, trial->pages_end);
    if (!whole->is_partial && whole->chunk->stored.meta_data.statistics.present)
        collect_count(audit->collector, CREAK_COUNT_STATISTICS_CHECKED, 1);
    if (trial->is_complete && trial->bloom.blocks && whole->column->physical != PHYSICAL_BOOLEAN)
        collect_count(audit->collector, CREAK_COUNT_BLOOM_FILTERS_CHECKED, 1);
    map_bytes(audit);
    indexes_finish(&audit->indexes);
    if (audit->next_state)
        audit->collector->next_tap->end(audit->next_state);
    free(audit);
}

static void note_false_claim(void *self, const leaf *column, creak_error *error) {
    collect_error(self, column, error);
}

static void note_oddity(void *self, claim_oddity kind, const leaf *column, creak_error *warning) {
    collect_warning(self, (warning_kind)kind, column, warning);
}

chunk_tap chunks_tap(finding_collector *collector) {
    return (chunk_tap){collector, begin, see_dictionary, see_page, end, note_false_claim, note_oddity};
}
