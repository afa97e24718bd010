#include "object.h"

object *object_request(const client *via, const char *url) {
    object *coming = malloc(sizeof *coming);
    if (!coming)
        return NULL;
    *coming = (object){.resource = {.via = via, .url = url}};
    tail_start(&coming->tail, &coming->resource);
    network_submit(&coming->tail.request);
    return coming;
}

static creak_error *wait_for_tail(object *coming) {
    return network_wait(&coming->tail.request, INT64_MAX, &(progress){0});
}

creak_error *object_peek(object *coming, int *status, int64_t *size) {
    const request *asked = &coming->tail.request;
    creak_error *error = wait_for_tail(coming);
    *status = error ? 0 : asked->status;
    *size = error || asked->error || coming->tail.is_put_off ? CREAK_UNKNOWN : asked->version.size;
    return error;
}

static int64_t tail_offset(const object *open) {
    return object_version(open)->size - (int64_t)open->tail.bytes.size;
}

creak_error *object_open(object *coming, ahead_group *group) {
    tail_request *tail = &coming->tail;
    tail->is_wanted = true;
    creak_error *error = wait_for_tail(coming);
    if (!error && tail->is_put_off) {
        tail->is_put_off = false;
        network_submit(&tail->request);
        error = wait_for_tail(coming);
    }
    if (error || tail->request.error)
        return error ? error : creak_error_copy(tail->request.error);
    coming->ahead = read_ahead_new(group, &coming->resource, object_version(coming), tail_offset(coming));
    return coming->ahead ? NULL : remote_no_memory(NULL);
}

void object_free(object *old) {
    if (!old)
        return;
    read_ahead_free(old->ahead);
    network_stop(&old->tail.request);
    tail_clear(&old->tail);
    resource_clear(&old->resource);
    free(old);
}

creak_error *object_read(object *open, int64_t offset, uint8_t *bytes, int64_t *length) {
    int64_t in_tail = offset - tail_offset(open);
    if (in_tail < 0) {
        *length = MIN(*length, -in_tail);
        return read_ahead_read(open->ahead, offset, bytes, length);
    }
    read_ahead_start(open->ahead);
    return spool_read(&open->tail.bytes, (size_t)in_tail, bytes, (size_t)*length);
}
