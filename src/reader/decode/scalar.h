/* Flat values as text. */
#ifndef CREAK_READER_DECODE_SCALAR_H
#define CREAK_READER_DECODE_SCALAR_H

#include "format/schema/schema.h"
#include "reader/arrays/array.h"

/* A value of a flat CREAK_TYPE_. Its bytes are borrowed and in Arrow's form, except that a boolean takes one. */
typedef struct scalar {
    creak_bytes bytes;
    int32_t type;
    int16_t scale;
    bool is_utc;
    bool keeps_zeros; /* a time prints every digit of its unit */
} scalar;

/* Sets of types. */
#define TYPE_BIT(type) (UINT32_C(1) << (type))
#define TYPE_RANGE(first, last) (2 * TYPE_BIT(last) - TYPE_BIT(first))

scalar scalar_of_bool(bool value);

static inline scalar scalar_of_field(const creak_field *field, creak_bytes bytes) {
    return (scalar){bytes, field->type, (int16_t)field->scale, field->is_utc};
}

/* A slot that is not null. */
static inline scalar scalar_at(const creak_field *field, const array *values, int64_t slot) {
    if (field->type == CREAK_TYPE_BOOLEAN)
        return scalar_of_bool(bit_get(values->values.data, (size_t)slot));
    return scalar_of_field(field, array_bytes(values, slot));
}

/* A string is added as it is, without escapes. */
void text_add_scalar(text *out, scalar value);
/* Whatever JSON has no number or word for is a string, NaN and the infinities too. */
void text_add_scalar_json(text *out, scalar value);

/* The same two for a slot that is not null. */
void text_add_slot(text *out, const creak_field *field, const array *values, int64_t slot, bool keeps_zeros);
void text_add_slot_json(text *out, const creak_field *field, const array *values, int64_t slot, bool keeps_zeros);

/* One value of `column` as a page or a bound stores it: a BOOLEAN is a byte, and a BYTE_ARRAY has no length in front.
 * Any bytes will do: what is not a value of the column, or not UTF-8 in a string, is shown in hex as a binary is. */
void text_add_stored(text *out, const leaf *column, creak_bytes stored, bool json);

/* "STRING" for CREAK_TYPE_STRING, and so on. NULL for a number that is no type. */
const char *type_name(int32_t type);

#endif
