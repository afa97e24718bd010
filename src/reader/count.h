#ifndef CREAK_READER_COUNT_H
#define CREAK_READER_COUNT_H

#include "errors/report.h"
#include "reader/scan.h"

/* Finds where CREAK_TAIL starts, by a pass that counts and whose traffic is added to `report`. That becomes the scan's
 * skip, unless a filter or a loss may drop rows: then `*rows_before` are to be read and dropped. */
creak_error *scan_find_tail(creak_scan *scan, creak_report *report, int64_t *rows_before);

#endif
