/* If values without a CRC disagree with their metadata, either may be what is wrong. Writing
 * such values under new statistics and a CRC would make damage look sound, so their rows are left out. */
#ifndef CREAK_REPAIR_SUSPECTS_H
#define CREAK_REPAIR_SUSPECTS_H

#include "repair/examine.h"

/* Sets `is_contradicted` on each page that a finding may be about, whether or not it has a CRC. */
void suspects_mark(examination *exam);
/* Loses the rows of those that have no CRC, and notes them in the findings. False without memory. */
bool suspects_drop(examination *exam);

#endif
