/* Footers by file name: a hash table whose entries are also linked in order of use. URLs that differ only in
 * their query have one name, so a name may have several entries. */
#include "base/hash.h"
#include "file/file.h"
#include "file/supplied.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct entry {
    struct entry *next_in_bucket;
    struct entry *older, *newer;
    creak_metadata *metadata;
    char name[];
} entry;

struct creak_cache {
    pthread_mutex_t lock;
    size_t max_bytes, bytes;
    entry **buckets;
    size_t bucket_count, entry_count; /* the first is a power of two */
    entry *oldest, *newest;           /* by their last use */
};

enum { INITIAL_BUCKETS = 16 };

static entry **bucket_of(creak_cache *cache, const char *name) {
    return &cache->buckets[hash_bytes(bytes_of_text(name), 0) & (cache->bucket_count - 1)];
}

/* The first entry of that name from `first` on in its bucket, or NULL. */
static entry *next_named(entry *first, const char *name) {
    while (first && strcmp(first->name, name) != 0)
        first = first->next_in_bucket;
    return first;
}

/* The entry of the file's own name and query, even if it is stale; else one that is proved to be of the same file. */
static entry *find(creak_cache *cache, const input *in) {
    entry *same_file = NULL;
    for (entry *each = *bucket_of(cache, in->name); (each = next_named(each, in->name)); each = each->next_in_bucket) {
        if (each->metadata->query_hash == in->query_hash)
            return each;
        if (identity_proves_same(each->metadata, in))
            same_file = each;
    }
    return same_file;
}

static void unlink_by_use(creak_cache *cache, entry *each) {
    *(each->older ? &each->older->newer : &cache->oldest) = each->newer;
    *(each->newer ? &each->newer->older : &cache->newest) = each->older;
}

static void link_as_newest(creak_cache *cache, entry *each) {
    each->older = cache->newest;
    each->newer = NULL;
    *(cache->newest ? &cache->newest->newer : &cache->oldest) = each;
    cache->newest = each;
}

static void evict(creak_cache *cache, entry *old) {
    entry **link = bucket_of(cache, old->name);
    while (*link != old)
        link = &(*link)->next_in_bucket;
    *link = old->next_in_bucket;
    unlink_by_use(cache, old);
    cache->entry_count--;
    cache->bytes -= old->metadata->memory;
    creak_metadata_free(old->metadata);
    free(old);
}

static void link_by_name(creak_cache *cache, entry *added) {
    entry **bucket = bucket_of(cache, added->name);
    added->next_in_bucket = *bucket;
    *bucket = added;
}

/* Keeps the buckets at least as many as the entries, with one more of those. False without memory. */
static bool reserve_bucket(creak_cache *cache) {
    if (cache->entry_count < cache->bucket_count)
        return true;
    size_t count = MAX(INITIAL_BUCKETS, cache->bucket_count * 2);
    entry **buckets = calloc(count, sizeof *buckets);
    if (!buckets)
        return false;
    free(cache->buckets);
    cache->buckets = buckets;
    cache->bucket_count = count;
    for (entry *each = cache->oldest; each; each = each->newer)
        link_by_name(cache, each);
    return true;
}

/* A footer that is larger than the whole cache is not kept, and displaces no other file's. False without memory. */
static bool keep(creak_cache *cache, const input *in, const creak_metadata *metadata) {
    const char *name = in->name;
    entry *earlier = find(cache, in); /* stale, or kept by another thread that missed at the same time */
    if (earlier)
        evict(cache, earlier);
    if (metadata->memory > cache->max_bytes)
        return true;
    size_t name_size = strlen(name) + 1;
    entry *added = reserve_bucket(cache) ? malloc(sizeof *added + name_size) : NULL;
    if (!added)
        return false;
    while (metadata->memory > cache->max_bytes - cache->bytes)
        evict(cache, cache->oldest);
    memcpy(added->name, name, name_size);
    added->metadata = creak_metadata_copy(metadata);
    link_by_name(cache, added);
    link_as_newest(cache, added);
    cache->entry_count++;
    cache->bytes += metadata->memory;
    return true;
}

