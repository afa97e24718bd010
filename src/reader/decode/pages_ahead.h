/* Lets idle threads read, check and decompress the next pages of a large chunk, which one thread decodes.
 *
 *     chunk   | page 3  | page 4 | page 5  | page 6  | page 7 | ...
 *               decoding  loaded   loading   loading   ^ next
 *
 * Only a page that loaded without a fault is handed over. Any other is loaded again by the decoding thread, so what a
 * read finds does not depend on who was idle. */
#ifndef CREAK_READER_DECODE_PAGES_AHEAD_H
#define CREAK_READER_DECODE_PAGES_AHEAD_H

#include "file/page/body.h"

#include <pthread.h>

typedef struct pages_ahead pages_ahead;

/* The threads that may help. All that it points to outlives the pages. */
typedef struct page_helpers {
    pthread_mutex_t *lock;
    pthread_cond_t *idle[2]; /* what they wait on */
    int32_t threads;
    size_t most_bytes; /* no page is begun while this many are held */
} page_helpers;

/* NULL without memory, or if the chunk is not worth it. */
pages_ahead *pages_ahead_new(const chunk *in, const options *with, buffer_pool *pool, page_helpers helpers);
/* No page is loading. Accepts NULL. */
void pages_ahead_free(pages_ahead *ahead);

/* Called with the lock held, which it lets go meanwhile. False if there was no page to load. */
bool pages_ahead_help(pages_ahead *ahead, codec_workspace *workspace);

/* body_load, for the decoding thread. `ahead` may be NULL. */
creak_error *pages_ahead_load(pages_ahead *ahead, body_loader *loader, walker *walk, const page *this_page,
                              page_body *out);

#endif
