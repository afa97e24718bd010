/* A read from file to file. One file is a read of many files of length one, so there is one path. */
#include "reader/reader.h"

#include "reader/delivery.h"
#include "reader/planner.h"
#include "schema/warnings.h"

#include <stdlib.h>

struct reader {
    creak_scan *scan; /* its own copy, which has a context */
    size_t entered;   /* of the scan's first this many files, it holds a use of those that were added open */
    size_t next_file;
    creak_file *file;                      /* holds a use; NULL between files */
    int64_t requests_before, bytes_before; /* what the file's source had cost others */
    creak_metadata *first_metadata;
    const char *first_name;
    bound_filter *filter;
    projection projection;
    int32_t *leaf_map;
    ledger ledger;
    planner planner;
    schedule schedule;
    delivery delivery;
    bool has_schedule;
};

static void add_traffic(const reader *read, creak_report *report) {
    int64_t requests, bytes;
    input_traffic(&read->file->input, &requests, &bytes);
    report->counts[CREAK_COUNT_REQUESTS] += requests - read->requests_before;
    report->counts[CREAK_COUNT_BYTES_FETCHED] += bytes - read->bytes_before;
}

static void leave_file(reader *read) {
    if (!read->file)
        return;
    schedule_drop_all(&read->schedule);
    add_traffic(read, read->ledger.report);
    if (!read->scan->files.items[read->next_file - 1].open)
        creak_file_free(read->file);
    read->ledger.file = read->file = NULL;
}

static creak_error *open_next_file(reader *read) {
    scan_file next = read->scan->files.items[read->next_file++];
    read->requests_before = read->bytes_before = 0;
    read->file = next.open;
    if (next.open) {
        input_traffic(&next.open->input, &read->requests_before, &read->bytes_before);
    } else {
        creak_error *error = file_open(next.origin, &read->scan->options, read->scan->supplier, &read->file);
        if (error) {
            read->file = NULL;
            return error;
        }
    }
    read->ledger.file = read->file;
    read->ledger.gave_up_file = false;
    ledger_count(&read->ledger, CREAK_COUNT_FILES_NOT_READ, -1);
    ledger_count(&read->ledger, CREAK_COUNT_CHUNKS_NOT_READ, read->file->metadata->chunk_count);
    return NULL;
}

static creak_error *begin_file(reader *read) {
    delivery_enter_file(&read->delivery);
    const schema *columns = &read->file->metadata->schema;
    schema_review review = {.finder.root = columns->root, .file = read->file->input.name};
    bool has_memory = true;
    for (size_t i = 0; has_memory && i < read->projection.tracks.count; i++)
        has_memory = schema_warn(&review, &columns->leaves[read->leaf_map[read->projection.tracks.items[i].index]],
                                 read->ledger.report);
    field_finder_clear(&review.finder);
    if (!has_memory)
        return error_no_memory(review.file);
    return planner_enter_file(&read->planner, read->file, read->leaf_map);
}

/* Under salvage, a file that cannot be opened or matched is lost whole. */
static void enter_later_file(reader *read) {
    creak_error *error = open_next_file(read);
    if (!error)
        error = schema_match(&read->first_metadata->schema, read->first_name, &read->file->metadata->schema,
                             read->file->input.name, read->projection.is_needed, read->leaf_map);
    if (!error)
        error = begin_file(read);
    if (!error)
        return;
    int64_t rows = read->file ? read->file->metadata->rows : CREAK_UNKNOWN;
    if (ledger_add_loss(&read->ledger, error, 0, rows))
        ledger_count(&read->ledger, CREAK_COUNT_ROWS_LOST, MAX(rows, 0));
    leave_file(read);
}

static void finish_file(reader *read) {
    schedule_drop_all(&read->schedule);
    creak_error *error = read->ledger.gave_up_file ? NULL : input_check_unchanged(&read->file->input);
    if (error)
        ledger_add_loss(&read->ledger, error, 0, CREAK_UNKNOWN);
    leave_file(read);
}

static creak_error *enter_first_file(reader *read) {
    while (!read->file && !read->ledger.failure && read->next_file < read->scan->files.count) {
        creak_error *error = open_next_file(read);
        if (error)
            ledger_add_loss(&read->ledger, error, 0, CREAK_UNKNOWN);
    }
    if (!read->file)
        return creak_error_copy(read->ledger.failure ? read->ledger.failure : reader_error(read));
    read->first_metadata = creak_metadata_copy(read->file->metadata);
    read->first_name = read->file->input.name;
    return NULL;
}

/* Everything that follows from the first file's schema. */
static creak_error *resolve(reader *read, const chunk_tap *tap) {
    const creak_scan *scan = read->scan;
    const schema *first = &read->first_metadata->schema;
    creak_error *error =
        scan->filter ? filter_bind(scan->filter, first, &scan->options, read->first_name, &read->filter) : NULL;
    if (!error)
        error = projection_build(scan, read->file, read->filter, tap ? read->ledger.report : NULL, &read->projection);
    if (error)
        return error;
    read->planner = (planner){.scan = scan,
                              .projection = &read->projection,
                              .filter = read->filter,
                              .tap = tap,
                              .pool = scan->context->pool,
                              .rows_to_skip = scan->options.skip,
                              .rows_to_plan = scan->options.limit};
    read->delivery = (delivery){
        .projection = &read->projection, .filter = read->filter, .schedule = &read->schedule, .ledger = &read->ledger};
    read->leaf_map = malloc(((size_t)first->leaf_count + 1) * sizeof *read->leaf_map);
    if (!read->leaf_map || !delivery_start(&read->delivery))
        return error_no_memory(read->first_name);
    for (int32_t i = 0; i < first->leaf_count; i++)
        read->leaf_map[i] = i;
    return begin_file(read);
}

