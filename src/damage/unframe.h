/* An upload to S3 may be sent in the `aws-chunked` encoding, and a store or proxy that does not know it keeps the
 * frames:
 *
 *     10000;chunk-signature=...CRLF  65536 bytes of the file  CRLF  ...  0;chunk-signature=...CRLF  trailers */
#ifndef CREAK_DAMAGE_UNFRAME_H
#define CREAK_DAMAGE_UNFRAME_H

#include "io/input.h"

/* The length of the first frame's line, if a Parquet file follows it; otherwise 0. */
size_t framed_parquet_start(creak_bytes head);

/* Gives a source of the same name that has the bytes inside the frames, as far as those go; or NULL if `in` does not
 * start with a frame around a Parquet file. Fails only with CREAK_IO. */
creak_error *origin_without_frames(const input *in, origin **out);

#endif
