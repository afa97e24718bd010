/* A tap is a set of callbacks through which an audit sees the pages and stored values of each chunk. A salvaging read
 * calls them while it checks a page, before it delivers the page's rows. They change nothing in that read. */
#ifndef CREAK_READER_DECODE_TAP_H
#define CREAK_READER_DECODE_TAP_H

#include "file/page/walker.h"
#include "format/encoding/block.h"

/* What the levels of a data page came to. */
typedef struct page_counts {
    int64_t first_row;      /* the rows of the row group that began before it; CREAK_UNKNOWN once a fault hid that */
    int64_t rows;           /* that begin in it */
    bool starts_inside_row; /* its first repetition level is not 0 */
    int64_t values;         /* entries at the greatest definition level */
    int64_t slots;          /* entries that are a slot of the leaf: values and null elements, not empty or null lists */
    unsigned oddities;      /* see format/encoding/values.h */
} page_counts;

/* Calls for one chunk come in file order and never at once, though from any thread. Chunks run side by side. What a
 * call is given is borrowed for that call, except the chunk, which lasts until `end`, and the dictionary's block,
 * which does too. */
typedef struct chunk_tap {
    void *self;
    /* For a chunk that has passed chunk_check. Returns the state for the other calls, or NULL without memory. */
    void *(*begin)(void *self, const chunk *this_chunk);
    void (*dictionary)(void *state, const page *this_page, const value_block *entries);
    /* The next values of the data page that is being decoded, or their indices in the dictionary. */
    void (*values)(void *state, const value_block *values);
    void (*indices)(void *state, const uint32_t *indices, size_t count);
    /* After the last value of a data page. `counts` is NULL for a page that has a fault or is in doubt, which the
     * read reports: its values, if any were shown, mean nothing. A page that the header check has given up is not
     * shown. */
    void (*page)(void *state, const page *this_page, const page_counts *counts);
    /* `whole` if every page was decoded and the counts added up. `pages_end` is where the walk stopped. */
    void (*end)(void *state, bool whole, int64_t pages_end);
} chunk_tap;

#endif
