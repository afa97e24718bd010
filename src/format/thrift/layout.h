/* The tables that drive the Thrift interpreter. */
#ifndef CREAK_FORMAT_THRIFT_LAYOUT_H
#define CREAK_FORMAT_THRIFT_LAYOUT_H

#include "format/thrift/wire.h"

typedef struct thrift_field {
    uint8_t type;         /* a wire_type: WIRE_TRUE for a bool, and WIRE_STOP for a field that is skipped */
    uint8_t element_type; /* of a list; WIRE_TRUE for an i32 that may come as a bool */
    uint16_t offset;
    const char *name;
    const thrift_layout *layout; /* of a struct */
} thrift_field;

struct thrift_layout {
    const char *name;
    const thrift_field *fields; /* by id */
    uint16_t field_count, size;
    uint32_t required; /* a bit for each id */
    bool is_union;     /* the struct starts as a thrift_union does */
};

#endif
