/* Arrays of values that no chunk stores. All are false without memory, and then leave `out` empty. */
#ifndef CREAK_READER_DECODE_CONSTANT_H
#define CREAK_READER_DECODE_CONSTANT_H

#include "reader/decode/plan.h"

/* `field` is of any type, as it is delivered. */
bool array_of_nulls(const creak_field *field, const options *with, int64_t length, buffer_pool *pool, array *out);
/* `value` is a string, a byte for a boolean, or has the field's width. All its copies together are under 2 GiB. */
bool array_of_value(const creak_field *field, const options *with, creak_bytes value, int64_t length, buffer_pool *pool,
                    array *out);
/* 64-bit integers that count up from `first`. */
bool array_of_sequence(int64_t first, int64_t length, buffer_pool *pool, array *out);

/* Gives `part` a new buffer of that size, which is not zeroed. */
bool region_allocate(region *part, buffer_pool *pool, size_t size);

#endif
