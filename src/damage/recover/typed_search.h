/* The candidate for a schema that the caller typed. */
#ifndef CREAK_DAMAGE_RECOVER_TYPED_SEARCH_H
#define CREAK_DAMAGE_RECOVER_TYPED_SEARCH_H

#include "damage/recover/candidate.h"
#include "damage/recover/probe.h"

/* Reads each page once. Fails with `schema-syntax`, CREAK_IO or a limit; or with `schema-does-not-fit`, which names the
 * first wrong column and what would fit there. `out` is to be cleared anyway. */
creak_error *candidate_of_typed(const probe_target *target, creak_bytes typed, schema_candidate *out);

#endif
