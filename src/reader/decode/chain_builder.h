/* Builds a leaf's chain: an array for each field from the top-level column down to the leaf, each the only child of
 * the one before. */
#ifndef CREAK_READER_DECODE_CHAIN_BUILDER_H
#define CREAK_READER_DECODE_CHAIN_BUILDER_H

#include "reader/decode/leaf_builder.h"
#include "reader/decode/page_levels.h"

typedef struct link_builder {
    const creak_field *field;
    size_t length;
    bool is_list;
    bool has_validity; /* until then, every slot is valid */
    growth validity, offsets;
} link_builder;

typedef struct chain_builder {
    const group_plan *group;
    link_builder *links;
    int32_t link_count;
    leaf_builder leaf;
    size_t entries; /* of levels, in the piece so far */
    size_t memory_mark;
} chain_builder;

bool chain_builder_start(chain_builder *builder, page_values *loaded, fault *problem);
void chain_builder_clear(chain_builder *builder);

/* The bytes that the piece holds so far, roughly. */
size_t chain_builder_size(const chain_builder *builder);
/* Whether the piece should end with the current row, to bound memory or before offsets overflow. */
bool chain_builder_is_full(const chain_builder *builder);
/* How many entries to append at most before asking again; at least 1. */
size_t chain_builder_room(const chain_builder *builder);

bool chain_builder_append(chain_builder *builder, const level_run *run, fault *problem);

/* Moves the first `rows` rows into `out`, which is empty, and starts afresh. They were whole before any append that
 * failed. */
bool chain_builder_finish(chain_builder *builder, size_t rows, array *out, fault *problem);

#endif
