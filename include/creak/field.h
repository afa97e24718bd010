/* Fields: the tree of a schema, with lists and maps recognised in whatever layout the file has them. */
#ifndef CREAK_FIELD_H
#define CREAK_FIELD_H

#include <creak/base.h>

CREAK_BEGIN_DECLS

/* A field's type, and its Arrow layout. Later releases may add types only behind an option. */
#define CREAK_TYPE_NULL 1
#define CREAK_TYPE_BOOLEAN 2
#define CREAK_TYPE_INT8 3
#define CREAK_TYPE_INT16 4
#define CREAK_TYPE_INT32 5
#define CREAK_TYPE_INT64 6
#define CREAK_TYPE_UINT8 7
#define CREAK_TYPE_UINT16 8
#define CREAK_TYPE_UINT32 9
#define CREAK_TYPE_UINT64 10
#define CREAK_TYPE_FLOAT16 11
#define CREAK_TYPE_FLOAT 12
#define CREAK_TYPE_DOUBLE 13
#define CREAK_TYPE_DECIMAL 14   /* little-endian two's complement: 16 bytes, or 32 above 38 digits */
#define CREAK_TYPE_DATE 15      /* 32-bit days since 1970 */
#define CREAK_TYPE_TIME 16      /* since midnight: 32-bit milliseconds, or 64-bit finer units */
#define CREAK_TYPE_TIMESTAMP 17 /* 64-bit units since 1970 */
#define CREAK_TYPE_INTERVAL 18  /* three little-endian uint32_t: months, days, milliseconds */
#define CREAK_TYPE_STRING 19    /* STRING, ENUM and JSON */
#define CREAK_TYPE_BINARY 20
#define CREAK_TYPE_FIXED_BINARY 21
#define CREAK_TYPE_UUID 22
#define CREAK_TYPE_STRUCT 23
#define CREAK_TYPE_LIST 24    /* one child, the element */
#define CREAK_TYPE_MAP 25     /* one child, a struct of key and value */
#define CREAK_TYPE_VARIANT 26 /* laid out as the struct that is stored */

/* Borrowed from the metadata or reader that gave it. The root is a struct of the columns. */
typedef struct creak_field creak_field;

CREAK_API const char *creak_field_name(const creak_field *field);
/* The dotted path in the file's own schema, as errors give it. */
CREAK_API const char *creak_field_path(const creak_field *field);
CREAK_API int32_t creak_field_type(const creak_field *field);
CREAK_API bool creak_field_is_nullable(const creak_field *field);
CREAK_API int32_t creak_field_child_count(const creak_field *field);
/* NULL past the last. */
CREAK_API const creak_field *creak_field_child(const creak_field *field, int32_t index);

/* The bytes of one value in a batch, or 0 where that varies or is less than a byte. */
CREAK_API int32_t creak_field_width(const creak_field *field);
/* A decimal's digits; otherwise 0. */
CREAK_API int32_t creak_field_precision(const creak_field *field);
/* The digits after the point: a decimal's scale, or 3, 6 or 9 for the unit of a time or timestamp; otherwise 0. */
CREAK_API int32_t creak_field_scale(const creak_field *field);
/* Whether a time or timestamp is adjusted to UTC. */
CREAK_API bool creak_field_is_utc(const creak_field *field);

/* What the file says: a physical type such as "INT64" (NULL for a group), and a logical type such as "DECIMAL(9,2)"
 * (NULL for none). A logical type that is unknown or does not fit the physical type has no effect, and is given as
 * "IGNORED(...)". A group marked LIST or MAP that lacks the shape of one is read as a struct, and keeps its
 * annotation. */
CREAK_API const char *creak_field_physical_type(const creak_field *field);
CREAK_API const char *creak_field_logical_type(const creak_field *field);

CREAK_END_DECLS

#endif
