/* Each value is decoded inside bytes that it shares with no sibling, so time and memory are linear in the whole. */
#include "reader/variant/decode.h"

#include "base/utf8.h"

#include <stdlib.h>

enum { BASIC_PRIMITIVE, BASIC_SHORT_STRING, BASIC_OBJECT, BASIC_ARRAY };
enum { PRIMITIVE_TRUE = 1, PRIMITIVE_FALSE = 2, MOST_DECIMAL_SCALE = 38, WRAPPED_LENGTH = 64 };

/* By type id, which is also the tag from 3 on. `size` is of the fixed part, with a decimal's scale. */
static const struct primitive {
    uint8_t type, size, scale;
    bool is_utc;
} primitives[] = {
    [CREAK_VARIANT_INT8] = {CREAK_TYPE_INT8, 1},
    [CREAK_VARIANT_INT16] = {CREAK_TYPE_INT16, 2},
    [CREAK_VARIANT_INT32] = {CREAK_TYPE_INT32, 4},
    [CREAK_VARIANT_INT64] = {CREAK_TYPE_INT64, 8},
    [CREAK_VARIANT_DOUBLE] = {CREAK_TYPE_DOUBLE, 8},
    [CREAK_VARIANT_DECIMAL4] = {CREAK_TYPE_DECIMAL, 5},
    [CREAK_VARIANT_DECIMAL8] = {CREAK_TYPE_DECIMAL, 9},
    [CREAK_VARIANT_DECIMAL16] = {CREAK_TYPE_DECIMAL, 17},
    [CREAK_VARIANT_DATE] = {CREAK_TYPE_DATE, 4},
    [CREAK_VARIANT_TIMESTAMP] = {CREAK_TYPE_TIMESTAMP, 8, 6, true},
    [CREAK_VARIANT_TIMESTAMP_NTZ] = {CREAK_TYPE_TIMESTAMP, 8, 6},
    [CREAK_VARIANT_FLOAT] = {CREAK_TYPE_FLOAT, 4},
    [CREAK_VARIANT_BINARY] = {CREAK_TYPE_BINARY, 4},
    [CREAK_VARIANT_STRING] = {CREAK_TYPE_STRING, 4},
    [CREAK_VARIANT_TIME] = {CREAK_TYPE_TIME, 8, 6},
    [CREAK_VARIANT_TIMESTAMP_NANOS] = {CREAK_TYPE_TIMESTAMP, 8, 9, true},
    [CREAK_VARIANT_TIMESTAMP_NANOS_NTZ] = {CREAK_TYPE_TIMESTAMP, 8, 9},
    [CREAK_VARIANT_UUID] = {CREAK_TYPE_UUID, 16},
};

/* An object or array, whose values lie in `data`. */
typedef struct container {
    size_t count;
    number_list ids, offsets;
    creak_bytes data;
} container;

void variant_set_null(variant_node *target) {
    target->tag = CREAK_VARIANT_NULL;
    target->value = (scalar){.type = CREAK_TYPE_NULL};
}

bool variant_check_string(creak_bytes string, fault *problem) {
    size_t valid = utf8_valid_prefix(string);
    return valid == string.size ||
           FAIL(problem, VARIANT_INVALID, "A Variant string is not UTF-8 at byte %zu of %zu", valid, string.size);
}

static bool take(cursor *in, size_t size, int32_t tag, creak_bytes *out, fault *problem) {
    return cursor_take(in, size, out) ||
           FAIL(problem, VARIANT_INVALID, "A Variant %s needs %zu more bytes, and has %zu", tag_name(tag), size,
                cursor_left(in));
}

static bool decode_bytes(variant_node *target, int32_t tag, size_t size, cursor *in, fault *problem) {
    target->tag = tag;
    target->value = (scalar){.type = primitives[tag].type};
    return take(in, size, tag, &target->value.bytes, problem) &&
           (tag == CREAK_VARIANT_BINARY || variant_check_string(target->value.bytes, problem));
}

