#include "format/schema/nodes.h"

#include "format/schema/annotation.h"
#include "format/thrift/thrift.h"

#include <stdlib.h>

enum { NAME_SHOWN = 100 };

typedef struct parser {
    thrift_list elements;
    const options *limits;
    node_tree *tree;
    int64_t path_bytes;
    /* Logical names that are no constants. Until the names are laid out, their nodes point at `room`. */
    text logical_names;
    char room[LOGICAL_NAME_SIZE];
    fault *problem;
} parser;

#define SHOWN_NAME(this_node) \
    (int)MIN((this_node)->stored_name.size, NAME_SHOWN), (const char *)(this_node)->stored_name.data
#define FAIL_ELEMENT(in, this_node, format, ...)                                                                       \
    FAIL((in)->problem, SCHEMA_INVALID, "Element %td of the schema, '%.*s', " format, (this_node) - (in)->tree->nodes, \
         SHOWN_NAME(this_node), __VA_ARGS__)

/* The root is a group whatever it says, and its repetition means nothing. */
static bool describe_below_root(parser *in, node *this_node, const schema_element *element) {
    /* Files by hyparquet can lack it. Thrift's default, and so that of other readers, is REQUIRED. */
    this_node->lacks_repetition = !HAS(element, ELEMENT_REPETITION_TYPE);
    if (element->repetition_type < REPETITION_REQUIRED || element->repetition_type > REPETITION_REPEATED)
        return FAIL_ELEMENT(in, this_node, "has repetition %" PRId32 ", outside 0 to 2", element->repetition_type);
    if (!HAS(element, ELEMENT_TYPE) && !HAS(element, ELEMENT_NUM_CHILDREN))
        return FAIL_ELEMENT(in, this_node, "has no %s", "type and no count of children");
    if (HAS(element, ELEMENT_TYPE) && this_node->child_count == 0) {
        if (!physical_type_name(element->type))
            return FAIL_ELEMENT(in, this_node, "has physical type %" PRId32 ", outside 0 to 7", element->type);
        this_node->physical = element->type;
        this_node->type_length = element->type_length;
        in->tree->leaf_count++;
    }
    this_node->repetition = element->repetition_type;
    in->tree->repeated_count += this_node->repetition == REPETITION_REPEATED;
    this_node->logical_name = annotate(this_node, element, in->room);
    if (this_node->logical_name == in->room)
        text_add_bytes(&in->logical_names, in->room, strlen(in->room) + 1);
    return true;
}

/* `prefix_size` counts the parent's path and the dot after it. */
static bool parse_subtree(parser *in, const node *parent, int64_t prefix_size) {
    node *this_node = &in->tree->nodes[in->tree->count++];
    schema_element element;
    thrift_fault cause;
    if (!thrift_next_struct(&in->elements, &layout_schema_element, &element, &cause))
        return FAIL(in->problem, SCHEMA_INVALID, "Element %td of the schema does not parse: %s",
                    this_node - in->tree->nodes, cause.text);
    *this_node = (node){.stored_name = element.name,
                        .parent = parent,
                        .physical = -1,
                        .depth = parent ? parent->depth + 1 : 0,
                        .child_count = element.num_children,
                        .field_id = element.field_id,
                        .has_field_id = HAS(&element, ELEMENT_FIELD_ID)};
    if (this_node->depth > in->limits->max_depth)
        return FAIL_LIMIT(in->problem, "The depth of a schema element", this_node->depth, in->limits->max_depth,
                          CREAK_MAX_DEPTH);
    if (this_node->child_count < 0)
        return FAIL_ELEMENT(in, this_node, "has %" PRId32 " children", this_node->child_count);
    if (parent && !describe_below_root(in, this_node, &element))
        return false;
    in->tree->depth = MAX(in->tree->depth, this_node->depth);

    int64_t path_size = prefix_size + (int64_t)element.name.size + 1;
    in->path_bytes += path_size;
    if (in->path_bytes > in->limits->max_footer_bytes)
        return FAIL_LIMIT(in->problem, "The size of the schema's paths so far", in->path_bytes,
                          in->limits->max_footer_bytes, CREAK_MAX_FOOTER_BYTES);
    for (int32_t i = 0; i < this_node->child_count; i++) {
        if (in->elements.count == 0)
            return FAIL_ELEMENT(in, this_node, "claims %" PRId32 " children, and the schema ends after %" PRId32,
                                this_node->child_count, i);
        if (!parse_subtree(in, this_node, parent ? path_size : 0))
            return false;
    }
    this_node->descendants = in->tree->count - 1 - (int32_t)(this_node - in->tree->nodes);
    return true;
}

