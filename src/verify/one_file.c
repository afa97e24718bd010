#include "verify/one_file.h"

#include "reader/judge/trial.h"
#include "reader/variant/rebuild.h"
#include "verify/chunks.h"
#include "verify/collector.h"
#include "verify/footer_checks.h"
#include "verify/sorting.h"

#include <stdlib.h>

/* From the findings of an audit and of its read to a report that has each fault once, in file order. */

static bool take_read_errors(finding_collector *collector, creak_report *report) {
    bool kept = true;
    for (size_t i = 0; i < report->errors.count; i++) {
        creak_error *error = report->errors.items[i];
        kept &= findings_push(&collector->errors, (finding){error, error_place(error).leaf, 0});
    }
    report->errors.count = 0;
    return kept;
}

static bool hand_over(finding_list *from, creak_report *report, error_list *to) {
    bool kept = true;
    for (size_t i = 0; i < from->kept.count; i++) {
        finding found = from->kept.items[i];
        if (found.error && found.repeats)
            found.error = error_with_more(found.error, "; likewise in %" PRId64 " more place%s", found.repeats,
                                          found.repeats == 1 ? "" : "s");
        kept &= creak_error_reason(found.error) != CREAK_REASON_OUT_OF_MEMORY;
        kept &= !found.error || report_add(report, to, found.error);
    }
    from->kept.count = 0;
    report->counts[CREAK_COUNT_FINDINGS_DROPPED] += from->dropped;
    return kept;
}

static bool write_warnings(finding_collector *collector, creak_report *report) {
    /* A read warns of what its own options lose, which is nothing against the file. */
    error_list_clear(&report->warnings);
    bool kept = true;
    for (size_t i = 0; i < WARNING_KINDS; i++) {
        kept &= !collector->warnings[i].error || findings_push(&collector->gaps, collector->warnings[i]);
        collector->warnings[i].error = NULL;
    }
    findings_sort(&collector->gaps);
    return hand_over(&collector->gaps, report, &report->warnings) && kept;
}

/* `report` is the read's, and gets its findings replaced and the audit's counters set. False without memory. */
static bool final_report_write(finding_collector *collector, creak_report *report) {
    bool is_capped = report->counts[CREAK_COUNT_FINDINGS_DROPPED] > 0;
    for (size_t i = 0; i < COUNTER_COUNT; i++)
        report->counts[i] += collector->counts[i];
    report->evidence |= collector->evidence;
    if (collector->out_of_memory || !take_read_errors(collector, report))
        return false;
    findings_sort(&collector->errors);
    return drop_consequences(collector->file->metadata, collector->errors.kept.items, collector->errors.kept.count,
                             is_capped) &&
           hand_over(&collector->errors, report, &report->errors) && write_warnings(collector, report);
}

/* The read and its checks. */

static void check_variants(finding_collector *collector, const reader *read, const batch *next) {
    const creak_field *root = reader_schema(read);
    for (int32_t i = 0; i < root->child_count; i++) {
        const creak_field *field = &root->children[i];
        if (!field->leaf_count || !field_holds_variant(field))
            continue;
        const leaf *column = &collector->file->metadata->schema.leaves[field->first_leaf];
        place where = place_of_file(next->file);
        where.row_group = next->row_group;
        unsigned oddities;
        collect_error(collector, column,
                      variant_check_rows(field, &next->columns.children[i], reader_options(read), where,
                                         next->first_row, &oddities));
        where.column = field->node->path;
        if (oddities & VARIANT_UNSORTED_KEYS)
            collect_warning(
                collector, WARN_UNSORTED_KEYS, column,
                ERROR_AT(where, WRITER_ODDITY,
                         "The keys of a Variant object are out of order, so a binary search may miss them"));
        if (oddities & VARIANT_WRAPPED_LENGTH)
            collect_warning(
                collector, WARN_WRAPPED_LENGTH, column,
                ERROR_AT(
                    where, WRITER_ODDITY,
                    "A Variant string of 64 bytes has length 0, as DuckDB 1.5 writes it, and then reads it as empty"));
    }
}

