/* Writes the rows that an examined row group keeps. */
#ifndef CREAK_REPAIR_COPY_H
#define CREAK_REPAIR_COPY_H

#include "repair/examine.h"

/* The group's lost rows are settled. `original` starts with its RowGroup in the footer. Writes nothing if no row is
 * kept. Fails if the source cannot be read again; a failure to write is left in the job's writer. */
creak_error *copy_group(repair_job *job, const found_group *group, creak_bytes original);

#endif
