/* Getting a range of a resource, or all of it, in as many exchanges as that takes. The network thread drives it. */
#ifndef CREAK_REMOTE_REQUEST_H
#define CREAK_REMOTE_REQUEST_H

#include "ring.h"
#include "route.h"

typedef struct request request;

/* What becomes of the bytes. These run on the network thread, and may set the request's error. */
typedef struct request_kind {
    /* Sees the head of each 200 or 206, and may change the range. False refuses the body. May be NULL. */
    bool (*begin)(request *asked, const response *head);
    /* Is given the bytes of the range in order, each once; without a range, from the first again after `begin`. False
     * refuses the rest. */
    bool (*take)(request *asked, const uint8_t *bytes, size_t size);
    /* Called at the end, also after a failure. True if it has set the request up for another exchange. May be NULL. */
    bool (*next)(request *asked);
} request_kind;

typedef enum request_state { REQUEST_IDLE, REQUEST_QUEUED, REQUEST_RUNNING } request_state;

/* It is the first member of its kind's struct. While it is not idle, only the network may touch it. */
struct request {
    const request_kind *kind;
    resource *target;
    const char *whole_name; /* what errors call it without a range, such as "the listing" */
    int64_t offset, length; /* as in an exchange_plan */
    bool may_end_early;     /* the object's size is not known, so it may end inside the range */
    bool has_version;
    version version; /* which every response must be from */

    int64_t received;
    int status;            /* of the last response, or 0 */
    bool range_is_refused; /* by a server that may take another form of it */
    creak_error *error;    /* names no file */

    /* The present attempt. */
    route route;
    exchange *exchange; /* NULL between two */
    int64_t attempts, received_before, not_before_ms;
    bool is_declined;

    /* The network's, under its lock. */
    ring link;
    request_state state;
    int64_t arrived, awaited; /* bytes that readers may use, and the fewest that one of them waits for, or 0 */
    int restarts;             /* after it was shut out */
    bool is_cancelled;
};

/* Sets the range, and forgets the bytes and failures so far. */
void request_aim(request *asked, int64_t offset, int64_t length);

/* Both return false once the request has ended. The first makes an exchange, unless the request must wait. */
bool request_send(request *asked, session *known);
bool request_end_exchange(request *asked, session *known, CURLcode code);
/* Drops the present attempt at any point, and does not count it. Its exchange is in no multi handle. */
void request_abandon(request *asked);

/* The wait after `attempts` have failed: from half of its ceiling up to it, by `random`. */
int64_t backoff_ms(int64_t first_ceiling_ms, int64_t attempts, uint32_t random);

#endif
