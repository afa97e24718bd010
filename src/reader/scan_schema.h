/* A scan's own schema: the columns of its first file or of all, and those that come from where a row lies. */
#ifndef CREAK_READER_SCAN_SCHEMA_H
#define CREAK_READER_SCAN_SCHEMA_H

#include "reader/dataset/partitions.h"
#include "reader/dataset/union.h"
#include "reader/scan.h"

/* A bit for each added column. Those past the 63rd share the last. */
typedef uint64_t added_set;

#define ALL_ADDED UINT64_MAX

typedef struct scan_schema {
    const creak_scan *scan;
    schema_union all;
    creak_metadata *first_metadata;
    const char **sources;    /* the folders that were listed, sorted */
    thrift_list *key_values; /* under CREAK_KEY_VALUE_METADATA, for each file; its bytes are NULL until it is opened */
    partition_keys keys;
    LIST(added_column) added; /* the keys, and then the file and row columns */
    added_set filtered;       /* by whose values in the files' names the files were chosen */
    added_set stored;         /* the keys that the files store, whose values their names therefore do not give */
} scan_schema;

typedef LIST(size_t) file_indices;

/* The steps, in order. The first finds the added columns. `out` is to be cleared after a failure too. */
creak_error *scan_schema_start(const creak_scan *scan, scan_schema *out);
/* Adds to `out` the files for whose names the filter may be true, whatever the `unknown` columns hold. */
creak_error *scan_schema_choose_files(scan_schema *columns, added_set unknown, file_indices *out);
/* For the first file that opens, and under CREAK_UNION for the others. `index` is its place in the scan. */
creak_error *scan_schema_add_file(scan_schema *columns, size_t index, const creak_file *file);
/* In its place where no file was chosen: opens the first that is not damaged. */
creak_error *scan_schema_add_any_file(scan_schema *columns);
creak_error *scan_schema_finish(scan_schema *columns);
void scan_schema_clear(scan_schema *columns);

/* Keeps the key-value metadata of the file, if the options ask for it. False without memory. */
bool scan_schema_keep_key_values(scan_schema *columns, size_t index, const creak_file *file);

bool scan_schema_is_row_column(const scan_schema *columns, size_t added);
/* Adds to `out`, which is empty, the value that the name of a file gives an added column, in the type
 * of `field`. That of the row column is absent. */
partition_presence scan_schema_value(const scan_schema *columns, size_t added, const char *file,
                                     const creak_field *field, text *out);

/* Consumes an error, which may be NULL. An `unknown-column` gains the option that may bring the column. */
creak_error *scan_schema_explain(const scan_schema *columns, creak_error *error);

/* The first column of that name, or NULL. */
const creak_field *column_named(const schema *columns, creak_bytes name);

#endif
