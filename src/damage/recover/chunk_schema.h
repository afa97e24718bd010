/* The schema as a footer's chunks give it. Each repeats its column's path and physical type, so they outvote a damaged
 * element of the schema, and stand in for those that were overwritten. */
#ifndef CREAK_DAMAGE_RECOVER_CHUNK_SCHEMA_H
#define CREAK_DAMAGE_RECOVER_CHUNK_SCHEMA_H

#include "damage/recover/partial_footer.h"

/* Finds a leaf that no chunk has, in a schema that lacks the column of some chunk; or NULL. False without memory. */
bool find_disputed_leaf(const partial_footer *footer, const schema *columns, const leaf **out);

/* For a footer whose schema is missing or disputed: puts in its place the one that the chunks give, with the elements
 * that survive, if there is one. The footer's offsets count from `file_start`. Fails only with CREAK_IO. */
creak_error *mend_schema_by_chunks(partial_footer *footer, const input *in, int64_t file_start, const options *limits);

#endif
