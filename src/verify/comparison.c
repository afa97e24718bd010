/* The chunks are hashed while the audit reads them. Only if one turns out to have changed is the file audited again,
 * now refusing such chunks as a read under the baseline does, so that both count the same rows as lost. */
#include "verify/comparison.h"

#include "file/baseline/hashing.h"
#include "file/changes.h"
#include "io/disk.h"

#include <stdlib.h>

typedef struct comparison {
    file_audit job;
    creak_file *file; /* NULL if it does not open; `in` is then `bare` */
    input *in, bare;
    fingerprint expected; /* `modified` is NULL if the file is new */
    fingerprint fresh;    /* of a file that is new or may have been rewritten */
    outer_change outer;
    creak_report *report;
    LIST(const hashed_chunk *) changed;
    bool accepts_rewrite;
    bool has_read_since; /* since the audit made sure that nothing is writing to the file */
    bool out_of_memory;
} comparison;

creak_report *report_missing_file(const char *name, bool is_in_table) {
    creak_error *error = ERROR_AT(place_of_file(name), FILE_MISSING, "The file is in the baseline, and is gone");
    if (is_in_table)
        error = error_with_cause(error, NULL,
                                 "The folder holds a table, which removes old files by itself. Audit it with "
                                 "creak.verify_table in Python, which tells those from lost ones.");
    return audit_failure(name, 1, error);
}

static bool has_io_error(const creak_report *report) {
    bool found = false;
    for (size_t i = 0; i < report->errors.count; i++)
        found |= creak_error_is(report->errors.items[i], CREAK_IO) ||
                 creak_error_is(report->errors.items[i], CREAK_CALLER_MISUSE);
    return found;
}

static creak_error *run_audit(comparison *state) {
    creak_report_free(state->report);
    state->report = audit_one_file(&state->job);
    return state->report ? NULL : error_static_no_memory();
}

/* Fills in the hashes of `fresh`, or finds the chunks of `expected` that have changed. Those that were cut off are told
 * of by the file's size. */
static creak_error *finish_hashes(comparison *state, chunk_hasher *hasher, fingerprint *layout) {
    for (size_t i = 0; i < layout->chunks.count; i++) {
        hashed_chunk *part = &layout->chunks.items[i];
        if (!range_within(part->start, part->size, 0, state->in->size))
            continue;
        uint64_t hash;
        creak_error *error = chunk_hasher_finish(hasher, i, &hash, &state->has_read_since);
        if (error)
            return error;
        if (layout == &state->fresh)
            part->hash = hash;
        else if (hash != part->hash && !LIST_PUSH(&state->changed, part))
            return error_static_no_memory();
    }
    return NULL;
}

/* Audits the file, unless that has been done, and hashes its chunks. */
static creak_error *audit_and_hash(comparison *state, fingerprint *layout) {
    chunk_hasher *hasher = chunk_hasher_new(state->in, layout);
    if (!hasher)
        return error_static_no_memory();
    state->has_read_since |= state->report != NULL;
    creak_error *error = state->report ? NULL : run_audit(state);
    if (!error && !has_io_error(state->report))
        error = finish_hashes(state, hasher, layout);
    chunk_hasher_free(hasher);
    return error;
}

static void add_error(comparison *state, creak_error *error) {
    state->out_of_memory |= creak_error_reason(error) == CREAK_REASON_OUT_OF_MEMORY;
    state->out_of_memory |= !report_add(state->report, &state->report->errors, error);
}

/* Leaves in `changed` the chunks that the audit did not come to refuse. */
static void drop_reported_chunks(comparison *state, const error_list *errors) {
    size_t kept = 0, next_error = 0;
    for (size_t i = 0; i < state->changed.count; i++) {
        const hashed_chunk *part = state->changed.items[i];
        size_t at = next_error;
        while (at < errors->count && (creak_error_reason(errors->items[at]) != CREAK_REASON_BASELINE_MISMATCH ||
                                      creak_error_offset(errors->items[at]) != part->start))
            at++;
        if (at < errors->count)
            next_error = at + 1;
        else
            state->changed.items[kept++] = part;
    }
    state->changed.count = kept;
}

/* A change is the cause of whatever else was found, so it comes first. */
static creak_error *report_changes(comparison *state) {
    bool is_another_file = state->outer.may_be_rewrite && state->in->size != state->expected.size;
    if (state->changed.count && !is_another_file) {
        state->job.expected = &state->expected;
        creak_error *error = run_audit(state);
        if (error || has_io_error(state->report))
            return error;
    }
    creak_report *report = state->report;
    error_list found = report->errors;
    report->errors = (error_list){0};
    drop_reported_chunks(state, &found);
    /* Past the cap, what was reported is not known. Where bytes were added or lost, the chunks have only moved. */
    if (report->counts[CREAK_COUNT_FINDINGS_DROPPED] || state->in->size != state->expected.size)
        state->changed.count = 0;
    if (state->outer.mismatch)
        add_error(state, creak_error_copy(state->outer.mismatch));
    for (size_t i = 0; i < state->changed.count; i++)
        add_error(state, chunk_changed(&state->expected, state->changed.items[i], state->in));
    for (size_t i = 0; i < found.count; i++)
        add_error(state, creak_error_copy(found.items[i]));
    error_list_clear(&found);
    return NULL;
}

