#include "export/variant/store.h"

#include <stdlib.h>

/* A larger text is not kept for later rows, so that memory does not creep up to the largest of each. */
enum { LARGEST_KEPT_TEXT = 1 << 16 };

creak_error *store_finish(value_store *store) {
    for (size_t i = 0; i < store->texts.count; i++)
        free(store->texts.items[i].data);
    free(store->texts.items);
    tree_clear(&store->tree);
    return store->error;
}

void store_advance(value_store *store) {
    store->epoch++;
    for (; store->texts_lent; store->texts_lent--) {
        text *lent = &store->texts.items[store->texts_lent - 1];
        if (lent->capacity > LARGEST_KEPT_TEXT)
            free(text_finish(lent));
    }
}

text *store_begin_text(value_store *store) {
    if (store->texts_lent == store->texts.count && !LIST_PUSH(&store->texts, (text){0})) {
        error_keep_first(&store->error, error_no_memory(store->file));
        return NULL;
    }
    text *empty = &store->texts.items[store->texts_lent++];
    empty->size = 0;
    text_add(empty, "");
    return empty;
}

creak_error *text_refusal(const text *made, size_t start, const options *limits, const char *file) {
    if (made->failed)
        return error_no_memory(file);
    fault problem;
    fault_set_limit(&problem, "The length of a value's text so far", (int64_t)(made->size - start),
                    limits->max_memory_bytes, CREAK_MAX_MEMORY_BYTES);
    return error_from_fault(place_of_file(file), &problem);
}

creak_bytes store_lend(value_store *store, text *filled) {
    if (!filled->failed && filled->size <= store_longest_text(store))
        return (creak_bytes){(const uint8_t *)filled->data, filled->size};
    error_keep_first(&store->error, text_refusal(filled, 0, &store->tree.limits, store->file));
    return NO_TEXT;
}
