/* The row groups of one subfile that has no sound footer, and an account of what is left out. */
#ifndef CREAK_DAMAGE_RECOVER_REBUILD_H
#define CREAK_DAMAGE_RECOVER_REBUILD_H

#include "damage/recover/footer.h"
#include "damage/recover/trial.h"
#include "errors/report.h"

typedef struct rebuild_job {
    const input *in;
    const options *limits;
    const schema_candidate *candidate;
    page_list_progress progress;
    footer_builder *footer;
    error_list *losses;
    int64_t pages, groups; /* that were placed */
    bool has_damaged_page;
} rebuild_job;

/* Adds to the job's footer, losses and counts. Fails with CREAK_IO or a limit; or with `schema-does-not-fit`, and then
 * it has added nothing. */
creak_error *rebuild_subfile(rebuild_job *job, const subfile *file);

/* Consumes `finding`. Gives NULL, or `out-of-memory`. */
creak_error *findings_add(error_list *findings, creak_error *finding, const char *file);

#endif
