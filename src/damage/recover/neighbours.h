#ifndef CREAK_DAMAGE_RECOVER_NEIGHBOURS_H
#define CREAK_DAMAGE_RECOVER_NEIGHBOURS_H

#include "io/input.h"

/* Appends up to `most` of the other files in the folder of a file on disk: those nearest to it by name, in order, and
 * none that is hidden. Any other source has none. Fails only without memory. */
creak_error *origins_beside(const origin *file, size_t most, origin_list *out);

#endif
