/* Values of one type as values of a wider one: see field_widen. */
#ifndef CREAK_COLUMN_WIDEN_H
#define CREAK_COLUMN_WIDEN_H

#include "column/array.h"
#include "schema/schema.h"

/* Converts `count` values in Arrow's layout, and returns how many came before the first that does not fit. That can be
 * a timestamp that is too far off for the finer unit, or a decimal with more digits than its precision. */
size_t widen_values(const creak_field *from, const creak_field *to, const uint8_t *values, size_t count, uint8_t *out);

#endif
