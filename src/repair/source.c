#include "repair/source.h"

#include "page/realign.h"
#include "repair/outcome.h"

creak_error *protect_sources(repair_job *job) {
    const creak_file *schema_file = job->scan->hints.schema_file;
    creak_error *error = creak_output_protect(job->writer.output, job->report->file);
    return error || !schema_file ? error : creak_output_protect(job->writer.output, creak_file_name(schema_file));
}

/* A change outside the chunks costs no row, and what it touched is written anew. */
static bool add_baseline_findings(creak_report *report, const creak_file *file) {
    return (!file->change || report_add(report, &report->repair.mended, creak_error_copy(file->change))) &&
           (!file->baseline_warning || report_add(report, &report->warnings, creak_error_copy(file->baseline_warning)));
}

static creak_error *open_or_recover(repair_job *job) {
    creak_report *report = job->report;
    recovery_findings found;
    creak_error *error = recover_open(job->scan->files.items[0].origin, &job->options, (footer_supplier){0},
                                      &job->scan->hints, &job->file, &found);
    if (!error && !(outcome_take(report, &report->errors, &found.losses) &&
                    outcome_take(report, &report->repair.mended, &found.mended) &&
                    outcome_take(report, &report->warnings, &found.notes) && add_baseline_findings(report, job->file)))
        error = error_no_memory(report->file);
    recovery_findings_clear(&found);
    return error;
}

/* Whatever keys the scan has, they are not used. */
creak_error *open_source(repair_job *job) {
    creak_error *error = open_or_recover(job);
    if (error ? creak_error_reason(error) != CREAK_REASON_ENCRYPTED
              : !HAS(&job->file->metadata->stored, FOOTER_ENCRYPTION_ALGORITHM))
        return error;
    creak_error_free(error);
    return ERROR_AT(place_of_file(job->report->file), ENCRYPTED,
                    "The file is encrypted, and a repair would write its values without encryption");
}
