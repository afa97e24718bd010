/* The one test of a schema that a file does not state, or may state wrongly: its pages must form row groups of those
 * columns, and their values must be of those types. */
#ifndef CREAK_DAMAGE_RECOVER_TRIAL_H
#define CREAK_DAMAGE_RECOVER_TRIAL_H

#include "damage/recover/candidate.h"
#include "damage/recover/layout.h"

/* It points into its candidate. */
typedef struct schema_trial {
    page_list taken;
    file_layout layout;
} schema_trial;

/* Fails with CREAK_IO or a limit; or with `schema-does-not-fit`, whose place has the first wrong column if that is
 * known. `out` is to be cleared anyway. */
creak_error *trial_run(const input *in, const subfile *file, const options *limits, const schema_candidate *candidate,
                       page_list_progress progress, schema_trial *out);
void trial_clear(schema_trial *trial);

#endif
