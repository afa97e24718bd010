#include "reader/decode/select.h"

#include <stdlib.h>

/* Selected views get strings of their own if they use less than one part in this many of those that they share. */
enum { LEAST_SHARE_USED = 4 };

static size_t range_size(row_range range) {
    return (size_t)(range.end - range.start);
}

static size_t total_size(const row_ranges *ranges) {
    size_t total = 0;
    for (size_t i = 0; i < ranges->count; i++)
        total += range_size(ranges->items[i]);
    return total;
}

/* Puts a new buffer in place of the one that `part` shares. */
static bool renew(region *part, buffer_pool *pool, size_t size) {
    buffer *fresh = buffer_new(pool, size);
    if (!fresh)
        return false;
    buffer_release(part->owner);
    *part = region_take(&fresh, size);
    return true;
}

static bool select_bits(region from, const row_ranges *ranges, buffer_pool *pool, region *out) {
    if (!renew(out, pool, bitmap_size(total_size(ranges))))
        return false;
    /* A filter gives many short ranges, so bits are moved by words; both buffers have slack for that. */
    uint64_t pending = 0;
    size_t at = 0;
    for (size_t i = 0; i < ranges->count; i++) {
        const row_range *range = &ranges->items[i];
        for (size_t start = (size_t)range->start, count; start < (size_t)range->end; start += count, at += count) {
            count = MIN((size_t)range->end - start, 56);
            pending |= (load_u64(from.data + start / 8) >> start % 8 & ((UINT64_C(1) << count) - 1)) << at % 8;
            memcpy(out->data + at / 8, &pending, sizeof pending);
            pending >>= (at % 8 + count) / 8 * 8;
        }
    }
    return true;
}

static bool select_fixed(region from, size_t width, const row_ranges *ranges, buffer_pool *pool, region *out) {
    if (!renew(out, pool, total_size(ranges) * width))
        return false;
    uint8_t *to = out->data;
    for (size_t i = 0; i < ranges->count; i++) {
        const row_range *range = &ranges->items[i];
        const uint8_t *first = from.data + (size_t)range->start * width;
        size_t size = range_size(*range) * width;
        if (size <= BUFFER_SLACK)
            memcpy(to, first, BUFFER_SLACK);
        else
            memcpy(to, first, size);
        to += size;
    }
    return true;
}

/* The views are the array's own, and not yet shared. */
static bool release_unused_strings(array *views, buffer_pool *pool) {
    size_t shared = 0, used = 0;
    for (int32_t i = 0; i < views->data_count; i++)
        shared += views->data[i].size;
    size_t most = MIN(shared / LEAST_SHARE_USED, INT32_MAX);
    for (int64_t i = 0; i < views->length && used < most; i++) {
        size_t size = load_u32(views->values.data + i * VIEW_SIZE);
        used += size > VIEW_INLINE_SIZE ? size : 0;
    }
    if (used >= most)
        return true;
    buffer *own = buffer_new(pool, used);
    if (!own)
        return false;
    uint32_t target[] = {0, 0}; /* a view's buffer and offset */
    for (int64_t i = 0; i < views->length; i++) {
        creak_bytes string = array_bytes(views, i);
        if (string.size <= VIEW_INLINE_SIZE)
            continue;
        memcpy(own->data + target[1], string.data, string.size);
        memcpy(views->values.data + (i + 1) * VIEW_SIZE - sizeof target, target, sizeof target);
        target[1] += (uint32_t)string.size;
    }
    while (views->data_count)
        buffer_release(views->data[--views->data_count].owner);
    views->data[views->data_count++] = region_take(&own, used);
    return true;
}

static bool select_validity(const array *from, const row_ranges *ranges, buffer_pool *pool, array *out) {
    if (!from->validity.data) {
        out->null_count = from->layout == LAYOUT_NULL ? out->length : 0;
        return true;
    }
    if (!select_bits(from->validity, ranges, pool, &out->validity))
        return false;
    out->null_count = out->length - (int64_t)bits_count(out->validity.data, (size_t)out->length);
    if (out->null_count == 0) {
        buffer_release(out->validity.owner);
        out->validity = (region){0};
    }
    return true;
}

/* Also gives the ranges of elements or bytes that the chosen slots hold. */
static bool select_offsets(const array *from, const row_ranges *ranges, buffer_pool *pool, array *out,
                           row_ranges *inner) {
    if (!renew(&out->values, pool, ((size_t)out->length + 1) * sizeof(int32_t)))
        return false;
    const int32_t *offsets = array_offsets(from);
    int32_t *end = (int32_t *)out->values.data;
    *end = 0;
    for (size_t i = 0; i < ranges->count; i++) {
        row_range range = ranges->items[i];
        int32_t shift = *end - offsets[range.start];
        for (int64_t slot = range.start; slot < range.end; slot++)
            *++end = offsets[slot + 1] + shift;
        if (!ranges_add(inner, offsets[range.start], offsets[range.end]))
            return false;
    }
    return true;
}

