/* Says what a file is, when it has no footer to be read. Each call makes a few bounded reads, and gives an I/O error
 * if one of them fails. */
#ifndef CREAK_FILE_DIAGNOSE_H
#define CREAK_FILE_DIAGNOSE_H

#include "io/input.h"

/* For a file that is too short to be Parquet, or ends in neither PAR1 nor PARE. Never NULL. */
creak_error *diagnose_no_magic(const input *in);

/* For a file that ends in PAR1. Consumes `plain`, a `footer-invalid`, and returns it with the file's size and any
 * zeros that explain it, or an error that names a better cause. Any other error is returned as it is. */
creak_error *diagnose_bad_footer(const input *in, creak_error *plain);

enum { FOOTER_START_SIZE = 4 };

/* What a FileMetaData starts with: a version from 0 to 2, and then a list of structs, which is the schema. */
static inline bool is_footer_start(const uint8_t bytes[FOOTER_START_SIZE]) {
    return bytes[0] == 0x15 && bytes[1] <= 4 && bytes[2] == 0x19 && (bytes[3] & 0x0f) == 0x0c;
}

#endif
