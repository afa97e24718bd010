/* From the columns of Variant groups to whole values, by the rules of VariantShredding.md. */
#ifndef CREAK_READER_VARIANT_REBUILD_H
#define CREAK_READER_VARIANT_REBUILD_H

#include "reader/variant/tree.h"

/* Whether the field, or any beneath it, is a Variant. */
bool field_holds_variant(const creak_field *field);

/* Replaces what the tree holds with every Variant in one slot of `values`, at any depth. `field` is a column or the
 * root of all, and its Variants have passed variant_check_schema. An error has the file and row group of `where`, and
 * names the leaf at fault; and also `file_row`, unless that is CREAK_UNKNOWN. */
creak_error *variant_rebuild_row(variant_tree *tree, const creak_field *field, const array *values, int64_t slot,
                                 place where, int64_t file_row);
/* The node of a slot of a Variant column, which must lie in the row that was rebuilt. */
size_t variant_node_of(variant_tree *tree, const array *column, int64_t slot);

/* The first fault in any Variant of a batch's column, or of all its columns. `first_row` is the batch's. */
creak_error *variant_check_rows(const creak_field *field, const array *values, const options *limits, place where,
                                int64_t first_row, unsigned *oddities /* may be NULL */);

#endif
