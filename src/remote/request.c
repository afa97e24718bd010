#include "request.h"

#include <errno.h>
#include <stdio.h>
#include <sys/random.h>

enum { MAX_WAIT_MS = 20000 };

void request_aim(request *asked, int64_t offset, int64_t length) {
    creak_error_free(asked->error);
    asked->error = NULL;
    asked->offset = offset;
    asked->length = length;
    asked->received = asked->received_before = 0;
}

static bool on_head(void *self, const response *head) {
    request *asked = self;
    route_arrive(&asked->route, asked->target);
    if (asked->has_version)
        asked->error = response_check_version(head, &asked->version);
    asked->is_declined = asked->error || (asked->kind->begin && !asked->kind->begin(asked, head));
    return !asked->is_declined;
}

/* The body may start before the range and end after it, as when the server has ignored it. */
static bool on_bytes(void *self, int64_t offset, const uint8_t *bytes, size_t size) {
    request *asked = self;
    int64_t end = offset + (int64_t)size, from = asked->offset + asked->received;
    int64_t to = asked->length ? MIN(end, asked->offset + asked->length) : end;
    if (from < to) {
        asked->is_declined = !asked->kind->take(asked, bytes + (from - offset), (size_t)(to - from));
        asked->received += to - from;
    }
    return !asked->is_declined && to == end;
}

/* Returns whether the request goes on, with a new aim. */
static bool finish(request *asked) {
    route_reset(&asked->route, asked->target);
    asked->attempts = 0;
    return asked->kind->next && asked->kind->next(asked);
}

bool request_send(request *asked, session *known) {
    if (!asked->length)
        asked->received = 0;
    asked->received_before = asked->received;
    asked->is_declined = asked->range_is_refused = false;
    exchange_plan plan = {.offset = asked->offset + asked->received,
                          .length = asked->length - asked->received,
                          .if_match = asked->has_version ? version_strong_etag(&asked->version) : NULL,
                          .begin = on_head,
                          .take = on_bytes,
                          .self = asked};
    asked->error = route_send(&asked->route, asked->target, known, &plan, &asked->exchange);
    asked->target->requests += asked->exchange != NULL;
    return !asked->error || finish(asked);
}

int64_t backoff_ms(int64_t first_ceiling_ms, int64_t attempts, uint32_t random) {
    int64_t ceiling = MIN(first_ceiling_ms << MIN(attempts - 1, 20), MAX(first_ceiling_ms, MAX_WAIT_MS));
    return ceiling - random % (ceiling / 2 + 1);
}

static int64_t wait_before_retry(const settings *all, int64_t attempts, int64_t retry_after_ms) {
    uint32_t random;
    if (getentropy(&random, sizeof random) != 0)
        random = 0;
    return MAX(backoff_ms(all->retry_delay_ms, attempts, random), MIN(retry_after_ms, MAX_WAIT_MS));
}

static const char *advice_on_refusal(const client *via, const char *code) {
    if (!via->bucket)
        return "check that the URL gives access, and that its password or signature has not expired";
    if (via->settings.anonymous)
        return "the request was anonymous, as asked, and needs credentials";
    if (!client_signs(via))
        return "no credentials were found, so the request was anonymous";
    if (strcmp(code, "RequestTimeTooSkewed") == 0)
        return "set this machine's clock right";
    return "check the credentials, and that they may read this";
}

/* NULL where the problem says it all. */
static const char *advice(const client *via, const exchange_result *result) {
    const response *head = &result->head;
    if (result->outcome == OUTCOME_TRANSIENT)
        return "retry later";
    if (strcmp(head->code, "ExpiredToken") == 0)
        return "renew the credentials";
    if (strcmp(head->code, "InvalidObjectState") == 0)
        return "the object is archived, so restore it first";
    switch (head->status) {
    case HTTP_UNAUTHORIZED:
    case HTTP_FORBIDDEN: return advice_on_refusal(via, head->code);
    case HTTP_NOT_FOUND:
    case HTTP_GONE: return via->bucket ? "check the bucket and the key" : "check the URL";
    case HTTP_PROXY_AUTHENTICATION_REQUIRED:
        return "the proxy wants a user and password, which go in its URL in http_proxy or https_proxy";
    default: return NULL;
    }
}

/* What a file system would have said. */
static int errno_of_status(int status) {
    if (status == HTTP_NOT_FOUND || status == HTTP_GONE)
        return ENOENT;
    return status == HTTP_UNAUTHORIZED || status == HTTP_FORBIDDEN ? EACCES : 0;
}

