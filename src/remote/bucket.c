#include "bucket.h"

#include "client.h"
#include "environment.h"
#include "network.h"
#include "s3_xml.h"
#include "spool.h"

#include <creak/listing.h>

/* The keys under a prefix, through ListObjectsV2. */

typedef struct table_probe {
    char *log; /* the prefix under which a table would keep it */
    size_t folder_size;
    struct page_request *page;
} table_probe;

/* Looks for a table in the folders above a prefix, while that is listed. A zeroed one is empty. */
typedef struct table_search {
    table_probe *items;
    size_t count, capacity;
} table_search;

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

/* Does not wait. False without memory. */
static bool table_search_start(table_search *search, const client *via, const creak_scan *scan, const char *prefix) {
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

/* Tells the scan of any table. */
static creak_error *table_search_finish(const table_search *search, const s3_url *source, creak_scan *scan) {
    creak_error *error = NULL;
    for (size_t i = 0; !error && i < search->count; i++)
        error = finish_probe(&search->items[i], source->bucket, scan);
    return error ? error_named(error, source->name) : NULL;
}

static void table_search_clear(table_search *search) {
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

/* Lists the keys of the client's bucket that start with `prefix`, page by page. They are sorted, and without the empty
 * objects that only mark a folder. `*status` is that of the last response, or 0. `out` is to be cleared either way.
 * Errors name `name`. */
static creak_error *list_keys(const client *via, const char *prefix, const char *name, key_list *out, int *status) {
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

/* From a URL to its sources. */

void add_lone_source(remote_source *source, creak_scan *scan, const char *name) {
    bool is_chosen = false;
    creak_scan_choose_files(scan, NULL, &name, 1, &is_chosen);
    if (is_chosen)
        remote_source_add(source, scan, name);
    else
        remote_source_free(source);
}

static remote_source *source_of_key(const location *found, const char *key) {
    return remote_source_new(found->via, found->group, s3_object_url(found->via->home.target, key));
}

static creak_error *find_bucket(client *via, const s3_url *url) {
    creak_error *error = settings_complete_for_s3(&via->settings, url->name);
    if (error)
        return error;
    bool has_memory = settings_complete_for_tls(&via->settings) && fill_unset(&via->bucket, url->bucket);
    char *bucket_url = has_memory ? s3_bucket_url(url->bucket, &via->settings, via->settings.region) : NULL;
    error = bucket_url ? web_url_parse(bucket_url, &via->home) : remote_no_memory(url->name);
    free(bucket_url);
    return error;
}

static bool names_folder(const char *key) {
    return !*key || key[strlen(key) - 1] == '/';
}

creak_error *location_start(client *via, ahead_group *group, const char *text, location *out) {
    *out = (location){.text = strdup(text), .via = via, .group = group};
    creak_error *error = out->text ? s3_url_parse(out->text, &out->url) : remote_no_memory(NULL);
    if (!error)
        error = find_bucket(via, &out->url);
    if (error || names_folder(out->url.key))
        return error;
    out->object = source_of_key(out, out->url.key);
    if (!out->object)
        return remote_no_memory(out->url.name);
    remote_source_expect(out->object, true);
    return NULL;
}

void location_clear(location *found) {
    remote_source_free(found->object);
    client_release(found->via);
    s3_url_clear(&found->url);
    free(found->text);
    *found = (location){0};
}

/* False without memory. */
static bool add_key(const location *found, creak_scan *scan, const char *key) {
    char *name = formatted("s3://%s/%s", found->url.bucket, key);
    remote_source *source = name ? source_of_key(found, key) : NULL;
    if (source)
        remote_source_add(source, scan, name);
    free(name);
    return source;
}

/* The length of its start that has no wildcard. */
static size_t literal_size(const char *key) {
    return strcspn(key, "*?[");
}

/* Adds the keys in `folder` that the scan chooses, by `pattern` too if there is one. `*added` counts them. False
 * without memory. */
static bool add_chosen(const location *found, creak_scan *scan, const key_list *keys, const char *folder,
                       const char *pattern, size_t *added) {
    char *folder_name = formatted("s3://%s/%s", found->url.bucket, folder);
    const char **names = calloc(keys->count + 1, sizeof *names);
    bool *chosen = calloc(keys->count + 1, sizeof *chosen), ok = folder_name && names && chosen;
    size_t count = 0, folder_size = strlen(folder);
    for (size_t i = 0; ok && i < keys->count; i++)
        if (starts_with(keys->items[i].key, folder))
            names[count++] = keys->items[i].key + folder_size;
    if (ok)
        creak_scan_choose_matches(scan, folder_name, pattern, names, count, chosen);
    for (size_t i = 0; ok && i < count; i++) {
        ok = !chosen[i] || add_key(found, scan, names[i] - folder_size);
        *added += chosen[i];
    }
    free(folder_name);
    free(names);
    free(chosen);
    return ok;
}

static bool has_key_in(const key_list *keys, const char *folder) {
    for (size_t i = 0; i < keys->count; i++)
        if (starts_with(keys->items[i].key, folder))
            return true;
    return false;
}

/* Takes the key for a folder's name and, if no key lies in that folder, for a pattern. One listing serves both.
 * `*is_absent` is set if the store has nothing of either kind, or will not say. */
static creak_error *add_many(const location *found, creak_scan *scan, bool *is_absent) {
    const char *key = found->url.key, *pattern = NULL;
    char *folder = formatted("%s%s", key, names_folder(key) ? "" : "/");
    char *prefix = folder ? strndup(folder, literal_size(folder)) : NULL;
    key_list keys = {0};
    int status = 0;
    table_search above = {0};
    bool ok = prefix && table_search_start(&above, found->via, scan, prefix);
    creak_error *error = ok ? list_keys(found->via, prefix, found->url.name, &keys, &status) : NULL;
    bool is_folder = ok && has_key_in(&keys, folder);
    if (ok && !is_folder && key[literal_size(key)]) {
        const char *slash = strrchr(prefix, '/');
        pattern = key + (slash ? slash + 1 - prefix : 0);
        folder[pattern - key] = 0;
    }
    size_t added = 0;
    ok = ok && (error || add_chosen(found, scan, &keys, folder, pattern, &added));
    *is_absent = error ? status == HTTP_FORBIDDEN || status == HTTP_NOT_FOUND : ok && !is_folder && !added;
    if (ok && added)
        error = table_search_finish(&above, &found->url, scan);
    table_search_clear(&above);
    key_list_clear(&keys);
    free(folder);
    free(prefix);
    return ok ? error : remote_no_memory(found->url.name);
}

static creak_error *add_pattern(const location *found, creak_scan *scan) {
    bool is_absent;
    creak_error *error = add_many(found, scan, &is_absent);
    if (error || !is_absent)
        return error;
    return REMOTE_ERROR(OPEN_FAILED, found->url.name, "No key has this name, or matches it as a pattern");
}

/* Only the store can say whether a key is an object's or a prefix: Spark calls its folders "name.parquet" too, and some
 * tools mark a folder with an empty object. The request that opens the object asks it. */
creak_error *location_add(location *found, creak_scan *scan) {
    const char *key = found->url.key;
    bool is_absent = true;
    if (!found->object)
        return key[literal_size(key)] ? add_pattern(found, scan) : add_many(found, scan, &is_absent);
    int status;
    int64_t size;
    creak_error *error = remote_source_peek(found->object, &status, &size);
    if (error)
        return error_named(error, found->url.name);
    /* Who may read only the keys that match is refused the pattern's own. */
    if (strchr(key, '*') && (status == HTTP_NOT_FOUND || status == HTTP_FORBIDDEN || status == HTTP_BAD_REQUEST))
        return add_pattern(found, scan);
    if (status == HTTP_NOT_FOUND || size == 0)
        error = add_many(found, scan, &is_absent);
    if (!is_absent)
        return error;
    creak_error_free(error);
    if (creak_scan_file_name(scan, MAX_PROBES - 1))
        remote_source_expect(found->object, false);
    add_lone_source(found->object, scan, found->url.name);
    found->object = NULL;
    return NULL;
}
