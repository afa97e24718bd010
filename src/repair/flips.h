/* Mending single flipped bits. The source is never written to: a bit is flipped back each time that its byte is read.
 */
#ifndef CREAK_REPAIR_FLIPS_H
#define CREAK_REPAIR_FLIPS_H

#include "repair/examine.h"

/* Makes `job->file`, which no one else uses, read through `job->flips`. */
void flips_attach(repair_job *job);
void flips_clear(flip_list *flips);

/* Examines the row groups, and again until each flip that a CRC locates has been tried. A flip stays only if it leaves
 * a page that decodes and contradicts no claim. Afterwards `mended` has gained the errors
 * of those flips. They hold until the next call. */
creak_error *examine_with_flips(examination *exam, error_list *mended);

#endif
