/* Errors and warnings, as people read them. */
#ifndef CREAK_CLI_FINDINGS_H
#define CREAK_CLI_FINDINGS_H

#include "output.h"

#include <creak/report.h>
#include <creak/scan.h>

/* One line: "error: [place] text (code, reason)". */
void print_error(output *out, const creak_error *error);
void print_mended(output *out, const creak_error *mended);
/* One line on what to do about the error, unless its message says so already. */
void print_advice(output *out, const creak_error *error);

/* Every error and warning, and whether any were past the cap. With `losses`, the rows that each error cost. */
void print_findings(output *out, const creak_report *report, bool losses);

/* If damage in one column of the scan's file `index` costs every row, and the others are whole, says so. */
void print_costly_column(output *out, const creak_scan *scan, int64_t index, const creak_report *report);

/* Consumes the error. NULL without memory. */
creak_report *report_of_error(creak_error *error);

/* Starts a line that is no finding. */
void start_note(output *out);

#endif
