/* The walk through one file's items. */
#ifndef CREAK_INSPECT_FILE_WALK_H
#define CREAK_INSPECT_FILE_WALK_H

#include "damage/recover/partial_footer.h"
#include "file/file.h"
#include "inspect/describe.h"
#include "reader/scan.h"

/* What can be shown of a file that neither opens nor can be recovered: its size, and the start of its footer. */
typedef struct unopened_file {
    creak_file *bare;    /* has no metadata */
    int64_t footer_size; /* as the trailer gives it, or 0 */
    partial_footer footer;
} unopened_file;

typedef struct file_walk file_walk;
/* Gives an item's kind, or 0 if it has only moved on. */
typedef int32_t walk_step(file_walk *walk, facts *out);

struct file_walk {
    const creak_scan *scan;
    int64_t file_index;
    bool pages;
    walk_step *step;
    const creak_field *field; /* of the latest item */
    creak_error *error;       /* likewise */
    creak_error *waiting[2];  /* the faults that come next */

    creak_file *file;        /* NULL if it neither opened nor was recovered */
    creak_error *open_error; /* then why not */
    unopened_file unopened;  /* and what is left to show */
    recovery_findings found; /* of a file that was recovered */
    size_t findings_done;
    creak_error *proposal_error; /* why the pages suggest no schema */
    budget memory;
    scanner loose_pages; /* those in no chunk */
    thrift_list properties;
    bool *wanted; /* for each leaf */
    size_t groups_done;
    int64_t row_group;
    int32_t next_leaf;
    chunk chunk;
    walker walker;
    page_indexes indexes;
};

void file_walk_start(file_walk *walk, const creak_scan *scan, int64_t file_index, bool pages);
/* Gives the next item's kind, and adds its facts to `out`. The last is CREAK_ITEM_END. */
int32_t file_walk_next(file_walk *walk, facts *out);
/* Accepts a zeroed one, and leaves one. */
void file_walk_clear(file_walk *walk);

#endif
