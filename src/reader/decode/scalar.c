#include "reader/decode/scalar.h"

#include "base/utf8.h"
#include "format/text/calendar.h"
#include "format/text/number.h"
#include "reader/decode/convert.h"

#include <math.h>

enum { WIDEST_CONVERTED = 32 };

scalar scalar_of_bool(bool value) {
    static const uint8_t bytes[] = {0, 1};
    return (scalar){.bytes = {&bytes[value], 1}, .type = CREAK_TYPE_BOOLEAN};
}

static char *put_hex(char *at, const uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        *at++ = "0123456789abcdef"[bytes[i] >> 4];
        *at++ = "0123456789abcdef"[bytes[i] & 15];
    }
    return at;
}

static char *put_uuid(char *at, const uint8_t *bytes) {
    static const size_t group_sizes[] = {4, 2, 2, 2, 6};
    for (size_t i = 0; i < COUNT_OF(group_sizes); bytes += group_sizes[i++])
        at = put_hex(put_sign(at, i > 0), bytes, group_sizes[i]);
    return at;
}

/* Needs room for twice the value's bytes, beyond SCALAR_ROOM. */
static inline char *put_scalar(char *at, scalar value) {
    const uint8_t *data = value.bytes.data;
    int least = value.keeps_zeros ? value.scale : 0;
    switch (value.type) {
    case CREAK_TYPE_NULL: return stpcpy(at, "null");
    case CREAK_TYPE_BOOLEAN: return *data ? stpcpy(at, "true") : stpcpy(at, "false");
    case CREAK_TYPE_INT8 ... CREAK_TYPE_INT64: return put_signed(at, signed_of(value.bytes), 1);
    case CREAK_TYPE_UINT8 ... CREAK_TYPE_UINT64: return put_number(at, unsigned_of(value.bytes), 1);
    case CREAK_TYPE_FLOAT16 ... CREAK_TYPE_DOUBLE: return put_float(at, value.bytes);
    case CREAK_TYPE_DECIMAL: return put_decimal(at, value.bytes, value.scale);
    case CREAK_TYPE_DATE: return put_date(at, (int32_t)load_u32(data));
    case CREAK_TYPE_TIME: return put_time(at, signed_of(value.bytes), value.scale, least);
    case CREAK_TYPE_TIMESTAMP: return put_timestamp(at, signed_of(value.bytes), value.scale, least, value.is_utc);
    case CREAK_TYPE_INTERVAL: return put_interval(at, load_u32(data), load_u32(data + 4), load_u32(data + 8));
    case CREAK_TYPE_UUID: return put_uuid(at, data);
    default: return put_hex(stpcpy(at, "0x"), data, value.bytes.size);
    }
}

static inline void add_in_quotes_if(text *out, scalar value, bool quoted) {
    char *at = text_room(out, SCALAR_ROOM + 2 * value.bytes.size);
    if (!at)
        return;
    *at = '"';
    at = put_scalar(at + quoted, value);
    *at = '"';
    text_end_at(out, at + quoted);
}

void text_add_scalar(text *out, scalar value) {
    if (value.type == CREAK_TYPE_STRING)
        text_add_bytes(out, value.bytes.data, value.bytes.size);
    else
        add_in_quotes_if(out, value, false);
}

static bool is_bare_in_json(scalar value) {
    if (value.type >= CREAK_TYPE_FLOAT16 && value.type <= CREAK_TYPE_DOUBLE)
        return isfinite(double_of(value.bytes));
    return value.type <= CREAK_TYPE_DECIMAL;
}

void text_add_scalar_json(text *out, scalar value) {
    if (value.type == CREAK_TYPE_STRING)
        text_add_json(out, value.bytes);
    else
        add_in_quotes_if(out, value, !is_bare_in_json(value));
}

static inline scalar slot_to_print(const creak_field *field, const array *values, int64_t slot, bool keeps_zeros) {
    scalar value = scalar_at(field, values, slot);
    value.keeps_zeros = keeps_zeros;
    return value;
}

/* Flattened, so that the scalar stays in registers. */
__attribute__((flatten)) void text_add_slot(text *out, const creak_field *field, const array *values, int64_t slot,
                                            bool keeps_zeros) {
    text_add_scalar(out, slot_to_print(field, values, slot, keeps_zeros));
}

__attribute__((flatten)) void text_add_slot_json(text *out, const creak_field *field, const array *values, int64_t slot,
                                                 bool keeps_zeros) {
    text_add_scalar_json(out, slot_to_print(field, values, slot, keeps_zeros));
}

/* The kernels may read past a block, which `stored` does not allow for. */
static bool convert(const conversion *how, creak_bytes stored, uint8_t *out) {
    uint8_t padded[2 * WIDEST_CONVERTED + BUFFER_SLACK] = {0};
    if (!stored.size || stored.size > sizeof padded - BUFFER_SLACK)
        return false;
    memcpy(padded, stored.data, stored.size);
    uint32_t starts[] = {0, (uint32_t)stored.size};
    value_block block = {.count = 1, .data = padded, .starts = how->column->width ? NULL : starts};
    fault unused;
    return convert_values(how, &block, out, &(unsigned){0}, &unused);
}

static scalar scalar_of_stored(const leaf *column, creak_bytes stored, uint8_t *room) {
    scalar raw = {.bytes = stored, .type = CREAK_TYPE_BINARY};
    creak_field as = *column->field;
    fault unused;
    bool has_width = column->physical == PHYSICAL_BYTE_ARRAY || stored.size == (size_t)column->width;
    if (!has_width || as.type == CREAK_TYPE_NULL || !field_check_readable(&as, &unused))
        return raw;
    if (as.type == CREAK_TYPE_STRING && utf8_valid_prefix(stored) < stored.size)
        return raw;
    conversion how = {column, &as, CALENDAR_GREGORIAN};
    if (!convert_is_needed(&how))
        return scalar_of_field(&as, stored);
    bool converted = convert(&how, stored, room);
    if (!converted && node_may_need_nanos(column->node)) {
        as.scale = 9;
        converted = convert(&how, stored, room);
    }
    if (converted)
        return scalar_of_field(&as, (creak_bytes){room, (size_t)as.width});
    if (column->physical == PHYSICAL_INT32) /* too large for its 8 or 16 bits */
        raw.type = CREAK_TYPE_INT32;
    return raw;
}

void text_add_stored(text *out, const leaf *column, creak_bytes stored, bool json) {
    _Alignas(16) uint8_t room[WIDEST_CONVERTED + BUFFER_SLACK];
    (json ? text_add_scalar_json : text_add_scalar)(out, scalar_of_stored(column, stored, room));
}

const char *type_name(int32_t type) {
    static const char *const names[] = {
        NULL,       "NULL",   "BOOLEAN", "INT8",         "INT16",  "INT32",   "INT64", "UINT8", "UINT16",
        "UINT32",   "UINT64", "FLOAT16", "FLOAT",        "DOUBLE", "DECIMAL", "DATE",  "TIME",  "TIMESTAMP",
        "INTERVAL", "STRING", "BINARY",  "FIXED_BINARY", "UUID",   "STRUCT",  "LIST",  "MAP",   "VARIANT",
    };
    _Static_assert(COUNT_OF(names) == CREAK_TYPE_VARIANT + 1, "one name for each type");
    return type > 0 && (size_t)type < COUNT_OF(names) ? names[type] : NULL;
}
