/* A read from file to file. One file is a read of many files of length one, so there is one path.
 *
 * Three cursors move through the files, each at or behind the one before: the queue opens them, the planner turns their
 * row groups into lanes, and delivery turns the lanes into batches. Only delivery writes to the report. */
#include "reader/reader.h"

#include "file/encryption.h"
#include "format/schema/warnings.h"
#include "reader/count.h"
#include "reader/decode/select.h"
#include "reader/delivery.h"
#include "reader/prefetch.h"
#include "reader/timestamp_units.h"

#include <stdlib.h>

struct reader {
    creak_scan *scan; /* its own copy, which has a context */
    size_t entered;   /* of the scan's first this many files, it holds a use of those that were added open */
    file_indices chosen_files;
    scan_schema schema;
    bound_filter *filter;
    projection projection;
    file_queue files;
    queued_file *current; /* the head of `files` once it is in the report, or NULL */
    ledger ledger;
    planner planner;
    prefetch prefetch;
    schedule schedule;
    delivery delivery;
    int64_t rows_before_tail; /* that are still to be dropped, where the planner cannot skip them */
    bool has_schedule;
};

static void report_recovery(ledger *record, const recovery_findings *found) {
    for (size_t i = 0; i < found->mended.count; i++)
        ledger_add_loss(record, creak_error_copy(found->mended.items[i]), 0, 0);
    for (size_t i = 0; i < found->losses.count; i++)
        ledger_add_loss(record, creak_error_copy(found->losses.items[i]), 0, CREAK_UNKNOWN);
    for (size_t i = 0; i < found->notes.count; i++)
        if (!ledger_warn(record, creak_error_copy(found->notes.items[i])))
            ledger_stop(record, error_no_memory(NULL));
}

/* The place in the scan of the head of the queue. */
static size_t current_index(const reader *read) {
    return read->files.order[read->files.head];
}

/* Makes the head of the queue the current file, and gives its error. */
static creak_error *reach_file(reader *read) {
    queued_file *head = read->current = file_queue_get(&read->files, read->files.head);
    ledger_enter_file(&read->ledger, head->file);
    if (!creak_error_is(head->error, CREAK_IO)) /* which must come first, since a retry may work */
        report_recovery(&read->ledger, &head->recovery);
    if (head->file) {
        ledger_count(&read->ledger, CREAK_COUNT_FILES_NOT_READ, -1);
        ledger_count(&read->ledger, CREAK_COUNT_CHUNKS_NOT_READ, head->file->metadata->chunk_count);
    }
    return creak_error_copy(head->error);
}

static void leave_file(reader *read) {
    prefetch_drop(&read->prefetch, &read->schedule, read->current);
    file_queue_pop(&read->files, read->ledger.report);
    planner_catch_up(&read->planner);
    read->ledger.file = NULL;
    read->current = NULL;
}

static void close_files(reader *read) {
    if (read->has_schedule)
        prefetch_drop(&read->prefetch, &read->schedule, NULL);
    file_queue_clear(&read->files, read->ledger.report);
    read->ledger.file = NULL;
    read->current = NULL;
}

/* Salvage keeps the rows, which are right in the columns that they have. */
static creak_error *report_left_out(reader *read) {
    const creak_field *field = read->current->binding.left_out;
    if (!field)
        return NULL;
    creak_error *error = ERROR_AT(node_place(field->node, read->current->file->input.name), COLUMN_LEFT_OUT,
                                  "The column would be left out, because %s lacks it", reader_file_name(read));
    error = error_with_hint(error, "union", "reads the columns of all files");
    if (!read->ledger.salvages)
        return error;
    return ledger_add_loss(&read->ledger, error, 0, CREAK_UNKNOWN) ? NULL : creak_error_copy(read->ledger.failure);
}

/* A change outside the chunks costs salvage no row, as each chunk is compared on its own. An audit reports
 * on the file as a whole. */
