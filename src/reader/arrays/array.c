#include "reader/arrays/array.h"

#include <stdlib.h>

void array_clear(array *values) {
    buffer_release(values->validity.owner);
    buffer_release(values->values.owner);
    for (int32_t i = 0; i < values->data_count; i++)
        buffer_release(values->data[i].owner);
    for (int32_t i = 0; i < values->child_count; i++)
        array_clear(&values->children[i]);
    free(values->data);
    free(values->children);
    *values = (array){0};
}

bool array_add_children(array *values, int32_t count) {
    if (count && !(values->children = calloc((size_t)count, sizeof *values->children)))
        return false;
    values->child_count = count;
    return true;
}

bool array_share_top(const array *from, array *out) {
    *out = (array){0};
    region *data = NULL;
    if (from->data_count && !(data = malloc((size_t)from->data_count * sizeof *data)))
        return false;
    for (int32_t i = 0; i < from->data_count; i++)
        data[i] = region_share(from->data[i]);
    *out = (array){.layout = from->layout,
                   .width = from->width,
                   .length = from->length,
                   .null_count = from->null_count,
                   .validity = region_share(from->validity),
                   .values = region_share(from->values),
                   .data = data,
                   .data_count = from->data_count};
    return true;
}

bool array_share(const array *from, array *out) {
    bool shared = array_share_top(from, out) && array_add_children(out, from->child_count);
    for (int32_t i = 0; shared && i < from->child_count; i++)
        shared = array_share(&from->children[i], &out->children[i]);
    if (!shared)
        array_clear(out);
    return shared;
}
