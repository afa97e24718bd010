/* An object that is open or being opened: its size and version, its last bytes, and ranges of that version. */
#ifndef CREAK_REMOTE_OBJECT_H
#define CREAK_REMOTE_OBJECT_H

#include "ahead.h"
#include "tail.h"

typedef struct object {
    resource resource;
    tail_request tail;
    read_ahead *ahead;            /* NULL until it is open */
    _Atomic int64_t footer_start; /* of a footer that object_prepare announced, until a reader announces more; or 0 */
    atomic_bool is_unconfirmed;   /* bytes before its tail were read since object_confirm */
    atomic_bool has_failed;       /* a read has, so the caller has its error already */
    bool is_prepared;
} object;

/* Sends the first request, and does not wait. The client and the URL are borrowed. NULL without memory. */
object *object_request(const client *via, const char *url);
/* Waits for that request. `*status` is that of the last response, and `*size` is CREAK_UNKNOWN after a failure. Fails
 * only if it is interrupted. */
creak_error *object_peek(object *coming, int *status, int64_t *size);
/* Waits until the object is open. Errors name no file. */
creak_error *object_open(object *coming, ahead_group *group);
/* Does not wait. Once the last bytes are there, announces what else `need`, a CREAK_NEED_ constant, covers. Returns
 * whether the object can be opened, and that be read, without waiting. */
bool object_prepare(object *coming, ahead_group *group, int32_t need);
/* At any stage; never waits for a server. Accepts NULL. */
void object_free(object *old);

static inline const version *object_version(const object *open) {
    return &open->tail.request.version;
}

void object_will_read(object *open, int64_t offset, int64_t length);
/* Fills the first `*length` bytes, which it may shorten. */
creak_error *object_read(object *open, int64_t offset, uint8_t *bytes, int64_t *length);
/* `file-changed` if those bytes may be of another version. Each response is compared with the first by its ETag or
 * date, so this costs a request only where the server gives neither. */
creak_error *object_confirm(object *open);

#endif
