/* Arrays in Arrow's layout. They are immutable once built, start at element 0, and have zeros in their null slots. */
#ifndef CREAK_READER_ARRAYS_ARRAY_H
#define CREAK_READER_ARRAYS_ARRAY_H

#include "base/bits.h"
#include "base/buffer.h"
#include "format/encoding/kernels.h"

/* What `values` holds. */
typedef enum array_layout {
    LAYOUT_NULL,       /* nothing: every slot is null, and there is no `validity` either */
    LAYOUT_BITS,       /* a bitmap */
    LAYOUT_FIXED,      /* `width` bytes a slot */
    LAYOUT_OFFSETS,    /* length + 1 offsets into data[0] */
    LAYOUT_VIEWS,      /* a view a slot, into any of `data` */
    LAYOUT_DICTIONARY, /* an int32_t a slot, the index into children[0], which is LAYOUT_OFFSETS without nulls */
    LAYOUT_STRUCT,     /* nothing; the children are as long as the struct, and are null wherever it is */
    LAYOUT_LIST,       /* length + 1 offsets into children[0]; maps too */
} array_layout;

/* Each region holds a reference to its owner. A child may be null under a null struct even if its field is not
 * nullable. A zeroed array is empty. */
typedef struct array {
    array_layout layout;
    int32_t width;
    int64_t length, null_count;
    region validity; /* its data is NULL when there are no nulls */
    region values;
    region *data;
    struct array *children;
    int32_t data_count, child_count;
} array;

/* Releases all that it holds, and zeroes it. */
void array_clear(array *values);

/* These are false without memory. The first gives `values` that many empty children. The second makes `out` share the
 * buffers of `from`, and the third of its children too; on failure they leave `out` empty. */
bool array_add_children(array *values, int32_t count);
bool array_share_top(const array *from, array *out);
bool array_share(const array *from, array *out);

/* Moves the reference at `*owner` into a region over its first `size` bytes. */
static inline region region_take(buffer **owner, size_t size) {
    region taken = {(*owner)->data, size, *owner};
    *owner = NULL;
    return taken;
}

static inline region region_share(region part) {
    buffer_retain(part.owner);
    return part;
}

static inline bool array_is_null(const array *values, int64_t index) {
    return values->null_count && (!values->validity.data || !bit_get(values->validity.data, (size_t)index));
}

static inline const int32_t *array_offsets(const array *values) {
    return (const int32_t *)values->values.data;
}

/* The bytes of a slot, in any layout of strings or LAYOUT_FIXED. */
static inline creak_bytes array_bytes(const array *values, int64_t index) {
    if (values->layout == LAYOUT_FIXED)
        return (creak_bytes){values->values.data + index * values->width, (size_t)values->width};
    if (values->layout == LAYOUT_VIEWS) {
        const uint8_t *view = values->values.data + index * VIEW_SIZE;
        size_t size = load_u32(view);
        if (size <= VIEW_INLINE_SIZE)
            return (creak_bytes){view + 4, size};
        return (creak_bytes){values->data[load_u32(view + 8)].data + load_u32(view + 12), size};
    }
    if (values->layout == LAYOUT_DICTIONARY) {
        if (array_is_null(values, index))
            return (creak_bytes){values->values.data, 0};
        index = array_offsets(values)[index];
        values = values->children;
    }
    const int32_t *offsets = array_offsets(values);
    return (creak_bytes){values->data[0].data + offsets[index], (size_t)(offsets[index + 1] - offsets[index])};
}

#endif
