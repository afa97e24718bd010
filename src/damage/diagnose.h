/* Says what a file is, when it has no footer to be read. */
#ifndef CREAK_DAMAGE_DIAGNOSE_H
#define CREAK_DAMAGE_DIAGNOSE_H

#include "io/input.h"

/* Consumes an error of metadata_read, and returns one that names the cause, as far as a few bounded reads show it; or
 * the I/O error of one of those. */
creak_error *diagnose(const input *in, creak_error *plain);

#endif