static creak_error *report_baseline(reader *read) {
    const creak_file *file = read->current->file;
    if (read->scan->options.is_audit)
        return NULL;
    if (file->change && !read->ledger.salvages)
        return creak_error_copy(file->change);
    if (file->change && !ledger_add_loss(&read->ledger, creak_error_copy(file->change), 0, CREAK_UNKNOWN))
        return creak_error_copy(read->ledger.failure);
    return ledger_warn(&read->ledger, creak_error_copy(file->baseline_warning)) ? NULL
                                                                                : error_no_memory(file->input.name);
}

/* False without memory. */
static bool note_footer_tag(reader *read) {
    const creak_file *file = read->current->file;
    ledger_count(&read->ledger, CREAK_COUNT_FOOTERS_AUTHENTICATED,
                 file->metadata->encryption.is_used && !file->has_unchecked_signature);
    return ledger_warn(&read->ledger, unchecked_signature_warning(file));
}

static creak_error *begin_file(reader *read) {
    creak_error *error = report_left_out(read);
    if (error)
        return error;
    delivery_enter_file(&read->delivery);
    const file_binding *binding = &read->current->binding;
    const schema *stored = &read->current->file->metadata->schema;
    schema_review review = {.finder.root = stored->root, .file = read->current->file->input.name};
    bool has_memory =
        scan_schema_keep_key_values(&read->schema, current_index(read), read->current->file) && note_footer_tag(read);
    for (size_t i = 0; has_memory && i < binding->track_count; i++)
        has_memory = schema_warn(&review, &stored->leaves[binding->tracks[i].leaf], read->ledger.report);
    field_finder_clear(&review.finder);
    return has_memory ? report_baseline(read) : error_no_memory(review.file);
}

/* Under salvage, a file that cannot be opened or bound is lost whole. */
static void lose_file(reader *read, creak_error *error) {
    const creak_file *file = read->current->file;
    int64_t rows = file ? file->metadata->rows : CREAK_UNKNOWN;
    ledger_add_loss(&read->ledger, error, 0, rows);
    leave_file(read);
}

static void enter_later_file(reader *read) {
    file_queue_look_ahead(&read->files);
    creak_error *error = reach_file(read);
    if (error || (error = begin_file(read)))
        lose_file(read, error);
}

static void finish_file(reader *read) {
    creak_error *error = read->ledger.gave_up_file ? NULL : input_check_unchanged(&read->current->file->input);
    if (error)
        ledger_add_loss(&read->ledger, error, 0, CREAK_UNKNOWN);
    leave_file(read);
}

/* Opens the files after the current one for their schemas. Under salvage, one that does not open is reported in its
 * turn. */
static creak_error *unite_later_files(reader *read) {
    size_t next = read->files.head + 1;
    file_queue later;
    if (!file_queue_start(&later, read->scan, read->files.order + next, read->files.count - next))
        return error_no_memory(NULL);
    creak_error *error = NULL;
    while (!error && later.head < later.count) {
        file_queue_look_ahead(&later);
        const queued_file *head = file_queue_get(&later, later.head);
        if (head->file)
            error = scan_schema_add_file(&read->schema, later.order[later.head], head->file);
        else if (!read->scan->options.salvage || !error_is_loss(head->error))
            error = creak_error_copy(head->error);
        file_queue_pop(&later, read->ledger.report);
    }
    file_queue_clear(&later, read->ledger.report);
    return error;
}

static creak_error *open_first_file(reader *read) {
    while (!read->current && !read->ledger.failure && read->files.head < read->files.count) {
        creak_error *error = reach_file(read);
        if (error)
            lose_file(read, error);
    }
    if (!read->current)
        return creak_error_copy(read->ledger.failure ? read->ledger.failure : reader_error(read));
    creak_error *error = scan_schema_add_file(&read->schema, current_index(read), read->current->file);
    return error || !read->scan->options.unites ? error : unite_later_files(read);
}

