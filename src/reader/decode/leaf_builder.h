/* Builds the values of a leaf's array, in whichever layout. Values are decoded densely at the end of their slots, and
 * then spread over them in place. */
#ifndef CREAK_READER_DECODE_LEAF_BUILDER_H
#define CREAK_READER_DECODE_LEAF_BUILDER_H

#include "reader/arrays/strings.h"
#include "reader/decode/page_values.h"

typedef struct leaf_builder {
    page_values *loaded;
    array_layout layout; /* of the piece that is being built */
    bool defers_lookup;  /* it holds indices in place of the layout that is delivered */
    size_t width;        /* of a slot of `values`: a BOOLEAN takes a byte until the end */
    size_t length;
    growth values;
    region adopted;       /* holds a reference: all the values so far, still in their page */
    string_store strings; /* of LAYOUT_OFFSETS; of LAYOUT_DICTIONARY, the piece's own entries once it needs some */
    LIST(region) viewed;  /* each holds a reference */
    size_t viewed_bytes;
    bool has_own_entries;
    array chunk_entries; /* the chunk's dictionary as an array, once a piece has needed it */
} leaf_builder;

/* The next slots. Where there are fewer values, their places are the bits of `validity` from the builder's length on.
 */
typedef struct slot_run {
    size_t slots, values;
    const uint8_t *validity;
} slot_run;

void leaf_builder_start(leaf_builder *builder, page_values *loaded);
void leaf_builder_clear(leaf_builder *builder);
/* The next piece is to have that many slots, which is at most a batch, so its buffers need be no larger. */
void leaf_builder_expect(leaf_builder *builder, size_t slots);

/* Whether the piece must end because the current page does not fit its layout. */
static inline bool leaf_builder_needs_new_piece(const leaf_builder *builder) {
    return builder->defers_lookup && !builder->loaded->indexed;
}

bool leaf_builder_append(leaf_builder *builder, slot_run run, fault *problem);

/* The bytes that the piece holds so far, and the most that one more slot from the current page can add. */
size_t leaf_builder_size(const leaf_builder *builder);
size_t leaf_builder_slot_size(const leaf_builder *builder);

/* Moves the first `length` slots into `out`, all but their validity, and starts afresh. Slots of an append that failed
 * are not among them. */
bool leaf_builder_finish(leaf_builder *builder, size_t length, array *out, fault *problem);

#endif
