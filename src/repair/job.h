/* What the parts of one repair share.
 *
 * A repair takes a few row groups at a time, which bounds its memory:
 *
 *   examine   an audit tells which rows are whole, and the bounds and counts of each page
 *   flips     bits that a CRC locates are flipped back as the file is read, and the audit runs again
 *   copy      pages that keep all their rows are copied, and those that keep some are encoded again (recode)
 *
 * A worker copies those row groups while the next ones are examined.
 */
#ifndef CREAK_REPAIR_JOB_H
#define CREAK_REPAIR_JOB_H

#include "errors/report.h"
#include "reader/background.h"
#include "reader/scan.h"
#include "repair/write/file_writer.h"

#include <creak/repair.h>

typedef struct flip {
    creak_error *mismatch; /* which names the page */
    int64_t offset;
    uint8_t mask; /* 0 once the flip has proved wrong */
} flip;

typedef LIST(flip) flip_list;

typedef struct repair_job {
    const creak_scan *scan;
    options options;          /* the scan's, with every CRC checked */
    creak_progress *progress; /* may be NULL */
    void *progress_self;
    int64_t rows_done;
    bool has_listed_pages; /* the pages of a file without a footer, which is then the first half of the work */

    creak_file *file;
    flip_list flips;         /* by offset; changes only while nothing reads the file */
    int32_t *kept_as;        /* for each leaf, its number in the output, or CREAK_UNKNOWN */
    background_task copying; /* of the row groups that were examined last; it alone uses the writer meanwhile */
    file_writer writer;
    creak_report *report;
} repair_job;

static inline const schema *job_schema(const repair_job *job) {
    return &job->file->metadata->schema;
}

static inline creak_error *job_no_memory(const repair_job *job) {
    return error_no_memory(job->report->file);
}

/* Progress never goes back, though rows may be examined twice. */
static inline void job_tell_progress(repair_job *job, int64_t rows_done) {
    job->rows_done = MAX(job->rows_done, rows_done);
    int64_t rows = job->file->metadata->rows,
            done = job->has_listed_pages ? rows - (rows - job->rows_done) / 2 : job->rows_done;
    if (job->progress)
        job->progress(job->progress_self, job->report->file, done, rows);
}

#endif
