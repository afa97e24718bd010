#include "bucket.h"

#include "environment.h"
#include "listing.h"

#include <creak/listing.h>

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
