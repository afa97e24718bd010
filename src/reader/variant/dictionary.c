#include "reader/variant/dictionary.h"

#include "base/utf8.h"

#include <stdlib.h>

int keys_compare(creak_bytes a, creak_bytes b) {
    int order = a.size && b.size ? memcmp(a.data, b.data, MIN(a.size, b.size)) : 0;
    return order ? order : COMPARE(a.size, b.size);
}

creak_bytes dictionary_key(const key_dictionary *dictionary, size_t id) {
    size_t start = number_at(dictionary->offsets, id);
    return (creak_bytes){dictionary->keys + start, number_at(dictionary->offsets, id + 1) - start};
}

static bool locate_keys(key_dictionary *dictionary, creak_bytes metadata, fault *problem) {
    cursor in = cursor_over(metadata);
    uint8_t header;
    if (!cursor_u8(&in, &header))
        return FAIL(problem, VARIANT_INVALID, "The Variant's metadata is empty");
    int version = header & 15;
    if (version == 0)
        return FAIL(problem, VARIANT_INVALID, "The Variant's metadata has version 0, and versions start at 1");
    if (version > 1)
        return FAIL(problem, VERSION_UNSUPPORTED, "The Variant's metadata has version %d; only 1 is known", version);

    size_t width = (size_t)(header >> 6) + 1;
    number_list count;
    if (!cursor_numbers(&in, 1, width, &count))
        return FAIL(problem, VARIANT_INVALID, "The Variant's metadata has %zu bytes, and its header needs %zu",
                    metadata.size, 1 + width);
    dictionary->count = number_at(count, 0);
    if (!dictionary->count && !cursor_left(&in)) /* as in the examples of VariantShredding.md */
        return true;
    if (!cursor_numbers(&in, dictionary->count + 1, width, &dictionary->offsets))
        return FAIL(problem, VARIANT_INVALID,
                    "The Variant's metadata has %zu bytes, too few for the offsets of %zu keys", metadata.size,
                    dictionary->count);
    dictionary->keys = in.at;
    size_t first = number_at(dictionary->offsets, 0);
    size_t last = number_at(dictionary->offsets, dictionary->count);
    if (first || last != cursor_left(&in))
        return FAIL(problem, VARIANT_INVALID, "The Variant's keys run from offset %zu to %zu, not from 0 to %zu", first,
                    last, cursor_left(&in));
    return true;
}

static bool check_keys(const key_dictionary *dictionary, fault *problem) {
    for (size_t id = 0; id < dictionary->count; id++) {
        size_t start = number_at(dictionary->offsets, id);
        size_t end = number_at(dictionary->offsets, id + 1);
        size_t size = number_at(dictionary->offsets, dictionary->count);
        if (end < start || end > size)
            return FAIL(problem, VARIANT_INVALID, "The Variant's key %zu runs from offset %zu to %zu, in %zu bytes", id,
                        start, end, size);
        if (utf8_valid_prefix(dictionary_key(dictionary, id)) < end - start)
            return FAIL(problem, VARIANT_INVALID, "The Variant's key %zu is not UTF-8", id);
    }
    return true;
}

typedef struct key_with_id {
    creak_bytes key;
    uint32_t id;
} key_with_id;

static int compare_keys(const void *a, const void *b) {
    return keys_compare(((const key_with_id *)a)->key, ((const key_with_id *)b)->key);
}

/* The header's claim that the keys are sorted is not trusted: DuckDB makes it of keys in any order. */
static bool rank_keys(key_dictionary *dictionary) {
    size_t count = dictionary->count;
    if (!count)
        return true;
    key_with_id *sorted = LIST_RESERVE(&dictionary->ranks, count) ? malloc(count * sizeof *sorted) : NULL;
    if (!sorted)
        return false;
    for (uint32_t id = 0; id < count; id++)
        sorted[id] = (key_with_id){dictionary_key(dictionary, id), id};
    qsort(sorted, count, sizeof *sorted, compare_keys);
    uint32_t rank = 1;
    for (size_t i = 0; i < count; i++) {
        rank += i && compare_keys(&sorted[i - 1], &sorted[i]) != 0;
        dictionary->ranks.items[sorted[i].id] = rank;
    }
    free(sorted);
    return true;
}

bool dictionary_load(key_dictionary *dictionary, creak_bytes metadata, fault *problem) {
    text *checked = &dictionary->checked;
    if (!locate_keys(dictionary, metadata, problem))
        return false;
    if (bytes_equal(metadata, (creak_bytes){(const uint8_t *)checked->data, checked->size}))
        return true;
    checked->size = 0;
    if (!check_keys(dictionary, problem))
        return false;
    bool ranked = rank_keys(dictionary);
    if (ranked)
        text_add_bytes(checked, metadata.data, metadata.size);
    return (ranked && !checked->failed) || FAIL_NO_MEMORY(problem);
}

void dictionary_clear(key_dictionary *dictionary) {
    free(dictionary->ranks.items);
    free(dictionary->checked.data);
    *dictionary = (key_dictionary){0};
}
