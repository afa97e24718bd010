/* From an s3:// URL to the files that it means: an object, those under a prefix, or those that match a pattern. */
#ifndef CREAK_REMOTE_BUCKET_H
#define CREAK_REMOTE_BUCKET_H

#include "source.h"

/* Objects that were asked for before a reader reached them. Each holds its last bytes until it is read. */
enum { MAX_PROBES = 128 };

/* An s3:// URL on its way into a scan. A zeroed one is empty. */
typedef struct location {
    char *text;
    s3_url url;
    client *via;
    ahead_group *group;    /* borrowed */
    remote_source *object; /* that has the URL's very key; NULL if that ends in '/' */
} location;

/* Takes over `via`, completes its settings, and asks the store for the object without waiting. `out` is to be cleared
 * either way. */
creak_error *location_start(client *via, ahead_group *group, const char *text, location *out);
creak_error *location_add(location *found, creak_scan *scan);
void location_clear(location *found);

/* Adds a source that was named by itself, if the scan's patterns allow it. Consumes it. */
void add_lone_source(remote_source *source, creak_scan *scan, const char *name);

#endif
