/* The files that --report, --junit and --html name. */
#ifndef CREAK_CLI_REPORT_FILE_H
#define CREAK_CLI_REPORT_FILE_H

#include "session.h"

#include <creak/summary.h>

/* Each does nothing without those flags. They return 0, or print the failure and return EXIT_CANNOT_WRITE. */

/* Opens all three. Called before any work, so that a path that cannot be written costs none. */
int report_file_open(session *run);
/* Frees `json`, which is NULL if there was no memory for it. */
int report_file_write(session *run, char *json);
/* Writes all three. */
int report_file_write_summary(session *run, creak_summary *summary);

#endif
