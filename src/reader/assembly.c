#include "reader/assembly.h"

#include "format/schema/types.h"
#include "reader/arrays/widen.h"
#include "reader/decode/constant.h"

static const leaf_binding *binding_of(const assembly *parts, const creak_field *field) {
    return &parts->binding->leaves[field->first_leaf];
}

static const creak_field *decoded_as(const assembly *parts, const creak_field *field) {
    return &parts->binding->tracks[binding_of(parts, field)->track].output;
}

static const array *chain_of(const assembly *parts, const creak_field *field) {
    return parts->chains[binding_of(parts, field)->track];
}

static int32_t link_of(const assembly *parts, const creak_field *field) {
    return parts->projection->links[field - parts->projection->fields];
}

static const char *first_leaf_path(const assembly *parts, const creak_field *field) {
    return decoded_as(parts, field)->node->path;
}

static place place_of(const assembly *parts, const creak_field *field) {
    place where = parts->where;
    where.column = first_leaf_path(parts, field);
    where.leaf = parts->binding->tracks[binding_of(parts, field)->track].leaf;
    return where;
}

/* Both chains pass through the same fields as far as `last_link`. */
static creak_error *check_agreement(const assembly *parts, const creak_field *first, const creak_field *other,
                                    int32_t last_link) {
    const array *a = chain_of(parts, first);
    const array *b = chain_of(parts, other);
    for (int32_t link = 0; link <= last_link; link++, a = a->children, b = b->children) {
        bool same_nulls = bytes_equal(region_bytes(a->validity), region_bytes(b->validity));
        if (!same_nulls || !bytes_equal(region_bytes(a->values), region_bytes(b->values)))
            return ERROR_AT(place_of(parts, other), NESTING_MISMATCH,
                            "The column's levels and those of '%s' disagree on %s", first_leaf_path(parts, first),
                            same_nulls ? "the lengths of a list that contains both"
                                       : "the nulls of a group that contains both");
    }
    return NULL;
}

static creak_error *check_siblings(const assembly *parts, const creak_field *group) {
    const creak_field *first = NULL;
    creak_error *error = NULL;
    for (int32_t i = 0; !error && i < group->child_count; i++) {
        const creak_field *child = &group->children[i];
        if (first && child->leaf_count)
            error = check_agreement(parts, first, child, link_of(parts, group));
        else if (child->leaf_count)
            first = child;
    }
    return error;
}

/* No column records anything about a group without leaves, so it is taken to be there, and empty. */
static bool make_leafless(const assembly *parts, const creak_field *field, int64_t length, array *out) {
    bool is_list = type_is_repeated(field->type);
    *out = (array){.layout = is_list ? LAYOUT_LIST : LAYOUT_STRUCT, .length = length};
    if (!is_list)
        return true;
    size_t size = ((size_t)length + 1) * sizeof(int32_t);
    buffer *offsets = buffer_new(parts->pool, size);
    if (!offsets)
        return false;
    memset(offsets->data, 0, size);
    out->values = region_take(&offsets, size);
    return true;
}

/* Replaces the values of `out`, which are as they were decoded. */
static creak_error *widen(const assembly *parts, const creak_field *field, array *out) {
    region narrow = out->values;
    size_t count = (size_t)out->length;
    out->values = (region){0};
    out->width = field->width;
    bool has_memory = region_allocate(&out->values, parts->pool, count * (size_t)field->width);
    size_t done = has_memory ? widen_values(decoded_as(parts, field), field, narrow.data, count, out->values.data) : 0;
    buffer_release(narrow.owner);
    if (!has_memory)
        return error_no_memory(parts->where.file);
    if (done == count)
        return NULL;
    return ERROR_AT(place_of(parts, field), COLUMN_DIFFERS,
                    "A value does not fit %s, to which the column widens for %s",
                    field->type == CREAK_TYPE_DOUBLE ? "DOUBLE" : field->node->logical_name,
                    schema_union_history(&parts->projection->schema->all, field).file);
}

static void number_kept_rows(const assembly *parts, array *numbers) {
    int64_t *next = (int64_t *)numbers->values.data, *end = next + numbers->length;
    for (const row_range *range = parts->kept->items; next < end; range++) {
        int64_t row = MAX(parts->kept_base + range->start, parts->first_row);
        while (row < parts->kept_base + range->end && next < end)
            *next++ = row++;
    }
}

static bool make_values(const assembly *parts, const creak_field *field, int64_t length, array *out) {
    const options *with = &parts->projection->schema->scan->options;
    if (!binding_make_values(parts->binding, field, with, parts->first_row, length, parts->pool, out))
        return false;
    if (parts->kept && binding_of(parts, field)->kind == BOUND_TO_ROW_NUMBER)
        number_kept_rows(parts, out);
    return true;
}

static creak_error *assemble_field(const assembly *parts, const creak_field *field, int64_t length, array *out);

static creak_error *assemble_children(const assembly *parts, const creak_field *field, array *out) {
    if (!array_add_children(out, field->child_count))
        return error_no_memory(parts->where.file);
    int64_t length = out->layout == LAYOUT_LIST ? array_offsets(out)[out->length] : out->length;
    creak_error *error = NULL;
    for (int32_t i = 0; !error && i < field->child_count; i++)
        error = assemble_field(parts, &field->children[i], length, &out->children[i]);
    if (!error && field->type == CREAK_TYPE_MAP && out->children->children->null_count)
        return ERROR_AT(place_of(parts, field), MAP_KEY_NULL, "A map has a null key");
    return error;
}

static creak_error *assemble_field(const assembly *parts, const creak_field *field, int64_t length, array *out) {
    if (field->leaf_count == 0)
        return make_leafless(parts, field, length, out) ? assemble_children(parts, field, out)
                                                        : error_no_memory(parts->where.file);
    const leaf_binding *bound = binding_of(parts, field);
    if (link_of(parts, field) >= bound->links)
        return make_values(parts, field, length, out) ? NULL : error_no_memory(parts->where.file);
    const array *link = chain_of(parts, field);
    if (link->layout == LAYOUT_NULL && field->child_count) /* an audit had no use for the values */
        return array_share(link, out) ? NULL : error_no_memory(parts->where.file);
    for (int32_t i = link_of(parts, field); i > 0; i--)
        link = link->children;
    if (!(field->child_count ? array_share_top : array_share)(link, out))
        return error_no_memory(parts->where.file);
    if (field->child_count == 0)
        return bound->kind == BOUND_TO_NARROWER_CHUNK ? widen(parts, field, out) : NULL;
    creak_error *error = check_siblings(parts, field);
    return error ? error : assemble_children(parts, field, out);
}

creak_error *assemble(const assembly *parts, const creak_field *root, int64_t rows, array *out) {
    *out = (array){.layout = LAYOUT_STRUCT, .length = rows};
    creak_error *error = assemble_children(parts, root, out);
    if (error)
        array_clear(out);
    return error;
}
