/* Dates and timestamps, from what a file stores to what its writer meant. */
#ifndef CREAK_READER_DECODE_INSTANTS_H
#define CREAK_READER_DECODE_INSTANTS_H

#include "reader/decode/convert.h"

/* convert_values for these two types. */
bool convert_instants(const conversion *how, const value_block *stored, uint8_t *out, unsigned *caveats,
                      fault *problem);

/* For a bound of such a column: whether its calendar leaves it as it is, and so all that lies between two such. */
bool instant_is_plain(const leaf *column, calendar used, creak_bytes stored);
/* A bound of a column of twelve bytes, in units of 10^-`scale` seconds. False if the values that it bounds may be
 * delivered in another order. */
bool wide_timestamp_bound(const leaf *column, int32_t scale, creak_bytes stored, int64_t *out);

#endif
