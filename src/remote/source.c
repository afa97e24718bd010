#include "source.h"

#include "request.h"
#include "spool.h"

/* The request that opens an object: it finds the size and version, and brings the last bytes. It asks in these ways in
 * turn, until the server takes one:
 *
 *     bytes=-131072 --refused-->  bytes=0-0  --refused, or no size-->  no range
 *          |                          |
 *          +--ignored, with a size----+--> bytes=FIRST-LAST
 *
 * A server that ignores a range by offset too has its whole body kept. */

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

enum { MAX_UNWANTED_BODY = 512 << 10 };

static void keep_version(request *asked, const response *head) {
    asked->version = response_version(head);
    asked->has_version = true;
}

static bool may_keep(tail_request *tail, int64_t size) {
    tail->is_put_off = size > MAX_UNWANTED_BODY && !tail->is_wanted;
    if (!tail->is_put_off)
        tail->request.error = spool_check_size(&tail->bytes, (size_t)MAX(size, 0));
    return !tail->is_put_off && !tail->request.error;
}

/* A server that ignores a range from the end may still take one by offset, whatever it advertises. */
static bool is_worth_asking_again(const tail_request *tail, int64_t size) {
    return tail->step == ASK_FROM_END && size > TAIL_SIZE;
}

static bool begin_whole(tail_request *tail, const response *head) {
    request *asked = &tail->request;
    if (head->refuses_ranges || tail->step != ASK_FROM_END)
        tail->step = ASK_WHOLE;
    request_aim(asked, 0, 0);
    spool_clear(&tail->bytes);
    asked->version = response_version(head);
    asked->has_version = is_worth_asking_again(tail, head->content_length);
    return !asked->has_version && may_keep(tail, head->content_length);
}

/* The last bytes may come in parts, and without the size, which is then where they end. */
static bool begin_last_bytes(tail_request *tail, const response *head) {
    request *asked = &tail->request;
    bool has_size = head->total != CREAK_UNKNOWN;
    if (has_size)
        keep_version(asked, head);
    if (!response_has_range(head) || (has_size ? head->total : head->last + 1) - head->first > TAIL_SIZE)
        return false;
    keep_version(asked, head);
    request_aim(asked, head->first, has_size ? head->total - head->first : TAIL_SIZE);
    asked->may_end_early = !has_size;
    tail->step = ASK_BY_OFFSET;
    return true;
}

static bool on_begin(request *asked, const response *head) {
    tail_request *tail = (tail_request *)asked;
    if (head->status == HTTP_OK || !asked->length)
        return begin_whole(tail, head);
    if (tail->step == ASK_FIRST_BYTE)
        keep_version(asked, head);
    return tail->step != ASK_FROM_END || begin_last_bytes(tail, head);
}

static bool on_take(request *asked, const uint8_t *bytes, size_t size) {
    tail_request *tail = (tail_request *)asked;
    int64_t total = asked->received + (int64_t)size;
    if (tail->step == ASK_FIRST_BYTE)
        return true;
    if (is_worth_asking_again(tail, total) || !may_keep(tail, total))
        return false;
    asked->error = spool_append(&tail->bytes, bytes, size);
    return !asked->error;
}

static bool ask(tail_request *tail, tail_step step, int64_t offset, int64_t length) {
    tail->step = step;
    spool_clear(&tail->bytes);
    request_aim(&tail->request, offset, length);
    return true;
}

static bool on_next(request *asked) {
    tail_request *tail = (tail_request *)asked;
    bool is_trial = tail->step == ASK_FROM_END || tail->step == ASK_FIRST_BYTE;
    if (tail->is_put_off || (asked->error && !(is_trial && asked->range_is_refused)))
        return false;
    if (!asked->error && !asked->is_declined && tail->step != ASK_FIRST_BYTE) {
        asked->version.size = asked->offset + asked->received;
        return false;
    }
    int64_t size = asked->has_version ? asked->version.size : CREAK_UNKNOWN;
    if (size > 0)
        return ask(tail, ASK_BY_OFFSET, MAX(size - TAIL_SIZE, 0), MIN(size, TAIL_SIZE));
    asked->has_version = false;
    return tail->step == ASK_FROM_END && size ? ask(tail, ASK_FIRST_BYTE, 0, 1) : ask(tail, ASK_WHOLE, 0, 0);
}

/* Leaves it ready to be submitted. */
static void tail_start(tail_request *tail, resource *target) {
    static const request_kind kind = {.begin = on_begin, .take = on_take, .next = on_next};
    const settings *all = &target->via->settings;
    *tail = (tail_request){.request = {.kind = &kind,
                                       .target = target,
                                       .whole_name = "the whole object",
                                       .offset = FROM_END,
                                       .length = TAIL_SIZE},
                           .bytes = {.max_memory = (size_t)MAX(all->read_ahead_bytes, TAIL_SIZE),
                                     .max_disk = (size_t)all->max_spool_bytes}};
}

/* The request is idle. */
static void tail_clear(tail_request *tail) {
    spool_clear(&tail->bytes);
    creak_error_free(tail->request.error);
}

/* An object that is open or being opened: its size and version, its last bytes, and ranges of that version. */

typedef struct object {
    resource resource;
    tail_request tail;
    read_ahead *ahead;            /* NULL until it is open */
    _Atomic int64_t footer_start; /* of a footer that object_prepare announced, until a reader announces more; or 0 */
    atomic_bool is_unconfirmed;   /* bytes before its tail were read since object_confirm */
    atomic_bool has_failed;       /* a read has, so the caller has its error already */
    bool is_prepared;
} object;

static inline const version *object_version(const object *open) {
    return &open->tail.request.version;
}

enum { TRAILER_SIZE = 8, COMPARED_BLOCK = 4096 };

/* Sends the first request, and does not wait. The client and the URL are borrowed. NULL without memory. */
static object *object_request(const client *via, const char *url) {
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

/* Waits for that request. `*status` is that of the last response, and `*size` is CREAK_UNKNOWN after a failure. Fails
 * only if it is interrupted. */
static creak_error *object_peek(object *coming, int *status, int64_t *size) {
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

/* Waits until the object is open. Errors name no file. */
static creak_error *object_open(object *coming, ahead_group *group) {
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

/* Does not wait. Once the last bytes are there, announces what else `need`, a CREAK_NEED_ constant, covers. Returns
 * whether the object can be opened, and that be read, without waiting. */
static bool object_prepare(object *coming, ahead_group *group, int32_t need) {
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

static void object_will_read(object *open, int64_t offset, int64_t length) {
    int64_t footer = atomic_exchange(&open->footer_start, 0);
    if (footer)
        read_ahead_release(open->ahead, footer, tail_offset(open) - footer);
    read_ahead_announce(open->ahead, offset, length);
}

/* At any stage; never waits for a server. Accepts NULL. */
static void object_free(object *old) {
    if (!old)
        return;
    read_ahead_free(old->ahead);
    network_stop(&old->tail.request);
    tail_clear(&old->tail);
    resource_clear(&old->resource);
    free(old);
}

/* Fills the first `*length` bytes, which it may shorten. */
static creak_error *object_read(object *open, int64_t offset, uint8_t *bytes, int64_t *length) {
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

/* `file-changed` if those bytes may be of another version. Each response is compared with the first by its ETag or
 * date, so this costs a request only where the server gives neither. */
static creak_error *object_confirm(object *open) {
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

/* The source, which opens such an object for each reader. */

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
