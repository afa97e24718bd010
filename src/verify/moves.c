#include "verify/moves.h"

#include "file/baseline/hashing.h"

#include <stdlib.h>

/* What a file is known by, from the surest. */
enum { BY_ALL, BY_CHUNKS, BY_FOOTER_AND_TIME, KEY_KINDS };

static uint64_t hash_with(uint64_t hash, uint64_t more) {
    return hash_continue(hash, (creak_bytes){(const uint8_t *)&more, sizeof more});
}

static bool has_key(const fingerprint *print, int kind) {
    return kind == BY_ALL || (kind == BY_CHUNKS ? print->chunks.count > 0 : print->footer_size && *print->modified);
}

static uint64_t key_of(const fingerprint *print, int kind) {
    uint64_t hash = hash_with(hash_with(0, (uint64_t)kind), (uint64_t)print->size);
    for (size_t i = 0; kind != BY_FOOTER_AND_TIME && i < print->chunks.count; i++)
        hash = hash_with(hash, print->chunks.items[i].hash);
    if (kind == BY_CHUNKS)
        return hash;
    hash = hash_with(hash, print->footer_hash);
    return kind == BY_ALL ? hash_with(hash, print->rest_hash) : hash_continue(hash, bytes_of_text(print->modified));
}

bool have_same_bytes(const fingerprint *a, const fingerprint *b) {
    return key_of(a, BY_ALL) == key_of(b, BY_ALL);
}

void moves_clear(moves *gone) {
    free(gone->keys.items);
    free(gone->is_found.items);
}

bool moves_add(moves *gone, const fingerprint *print) {
    for (int kind = 0; kind < KEY_KINDS; kind++)
        if (has_key(print, kind) && !LIST_PUSH(&gone->keys, (move_key){key_of(print, kind), gone->is_found.count}))
            return false;
    return LIST_PUSH(&gone->is_found, false);
}

static int compare_keys(const void *left, const void *right) {
    const move_key *a = left, *b = right;
    return a->hash != b->hash ? COMPARE(a->hash, b->hash) : COMPARE(a->file, b->file);
}

static int64_t take_file(moves *gone, uint64_t hash) {
    move_key *keys = gone->keys.items;
    size_t first = 0;
    for (size_t end = gone->keys.count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (keys[middle].hash < hash)
            first = middle + 1;
        else
            end = middle;
    }
    if (first == gone->keys.count || keys[first].hash != hash)
        return CREAK_UNKNOWN;
    for (size_t at; (at = first + keys[first].taken) < gone->keys.count && keys[at].hash == hash; keys[first].taken++) {
        if (!gone->is_found.items[keys[at].file]) {
            gone->is_found.items[keys[at].file] = true;
            return (int64_t)keys[at].file;
        }
    }
    return CREAK_UNKNOWN;
}

int64_t moves_find(moves *gone, const fingerprint *print, bool *is_intact) {
    if (!gone->is_sorted && gone->keys.count)
        qsort(gone->keys.items, gone->keys.count, sizeof(move_key), compare_keys);
    gone->is_sorted = true;
    int64_t file = CREAK_UNKNOWN;
    for (int kind = 0; kind < KEY_KINDS && file == CREAK_UNKNOWN; kind++) {
        file = has_key(print, kind) ? take_file(gone, key_of(print, kind)) : CREAK_UNKNOWN;
        *is_intact = kind == BY_ALL;
    }
    return file;
}
