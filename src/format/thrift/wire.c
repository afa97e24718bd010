#include "format/thrift/wire.h"

#include <stdio.h>

bool wire_fail(thrift_fault *problem, wire_status status, const char *name, const char *field) {
    static const char *const texts[] = {
        [WIRE_RAN_OUT] = "the bytes end inside",
        [WIRE_UNKNOWN_TYPE] = "there is an unknown wire type in",
        [WIRE_NUMBER_TOO_LARGE] = "a number is too large for its type in",
        [WIRE_TOO_DEEP] = "values nest more than 64 deep in",
        [WIRE_REPEATED_FIELD] = "there is more than one",
    };
    problem->ran_out = status == WIRE_RAN_OUT;
    snprintf(problem->text, sizeof problem->text, "%s %s%s%s", texts[status], name, field ? "." : "",
             field ? field : "");
    return false;
}

static wire_status skip_bytes(cursor *in, uint64_t size) {
    creak_bytes bytes;
    return cursor_take(in, size, &bytes) ? WIRE_OK : WIRE_RAN_OUT;
}

WIRE_INLINE wire_status skip_struct(cursor *in, int depth) {
    for (;;) {
        int16_t id = 0;
        uint8_t type;
        wire_status status = wire_field(in, &id, &type);
        if (status || type == WIRE_STOP)
            return status;
        status = wire_skip(in, type, depth);
        if (status)
            return status;
    }
}

WIRE_INLINE wire_status skip_elements(cursor *in, uint8_t type, uint64_t count, int depth) {
    /* As an element, a bool takes a byte. */
    uint8_t stored = type == WIRE_TRUE || type == WIRE_FALSE ? WIRE_I8 : type;
    wire_status status = WIRE_OK;
    for (; count > 0 && !status; count--)
        status = wire_skip(in, stored, depth);
    return status;
}

wire_status wire_skip_elements(cursor *in, uint8_t type, uint64_t count, int depth) {
    cursor local = *in;
    wire_status status = skip_elements(&local, type, count, depth);
    in->at = local.at;
    return status;
}

static wire_status skip_map(cursor *in, int depth) {
    uint64_t count;
    uint8_t types = 0;
    wire_status status = wire_varint(in, &count);
    if (!status && count > 0 && !cursor_u8(in, &types))
        return WIRE_RAN_OUT;
    for (; count > 0 && !status; count--) {
        status = wire_skip_elements(in, types >> 4, 1, depth);
        if (!status)
            status = wire_skip_elements(in, types & 15, 1, depth);
    }
    return status;
}

static wire_status skip_rare(cursor *in, uint8_t type, int depth) {
    switch (type) {
    case WIRE_I8: return skip_bytes(in, 1);
    case WIRE_DOUBLE: return skip_bytes(in, 8);
    case WIRE_UUID: return skip_bytes(in, 16);
    case WIRE_MAP: return skip_map(in, depth);
    default: return WIRE_UNKNOWN_TYPE;
    }
}

wire_status wire_skip_compound(cursor *in, uint8_t type, int depth) {
    if (UNLIKELY(depth == 0))
        return WIRE_TOO_DEEP;
    if (UNLIKELY(type != WIRE_STRUCT && type != WIRE_LIST && type != WIRE_SET))
        return skip_rare(in, type, depth - 1);
    cursor local = *in;
    wire_status status;
    if (type == WIRE_STRUCT) {
        status = skip_struct(&local, depth - 1);
    } else {
        uint64_t count;
        status = wire_list(&local, &type, &count);
        if (!status)
            status = skip_elements(&local, type, count, depth - 1);
    }
    in->at = local.at;
    return status;
}
