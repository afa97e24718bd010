/* A scan's own schema: the columns of its first file or of all, and those that come from where a row lies. */
#ifndef CREAK_READER_SCAN_SCHEMA_H
#define CREAK_READER_SCAN_SCHEMA_H

#include "reader/dataset/partitions.h"
#include "reader/dataset/union.h"
#include "reader/scan.h"

typedef struct scan_schema {
    const creak_scan *scan;
    schema_union all;
    creak_metadata *first_metadata;
    partition_keys keys;      /* of the files' names; they are columns only under CREAK_HIVE */
    LIST(added_column) added; /* the partition keys, and then the file and row columns */
    size_t key_columns;       /* how many of them are keys */
    bool chose_files_wrongly; /* by a key that turned out to have another type */
} scan_schema;

typedef LIST(size_t) file_indices;

/* The steps, in order. The first finds the added columns. `out` is to be cleared after a failure too. */
creak_error *scan_schema_start(const creak_scan *scan, scan_schema *out);
/* Adds to `out` the files for whose names the filter may be true, or without `may_drop` all. */
creak_error *scan_schema_choose_files(scan_schema *columns, bool may_drop, file_indices *out);
/* For the first file that opens, and under CREAK_UNION for the others. `index` is its place in the scan. */
creak_error *scan_schema_add_file(scan_schema *columns, size_t index, const creak_file *file);
/* In its place where no file was chosen: opens the first that is not damaged. */
creak_error *scan_schema_add_any_file(scan_schema *columns);
creak_error *scan_schema_finish(scan_schema *columns);
void scan_schema_clear(scan_schema *columns);

bool scan_schema_is_row_column(const scan_schema *columns, size_t added);
/* Adds to `out`, which is empty, the value that an added column has throughout a file. That of the row column is
 * absent. */
partition_presence scan_schema_value(const scan_schema *columns, size_t added, const char *file, text *out);

/* A warning if a partition key is no column, or NULL. */
creak_error *scan_schema_warning(const scan_schema *columns);
/* Consumes an error, which may be NULL. An `unknown-column` gains the option that may bring the column. */
creak_error *scan_schema_explain(const scan_schema *columns, creak_error *error);

#endif