static creak_metadata *use(creak_cache *cache, const input *in) {
    entry *found = find(cache, in);
    if (!found)
        return NULL;
    unlink_by_use(cache, found);
    link_as_newest(cache, found);
    return creak_metadata_copy(found->metadata);
}

creak_error *creak_cache_new(int64_t max_bytes, creak_cache **out) {
    if (!out)
        return MISUSE(BAD_ARGUMENT, "The result of creak_cache_new is NULL");
    *out = NULL;
    if (max_bytes < 0)
        return MISUSE(BAD_ARGUMENT, "The size of a cache is %" PRId64 ", and cannot be negative", max_bytes);
    creak_cache *cache = malloc(sizeof *cache);
    if (!cache)
        return error_no_memory(NULL);
    *cache = (creak_cache){.lock = PTHREAD_MUTEX_INITIALIZER, .max_bytes = (size_t)max_bytes};
    if (!reserve_bucket(cache)) {
        creak_cache_free(cache);
        return error_no_memory(NULL);
    }
    *out = cache;
    return NULL;
}

void creak_cache_free(creak_cache *cache) {
    if (!cache)
        return;
    creak_cache_clear(cache);
    pthread_mutex_destroy(&cache->lock);
    free(cache->buckets);
    free(cache);
}

/* Reads without the lock, so that a slow file holds up no other. */
static creak_error *read_and_keep(creak_cache *cache, creak_file *file, creak_metadata **out) {
    creak_error *error = creak_file_read_metadata(file, out);
    if (error)
        return error;
    pthread_mutex_lock(&cache->lock);
    bool kept = keep(cache, &file->input, *out);
    pthread_mutex_unlock(&cache->lock);
    if (kept)
        return NULL;
    creak_metadata_free(*out);
    *out = NULL;
    return error_no_memory(creak_file_name(file));
}

creak_error *creak_cache_supply(void *self, creak_file *file, creak_metadata **out) {
    creak_cache *cache = self;
    if (!cache || !file || !out)
        return ERROR_AT(place_of_file(creak_file_name(file)), BAD_ARGUMENT,
                        "The cache, file or result of creak_cache_supply is NULL");
    pthread_mutex_lock(&cache->lock);
    *out = use(cache, &file->input);
    pthread_mutex_unlock(&cache->lock);
    return *out ? NULL : read_and_keep(cache, file, out);
}

/* Any other failure of the check is left to the caller, which makes it again. */
static bool is_stale(const creak_metadata *cached, creak_file *file) {
    creak_error *error = file_enter(file);
    if (!error) {
        error = supplied_footer_check(cached, &file->input, &file->limits);
        file_leave(file);
    }
    bool stale = creak_error_is(error, CREAK_STALE_METADATA);
    creak_error_free(error);
    return stale;
}

creak_error *creak_cache_supply_fresh(void *self, creak_file *file, creak_metadata **out) {
    creak_error *error = creak_cache_supply(self, file, out);
    if (error || !is_stale(*out, file))
        return error;
    creak_metadata_free(*out);
    return read_and_keep(self, file, out);
}

void creak_cache_clear(creak_cache *cache) {
    if (!cache)
        return;
    pthread_mutex_lock(&cache->lock);
    while (cache->oldest)
        evict(cache, cache->oldest);
    pthread_mutex_unlock(&cache->lock);
}

bool creak_cache_evict(creak_cache *cache, const char *name) {
    if (!cache || !name)
        return false;
    pthread_mutex_lock(&cache->lock);
    bool evicted = false;
    for (entry *old; (old = next_named(*bucket_of(cache, name), name)); evicted = true)
        evict(cache, old);
    pthread_mutex_unlock(&cache->lock);
    return evicted;
}
