/* The values of a chunk's pages: its dictionary, and the data page that is being decoded. */
#ifndef CREAK_READER_DECODE_PAGE_VALUES_H
#define CREAK_READER_DECODE_PAGE_VALUES_H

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

typedef struct value_source {
    const column_plan *plan;
    bool converts;
    size_t width; /* of a value as source_take_fixed gives it; 0 if it gives none */
    dictionary *dictionary;
    value_decoder decoder;
    bool indexed;     /* the page holds indices */
    unsigned caveats; /* see caveats.h */
    buffer *scratch;
    size_t memory_mark;
} value_source;

void source_start(value_source *source, const column_plan *plan);
void source_clear(value_source *source);

/* After a failure the source has no dictionary. */
bool source_load_dictionary(value_source *source, const page *this_page, region bytes, fault *problem);
void source_drop_dictionary(value_source *source);
/* `count` is the number of values that are not null. */
bool source_load_page(value_source *source, const page *this_page, region bytes, size_t count, fault *problem);

/* No string of the page is longer. */
static inline size_t source_longest(const value_source *source) {
    return !source->indexed ? source->decoder.longest : source->dictionary ? source->dictionary->longest : 0;
}

/* Values of `width` bytes: for a column of strings, the views of an indexed page. */
bool source_take_fixed(value_source *source, uint8_t *out, size_t count, fault *problem);
/* The same where the page holds them ready, and otherwise NULL. */
uint8_t *source_borrow_fixed(value_source *source, size_t count);
/* The strings of a page that is not indexed: at least one, and at most `count`. */
bool source_take_strings(value_source *source, size_t count, value_block *out, fault *problem);
bool source_take_indices(value_source *source, uint32_t *out, size_t count, fault *problem);
/* Decodes and checks values, and keeps none. The tap is shown them unless `tap_state` is NULL. */
bool source_discard(value_source *source, size_t count, void *tap_state, fault *problem);

#endif
