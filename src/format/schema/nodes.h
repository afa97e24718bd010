/* The footer's flat list of elements, as a tree of nodes. */
#ifndef CREAK_FORMAT_SCHEMA_NODES_H
#define CREAK_FORMAT_SCHEMA_NODES_H

#include "format/schema/schema.h"

/* In the footer's order, so a node's first child follows it, and its next sibling is `descendants` further on. */
typedef struct node_tree {
    node *nodes;
    char *names; /* all that the nodes point to */
    size_t names_size;
    int32_t count, leaf_count, repeated_count, depth;
} node_tree;

/* Fails with `schema-invalid`, a limit or a lack of memory; `out` is to be cleared either way. */
bool nodes_parse(thrift_list elements, const options *limits, node_tree *out, fault *problem);
/* The same from nodes in that order, of which the names, types, repetitions and counts of children are set. All is
 * copied. False without memory, and then there is nothing to clear. */
bool nodes_link(const node *given, size_t count, node_tree *out);
void nodes_clear(node_tree *tree);

/* Takes over the tree, also when it fails for lack of memory. */
bool schema_of_nodes(node_tree tree, schema *out);

#endif