/* Whether a file that has a new footer and time was written again, and not copied with a fault. A writer that changes
 * a file's data will hardly keep its size and most of its chunks. */
static bool is_rewritten(const comparison *state) {
    const fingerprint *before = &state->expected, *now = &state->fresh;
    size_t kept = 0;
    for (size_t i = 0; i < before->chunks.count; i++) {
        const hashed_chunk *part = &before->chunks.items[i];
        const hashed_chunk *same = fingerprint_chunk(now, part->row_group, part->column);
        kept += same && same->hash == part->hash;
    }
    int32_t verdict = creak_report_verdict(state->report);
    if (now->size != before->size)
        return verdict < CREAK_VERDICT_DAMAGED;
    return verdict < CREAK_VERDICT_SUSPECT && before->chunks.count && kept <= before->chunks.count / 2;
}

/* `*saved` is set to the fingerprint that the baseline may take, if there is one. */
static creak_error *compare(comparison *state, fingerprint **saved) {
    const creak_metadata *metadata = creak_file_metadata(state->file);
    bool is_new = !state->expected.modified;
    creak_error *error = is_new ? NULL : compare_outside_chunks(&state->expected, state->in, metadata, &state->outer);
    if (!error && (is_new || state->outer.may_be_rewrite)) {
        error = fingerprint_begin(state->in, metadata, &state->fresh);
        if (error || (error = audit_and_hash(state, &state->fresh)) || has_io_error(state->report))
            return error;
        if (is_new || (state->accepts_rewrite && is_rewritten(state))) {
            state->report->counts[CREAK_COUNT_FILES_NEW_TO_BASELINE] = 1;
            *saved = creak_report_verdict(state->report) < CREAK_VERDICT_DAMAGED ? &state->fresh : NULL;
            return NULL;
        }
        if (is_rewritten(state)) {
            creak_error_free(state->outer.mismatch);
            state->outer.mismatch = file_rewritten(&state->expected, state->in, state->fresh.rows);
            return report_changes(state);
        }
    }
    if (error || (error = audit_and_hash(state, &state->expected)) || has_io_error(state->report))
        return error;
    if (state->outer.mismatch || state->changed.count)
        return report_changes(state);
    state->report->counts[CREAK_COUNT_FILES_MATCHING_BASELINE] = 1;
    bool learns_rows = metadata && state->expected.rows == CREAK_UNKNOWN;
    if (learns_rows || strcmp(state->expected.modified, modification_of(state->in)) != 0) {
        state->expected.rows = learns_rows ? metadata->rows : state->expected.rows;
        state->expected.modified = modification_of(state->in);
        *saved = &state->expected;
    }
    return NULL;
}

/* A file whose footer cannot be read still has bytes to compare. Leaves `in` NULL if it has not. */
static creak_error *open_bytes(comparison *state) {
    const creak_scan *scan = state->job.scan;
    origin *from = state->job.file.origin;
    creak_error *error = file_open(from, &scan->options, scan->supplier, &state->file);
    if (!error) {
        state->job.file.open = state->file;
        state->in = &state->file->input;
        return NULL;
    }
    if (state->expected.modified && creak_error_reason(error) == CREAK_REASON_OPEN_FAILED && is_gone_from_disk(from)) {
        creak_error_free(error);
        state->report = report_missing_file(from->name, false);
        return NULL;
    }
    if (creak_error_is(error, CREAK_READ_INVALID)) {
        creak_error_free(error);
        state->report = audit_one_file(&state->job);
    } else {
        state->report = audit_failure(from->name, scan->options.max_findings, error);
    }
    bool is_worth_hashing = state->report && !has_io_error(state->report) &&
                            (state->expected.modified || creak_report_verdict(state->report) != CREAK_VERDICT_DAMAGED);
    if (is_worth_hashing && !(error = input_open(from, &state->bare))) {
        state->bare.interrupt = scan->options.interrupt;
        state->in = &state->bare;
    }
    return is_worth_hashing ? error : NULL;
}

creak_report *audit_and_compare(const file_audit *job, const char *entry, char **new_entry) {
    *new_entry = NULL;
    if (!entry)
        return audit_one_file(job);
    comparison state = {.job = *job, .accepts_rewrite = *entry == ACCEPTS_REWRITE};
    entry += state.accepts_rewrite;
    const char *name = job->file.origin->name;
    fingerprint *saved = NULL;
    creak_error *error = *entry ? fingerprint_parse(entry, name, &state.expected) : NULL;
    error = error ? error : open_bytes(&state);
    if (!error && state.in)
        error = compare(&state, &saved);
    if (!error && state.has_read_since)
        error = input_check_unchanged(state.in);
    *new_entry = saved && !error ? fingerprint_format(saved) : NULL;
    if (error || state.out_of_memory || (saved && !*new_entry)) {
        creak_report_free(state.report);
        state.report = error ? audit_failure(name, job->scan->options.max_findings, error) : NULL;
    } else if (state.in) {
        input_traffic(state.in, &state.report->counts[CREAK_COUNT_REQUESTS],
                      &state.report->counts[CREAK_COUNT_BYTES_FETCHED]);
    }
    creak_error_free(state.outer.mismatch);
    free(state.changed.items);
    fingerprint_clear(&state.expected);
    fingerprint_clear(&state.fresh);
    if (state.in == &state.bare)
        input_close(&state.bare);
    creak_file_free(state.file);
    return state.report;
}