static bool decode_primitive(variant_node *target, int32_t id, cursor *in, fault *problem) {
    if (id == 0) {
        variant_set_null(target);
        return true;
    }
    if (id == PRIMITIVE_TRUE || id == PRIMITIVE_FALSE) {
        target->tag = CREAK_VARIANT_BOOLEAN;
        target->value = scalar_of_bool(id == PRIMITIVE_TRUE);
        return true;
    }
    if ((size_t)id >= COUNT_OF(primitives))
        return FAIL(problem, TYPE_UNSUPPORTED, "A Variant has primitive type %" PRId32 "; 0 to %zu are known", id,
                    COUNT_OF(primitives) - 1);
    struct primitive kind = primitives[id];
    creak_bytes fixed;
    if (!take(in, kind.size, id, &fixed, problem))
        return false;
    if (id == CREAK_VARIANT_BINARY || id == CREAK_VARIANT_STRING)
        return decode_bytes(target, id, load_u32(fixed.data), in, problem);
    if (kind.type == CREAK_TYPE_DECIMAL) {
        kind.scale = *fixed.data++;
        fixed.size--;
    }
    target->tag = id;
    target->value = (scalar){fixed, kind.type, kind.scale, kind.is_utc};
    return kind.scale <= MOST_DECIMAL_SCALE ||
           FAIL(problem, VARIANT_INVALID, "A Variant decimal has scale %d, over %d", kind.scale, MOST_DECIMAL_SCALE);
}

static bool take_container(cursor *in, int32_t tag, unsigned header, container *out, fault *problem) {
    bool is_object = tag == CREAK_VARIANT_OBJECT;
    size_t count_width = header & (is_object ? 16 : 4) ? 4 : 1;
    size_t id_width = is_object ? (header >> 2 & 3) + 1 : 0;
    size_t offset_width = (header & 3) + 1;
    creak_bytes part;
    if (!take(in, count_width, tag, &part, problem))
        return false;
    out->count = number_at((number_list){part.data, count_width}, 0);
    if (!take(in, out->count * (id_width + offset_width) + offset_width, tag, &part, problem))
        return false;
    out->ids = (number_list){part.data, id_width};
    out->offsets = (number_list){part.data + out->count * id_width, offset_width};
    size_t size = number_at(out->offsets, out->count);
    for (size_t i = 0; i < out->count; i++)
        if (number_at(out->offsets, i) >= size)
            return FAIL(problem, VARIANT_INVALID, "Value %zu of a Variant %s starts at offset %zu of %zu bytes", i,
                        tag_name(tag), number_at(out->offsets, i), size);
    return take(in, size, tag, &out->data, problem);
}

/* `room` is how far it is from the value's start to the next one, or to the end. */
static bool decode_value(variant_tree *tree, size_t at, cursor *in, size_t room, int depth, fault *problem);

static bool decode_elements(variant_tree *tree, size_t first, const container *this_container, int depth,
                            fault *problem) {
    cursor in = cursor_over(this_container->data);
    for (size_t i = 0; i <= this_container->count; i++) {
        size_t reached = this_container->data.size - cursor_left(&in);
        if (number_at(this_container->offsets, i) != reached)
            return FAIL(problem, VARIANT_INVALID,
                        "Offset %zu of a Variant ARRAY is %zu, and the values before it take %zu bytes", i,
                        number_at(this_container->offsets, i), reached);
        if (i < this_container->count &&
            !decode_value(tree, first + i, &in, number_at(this_container->offsets, i + 1) - reached, depth + 1,
                          problem))
            return false;
    }
    return true;
}

static bool name_members(variant_tree *tree, size_t first, const container *this_container, fault *problem) {
    const key_dictionary *dictionary = &tree->dictionary;
    for (size_t i = 0; i < this_container->count; i++) {
        size_t id = number_at(this_container->ids, i);
        if (id >= dictionary->count)
            return FAIL(problem, VARIANT_INVALID, "A Variant object uses key %zu, and its metadata has %zu", id,
                        dictionary->count);
        variant_node *member = tree_node(tree, first + i);
        member->key = dictionary_key(dictionary, id);
        member->rank = dictionary->ranks.items[id];
        tree->oddities |= i && member->rank < member[-1].rank ? VARIANT_UNSORTED_KEYS : 0;
    }
    return true;
}

