/* The type that a column's traits suggest, in the words that typed.h parses. */
#ifndef CREAK_DAMAGE_RECOVER_PROPOSE_H
#define CREAK_DAMAGE_RECOVER_PROPOSE_H

#include "damage/recover/probe.h"

/* Its sets are not empty. */
void propose_type(text *out, const probe *of, const traits *column);
/* A few of its values under that type, with commas between them. The text is raw, and may be empty. */
void propose_values(text *out, const probe *of, const traits *column);

#endif
