/* Announces the page indexes and Bloom filters that pruning will read, for many row groups at once, so that a source
 * which fetches in the background brings them all in a round trip or two. */
#ifndef CREAK_READER_INDEX_PREFETCH_H
#define CREAK_READER_INDEX_PREFETCH_H

#include "reader/binding.h"

/* A zeroed one has announced nothing. */
typedef struct index_prefetch {
    byte_ranges announced;
    int64_t first, end;     /* the row groups that they are for, counted among those that the scan chooses */
    bool lacks_bloom_sizes; /* so which blocks of them are needed is known only from their headers */
} index_prefetch;

typedef struct index_prefetch_job {
    const creak_scan *scan;
    const bound_filter *filter;
    const creak_file *file;
    const file_binding *binding;
} index_prefetch_job;

/* Makes it cover that row group, and up to `most` in all. It is only a hint, so running out of memory is not an
 * error. */
void index_prefetch_cover(index_prefetch *known, index_prefetch_job job, int64_t choice, int64_t most);
/* Whether pruning can go on without waiting. With `may_wait` the answer is yes, once all is announced. */
bool index_prefetch_is_ready(index_prefetch *known, index_prefetch_job job, bool may_wait);

#endif
