/* Reading batches of columns, in Arrow's layout. */
#ifndef CREAK_BATCHES_H
#define CREAK_BATCHES_H

#include <creak/arrow.h>
#include <creak/field.h>

CREAK_BEGIN_DECLS

/* A cursor over the batches of a scan. A batch is never empty, and never spans row groups.
 *
 * Getters return no error. A wrong call returns zero or NULL, and the reader keeps the first such error:
 * `before-first`, `past-last`, `index-out-of-range`, `wrong-type`, `null-value` or `not-nested`. From then on every
 * getter gives zero and `next` gives false. Buffers are valid until the next call of `next`; an exported batch keeps
 * them longer. */
typedef struct creak_batches creak_batches;

/* These five work like the creak_rows functions of the same names. */
CREAK_API CREAK_MUST_USE creak_batches *creak_batches_open(const creak_scan *scan);
CREAK_API bool creak_batches_next(creak_batches *batches);
CREAK_API CREAK_MUST_USE creak_error *creak_batches_close(creak_batches *batches);
CREAK_API const creak_error *creak_batches_error(const creak_batches *batches);
CREAK_API CREAK_MUST_USE creak_report *creak_batches_report(const creak_batches *batches);

/* The root of the columns. NULL if the reader did not open. */
CREAK_API const creak_field *creak_batches_schema(const creak_batches *batches);
/* The index of a column. CREAK_UNKNOWN after `unknown-column` or `column-not-projected`. */
CREAK_API int32_t creak_batches_column(creak_batches *batches, const char *name);
/* The index of a nested column's child, numbered as by creak_field_child. Pass it as `column` to the functions below.
 * Like a column's index, it is available before the first batch and valid for the whole read. CREAK_UNKNOWN on
 * failure. */
CREAK_API int32_t creak_batches_child(creak_batches *batches, int32_t column, int32_t child);

CREAK_API int64_t creak_batches_rows(creak_batches *batches);
/* Where the batch comes from. The name lasts until the reader is closed. */
CREAK_API const char *creak_batches_file(creak_batches *batches);
CREAK_API int64_t creak_batches_row_group(creak_batches *batches);

/* The number of slots in a column: the batch's rows, or for a list's child the elements of all its lists. */
CREAK_API int64_t creak_batches_length(creak_batches *batches, int32_t column);
CREAK_API int64_t creak_batches_null_count(creak_batches *batches, int32_t column);
/* A bit for each slot, lowest first, that is set unless the slot is null. NULL without nulls, and for
 * CREAK_TYPE_NULL. Under a null struct, a field is null even if it is not nullable. */
CREAK_API const uint8_t *creak_batches_validity(creak_batches *batches, int32_t column);
/* The values of a flat column whose type is exactly `type`, a CREAK_TYPE_ constant: creak_field_width bytes each, with
 * zeros for nulls. Booleans are bits. For strings and binaries, under CREAK_STRINGS_OFFSETS only, they are the bytes
 * that the offsets point into. */
CREAK_API const void *creak_batches_values(creak_batches *batches, int32_t column, int32_t type);
/* Length + 1 offsets: where each list or map starts in its child, or each string in its values. */
CREAK_API const int32_t *creak_batches_offsets(creak_batches *batches, int32_t column);
/* One slot of a STRING, BINARY or FIXED_BINARY column, in whatever layout. */
CREAK_API creak_bytes creak_batches_bytes(creak_batches *batches, int32_t column, int64_t slot);

/* The batch as an Arrow struct array, without a copy. Either result may be NULL, and the schema alone needs no batch.
 * They may outlive the reader, and be released on any thread. On failure both are marked as released, and the reader
 * keeps the error. */
CREAK_API bool creak_batches_export(creak_batches *batches, struct ArrowSchema *schema_out,
                                    struct ArrowArray *array_out);

CREAK_END_DECLS

#endif
