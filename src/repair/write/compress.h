/* Compression, for the few pages that a repair encodes again. */
#ifndef CREAK_REPAIR_WRITE_COMPRESS_H
#define CREAK_REPAIR_WRITE_COMPRESS_H

#include "base/text.h"

/* Appends `plain`, which has less than 2 GiB, under a codec that this build can read. Fails only without memory, which
 * shows in `out->failed`. */
void compress_append(text *out, int32_t codec, creak_bytes plain);

#endif
