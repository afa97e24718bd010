#include "reader/arrays/strings.h"

#include "base/hash.h"

#include <stdlib.h>

/* Up to this length, room for the longest entry each time is cheaper than adding the lengths up. */
enum { SHORT_ENTRY = 48 };

bool strings_reserve(string_store *store, size_t more, fault *problem) {
    size_t kept = (store->count + 1) * sizeof(int32_t);
    if (!growth_reserve(&store->offsets, store->pool, kept, kept + more * sizeof(int32_t), problem))
        return false;
    strings_ends(store)[-1] = 0;
    return true;
}

static bool reserve_bytes(string_store *store, size_t more, fault *problem) {
    if (more > INT32_MAX - store->size)
        return FAIL(problem, ROW_TOO_LARGE, "A row brings the strings of its batch to %zu bytes, and offsets end at %d",
                    store->size + more, INT32_MAX);
    return growth_reserve(&store->data, store->pool, store->size, store->size + more, problem);
}

bool strings_add(string_store *store, const value_block *strings, fault *problem) {
    if (strings->count == 0)
        return true;
    size_t size = block_string_bytes(strings);
    if (!reserve_bytes(store, size, problem))
        return false;
    store->kernels->copy_strings(strings, store->data.buffer->data, (int32_t)store->size,
                                 strings_ends(store) + store->count);
    store->count += strings->count;
    store->size += size;
    return true;
}

bool strings_gather(string_store *store, const value_block *dictionary, size_t longest, const uint32_t *indices,
                    size_t count, fault *problem) {
    size_t size = count * longest;
    if (longest > SHORT_ENTRY || size > INT32_MAX - store->size) {
        size = 0;
        for (size_t i = 0; i < count; i++)
            size += block_string(dictionary, indices[i]).size;
    }
    if (!reserve_bytes(store, size, problem))
        return false;
    store->size = (size_t)store->kernels->gather_strings(dictionary, indices, count, store->data.buffer->data,
                                                         (int32_t)store->size, strings_ends(store) + store->count);
    store->count += count;
    return true;
}

bool strings_finish(string_store *store, size_t count, array *out, fault *problem) {
    store->count = count;
    if (!strings_reserve(store, 0, problem) || !reserve_bytes(store, 0, problem))
        return false;
    if (!(out->data = malloc(sizeof *out->data)))
        return FAIL_NO_MEMORY(problem);
    out->layout = LAYOUT_OFFSETS;
    out->data_count = 1;
    out->data[0] = growth_take(&store->data, (size_t)strings_ends(store)[(ptrdiff_t)count - 1]);
    out->values = growth_take(&store->offsets, (count + 1) * sizeof(int32_t));
    store->count = store->size = 0;
    return true;
}

void strings_clear(string_store *store) {
    growth_clear(&store->offsets);
    growth_clear(&store->data);
    store->count = store->size = 0;
}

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
