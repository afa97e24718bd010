/* The values of a chunk's pages: its dictionary, and the data page that is being decoded. */
#ifndef CREAK_READER_DECODE_PAGE_VALUES_H
#define CREAK_READER_DECODE_PAGE_VALUES_H

#include "format/statistics/summary.h"
#include "reader/decode/convert.h"
#include "reader/decode/plan.h"

/* Indices and converted values pass through scratch memory in blocks that stay in the first-level cache. */
enum { VALUE_BLOCK = 2048 };

typedef struct dictionary {
    value_decoder decoder; /* holds the starts of strings */
    value_block stored;
    region page;   /* holds a reference */
    region output; /* holds a reference: the entries as they are delivered, if those have a fixed width */
    size_t longest;
    size_t memory_mark;
} dictionary;

typedef struct page_values {
    const column_plan *plan;
    conversion conversion;
    bool converts;
    size_t width; /* of a value as page_values_take_fixed gives it; 0 if it gives none */
    dictionary *dictionary;
    value_decoder decoder;
    bool indexed;     /* the page holds indices */
    unsigned caveats; /* see convert.h */
    buffer *scratch;
    size_t memory_mark;
} page_values;

void page_values_start(page_values *loaded, const column_plan *plan);
void page_values_clear(page_values *loaded);

/* After a failure there is no dictionary. */
bool page_values_load_dictionary(page_values *loaded, const page *this_page, region bytes, fault *problem);
void page_values_drop_dictionary(page_values *loaded);
/* `count` is the number of values that are not null. */
bool page_values_load_page(page_values *loaded, const page *this_page, region bytes, size_t count, fault *problem);

/* No string of the page is longer. */
static inline size_t page_values_longest(const page_values *loaded) {
    return !loaded->indexed ? loaded->decoder.longest : loaded->dictionary ? loaded->dictionary->longest : 0;
}

/* Values of `width` bytes: for a column of strings, the views of an indexed page. */
bool page_values_take_fixed(page_values *loaded, uint8_t *out, size_t count, fault *problem);
/* The same where the page holds them ready, and otherwise NULL. */
uint8_t *page_values_borrow_fixed(page_values *loaded, size_t count);
/* The strings of a page that is not indexed: at least one, and at most `count`. */
bool page_values_take_strings(page_values *loaded, size_t count, value_block *out, fault *problem);
bool page_values_take_indices(page_values *loaded, uint32_t *out, size_t count, fault *problem);

/* Takes values as they are stored, in runs that are not empty and are borrowed for the call. */
typedef struct value_sink {
    void (*take)(void *self, const value_run *run);
    void *self;
} value_sink;

/* Decodes and checks values, and keeps none. `sink` may be NULL. */
bool page_values_discard(page_values *loaded, size_t count, const value_sink *sink, fault *problem);

#endif
