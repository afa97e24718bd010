#include "reader/arrays/distinct.h"

#include "base/hash.h"

static creak_bytes string_between(const string_store *store, int32_t start, int32_t end) {
    return (creak_bytes){store->data.buffer->data + start, (size_t)(end - start)};
}

/* The slot that holds 1 + the number of `wanted`, or else the empty one for it. The table's address seeds the hash, so
 * that no file can be made to collide. */
static uint32_t *slot_of(const string_store *store, uint32_t *table, size_t mask, creak_bytes wanted) {
    const int32_t *ends = strings_ends(store);
    for (size_t at = hash_bytes(wanted, (uintptr_t)table);; at++) {
        uint32_t *slot = &table[at & mask];
        if (!*slot || bytes_equal(string_between(store, ends[(ptrdiff_t)*slot - 2], ends[*slot - 1]), wanted))
            return slot;
    }
}

bool strings_keep_distinct(string_store *store, uint32_t *indices, size_t count, fault *problem) {
    if (store->count < 2)
        return true;
    size_t slots = 4;
    while (slots < 2 * store->count)
        slots *= 2;
    buffer *scratch = buffer_new(store->pool, (slots + store->count) * sizeof(uint32_t));
    if (!scratch)
        return FAIL_NO_MEMORY(problem);
    uint32_t *table = memset(scratch->data, 0, slots * sizeof *table), *new_numbers = table + slots, kept = 0;
    int32_t *ends = strings_ends(store), start = 0, kept_end = 0;
    for (size_t i = 0; i < store->count; i++) {
        creak_bytes string = string_between(store, start, ends[i]);
        start = ends[i];
        uint32_t *slot = slot_of(store, table, slots - 1, string);
        if (!*slot) {
            memmove(store->data.buffer->data + kept_end, string.data, string.size);
            ends[kept] = kept_end += (int32_t)string.size;
            *slot = ++kept;
        }
        new_numbers[i] = *slot - 1;
    }
    for (size_t i = 0; i < count; i++)
        indices[i] = new_numbers[indices[i]];
    store->count = kept;
    store->size = (size_t)kept_end;
    buffer_release(scratch);
    return true;
}
