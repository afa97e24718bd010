/* Variants that were checked and decoded. Encoded and shredded parts alike become nodes, which point at their bytes. */
#ifndef CREAK_READER_VARIANT_TREE_H
#define CREAK_READER_VARIANT_TREE_H

#include "reader/decode/scalar.h"
#include "reader/variant/dictionary.h"

#include <creak/variant.h>

typedef struct variant_node {
    int32_t tag;
    uint32_t rank;   /* of `key` in the dictionary; 0 for the name of a shredded member */
    creak_bytes key; /* in an object */
    union {
        scalar value;
        struct {
            size_t first, count; /* the nodes of an array's elements, or of an object's members in key order */
        };
    };
} variant_node;

/* Where a member of an object starts. */
typedef struct member_start {
    uint32_t offset, index;
} member_start;

/* Where the nodes of one Variant column are: one for each of its slots in the row. */
typedef struct variant_run {
    const array *column;
    int64_t first_slot;
    size_t first_node;
} variant_run;

/* Zeroed apart from `limits`, it is empty. Nodes move as it grows, so they are known by index. */
/* Breaches of the specification that are read all the same. */
enum {
    VARIANT_UNSORTED_KEYS = 1 << 0,
    VARIANT_WRAPPED_LENGTH = 1 << 1,
};

typedef struct variant_tree {
    options limits;
    LIST(variant_node) nodes;
    LIST(variant_run) runs;
    size_t latest_run;
    key_dictionary dictionary; /* of the Variant that is being decoded */
    LIST(member_start) starts; /* a stack, for the objects that are being decoded */
    unsigned oddities;
} variant_tree;

void tree_clear(variant_tree *tree);

/* Adds absent nodes, and gives the index of the first. */
bool tree_add(variant_tree *tree, size_t count, size_t *first, fault *problem);
/* Makes a node an array or object of new, absent nodes. The outermost has depth 1. */
bool tree_open(variant_tree *tree, size_t at, int32_t tag, size_t count, int depth, fault *problem);
/* Sorts an object's members, refuses a key that comes twice, and then drops those that are absent. */
bool tree_close_object(variant_tree *tree, size_t at, fault *problem);

static inline variant_node *tree_node(const variant_tree *tree, size_t at) {
    return &tree->nodes.items[at];
}

/* Stops early once `out` is longer than `most`: an object repeats its keys, so the text can dwarf the value. */
void text_add_variant(text *out, const variant_tree *tree, size_t at, size_t most);

const char *tag_name(int32_t tag);

#endif
