/* What a footer from a metadata source must pass before it is used on a file. */
#ifndef CREAK_FILE_SUPPLIED_H
#define CREAK_FILE_SUPPLIED_H

#include "file/metadata.h"

/* Fails with `stale-identity`, then `stale-trailer`, then `limit-exceeded`. Reads the file's last eight bytes only. */
creak_error *supplied_footer_check(const creak_metadata *supplied, const input *in, const options *limits);
/* Whether the identities show that the footer is this file's, even if it was read under another query. */
bool identity_proves_same(const creak_metadata *supplied, const input *in);

#endif
