/* Where a request's next exchange goes, and with which credentials: redirects, regions and renewed keys. Only the
 * network thread calls these functions. */
#ifndef CREAK_REMOTE_ROUTE_H
#define CREAK_REMOTE_ROUTE_H

#include "exchange.h"
#include "process.h"
#include "url.h"

#include <curl/curl.h>

/* A bucket that is in another region than the settings say. */
typedef struct moved_bucket {
    char *configured_url;
    char region[MAX_REGION_SIZE + 1];
} moved_bucket;

/* What requests learn for each other, whichever URL they are for. A zeroed one is empty. */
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

/* Where the redirects of a URL last led, so that later requests go straight there until that address is refused. */
typedef struct shortcut {
    web_url url; /* without a target if there is none */
    bool is_trusted, has_worked;
    int64_t number;             /* counts the addresses that were stored */
    int unusable;               /* addresses in a row that served only the request that was sent there */
    const struct route *finder; /* asks for the next address, while the others wait */
} shortcut;

/* An object or a page of a listing, as all requests for it share it. A zeroed one needs `via` and `url`. */
typedef struct resource {
    const client *via; /* borrowed, as is the URL */
    const char *url;
    shortcut shortcut;
    _Atomic int64_t requests, bytes; /* what it has cost */
    atomic_bool is_interrupted;
} resource;

void resource_clear(resource *unused);

/* A zeroed one starts at its resource's URL. */
typedef struct route {
    web_url hop; /* where redirects or the shortcut have led; without a target before that */
    bool left_origin;
    int redirects;
    int64_t shortcut_number; /* 0 unless the attempt began at a shortcut */
    int stale_shortcuts, fresh_refusals, region_changes;
    char region[MAX_REGION_SIZE + 1]; /* of the last exchange */
    int64_t awaited_run, signing_run; /* of the credential process */
    bool renewed_keys, uses_ca_folder, tried_both_ca;
} route;

/* Completes the plan, and makes its exchange. Without an error `*out` may be NULL, to say that it must wait. */
creak_error *route_send(route *way, resource *target, session *known, exchange_plan *plan, exchange **out);
/* For a 200 or 206. */
void route_arrive(route *way, resource *target);
/* After an exchange: whether to send another at once, as part of the same attempt. May change the result's outcome. */
bool route_continues(route *way, resource *target, session *known, exchange_result *result);
/* Ends the attempt; the next starts afresh. */
void route_reset(route *way, resource *target);

#endif
