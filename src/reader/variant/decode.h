/* The binary encoding of VariantEncoding.md. */
#ifndef CREAK_READER_VARIANT_DECODE_H
#define CREAK_READER_VARIANT_DECODE_H

#include "reader/variant/tree.h"

/* Makes node `at` the value that fills `bytes`, whose keys are in the tree's dictionary. `depth` is that of the node.
 */
bool variant_decode(variant_tree *tree, size_t at, creak_bytes bytes, int depth, fault *problem);

void variant_set_null(variant_node *target);
bool variant_check_string(creak_bytes string, fault *problem);

#endif
