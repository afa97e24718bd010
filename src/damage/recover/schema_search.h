/* Where a file without a footer gets its schema, key-value metadata and writer from. */
#ifndef CREAK_DAMAGE_RECOVER_SCHEMA_SEARCH_H
#define CREAK_DAMAGE_RECOVER_SCHEMA_SEARCH_H

#include "damage/recover/candidate.h"
#include "damage/recover/partial_footer.h"
#include "file/file.h"

/* Takes the schema from what is left of the footer, or else from `schema_file`, which may be NULL, or else from the
 * sound files beside `in`. What the first lacks comes from the other two. Fails with CREAK_IO, or with
 * `schema-does-not-fit` if `schema_file` contradicts the footer; `out` is to be cleared anyway. */
creak_error *schema_source_find(const input *in, const partial_footer *partial, const creak_file *schema_file,
                                const options *limits, schema_candidate *out);

#endif
