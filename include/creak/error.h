/* Errors: one code that says what to do, one reason that says what happened, and a location. */
#ifndef CREAK_ERROR_H
#define CREAK_ERROR_H

#include <creak/base.h>
#include <creak/reasons.h>

CREAK_BEGIN_DECLS

/* The six codes. The set is closed, and each number is also the tool's exit status. */
#define CREAK_CALLER_MISUSE 2       /* fix the program */
#define CREAK_IO 3                  /* a retry may work */
#define CREAK_STALE_METADATA 4      /* evict the cached footer and reopen; a kind of CREAK_IO */
#define CREAK_READ_INVALID 5        /* restore or rewrite the file */
#define CREAK_SCHEMA_INCOMPATIBLE 6 /* fix the data set or the projection; a kind of CREAK_READ_INVALID */
#define CREAK_UNSUPPORTED 7         /* the file may be valid: follow the message */

#define CREAK_UNKNOWN (-1)         /* a number that is not known, or does not apply */
#define CREAK_DICTIONARY_PAGE (-2) /* in place of a page number */

typedef struct creak_error creak_error;

/* For sources and other code outside the library. `file` may be NULL: the library adds the name to an error that a
 * callback returns. Never NULL: if memory runs out the result is `out-of-memory`; for an unknown reason,
 * `bad-argument`. */
CREAK_API CREAK_MUST_USE creak_error *creak_error_new(int32_t reason, const char *file, const char *text);
/* Each consumes `error`, and returns one that also has a hint or an errno value: see their getters below. */
CREAK_API CREAK_MUST_USE creak_error *creak_error_with_hint(creak_error *error, const char *option, const char *effect);
CREAK_API CREAK_MUST_USE creak_error *creak_error_with_errno(creak_error *error, int number);
/* Another reference to the same error, to be freed separately. Never fails. */
CREAK_API CREAK_MUST_USE creak_error *creak_error_copy(const creak_error *error);
CREAK_API void creak_error_free(creak_error *error);

/* 0 for NULL, so that the code can serve as an exit status. */
CREAK_API int32_t creak_error_code(const creak_error *error);
/* Whether the error has this code or a subtype of it (see "a kind of" above). */
CREAK_API bool creak_error_is(const creak_error *error, int32_t code);
/* Whether another attempt may succeed: the error is a kind of CREAK_IO, and not the caller's own `interrupted`. */
CREAK_API bool creak_error_retryable(const creak_error *error);
/* A CREAK_REASON_ constant. Later releases add more. */
CREAK_API int32_t creak_error_reason(const creak_error *error);
/* One line of UTF-8: "[file: row group 0, column 'a', page 3] text". Empty for NULL. */
CREAK_API const char *creak_error_message(const creak_error *error);
/* A hint is an option that helps, such as "union", and what it does, such as "reads the columns of all files". The
 * message is the statement, and then "; CREAK_UNION reads..." for each hint. A tool or a binding builds its message
 * from the same parts, and spells the options in its own way. False past the last hint. */
CREAK_API bool creak_error_hint(const creak_error *error, int32_t index, const char **option, const char **effect);
/* The value that a hint proposes for its option, such as a list of columns, or NULL. */
CREAK_API const char *creak_error_hint_value(const creak_error *error, int32_t index);
/* The message without its hints. */
CREAK_API const char *creak_error_statement(const creak_error *error);
/* The errno value of the system call that failed, or else 0. */
CREAK_API int creak_error_errno(const creak_error *error);
/* What to do about this error: its reason's advice, unless more is known of the cause. Static; NULL for NULL. */
CREAK_API const char *creak_error_advice(const creak_error *error);
/* The name of the writer's known bug that explains the error, as in docs/writers.md, or NULL. Such a file was written
 * this way, so restoring a backup will not help. The string is static. */
CREAK_API const char *creak_error_writer_bug(const creak_error *error);

/* The location. Parts that are not known are NULL or CREAK_UNKNOWN. Names are raw, not escaped as in the message. */
CREAK_API const char *creak_error_file(const creak_error *error);
CREAK_API int64_t creak_error_row_group(const creak_error *error);
CREAK_API const char *creak_error_column(const creak_error *error);
CREAK_API int64_t creak_error_page(const creak_error *error);
/* For an error in a single row: its number in the file, from 0. */
CREAK_API int64_t creak_error_row(const creak_error *error);
/* The byte offset in the file; for `filter-syntax`, in the filter's text. */
CREAK_API int64_t creak_error_offset(const creak_error *error);

/* Whether one flipped bit would explain a `crc-mismatch`, and which (bit 0 is the least significant). */
CREAK_API bool creak_error_flipped(const creak_error *error, int64_t *offset, int32_t *bit);
/* Whether a salvaging read lost rows to this error, and which. Rows are numbered from 0 in the file. */
CREAK_API bool creak_error_lost_rows(const creak_error *error, int64_t *first_row, int64_t *rows);
/* Whether the error compares two identities (`stale-identity`, `stale-trailer`, `file-changed`), and both of them. */
CREAK_API bool creak_error_identities(const creak_error *error, const char **expected, const char **found);

/* Stable names, such as "read-invalid" and "crc-mismatch". NULL for a number that has none. */
CREAK_API const char *creak_code_name(int32_t code);
CREAK_API const char *creak_reason_name(int32_t reason);
/* One sentence on what to do about the reason. NULL for an unknown one. */
CREAK_API const char *creak_reason_advice(int32_t reason);

CREAK_END_DECLS

#endif