/* Files that were added open are entered at once, so that closing one later cannot cut the read short. */
static creak_error *prepare(reader *read) {
    creak_scan *scan = read->scan;
    creak_error *error = scan_check(scan);
    if (!error && scan->files.count == 0)
        error = MISUSE(NO_FILES, "There is no file to read: none was given, or the folder holds none");
    if (!error && !scan->context)
        error = creak_context_new(1, &scan->context);
    for (; !error && read->entered < scan->files.count; read->entered += !error)
        if (scan->files.items[read->entered].open)
            error = file_enter(scan->files.items[read->entered].open);
    if (error)
        return error;
    schedule_start(&read->schedule, scan->context);
    read->has_schedule = true;
    read->ledger.salvages = scan->options.salvage;
    read->ledger.report =
        report_new(scan->files.count == 1 ? creak_scan_file_name(scan, 0) : NULL, scan->options.max_findings);
    if (!read->ledger.report)
        return error_no_memory(NULL);
    ledger_count(&read->ledger, CREAK_COUNT_FILES_NOT_READ, (int64_t)scan->files.count);
    for (size_t i = 0; i < scan->listing.warnings.count; i++)
        if (!ledger_warn(&read->ledger, creak_error_copy(scan->listing.warnings.items[i])))
            return error_no_memory(NULL);
    return NULL;
}

creak_error *reader_open(const creak_scan *scan, const chunk_tap *tap, reader **out) {
    *out = NULL;
    creak_error *error = scan_check(scan);
    if (error)
        return error;
    reader *read = calloc(1, sizeof *read);
    if (!read)
        return error_no_memory(NULL);
    read->scan = scan_copy(scan);
    error = prepare(read);
    if (!error)
        error = enter_first_file(read);
    if (!error)
        error = file_verdict(read->file, resolve(read, tap));
    if (error)
        reader_close(read);
    else
        *out = read;
    return error;
}

void reader_close(reader *read) {
    if (!read)
        return;
    leave_file(read);
    if (read->has_schedule)
        schedule_clear(&read->schedule);
    for (size_t i = 0; i < read->entered; i++)
        if (read->scan->files.items[i].open)
            file_leave(read->scan->files.items[i].open);
    delivery_clear(&read->delivery);
    free(read->leaf_map);
    projection_clear(&read->projection);
    bound_filter_free(read->filter);
    creak_metadata_free(read->first_metadata);
    creak_error_free(read->ledger.failure);
    creak_report_free(read->ledger.report);
    creak_scan_free(read->scan);
    free(read);
}

/* Workers read ahead within a file, never into the next: that is opened by the call that reaches it. */
static void plan_ahead(reader *read) {
    read->planner.only_counts = read->ledger.gave_up_file;
    for (lane *next; schedule_has_room(&read->schedule); schedule_add(&read->schedule, next)) {
        if (!planner_next(&read->planner, &next))
            ledger_stop(&read->ledger, error_no_memory(read->file->input.name));
        if (!next)
            return;
    }
}

static bool next_in_file(reader *read, int64_t most, batch *out) {
    for (plan_ahead(read); !read->ledger.failure && read->schedule.head; plan_ahead(read)) {
        if (delivery_next(&read->delivery, most, out))
            return true;
        if (read->ledger.failure)
            break;
        schedule_drop_head(&read->schedule);
    }
    return false;
}

bool reader_next(reader *read, batch *out) {
    *out = (batch){0};
    creak_report *report = read->ledger.report;
    int64_t most = read->scan->options.limit - report->rows;
    while (!read->ledger.failure && (read->file || (most > 0 && read->next_file < read->scan->files.count))) {
        if (!read->file) {
            enter_later_file(read);
        } else if (most > 0 && next_in_file(read, most, out)) {
            report->rows += out->columns.length;
            return true;
        } else if (!read->ledger.failure) {
            finish_file(read);
        }
    }
    leave_file(read);
    return false;
}

bool reader_reject(reader *read, creak_error *error, int64_t rows) {
    if (!ledger_add_loss(&read->ledger, error, 0, CREAK_UNKNOWN))
        return false;
    read->ledger.report->rows -= rows;
    ledger_count(&read->ledger, CREAK_COUNT_ROWS_LOST, rows);
    return true;
}

const creak_field *reader_schema(const reader *read) {
    return &read->projection.columns;
}

const creak_field *reader_file_schema(const reader *read) {
    return read->first_metadata->schema.root;
}

const char *reader_file_name(const reader *read) {
    return read->first_name;
}

const options *reader_options(const reader *read) {
    return &read->scan->options;
}

const creak_error *reader_failure(const reader *read) {
    return read->ledger.failure;
}

const creak_error *reader_error(const reader *read) {
    const creak_error *first_loss = creak_report_error(read->ledger.report, 0);
    return first_loss ? first_loss : read->ledger.failure;
}

/* The error that stopped the read is listed however many came before it. */
creak_report *reader_report(const reader *read) {
    creak_report *report = report_copy(read->ledger.report);
    if (report && read->file)
        add_traffic(read, report);
    if (!report || !read->ledger.failure)
        return report;
    if (!LIST_RESERVE(&report->errors, report->errors.count + 1)) {
        creak_report_free(report);
        return NULL;
    }
    report->errors.items[report->errors.count++] = creak_error_copy(read->ledger.failure);
    return report;
}
