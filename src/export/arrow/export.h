/* Fields and arrays as the structs of Arrow's C data interface. */
#ifndef CREAK_EXPORT_ARROW_EXPORT_H
#define CREAK_EXPORT_ARROW_EXPORT_H

#include "reader/reader.h"

#include <creak/arrow.h>

/* Both return false without memory, and then leave `out` released. What they give depends on none of their arguments,
 * and may be released on any thread. `is_large` is NULL, or says for each column whether its strings get 64-bit
 * offsets. */

/* The schema of a reader's batches, which under CREAK_KEY_VALUE_METADATA has the first footer's key-value metadata. */
bool export_reader_schema(const reader *read, const bool *is_large, struct ArrowSchema *out);
/* `values` is laid out as `field` says. Nothing else is copied: each node takes references to its own buffers. */
bool export_array(const creak_field *field, const array *values, const bool *is_large, struct ArrowArray *out);

/* What the schema says of a field, and its array must live up to. */
bool exported_as_nullable(const creak_field *field);

#endif
