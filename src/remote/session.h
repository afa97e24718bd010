/* What requests learn for each other, whichever URL they are for. Only the network thread uses it. */
#ifndef CREAK_REMOTE_SESSION_H
#define CREAK_REMOTE_SESSION_H

#include "process.h"
#include "url.h"

#include <curl/curl.h>

/* A bucket that is in another region than the settings say. */
typedef struct moved_bucket {
    char *configured_url;
    char region[MAX_REGION_SIZE + 1];
} moved_bucket;

/* A zeroed one is empty. */
typedef struct session {
    struct {
        credential_process *items;
        size_t count, capacity;
    } processes;
    struct {
        moved_bucket *items;
        size_t count, capacity;
    } buckets;
    bool prefers_ca_folder; /* a certificate was not in the file of them */
    CURLSH *tls_sessions;   /* spares later connections a full handshake; may be NULL */
} session;

void session_clear(session *known);

/* The one process with that command, until the next call. NULL without memory. */
credential_process *session_process(session *known, const char *command);
/* The region to which the bucket was followed, or NULL. */
const char *session_region(const session *known, const char *bucket_url);
/* False without memory. */
bool session_set_region(session *known, const char *bucket_url, const char *region);

#endif
