#include "repair/opening.h"

#include "io/fetch.h"
#include "repair/outcome.h"

/* A change outside the chunks costs no row, and what it touched is written anew. */
static bool add_baseline_findings(creak_report *report, const creak_file *file) {
    return (!file->change || report_add(report, &report->repair.mended, creak_error_copy(file->change))) &&
           (!file->baseline_warning || report_add(report, &report->warnings, creak_error_copy(file->baseline_warning)));
}

static void tell_listing_progress(void *self, int64_t offset, int64_t size) {
    repair_job *job = self;
    job->has_listed_pages = true;
    if (job->progress)
        job->progress(job->progress_self, job->report->file, offset / 2, size);
}

static creak_error *open_or_recover(repair_job *job) {
    creak_report *report = job->report;
    recovery_hints hints = job->scan->hints;
    hints.progress = (page_list_progress){tell_listing_progress, job};
    recovery_findings found;
    creak_error *error = file_open_despite_damage((scan_file){job->scan->files.items[0].origin}, &job->options,
                                                  (footer_supplier){0}, &hints, &job->file, &found);
    if (!error && !(outcome_take(report, &report->errors, &found.losses) &&
                    outcome_take(report, &report->repair.mended, &found.mended) &&
                    outcome_take(report, &report->warnings, &found.notes) && add_baseline_findings(report, job->file)))
        error = error_no_memory(report->file);
    recovery_findings_clear(&found);
    return error;
}

/* A file with an encrypted footer starts with 'PARE', which tells even where its end is lost. */
static bool starts_encrypted(origin *from) {
    input in;
    char magic[MAGIC_SIZE] = {0};
    creak_error *error = input_open(from, &in);
    if (!error) {
        error = fetch_part(&in, PART_ENVELOPE, place_of_file(in.name), 0, magic, (size_t)MIN(in.size, MAGIC_SIZE));
        input_close(&in);
    }
    creak_error_free(error);
    return memcmp(magic, "PARE", MAGIC_SIZE) == 0;
}

static bool is_encrypted(const repair_job *job, const creak_error *error) {
    int32_t reason = creak_error_reason(error),
            kind = error ? 0 : job->file->metadata->stored.encryption_algorithm.kind;
    if (!error)
        return kind == ALGORITHM_AES_GCM_V1 || kind == ALGORITHM_AES_GCM_CTR_V1;
    return reason == CREAK_REASON_ENCRYPTED || reason == CREAK_REASON_KEY_WRONG ||
           reason == CREAK_REASON_AUTHENTICATION_FAILED ||
           (creak_error_is(error, CREAK_READ_INVALID) && starts_encrypted(job->scan->files.items[0].origin));
}

/* The file is opened here, and not by each reader, so that flipped bits are placed by the footer's offsets. */
creak_error *open_source(repair_job *job) {
    creak_error *error = open_or_recover(job);
    if (!is_encrypted(job, error))
        return error;
    creak_error_free(error);
    return ERROR_AT(place_of_file(job->report->file), ENCRYPTED,
                    "The file is encrypted, and a repair would write its values without encryption");
}