static int compare_starts(const void *left, const void *right) {
    const member_start *a = left;
    const member_start *b = right;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

static bool push_starts(variant_tree *tree, const container *this_container) {
    if (!LIST_RESERVE(&tree->starts, tree->starts.count + this_container->count))
        return false;
    bool ascending = true;
    for (uint32_t i = 0; i < this_container->count; i++) {
        tree->starts.items[tree->starts.count++] = (member_start){(uint32_t)number_at(this_container->offsets, i), i};
        ascending &= !i || number_at(this_container->offsets, i - 1) <= number_at(this_container->offsets, i);
    }
    if (!ascending)
        qsort(tree->starts.items + tree->starts.count - this_container->count, this_container->count,
              sizeof(member_start), compare_starts);
    return true;
}

/* Moves up to `offset`. A writer that replaces a member may leave the old value behind, as arrow-rs does; bytes that
 * are not whole values show a damaged length. */
static bool pass_unused(variant_tree *tree, const container *this_container, cursor *in, size_t offset, int depth,
                        fault *problem) {
    cursor unused = {in->at, this_container->data.data + offset};
    size_t size = cursor_left(&unused);
    in->at = unused.end;
    for (size_t scratch; cursor_left(&unused);) {
        if (!tree_add(tree, 1, &scratch, problem))
            return false;
        if (decode_value(tree, scratch, &unused, cursor_left(&unused), depth + 1, problem))
            continue;
        if (problem->reason == CREAK_REASON_OUT_OF_MEMORY || problem->reason == CREAK_REASON_LIMIT_EXCEEDED)
            return false;
        return FAIL(problem, VARIANT_INVALID, "The %zu bytes at offset %zu of a Variant OBJECT belong to no value",
                    size, offset - size);
    }
    return true;
}

/* Members may lie in any order, but may not overlap. */
static bool decode_members(variant_tree *tree, size_t first, const container *this_container, int depth,
                           fault *problem) {
    size_t base = tree->starts.count;
    if (!push_starts(tree, this_container))
        return FAIL_NO_MEMORY(problem);
    cursor in = cursor_over(this_container->data);
    bool sound = true;
    for (size_t i = 0; i < this_container->count && sound; i++) {
        member_start start = tree->starts.items[base + i];
        size_t reached = this_container->data.size - cursor_left(&in);
        if (start.offset < reached)
            sound = FAIL(problem, VARIANT_INVALID,
                         "Value %" PRIu32 " of a Variant OBJECT starts at offset %" PRIu32
                         ", inside another that ends at %zu",
                         start.index, start.offset, reached);
        size_t end =
            i + 1 < this_container->count ? tree->starts.items[base + i + 1].offset : this_container->data.size;
        sound = sound && pass_unused(tree, this_container, &in, start.offset, depth, problem) &&
                decode_value(tree, first + start.index, &in, end - start.offset, depth + 1, problem);
    }
    tree->starts.count = base;
    return sound && pass_unused(tree, this_container, &in, this_container->data.size, depth, problem);
}

static bool decode_container(variant_tree *tree, size_t at, uint8_t header, cursor *in, int depth, fault *problem) {
    int32_t tag = (header & 3) == BASIC_OBJECT ? CREAK_VARIANT_OBJECT : CREAK_VARIANT_ARRAY;
    container found;
    if (!take_container(in, tag, header >> 2, &found, problem) ||
        !tree_open(tree, at, tag, found.count, depth, problem))
        return false;
    size_t first = tree_node(tree, at)->first;
    if (tag == CREAK_VARIANT_ARRAY)
        return decode_elements(tree, first, &found, depth, problem);
    return name_members(tree, first, &found, problem) && decode_members(tree, first, &found, depth, problem) &&
           tree_close_object(tree, at, problem);
}

/* DuckDB 1.5 writes a string of 64 bytes as a short one, whose 6 bits of length wrap to 0. Its bytes are all there. */
static bool decode_short_string(variant_tree *tree, size_t at, size_t length, cursor *in, size_t room, fault *problem) {
    bool has_wrapped = length == 0 && room == 1 + WRAPPED_LENGTH;
    tree->oddities |= has_wrapped ? VARIANT_WRAPPED_LENGTH : 0;
    return decode_bytes(tree_node(tree, at), CREAK_VARIANT_STRING, has_wrapped ? WRAPPED_LENGTH : length, in, problem);
}

static bool decode_value(variant_tree *tree, size_t at, cursor *in, size_t room, int depth, fault *problem) {
    uint8_t header;
    if (!cursor_u8(in, &header))
        return FAIL(problem, VARIANT_INVALID, "The Variant's value is empty");
    switch (header & 3) {
    case BASIC_PRIMITIVE: return decode_primitive(tree_node(tree, at), header >> 2, in, problem);
    case BASIC_SHORT_STRING: return decode_short_string(tree, at, header >> 2, in, room, problem);
    default: return decode_container(tree, at, header, in, depth, problem);
    }
}

bool variant_decode(variant_tree *tree, size_t at, creak_bytes bytes, int depth, fault *problem) {
    cursor in = cursor_over(bytes);
    if (!decode_value(tree, at, &in, bytes.size, depth, problem))
        return false;
    return !cursor_left(&in) || FAIL(problem, VARIANT_INVALID, "A Variant %s takes %zu bytes, and its value has %zu",
                                     tag_name(tree_node(tree, at)->tag), bytes.size - cursor_left(&in), bytes.size);
}
