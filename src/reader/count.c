/* Counting the rows of a scan, as a read of no columns. */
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
