/* The note that one column costs every row. */
#ifndef CREAK_CLI_COSTLY_COLUMN_H
#define CREAK_CLI_COSTLY_COLUMN_H

#include "output.h"

#include <creak/report.h>
#include <creak/scan.h>

/* Says so if no row of the scan's file `index` is left, and leaving out one column would keep some. */
void print_costly_column(output *out, const creak_scan *scan, int64_t index, const creak_report *report);

#endif
