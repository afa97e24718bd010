/* Reading row by row, with typed getters. */
#ifndef CREAK_ROWS_H
#define CREAK_ROWS_H

#include <creak/field.h>
#include <creak/report.h>
#include <creak/scan.h>
#include <creak/variant.h>

CREAK_BEGIN_DECLS

/* A cursor over the rows of a scan, or over the contents of a struct, list or map. A reader and the cursors entered
 * from it must be used by one thread at a time, and share one error.
 *
 * Getters return no error. A wrong call returns zero or an empty value, and the reader keeps the first such error:
 * `before-first`, `past-last`, `index-out-of-range`, `wrong-type`, `null-value`, `not-nested` or `stale-handle`. From
 * then on every getter gives zero and `next` gives false. Bytes, texts and Variants are valid until the reader moves to
 * its next row. */
typedef struct creak_rows creak_rows;

/* Opens the scan's first file. Never NULL: on failure, the cursor has no rows and keeps the error. */
CREAK_API CREAK_MUST_USE creak_rows *creak_rows_open(const creak_scan *scan);
/* Moves to the next row or element. False at the end and after a failure, which creak_rows_close tells apart. */
CREAK_API bool creak_rows_next(creak_rows *rows);
/* Frees the reader with its cursors, and gives the first error of any step; under salvage that may be a loss. For an
 * entered cursor it frees nothing, and is `bad-argument`. */
CREAK_API CREAK_MUST_USE creak_error *creak_rows_close(creak_rows *rows);
/* What stopped the read, or NULL. A loss under salvage does not stop it. */
CREAK_API const creak_error *creak_rows_error(const creak_rows *rows);
/* A report of the read so far, with its error. It works even if the reader did not open. */
CREAK_API CREAK_MUST_USE creak_report *creak_rows_report(const creak_rows *rows);

/* The field whose children are the cursor's columns. NULL if the reader did not open. */
CREAK_API const creak_field *creak_rows_schema(const creak_rows *rows);
/* The index of a column, which is valid for the whole read. CREAK_UNKNOWN after `unknown-column` or
 * `column-not-projected`. */
CREAK_API int32_t creak_rows_column(creak_rows *rows, const char *name);

CREAK_API bool creak_rows_is_null(creak_rows *rows, int32_t column);
CREAK_API bool creak_rows_bool(creak_rows *rows, int32_t column);
/* Any integer type but UINT64. */
CREAK_API int64_t creak_rows_i64(creak_rows *rows, int32_t column);
/* Any unsigned type. */
CREAK_API uint64_t creak_rows_u64(creak_rows *rows, int32_t column);
/* FLOAT16, FLOAT or DOUBLE. */
CREAK_API double creak_rows_f64(creak_rows *rows, int32_t column);
/* STRING, which is UTF-8. */
CREAK_API creak_bytes creak_rows_string(creak_rows *rows, int32_t column);
/* STRING, BINARY or FIXED_BINARY. */
CREAK_API creak_bytes creak_rows_bytes(creak_rows *rows, int32_t column);
/* 16 bytes, in the order in which they are written. */
CREAK_API creak_bytes creak_rows_uuid(creak_rows *rows, int32_t column);
/* The unscaled value, in little-endian two's complement of creak_field_width bytes. */
CREAK_API creak_bytes creak_rows_decimal(creak_rows *rows, int32_t column);
/* The unscaled value of a decimal whose precision is at most 18. A stored value that exceeds its precision and does not
 * fit is `value-out-of-range`. */
CREAK_API int64_t creak_rows_decimal_i64(creak_rows *rows, int32_t column);
/* Days since 1970. */
CREAK_API int32_t creak_rows_date(creak_rows *rows, int32_t column);
/* Whole seconds, rounded down, since midnight or since 1970, whatever the column's unit. `nanos` may be NULL. */
CREAK_API int64_t creak_rows_time(creak_rows *rows, int32_t column, int32_t *nanos);
CREAK_API int64_t creak_rows_timestamp(creak_rows *rows, int32_t column, int32_t *nanos);
/* Any of the results may be NULL. */
CREAK_API void creak_rows_interval(creak_rows *rows, int32_t column, uint32_t *months, uint32_t *days,
                                   uint32_t *millis);
/* Rebuilt from its shredded parts. It is valid: `next` has checked every Variant of the row. */
CREAK_API creak_variant creak_rows_variant(creak_rows *rows, int32_t column);

/* A cursor inside a nested value. It belongs to the reader, and is not closed. It is stale once `rows` moves, and
 * entering the column again rewinds the same cursor.
 * - For a struct, its fields can be read at once, without `next`. So can the stored fields of a Variant.
 * - For a list, call `next` for each element, which is column 0.
 * - For a map, call `next` for each entry: the key is column 0, and the value column 1. */
CREAK_API creak_rows *creak_rows_enter(creak_rows *rows, int32_t column);
/* The elements of a list, or the entries of a map. */
CREAK_API int64_t creak_rows_length(creak_rows *rows, int32_t column);

/* In place of a column, for the two functions below: all of the cursor's columns, as a JSON object. */
#define CREAK_WHOLE_ROW (-2)

/* Any value as text, without loss; docs/tool.md shows each type. The bytes are followed by a NUL, and `data` is never
 * NULL. Both fail with `limit-exceeded` past CREAK_MAX_MEMORY_BYTES. In the text, a null is empty, a string is itself
 * with no escapes, and a nested value or a Variant is its JSON. */
CREAK_API creak_bytes creak_rows_text(creak_rows *rows, int32_t column);
/* One line, with every control character escaped. */
CREAK_API creak_bytes creak_rows_json(creak_rows *rows, int32_t column);

/* Flags for creak_rows_print. Without the first, each row is a line of JSON, as creak_rows_json gives it. */
#define CREAK_PRINT_CSV 1             /* RFC 4180, with a header and CRLF */
#define CREAK_PRINT_NO_HEADER 2       /* CSV */
#define CREAK_PRINT_ESCAPE_FORMULAS 4 /* CSV: puts ' before text that a spreadsheet would run, which is the default */
#define CREAK_PRINT_FOR_TERMINAL 8    /* CSV: escapes control characters, as creak_escape does */
#define CREAK_PRINT_FIXED_TIMES 16    /* times and timestamps have every digit of their unit, and so one width */
#define CREAK_PRINT_NO_ESCAPE_FORMULAS 32 /* CSV: exact text, for a loader */

/* Takes whole lines, in order, on the calling thread. Returns false to stop. */
typedef bool creak_text_sink(void *self, creak_bytes lines);

/* Prints all rows of a reader that has not moved yet, formatting them on the context's threads. A failure is kept, as
 * by the getters, and the rows before it are printed. `delimiter` and `null_text` (NULL for none) are those of CSV.
 * Returns how many fields of the CSV a spreadsheet would take for formulas. */
CREAK_API int64_t creak_rows_print(creak_rows *rows, uint32_t style, char delimiter, const char *null_text,
                                   creak_text_sink *sink, void *self);

CREAK_END_DECLS

#endif
