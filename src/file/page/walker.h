/* Walks the pages of a chunk: the scanner, and the checks of each header against the chunk's entry in the footer. */
#ifndef CREAK_FILE_PAGE_WALKER_H
#define CREAK_FILE_PAGE_WALKER_H

#include "file/chunk.h"
#include "file/page/scanner.h"

typedef struct walker {
    const chunk *chunk;
    buffer_pool *pool;
    scanner scan;       /* over the chunk; its offset is that of the next header */
    int64_t data_pages; /* before that offset */
    int64_t entries;    /* likewise, or CREAK_UNKNOWN, and then they are not compared with the chunk's count */
    int32_t dictionary_header_size;
    budget memory; /* the file's limit; the scanner's budget unless the caller gives it another */
} walker;

/* The chunk has passed chunk_check. `pool` may be NULL. */
void walker_start(walker *walk, const chunk *this_chunk, buffer_pool *pool);
void walker_clear(walker *walk);
/* A second walker at the same place, which shares the bytes that the first is about to read. On failure there is
 * nothing to clear. */
creak_error *walker_fork(walker *from, walker *out);

/* Parses the next header and moves past its page, or sets `*done`. After an error it has not moved. */
creak_error *walker_next(walker *walk, page *out, bool *done);

/* Goes on from a data page that was found by other means. `entries` may be CREAK_UNKNOWN. */
void walker_seek(walker *walk, int64_t offset, int64_t number, int64_t entries);

/* The stored bytes of the latest page, borrowed until the next. If they have to be read, the byte at `aligned_at` lands
 * on a 64-byte boundary. */
creak_error *walker_payload(walker *walk, const page *this_page, size_t aligned_at, region *out);

/* Names the page, and the offset of its header. */
place page_place(const chunk *in, const page *this_page);

/* The rows of a data page as its header gives them, or CREAK_UNKNOWN. Under a list, writers get them wrong. */
int64_t page_declared_rows(const chunk *in, const page *this_page);

#endif