static creak_error *find_schema(reader *read, added_set unknown) {
    const creak_scan *scan = read->scan;
    file_indices *chosen = &read->chosen_files;
    creak_error *error = scan_schema_start(scan, &read->schema);
    if (error || (error = scan_schema_choose_files(&read->schema, unknown, chosen)))
        return error;
    ledger_count(&read->ledger, CREAK_COUNT_FILES_NOT_READ, (int64_t)scan->files.count);
    ledger_count(&read->ledger, CREAK_COUNT_FILES_PRUNED, (int64_t)(scan->files.count - chosen->count));
    if (!file_queue_start(&read->files, scan, chosen->items, chosen->count))
        return error_no_memory(NULL);
    error = chosen->count ? open_first_file(read) : scan_schema_add_any_file(&read->schema);
    return error ? error : scan_schema_finish(&read->schema);
}

static creak_error *bind_columns(reader *read) {
    const creak_scan *scan = read->scan;
    const char *name = reader_file_name(read);
    creak_error *error =
        scan->filter ? filter_bind(scan->filter, &read->schema.all.schema, &scan->options, name, &read->filter) : NULL;
    if (!error)
        error = projection_build(&read->schema, read->filter, &read->projection);
    return scan_schema_explain(&read->schema, error);
}

/* Which columns are read shows only once they are bound, so a change of units binds them again. */
static creak_error *choose_timestamp_units(reader *read) {
    retyped_leaves retyped = {0};
    creak_error *error =
        find_timestamp_units(&read->projection, &read->files, read->rows_before_tail, read->ledger.report, &retyped);
    if (!error && retyped.count) {
        projection_clear(&read->projection);
        bound_filter_free(read->filter);
        read->projection = (projection){0};
        read->filter = NULL;
        error = schema_union_retype(&read->schema.all, retyped.items, retyped.count)
                    ? bind_columns(read)
                    : error_no_memory(reader_file_name(read));
    }
    free(retyped.items);
    return error;
}

/* Everything that follows from the scan's schema. */
static creak_error *resolve(reader *read) {
    const char *name = reader_file_name(read);
    creak_error *error = bind_columns(read);
    if (error || (error = choose_timestamp_units(read)))
        return error;
    read->planner.filter = read->filter;
    read->delivery = (delivery){
        .projection = &read->projection, .filter = read->filter, .schedule = &read->schedule, .ledger = &read->ledger};
    if (!delivery_start(&read->delivery))
        return error_no_memory(name);
    if (!read->current)
        return NULL;
    /* The other columns are audited beside one whose type cannot be read, but no row is whole without it. */
    const error_list *unreadable = &read->projection.unreadable;
    for (size_t i = 0; i < unreadable->count; i++)
        if (!ledger_add_loss(&read->ledger, creak_error_copy(unreadable->items[i]), 0,
                             read->current->file->metadata->rows))
            return creak_error_copy(read->ledger.failure);
    file_queue_bind(&read->files, &read->projection);
    return read->current->error ? creak_error_copy(read->current->error) : begin_file(read);
}

