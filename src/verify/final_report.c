#include "verify/final_report.h"

#include <stdlib.h>

static bool take_read_errors(finding_collector *collector, creak_report *report) {
    bool kept = true;
    for (size_t i = 0; i < report->errors.count; i++) {
        creak_error *error = report->errors.items[i];
        kept &= findings_push(&collector->errors, (finding){error, error_place(error).leaf, 0});
    }
    report->errors.count = 0;
    return kept;
}

/* The errors in file order, and what is known of them for finding those that follow from others. */
typedef struct cause_search {
    const creak_metadata *metadata;
    finding *all;
    size_t count;
    bool is_capped; /* the read found more than it kept */
    finding *first_remote_failure;
    finding **first_of_column; /* among those that a column has in every row group */
    finding *first_miscount;   /* in the latest row group that has a wrong count of rows */
    int64_t counted_group;     /* the latest whose errors were looked at for that */
    bool has_miscounted_group, has_overlap;
} cause_search;

static int32_t reason_of(const finding *found) {
    return creak_error_reason(found->error);
}

static bool is_miscount(const finding *found) {
    return reason_of(found) == CREAK_REASON_ROW_COUNT_MISMATCH;
}

/* If most of a row group's chunks disagree with its row count, the count is what is wrong. */
static finding *cause_of_miscount(cause_search *search, finding *found) {
    int64_t group = creak_error_row_group(found->error), miscounts = 0;
    if (group != search->counted_group) {
        finding *next = found;
        for (; next < search->all + search->count && creak_error_row_group(next->error) == group; next++)
            miscounts += is_miscount(next);
        bool is_cut_by_cap = next == search->all + search->count && search->is_capped;
        search->counted_group = group;
        search->first_miscount = miscounts > search->metadata->schema.leaf_count / 2 || is_cut_by_cap ? found : NULL;
        search->has_miscounted_group |= search->first_miscount != NULL;
    }
    return search->first_miscount ? search->first_miscount : found;
}

static finding *cause_in_column(cause_search *search, finding *found) {
    if (found->leaf == CREAK_UNKNOWN)
        return found;
    finding **first = &search->first_of_column[found->leaf];
    if (!*first || reason_of(*first) != reason_of(found))
        *first = found;
    return *first;
}

/* A read refuses both chunks of an overlap, and the earlier one's error names the later. */
static bool is_second_of_overlap(const creak_metadata *metadata, const finding *found) {
    int64_t group = creak_error_row_group(found->error);
    if (found->leaf == CREAK_UNKNOWN || found->leaf >= metadata->groups[group].stored.columns.count)
        return false;
    const chunk_entry *entry = &metadata->groups[group].chunks[found->leaf];
    return entry->overlaps && entry->overlaps - 1 < entry - metadata->chunks;
}

/* The first is always kept: a repair of some columns or row groups may not have read the earlier chunk. */
static finding *cause_of_overlap(cause_search *search, finding *found) {
    bool follows = search->has_overlap && is_second_of_overlap(search->metadata, found);
    search->has_overlap = true;
    return follows ? NULL : found;
}

/* Damage at the edge of a chunk is met from both sides: as a fault of its own, and as what puts a page in doubt. */
static bool is_told_again(const cause_search *search, finding *found) {
    int64_t rows = 0, more = 0;
    if (found + 1 == search->all + search->count || !errors_share_cause(found->error, found[1].error))
        return false;
    creak_error_lost_rows(found->error, NULL, &rows);
    creak_error_lost_rows(found[1].error, NULL, &more);
    if (rows > 0 && more == 0) { /* the one that is kept must be the one with the rows */
        finding with_rows = found[0];
        found[0] = found[1];
        found[1] = with_rows;
    }
    return rows > 0 || more > 0;
}

/* The finding under which this one is reported, which may be itself; NULL if it merely follows from another. */
static finding *cause_of(cause_search *search, finding *found) {
    if (is_told_again(search, found))
        return NULL;
    switch (reason_of(found)) {
    case CREAK_REASON_REMOTE_FAILED:
        return search->first_remote_failure = search->first_remote_failure ? search->first_remote_failure : found;
    case CREAK_REASON_CHUNK_OVERLAP: return cause_of_overlap(search, found);
    case CREAK_REASON_ROW_COUNT_MISMATCH: return cause_of_miscount(search, found);
    case CREAK_REASON_TOTAL_ROWS_MISMATCH: return search->has_miscounted_group ? NULL : found;
    case CREAK_REASON_CHUNK_SCHEMA_MISMATCH:
    case CREAK_REASON_ENCRYPTED:
    case CREAK_REASON_KEY_WRONG:
    case CREAK_REASON_EXTERNAL_CHUNK:
    case CREAK_REASON_CODEC_UNSUPPORTED:
    case CREAK_REASON_CODEC_NOT_BUILT:
    case CREAK_REASON_CRC_ABSENT: return cause_in_column(search, found);
    default: return found;
    }
}

/* Frees the errors that follow from others, and leaves NULL in their place. False without memory. */
static bool drop_consequences(finding_collector *collector, bool is_capped) {
    const creak_metadata *metadata = collector->file->metadata;
    cause_search search = {.metadata = metadata,
                           .all = collector->errors.kept.items,
                           .count = collector->errors.kept.count,
                           .is_capped = is_capped,
                           .counted_group = CREAK_UNKNOWN};
    if (search.count == 0)
        return true;
    if (!(search.first_of_column = calloc((size_t)metadata->schema.leaf_count + 1, sizeof(finding *))))
        return false;
    for (finding *found = search.all; found < search.all + search.count; found++) {
        finding *cause = cause_of(&search, found);
        if (cause == found)
            continue;
        if (cause)
            cause->repeats++;
        creak_error_free(found->error);
        found->error = NULL;
    }
    free(search.first_of_column);
    return true;
}

static bool hand_over(finding_list *from, creak_report *report, error_list *to) {
    bool kept = true;
    for (size_t i = 0; i < from->kept.count; i++) {
        finding found = from->kept.items[i];
        if (found.error && found.repeats)
            found.error = error_with_more(found.error, "; likewise in %" PRId64 " more place%s", found.repeats,
                                          found.repeats == 1 ? "" : "s");
        kept &= creak_error_reason(found.error) != CREAK_REASON_OUT_OF_MEMORY;
        kept &= !found.error || report_add(report, to, found.error);
    }
    from->kept.count = 0;
    report->counts[CREAK_COUNT_FINDINGS_DROPPED] += from->dropped;
    return kept;
}

static bool write_warnings(finding_collector *collector, creak_report *report) {
    /* A read warns of what its own options lose, which is nothing against the file. */
    error_list_clear(&report->warnings);
    bool kept = true;
    for (size_t i = 0; i < WARNING_KINDS; i++) {
        kept &= !collector->warnings[i].error || findings_push(&collector->gaps, collector->warnings[i]);
        collector->warnings[i].error = NULL;
    }
    findings_sort(&collector->gaps);
    return hand_over(&collector->gaps, report, &report->warnings) && kept;
}

bool final_report_write(finding_collector *collector, creak_report *report) {
    bool is_capped = report->counts[CREAK_COUNT_FINDINGS_DROPPED] > 0;
    for (size_t i = 0; i < COUNTER_COUNT; i++)
        report->counts[i] += collector->counts[i];
    report->evidence |= collector->evidence;
    if (collector->out_of_memory || !take_read_errors(collector, report))
        return false;
    findings_sort(&collector->errors);
    return drop_consequences(collector, is_capped) && hand_over(&collector->errors, report, &report->errors) &&
           write_warnings(collector, report);
}
