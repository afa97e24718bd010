#include "format/thrift/write.h"

#include "format/thrift/layout.h"

#include <stdlib.h>

#define ID(id) (1U << (id))

enum { MASKED_IDS = 32 }; /* those that have a bit in `present` */

static void write_byte(text *out, unsigned value) {
    if (UNLIKELY(out->size + 2 > out->capacity)) {
        text_add_bytes(out, &(uint8_t){(uint8_t)value}, 1);
        return;
    }
    out->data[out->size++] = (char)value;
    out->data[out->size] = '\0';
}

void write_varint(text *out, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        write_byte(out, (uint8_t)value | 0x80U);
    write_byte(out, (unsigned)value);
}

static void write_integer(text *out, int64_t value) {
    write_varint(out, (uint64_t)value << 1 ^ (uint64_t)(value >> 63));
}

static void write_binary(text *out, creak_bytes value) {
    write_varint(out, value.size);
    text_add_bytes(out, value.data, value.size);
}

static void write_field_header(text *out, int16_t *last_id, int16_t id, uint8_t type) {
    int step = id - *last_id;
    bool is_short = step > 0 && step < 16;
    write_byte(out, (is_short ? (unsigned)step << 4 : 0) | type);
    if (!is_short)
        write_integer(out, id);
    *last_id = id;
}

static void write_list(text *out, uint8_t element_type, const thrift_list *list) {
    write_byte(out, (unsigned)MIN(list->count, 15) << 4 | element_type);
    if (list->count >= 15)
        write_varint(out, (uint64_t)list->count);
    text_add_bytes(out, list->bytes.data, list->bytes.size);
}

/* A field of a struct that was parsed. A zeroed one is none. */
typedef struct stored_field {
    int16_t id;
    uint8_t type;
    creak_bytes value;
} stored_field;

/* `field->id` holds the previous field's. False at the struct's end. */
static bool next_stored_field(cursor *in, stored_field *field) {
    if (wire_field(in, &field->id, &field->type) || field->type == WIRE_STOP)
        return false;
    field->value.data = in->at;
    wire_status status = wire_skip(in, field->type, WIRE_MAX_DEPTH);
    field->value.size = (size_t)(in->at - field->value.data);
    return status == WIRE_OK;
}

static void copy_field(text *out, int16_t *last_id, const stored_field *field) {
    write_field_header(out, last_id, field->id, field->type);
    text_add_bytes(out, field->value.data, field->value.size);
}

/* The tables require only what reading needs, and other readers insist on all that the specification does. */
static uint32_t required_fields(const thrift_layout *layout) {
    uint32_t more = layout == &layout_column_meta_data                              ? ID(2) | ID(3) | ID(6)
                    : layout == &layout_column_chunk || layout == &layout_row_group ? ID(2)
                                                                                    : 0;
    return layout->required | more;
}

static void write_field(text *out, int16_t *last_id, int16_t id, const thrift_field *field, const void *value,
                        const stored_field *original) {
    const void *member = (const char *)value + field->offset;
    bool is_false = field->type == WIRE_TRUE && !*(const bool *)member;
    write_field_header(out, last_id, id, is_false ? WIRE_FALSE : field->type);
    switch (field->type) {
    case WIRE_I8: write_byte(out, *(const uint8_t *)member); break;
    case WIRE_I16: write_integer(out, *(const int16_t *)member); break;
    case WIRE_I32: write_integer(out, *(const int32_t *)member); break;
    case WIRE_I64: write_integer(out, *(const int64_t *)member); break;
    case WIRE_BINARY: write_binary(out, *(const creak_bytes *)member); break;
    case WIRE_LIST: write_list(out, field->element_type, member); break;
    case WIRE_STRUCT:
        thrift_write(out, field->layout, member, original->type == WIRE_STRUCT ? original->value : NO_ORIGINAL);
        break;
    default: break; /* a bool is all in its header */
    }
}

static const thrift_field *known_field(const thrift_layout *layout, int16_t id) {
    return id >= 0 && id < layout->field_count && layout->fields[id].type != WIRE_STOP ? &layout->fields[id] : NULL;
}

static void write_union(text *out, const thrift_layout *layout, const thrift_union *choice, creak_bytes original) {
    static const uint8_t empty_struct[] = {WIRE_STOP};
    int16_t id = (int16_t)choice->kind, last_id = 0;
    stored_field stored = {0};
    cursor in = cursor_over(original);
    if (!next_stored_field(&in, &stored) || stored.id != id || stored.type != WIRE_STRUCT)
        stored = (stored_field){id, WIRE_STRUCT, {empty_struct, sizeof empty_struct}};
    const thrift_field *field = known_field(layout, id);
    if (field)
        write_field(out, &last_id, id, field, choice, &stored);
    else if (id)
        copy_field(out, &last_id, &stored);
}

static bool has_mask_bit(int16_t id) {
    return id > 0 && id < MASKED_IDS;
}

static void write_struct(text *out, const thrift_layout *layout, const void *value, creak_bytes original) {
    stored_field stored[MASKED_IDS], next = {0};
    uint32_t in_original = 0, wanted = *(const uint32_t *)value | required_fields(layout);
    bool has_extension = false; /* whose id is 32767, which some write as -16384 */
    for (cursor in = cursor_over(original); next_stored_field(&in, &next);) {
        has_extension |= !has_mask_bit(next.id);
        if (has_mask_bit(next.id)) {
            stored[next.id] = next;
            in_original |= ID(next.id);
        }
    }
    int16_t last_id = 0;
    for (uint32_t left = wanted | in_original; left; left &= left - 1) {
        int16_t id = (int16_t)__builtin_ctz(left);
        const thrift_field *field = known_field(layout, id);
        if (field && wanted & ID(id))
            write_field(out, &last_id, id, field, value, in_original & ID(id) ? &stored[id] : &(stored_field){0});
        else if (!field && in_original & ID(id))
            copy_field(out, &last_id, &stored[id]);
    }
    next.id = 0;
    for (cursor in = cursor_over(original); has_extension && next_stored_field(&in, &next);)
        if (!has_mask_bit(next.id))
            copy_field(out, &last_id, &next);
}

/* The tables hold no cycle, so the recursion is bounded. */
void thrift_write(text *out, const thrift_layout *layout, const void *value, creak_bytes original) {
    if (layout->is_union)
        write_union(out, layout, value, original);
    else
        write_struct(out, layout, value, original);
    write_byte(out, WIRE_STOP);
}

void list_add_struct(list_writer *list, const thrift_layout *layout, const void *value, creak_bytes original) {
    thrift_write(&list->bytes, layout, value, original);
    list->count++;
}

void list_add_integer(list_writer *list, int64_t value) {
    write_integer(&list->bytes, value);
    list->count++;
}

void list_add_bool(list_writer *list, bool value) {
    write_byte(&list->bytes, value ? WIRE_TRUE : WIRE_FALSE);
    list->count++;
}

void list_add_binary(list_writer *list, creak_bytes value) {
    write_binary(&list->bytes, value);
    list->count++;
}

thrift_list list_written(const list_writer *list, text *out) {
    out->failed |= list->bytes.failed;
    return (thrift_list){text_bytes(&list->bytes), list->count, 0};
}

void list_writer_clear(list_writer *list) {
    free(list->bytes.data);
    *list = (list_writer){0};
}
