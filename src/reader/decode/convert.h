/* From values as a file stores them to values as Arrow lays them out, where the two differ. */
#ifndef CREAK_READER_DECODE_CONVERT_H
#define CREAK_READER_DECODE_CONVERT_H

#include "format/encoding/block.h"
#include "format/schema/schema.h"

#define JULIAN_DAY_OF_1970 2440588

/* Whether the stored values of `column` need convert_values: decimals, INT96, and integers of 8 and 16 bits. */
bool convert_is_needed(const leaf *column);

/* Writes `stored->count` values of `as->width` bytes. `as` is the leaf's field, or the output field made from it. Adds
 * to the set `*caveats`. */
bool convert_values(const leaf *column, const creak_field *as, const value_block *stored, uint8_t *out,
                    unsigned *caveats, fault *problem);

#endif
