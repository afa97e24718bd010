/* Sets of keys. Every comparison, IN list and combination of them on one column is one such set. */
#ifndef CREAK_READER_FILTER_KEY_SET_H
#define CREAK_READER_FILTER_KEY_SET_H

#include "format/statistics/bounds.h"

/* Going up through the keys, membership changes at each cut. A zeroed set is empty. */
typedef struct key_set {
    bool starts_inside;
    creak_bytes *cuts; /* ascending; to be freed with free(), though not the bytes that they point to */
    size_t count;
} key_set;

/* The keys from `from` up to but without `to`, where an end without data is open. False without memory. */
bool key_set_of_span(creak_bytes from, creak_bytes to, key_set *out);
/* The keys that are in at least `needed` of the sets. False without memory. */
bool key_set_combine(const key_set *const *sets, size_t count, size_t needed, key_set *out);

static inline size_t key_set_cuts_up_to(const key_set *set, creak_bytes key) {
    size_t low = 0, high = set->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (bytes_compare(set->cuts[middle], key) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static inline bool key_set_has(const key_set *set, creak_bytes key) {
    return key_set_cuts_up_to(set, key) % 2 != set->starts_inside;
}

#endif
