/* Building reports. */
#ifndef CREAK_ERRORS_REPORT_H
#define CREAK_ERRORS_REPORT_H

#include "base/count.h"
#include "base/ranges.h"
#include "base/text.h"
#include "errors/error.h"

#include <creak/report.h>

enum { COUNTER_COUNT = CREAK_COUNT_FILES_LEFT_ALONE + 1 };

typedef LIST(creak_error *) error_list;

/* What only the report of a repair has. report_copy leaves it out. */
typedef struct repair_outcome {
    bool is_repair;
    char *output; /* NULL if nothing was written */
    error_list mended;
    row_ranges lost;
    bool is_of_folder;
    LIST(creak_report *) parts; /* then, of each file that needed a repair */
} repair_outcome;

struct creak_report {
    reference_count references;
    char *file;
    int64_t rows;
    int64_t counts[COUNTER_COUNT];
    int64_t max_findings;
    error_list errors, warnings;
    repair_outcome repair;
    bool is_audit;
    char *picture;     /* see creak_report_picture; report_copy leaves it out */
    uint32_t evidence; /* error_evidence of every error, also of those past the cap */
};

/* `file` may be NULL. Both give NULL without memory. */
creak_report *report_new(const char *file, int64_t max_findings);
creak_report *report_copy(const creak_report *report);

/* Consumes `finding`, and adds it to the report's errors or warnings, or counts it as dropped. False without memory. */
bool report_add(creak_report *report, error_list *findings, creak_error *finding);
bool report_add_copies(creak_report *report, error_list *findings, const error_list *from);

/* What an error says of its file, as one bit of a set from which the verdict follows. */
uint32_t error_evidence(const creak_error *error);

/* Pieces of creak_report_json. `before` is the punctuation and name that lead up to the value. */
extern const char *const counter_names[COUNTER_COUNT];
void text_add_file(text *out, const char *before, const char *name);
void text_add_finding(text *out, const creak_error *error);
/* Adds `, "name": [...]`, with each finding as creak_report_json gives it. */
void text_add_findings(text *out, const char *name, const error_list *findings);

/* Frees the errors and the list. */
void error_list_clear(error_list *list);

#endif
