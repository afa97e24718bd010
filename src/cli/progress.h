/* One line on a terminal that says how far long work has come. */
#ifndef CREAK_CLI_PROGRESS_H
#define CREAK_CLI_PROGRESS_H

#include "output.h"

#include <creak/audit.h>

typedef struct progress {
    output *out;
    int64_t next_ms;           /* when the line is drawn next */
    int64_t files, files_done; /* kept by the caller */
    size_t shown;              /* the columns that it covers */
} progress;

progress progress_start(output *out);
/* `self` is a progress. It draws nothing unless the output is a terminal. */
creak_progress progress_update;
/* Before anything else is printed. */
void progress_erase(progress *line);

/* On a clock that is never set. */
int64_t now_ms(void);

#endif
