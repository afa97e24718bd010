/* The parts of the output's footer that come from the source's: the schema, the key-value metadata, and the writer. */
#ifndef CREAK_REPAIR_FOOTER_H
#define CREAK_REPAIR_FOOTER_H

#include "repair/job.h"

/* Fills `job->kept_as` from the columns that the scan selects. Fails with misuse, without memory, or for a
 * column that cannot be moved to another file. */
creak_error *choose_columns(repair_job *job);
/* Ends the output. A failure is left in the job's writer. */
void write_footer(repair_job *job);

/* Appends the `created_by` of a repaired file whose source had this one. */
void add_repaired_by(text *out, creak_bytes created_by);

#endif
