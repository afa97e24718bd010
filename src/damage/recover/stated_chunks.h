/* What a file without a sound footer still states of its chunks: in copies of their metadata, in what is left of the
 * footer, and in offset indexes. Each marks the listed pages where it matches them exactly. */
#ifndef CREAK_DAMAGE_RECOVER_STATED_CHUNKS_H
#define CREAK_DAMAGE_RECOVER_STATED_CHUNKS_H

#include "damage/recover/page_list.h"
#include "file/page/scanner.h"

/* Set `taken`, and zero the rest. */
typedef struct chunk_namer {
    page_list *taken;
    int32_t next_leaf;
    size_t leaf_searches;
} chunk_namer;

/* These two are for items as a pass meets them. The second takes an index or a Bloom filter, and is false without
 * memory. */
void take_chunk_copy(chunk_namer *names, const scanned_item *copy);
bool take_side_part(page_list *taken, const scanned_item *item);

/* After the pass. */
void mark_stated_chunks(page_list *taken);

/* Where offset indexes end elsewhere than the pages, and no gap shows why, gives up the pages that may have moved. */
void doubt_moved_pages(page_list *taken);

/* Notes that these pages, of which there is at least one, are a whole chunk. */
void page_list_mark_chunk(page_list *taken, uint32_t first, uint32_t end);

#endif
