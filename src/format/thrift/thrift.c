#include "format/thrift/layout.h"

#include <stdio.h>

enum { NEXT_IDS = 3 }; /* that a later version of the format may give to new fields of a struct */

static bool parse_struct(const thrift_layout *layout, cursor *in, void *out, const thrift_visitor *visitor,
                         thrift_fault *problem);

/* The table's row for a field, or NULL if it is to be skipped: an unknown id, or a known one of another type. */
WIRE_INLINE const thrift_field *field_of(const thrift_layout *layout, int16_t id, uint8_t type) {
    if ((uint16_t)id >= layout->field_count)
        return NULL;
    const thrift_field *field = &layout->fields[id];
    type = type == WIRE_FALSE ? WIRE_TRUE : type;
    return field->type == type || (field->type == WIRE_I32 && field->element_type == type) ? field : NULL;
}

/* Whether the list at `in` holds what `field` does. An empty one may name any type: fastparquet writes 0. */
static bool list_fits(cursor in, const thrift_field *field) {
    uint8_t type;
    uint64_t count;
    return wire_list(&in, &type, &count) != WIRE_OK || count == 0 || type == field->element_type;
}

WIRE_INLINE wire_status parse_scalar(cursor *in, uint8_t type, void *member) {
    if (type == WIRE_I32 || type == WIRE_I16) {
        int64_t value;
        wire_status status = wire_integer(in, &value);
        bool fits = type == WIRE_I32 ? (*(int32_t *)member = (int32_t)value) == value
                                     : (*(int16_t *)member = (int16_t)value) == value;
        return fits ? status : WIRE_NUMBER_TOO_LARGE;
    }
    switch (type) {
    case WIRE_I64: return wire_integer(in, member);
    case WIRE_BINARY: return wire_binary(in, member);
    case WIRE_I8: return cursor_u8(in, member) ? WIRE_OK : WIRE_RAN_OUT;
    default: *(uint8_t *)member = type == WIRE_TRUE; return WIRE_OK; /* a bool, or the low byte of an i32 */
    }
}

static bool parse_list(const thrift_layout *layout, const thrift_field *field, cursor *in, thrift_list *list,
                       const thrift_visitor *visitor, thrift_fault *problem) {
    uint64_t count;
    wire_status status = wire_list(in, &list->element_type, &count);
    if (status)
        return wire_fail(problem, status, layout->name, field->name);
    const uint8_t *start = in->at;
    if (visitor && field->offset == visitor->member) {
        if (!visitor->visit(visitor->self, in, (int64_t)count, problem))
            return false;
    } else if ((status = wire_skip_elements(in, list->element_type, count, WIRE_MAX_DEPTH))) {
        return wire_fail(problem, status, layout->name, field->name);
    }
    list->bytes = (creak_bytes){start, (size_t)(in->at - start)};
    list->count = (int64_t)count;
    return true;
}

WIRE_INLINE bool parse_field(const thrift_layout *layout, const thrift_field *field, uint8_t type, cursor *in,
                             void *out, const thrift_visitor *visitor, thrift_fault *problem) {
    void *member = (char *)out + field->offset;
    if (type != WIRE_STRUCT && type != WIRE_LIST) {
        wire_status status = parse_scalar(in, type, member);
        return !status || wire_fail(problem, status, layout->name, field->name);
    }
    cursor copy = *in;
    bool parsed = type == WIRE_STRUCT ? parse_struct(field->layout, &copy, member, NULL, problem)
                                      : parse_list(layout, field, &copy, member, visitor, problem);
    in->at = copy.at;
    return parsed;
}

COLD static bool lacks_field(const thrift_layout *layout, uint32_t missing, thrift_fault *problem) {
    problem->ran_out = false;
    snprintf(problem->text, sizeof problem->text, "the required field %s.%s is missing", layout->name,
             layout->fields[__builtin_ctz(missing)].name);
    return false;
}

/* A union is its first member, and any other is skipped. */
static bool is_chosen_member(thrift_union *choice, int16_t id, uint8_t type) {
    if (choice->kind != 0 || id <= 0 || type != WIRE_STRUCT)
        return false;
    choice->kind = id;
    return true;
}

WIRE_INLINE bool parse_fields(const thrift_layout *layout, cursor *in, void *out, const thrift_visitor *visitor,
                              thrift_fault *problem) {
    uint32_t *present = out;
    for (int16_t id = 0;;) {
        uint8_t type;
        wire_status status = wire_field(in, &id, &type);
        if (status)
            return wire_fail(problem, status, layout->name, NULL);
        if (type == WIRE_STOP)
            return !(layout->required & ~*present) || lacks_field(layout, layout->required & ~*present, problem);
        const thrift_field *field = field_of(layout, id, type);
        if ((layout->is_union && !is_chosen_member(out, id, type)) || !field ||
            (type == WIRE_LIST && !list_fits(*in, field))) {
            if ((status = wire_skip(in, type, WIRE_MAX_DEPTH)))
                return wire_fail(problem, status, layout->name, NULL);
            problem->has_stray_field |= id < (int)layout->field_count || id >= (int)layout->field_count + NEXT_IDS;
            continue;
        }
        if (UNLIKELY(*present >> id & 1))
            return wire_fail(problem, WIRE_REPEATED_FIELD, layout->name, field->name);
        if (!parse_field(layout, field, type, in, out, visitor, problem))
            return false;
        *present |= 1U << id;
    }
}

/* `out` is zeroed. The tables hold no cycle, so the recursion is bounded. */
static bool parse_struct(const thrift_layout *layout, cursor *in, void *out, const thrift_visitor *visitor,
                         thrift_fault *problem) {
    cursor local = *in;
    bool parsed = parse_fields(layout, &local, out, visitor, problem);
    in->at = local.at;
    return parsed;
}

bool thrift_parse_visiting(const thrift_layout *layout, cursor *in, void *out, const thrift_visitor *visitor,
                           thrift_fault *problem) {
    memset(out, 0, layout->size);
    problem->has_stray_field = false;
    return parse_struct(layout, in, out, visitor, problem);
}

bool thrift_parse(const thrift_layout *layout, cursor *in, void *out, thrift_fault *problem) {
    return thrift_parse_visiting(layout, in, out, NULL, problem);
}

static void drop_first(thrift_list *list, const cursor *after) {
    list->bytes = cursor_rest(after);
    list->count--;
}

bool thrift_next_struct(thrift_list *list, const thrift_layout *layout, void *out, thrift_fault *problem) {
    cursor in = cursor_over(list->bytes);
    bool parsed = thrift_parse(layout, &in, out, problem);
    if (!parsed) {
        in = cursor_over(list->bytes);
        wire_skip_elements(&in, WIRE_STRUCT, 1, WIRE_MAX_DEPTH);
    }
    drop_first(list, &in);
    return parsed;
}

int64_t thrift_next_integer(thrift_list *list) {
    cursor in = cursor_over(list->bytes);
    int64_t value;
    wire_integer(&in, &value);
    drop_first(list, &in);
    return value;
}

/* Writers disagree on whether false is 0 or 2. */
bool thrift_next_bool(thrift_list *list) {
    cursor in = cursor_over(list->bytes);
    uint8_t byte = 0;
    cursor_u8(&in, &byte);
    drop_first(list, &in);
    return byte == WIRE_TRUE;
}

creak_bytes thrift_next_binary(thrift_list *list) {
    cursor in = cursor_over(list->bytes);
    creak_bytes value = {0};
    wire_binary(&in, &value);
    drop_first(list, &in);
    return value;
}
