#include "listing.h"

#include "network.h"
#include "spool.h"

#include <creak/listing.h>

enum { MAX_PAGE_BYTES = 32 << 20 }; /* a page has a thousand keys of up to a kilobyte */

typedef struct page_request {
    request request;
    resource target;
    spool body;
    char *url;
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

/* Does not wait. NULL without memory. */
static page_request *ask_for_page(const client *via, const char *prefix, const char *token) {
    static const request_kind kind = {.begin = on_begin, .take = on_take};
    char *url = s3_listing_url(via->home.target, prefix, token);
    page_request *page = url ? malloc(sizeof *page) : NULL;
    if (!page) {
        free(url);
        return NULL;
    }
    *page = (page_request){.request = {.kind = &kind, .target = &page->target, .whole_name = "the listing"},
                           .target = {.via = via, .url = url},
                           .body = {.max_memory = MAX_PAGE_BYTES},
                           .url = url};
    network_submit(&page->request);
    return page;
}

static creak_error *await_page(page_request *page, key_list *out, char **next_token, int *status) {
    if (!page)
        return remote_no_memory(NULL);
    creak_error *error = network_wait(&page->request, INT64_MAX, &(progress){0});
    network_stop(&page->request);
    *status = page->request.status;
    if (error || page->request.error)
        return error ? error : creak_error_copy(page->request.error);
    return s3_read_page((const char *)page->body.memory, page->body.size, out, next_token);
}

static void free_page(page_request *page) {
    if (!page)
        return;
    network_stop(&page->request);
    creak_error_free(page->request.error);
    spool_clear(&page->body);
    resource_clear(&page->target);
    free(page->url);
    free(page);
}

/* Replaces `*token` with that of the next page. */
static creak_error *list_page(const client *via, const char *prefix, char **token, key_list *out, int *status) {
    page_request *page = ask_for_page(via, prefix, *token);
    char *next = NULL;
    creak_error *error = await_page(page, out, &next, status);
    if (!error && next && *token && strcmp(next, *token) == 0)
        error = unusable_listing("a page leads back to itself");
    free(*token);
    *token = next;
    free_page(page);
    return error;
}

bool table_search_start(table_search *search, const client *via, const creak_scan *scan, const char *prefix) {
    const char *mark;
    for (size_t size = 0; size < strlen(prefix); size += strcspn(prefix + size, "/") + 1)
        for (int32_t i = 0; (mark = creak_scan_table_mark(scan, i)); i++) {
            char *log = formatted("%.*s%s", (int)size, prefix, mark);
            page_request *page = log && RESERVE_ONE(search) ? ask_for_page(via, log, NULL) : NULL;
            if (!page) {
                free(log);
                return false;
            }
            search->items[search->count++] = (table_probe){log, size, page};
        }
    return true;
}

/* Who may list only the source is refused the folders above it, and cannot know what they are. */
static creak_error *finish_probe(const table_probe *probe, const char *bucket, creak_scan *scan) {
    key_list keys = {0};
    char *token = NULL, *folder = formatted("s3://%s/%.*s", bucket, (int)probe->folder_size, probe->log);
    int status = 0;
    creak_error *error = folder ? await_page(probe->page, &keys, &token, &status) : remote_no_memory(NULL);
    for (size_t i = 0; !error && i < keys.count; i++)
        if (starts_with(keys.items[i].key, probe->log))
            creak_scan_note_table(scan, folder, keys.items[i].key + probe->folder_size);
    key_list_clear(&keys);
    free(token);
    free(folder);
    if (status != HTTP_FORBIDDEN && status != HTTP_NOT_FOUND)
        return error;
    creak_error_free(error);
    return NULL;
}

creak_error *table_search_finish(const table_search *search, const s3_url *source, creak_scan *scan) {
    creak_error *error = NULL;
    for (size_t i = 0; !error && i < search->count; i++)
        error = finish_probe(&search->items[i], source->bucket, scan);
    return error ? error_named(error, source->name) : NULL;
}

void table_search_clear(table_search *search) {
    for (size_t i = 0; i < search->count; i++) {
        free_page(search->items[i].page);
        free(search->items[i].log);
    }
    free(search->items);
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
