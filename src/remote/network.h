/* The thread that runs the requests of one creak_remote side by side, on libcurl's multi interface, and the connections
 * that it keeps. It starts with the first request. Counted, and shared by threads. */
#ifndef CREAK_REMOTE_NETWORK_H
#define CREAK_REMOTE_NETWORK_H

#include "request.h"

/* NULL without memory. */
network *network_new(void);
network *network_retain(network *shared);
/* Accepts NULL. Every request is idle by the last release. */
void network_release(network *shared);

/* Requests start in this order, as their settings leave room. One that cannot start is idle, with an error. */
void network_submit(request *asked);
/* Asks for a request to be dropped, and does not wait. Cancelling many before stopping each is faster. */
void network_cancel(request *asked);
/* Afterwards the request is idle. This waits for the thread, but never for a server. */
void network_stop(request *asked);

typedef struct progress {
    bool has_ended;
    int64_t arrived; /* the first bytes of the range, which may be used */
} progress;

progress network_progress(request *asked);
/* Waits until that many bytes have arrived or the request has ended, and starts it at once if it is queued. Fails only
 * if the resource or the network is interrupted. */
creak_error *network_wait(request *asked, int64_t bytes, progress *out);

/* Safe in a signal handler. */
void network_interrupt(network *shared, bool is_interrupted);
void network_interrupt_resource(resource *target, bool is_interrupted);

#endif
