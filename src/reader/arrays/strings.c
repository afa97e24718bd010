#include "reader/arrays/strings.h"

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
