/* What types have in common, and which of them hold all the values of another. */
#ifndef CREAK_FORMAT_SCHEMA_TYPES_H
#define CREAK_FORMAT_SCHEMA_TYPES_H

#include "format/schema/schema.h"

enum { DECIMAL128_DIGITS = 38, DECIMAL256_DIGITS = 76 };

enum type_trait { TRAIT_SIGNED = 1, TRAIT_UNSIGNED = 2, TRAIT_FLOATING = 4, TRAIT_NESTED = 8, TRAIT_REPEATED = 16 };

/* For each CREAK_TYPE_. */
extern const uint8_t type_traits[];

/* A struct, list, map or Variant. */
static inline bool type_is_nested(int32_t type) {
    return type_traits[type] & TRAIT_NESTED;
}

/* A list or map: its one child has a slot for each element. */
static inline bool type_is_repeated(int32_t type) {
    return type_traits[type] & TRAIT_REPEATED;
}

static inline bool type_is_signed_integer(int32_t type) {
    return type_traits[type] & TRAIT_SIGNED;
}

static inline bool type_is_integer(int32_t type) {
    return type_traits[type] & (TRAIT_SIGNED | TRAIT_UNSIGNED);
}

static inline bool type_is_float(int32_t type) {
    return type_traits[type] & TRAIT_FLOATING;
}

/* A field without a node, of a type that needs no parameter. A timestamp is in local microseconds. */
creak_field field_of_type(int32_t type);

/* A copy of the field, with the type that the options give it. */
creak_field field_as_delivered(const creak_field *stored, const options *with);

/* These take primitives. The first compares what a reader delivers, and the second also how the file stores it. */
bool fields_have_same_type(const creak_field *a, const creak_field *b);
bool fields_have_same_storage(const creak_field *a, const creak_field *b);

/* Gives `wide` the narrowest type that holds its own values and those of `other`. False, and no change, if there is
 * none. Both are primitives as they are delivered. A double stands for integers too, and holds those up to 2^53. */
bool field_widen(creak_field *wide, const creak_field *other);

#endif
