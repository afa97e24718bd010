/* What a scan holds. */
#ifndef CREAK_READER_SCAN_H
#define CREAK_READER_SCAN_H

#include "damage/open.h"
#include "io/listing.h"
#include "reader/filter/filter.h"

#include <creak/dataset.h>

typedef struct key_type {
    char *key;
    int32_t type;
} key_type;

struct creak_scan {
    bool is_unallocated; /* the stand-in for a scan that there was no memory for */
    creak_error *error;
    creak_context *context; /* may be NULL */
    options options;
    LIST(scan_file) files;
    listing listing;
    name_list columns, excluded;
    bool selects_nothing;                       /* where rows are only counted */
    char *hive_base, *file_column, *row_column; /* each may be NULL */
    LIST(key_type) key_types;
    LIST(int64_t) row_groups; /* ascending, without repeats */
    bool has_split;
    int64_t split_start, split_end;
    creak_filter *filter; /* may be NULL */
    footer_supplier supplier;
    recovery_hints hints;
};

/* Whether the scan may be changed: it is not NULL, and has not failed. */
static inline bool scan_is_usable(const creak_scan *scan) {
    return scan && !scan->is_unallocated && !scan->error;
}

static inline bool scan_reads_all_columns(const creak_scan *scan) {
    return scan->columns.count == 0 && !scan->selects_nothing;
}

/* A copy of the scan's error, or `bad-argument` for a NULL scan, or NULL. */
creak_error *scan_check(const creak_scan *scan);

/* As creak_output_check_scan, but lets `path` be the scan's baseline, which a new one may replace. */
creak_error *scan_check_output(const creak_scan *scan, const char *path);

/* Opens the baseline at `path`, or an empty one for NULL, and finds its root from the scan's files. */
creak_error *scan_open_baseline(creak_scan *scan, const char *path, struct baseline **out);

/* Both are never NULL: without memory they give a failed scan. The second has the context, options and metadata source
 * of `scan`, and all of `file`: no selection, filter or added column, and values as they are stored. */
creak_scan *scan_copy(const creak_scan *scan);
creak_scan *scan_of_file(const creak_scan *scan, creak_file *file);

#endif