creak_report *audit_failure(const char *name, int64_t max_findings, creak_error *error) {
    creak_report *report =
        creak_error_reason(error) == CREAK_REASON_OUT_OF_MEMORY ? NULL : report_new(name, max_findings);
    if (!report) {
        creak_error_free(error);
    } else if (report_add(report, &report->errors, error)) {
        report->counts[CREAK_COUNT_FILES_NOT_READ] = 1;
        report->is_audit = true;
        return report;
    }
    creak_report_free(report);
    return NULL;
}

static creak_report *read_through(const file_audit *job, finding_collector *collector, reader *read) {
    sort_check order = {.collector = collector, .root = reader_schema(read), .group = CREAK_UNKNOWN};
    int64_t rows = collector->file->metadata->rows;
    bool goes_on = job->progress(job->self, 0, rows);
    for (batch next; goes_on && reader_next(read, &next);) {
        int64_t rows_done = next.first_row + next.columns.length;
        check_variants(collector, read, &next);
        sorting_check(&order, &next);
        goes_on = rows_done == rows || job->progress(job->self, rows_done, rows);
    }
    sorting_clear(&order);
    return reader_report(read);
}

/* A source may tell of a change only once, in a read. */
static creak_error *change_in(const creak_report *report) {
    for (size_t i = 0; i < report->errors.count; i++)
        if (creak_error_reason(report->errors.items[i]) == CREAK_REASON_FILE_CHANGED)
            return creak_error_copy(report->errors.items[i]);
    return NULL;
}

static void check_same_schema(const file_audit *job, finding_collector *collector) {
    if (!job->reference)
        return;
    const schema *first = &job->reference->schema;
    size_t count = (size_t)first->leaf_count + 1;
    bool *needed = malloc(count);
    int32_t *map = malloc(count * sizeof *map);
    if (needed && map)
        collect_error(collector, NULL,
                      schema_match(first, job->reference_name, &collector->file->metadata->schema,
                                   collector->file->input.name, memset(needed, true, count), map));
    else
        collector_no_memory(collector);
    free(needed);
    free(map);
}

static creak_error *open_reader(creak_scan *scan, const chunk_tap *tap, reader **out) {
    if (scan_is_usable(scan))
        scan->options.is_audit = true;
    return reader_open(scan, tap, out);
}

static creak_report *audit_file(const file_audit *job, finding_collector *collector, creak_file *file) {
    chunk_tap tap = chunks_tap(collector);
    creak_scan *scan = scan_of_file(job->scan, file);
    reader *read;
    creak_error *error = open_reader(scan, &tap, &read);
    creak_scan_free(scan);
    if (error)
        return audit_failure(file->input.name, collector->max_findings, error);
    creak_report *report = read_through(job, collector, read);
    reader_close(read);
    if (!report)
        return NULL;
    footer_check(collector);
    byte_map_check(collector);
    check_same_schema(job, collector);
    job->progress(job->self, file->metadata->rows, file->metadata->rows);
    /* Nothing that was found says anything of a file that changed meanwhile. */
    error = change_in(report);
    error = error ? error : input_check_unchanged(&file->input);
    report->is_audit = true;
    if (!error && final_report_write(collector, report))
        return report;
    creak_report_free(report);
    return error ? audit_failure(file->input.name, collector->max_findings, error) : NULL;
}

/* What was wrong with the file as a whole is the cause of the rest, so it comes first. False without memory. */
static bool report_assumptions(creak_report *report, const recovery_findings *found) {
    error_list later = report->errors;
    report->errors = (error_list){0};
    bool is_added = report_add_copies(report, &report->errors, &found->mended) &&
                    report_add_copies(report, &report->errors, &found->losses) &&
                    report_add_copies(report, &report->errors, &later) &&
                    report_add_copies(report, &report->warnings, &found->notes);
    error_list_clear(&later);
    return is_added;
}

