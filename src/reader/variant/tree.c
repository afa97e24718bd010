#include "reader/variant/tree.h"

#include <stdlib.h>

enum { LONGEST_KEY_SHOWN = 100 };

void tree_clear(variant_tree *tree) {
    free(tree->nodes.items);
    free(tree->runs.items);
    free(tree->starts.items);
    dictionary_clear(&tree->dictionary);
}

bool tree_add(variant_tree *tree, size_t count, size_t *first, fault *problem) {
    *first = tree->nodes.count;
    int64_t memory = (int64_t)((*first + count) * sizeof(variant_node));
    if (memory > tree->limits.max_memory_bytes)
        return FAIL_LIMIT(problem, "The memory for one row's Variants", memory, tree->limits.max_memory_bytes,
                          CREAK_MAX_MEMORY_BYTES);
    if (!LIST_RESERVE(&tree->nodes, *first + count))
        return FAIL_NO_MEMORY(problem);
    while (count--)
        tree->nodes.items[tree->nodes.count++] = (variant_node){.tag = CREAK_VARIANT_ABSENT};
    return true;
}

bool tree_open(variant_tree *tree, size_t at, int32_t tag, size_t count, int depth, fault *problem) {
    if (depth > tree->limits.max_depth)
        return FAIL_LIMIT(problem, "The depth of a Variant", depth, tree->limits.max_depth, CREAK_MAX_DEPTH);
    size_t first;
    if (!tree_add(tree, count, &first, problem))
        return false;
    variant_node *opened = tree_node(tree, at);
    opened->tag = tag;
    opened->first = first;
    opened->count = count;
    return true;
}

static int compare_members(const void *left, const void *right) {
    const variant_node *a = left;
    const variant_node *b = right;
    if (a->rank && b->rank)
        return COMPARE(a->rank, b->rank);
    return keys_compare(a->key, b->key);
}

/* The first member whose key is not above the one before it, or `count`. */
static size_t first_out_of_order(const variant_node *members, size_t count) {
    size_t i = MIN(count, 1);
    while (i < count && compare_members(&members[i - 1], &members[i]) < 0)
        i++;
    return i;
}

bool tree_close_object(variant_tree *tree, size_t at, fault *problem) {
    variant_node *object = tree_node(tree, at);
    variant_node *members = tree_node(tree, object->first);
    size_t count = object->count;
    if (first_out_of_order(members, count) < count)
        qsort(members, count, sizeof *members, compare_members);
    size_t twice = first_out_of_order(members, count);
    if (twice < count) {
        const variant_node *repeat = &members[twice];
        bool is_mixed = !repeat->rank != !repeat[-1].rank;
        return FAIL(problem, VARIANT_INVALID, "A Variant object has the key '%.*s' %s",
                    (int)MIN(repeat->key.size, LONGEST_KEY_SHOWN), (const char *)repeat->key.data,
                    is_mixed ? "in its value, though that key is shredded" : "twice");
    }
    object->count = 0;
    for (size_t i = 0; i < count; i++)
        if (members[i].tag != CREAK_VARIANT_ABSENT)
            members[object->count++] = members[i];
    return true;
}

void text_add_variant(text *out, const variant_tree *tree, size_t at, size_t most) {
    const variant_node *this_node = tree_node(tree, at);
    bool is_object = this_node->tag == CREAK_VARIANT_OBJECT;
    if (!is_object && this_node->tag != CREAK_VARIANT_ARRAY) {
        text_add_scalar_json(out, this_node->value);
        return;
    }
    text_put(out, is_object ? '{' : '[');
    for (size_t i = 0; i < this_node->count && out->size <= most && !out->failed; i++) {
        if (i)
            text_put(out, ',');
        if (is_object) {
            text_add_json(out, tree_node(tree, this_node->first + i)->key);
            text_put(out, ':');
        }
        text_add_variant(out, tree, this_node->first + i, most);
    }
    text_put(out, is_object ? '}' : ']');
}

const char *tag_name(int32_t tag) {
    static const char *const names[] = {
        "ABSENT",    "NULL",          "BOOLEAN",         "INT8",
        "INT16",     "INT32",         "INT64",           "DOUBLE",
        "DECIMAL4",  "DECIMAL8",      "DECIMAL16",       "DATE",
        "TIMESTAMP", "TIMESTAMP_NTZ", "FLOAT",           "BINARY",
        "STRING",    "TIME",          "TIMESTAMP_NANOS", "TIMESTAMP_NANOS_NTZ",
        "UUID",
    };
    return tag == CREAK_VARIANT_OBJECT ? "OBJECT" : tag == CREAK_VARIANT_ARRAY ? "ARRAY" : names[tag];
}
