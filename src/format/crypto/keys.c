#include "format/crypto/keys.h"

#include "base/count.h"
#include "base/search_tree.h"

#include <pthread.h>
#include <stdlib.h>

/* One allocation: the name's bytes follow the struct. */
typedef struct key_entry {
    creak_bytes name;
    aes_key key;          /* of size 0 if the callback had none */
    creak_error *refusal; /* the callback's */
} key_entry;

struct creak_keys {
    reference_count references;
    atomic_bool is_shared;
    aes_library *library; /* may be NULL */
    void *added;          /* a tsearch tree of key_entry, by name */
    name_list files;
    creak_bytes aad_prefix;
    creak_key_callback *callback;
    void *self;
    void (*release)(void *self);
    pthread_mutex_t lock; /* held for `answers`, and while the callback runs */
    void *answers;        /* likewise a tree, by metadata */
};

static int compare_names(const void *a, const void *b) {
    creak_bytes left = ((const key_entry *)a)->name, right = ((const key_entry *)b)->name;
    if (left.size != right.size)
        return left.size < right.size ? -1 : 1;
    return left.size ? memcmp(left.data, right.data, left.size) : 0;
}

static key_entry *find_entry(void *const *tree, creak_bytes name) {
    key_entry **found = tfind(&(key_entry){.name = name}, tree, compare_names);
    return found ? *found : NULL;
}

static void free_entry(void *self) {
    key_entry *entry = self;
    wipe(&entry->key, sizeof entry->key);
    creak_error_free(entry->refusal);
    free(entry);
}

/* The name is not in the tree yet. The entry has no key. NULL without memory. */
static key_entry *add_entry(const creak_keys *keys, void **tree, creak_bytes name) {
    key_entry *entry = calloc(1, sizeof *entry + name.size);
    if (entry)
        entry->key.library = keys->library;
    if (entry && name.size)
        entry->name = (creak_bytes){memcpy(entry + 1, name.data, name.size), name.size};
    if (entry && tsearch(entry, tree, compare_names))
        return entry;
    free(entry);
    return NULL;
}

creak_error *creak_keys_new(creak_keys **out) {
    if (!out)
        return MISUSE(BAD_ARGUMENT, "The result of creak_keys_new is NULL");
    aes_library *library;
    if (!(*out = aes_library_load(&library) ? malloc(sizeof **out) : NULL)) {
        free(library);
        return error_no_memory(NULL);
    }
    **out = (creak_keys){.references = 1, .library = library, .lock = PTHREAD_MUTEX_INITIALIZER};
    return NULL;
}

void creak_keys_free(creak_keys *keys) {
    if (!keys || !count_release(&keys->references))
        return;
    search_tree_clear(&keys->added, compare_names, free_entry);
    search_tree_clear(&keys->answers, compare_names, free_entry);
    if (keys->release)
        keys->release(keys->self);
    pthread_mutex_destroy(&keys->lock);
    free((void *)keys->aad_prefix.data);
    names_clear(&keys->files);
    free(keys->library);
    free(keys);
}

creak_keys *keys_share(creak_keys *keys) {
    if (keys) {
        atomic_store(&keys->is_shared, true);
        count_retain(&keys->references);
    }
    return keys;
}

static bool can_change(const creak_keys *keys) {
    return keys && !atomic_load(&keys->is_shared);
}

static creak_error *refuse_change(const creak_keys *keys) {
    return MISUSE(BAD_ARGUMENT, "%s",
                  keys && !can_change(keys) ? "The keys were given to a scan, and can no longer be changed"
                                            : "The keys, or what is to be added to them, is NULL");
}

static creak_error *check_key_size(size_t size) {
    return size == 16 || size == 24 || size == 32
               ? NULL
               : MISUSE(BAD_ARGUMENT, "The key has %zu bytes, and must have 16, 24 or 32", size);
}

creak_error *creak_keys_add(creak_keys *keys, creak_bytes name, creak_bytes key) {
    if (!can_change(keys) || !name.data || !key.data)
        return refuse_change(keys);
    creak_error *error = check_key_size(key.size);
    if (error)
        return error;
    key_entry *entry = find_entry(&keys->added, name);
    if (entry)
        return bytes_equal(key, (creak_bytes){entry->key.bytes, entry->key.size})
                   ? NULL
                   : MISUSE(BAD_ARGUMENT, "The name already has another key");
    if (!(entry = add_entry(keys, &keys->added, name)))
        return error_no_memory(NULL);
    memcpy(entry->key.bytes, key.data, key.size);
    entry->key.size = key.size;
    return NULL;
}

creak_error *creak_keys_set_callback(creak_keys *keys, creak_key_callback *callback, void *self,
                                     void (*release)(void *self)) {
    if (!can_change(keys) || !callback) {
        if (release)
            release(self);
        return refuse_change(keys);
    }
    if (keys->release)
        keys->release(keys->self);
    keys->callback = callback;
    keys->self = self;
    keys->release = release;
    return NULL;
}

creak_error *creak_keys_set_aad_prefix(creak_keys *keys, creak_bytes prefix) {
    if (!can_change(keys) || !prefix.data)
        return refuse_change(keys);
    uint8_t *copy = malloc(prefix.size + 1);
    if (!copy)
        return error_no_memory(NULL);
    free((void *)keys->aad_prefix.data);
    keys->aad_prefix = (creak_bytes){memcpy(copy, prefix.data, prefix.size), prefix.size};
    return NULL;
}

bool keys_note_file(creak_keys *keys, const char *path) {
    return names_add(&keys->files, path);
}

name_list keys_files(const creak_keys *keys) {
    return keys ? keys->files : (name_list){0};
}

bool keys_lack_library(const creak_keys *keys) {
    return !CREAK_WITH_CRYPTO || (keys && !keys->library);
}

creak_bytes keys_aad_prefix(const creak_keys *keys) {
    return keys ? keys->aad_prefix : (creak_bytes){0};
}

const aes_key *keys_named(const creak_keys *keys, creak_bytes name) {
    const key_entry *entry = keys ? find_entry(&keys->added, name) : NULL;
    return entry ? &entry->key : NULL;
}

static void ask_callback(creak_keys *keys, key_entry *answer) {
    creak_error_free(answer->refusal);
    answer->key.size = 0;
    answer->refusal = keys->callback(keys->self, answer->name, answer->key.bytes, &answer->key.size);
    if (!answer->refusal && answer->key.size)
        answer->refusal = check_key_size(answer->key.size);
}

creak_error *keys_ask(creak_keys *keys, creak_bytes metadata, const aes_key **out) {
    *out = NULL;
    if (!keys || !keys->callback)
        return NULL;
    pthread_mutex_lock(&keys->lock);
    key_entry *answer = find_entry(&keys->answers, metadata);
    if (answer ? creak_error_is(answer->refusal, CREAK_IO)
               : (answer = add_entry(keys, &keys->answers, metadata)) != NULL)
        ask_callback(keys, answer);
    creak_error *error = answer ? creak_error_copy(answer->refusal) : error_no_memory(NULL);
    if (answer && !error && answer->key.size)
        *out = &answer->key;
    pthread_mutex_unlock(&keys->lock);
    return error;
}
