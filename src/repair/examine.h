/* Audits consecutive row groups, and keeps what is needed to write them again. */
#ifndef CREAK_REPAIR_EXAMINE_H
#define CREAK_REPAIR_EXAMINE_H

#include "base/ranges.h"
#include "file/page/walker.h"
#include "repair/job.h"
#include "repair/write/page_facts.h"

/* A data page that decodes, and whose rows have a known place. */
typedef struct examined_page {
    int64_t offset, number;
    row_range rows; /* of its row group that it holds any part of */
    page_facts facts;
    bool is_indexed, is_version_2;
    bool is_portable;     /* common readers accept its encodings */
    bool is_contradicted; /* by a claim that blames its values, whether or not that costs its rows */
} examined_page;

typedef struct examined_chunk {
    chunk chunk;                      /* holds a use of its file, which is NULL if the chunk was not read */
    const struct trial_record *trial; /* while that lasts */
    bool has_dictionary;
    int64_t dictionary_offset;
    bool has_false_bloom_filter;
    LIST(examined_page) pages;
} examined_chunk;

typedef struct found_group {
    int64_t number, first_row, rows;
    row_ranges lost;        /* counted from its first */
    examined_chunk *chunks; /* one for each leaf */
    bool has_false_order;
} found_group;

/* Set the first three members, and zero the rest. */
typedef struct examination {
    repair_job *job;
    int64_t first_group, group_count;
    found_group *groups;
    creak_report *report; /* the audit's, with every finding */
    row_ranges lost;      /* of the file, as the audit's ledger has them */
} examination;

/* Forgets what an earlier call found. Fails with what no row survives: a lack of memory, a file that changed, a server
 * that is gone, encryption, or a selected column that cannot be read at all. */
creak_error *examine(examination *exam);
void examination_clear(examination *exam);

/* The row group and the chunk that an error names, or NULL. */
found_group *examined_group(const examination *exam, const creak_error *error);
examined_chunk *examined_chunk_of(const examination *exam, const creak_error *error);

/* Starts a walk that is past the chunk's dictionary page, if it has one; `*first` is then that page. The walker is
 * to be cleared after a failure too. */
creak_error *examined_chunk_walk(const examined_chunk *found, buffer_pool *pool, walker *walk, page *first);
/* Reads the header of a page again. */
creak_error *found_page_read(const examined_page *found, walker *walk, page *out);

#endif
