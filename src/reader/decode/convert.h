/* From values as a file stores them to values as Arrow lays them out, where the two differ. */
#ifndef CREAK_READER_DECODE_CONVERT_H
#define CREAK_READER_DECODE_CONVERT_H

#include "file/calendar.h"
#include "file/chunk.h"
#include "format/encoding/block.h"

/* Caveats: what convert_values has to say of values that are delivered all the same. A read warns of each kind once for
 * each column of a file. They are bits of a set. */
enum {
    CAVEAT_NANOS_DROPPED = 1 << 0,
    CAVEAT_DECIMAL_TOO_WIDE = 1 << 1,
    CAVEAT_NO_TIMESTAMP = 1 << 2, /* an INT96 has nanoseconds and lies before the year 1 */
};

/* Takes one caveat out of `*caveats`, which must have some, and gives its warning. */
creak_error *caveat_take_warning(const chunk *checked, unsigned *caveats);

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
