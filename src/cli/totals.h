/* The sum of the reports of a `verify`, and the exit status that follows from it. */
#ifndef CREAK_CLI_TOTALS_H
#define CREAK_CLI_TOTALS_H

#include "output.h"

#include <creak/listing.h>
#include <creak/report.h>

enum {
    VERDICTS = CREAK_VERDICT_DAMAGED + 1,
    COUNTERS = CREAK_COUNT_FOOTERS_AUTHENTICATED + 1,
    SKIP_CAUSES = CREAK_SKIPPED_TABLE_METADATA + 1,
    MOST_NAMES = 256, /* more than there are reasons, or known bugs */
};

/* How many files have a finding with this reason, or this writer's bug. */
typedef struct file_count {
    const char *name, *advice; /* static */
    int64_t files, last_file;
} file_count;

typedef struct file_counts {
    file_count items[MOST_NAMES];
    size_t count;
} file_counts;

/* A zeroed one is empty. */
typedef struct totals {
    int64_t files, rows, verdicts[VERDICTS], skipped[SKIP_CAUSES];
    int64_t counts[COUNTERS], counts_of_ok[COUNTERS];
    file_counts errors, warnings, bugs;
    uint32_t codes[VERDICTS]; /* of the errors that lead to each verdict, as a set of 1 << code */
    int first_error_code, first_warning_code;
} totals;

void totals_add(totals *sum, const creak_report *report);
/* After the last report. */
void totals_finish(totals *sum, const creak_scan *scan);

/* In the order of the words of --fail-on. */
typedef enum gate { GATE_FIRST_ERROR = -1, GATE_DAMAGED, GATE_SUSPECT, GATE_MISLEADING, GATE_WARNING } gate;

int totals_status(const totals *sum, gate level, bool warnings_fail);

/* One line, for --report. The caller frees it. NULL without memory. */
char *totals_json(const totals *sum, int status);

#endif
