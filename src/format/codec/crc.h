/* Page checksums, and what a mismatch says about its cause. */
#ifndef CREAK_FORMAT_CODEC_CRC_H
#define CREAK_FORMAT_CODEC_CRC_H

#include "errors/error.h"

/* NULL if gzip's CRC-32 of `payload`, which lies at `payload_offset` in the file, is `expected`. Otherwise a
 * `crc-mismatch` at `where`, with the one flipped bit that would explain it, or a long run of zeros in the page. */
creak_error *crc_check(creak_bytes payload, uint32_t expected, int64_t payload_offset, place where);

#endif
