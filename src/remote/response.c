#include "response.h"

#include <curl/curl.h>

response response_empty(void) {
    return (response){
        .content_length = CREAK_UNKNOWN, .first = CREAK_UNKNOWN, .last = CREAK_UNKNOWN, .total = CREAK_UNKNOWN};
}

/* Moves past `word`, in any case, if it is next. */
static bool skip(const char **at, const char *word) {
    if (!curl_strnequal(*at, word, strlen(word)))
        return false;
    *at += strlen(word);
    *at += strspn(*at, " \t");
    return true;
}

/* CREAK_UNKNOWN unless digits are next, and few enough that sums of such numbers cannot overflow. */
static int64_t take_number(const char **at) {
    size_t digits = strspn(*at, "0123456789");
    int64_t value = digits && digits <= 18 ? strtoll(*at, NULL, 10) : CREAK_UNKNOWN;
    *at += digits;
    return value;
}

/* "bytes FIRST-LAST/TOTAL", or a star in place of the range or the total (RFC 9110, 14.4). */
static void parse_content_range(response *head, const char *at) {
    if (!skip(&at, "bytes"))
        return;
    head->first = take_number(&at);
    head->last = skip(&at, "-") ? take_number(&at) : CREAK_UNKNOWN;
    at += strcspn(at, "/");
    head->total = skip(&at, "/") ? take_number(&at) : CREAK_UNKNOWN;
}

static void keep(char *out, size_t room, const char *value) {
    if (strlen(value) < room)
        memcpy(out, value, strlen(value) + 1);
}

void response_add_line(response *head, const char *line, size_t size) {
    char copy[CREAK_IDENTITY_SIZE + 64] = {0}; /* a value that is cut short here is too long to be kept */
    while (size && strchr(" \t\r\n", line[size - 1]))
        size--;
    memcpy(copy, line, MIN(size, sizeof copy - 1));
    const char *at = copy;
    if (skip(&at, "HTTP/")) {
        at += strcspn(at, " ");
        *head = response_empty();
        int64_t status = skip(&at, " ") ? take_number(&at) : 0;
        head->status = (int)MIN(status, 999);
    } else if (skip(&at, "Content-Length:")) {
        head->content_length = take_number(&at);
    } else if (skip(&at, "Content-Range:")) {
        parse_content_range(head, at);
    } else if (skip(&at, "Accept-Ranges:")) {
        head->refuses_ranges = skip(&at, "none");
    } else if (skip(&at, "ETag:")) {
        keep(head->etag, sizeof head->etag, at);
    } else if (skip(&at, "Last-Modified:")) {
        keep(head->modified, sizeof head->modified, at);
    } else if (skip(&at, "x-amz-bucket-region:")) {
        keep(head->region, sizeof head->region, at);
    }
}

bool response_has_range(const response *head) {
    return head->first >= 0 && head->last >= head->first && (head->total == CREAK_UNKNOWN || head->last < head->total);
}

/* The size of the whole object, or CREAK_UNKNOWN. */
static int64_t response_object_size(const response *head) {
    return head->status == HTTP_OK ? head->content_length : head->total;
}

version response_version(const response *head) {
    version found = {.size = response_object_size(head)};
    memcpy(found.etag, head->etag, sizeof found.etag);
    memcpy(found.modified, head->modified, sizeof found.modified);
    return found;
}

static const char *without_weakness(const char *etag) {
    return starts_with(etag, "W/") ? etag + 2 : etag;
}

static bool differ(const char *before, const char *now) {
    return *before && *now && strcmp(before, now) != 0;
}

#define CHANGED(...) REMOTE_ERROR(FILE_CHANGED, NULL, "The object changed during the read: " __VA_ARGS__)

/* Every response is compared with the first, because If-Match cannot carry a weak ETag, and servers may ignore it. */
creak_error *response_check_version(const response *head, const version *expected) {
    if (differ(without_weakness(expected->etag), without_weakness(head->etag)))
        return CHANGED("its ETag was %s, and is now %s", expected->etag, head->etag);
    if (head->status == HTTP_PRECONDITION_FAILED)
        return CHANGED("its ETag is no longer %s (HTTP 412)", expected->etag);
    int64_t size = response_object_size(head);
    if (size != CREAK_UNKNOWN && expected->size != CREAK_UNKNOWN && size != expected->size)
        return CHANGED("its size was %" PRId64 ", and is now %" PRId64, expected->size, size);
    if (!(*expected->etag && *head->etag) && differ(expected->modified, head->modified))
        return CHANGED("its Last-Modified was '%s', and is now '%s'", expected->modified, head->modified);
    return NULL;
}

/* The tag goes back into a header, so it must be nothing but a strong tag (RFC 9110, 8.8.3). */
const char *version_strong_etag(const version *known) {
    return known->etag[0] == '"' && is_visible_ascii(known->etag) ? known->etag : NULL;
}
