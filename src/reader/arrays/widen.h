/* Values of one type as values of a wider one: see field_widen. */
#ifndef CREAK_READER_ARRAYS_WIDEN_H
#define CREAK_READER_ARRAYS_WIDEN_H

#include "format/schema/schema.h"
#include "reader/arrays/array.h"

/* Converts `count` values in Arrow's layout, and returns how many came before the first that does not fit. That can be
 * a timestamp that is too far off for the finer unit, an integer that no double equals, or a decimal with more digits
 * than its precision. */
size_t widen_values(const creak_field *from, const creak_field *to, const uint8_t *values, size_t count, uint8_t *out);

#endif
