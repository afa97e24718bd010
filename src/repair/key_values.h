/* The key-value metadata of a repair's output: the source's, less what the repair has made false. */
#ifndef CREAK_REPAIR_KEY_VALUES_H
#define CREAK_REPAIR_KEY_VALUES_H

#include "repair/job.h"

/* Call it after the last row group. `keeps_all` is of the columns. The report is told of all that is left out, and the
 * writer of a lack of memory. */
void list_key_values(repair_job *job, bool keeps_all, list_writer *out);

#endif
