/* The handle of an audit, which feeds its scan's files to a queue. */
#include "audit/queue.h"

#include <stdlib.h>

struct creak_audit {
    creak_scan *scan; /* its own copy, which has a context */
    size_t next_file; /* that is not in the queue yet */
    bool has_begun, needs_same_schema;
    creak_metadata *reference;
    const char *reference_name;
    creak_error *error;
    file_queue queue;
};

/* Stands in for an audit that could not be allocated. It is only compared with. */
static const max_align_t unallocated;

static bool is_allocated(const creak_audit *audit) {
    return audit && (const void *)audit != &unallocated;
}

creak_audit *creak_audit_open(const creak_scan *scan) {
    creak_audit *audit = calloc(1, sizeof *audit);
    if (!audit)
        return (void *)&unallocated;
    if ((audit->error = scan_check(scan)))
        return audit;
    audit->scan = scan_copy(scan);
    /* The footer in the file is what is being audited, and views spare the read a copy of each string. */
    creak_scan_set_metadata_source(audit->scan, NULL, NULL);
    creak_scan_set(audit->scan, CREAK_SALVAGE, 1);
    creak_scan_set(audit->scan, CREAK_STRINGS, CREAK_STRINGS_VIEW);
    audit->error = scan_check(audit->scan);
    if (!audit->error && audit->scan->files.count == 0)
        audit->error = MISUSE(NO_FILES, "There is no file to audit: none was given, or the folder holds none");
    if (!audit->error && !audit->scan->context)
        audit->error = creak_context_new(1, &audit->scan->context);
    if (!audit->error)
        queue_start(&audit->queue, audit->scan->context);
    return audit;
}

void creak_audit_set_progress(creak_audit *audit, creak_progress *progress, void *self) {
    if (is_allocated(audit)) {
        audit->queue.progress = progress;
        audit->queue.progress_self = self;
    }
}

static bool takes_settings(creak_audit *audit) {
    if (is_allocated(audit) && !audit->error && audit->has_begun)
        audit->error = MISUSE(BAD_ARGUMENT, "A setting of the audit comes after its first file");
    return is_allocated(audit) && !audit->error;
}

void creak_audit_require_same_schema(creak_audit *audit) {
    if (takes_settings(audit))
        audit->needs_same_schema = true;
}

/* A file that does not open says why in its own report. */
static void find_reference(creak_audit *audit) {
    for (int64_t i = 0; !audit->reference && !audit->error && creak_scan_file_name(audit->scan, i); i++) {
        creak_file *file;
        creak_error *error = creak_file_open(audit->scan, i, &file);
        audit->reference = creak_metadata_copy(creak_file_metadata(file));
        audit->reference_name = creak_scan_file_name(audit->scan, i);
        creak_file_free(file);
        if (creak_error_reason(error) == CREAK_REASON_OUT_OF_MEMORY)
            audit->error = error;
        else
            creak_error_free(error);
    }
}

creak_report *creak_audit_next(creak_audit *audit) {
    if (!is_allocated(audit) || audit->error)
        return NULL;
    if (!audit->has_begun && audit->needs_same_schema)
        find_reference(audit);
    audit->has_begun = true;
    const creak_scan *scan = audit->scan;
    while (!audit->error && audit->next_file < scan->files.count && queue_length(&audit->queue) < FILES_AHEAD)
        queue_add(&audit->queue,
                  (file_audit){scan, scan->files.items[audit->next_file++], audit->reference, audit->reference_name});
    if (queue_length(&audit->queue) == 0)
        return NULL;
    file_audit job;
    creak_report *report = queue_take(&audit->queue, &job);
    if (report)
        report->is_audit = true;
    else
        audit->error = error_no_memory(job.file.origin->name);
    return report;
}

creak_error *creak_audit_close(creak_audit *audit) {
    if (!is_allocated(audit))
        return audit ? error_no_memory(NULL) : NULL;
    creak_error *error = audit->error;
    if (audit->queue.context)
        queue_clear(&audit->queue);
    creak_metadata_free(audit->reference);
    creak_scan_free(audit->scan);
    free(audit);
    return error;
}
