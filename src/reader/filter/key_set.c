#include "reader/filter/key_set.h"

#include <stdlib.h>

bool key_set_of_span(creak_bytes from, creak_bytes to, key_set *out) {
    *out = (key_set){0};
    if (from.data && to.data && bytes_compare(from, to) >= 0)
        return true;
    out->starts_inside = !from.data;
    out->cuts = malloc(2 * sizeof *out->cuts);
    if (out->cuts && from.data)
        out->cuts[out->count++] = from;
    if (out->cuts && to.data)
        out->cuts[out->count++] = to;
    return out->cuts != NULL;
}

typedef struct crossing {
    creak_bytes key;
    bool enters;
} crossing;

static int compare_crossings(const void *a, const void *b) {
    return bytes_compare(((const crossing *)a)->key, ((const crossing *)b)->key);
}

/* `inside` is the number of sets that hold the keys before the first crossing. */
static void sweep(const crossing *crossings, size_t count, size_t inside, size_t needed, key_set *out) {
    bool is_inside = out->starts_inside = inside >= needed;
    for (size_t i = 0; i < count; i++) {
        inside = crossings[i].enters ? inside + 1 : inside - 1;
        bool is_last_at_key = i + 1 == count || !bytes_equal(crossings[i].key, crossings[i + 1].key);
        if (is_last_at_key && (inside >= needed) != is_inside) {
            is_inside = !is_inside;
            out->cuts[out->count++] = crossings[i].key;
        }
    }
}

bool key_set_combine(const key_set *const *sets, size_t count, size_t needed, key_set *out) {
    size_t total = 0, inside = 0;
    for (size_t i = 0; i < count; i++) {
        total += sets[i]->count;
        inside += sets[i]->starts_inside;
    }
    crossing *crossings = malloc((total + 1) * sizeof *crossings);
    *out = (key_set){.cuts = crossings ? malloc((total + 1) * sizeof *out->cuts) : NULL};
    if (crossings && out->cuts) {
        crossing *next = crossings;
        for (size_t i = 0; i < count; i++) {
            for (size_t cut = 0; cut < sets[i]->count; cut++)
                *next++ = (crossing){sets[i]->cuts[cut], cut % 2 == sets[i]->starts_inside};
        }
        qsort(crossings, total, sizeof *crossings, compare_crossings);
        sweep(crossings, total, inside, needed, out);
    }
    free(crossings);
    return out->cuts != NULL;
}
