#include "source.h"

#include "object.h"

struct remote_source {
    client *via;
    ahead_group *group;
    char *url, *query;
    _Atomic(object *) coming; /* whoever takes it out owns it */
};

/* What tells this object from others of its name, which leaves out the user and all after a '?'. False without memory.
 */
static bool find_query(remote_source *source) {
    const client *via = source->via;
    const char *query = via->bucket ? strstr(source->url, "%3F") : strchr(source->url, '?');
    if (query || via->home.user)
        source->query = formatted("%s@%s", via->home.user ? via->home.user : "", query ? query : "");
    return source->query || !(query || via->home.user);
}

remote_source *remote_source_new(client *via, ahead_group *group, char *url) {
    remote_source *source = url ? malloc(sizeof *source) : NULL;
    if (!source) {
        free(url);
        return NULL;
    }
    *source = (remote_source){.via = client_retain(via), .group = ahead_group_retain(group), .url = url};
    if (find_query(source))
        return source;
    remote_source_free(source);
    return NULL;
}

void remote_source_free(remote_source *source) {
    if (!source)
        return;
    object_free(source->coming);
    client_release(source->via);
    ahead_group_release(source->group);
    free(source->url);
    free(source->query);
    free(source);
}

void remote_source_expect(remote_source *source, bool is_expected) {
    if (!is_expected || !source->coming)
        object_free(atomic_exchange(&source->coming, is_expected ? object_request(source->via, source->url) : NULL));
}

creak_error *remote_source_peek(remote_source *source, int *status, int64_t *size) {
    remote_source_expect(source, true);
    return source->coming ? object_peek(source->coming, status, size) : remote_no_memory(NULL);
}

static creak_error *on_open(void *self, void **handle) {
    remote_source *source = self;
    object *coming = atomic_exchange(&source->coming, NULL);
    coming = coming ? coming : object_request(source->via, source->url);
    creak_error *error = coming ? object_open(coming, source->group) : remote_no_memory(NULL);
    if (error)
        object_free(coming);
    else
        *handle = coming;
    return error;
}

static creak_error *on_stat(void *handle, int64_t *file_size, char identity[CREAK_IDENTITY_SIZE]) {
    const version *opened = object_version(handle);
    *file_size = opened->size;
    memcpy(identity, opened->etag, CREAK_IDENTITY_SIZE);
    return object_confirm(handle);
}

static creak_error *on_read_at(void *handle, int64_t offset, void *bytes, size_t length, size_t *received) {
    int64_t filled = (int64_t)length;
    creak_error *error = object_read(handle, offset, bytes, &filled);
    *received = (size_t)filled;
    return error;
}

static void on_close(void *handle) {
    object_free(handle);
}

static void on_release(void *self) {
    remote_source_free(self);
}

static void on_will_read(void *handle, int64_t offset, int64_t length) {
    object_will_read(handle, offset, length);
}

static void on_traffic(void *handle, int64_t *requests, int64_t *bytes) {
    const object *open = handle;
    *requests = open->resource.requests;
    *bytes = open->resource.bytes;
}

static int64_t on_read_ahead(void *self) {
    return ((const remote_source *)self)->via->settings.read_ahead_bytes;
}

/* The object is taken out meanwhile, so that no other reader opens it. */
static bool on_will_open(void *self, int32_t need) {
    remote_source *source = self;
    remote_source_expect(source, need != CREAK_NEED_NOTHING);
    object *coming = atomic_exchange(&source->coming, NULL);
    bool is_ready = coming && object_prepare(coming, source->group, need);
    object_free(atomic_exchange(&source->coming, coming));
    return is_ready;
}

static bool on_has_arrived(void *handle, int64_t offset, int64_t length) {
    return read_ahead_has_arrived(((object *)handle)->ahead, offset, length);
}

static void on_done_reading(void *handle, int64_t offset, int64_t length) {
    read_ahead_release(((object *)handle)->ahead, offset, length);
}

static void on_interrupt(void *handle, bool is_interrupted) {
    network_interrupt_resource(&((object *)handle)->resource, is_interrupted);
}

static const char *on_query(void *self) {
    return ((const remote_source *)self)->query;
}

void remote_source_add(remote_source *source, creak_scan *scan, const char *name) {
    static const creak_source table = {.size = sizeof table,
                                       .open = on_open,
                                       .stat = on_stat,
                                       .read_at = on_read_at,
                                       .close = on_close,
                                       .release = on_release,
                                       .will_read = on_will_read,
                                       .traffic = on_traffic,
                                       .read_ahead = on_read_ahead,
                                       .will_open = on_will_open,
                                       .has_arrived = on_has_arrived,
                                       .done_reading = on_done_reading,
                                       .interrupt = on_interrupt,
                                       .query = on_query};
    creak_scan_add_source(scan, name, &table, source);
}
