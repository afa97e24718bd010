#include "object.h"

enum { TRAILER_SIZE = 8, COMPARED_BLOCK = 4096 };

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

/* False without memory. */
static bool start_read_ahead(object *open, ahead_group *group) {
    if (!open->ahead)
        open->ahead = read_ahead_new(group, &open->resource, object_version(open), tail_offset(open));
    return open->ahead;
}

static creak_error *fetch_tail(object *coming) {
    tail_request *tail = &coming->tail;
    tail->is_wanted = true;
    creak_error *error = wait_for_tail(coming);
    if (!error && tail->is_put_off) {
        tail->is_put_off = false;
        network_submit(&tail->request);
        error = wait_for_tail(coming);
    }
    return error ? error : creak_error_copy(tail->request.error);
}

creak_error *object_open(object *coming, ahead_group *group) {
    creak_error *error = fetch_tail(coming);
    return error || start_read_ahead(coming, group) ? error : remote_no_memory(NULL);
}

/* A file ends in its footer's length and a magic number. */
static int64_t footer_start(const object *open) {
    uint8_t trailer[TRAILER_SIZE] = {0};
    const spool *tail = &open->tail.bytes;
    if (tail->size >= sizeof trailer)
        creak_error_free(spool_read(tail, tail->size - sizeof trailer, trailer, sizeof trailer));
    int64_t length = trailer[0] | trailer[1] << 8 | trailer[2] << 16 | (int64_t)trailer[3] << 24;
    return object_version(open)->size - TRAILER_SIZE - (memcmp(trailer + 4, "PAR", 3) == 0 ? length : 0);
}

bool object_prepare(object *coming, ahead_group *group, int32_t need) {
    if (!network_progress(&coming->tail.request).has_ended || coming->tail.is_put_off)
        return false;
    if (coming->tail.request.error || need == CREAK_NEED_END || !start_read_ahead(coming, group))
        return true;
    int64_t most = coming->resource.via->settings.read_ahead_bytes / 2, end = tail_offset(coming);
    int64_t start = need == CREAK_NEED_ALL && end <= most ? 0 : footer_start(coming);
    bool covers_need = need != CREAK_NEED_ALL || start == 0;
    if (start >= end)
        return covers_need;
    if (start < 0 || end - start > most)
        return false;
    if (!coming->is_prepared) {
        read_ahead_announce(coming->ahead, start, end - start);
        coming->footer_start = start;
        coming->is_prepared = true;
    }
    return read_ahead_has_arrived(coming->ahead, start, end - start) && covers_need;
}

void object_will_read(object *open, int64_t offset, int64_t length) {
    int64_t footer = atomic_exchange(&open->footer_start, 0);
    if (footer)
        read_ahead_release(open->ahead, footer, tail_offset(open) - footer);
    read_ahead_announce(open->ahead, offset, length);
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
        creak_error *error = read_ahead_read(open->ahead, offset, bytes, length);
        *(error ? &open->has_failed : &open->is_unconfirmed) = true;
        return error;
    }
    read_ahead_start(open->ahead);
    return spool_read(&open->tail.bytes, (size_t)in_tail, bytes, (size_t)*length);
}

/* The tail has the footer, with the offsets and statistics of all that comes before it. */
static creak_error *compare_tails(const object *before, const object *now) {
    const spool *old = &before->tail.bytes, *new = &now->tail.bytes;
    bool is_same = object_version(before)->size == object_version(now)->size;
    uint8_t blocks[2][COMPARED_BLOCK];
    creak_error *error = NULL;
    for (size_t left = MIN(old->size, new->size), size; is_same && !error && left > 0; left -= size) {
        size = MIN(left, COMPARED_BLOCK);
        if (!(error = spool_read(old, old->size - left, blocks[0], size)) &&
            !(error = spool_read(new, new->size - left, blocks[1], size)))
            is_same = memcmp(blocks[0], blocks[1], size) == 0;
    }
    return is_same ? error : REMOTE_ERROR(FILE_CHANGED, NULL, "The object changed during the read: its end is another");
}

creak_error *object_confirm(object *open) {
    const version *opened = object_version(open);
    if (*opened->etag || *opened->modified || open->has_failed || !atomic_exchange(&open->is_unconfirmed, false))
        return NULL;
    object *again = object_request(open->resource.via, open->resource.url);
    if (!again)
        return remote_no_memory(NULL);
    creak_error *error = fetch_tail(again);
    error = error ? error : compare_tails(open, again);
    open->resource.requests += again->resource.requests;
    open->resource.bytes += again->resource.bytes;
    if (error)
        open->is_unconfirmed = true;
    object_free(again);
    return error;
}
