/* What a summary holds. It keeps no report: a file is worded for each format as it is added. */
#ifndef CREAK_VERIFY_SUMMARY_SUMMARY_H
#define CREAK_VERIFY_SUMMARY_SUMMARY_H

#include "io/listing.h"
#include "verify/markup.h"

#include <creak/summary.h>

enum { VERDICTS = CREAK_VERDICT_DAMAGED + 1, TIME_SIZE = 32 };

/* How many files have a finding with this reason, or this writer's bug. Most files first. */
typedef struct file_count {
    char *name, *advice;
    int64_t files, last_file;
} file_count;

typedef LIST(file_count) file_counts;

/* A file as the page shows it: with all that is known, or in a line. */
typedef struct shown_file {
    char *folder, *full, *brief; /* `full` is NULL where there is no room for it */
} shown_file;

/* Where not all files fit, the worst are taken. That is not known until the end, so each verdict has room for all. */
typedef struct worst_files {
    name_list json;
    LIST(shown_file) shown;
    size_t full_bytes, brief_bytes;
} worst_files;

struct creak_summary {
    int32_t fail_on;
    int64_t max_listed;
    int64_t files, rows, verdicts[VERDICTS], skipped[SKIP_CAUSES];
    int64_t counts[COUNTER_COUNT], counts_of_ok[COUNTER_COUNT];
    int64_t other_schemas;  /* files that are `damaged` for their schema alone */
    uint32_t failing_codes; /* a set of 1 << code */
    bool has_failing_error;
    file_counts errors, warnings, bugs;
    char *place; /* the start that all names share, in whole parts */

    char started[TIME_SIZE]; /* ISO 8601; empty if the time was not set */
    int64_t milliseconds;
    creak_error *failure;

    worst_files listed[VERDICTS];
    text test_cases;
    int64_t failed_cases, unverified_cases;
    bool out_of_memory;
};

static inline int64_t result_count(const creak_result *result, size_t counter) {
    return counter < result->counter_count ? MAX(result->counts[counter], 0) : 0;
}

/* The size of the name's folder, with its '/'. */
static inline size_t folder_size_of(const char *name) {
    const char *slash = strrchr(name, '/');
    return slash ? (size_t)(slash + 1 - name) : 0;
}

/* The first of the errors that give the file its verdict, or else its first finding; NULL if it has none. */
const creak_finding *decisive_finding(const creak_result *result);

/* words.c: what the text and the page both say. */

typedef struct verdict_line {
    int32_t verdict;
    int64_t files;
    const char *meaning;
} verdict_line;

/* Worst first, and only those that have files. Gives their number. */
size_t verdict_lines(const creak_summary *sum, verdict_line lines[VERDICTS + 1]);

/* "12 nouns text", or "12 of 40 nouns text" if `all` is over 1. */
typedef struct check_line {
    int64_t count, all;
    const char *noun, *text;
} check_line;

typedef struct check_lines {
    check_line items[12];
    size_t count;
} check_lines;

check_lines passed_checks(const creak_summary *sum);
check_lines open_checks(const creak_summary *sum);
extern const char *const skip_causes[SKIP_CAUSES];
void add_summary_text(text *out, const creak_summary *sum, bool has_colour);

/* The other formats. Each `_take` notes one file, before it is counted, and is false without memory. */

/* `first` is the file's first error, and may be NULL. */
bool json_take(creak_summary *sum, const creak_result *result, const creak_error *first);
void add_summary_json(text *out, const creak_summary *sum);

/* `failing_codes` are those that the file adds to the summary's. */
bool junit_take(creak_summary *sum, const creak_result *result, uint32_t failing_codes);
void add_summary_junit(text *out, const creak_summary *sum);

bool page_take(creak_summary *sum, const creak_result *result);
void add_summary_page(text *out, const creak_summary *sum);

#endif
