/* From nodes to fields: the rules of LogicalTypes.md for lists and maps, and the levels that follow. */
#include "format/schema/annotation.h"
#include "format/schema/nodes.h"
#include "format/thrift/thrift.h"

#include <stdlib.h>

struct schema_storage {
    node_tree tree;
    leaf *leaves;
    int32_t leaf_count, field_count;
    creak_field fields[];
};
typedef struct schema_storage storage;

/* The one repeated child that a LIST or MAP must have, or NULL. */
static const node *repeated_child(const node *group) {
    const node *child = group + 1;
    if (group->child_count != 1 || child->repetition != REPETITION_REPEATED)
        return NULL;
    return node_is_group(child) && child->child_count == 0 ? NULL : child;
}

static bool has_legacy_name(const node *repeated) {
    const char *list_name = repeated->parent->name;
    size_t size = strlen(list_name);
    return strcmp(repeated->name, "array") == 0 ||
           (strncmp(repeated->name, list_name, size) == 0 && strcmp(repeated->name + size, "_tuple") == 0);
}

/* The five rules for backward compatibility: by the first four, the repeated node is itself the element. */
static const node *list_element(const node *repeated) {
    const node *inner = repeated + 1;
    bool is_element =
        repeated->child_count != 1 || inner->repetition == REPETITION_REPEATED || has_legacy_name(repeated);
    return is_element ? repeated : inner;
}

static void add_children(storage *into, creak_field *parent, int32_t count) {
    parent->children = &into->fields[into->field_count];
    parent->child_count = count;
    into->field_count += count;
}

/* Gives a child its node and levels. `is_element` is for the child of a list or map. */
static creak_field *start_child(creak_field *parent, int32_t index, const node *this_node, bool is_element) {
    bool nullable = this_node->repetition == REPETITION_OPTIONAL;
    creak_field *child = &parent->children[index];
    *child = (creak_field){
        .name = this_node->name,
        .node = this_node,
        .parent = parent,
        .nullable = nullable,
        .slot_level = is_element ? (uint8_t)(parent->defined_level + 1) : parent->slot_level,
        .defined_level = (uint8_t)(parent->defined_level + is_element + nullable),
        .repetition_level = (uint8_t)(parent->repetition_level + is_element),
    };
    return child;
}

typedef void field_builder(storage *into, creak_field *field);
static field_builder build_by_annotation;

static void build(storage *into, creak_field *field, field_builder *builder) {
    field->first_leaf = into->leaf_count;
    builder(into, field);
    field->leaf_count = into->leaf_count - field->first_leaf;
}

static void build_sequence(storage *into, creak_field *field, int32_t type, const node *element,
                           field_builder *builder) {
    field->type = type;
    add_children(into, field, 1);
    build(into, start_child(field, 0, element, true), builder);
}

/* A repeated node outside a LIST or MAP is a required list of itself. */
static void build_member(storage *into, creak_field *field) {
    if (field->node->repetition == REPETITION_REPEATED)
        build_sequence(into, field, CREAK_TYPE_LIST, field->node, build_by_annotation);
    else
        build_by_annotation(into, field);
}

static void build_struct(storage *into, creak_field *field) {
    field->type = CREAK_TYPE_STRUCT;
    add_children(into, field, field->node->child_count);
    const node *member = field->node + 1;
    for (int32_t i = 0; i < field->child_count; i++, member += 1 + member->descendants)
        build(into, start_child(field, i, member, false), build_member);
}

static void build_primitive(storage *into, creak_field *field) {
    field_set_primitive_type(field);
    into->leaves[into->leaf_count++] = (leaf){
        .node = field->node, .field = field, .physical = field->node->physical, .width = stored_width(field->node)};
}

static void build_by_annotation(storage *into, creak_field *field) {
    int32_t kind = field->node->annotation.kind;
    const node *repeated = repeated_child(field->node);
    if (!node_is_group(field->node)) {
        build_primitive(into, field);
    } else if (kind == LOGICAL_LIST && repeated) {
        build_sequence(into, field, CREAK_TYPE_LIST, list_element(repeated), build_by_annotation);
    } else if (kind == LOGICAL_MAP && repeated && repeated->child_count == 2) {
        build_sequence(into, field, CREAK_TYPE_MAP, repeated, build_struct);
    } else if (kind == LOGICAL_MAP && repeated && repeated->child_count == 1) {
        build_sequence(into, field, CREAK_TYPE_LIST, repeated + 1, build_member);
    } else {
        build_struct(into, field);
        if (kind == LOGICAL_VARIANT)
            field->type = CREAK_TYPE_VARIANT;
    }
}

/* Orders that are not one for each leaf say nothing about any. */
static void read_column_orders(storage *into, thrift_list orders) {
    if (orders.count != into->leaf_count)
        return;
    thrift_union order;
    thrift_fault unused;
    for (int32_t i = 0; i < into->leaf_count && thrift_next_struct(&orders, &layout_union, &order, &unused); i++)
        into->leaves[i].order = order.kind;
}

bool schema_of_nodes(node_tree tree, schema *out) {
    size_t most_fields = (size_t)tree.count + (size_t)tree.repeated_count;
    size_t size = sizeof(storage) + most_fields * sizeof(creak_field) + (size_t)tree.leaf_count * sizeof(leaf);
    storage *into = malloc(size);
    if (!into) {
        nodes_clear(&tree);
        return false;
    }
    *into = (storage){.tree = tree, .leaves = (leaf *)&into->fields[most_fields], .field_count = 1};
    into->fields[0] = (creak_field){.name = tree.nodes->name, .node = tree.nodes};
    build(into, into->fields, build_struct);
    *out = (schema){.root = into->fields,
                    .leaves = into->leaves,
                    .leaf_count = into->leaf_count,
                    .depth = tree.depth,
                    .memory = size + (size_t)tree.count * sizeof(node) + tree.names_size,
                    .storage = into};
    return true;
}

creak_error *schema_build(const file_meta_data *footer, const options *limits, const char *file, schema *out) {
    *out = (schema){0};
    node_tree tree;
    fault problem;
    if (!nodes_parse(footer->schema, limits, &tree, &problem)) {
        nodes_clear(&tree);
        return error_from_fault(place_of_file(file), &problem);
    }
    if (!schema_of_nodes(tree, out))
        return error_no_memory(file);
    read_column_orders(out->storage, footer->column_orders);
    return NULL;
}

void schema_clear(schema *built) {
    if (built->storage)
        nodes_clear(&built->storage->tree);
    free(built->storage);
    *built = (schema){0};
}
