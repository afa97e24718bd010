/* The part of a schema's trial that looks at the values of the row groups that were placed. */
#ifndef CREAK_DAMAGE_RECOVER_VALUES_TRIAL_H
#define CREAK_DAMAGE_RECOVER_VALUES_TRIAL_H

#include "damage/recover/candidate.h"
#include "damage/recover/layout.h"
#include "damage/recover/sample.h"

/* A named schema is refused if most of a column's values can hardly be of its type. One that is guessed is refused if
 * that holds in any row group, or if the values are far from those of the file that it came from. Fails with CREAK_IO,
 * or with `schema-does-not-fit` at the first such column. */
creak_error *check_values_fit(page_sampler *sampler, const file_layout *layout, const schema_candidate *candidate);

#endif
