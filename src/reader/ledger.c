#include "reader/ledger.h"

#include "damage/realign.h"
#include "reader/consequences.h"

#include <stdlib.h>

enum { LOOK_BACK = 64 }; /* errors, for an earlier listing of the same fault */

void ledger_enter_file(ledger *record, const creak_file *file) {
    record->file = file;
    record->gave_up_file = false;
    record->lost.count = 0;
    record->errors_before = record->report->errors.count;
    record->rows_before = record->report->rows;
    for (size_t i = 0; file && i < file->splices.count; i++)
        ledger_add_loss(record, creak_error_copy(file->splices.items[i].error), 0, 0);
}

void ledger_clear(ledger *record) {
    creak_error_free(record->failure);
    creak_report_free(record->report);
    free(record->lost.items);
}

static creak_error *final_error(const ledger *record, creak_error *error) {
    if (!record->file)
        return error;
    bool is_first = record->report->errors.count == record->errors_before;
    return file_final_error(record->file, is_first ? explain_by_shift(record->file, error) : error);
}

void ledger_stop(ledger *record, creak_error *error) {
    error_keep_first(&record->failure, final_error(record, error));
}

bool ledger_warn(ledger *record, creak_error *warning) {
    return !warning || (creak_error_reason(warning) != CREAK_REASON_OUT_OF_MEMORY &&
                        report_add(record->report, &record->report->warnings, warning));
}

/* Adds rows to the set, which has room for one more range, and counts those that are new. */
static void add_to_lost(ledger *record, row_range rows) {
    row_ranges *lost = &record->lost;
    if (rows.start == rows.end)
        return;
    size_t end = lost->count;
    while (end > 0 && lost->items[end - 1].start > rows.end)
        end--;
    size_t first = end;
    int64_t known = 0;
    for (; first > 0 && lost->items[first - 1].end >= rows.start; first--) {
        known += lost->items[first - 1].end - lost->items[first - 1].start;
        ranges_join(&rows, lost->items[first - 1]);
    }
    memmove(lost->items + first + 1, lost->items + end, (lost->count - end) * sizeof *lost->items);
    lost->items[first] = rows;
    lost->count = first + 1 + (lost->count - end);
    ledger_count(record, CREAK_COUNT_ROWS_LOST, rows.end - rows.start - known);
}

/* The earlier listing of the same fault whose rows `*rows` can be joined with, and then are; or NULL. */
static creak_error **earlier_listing(const ledger *record, const creak_error *error, row_range *rows) {
    const error_list *errors = &record->report->errors;
    for (size_t i = errors->count; i > record->errors_before && errors->count - i < LOOK_BACK; i--) {
        int64_t first, count;
        if (errors_share_cause(errors->items[i - 1], error) &&
            creak_error_lost_rows(errors->items[i - 1], &first, &count) &&
            ranges_join(rows, (row_range){first, first + count}))
            return &errors->items[i - 1];
    }
    return NULL;
}

/* Consumes the error. False without memory, and then nothing is counted. */
static bool list_loss(ledger *record, creak_error *error, row_range rows, bool has_doubt) {
    const error_list *errors = &record->report->errors;
    if (errors->count > record->errors_before && error_follows_from(errors->items[errors->count - 1], error, rows)) {
        creak_error_free(error);
        return true;
    }
    row_range listed = rows;
    creak_error **earlier = earlier_listing(record, error, &listed);
    if (earlier && !has_doubt) {
        creak_error_free(error);
        error = creak_error_copy(*earlier);
    }
    error = error_with_lost_rows(error, listed.start, listed.end - listed.start);
    if (!error_is_loss(error) || !LIST_RESERVE(&record->lost, record->lost.count + 1)) {
        creak_error_free(error);
        return false;
    }
    if (earlier) {
        creak_error_free(*earlier);
        *earlier = error;
    } else if (!report_add(record->report, &record->report->errors, error)) {
        return false;
    }
    add_to_lost(record, rows);
    return true;
}

bool ledger_add_doubted_loss(ledger *record, creak_error *error, int64_t first_row, int64_t rows, bool has_doubt) {
    if (has_doubt)
        error = error_with_more(error,
                                "; the page before it has no CRC, and is dropped since the damage may reach into it");
    error = final_error(record, error);
    if (!record->salvages || !error_is_loss(error)) {
        error_keep_first(&record->failure, error);
        return false;
    }
    /* Nothing says when a file began to change, so the rows that it has given are not counted as saved. */
    bool has_changed = record->file && creak_error_reason(error) == CREAK_REASON_FILE_CHANGED;
    if (has_changed) {
        record->rows_withdrawn += record->report->rows - record->rows_before;
        record->rows_before = record->report->rows;
        first_row = 0;
    }
    if (has_changed || (rows != CREAK_UNKNOWN && creak_error_reason(error) == CREAK_REASON_REMOTE_FAILED)) {
        record->gave_up_file = true;
        rows = record->file->metadata->rows - first_row;
    }
    bool is_listed = rows == CREAK_UNKNOWN
                         ? report_add(record->report, &record->report->errors, error)
                         : list_loss(record, error, (row_range){first_row, first_row + rows}, has_doubt);
    if (!is_listed)
        error_keep_first(&record->failure, error_no_memory(record->file ? record->file->input.name : NULL));
    return !record->failure;
}
