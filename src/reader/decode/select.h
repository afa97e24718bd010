/* New arrays from old ones. On failure, which is a lack of memory, `out` is left empty. */
#ifndef CREAK_READER_DECODE_SELECT_H
#define CREAK_READER_DECODE_SELECT_H

#include "reader/decode/plan.h"

/* Copies the slots in `ranges`. A dictionary goes on sharing its entries, and views their strings, unless they would
 * keep much more memory alive than they use. */
bool array_select(const array *from, const row_ranges *ranges, buffer_pool *pool, array *out);

/* `from` itself if the range is all of it, and otherwise a copy of those slots in `room`; NULL without memory. */
const array *array_cut(const array *from, row_range range, buffer_pool *pool, array *room);

/* Roughly the most that `kept` of some `rows` hold on to, where all of them took `size` bytes. */
size_t selected_size(size_t size, int64_t rows, int64_t kept);

/* array_select for the chain of a piece, whose leaf gets the layout in which it is delivered: see `may_defer_lookup`.
 */
bool chain_select(const array *from, const row_ranges *ranges, const column_plan *plan, array *out);

#endif
