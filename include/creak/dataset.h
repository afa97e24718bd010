/* Data sets: columns that tell where a row came from, and counting rows. CREAK_HIVE and CREAK_UNION are in
 * <creak/scan.h>, and docs/datasets.md has the rules. As with any call on a scan, the first error is kept. */
#ifndef CREAK_DATASET_H
#define CREAK_DATASET_H

#include <creak/report.h>
#include <creak/scan.h>

CREAK_BEGIN_DECLS

/* Unless CREAK_HIVE is CREAK_HIVE_NONE, a file whose name starts with `folder` takes its keys from the folders below
 * that, whatever its source was. */
CREAK_API void creak_scan_set_hive_base(creak_scan *scan, const char *folder);
/* States the type of a partition key, in any case: STRING, BINARY, BOOLEAN, INT8 to INT64, UINT8 to UINT64, FLOAT,
 * DOUBLE, DATE or TIMESTAMP. Building a reader fails with `unknown-column` if there is no such key, and with
 * `wrong-type` if a folder's value or the files' own column is of another type. */
CREAK_API void creak_scan_set_hive_type(creak_scan *scan, const char *key, const char *type);

/* These add a column with the name of each row's file, or with its row number in that file, from 0. The column comes
 * last, unless creak_scan_select puts it elsewhere. A filter may name them. A name that another column has is
 * `bad-argument` when a reader is built. */
CREAK_API void creak_scan_set_file_column(creak_scan *scan, const char *name);
CREAK_API void creak_scan_set_row_column(creak_scan *scan, const char *name);

/* Counts the rows that a read of the scan would deliver, and gives the number as the report's rows. It reads only the
 * footers, and the columns of a filter. The count is complete if the report has no error. NULL if out of memory. */
CREAK_API CREAK_MUST_USE creak_report *creak_scan_count(const creak_scan *scan);

CREAK_END_DECLS

#endif
