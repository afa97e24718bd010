/* The file that --report names. */
#ifndef CREAK_CLI_REPORT_FILE_H
#define CREAK_CLI_REPORT_FILE_H

#include "session.h"

/* Both do nothing without --report. They return 0, or print the failure and return EXIT_CANNOT_WRITE. */

/* Called before any work, so that a path that cannot be written costs none. */
int report_file_open(session *run);
/* Frees `json`, which is NULL if there was no memory for it. */
int report_file_write(session *run, char *json);

#endif
