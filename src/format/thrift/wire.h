/* The primitives of Thrift's compact protocol, shared by the interpreter and the skim. */
#ifndef CREAK_FORMAT_THRIFT_WIRE_H
#define CREAK_FORMAT_THRIFT_WIRE_H

#include "format/thrift/thrift.h"

#define WIRE_INLINE static inline __attribute__((always_inline))

enum wire_type {
    WIRE_STOP,
    WIRE_TRUE,
    WIRE_FALSE,
    WIRE_I8,
    WIRE_I16,
    WIRE_I32,
    WIRE_I64,
    WIRE_DOUBLE,
    WIRE_BINARY,
    WIRE_LIST,
    WIRE_SET,
    WIRE_MAP,
    WIRE_STRUCT,
    WIRE_UUID,
};

enum { WIRE_MAX_DEPTH = 64 };

typedef enum wire_status {
    WIRE_OK,
    WIRE_RAN_OUT,
    WIRE_UNKNOWN_TYPE,
    WIRE_NUMBER_TOO_LARGE,
    WIRE_TOO_DEEP,
    WIRE_REPEATED_FIELD,
} wire_status;

/* Words a failure inside `name`, or inside its `field` if that is not NULL. Returns false. */
COLD bool wire_fail(thrift_fault *problem, wire_status status, const char *name, const char *field);

WIRE_INLINE wire_status wire_varint(cursor *in, uint64_t *out) {
    if (in->at != in->end && *in->at < 0x80) {
        *out = *in->at++;
        return WIRE_OK;
    }
    if (cursor_varint(in, out))
        return WIRE_OK;
    *out = 0;
    return in->at == in->end ? WIRE_RAN_OUT : WIRE_NUMBER_TOO_LARGE;
}

WIRE_INLINE wire_status wire_integer(cursor *in, int64_t *out) {
    uint64_t raw;
    wire_status status = wire_varint(in, &raw);
    *out = zigzag_decode(raw);
    return status;
}

WIRE_INLINE wire_status wire_binary(cursor *in, creak_bytes *out) {
    uint64_t size;
    wire_status status = wire_varint(in, &size);
    return status ? status : cursor_take(in, size, out) ? WIRE_OK : WIRE_RAN_OUT;
}

/* Reads a field's header. `*id` holds the previous field's, or 0; `*type` is WIRE_STOP at the struct's end. */
WIRE_INLINE wire_status wire_field(cursor *in, int16_t *id, uint8_t *type) {
    uint8_t byte;
    if (!cursor_u8(in, &byte))
        return WIRE_RAN_OUT;
    *type = byte & 15;
    if (byte == 0)
        return WIRE_OK;
    if (UNLIKELY(*type == WIRE_STOP))
        return WIRE_UNKNOWN_TYPE;
    int64_t next = *id + (byte >> 4);
    wire_status status = UNLIKELY(byte < 16) ? wire_integer(in, &next) : WIRE_OK;
    *id = (int16_t)next;
    return status;
}

/* Reads a list's header. No element is smaller than a byte, so the count is compared with the bytes that are left. */
WIRE_INLINE wire_status wire_list(cursor *in, uint8_t *element_type, uint64_t *count) {
    uint8_t byte;
    if (!cursor_u8(in, &byte))
        return WIRE_RAN_OUT;
    *element_type = (byte & 15) == WIRE_FALSE ? WIRE_TRUE : byte & 15;
    *count = byte >> 4;
    wire_status status = *count == 15 ? wire_varint(in, count) : WIRE_OK;
    return status ? status : *count > cursor_left(in) ? WIRE_RAN_OUT : WIRE_OK;
}

/* `depth` is how many more levels may be entered. */
wire_status wire_skip_elements(cursor *in, uint8_t type, uint64_t count, int depth);
wire_status wire_skip_compound(cursor *in, uint8_t type, int depth);

/* Skips a field's value. The copy of the cursor lets the caller's stay in registers. */
WIRE_INLINE wire_status wire_skip(cursor *in, uint8_t type, int depth) {
    uint64_t number;
    creak_bytes bytes;
    if (type >= WIRE_I16 && type <= WIRE_I64)
        return wire_varint(in, &number);
    if (type == WIRE_BINARY)
        return wire_binary(in, &bytes);
    if (type == WIRE_TRUE || type == WIRE_FALSE)
        return WIRE_OK;
    cursor copy = *in;
    wire_status status = wire_skip_compound(&copy, type, depth);
    in->at = copy.at;
    return status;
}

#endif
