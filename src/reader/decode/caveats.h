/* Caveats: values that decode, but are not, or may not be, what their writer meant. A read warns of each kind once for
 * each column of a file. */
#ifndef CREAK_READER_DECODE_CAVEATS_H
#define CREAK_READER_DECODE_CAVEATS_H

#include "reader/decode/plan.h"

/* Bits of a set. */
enum {
    CAVEAT_NANOS_DROPPED = 1 << 0,
    CAVEAT_DECIMAL_TOO_WIDE = 1 << 1,
    CAVEAT_JULIAN = 1 << 2,
};

/* CAVEAT_JULIAN or 0, for the values at the end of a piece's chain. The other caveats arise in convert_values. */
unsigned calendar_caveat(const column_plan *plan, const array *chain);

/* Takes one caveat out of `*caveats`, which must have some, and gives its warning. */
creak_error *caveat_take_warning(const chunk *checked, unsigned *caveats);

#endif
