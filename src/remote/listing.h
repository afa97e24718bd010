/* The keys under a prefix, through ListObjectsV2. */
#ifndef CREAK_REMOTE_LISTING_H
#define CREAK_REMOTE_LISTING_H

#include "client.h"
#include "s3_xml.h"

/* Lists the keys of the client's bucket that start with `prefix`, page by page. They are sorted, and without the empty
 * objects that only mark a folder. `*status` is that of the last response, or 0. `out` is to be cleared either way.
 * Errors name `name`. */
creak_error *list_keys(const client *via, const char *prefix, const char *name, key_list *out, int *status);

#endif
