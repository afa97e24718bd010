/* Where a file without a footer gets its schema, key-value metadata and writer from. */
#ifndef CREAK_DAMAGE_RECOVER_SCHEMA_SEARCH_H
#define CREAK_DAMAGE_RECOVER_SCHEMA_SEARCH_H

#include "damage/recover/candidate.h"
#include "damage/recover/recover.h"
#include "damage/recover/subfiles.h"

/* Takes the schema from what is left of the footer, or else from the hints, or else from the neighbours at
 * `*next_place` or beyond, as neighbours_ask does. What the first lacks comes from the other two. Fails with CREAK_IO,
 * or with `schema-does-not-fit` if a named schema contradicts the footer; `out` is to be cleared anyway. */
creak_error *candidate_find(const input *in, const subfile *file, const recovery_hints *hints, const options *limits,
                            size_t *next_place, schema_candidate *out);

#endif
