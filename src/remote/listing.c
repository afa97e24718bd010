#include "listing.h"

#include "network.h"
#include "spool.h"

enum { MAX_PAGE_BYTES = 32 << 20 }; /* a page has a thousand keys of up to a kilobyte */

typedef struct page_request {
    request request;
    spool body;
} page_request;

static bool on_begin(request *asked, const response *head) {
    (void)head;
    spool_clear(&((page_request *)asked)->body);
    return true;
}

static bool on_take(request *asked, const uint8_t *bytes, size_t size) {
    spool *body = &((page_request *)asked)->body;
    asked->error = body->size + size > MAX_PAGE_BYTES ? unusable_listing("a page is over 32 MiB")
                                                      : spool_append(body, bytes, size);
    return !asked->error;
}

/* Replaces `*token` with that of the next page. */
static creak_error *list_page(const client *via, const char *prefix, char **token, key_list *out, int *status) {
    static const request_kind kind = {.begin = on_begin, .take = on_take};
    char *url = s3_listing_url(via->home.target, prefix, *token), *next = NULL;
    if (!url)
        return remote_no_memory(NULL);
    resource target = {.via = via, .url = url};
    page_request page = {.request = {.kind = &kind, .target = &target, .whole_name = "the listing"},
                         .body = {.max_memory = MAX_PAGE_BYTES}};
    network_submit(&page.request);
    creak_error *error = network_wait(&page.request, INT64_MAX, &(progress){0});
    network_stop(&page.request);
    *status = page.request.status;
    if (!error)
        error = page.request.error ? creak_error_copy(page.request.error)
                                   : s3_read_page((const char *)page.body.memory, page.body.size, out, &next);
    if (!error && next && *token && strcmp(next, *token) == 0)
        error = unusable_listing("a page leads back to itself");
    free(*token);
    *token = next;
    creak_error_free(page.request.error);
    spool_clear(&page.body);
    resource_clear(&target);
    free(url);
    return error;
}

static int compare_keys(const void *a, const void *b) {
    return strcmp(((const listed_key *)a)->key, ((const listed_key *)b)->key);
}

/* Orders a key against all that start with `folder` and a '/', which compare equal. */
static int compare_with_folder(const void *folder, const void *entry) {
    const char *key = ((const listed_key *)entry)->key;
    size_t size = strlen(folder);
    int order = strncmp(folder, key, size);
    return order ? order : '/' - (unsigned char)key[size];
}

/* Not every store lists in order, and one that repeats a key must not have its rows read twice. */
static void keep_files(key_list *list) {
    qsort(list->items, list->count, sizeof *list->items, compare_keys);
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        listed_key each = list->items[i], *rest = list->items + i + 1;
        size_t rest_count = list->count - i - 1;
        bool is_marker = each.is_empty && bsearch(each.key, rest, rest_count, sizeof *rest, compare_with_folder);
        if (is_marker || (rest_count && strcmp(each.key, rest->key) == 0))
            free(each.key);
        else
            list->items[kept++] = each;
    }
    list->count = kept;
}

creak_error *list_keys(const client *via, const char *prefix, const char *name, key_list *out, int *status) {
    *out = (key_list){0};
    *status = 0;
    char *token = NULL;
    creak_error *error;
    do
        error = list_page(via, prefix, &token, out, status);
    while (!error && token);
    free(token);
    for (size_t i = 0; !error && i < out->count; i++)
        if (!starts_with(out->items[i].key, prefix))
            error = unusable_listing("a key lies outside the prefix");
    if (!error && out->count)
        keep_files(out);
    return error ? error_named(error, name) : NULL;
}
