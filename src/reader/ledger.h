/* The record of a read: its report, and whether a fault has stopped it. Written by the delivering thread alone, in
 * the order of files, row groups, batches and columns.
 *
 * This is the one place where a fault becomes lost rows. A plain read stops at the first. Under salvage, and so in an
 * audit or a repair, each is listed with its rows, and the total is the size of the union of what is listed. */
#ifndef CREAK_READER_LEDGER_H
#define CREAK_READER_LEDGER_H

#include "base/ranges.h"
#include "errors/report.h"
#include "file/file.h"

typedef struct ledger {
    creak_report *report;
    bool salvages;
    creak_error *failure;
    int64_t rows_withdrawn; /* that were delivered from files which then turned out to have changed */

    /* Of the file that is being read. */
    const creak_file *file; /* or NULL */
    bool gave_up_file;      /* it has changed, or its server has used up the retries, as it would for each chunk */
    row_ranges lost;
    size_t errors_before;
    int64_t rows_before;
} ledger;

/* `file` is NULL if it did not open. Lists the bytes that were found added to it or missing from it. */
void ledger_enter_file(ledger *record, const creak_file *file);
void ledger_clear(ledger *record);

/* These consume the error. Under salvage the first two report it and let the read go on, unless the fault lies with the
 * caller or the memory; they return whether the read goes on. `rows` is CREAK_UNKNOWN where the loss has no range. A
 * fault that is met again, and costs neighbouring rows, is listed once. `has_doubt` if some of the rows decoded, and
 * are lost because their page touches the damage. */
bool ledger_add_doubted_loss(ledger *record, creak_error *error, int64_t first_row, int64_t rows, bool has_doubt);
static inline bool ledger_add_loss(ledger *record, creak_error *error, int64_t first_row, int64_t rows) {
    return ledger_add_doubted_loss(record, error, first_row, rows, false);
}
void ledger_stop(ledger *record, creak_error *error);
/* Consumes the warning, which may be NULL. False without memory. */
bool ledger_warn(ledger *record, creak_error *warning);

static inline void ledger_count(ledger *record, int32_t counter, int64_t more) {
    int64_t *count = &record->report->counts[counter];
    if (!checked_add(*count, more, count))
        *count = INT64_MAX;
}

#endif
