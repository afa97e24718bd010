/* What a baseline knows of one file, and its text, which docs/verify.md specifies. */
#ifndef CREAK_FILE_BASELINE_FINGERPRINT_H
#define CREAK_FILE_BASELINE_FINGERPRINT_H

#include "base/list.h"
#include "base/text.h"
#include "errors/error.h"

typedef struct hashed_chunk {
    int64_t row_group, column;
    int64_t start, size;
    uint64_t hash;
} hashed_chunk;

/* The chunks, the footer and the rest cover each byte of the file once. A zeroed one is empty. */
typedef struct fingerprint {
    int64_t rows; /* may be CREAK_UNKNOWN */
    int64_t size;
    const char *modified; /* the modification time of a file on disk, or else the source's identity */
    int64_t footer_size;  /* with the eight bytes after it; 0 if the footer could not be read */
    uint64_t footer_hash, rest_hash;
    uint64_t schema_hash; /* of that part of the footer, to tell whether a change there touches the rows */
    LIST(const char *) columns;
    LIST(hashed_chunk) chunks; /* by row group, and then by column */
    char *strings;             /* that `modified` and `columns` point into, if it was parsed */
} fingerprint;

void fingerprint_clear(fingerprint *print);

/* `entry` is a line of a baseline without the file's name, and `baseline_name` is for the error. `out` is zeroed, and
 * is to be cleared in any case. */
creak_error *fingerprint_parse(const char *entry, const char *baseline_name, fingerprint *out);
/* NULL without memory. */
char *fingerprint_format(const fingerprint *print);

/* NULL if there is none. */
const hashed_chunk *fingerprint_chunk(const fingerprint *print, int64_t row_group, int64_t column);

/* A field is printable ASCII without spaces: other bytes, and '%', are written as %XX. The second works in place, and
 * is false if the field is not one. */
void field_encode(text *out, const char *string);
bool field_decode(char *field);

#endif
