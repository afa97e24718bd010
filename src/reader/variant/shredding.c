#include "reader/variant/shredding.h"

#include <creak/variant.h>

enum { MOST_DECIMAL_DIGITS = 38 };

#define SCHEMA_ERROR(field, file, ...) ERROR_AT(place_of_field(field, file), VARIANT_SCHEMA_INVALID, __VA_ARGS__)

static place place_of_field(const creak_field *field, const char *file) {
    place where = place_of_file(file);
    where.column = field->node->path;
    return where;
}

variant_parts variant_parts_of(const creak_field *group) {
    variant_parts parts = {-1, -1, -1};
    for (int32_t i = 0; i < group->child_count; i++) {
        const char *name = group->children[i].name;
        if (strcmp(name, "value") == 0)
            parts.value = i;
        else if (strcmp(name, "typed_value") == 0)
            parts.typed_value = i;
        else if (strcmp(name, "metadata") == 0)
            parts.metadata = i;
    }
    return parts;
}

static int32_t decimal_tag(const creak_field *field) {
    if (field->precision > MOST_DECIMAL_DIGITS)
        return CREAK_VARIANT_ABSENT;
    if (field->node->physical == PHYSICAL_INT32)
        return CREAK_VARIANT_DECIMAL4;
    return field->node->physical == PHYSICAL_INT64 ? CREAK_VARIANT_DECIMAL8 : CREAK_VARIANT_DECIMAL16;
}

static int32_t timestamp_tag(const creak_field *field) {
    switch (node_is_wide_timestamp(field->node) ? 0 : field->node->annotation.unit) {
    case UNIT_MICROS: return field->is_utc ? CREAK_VARIANT_TIMESTAMP : CREAK_VARIANT_TIMESTAMP_NTZ;
    case UNIT_NANOS: return field->is_utc ? CREAK_VARIANT_TIMESTAMP_NANOS : CREAK_VARIANT_TIMESTAMP_NANOS_NTZ;
    default: return CREAK_VARIANT_ABSENT;
    }
}

/* Goes by the node where CREAK_STRINGS_AS_BINARY may have changed the field. */
int32_t shredded_tag(const creak_field *typed_value) {
    const annotation *said = &typed_value->node->annotation;
    if (said->ignored)
        return CREAK_VARIANT_ABSENT;
    switch (typed_value->type) {
    case CREAK_TYPE_BOOLEAN: return CREAK_VARIANT_BOOLEAN;
    case CREAK_TYPE_INT8 ... CREAK_TYPE_INT64: return CREAK_VARIANT_INT8 + typed_value->type - CREAK_TYPE_INT8;
    case CREAK_TYPE_FLOAT: return CREAK_VARIANT_FLOAT;
    case CREAK_TYPE_DOUBLE: return CREAK_VARIANT_DOUBLE;
    case CREAK_TYPE_DECIMAL: return decimal_tag(typed_value);
    case CREAK_TYPE_DATE: return CREAK_VARIANT_DATE;
    case CREAK_TYPE_TIME: return said->unit == UNIT_MICROS && !said->is_utc ? CREAK_VARIANT_TIME : CREAK_VARIANT_ABSENT;
    case CREAK_TYPE_TIMESTAMP: return timestamp_tag(typed_value);
    case CREAK_TYPE_STRING:
    case CREAK_TYPE_BINARY:
        if (said->kind == LOGICAL_NONE)
            return CREAK_VARIANT_BINARY;
        return said->kind == LOGICAL_STRING ? CREAK_VARIANT_STRING : CREAK_VARIANT_ABSENT;
    case CREAK_TYPE_UUID: return CREAK_VARIANT_UUID;
    case CREAK_TYPE_STRUCT: return said->kind == LOGICAL_NONE ? CREAK_VARIANT_OBJECT : CREAK_VARIANT_ABSENT;
    case CREAK_TYPE_LIST: return said->kind == LOGICAL_LIST ? CREAK_VARIANT_ARRAY : CREAK_VARIANT_ABSENT;
    default: return CREAK_VARIANT_ABSENT;
    }
}

static creak_error *wrong_type(const creak_field *field, const char *file, const char *rule) {
    const node *this_node = field->node;
    creak_error *error = SCHEMA_ERROR(field, file, "%s, and this is %s%s", rule,
                                      this_node->repetition == REPETITION_REPEATED ? "repeated " : "",
                                      node_is_group(this_node) ? "a group" : physical_type_name(this_node->physical));
    if (this_node->physical == PHYSICAL_FIXED_LEN_BYTE_ARRAY)
        error = error_with_more(error, "(%" PRId32 ")", this_node->type_length);
    return this_node->logical_name ? error_with_more(error, " marked %s", this_node->logical_name) : error;
}

static creak_error *check_parts(const creak_field *group, const char *file);

/* Members and elements should be required groups. DuckDB writes optional ones, where a null reads as missing. */
static creak_error *check_typed_value(const creak_field *field, const char *file) {
    if (shredded_tag(field) == CREAK_VARIANT_ABSENT)
        return wrong_type(field, file, "A Variant's typed_value must have a type that the specification lists");
    if (node_is_group(field->node) && !field->child_count) /* DuckDB shreds empty objects so */
        return SCHEMA_ERROR(field, file,
                            "A Variant's typed_value is an empty group, so no column says where it is null");
    creak_error *error = NULL;
    for (int32_t i = 0; i < field->child_count && !error; i++) {
        const creak_field *child = &field->children[i];
        if (child->type == CREAK_TYPE_STRUCT)
            error = check_parts(child, file);
        else
            error = wrong_type(child, file, "A shredded member or element must be a group of value and typed_value");
    }
    return error;
}

/* A field of another name is refused, since it may be a damaged name whose values would be lost without a word. */
static creak_error *check_parts(const creak_field *group, const char *file) {
    variant_parts parts = variant_parts_of(group);
    bool is_top = group->type == CREAK_TYPE_VARIANT;
    if (is_top && parts.metadata < 0)
        return SCHEMA_ERROR(group, file, "The Variant has no field named metadata");
    if (parts.value < 0 && parts.typed_value < 0)
        return SCHEMA_ERROR(group, file, "The Variant has no field named value or typed_value");
    creak_error *error = NULL;
    for (int32_t i = 0; i < group->child_count && !error; i++) {
        const creak_field *child = &group->children[i];
        if (i == parts.typed_value)
            error = check_typed_value(child, file);
        else if (i != parts.value && !(is_top && i == parts.metadata))
            error = SCHEMA_ERROR(child, file, "The Variant has a field too many; it may have one each of %s",
                                 is_top ? "metadata, value and typed_value" : "value and typed_value");
        else if (shredded_tag(child) != CREAK_VARIANT_BINARY)
            error = wrong_type(child, file, "A Variant's metadata and value must be plain BYTE_ARRAY");
    }
    return error;
}

creak_error *variant_check_schema(const creak_field *group, const char *file) {
    const node *this_node = group->node;
    if (this_node->annotation.version > 1)
        return ERROR_AT(place_of_field(group, file), VERSION_UNSUPPORTED,
                        "The VARIANT group has version %" PRId32 "; only 1 is known", this_node->annotation.version);
    if (group->parent->node == this_node)
        return ERROR_AT(place_of_field(group, file), VARIANT_REPEATED,
                        "The VARIANT group is repeated outside a LIST or MAP");
    return check_parts(group, file);
}
