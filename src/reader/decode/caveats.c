#include "reader/decode/caveats.h"

creak_error *caveat_take_warning(const chunk *checked, unsigned *caveats) {
    unsigned caveat = *caveats & -*caveats;
    *caveats ^= caveat;
    const creak_field *field = checked->leaf->field;
    place where = chunk_place(checked);
    if (caveat == CAVEAT_NANOS_DROPPED)
        return ERROR_AT(where, NANOSECONDS_DROPPED, "Timestamps were truncated to microseconds, as was asked for");
    if (caveat == CAVEAT_NO_TIMESTAMP)
        return ERROR_AT(where, TIMESTAMP_OVERFLOW,
                        "An INT96 has nanoseconds and lies before the year 1, so it is probably no timestamp");
    return ERROR_AT(where, PRECISION_EXCEEDED,
                    "A decimal has more digits than the column's precision of %" PRId32 ", and is given as stored",
                    field->precision);
}
