/* What the values that a caller holds belong to: the current row of a reader, or one creak_variant_open. */
#ifndef CREAK_EXPORT_VARIANT_STORE_H
#define CREAK_EXPORT_VARIANT_STORE_H

#include "reader/variant/tree.h"

/* Zeroed apart from the tree's limits, it is empty. */
typedef struct value_store {
    creak_error *error; /* the first, after which every getter gives nothing */
    const char *file;   /* borrowed; may be NULL */
    uint64_t epoch;     /* a creak_variant of another one is stale */
    variant_tree tree;
    LIST(text) texts; /* the first `texts_lent` are in the caller's hands, and the rest wait to be used again */
    size_t texts_lent;
    bool is_standalone;
} value_store;

/* Frees all but the error, and returns that. */
creak_error *store_finish(value_store *store);
/* Ends the life of all that was handed out. */
void store_advance(value_store *store);

#define STORE_MISUSE(store, reason, ...) \
    error_keep_first(&(store)->error, ERROR_AT(place_of_file((store)->file), reason, __VA_ARGS__))

/* An empty text to fill, which store_lend then hands out. NULL without memory, which is kept as the error. */
text *store_begin_text(value_store *store);
/* NO_TEXT if it ran out of memory or is over the limit, which is kept as the error. */
creak_bytes store_lend(value_store *store, text *filled);

/* The error of a text that ran out of memory, or whose part from `start` on is over the limit. */
COLD creak_error *text_refusal(const text *made, size_t start, const options *limits, const char *file);

#define NO_TEXT ((creak_bytes){(const uint8_t *)"", 0})

static inline size_t store_longest_text(const value_store *store) {
    return (size_t)store->tree.limits.max_memory_bytes;
}

static inline creak_variant store_variant(value_store *store, size_t at) {
    return (creak_variant){store, store->epoch, at};
}

/* The node of an absent value. */
#define NO_NODE SIZE_MAX

#endif
