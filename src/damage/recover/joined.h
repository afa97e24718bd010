/* Detects a Parquet file that has something in front of it, above all another Parquet file. Its footer counts offsets
 * from its own start, so they may happen to fit the pages of the file in front, and rows would vanish unnoticed. */
#ifndef CREAK_DAMAGE_RECOVER_JOINED_H
#define CREAK_DAMAGE_RECOVER_JOINED_H

#include "file/metadata.h"

/* NULL for a file that stands alone. Reads nothing unless the footer leaves bytes before itself unexplained. */
creak_error *joined_probe(const input *in, const creak_metadata *footer, const options *limits);

#endif
