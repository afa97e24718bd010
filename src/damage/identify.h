/* Recognises what people store under a Parquet name by mistake. */
#ifndef CREAK_DAMAGE_IDENTIFY_H
#define CREAK_DAMAGE_IDENTIFY_H

#include <creak/base.h>

typedef struct content {
    const char *what;       /* with its article: "an HTML page" */
    const char *advice;     /* or NULL */
    creak_bytes error_code; /* of an object store's error body, inside the bytes that were looked at; or empty */
    size_t parquet_start;   /* where a Parquet file begins inside it; or 0 */
} content;

/* From the first bytes of a file. */
content identify_content(creak_bytes head);

/* In the `aws-chunked` encoding of an upload, each frame follows a line with its size in hex and perhaps a signature.
 */
enum { LONGEST_FRAME_LINE = 256 };
/* The length of that line with its CR LF, or 0 if `bytes` do not start with one. */
size_t parse_frame_line(creak_bytes bytes, int64_t *frame_size);
/* The length of the first such line, if a Parquet file follows it; otherwise 0. */
size_t framed_parquet_start(creak_bytes head);

#endif
