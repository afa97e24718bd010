/* What the audit of one file has found so far. Any thread may add to it, and the order in which they do has no effect
 * on the report. */
#ifndef CREAK_VERIFY_COLLECTOR_H
#define CREAK_VERIFY_COLLECTOR_H

#include "errors/report.h"
#include "reader/consequences.h"
#include "reader/decode/plan.h"
#include "reader/judge/claims.h"

#include <pthread.h>

/* A writer that does one of these does it everywhere, so a report gives the first of each kind, and a count. */
typedef enum warning_kind {
    WARN_ZERO_PADDING = CLAIM_ODDITIES, /* which come first */
    WARN_LEFTOVER_BYTES,
    WARN_WIDE_DELTAS,
    WARN_REPEATED_NULL_LIST,
    WARN_SPLIT_ROW,
    WARN_NULLS_IN_LIST,
    WARN_HISTOGRAM,
    WARN_STRING_BYTES,
    WARN_PRECISION,
    WARN_SHORT_CHUNK,
    WARN_UNCOMPRESSED_SIZE,
    WARN_DATA_OFFSET,
    WARN_ENCODINGS,
    WARN_PAGE_COUNTS,
    WARN_GROUP_SIZE,
    WARN_GROUP_COMPRESSED_SIZE,
    WARN_GROUP_OFFSET,
    WARN_GROUP_ORDINAL,
    WARN_OPTIONAL_KEY,
    WARN_LEGACY_TYPE,
    WARN_UNSORTED_KEYS,
    WARN_WRAPPED_LENGTH,
    WARN_FOOTER_SPARE,
    WARN_SIGNATURE,
    WARNING_KINDS,
} warning_kind;

/* The first in file order, up to the cap, are always among those that are kept. */
typedef struct finding_list {
    LIST(finding) kept;
    int64_t dropped;
} finding_list;

/* Bytes that a chunk owns. */
typedef struct extent {
    int64_t start, end;
    int64_t group;
    int32_t leaf;
    const char *name; /* as it reads after "the" */
} extent;

typedef LIST(extent) extent_list;

/* Where a page lies, for the picture of the file. */
typedef struct page_extent {
    int64_t start, end, number;
} page_extent;

typedef LIST(page_extent) page_extents;
enum { MOST_PAGES_NOTED = 1 << 16 };

typedef struct group_sums {
    int64_t chunks; /* that were read whole */
    uint64_t uncompressed_size;
} group_sums;

typedef struct finding_collector {
    const creak_file *file;
    int64_t max_findings;
    const chunk_tap *next_tap; /* a repair's, which is shown the pages too; or NULL */
    pthread_mutex_t lock;
    finding_list errors, gaps;
    finding warnings[WARNING_KINDS];
    int64_t counts[COUNTER_COUNT];
    extent_list extents;
    page_extents pages;
    int64_t chunks_mapped; /* all of whose bytes are in `extents` */
    group_sums *groups;
    uint32_t evidence; /* of the errors, also of those past the cap */
    bool out_of_memory;
} finding_collector;

/* False without memory, and then there is nothing to clear. */
bool collector_start(finding_collector *collector, const creak_file *file, int64_t max_findings);
void collector_clear(finding_collector *collector);

/* Each consumes `error`, which may be NULL in the first. `column` is the leaf that it names, or NULL. */
void collect_error(finding_collector *collector, const leaf *column, creak_error *error);
void collect_warning(finding_collector *collector, warning_kind kind, const leaf *column, creak_error *error);
void collect_gap(finding_collector *collector, creak_error *error);

void collect_count(finding_collector *collector, int32_t counter, int64_t more);
void collector_no_memory(finding_collector *collector);

/* Adds what a chunk owns. `is_all` if it owns nothing else. */
void collect_extents(finding_collector *collector, const extent *parts, size_t count, bool is_all);
void collect_page(finding_collector *collector, page_extent part);
/* For a chunk that was read whole. */
void collect_group_size(finding_collector *collector, const chunk *audited);

/* These two are for when no other thread adds any more. The first consumes the error, and is false without memory. */
bool findings_push(finding_list *list, finding found);
void findings_sort(finding_list *list);

#endif
