/* Reasons to doubt a footer that parses. No checksum covers it, but it says most things twice. */
#ifndef CREAK_DAMAGE_RECOVER_FOOTER_DOUBT_H
#define CREAK_DAMAGE_RECOVER_FOOTER_DOUBT_H

#include "damage/recover/recover.h"

/* The first place where the footer contradicts itself or its pages, or differs by one bit from the schema of `named`,
 * which may be NULL. Most sound files cost no read. */
creak_error *find_footer_doubt(const creak_file *file, const creak_file *named);

/* A false total of rows occurs in sound files, and so do bytes between chunks. But a total that is too high, with a
 * page among those bytes, means that the footer omits a row group. Reads nothing unless the total is too high. */
creak_error *find_omitted_group(const input *in, const creak_metadata *footer, const options *limits);

/* `schema-does-not-fit` for a column that the hints' schema, if any, stores alike, and whose values mean something else
 * in each. Other differences are those of a table that has changed, or of two writers. */
creak_error *check_same_meaning(const schema *own, const char *file, const recovery_hints *hints);

#endif
