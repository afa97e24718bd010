/* The getters use only a field and its node, since a reader's output fields are altered copies. */
#include "base/utf8.h"
#include "format/schema/schema.h"

const char *creak_field_name(const creak_field *field) {
    return field ? field->name : NULL;
}

const char *creak_field_path(const creak_field *field) {
    return field ? field->node->path : NULL;
}

int32_t creak_field_type(const creak_field *field) {
    return field ? field->type : 0;
}

bool creak_field_is_nullable(const creak_field *field) {
    return field && field->nullable;
}

int32_t creak_field_child_count(const creak_field *field) {
    return field ? field->child_count : 0;
}

const creak_field *creak_field_child(const creak_field *field, int32_t index) {
    return field && index >= 0 && index < field->child_count ? &field->children[index] : NULL;
}

int32_t creak_field_width(const creak_field *field) {
    return field ? field->width : 0;
}

int32_t creak_field_precision(const creak_field *field) {
    return field ? field->precision : 0;
}

int32_t creak_field_scale(const creak_field *field) {
    return field ? field->scale : 0;
}

bool creak_field_is_utc(const creak_field *field) {
    return field && field->is_utc;
}

/* The list that a bare repeated node makes leaves the node's types to its element. */
static bool has_types_of_node(const creak_field *field) {
    int32_t kind = field->node->annotation.kind;
    return field->type != CREAK_TYPE_LIST || kind == LOGICAL_LIST || kind == LOGICAL_MAP;
}

const char *creak_field_physical_type(const creak_field *field) {
    return field && has_types_of_node(field) ? physical_type_name(field->node->physical) : NULL;
}

const char *creak_field_logical_type(const creak_field *field) {
    return field && has_types_of_node(field) ? field->node->logical_name : NULL;
}

bool field_check_readable(const creak_field *field, fault *problem) {
    const node *this_node = field->node;
    creak_bytes name = this_node->stored_name;
    if (!this_node->parent)
        return true;
    if (name.size && memchr(name.data, 0, name.size))
        return FAIL(problem, TYPE_UNSUPPORTED, "The name contains a NUL, shown here as '?'");
    if (utf8_valid_prefix(name) < name.size)
        return FAIL(problem, TYPE_UNSUPPORTED, "The name is not UTF-8");
    if (this_node->physical == PHYSICAL_FIXED_LEN_BYTE_ARRAY && this_node->type_length <= 0)
        return FAIL(problem, FIXED_WIDTH_INVALID, "FIXED_LEN_BYTE_ARRAY has width %" PRId32 ", and needs at least 1",
                    this_node->type_length);
    bool has_unit = this_node->annotation.kind == LOGICAL_TIME || this_node->annotation.kind == LOGICAL_TIMESTAMP;
    if (has_unit && !unit_is_known(this_node->annotation.unit))
        return FAIL(problem, TYPE_UNSUPPORTED, "Time unit %" PRId32 " is unknown; 1 to 3 are known",
                    this_node->annotation.unit);
    if (this_node->annotation.loses_scale)
        return FAIL(problem, TYPE_UNSUPPORTED, "The decimal's precision or scale is out of range: %s",
                    this_node->logical_name);
    return true;
}

creak_error *field_check_alone(const creak_field *field, const char *file) {
    fault problem;
    return field_check_readable(field, &problem) ? NULL : error_from_fault(node_place(field->node, file), &problem);
}
