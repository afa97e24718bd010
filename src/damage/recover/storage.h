/* From a typed schema, and the traits of each of its leaves, to the schema that the file had: which fields are
 * optional, how each type is stored, and the units of times. */
#ifndef CREAK_DAMAGE_RECOVER_STORAGE_H
#define CREAK_DAMAGE_RECOVER_STORAGE_H

#include "damage/recover/candidate.h"
#include "damage/recover/probe.h"

/* Sets the two sets of `out` to all the ways in which the leaf may be stored, and has the probe try them. One is empty
 * if the probe can take no more. */
void storage_find_ways(probe *pages, const leaf *typed, traits *out);

/* Sets all of the candidate but its standing and reason, and adds to its description. Fails with `schema-does-not-fit`
 * where the pages leave the meaning of nulls open, or give a column the name of another. */
creak_error *storage_choose(const probe_target *target, const probe *pages, const schema *typed, const traits *columns,
                            schema_candidate *out);

#endif