/* A name is the end of its path. A NUL in it becomes '?', so that the path is whole in messages. */
static char *write_path(node *this_node, char *at) {
    this_node->path = at;
    if (this_node->depth > 1) {
        at = stpcpy(at, this_node->parent->path);
        *at++ = '.';
    }
    this_node->name = at;
    for (size_t i = 0; i < this_node->stored_name.size; i++)
        *at++ = (char)(this_node->stored_name.data[i] ? this_node->stored_name.data[i] : '?');
    *at++ = '\0';
    if (this_node->depth == 0)
        this_node->path = "";
    return at;
}

static bool lay_out_names(parser *in) {
    node_tree *tree = in->tree;
    tree->names_size = (size_t)in->path_bytes + in->logical_names.size;
    tree->names = in->logical_names.failed ? NULL : malloc(tree->names_size);
    if (!tree->names)
        return FAIL_NO_MEMORY(in->problem);
    char *at = tree->names;
    const char *logical_name = in->logical_names.data;
    for (node *this_node = tree->nodes; this_node < tree->nodes + tree->count; this_node++) {
        at = write_path(this_node, at);
        if (this_node->logical_name == in->room) {
            this_node->logical_name = at;
            at = stpcpy(at, logical_name) + 1;
            logical_name += at - this_node->logical_name;
        }
    }
    return true;
}

static bool parse_all(parser *in) {
    if (!parse_subtree(in, NULL, 0))
        return false;
    if (in->elements.count > 0)
        return FAIL(in->problem, SCHEMA_INVALID,
                    "The schema has %" PRId64 " elements, of which only %" PRId32 " belong to its root",
                    in->elements.count + in->tree->count, in->tree->count);
    return lay_out_names(in);
}

/* An element that parses takes at least three bytes, for its name and its end, and a footer is under 4 GiB. */
static int64_t most_elements(thrift_list elements) {
    return MIN(elements.count, (int64_t)elements.bytes.size / 3 + 1);
}

bool nodes_parse(thrift_list elements, const options *limits, node_tree *out, fault *problem) {
    *out = (node_tree){0};
    if (elements.count == 0)
        return FAIL(problem, SCHEMA_INVALID, "The schema has no elements, not even a root");
    out->nodes = malloc((size_t)most_elements(elements) * sizeof *out->nodes);
    if (!out->nodes)
        return FAIL_NO_MEMORY(problem);
    parser in = {.elements = elements, .limits = limits, .tree = out, .problem = problem};
    bool parsed = parse_all(&in);
    free(in.logical_names.data);
    return parsed;
}

/* Like parse_subtree. The names take room for the path, the stored name and the logical name. */
static void link_subtree(const node *given, node_tree *tree, const node *parent, size_t prefix_size) {
    int32_t index = tree->count++;
    node *linked = &tree->nodes[index];
    *linked = given[index];
    linked->parent = parent;
    linked->depth = parent ? parent->depth + 1 : 0;
    tree->depth = MAX(tree->depth, linked->depth);
    tree->leaf_count += !node_is_group(linked);
    tree->repeated_count += linked->repetition == REPETITION_REPEATED;
    size_t path_size = prefix_size + linked->stored_name.size + 1;
    tree->names_size += path_size + linked->stored_name.size + LOGICAL_NAME_SIZE;
    for (int32_t i = 0; i < linked->child_count; i++)
        link_subtree(given, tree, linked, parent ? path_size : 0);
    linked->descendants = tree->count - 1 - index;
}

bool nodes_link(const node *given, size_t count, node_tree *out) {
    *out = (node_tree){.nodes = malloc(count * sizeof *out->nodes)};
    if (out->nodes)
        link_subtree(given, out, NULL, 0);
    char *at = out->names = out->nodes ? malloc(out->names_size) : NULL;
    if (!at) {
        nodes_clear(out);
        return false;
    }
    for (node *each = out->nodes; each < out->nodes + out->count; each++) {
        at = write_path(each, at);
        if (each->stored_name.size)
            each->stored_name.data = memcpy(at, each->stored_name.data, each->stored_name.size);
        at += each->stored_name.size;
        each->logical_name = node_logical_name(each, at);
        at += LOGICAL_NAME_SIZE;
    }
    return true;
}

void nodes_clear(node_tree *tree) {
    free(tree->nodes);
    free(tree->names);
}
