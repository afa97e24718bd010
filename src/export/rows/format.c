#include "export/rows/format.h"

#include "format/schema/find.h"
#include "format/schema/types.h"
#include "reader/variant/rebuild.h"

void format_key(text *out, const creak_field *member) {
    text_add_json(out, bytes_of_text(member->name));
    if (member->namesake_number && !out->failed) {
        out->size--;
        text_format(out, NAMESAKE_SUFFIX "\"", member->namesake_number);
    }
    text_put(out, ':');
}

void format_members(const printer *to, const creak_field *group, const array *columns, int64_t slot) {
    text_put(to->out, '{');
    for (int32_t i = 0; i < group->child_count; i++) {
        if (i)
            text_put(to->out, ',');
        format_key(to->out, &group->children[i]);
        format_json(to, &group->children[i], &columns[i], slot);
    }
    text_put(to->out, '}');
}

/* Only a string's text can need escapes. */
static void add_entry(const printer *to, const creak_field *entries, const array *columns, int64_t slot) {
    if (entries->children->type == CREAK_TYPE_STRING) {
        text_add_json(to->out, array_bytes(columns, slot));
    } else {
        text_put(to->out, '"');
        text_add_slot(to->out, entries->children, columns, slot, to->keeps_zeros);
        text_put(to->out, '"');
    }
    text_put(to->out, ':');
    format_json(to, &entries->children[1], &columns[1], slot);
}

/* A map whose keys are nested is a list of its entries: as strings, keys within keys would double their escapes.
 * It is not inlined, so that a flat value does not pay for its registers. */
__attribute__((noinline)) static void add_elements(const printer *to, const creak_field *field, const array *values,
                                                   int64_t slot) {
    const creak_field *element = field->children;
    bool is_object = field->type == CREAK_TYPE_MAP && !type_is_nested(element->children->type);
    const int32_t *offsets = array_offsets(values) + slot;
    text_put(to->out, is_object ? '{' : '[');
    for (int64_t i = offsets[0]; i < offsets[1] && to->out->size <= to->most && !to->out->failed; i++) {
        if (i > offsets[0])
            text_put(to->out, ',');
        if (is_object)
            add_entry(to, element, values->children->children, i);
        else
            format_json(to, element, values->children, i);
    }
    text_put(to->out, is_object ? '}' : ']');
}

void format_json(const printer *to, const creak_field *field, const array *values, int64_t slot) {
    if (array_is_null(values, slot))
        text_add(to->out, "null");
    else if (!type_is_nested(field->type))
        text_add_slot_json(to->out, field, values, slot, to->keeps_zeros);
    else if (field->type == CREAK_TYPE_STRUCT)
        format_members(to, field, values->children, slot);
    else if (field->type == CREAK_TYPE_VARIANT)
        text_add_variant(to->out, to->variants, variant_node_of(to->variants, values, slot), to->most);
    else
        add_elements(to, field, values, slot);
}

void format_text(const printer *to, const creak_field *field, const array *values, int64_t slot) {
    if (array_is_null(values, slot))
        return;
    if (!type_is_nested(field->type))
        text_add_slot(to->out, field, values, slot, to->keeps_zeros);
    else
        format_json(to, field, values, slot);
}
