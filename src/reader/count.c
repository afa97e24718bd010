/* Counting the rows of a scan, as a read of no columns. */
#include "reader/count.h"

#include "reader/reader.h"

/* Under salvage the columns decide which rows are lost, so they stay. */
static void drop_columns(creak_scan *scan) {
    scan->selects_nothing = !scan->options.salvage;
    if (scan->selects_nothing && !scan->filter) {
        scan->options.unites = false;
        scan->options.batch_rows = INT64_MAX / 2; /* without columns, a batch of any length costs the same */
    }
}

creak_report *creak_scan_count(const creak_scan *scan) {
    creak_error *error = scan_check(scan);
    reader *read = NULL;
    if (!error) {
        creak_scan *bare = scan_copy(scan);
        if (scan_is_usable(bare))
            drop_columns(bare);
        error = reader_open(bare, NULL, &read);
        creak_scan_free(bare);
    }
    for (batch next; read && reader_next(read, &next);)
        array_clear(&next.columns);
    creak_report *report = read ? reader_report(read) : creak_report_of_error(error);
    creak_error_free(error);
    reader_close(read);
    return report;
}

creak_error *scan_find_tail(creak_scan *scan, creak_report *report, int64_t *rows_before) {
    options *with = &scan->options;
    int64_t tail = with->tail, limit = with->limit;
    if (tail == INT64_MAX)
        return NULL;
    with->tail = with->limit = INT64_MAX;
    creak_report *counted = creak_scan_count(scan);
    with->limit = limit;
    if (!counted)
        return error_no_memory(NULL);
    creak_error *error = NULL;
    for (size_t i = 0; i < counted->errors.count; i++)
        if (!with->salvage || !error_is_loss(counted->errors.items[i]))
            error_keep_first(&error, creak_error_copy(counted->errors.items[i]));
    int64_t before = MAX(counted->rows - tail, 0);
    if (scan->filter || with->salvage)
        *rows_before = before;
    else
        with->skip += MIN(before, INT64_MAX - with->skip);
    report->counts[CREAK_COUNT_REQUESTS] += counted->counts[CREAK_COUNT_REQUESTS];
    report->counts[CREAK_COUNT_BYTES_FETCHED] += counted->counts[CREAK_COUNT_BYTES_FETCHED];
    creak_report_free(counted);
    return error;
}
