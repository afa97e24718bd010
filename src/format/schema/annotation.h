/* Logical types: what an element says, whether that fits it, and the type that a reader delivers for it. */
#ifndef CREAK_FORMAT_SCHEMA_ANNOTATION_H
#define CREAK_FORMAT_SCHEMA_ANNOTATION_H

#include "format/schema/schema.h"

/* Room for any name that is not a constant, its NUL included. */
enum { LOGICAL_NAME_SIZE = 48 };

/* Sets the annotation of a node whose other members, and whose parent, are set. Returns its name, or NULL for none.
 * The name is a constant, or is written to `room`. */
const char *annotate(node *this_node, const schema_element *element, char room[LOGICAL_NAME_SIZE]);

/* Each is NULL for a node without the oddity, and names the node's path. The first is for a ConvertedType that
 * contradicts the LogicalType, which wins, though no CRC shows which of the two a writer meant. The second gives that,
 * or else warns of an annotation that is ignored. */
creak_error *type_conflict_warning(const node *column, const char *file);
creak_error *annotation_warning(const node *column, const char *file);
creak_error *repetition_warning(const node *column, const char *file);

/* Sets type, width, precision, scale and is_utc from the field's node, which is a primitive. */
void field_set_primitive_type(creak_field *field);

/* The reverse, for a number, date, time, timestamp, string or binary: gives the node types that deliver as `field`. */
void node_set_type(node *primitive, const creak_field *field);
/* The name of a node's annotation, as `annotate` gives it. */
const char *node_logical_name(const node *named, char room[LOGICAL_NAME_SIZE]);

/* The reverse of `annotate`: the node as a footer stores it, with both of its annotations. It borrows the name. */
schema_element element_of_node(const node *this_node);

/* As in `leaf.width`. */
int32_t stored_width(const node *primitive);

#endif
