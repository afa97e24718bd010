/* From values as a file stores them to values as Arrow lays them out, where the two differ. */
#ifndef CREAK_READER_DECODE_CONVERT_H
#define CREAK_READER_DECODE_CONVERT_H

#include "file/calendar.h"
#include "format/encoding/block.h"

typedef struct conversion {
    const leaf *column;
    const creak_field *as; /* the leaf's field, or the output field made from it */
    calendar calendar;
    bool drops_nanos; /* that the unit of `as` cannot hold, with a caveat in place of a failure */
} conversion;

/* Whether the stored values need convert_values: decimals, integers of 8 and 16 bits, timestamps of twelve bytes, and
 * days of another calendar. */
bool convert_is_needed(const conversion *how);

/* Writes `stored->count` values of `as->width` bytes, and adds to the set `*caveats`. */
bool convert_values(const conversion *how, const value_block *stored, uint8_t *out, unsigned *caveats, fault *problem);

#endif