/* Files that were added open are entered at once, so that closing one later cannot cut the read short. */
static creak_error *prepare(reader *read) {
    creak_scan *scan = read->scan;
    creak_error *error = scan_check(scan);
    if (!error && scan->files.count == 0)
        error = MISUSE(NO_FILES, "There is no file to read: none was given, or the folder has none");
    if (!error && scan->listing.table && !scan->options.ignores_table_log)
        error = creak_error_copy(scan->listing.table);
    if (!error && scan->options.strings_as_binary && scan->options.binary_as_strings)
        error = MISUSE(BAD_ARGUMENT, "Strings are to be read as binary, and binary as strings; choose one");
    if (!error && scan->options.int96_nanos && scan->options.int96_micros)
        error = MISUSE(BAD_ARGUMENT, "INT96 is to be read in nanoseconds, and in microseconds; choose one");
    if (!error && !scan->context)
        error = creak_context_new(1, &scan->context);
    for (; !error && read->entered < scan->files.count; read->entered += !error)
        if (scan->files.items[read->entered].open)
            error = file_enter(scan->files.items[read->entered].open);
    if (error)
        return error;
    read->ledger.salvages = scan->options.salvage;
    read->ledger.report =
        report_new(scan->files.count == 1 ? creak_scan_file_name(scan, 0) : NULL, scan->options.max_findings);
    if (!read->ledger.report)
        return error_no_memory(NULL);
    if ((error = scan_find_tail(scan, read->ledger.report, &read->rows_before_tail)))
        return error;
    scan->options.max_memory_bytes = MIN(scan->options.max_memory_bytes, scan->context->memory_limit);
    if (!schedule_start(&read->schedule, scan->context, scan->options.max_memory_bytes))
        return error_no_memory(NULL);
    read->has_schedule = true;
    read->planner = (planner){.scan = scan,
                              .files = &read->files,
                              .pool = read->schedule.pool,
                              .rows_to_skip = scan->options.skip,
                              .rows_to_plan = scan->options.limit};
    return NULL;
}

/* Sets `*out` after a failure too, unless there is no memory for it. */
static creak_error *try_to_open(const creak_scan *scan, const chunk_tap *tap, added_set unknown, reader **out) {
    reader *read = *out = calloc(1, sizeof *read);
    if (!read)
        return error_no_memory(NULL);
    read->scan = scan_copy(scan);
    creak_error *error = prepare(read);
    read->planner.tap = tap;
    if (!error)
        error = find_schema(read, unknown);
    if (!error && (error = resolve(read)) && read->current)
        error = file_final_error(read->current->file, error);
    return error;
}

/* The columns by which the filter should not have dropped files by their names: the keys that the files turned out to
 * store, or all if a union lacks a column that the dropped files may have. */
static added_set wrongly_trusted(const reader *read, const creak_error *error) {
    if (creak_report_count(read->ledger.report, CREAK_COUNT_FILES_PRUNED) <= 0)
        return 0;
    bool lacks_column = creak_error_reason(error) == CREAK_REASON_UNKNOWN_COLUMN && read->scan->options.unites;
    return lacks_column ? ALL_ADDED : read->schema.filtered & read->schema.stored;
}

creak_error *reader_open(const creak_scan *scan, const chunk_tap *tap, reader **out) {
    reader *read = NULL;
    creak_error *error = scan_check(scan);
    if (!error)
        error = try_to_open(scan, tap, 0, &read);
    for (added_set unknown = 0, more; read && (more = wrongly_trusted(read, error));) {
        creak_error_free(error);
        reader_close(read);
        error = try_to_open(scan, tap, unknown |= more, &read);
    }
    if (error)
        reader_close(read);
    *out = error ? NULL : read;
    return error;
}

void reader_close(reader *read) {
    if (!read)
        return;
    close_files(read);
    if (read->has_schedule)
        schedule_clear(&read->schedule);
    for (size_t i = 0; i < read->entered; i++)
        if (read->scan->files.items[i].open)
            file_leave(read->scan->files.items[i].open);
    delivery_clear(&read->delivery);
    projection_clear(&read->projection);
    bound_filter_free(read->filter);
    scan_schema_clear(&read->schema);
    free(read->chosen_files.items);
    ledger_clear(&read->ledger);
    creak_scan_free(read->scan);
    free(read);
}

static void plan_ahead(reader *read) {
    read->current->is_given_up = read->ledger.gave_up_file;
    file_queue_look_ahead(&read->files);
    if (!prefetch_fill(&read->prefetch, &read->planner, &read->schedule))
        ledger_stop(&read->ledger, error_no_memory(read->current->file->input.name));
}

