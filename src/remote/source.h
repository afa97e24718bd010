/* Objects as sources of a scan. */
#ifndef CREAK_REMOTE_SOURCE_H
#define CREAK_REMOTE_SOURCE_H

#include "ahead.h"

typedef struct remote_source remote_source;

/* Consumes `url`, which is NULL if memory ran out. NULL without memory. */
remote_source *remote_source_new(client *via, ahead_group *group, char *url);
/* Accepts NULL. */
void remote_source_free(remote_source *source);

/* Starts to open the object, unless that is under way. The next reader takes over the result, be it the open object or
 * the error. With false, drops it again. */
void remote_source_expect(remote_source *source, bool is_expected);
/* Does that, and waits as object_peek does. No scan has the source yet. */
creak_error *remote_source_peek(remote_source *source, int *status, int64_t *size);

/* Hands the source over to the scan. */
void remote_source_add(remote_source *source, creak_scan *scan, const char *name);

#endif
