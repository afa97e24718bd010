/* Caveats: what convert_values has to say of values that are delivered all the same. A read warns of each kind once for
 * each column of a file. */
#ifndef CREAK_READER_DECODE_CAVEATS_H
#define CREAK_READER_DECODE_CAVEATS_H

#include "reader/decode/plan.h"

/* Bits of a set. */
enum {
    CAVEAT_NANOS_DROPPED = 1 << 0,
    CAVEAT_DECIMAL_TOO_WIDE = 1 << 1,
    CAVEAT_NO_TIMESTAMP = 1 << 2, /* an INT96 has nanoseconds and lies before the year 1 */
};

/* Takes one caveat out of `*caveats`, which must have some, and gives its warning. */
creak_error *caveat_take_warning(const chunk *checked, unsigned *caveats);

#endif