static bool next_in_file(reader *read, int64_t most, batch *out) {
    const schedule *work = &read->schedule;
    for (plan_ahead(read); !read->ledger.failure && work->head && work->head->file == read->current; plan_ahead(read)) {
        if (delivery_next(&read->delivery, most, out))
            return true;
        if (read->ledger.failure)
            break;
        schedule_drop_head(&read->schedule);
    }
    return false;
}

static bool next_batch(reader *read, int64_t most, batch *out) {
    *out = (batch){0};
    while (!read->ledger.failure && (read->current || (most > 0 && read->files.head < read->files.count))) {
        if (!read->current)
            enter_later_file(read);
        else if (most > 0 && next_in_file(read, most, out))
            return true;
        else if (!read->ledger.failure)
            finish_file(read);
    }
    close_files(read);
    return false;
}

/* Drops the rows of a batch that come before the tail, and returns whether any are left. */
static bool cut_to_tail(reader *read, batch *out) {
    row_range kept = {MIN(read->rows_before_tail, out->columns.length), out->columns.length};
    if (kept.start == 0)
        return true;
    read->rows_before_tail -= kept.start;
    array rest = {0};
    if (kept.start < kept.end && !array_select(&out->columns, &(row_ranges){&kept, 1, 1}, read->planner.pool, &rest))
        ledger_stop(&read->ledger, error_no_memory(out->file));
    array_clear(&out->columns);
    out->columns = rest;
    out->first_row += kept.start;
    return rest.length > 0;
}

bool reader_next(reader *read, batch *out) {
    creak_report *report = read->ledger.report;
    int64_t most = read->scan->options.limit - report->rows;
    while (next_batch(read, most ? most + MIN(read->rows_before_tail, INT64_MAX - most) : 0, out))
        if (cut_to_tail(read, out)) {
            out->file_index = current_index(read);
            out->file = creak_scan_file_name(read->scan, (int64_t)out->file_index);
            report->rows += out->columns.length;
            return true;
        }
    return false;
}

void reader_stop(reader *read, creak_error *error) {
    ledger_stop(&read->ledger, error);
}

const creak_field *reader_schema(const reader *read) {
    return &read->projection.columns;
}

const creak_field *reader_file_schema(const reader *read) {
    return read->schema.all.schema.root;
}

const creak_metadata *reader_first_metadata(const reader *read) {
    return read->schema.first_metadata;
}

const char *reader_file_name(const reader *read) {
    return read->schema.all.first_file;
}

const scan_schema *reader_scan_schema(const reader *read) {
    return &read->schema;
}

const options *reader_options(const reader *read) {
    return &read->scan->options;
}

const creak_error *reader_warning(const reader *read, int64_t index) {
    return creak_report_warning(read->ledger.report, index);
}

const creak_error *reader_failure(const reader *read) {
    return read->ledger.failure;
}

const creak_error *reader_error(const reader *read) {
    const creak_error *first_loss = creak_report_error(read->ledger.report, 0);
    return first_loss ? first_loss : read->ledger.failure;
}

row_ranges reader_take_lost_rows(reader *read) {
    row_ranges lost = read->ledger.lost;
    read->ledger.lost = (row_ranges){0};
    return lost;
}

/* The error that stopped the read is listed however many came before it. */
creak_report *reader_report(const reader *read) {
    creak_report *report = report_copy(read->ledger.report);
    if (report)
        report->rows = read->projection.unreadable.count ? 0 : report->rows - read->ledger.rows_withdrawn;
    if (report && read->current)
        queued_file_add_traffic(read->current, report);
    if (!report || !read->ledger.failure)
        return report;
    if (!LIST_RESERVE(&report->errors, report->errors.count + 1)) {
        creak_report_free(report);
        return NULL;
    }
    report->errors.items[report->errors.count++] = creak_error_copy(read->ledger.failure);
    return report;
}
