/* The unit of a column of INT96, or of nanoseconds on twelve bytes. 64 bits hold either every digit or every year, and
 * a reader must have its schema before its first row. So the column is in microseconds unless a value that the read
 * will meet has finer digits, which a trial read of that column alone finds out. Files by Spark need no trial. */
#ifndef CREAK_READER_TIMESTAMP_UNITS_H
#define CREAK_READER_TIMESTAMP_UNITS_H

#include "reader/file_queue.h"

typedef LIST(retyped_leaf) retyped_leaves;

/* Adds to `out` the leaves of `wanted` that are not to be read in microseconds. The head of `files` is open, unless
 * there is none. The read drops `rows_dropped` rows before its limit counts. What the trial costs is added to `report`.
 */
creak_error *find_timestamp_units(const projection *wanted, file_queue *files, int64_t rows_dropped,
                                  creak_report *report, retyped_leaves *out);

#endif