static creak_error *failure(const request *asked, exchange_result *result) {
    char range[64];
    if (asked->offset == FROM_END)
        snprintf(range, sizeof range, "the last %" PRId64 " bytes", asked->length);
    else
        snprintf(range, sizeof range, "bytes %" PRId64 "-%" PRId64, asked->offset + asked->received,
                 asked->offset + asked->length - 1);
    const client *via = asked->target->via;
    const char *region = result->head.region, *remedy = advice(via, result);
    if (via->bucket && *region && strcmp(region, asked->route.region) != 0 && result->head.status <= HTTP_BAD_REQUEST)
        add_problem(result, "; the bucket is in region '%s', and the request was made for '%s'", region,
                    asked->route.region);
    else if (remedy)
        add_problem(result, "; %s", remedy);
    creak_error *error = REMOTE_ERROR(REMOTE_FAILED, NULL, "GET of %s failed after %" PRId64 " attempt%s: %s",
                                      asked->length ? range : asked->whole_name, asked->attempts,
                                      asked->attempts == 1 ? "" : "s", result->problem);
    int number = errno_of_status(result->head.status);
    return number ? creak_error_with_errno(error, number) : error;
}

/* S3 itself takes every form of range, so its 400 has another cause unless the code says so. */
static bool refuses_range(const client *via, const response *head) {
    if (head->status == HTTP_BAD_REQUEST)
        return !via->bucket || !*head->code || strcmp(head->code, "InvalidRange") == 0 ||
               strcmp(head->code, "InvalidArgument") == 0;
    return head->status == HTTP_METHOD_NOT_ALLOWED || head->status == HTTP_NOT_ACCEPTABLE ||
           head->status == HTTP_RANGE_NOT_SATISFIABLE || head->status == HTTP_NOT_IMPLEMENTED;
}

static bool is_complete(const request *asked, const exchange_result *result) {
    if (asked->is_declined)
        return true;
    if (!asked->length)
        return result->outcome == OUTCOME_DONE;
    return (asked->received == asked->length && result->outcome != OUTCOME_PERMANENT) ||
           (asked->may_end_early && asked->received && result->head.status == HTTP_RANGE_NOT_SATISFIABLE);
}

/* Returns whether to try again. An attempt that brought new bytes has not failed. */
static bool judge_attempt(request *asked, exchange_result *result) {
    const client *via = asked->target->via;
    bool may_retry = result->outcome == OUTCOME_DONE || result->outcome == OUTCOME_TRANSIENT;
    if (may_retry && asked->length && asked->received > asked->received_before) {
        asked->attempts = 0;
        asked->route.stale_shortcuts = asked->route.fresh_refusals = 0;
        return true;
    }
    asked->attempts++;
    if (result->outcome == OUTCOME_NO_MEMORY)
        asked->error = remote_no_memory(NULL);
    else if (result->outcome == OUTCOME_DONE) /* only a whole body of no stated length can end unnoticed */
        asked->error = REMOTE_ERROR(
            SHORT_READ, NULL, "The server ignored the range, and its answer ended before byte %" PRId64 " of %" PRId64,
            asked->offset + asked->length, asked->version.size);
    else if (!may_retry || asked->attempts > via->settings.max_retries)
        asked->error = failure(asked, result);
    else
        asked->not_before_ms = now_ms() + wait_before_retry(&via->settings, asked->attempts, result->retry_after_ms);
    asked->range_is_refused = refuses_range(via, &result->head);
    return !asked->error;
}

static void end_exchange(request *asked, CURLcode code, exchange_result *result) {
    exchange_end(asked->exchange, code, result);
    asked->exchange = NULL;
    asked->status = result->head.status;
    asked->target->bytes += result->body_size;
}

bool request_end_exchange(request *asked, session *known, CURLcode code) {
    exchange_result result;
    end_exchange(asked, code, &result);
    if (asked->has_version &&
        (asked->status == HTTP_PRECONDITION_FAILED || asked->status == HTTP_RANGE_NOT_SATISFIABLE))
        asked->error = response_check_version(&result.head, &asked->version);
    bool continues = !asked->error && route_continues(&asked->route, asked->target, known, &result);
    free(result.location);
    if (continues)
        return true;
    if (asked->error || is_complete(asked, &result) || !judge_attempt(asked, &result))
        return finish(asked);
    route_reset(&asked->route, asked->target);
    return true;
}

void request_abandon(request *asked) {
    if (asked->exchange) {
        exchange_result result;
        end_exchange(asked, CURLE_ABORTED_BY_CALLBACK, &result);
        free(result.location);
    }
    route_reset(&asked->route, asked->target);
}
