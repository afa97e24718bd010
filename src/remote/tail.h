/* The request that opens an object: it finds the size and version, and brings the last bytes. It asks in these ways in
 * turn, until the server takes one:
 *
 *     bytes=-131072 --refused-->  bytes=0-0  --refused, or no size-->  no range
 *          |                          |
 *          +--ignored, with a size----+--> bytes=FIRST-LAST
 *
 * A server that ignores a range by offset too has its whole body kept. */
#ifndef CREAK_REMOTE_TAIL_H
#define CREAK_REMOTE_TAIL_H

#include "request.h"
#include "spool.h"

enum { TAIL_SIZE = 128 << 10 };

typedef enum tail_step { ASK_FROM_END, ASK_FIRST_BYTE, ASK_BY_OFFSET, ASK_WHOLE } tail_step;

/* Once it has ended without an error, the request's version is the object's, with a size. */
typedef struct tail_request {
    request request;
    spool bytes;
    tail_step step;
    atomic_bool is_wanted; /* until it is, a large body is not taken */
    bool is_put_off;       /* it ended for that reason, with nothing */
} tail_request;

/* Leaves it ready to be submitted. */
void tail_start(tail_request *tail, resource *target);
/* The request is idle. */
void tail_clear(tail_request *tail);

#endif
