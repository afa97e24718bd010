/* The one reader, behind rows, batches, Arrow streams and audits. */
#ifndef CREAK_READER_READER_H
#define CREAK_READER_READER_H

#include "errors/report.h"
#include "reader/arrays/array.h"
#include "reader/decode/plan.h"
#include "reader/scan.h"

typedef struct reader reader;

typedef struct batch {
    array columns;     /* a struct without nulls, laid out as reader_schema says, and never empty */
    const char *file;  /* borrowed from the reader until it is closed */
    size_t file_index; /* in the scan */
    int64_t row_group;
    int64_t first_row; /* counted from the file's first; the rest follow it without a gap unless there is a filter */
} batch;

/* Checks the scan, which may be NULL or failed, and opens its first file; under salvage, the first that opens; under
 * CREAK_UNION, each in turn. `tap`
 * is NULL except in an audit, which also sets CREAK_SALVAGE, and must outlive the reader. */
creak_error *reader_open(const creak_scan *scan, const chunk_tap *tap, reader **out);
/* Waits for work that is under way. Accepts NULL. */
void reader_close(reader *read);

/* The root of the output columns. The options that change types have had their effect on it. */
const creak_field *reader_schema(const reader *read);
/* The root of the scan's schema, from which those are selected; and the first file's name and footer. */
const creak_field *reader_file_schema(const reader *read);
const char *reader_file_name(const reader *read);
const creak_metadata *reader_first_metadata(const reader *read);
const struct scan_schema *reader_scan_schema(const reader *read);
const options *reader_options(const reader *read);

/* Fills `out`, whose columns the caller frees with array_clear at any time. False at the end and after a failure. */
bool reader_next(reader *read, batch *out);
/* The warnings so far, and NULL past the last. */
const creak_error *reader_warning(const reader *read, int64_t index);
/* The error that stopped the read, or NULL. */
const creak_error *reader_failure(const reader *read);
/* The first error of all: under salvage that may be a loss, after which the read went on. */
const creak_error *reader_error(const reader *read);

/* Stops the read for a fault that the caller meets in the latest batch, and consumes it. Under salvage that is never
 * damage, since every row that is delivered has been checked. */
void reader_stop(reader *read, creak_error *error);

/* Those of the latest file, once the read is over. The caller frees them. */
row_ranges reader_take_lost_rows(reader *read);

/* NULL without memory. */
creak_report *reader_report(const reader *read);

#endif
