/* The audit of one file: a salvaging read with a tap on its chunks, checks on its batches, and checks on the file as a
 * whole. */
#ifndef CREAK_VERIFY_ONE_FILE_H
#define CREAK_VERIFY_ONE_FILE_H

#include "errors/report.h"
#include "reader/reader.h"
#include "verify/picture.h"

typedef struct file_audit {
    const creak_scan *scan; /* for its settings */
    scan_file file;
    const creak_metadata *reference; /* whose schema the file must agree with; may be NULL */
    const char *reference_name;
    const fingerprint *expected; /* if set, chunks that differ from it are lost; `file` is then no caller's */
    /* Told how far the read has come. If it gives false, the read stops, and the report is of no use. */
    bool (*progress)(void *self, int64_t rows_done, int64_t rows);
    void *self;
    file_sketch *sketch; /* audit_one_file gives it what it sees of the file */
} file_audit;

/* NULL without memory. */
creak_report *audit_one_file(const file_audit *job);

/* The report of a file whose audit got no further than `error`, which it consumes. NULL without memory. */
creak_report *audit_failure(const char *name, int64_t max_findings, creak_error *error);

/* Two parts of an audit, for a repair. Both give NULL without memory. The first audits the chunks that a salvaging
 * scan selects of the job's open file, shows them to `next_tap`, and gives the rows that are lost, which the caller
 * frees. The second audits the magic number and the footer. */
creak_report *audit_selection(const file_audit *job, creak_scan *scan, const chunk_tap *next_tap, row_ranges *lost);
creak_report *audit_footer(const creak_file *file);

#endif
