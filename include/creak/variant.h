/* Variant values: semi-structured data, read through getters that refuse the wrong tag. */
#ifndef CREAK_VARIANT_H
#define CREAK_VARIANT_H

#include <creak/error.h>

CREAK_BEGIN_DECLS

/* Tags. Later releases may add more. */
#define CREAK_VARIANT_ABSENT 0 /* a key that the object lacks, or the result of a call that failed */
#define CREAK_VARIANT_NULL 1
#define CREAK_VARIANT_BOOLEAN 2
#define CREAK_VARIANT_INT8 3
#define CREAK_VARIANT_INT16 4
#define CREAK_VARIANT_INT32 5
#define CREAK_VARIANT_INT64 6
#define CREAK_VARIANT_DOUBLE 7
#define CREAK_VARIANT_DECIMAL4 8
#define CREAK_VARIANT_DECIMAL8 9
#define CREAK_VARIANT_DECIMAL16 10
#define CREAK_VARIANT_DATE 11
#define CREAK_VARIANT_TIMESTAMP 12     /* microseconds, adjusted to UTC */
#define CREAK_VARIANT_TIMESTAMP_NTZ 13 /* microseconds, local */
#define CREAK_VARIANT_FLOAT 14
#define CREAK_VARIANT_BINARY 15
#define CREAK_VARIANT_STRING 16
#define CREAK_VARIANT_TIME 17
#define CREAK_VARIANT_TIMESTAMP_NANOS 18
#define CREAK_VARIANT_TIMESTAMP_NANOS_NTZ 19
#define CREAK_VARIANT_UUID 20
#define CREAK_VARIANT_OBJECT 64
#define CREAK_VARIANT_ARRAY 65

/* One value inside a Variant, to be copied freely. Its members are private. It belongs to the row reader or the
 * creak_variant_open that it came from, and shares that owner's thread and lifetime.
 *
 * A wrong call returns zero or an empty value, and the owner keeps the first such error: `variant-wrong-tag`,
 * `index-out-of-range`, `bad-argument`, or `stale-handle` for a value of an earlier row. */
typedef struct creak_variant {
    void *owner;
    uint64_t epoch, node;
} creak_variant;

/* Checks and decodes a pair of encoded buffers, which must outlive the result. Fails with `variant-invalid`,
 * `version-unsupported`, `type-unsupported`, or `limit-exceeded` for more than 255 levels; `*out` is then absent. */
CREAK_API CREAK_MUST_USE creak_error *creak_variant_open(creak_bytes metadata, creak_bytes value, creak_variant *out);
/* Frees what creak_variant_open made, and returns the error of the first wrong call. For a row's value it is
 * `bad-argument`. */
CREAK_API CREAK_MUST_USE creak_error *creak_variant_close(creak_variant variant);

CREAK_API int32_t creak_variant_tag(creak_variant variant);
CREAK_API bool creak_variant_bool(creak_variant variant);
/* INT8 to INT64. */
CREAK_API int64_t creak_variant_i64(creak_variant variant);
/* FLOAT or DOUBLE. */
CREAK_API double creak_variant_f64(creak_variant variant);
/* The unscaled value, in little-endian two's complement of 4, 8 or 16 bytes. `scale` may be NULL. */
CREAK_API creak_bytes creak_variant_decimal(creak_variant variant, int32_t *scale);
/* Days since 1970. */
CREAK_API int32_t creak_variant_date(creak_variant variant);
/* Whole seconds, rounded down, since midnight or, for the four timestamps, since 1970. `nanos` may be NULL. */
CREAK_API int64_t creak_variant_time(creak_variant variant, int32_t *nanos);
CREAK_API int64_t creak_variant_timestamp(creak_variant variant, int32_t *nanos);
CREAK_API creak_bytes creak_variant_string(creak_variant variant);
/* STRING or BINARY. */
CREAK_API creak_bytes creak_variant_bytes(creak_variant variant);
CREAK_API creak_bytes creak_variant_uuid(creak_variant variant);

/* The elements of an array, or the members of an object, which are in the order of their keys. */
CREAK_API int64_t creak_variant_length(creak_variant variant);
CREAK_API creak_variant creak_variant_at(creak_variant variant, int64_t index);
CREAK_API creak_bytes creak_variant_key(creak_variant object, int64_t index);
/* A member by its key. One that is not there is CREAK_VARIANT_ABSENT, which is no error. */
CREAK_API creak_variant creak_variant_get(creak_variant object, const char *key);

/* As creak_rows_json. The text lasts as long as the value. */
CREAK_API creak_bytes creak_variant_json(creak_variant variant);

CREAK_END_DECLS

#endif
