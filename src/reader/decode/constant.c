#include "reader/decode/constant.h"

#include <stdlib.h>

bool region_allocate(region *part, buffer_pool *pool, size_t size) {
    buffer *fresh = buffer_new(pool, size);
    if (fresh)
        *part = region_take(&fresh, size);
    return part->owner != NULL;
}

static bool fill_with_zeros(region *part, buffer_pool *pool, size_t size) {
    if (!region_allocate(part, pool, size))
        return false;
    memset(part->data, 0, size);
    return true;
}

static bool fill_with_copies(region *part, buffer_pool *pool, creak_bytes value, size_t count) {
    size_t size = value.size * count;
    if (!region_allocate(part, pool, size))
        return false;
    if (size)
        memcpy(part->data, value.data, value.size);
    for (size_t done = value.size; done < size; done *= 2)
        memcpy(part->data + done, part->data, MIN(done, size - done));
    return true;
}

static bool add_data(array *out, buffer_pool *pool, creak_bytes value, size_t count) {
    if (!(out->data = calloc(1, sizeof *out->data)))
        return false;
    out->data_count = 1;
    return fill_with_copies(out->data, pool, value, count);
}

static bool fill_offsets(array *out, buffer_pool *pool, creak_bytes value) {
    size_t count = (size_t)out->length;
    if (!region_allocate(&out->values, pool, (count + 1) * sizeof(int32_t)))
        return false;
    for (size_t i = 0; i <= count; i++)
        ((int32_t *)out->values.data)[i] = (int32_t)(i * value.size);
    return add_data(out, pool, value, count);
}

/* A long view holds the size and the first four bytes, and points at offset 0 of buffer 0. */
static bool fill_views(array *out, buffer_pool *pool, creak_bytes value) {
    uint8_t view[VIEW_SIZE] = {0};
    int32_t size = (int32_t)value.size;
    memcpy(view, &size, sizeof size);
    if (size)
        memcpy(view + sizeof size, value.data, size <= VIEW_INLINE_SIZE ? value.size : 4);
    return fill_with_copies(&out->values, pool, (creak_bytes){view, VIEW_SIZE}, (size_t)out->length) &&
           (size <= VIEW_INLINE_SIZE || add_data(out, pool, value, 1));
}

static bool fill_strings(array *out, buffer_pool *pool, creak_bytes value) {
    if (out->layout != LAYOUT_DICTIONARY)
        return (out->layout == LAYOUT_VIEWS ? fill_views : fill_offsets)(out, pool, value);
    if (!fill_with_zeros(&out->values, pool, (size_t)out->length * sizeof(int32_t)) || !array_add_children(out, 1))
        return false;
    *out->children = (array){.layout = LAYOUT_OFFSETS, .length = out->null_count < out->length};
    return fill_offsets(out->children, pool, value);
}

static bool keep_if(bool is_made, array *out) {
    if (!is_made)
        array_clear(out);
    return is_made;
}

static array empty_array(const creak_field *field, const options *with, int64_t length) {
    array_layout layout = layout_of(field, with);
    return (array){.layout = layout, .width = layout == LAYOUT_FIXED ? field->width : 0, .length = length};
}

static bool fill_null_slots(array *out, buffer_pool *pool) {
    size_t length = (size_t)out->length;
    switch (out->layout) {
    case LAYOUT_NULL:
    case LAYOUT_STRUCT: return true;
    case LAYOUT_BITS: return fill_with_zeros(&out->values, pool, bitmap_size(length));
    case LAYOUT_FIXED: return fill_with_zeros(&out->values, pool, length * (size_t)out->width);
    case LAYOUT_LIST: return fill_with_zeros(&out->values, pool, (length + 1) * sizeof(int32_t));
    default: return fill_strings(out, pool, (creak_bytes){0});
    }
}

bool array_of_nulls(const creak_field *field, const options *with, int64_t length, buffer_pool *pool, array *out) {
    *out = empty_array(field, with, length);
    out->null_count = length;
    bool has_validity = length && out->layout != LAYOUT_NULL;
    bool ok = (!has_validity || fill_with_zeros(&out->validity, pool, bitmap_size((size_t)length))) &&
              fill_null_slots(out, pool) && (!field->child_count || array_add_children(out, field->child_count));
    for (int32_t i = 0; ok && i < field->child_count; i++)
        ok =
            array_of_nulls(&field->children[i], with, out->layout == LAYOUT_LIST ? 0 : length, pool, &out->children[i]);
    return keep_if(ok, out);
}

bool array_of_value(const creak_field *field, const options *with, creak_bytes value, int64_t length, buffer_pool *pool,
                    array *out) {
    *out = empty_array(field, with, length);
    if (out->layout == LAYOUT_BITS) {
        creak_bytes eight = {&(uint8_t){value.data[0] ? UINT8_MAX : 0}, 1};
        return keep_if(fill_with_copies(&out->values, pool, eight, bitmap_size((size_t)length)), out);
    }
    return keep_if(out->layout == LAYOUT_FIXED ? fill_with_copies(&out->values, pool, value, (size_t)length)
                                               : fill_strings(out, pool, value),
                   out);
}

bool array_of_sequence(int64_t first, int64_t length, buffer_pool *pool, array *out) {
    *out = (array){.layout = LAYOUT_FIXED, .width = sizeof first, .length = length};
    bool ok = region_allocate(&out->values, pool, (size_t)length * sizeof first);
    for (int64_t i = 0; ok && i < length; i++)
        ((int64_t *)out->values.data)[i] = first + i;
    return keep_if(ok, out);
}