static bool select_values(const array *from, const row_ranges *ranges, buffer_pool *pool, array *out) {
    row_ranges inner = {0};
    bool selected = true;
    switch (from->layout) {
    case LAYOUT_NULL: break;
    case LAYOUT_BITS: return select_bits(from->values, ranges, pool, &out->values);
    case LAYOUT_FIXED: return select_fixed(from->values, (size_t)from->width, ranges, pool, &out->values);
    case LAYOUT_VIEWS:
        return select_fixed(from->values, VIEW_SIZE, ranges, pool, &out->values) && release_unused_strings(out, pool);
    case LAYOUT_DICTIONARY:
        return select_fixed(from->values, sizeof(int32_t), ranges, pool, &out->values) &&
               array_share(from->children, out->children);
    case LAYOUT_STRUCT:
        for (int32_t i = 0; selected && i < from->child_count; i++)
            selected = array_select(&from->children[i], ranges, pool, &out->children[i]);
        break;
    case LAYOUT_OFFSETS:
        selected = select_offsets(from, ranges, pool, out, &inner) &&
                   select_fixed(from->data[0], 1, &inner, pool, &out->data[0]);
        break;
    case LAYOUT_LIST:
        selected = select_offsets(from, ranges, pool, out, &inner) &&
                   array_select(from->children, &inner, pool, out->children);
        break;
    }
    free(inner.items);
    return selected;
}

bool array_select(const array *from, const row_ranges *ranges, buffer_pool *pool, array *out) {
    bool selected = array_share_top(from, out) && array_add_children(out, from->child_count);
    out->length = (int64_t)total_size(ranges);
    selected = selected && select_validity(from, ranges, pool, out) && select_values(from, ranges, pool, out);
    if (!selected)
        array_clear(out);
    return selected;
}

const array *array_cut(const array *from, row_range range, buffer_pool *pool, array *room) {
    if (range.start == 0 && range.end == from->length)
        return from;
    return array_select(from, &(row_ranges){&range, 1, 1}, pool, room) ? room : NULL;
}

size_t selected_size(size_t size, int64_t rows, int64_t kept) {
    return kept >= rows / LEAST_SHARE_USED ? size : (size / (size_t)rows + 1) * (size_t)kept * LEAST_SHARE_USED;
}

static bool look_up_fixed(const array *indices, const kernels *with, buffer_pool *pool, array *out) {
    size_t width = out->layout == LAYOUT_VIEWS ? VIEW_SIZE : (size_t)out->width, length = (size_t)indices->length;
    if (!renew(&out->values, pool, length * width))
        return false;
    with->gather(indices->children->values.data, width, (const uint32_t *)indices->values.data, length,
                 out->values.data);
    for (size_t start = 0; indices->null_count && start < length; start += 64) {
        for (uint64_t nulls = ~load_u64(indices->validity.data + start / 8); nulls; nulls &= nulls - 1) {
            size_t slot = start + (size_t)__builtin_ctzll(nulls);
            if (slot < length)
                memset(out->values.data + slot * width, 0, width);
        }
    }
    return true;
}

static bool look_up_strings(const array *indices, buffer_pool *pool, array *out) {
    size_t size = 0;
    for (int64_t i = 0; i < indices->length; i++)
        size += array_bytes(indices, i).size;
    if (!renew(&out->values, pool, ((size_t)indices->length + 1) * sizeof(int32_t)) || !renew(out->data, pool, size))
        return false;
    int32_t *offsets = (int32_t *)out->values.data;
    offsets[0] = 0;
    for (int64_t i = 0; i < indices->length; i++) {
        creak_bytes string = array_bytes(indices, i);
        if (string.size <= BUFFER_SLACK)
            memcpy(out->data->data + offsets[i], string.data, BUFFER_SLACK);
        else
            memcpy(out->data->data + offsets[i], string.data, string.size);
        offsets[i + 1] = offsets[i] + (int32_t)string.size;
    }
    return true;
}

/* Replaces an array of LAYOUT_DICTIONARY by one in the layout of its entries, or empties it. */
static bool look_up_entries(array *values, const kernels *with, buffer_pool *pool) {
    array out;
    bool done =
        array_share_top(values->children, &out) &&
        (out.layout == LAYOUT_OFFSETS ? look_up_strings(values, pool, &out) : look_up_fixed(values, with, pool, &out));
    out.length = values->length;
    out.null_count = values->null_count;
    out.validity = region_share(values->validity);
    if (!done)
        array_clear(&out);
    array_clear(values);
    *values = out;
    return done;
}

bool chain_select(const array *from, const row_ranges *ranges, const column_plan *plan, array *out) {
    const group_plan *group = plan->group;
    if (ranges->count == 1 && range_size(ranges->items[0]) == (size_t)from->length
            ? !array_share(from, out)
            : !array_select(from, ranges, group->pool, out))
        return false;
    array *last = out;
    while (last->layout == LAYOUT_STRUCT)
        last = last->children;
    if (last->layout != LAYOUT_DICTIONARY || layout_of(plan->output, group->options) == LAYOUT_DICTIONARY ||
        look_up_entries(last, group->kernels, group->pool))
        return true;
    array_clear(out);
    return false;
}