/* Consumes `error`. A file whose bytes arrived has a size, although it does not open. */
static creak_report *report_unopened(const file_audit *job, creak_error *error) {
    input bytes;
    int64_t size = 0;
    creak_error *unsized = NULL;
    if (creak_error_is(error, CREAK_READ_INVALID) && !(unsized = input_open(job->file.origin, &bytes))) {
        size = bytes.size;
        input_close(&bytes);
    }
    if (unsized)
        creak_error_free(error);
    creak_report *report =
        audit_failure(job->file.origin->name, job->scan->options.max_findings, unsized ? unsized : error);
    if (report)
        report->counts[CREAK_COUNT_FILE_BYTES] = size;
    return report;
}

/* The report counts what the source has cost this audit, the footer and the indexes included. */
static creak_report *open_and_audit(const file_audit *job) {
    const creak_scan *scan = job->scan;
    int64_t requests = 0, bytes = 0;
    if (job->file.open)
        input_traffic(&job->file.open->input, &requests, &bytes);
    creak_file *file;
    recovery_findings found;
    creak_error *error =
        file_open_despite_damage(job->file, &scan->options, scan->supplier, &scan->hints, &file, &found);
    if (error)
        return report_unopened(job, error);
    if (job->expected)
        file->expected = job->expected;
    finding_collector collector;
    creak_report *report = NULL;
    if (collector_start(&collector, file, scan->options.max_findings)) {
        report = audit_file(job, &collector, file);
        sketch_take(job->sketch, &collector);
        collector_clear(&collector);
    }
    if (report && !report->counts[CREAK_COUNT_FILES_NOT_READ] && !report_assumptions(report, &found)) {
        creak_report_free(report);
        report = NULL;
    }
    if (report) {
        report->counts[CREAK_COUNT_FILE_BYTES] = file->input.size;
        input_traffic(&file->input, &report->counts[CREAK_COUNT_REQUESTS], &report->counts[CREAK_COUNT_BYTES_FETCHED]);
        report->counts[CREAK_COUNT_REQUESTS] -= requests;
        report->counts[CREAK_COUNT_BYTES_FETCHED] -= bytes;
    }
    recovery_findings_clear(&found);
    creak_file_free(file);
    return report;
}

creak_report *audit_one_file(const file_audit *job) {
    creak_file *shared = job->file.open;
    creak_error *error = shared ? file_enter(shared) : NULL;
    if (error)
        return audit_failure(job->file.origin->name, job->scan->options.max_findings, error);
    creak_report *report = open_and_audit(job);
    if (shared)
        file_leave(shared);
    return report;
}

/* Gives `report` with the findings of `collector`, which is cleared. */
static creak_report *with_findings(creak_report *report, finding_collector *collector) {
    if (report && !final_report_write(collector, report)) {
        creak_report_free(report);
        report = NULL;
    }
    collector_clear(collector);
    return report;
}

creak_report *audit_selection(const file_audit *job, creak_scan *scan, const chunk_tap *next_tap, row_ranges *lost) {
    const creak_file *file = job->file.open;
    finding_collector collector;
    if (!scan_is_usable(scan) || !collector_start(&collector, file, scan->options.max_findings))
        return NULL;
    collector.next_tap = next_tap;
    chunk_tap tap = chunks_tap(&collector);
    reader *read;
    creak_error *error = open_reader(scan, &tap, &read);
    creak_report *report =
        error ? audit_failure(file->input.name, collector.max_findings, error) : read_through(job, &collector, read);
    if (!error)
        *lost = reader_take_lost_rows(read);
    reader_close(read);
    return with_findings(report, &collector);
}

creak_report *audit_footer(const creak_file *file) {
    finding_collector collector;
    if (!collector_start(&collector, file, file->limits.max_findings))
        return NULL;
    footer_check(&collector);
    return with_findings(report_new(file->input.name, collector.max_findings), &collector);
}
