/* What else shows where chunks begin and end, at the price of reading pages again. Each function marks the pages of
 * `taken`, which is the sampler's list, and fails only with CREAK_IO. */
#ifndef CREAK_DAMAGE_RECOVER_LANDMARKS_H
#define CREAK_DAMAGE_RECOVER_LANDMARKS_H

#include "damage/recover/sample.h"

/* A column index does not say where its pages are, but how many there are, and their bounds. */
creak_error *mark_chunks_by_column_indexes(page_sampler *sampler, page_list *taken);

/* A run of pages whose values a Bloom filter has, and which are about as many as went into it, is one chunk. */
creak_error *mark_chunks_by_bloom_filters(page_sampler *sampler, page_list *taken);

/* A page whose values are plainly integers no longer fits a column of floats, and the other way round. */
creak_error *narrow_fits_by_values(page_sampler *sampler, page_list *taken);

#endif
