/* Files that are too large to keep as fixtures. Each has the required INT64 columns a, b and c, stored plain, and every
 * value is its row's number. The footer has no statistics; each chunk has a page index, and those of `a` have a Bloom
 * filter that denies every value but in the row group `lucky`; or none, if that is negative. */
#ifndef CREAK_TEST_REMOTE_COUNTING_H
#define CREAK_TEST_REMOTE_COUNTING_H

#include "remote/support/server.h"

typedef struct counting_shape {
    int groups, pages, page_rows; /* pages in a chunk; with `pages_vary`, every other one is half as long */
    bool pages_vary;
    int bloom_size, lucky; /* no filters with a size of 0 */
    bool hides_bloom_size;
    int missing_page; /* unless 0, that page of the first chunk of `b` is left out */
} counting_shape;

/* The caller frees its bytes. */
served_object counting_file(counting_shape shape);
int64_t counting_group_rows(counting_shape shape);

#endif
