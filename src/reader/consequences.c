#include "reader/consequences.h"

#include <stdlib.h>

/* Where a file ends inside a row group, every later column is missing too. Likewise, the end of a chunk that has moved
 * is not where the footer says either. */
bool error_follows_from(const creak_error *latest, const creak_error *error, row_range rows) {
    int64_t first, count;
    if (!creak_error_lost_rows(latest, &first, &count))
        return false;
    int32_t cause = creak_error_reason(latest), reason = creak_error_reason(error);
    place here = error_place(error), there = error_place(latest);
    bool is_cut = cause == CREAK_REASON_FILE_TRUNCATED && reason == cause;
    bool has_moved = cause == CREAK_REASON_OFFSETS_SHIFTED && reason == CREAK_REASON_PAGE_HEADER_INVALID && count > 0 &&
                     here.row_group == there.row_group && here.leaf == there.leaf;
    return (is_cut || has_moved) && first <= rows.start && rows.end <= first + count;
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

bool drop_consequences(const creak_metadata *metadata, finding *all, size_t count, bool is_capped) {
    cause_search search = {metadata, all, count, is_capped, .counted_group = CREAK_UNKNOWN};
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
