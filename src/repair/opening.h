/* Opening the file that is to be repaired. */
#ifndef CREAK_REPAIR_OPENING_H
#define CREAK_REPAIR_OPENING_H

#include "repair/job.h"

/* Sets `job->file`, which no one else uses, and adds to the report what was found on the way. */
creak_error *open_source(repair_job *job);

#endif
