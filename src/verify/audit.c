/* The handle of an audit, which feeds its scan's files to a queue. */
#include "file/baseline/fingerprint.h"
#include "verify/inventory.h"
#include "verify/queue.h"

#include <creak/baseline.h>
#include <stdlib.h>

struct creak_audit {
    creak_scan *scan; /* its own copy, which has a context */
    size_t next_file; /* that is not in the queue yet */
    bool has_begun, needs_same_schema;
    creak_metadata *reference;
    const char *reference_name;
    creak_error *error;
    inventory known;
    size_t next_gone;
    audit_queue queue;
};

/* Stands in for an audit that could not be allocated. It is only compared with. */
static const max_align_t unallocated;

static bool is_allocated(const creak_audit *audit) {
    return audit && (const void *)audit != &unallocated;
}

static creak_error *no_files(void) {
    return MISUSE(NO_FILES, "There is no file to audit: none was given, or the folder has none");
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
    if (audit->error)
        return audit;
    /* An audit compares while it reads, where a read has to compare first. */
    audit->known.stored = audit->scan->options.baseline;
    audit->scan->options.baseline = NULL;
    if (audit->scan->files.count == 0 && !listing_has_sources(&audit->scan->listing))
        audit->error = no_files();
    if (!audit->error && !audit->scan->context)
        audit->error = creak_context_new(1, &audit->scan->context);
    if (!audit->error)
        audit_queue_start(&audit->queue, audit->scan->context);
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

void creak_audit_save_baseline(creak_audit *audit, const char *path) {
    if (takes_settings(audit))
        audit->error = inventory_save_to(&audit->known, audit->scan, path);
}

void creak_audit_forget(creak_audit *audit, const char *pattern) {
    if (takes_settings(audit) && !(pattern && names_add(&audit->known.forgotten, pattern)))
        audit->error = pattern ? error_no_memory(NULL) : MISUSE(BAD_ARGUMENT, "The pattern is NULL");
}

void creak_audit_forget_others(creak_audit *audit) {
    if (takes_settings(audit))
        audit->known.forgets_others = true;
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

/* Whether the audit can go on. */
static bool begin(creak_audit *audit) {
    if (!is_allocated(audit) || audit->error)
        return false;
    if (!audit->has_begun)
        audit->error = inventory_start(&audit->known, audit->scan);
    audit->has_begun = true;
    return !audit->error;
}

static bool has_more_files(const creak_audit *audit) {
    return !audit->error && audit->next_file < audit->scan->files.count;
}

/* Takes over `entry`. */
static void enqueue_next(creak_audit *audit, char *entry, bool is_only_file) {
    if (audit->needs_same_schema)
        find_reference(audit);
    audit->needs_same_schema = false;
    file_audit job = {audit->scan, audit->scan->files.items[audit->next_file++], audit->reference,
                      audit->reference_name};
    audit_queue_add(&audit->queue, job, entry, is_only_file);
}

static creak_report *hand_over(creak_audit *audit, creak_report *report, const char *name) {
    if (report && !audit->error)
        return report;
    creak_report_free(report);
    error_keep_first(&audit->error, error_no_memory(name));
    return NULL;
}

static creak_report *next_missing(creak_audit *audit) {
    const inventory *known = &audit->known;
    while (audit->next_gone < known->gone.count && !inventory_misses(known, audit->next_gone))
        audit->next_gone++;
    if (audit->next_gone == known->gone.count)
        return NULL;
    const char *name = known->gone.items[audit->next_gone++].path;
    return hand_over(audit, report_missing_file(name, listing_table_holds(&audit->scan->listing, name)), name);
}

/* A file was audited as new, and turns out to have moved. */
static void follow_move(creak_audit *audit, creak_report *report, former_entry former) {
    if (!former.is_intact) {
        audit_queue_repeat(&audit->queue, former.entry);
    } else if (report) {
        report->counts[CREAK_COUNT_FILES_NEW_TO_BASELINE] = 0;
        report->counts[CREAK_COUNT_FILES_MATCHING_BASELINE] = report->counts[CREAK_COUNT_FILES_MOVED] = 1;
    }
}

creak_report *creak_audit_next(creak_audit *audit) {
    if (!begin(audit))
        return NULL;
    for (char *entry; has_more_files(audit) && audit_queue_length(&audit->queue) < FILES_AHEAD;)
        if (!(audit->error =
                  inventory_entry(&audit->known, audit->scan->files.items[audit->next_file].origin->name, &entry)))
            enqueue_next(audit, entry, audit->scan->files.count == 1);
    if (audit->error)
        return NULL;
    if (audit_queue_length(&audit->queue) == 0)
        return next_missing(audit);
    const queued_audit *first = audit_queue_first(&audit->queue);
    const char *name = first->job.file.origin->name;
    former_entry former;
    audit->error = inventory_update(&audit->known, name, first->new_entry, &former);
    if (former.entry && !audit->error)
        follow_move(audit, first->report, former);
    free(former.entry);
    return hand_over(audit, audit_queue_take(&audit->queue), name);
}

/* Whether there is a next file, and it has not been handed to the queue. */
static bool takes_entry(creak_audit *audit, const char *entry, const void *result) {
    if (begin(audit) && (!entry || !result || audit_queue_length(&audit->queue)))
        audit->error = MISUSE(BAD_ARGUMENT, "An entry is NULL, or comes after creak_audit_next");
    return is_allocated(audit) && has_more_files(audit);
}

char *creak_audit_skip(creak_audit *audit, const char *new_entry) {
    if (!takes_entry(audit, new_entry, audit))
        return NULL;
    const char *name = audit->scan->files.items[audit->next_file++].origin->name;
    fingerprint parsed = {0};
    audit->error = *new_entry ? fingerprint_parse(new_entry, name, &parsed) : NULL;
    fingerprint_clear(&parsed);
    former_entry former = {0};
    if (!audit->error)
        audit->error = inventory_update(&audit->known, name, new_entry, &former);
    char *entry = former.entry;
    if (!audit->error && !entry)
        audit->error = inventory_entry(&audit->known, name, &entry);
    if (!audit->error && (entry || (entry = strdup(""))))
        return entry;
    free(entry);
    error_keep_first(&audit->error, error_no_memory(name));
    return NULL;
}

creak_report *creak_audit_next_with(creak_audit *audit, const char *entry, char **new_entry) {
    if (!takes_entry(audit, entry, new_entry))
        return NULL;
    char *copy = strdup(entry);
    enqueue_next(audit, copy, false);
    const queued_audit *first = audit_queue_first(&audit->queue);
    const char *name = first->job.file.origin->name;
    char *fresh = strdup(first->new_entry ? first->new_entry : "");
    if (!copy || !fresh)
        error_keep_first(&audit->error, error_no_memory(name));
    creak_report *report = hand_over(audit, audit_queue_take(&audit->queue), name);
    *new_entry = report ? fresh : NULL;
    if (!report)
        free(fresh);
    return report;
}

/* An empty folder is no success, unless the baseline says what it should hold, or its files are too new. */
static creak_error *finish(creak_audit *audit) {
    bool is_explained = audit->scan->files.count || audit->scan->listing.too_new.count || audit->known.forgets_others;
    for (size_t i = 0; i < audit->known.gone.count; i++)
        is_explained |= inventory_misses(&audit->known, i);
    if (!is_explained)
        return no_files();
    bool is_complete = audit->has_begun && !has_more_files(audit) && audit_queue_length(&audit->queue) == 0;
    return is_complete ? inventory_commit(&audit->known, audit->scan) : NULL;
}

creak_error *creak_audit_close(creak_audit *audit) {
    if (!is_allocated(audit))
        return audit ? error_no_memory(NULL) : NULL;
    creak_error *error = audit->error ? audit->error : finish(audit);
    if (audit->queue.context)
        audit_queue_clear(&audit->queue);
    inventory_clear(&audit->known);
    creak_metadata_free(audit->reference);
    creak_scan_free(audit->scan);
    free(audit);
    return error;
}
