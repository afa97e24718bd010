#include "format/schema/types.h"

const uint8_t type_traits[] = {
    [CREAK_TYPE_INT8] = TRAIT_SIGNED,
    [CREAK_TYPE_INT16] = TRAIT_SIGNED,
    [CREAK_TYPE_INT32] = TRAIT_SIGNED,
    [CREAK_TYPE_INT64] = TRAIT_SIGNED,
    [CREAK_TYPE_UINT8] = TRAIT_UNSIGNED,
    [CREAK_TYPE_UINT16] = TRAIT_UNSIGNED,
    [CREAK_TYPE_UINT32] = TRAIT_UNSIGNED,
    [CREAK_TYPE_UINT64] = TRAIT_UNSIGNED,
    [CREAK_TYPE_FLOAT16] = TRAIT_FLOATING,
    [CREAK_TYPE_FLOAT] = TRAIT_FLOATING,
    [CREAK_TYPE_DOUBLE] = TRAIT_FLOATING,
    [CREAK_TYPE_STRUCT] = TRAIT_NESTED,
    [CREAK_TYPE_LIST] = TRAIT_NESTED | TRAIT_REPEATED,
    [CREAK_TYPE_MAP] = TRAIT_NESTED | TRAIT_REPEATED,
    [CREAK_TYPE_VARIANT] = TRAIT_NESTED,
};

creak_field field_of_type(int32_t type) {
    creak_field field = {.type = type, .scale = type == CREAK_TYPE_TIMESTAMP ? 6 : 0};
    if (type_is_integer(type))
        field.width = 1 << (type - CREAK_TYPE_INT8) % 4;
    else if (type == CREAK_TYPE_FLOAT || type == CREAK_TYPE_DATE)
        field.width = 4;
    else if (type == CREAK_TYPE_DOUBLE || type == CREAK_TYPE_TIMESTAMP)
        field.width = 8;
    return field;
}

/* The parts of a Variant have no annotation either, and are never text. */
static bool may_be_text(const creak_field *field) {
    const annotation *said = &field->node->annotation;
    bool is_bare = field->type == CREAK_TYPE_BINARY && said->kind == LOGICAL_NONE && !said->ignored;
    while (is_bare && (field = field->parent))
        is_bare = field->type != CREAK_TYPE_VARIANT;
    return is_bare;
}

creak_field field_as_delivered(const creak_field *stored, const options *with) {
    creak_field field = *stored;
    if (with->strings_as_binary && field.type == CREAK_TYPE_STRING)
        field.type = CREAK_TYPE_BINARY;
    if (with->binary_as_strings && may_be_text(stored))
        field.type = CREAK_TYPE_STRING;
    return field;
}

bool fields_have_same_type(const creak_field *a, const creak_field *b) {
    return a->type == b->type && a->width == b->width && a->precision == b->precision && a->scale == b->scale &&
           a->is_utc == b->is_utc;
}

/* An integer's annotation shows in its type, which makes INT32 the same as INT(32,signed). */
static int32_t kind_beyond_type(const node *primitive) {
    return primitive->annotation.kind == LOGICAL_INTEGER ? LOGICAL_NONE : primitive->annotation.kind;
}

bool fields_have_same_storage(const creak_field *a, const creak_field *b) {
    const node *x = a->node, *y = b->node;
    if (node_may_need_nanos(x) || node_may_need_nanos(y)) /* whose scale is a read's choice */
        return node_may_need_nanos(x) && node_may_need_nanos(y) && x->physical == y->physical && a->is_utc == b->is_utc;
    return fields_have_same_type(a, b) && x->physical == y->physical && kind_beyond_type(x) == kind_beyond_type(y) &&
           (x->physical != PHYSICAL_FIXED_LEN_BYTE_ARRAY || x->type_length == y->type_length);
}

/* A signed type needs twice the width to hold an unsigned one. */
static bool widen_integer(creak_field *wide, const creak_field *other) {
    bool is_signed = (type_traits[wide->type] | type_traits[other->type]) & TRAIT_SIGNED;
    int32_t width = MAX(wide->width << (is_signed && type_traits[wide->type] & TRAIT_UNSIGNED),
                        other->width << (is_signed && type_traits[other->type] & TRAIT_UNSIGNED));
    if (width > 8)
        return false;
    wide->type = (is_signed ? CREAK_TYPE_INT8 : CREAK_TYPE_UINT8) + __builtin_ctz((unsigned)width);
    wide->width = width;
    return true;
}

static bool widen_decimal(creak_field *wide, const creak_field *other) {
    int32_t scale = MAX(wide->scale, other->scale);
    int32_t precision = scale + MAX(wide->precision - wide->scale, other->precision - other->scale);
    if (precision > DECIMAL256_DIGITS)
        return false;
    wide->scale = scale;
    wide->precision = precision;
    wide->width = precision > DECIMAL128_DIGITS ? 32 : 16;
    return true;
}

static bool is_plain_number(int32_t type) {
    return type_is_integer(type) || type_is_float(type);
}

bool field_widen(creak_field *wide, const creak_field *other) {
    if (wide->type == CREAK_TYPE_FIXED_BINARY && wide->node->physical == PHYSICAL_INT96)
        return other->node->physical == PHYSICAL_INT96;
    if (type_is_integer(wide->type) && type_is_integer(other->type))
        return widen_integer(wide, other);
    if (is_plain_number(wide->type) && is_plain_number(other->type) &&
        type_is_float(wide->type) != type_is_float(other->type)) {
        wide->type = CREAK_TYPE_DOUBLE;
        wide->width = sizeof(double);
        return true;
    }
    if (wide->type == CREAK_TYPE_DECIMAL && other->type == CREAK_TYPE_DECIMAL)
        return widen_decimal(wide, other);
    /* An INT96 does not say whether it is UTC. Spark wrote it for what it now writes as a UTC timestamp. */
    bool zones_agree = wide->is_utc == other->is_utc || wide->node->physical == PHYSICAL_INT96 ||
                       other->node->physical == PHYSICAL_INT96;
    /* A scale of 0 stands for a time unit that is unknown. */
    bool are_times = (wide->type == CREAK_TYPE_TIME || wide->type == CREAK_TYPE_TIMESTAMP) &&
                     wide->type == other->type && zones_agree && wide->scale && other->scale;
    if (!are_times && !(type_is_float(wide->type) && type_is_float(other->type)))
        return fields_have_same_type(wide, other);
    wide->is_utc |= other->is_utc;
    if (other->width > wide->width || other->scale > wide->scale) {
        wide->type = other->type;
        wide->width = other->width;
        wide->scale = other->scale;
    }
    return true;
}
