#include "tail.h"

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

void tail_start(tail_request *tail, resource *target) {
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

void tail_clear(tail_request *tail) {
    spool_clear(&tail->bytes);
    creak_error_free(tail->request.error);
}
