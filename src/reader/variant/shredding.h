/* The shape of a VARIANT group, as VariantShredding.md allows it. */
#ifndef CREAK_READER_VARIANT_SHREDDING_H
#define CREAK_READER_VARIANT_SHREDDING_H

#include "format/schema/schema.h"

/* Called for each CREAK_TYPE_VARIANT field of a file's schema that a reader selects whole. Fails with
 * `variant-schema-invalid`, `variant-repeated` or `version-unsupported`. */
creak_error *variant_check_schema(const creak_field *group, const char *file);

/* The children of a Variant group, or of a shredded element or member, which are known by name. -1 if absent. */
typedef struct variant_parts {
    int32_t metadata, value, typed_value;
} variant_parts;

variant_parts variant_parts_of(const creak_field *group);

/* The tag of the values of a `typed_value` field; CREAK_VARIANT_ABSENT for a type that may not be shredded. */
int32_t shredded_tag(const creak_field *typed_value);

#endif
