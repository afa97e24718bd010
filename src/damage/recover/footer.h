/* The Thrift bytes of a footer for the row groups that were found, and the metadata that is parsed from them. */
#ifndef CREAK_DAMAGE_RECOVER_FOOTER_H
#define CREAK_DAMAGE_RECOVER_FOOTER_H

#include "damage/recover/layout.h"
#include "format/thrift/write.h"

/* A zeroed one is empty. Running out of memory shows at the end. */
typedef struct footer_builder {
    list_writer groups;
    int64_t rows;
    size_t chunk_count;
    LIST(size_t) cut_chunks;                     /* by their number among all chunks */
    size_t next_offset_index, next_column_index; /* in the list of pages; only the first subfile uses them */
} footer_builder;

/* Adds one row group of a layout. Its chunks have what the specification requires, and no statistics. */
void footer_add_placed_group(footer_builder *footer, const page_list *taken, const file_layout *layout, size_t group);
/* Adds the row groups of a file that starts `shift` bytes into the source. Offset indexes count from its own start, so
 * the page indexes are left out. */
void footer_add_groups_of(footer_builder *footer, const creak_metadata *whole, int64_t shift);

/* `model` gives everything but the row groups, and `original` is the footer that it was parsed from, or NO_ORIGINAL. */
creak_error *footer_finish(footer_builder *footer, file_meta_data model, creak_bytes original, const input *in,
                           const options *limits, creak_metadata **out);
void footer_builder_clear(footer_builder *footer);

#endif
