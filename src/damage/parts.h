/* The one test of a shift: whether the bytes that are stored there are what the footer says of a part of the file.
 * Offsets are the footer's, unless they are called stored: stored = offset + shift. */
#ifndef CREAK_DAMAGE_PARTS_H
#define CREAK_DAMAGE_PARTS_H

#include "file/file.h"
#include "file/page/scanner.h"
#include "format/statistics/bounds.h"

/* A chunk, index or Bloom filter, where the footer puts it. */
typedef struct part {
    int64_t start, size; /* the size of a Bloom filter may be 0, for unknown */
    int64_t values;      /* of a chunk; CREAK_UNKNOWN where pages are encrypted, and so do not show theirs */
    int64_t row_group;
    int32_t leaf;
    item_kind kind;     /* ITEM_PAGE for a chunk, and for an encrypted Bloom filter, which is framed as a page is */
    bool is_one_module; /* an encrypted index */
    bounds stated;      /* of a chunk's values */
} part;

typedef struct part_finder {
    const creak_file *file;
    LIST(part) parts; /* by offset */
    bool lacks_parts; /* since the footer's entry for some chunk is damaged */
    budget memory;
    scanner scan;       /* of all before the footer */
    int64_t looks_left; /* bounds the time, whatever the footer claims; once they are spent, nothing fits */
    creak_error *error; /* of I/O or memory; nothing is read after it */
} part_finder;

/* False if there is no part. The finder is to be finished anyway, which gives its error. */
bool part_finder_start(part_finder *finder, const creak_file *file);
creak_error *part_finder_finish(part_finder *finder);
void part_finder_no_memory(part_finder *finder);

static inline int64_t end_of(const part *listed) {
    return listed->start + listed->size;
}

/* The kind of what is stored at that offset: ITEM_END at the footer, and ITEM_GAP for anything incomplete. */
item_kind look_at(part_finder *finder, int64_t stored, scanned_item *item);
/* The first stored offset from this one on at which the scanner knows something; the footer's if there is none. */
int64_t next_known(part_finder *finder, int64_t stored);
/* Empty if they are not all before the footer. */
creak_bytes stored_bytes(part_finder *finder, int64_t stored, size_t size);

/* How far a part's items lead on from an offset, at some shift. */
typedef struct item_chain {
    int64_t last, end; /* of the last item that can be the part's; both the first offset if there is none */
    int64_t values;
    bool last_has_crc;
    bool is_complete;     /* it ends where the part does */
    bool is_contradicted; /* it goes on unbroken, but not as the part should */
} item_chain;

item_chain part_follow(part_finder *finder, const part *listed, int64_t from, int64_t shift);
/* Whether all of the part is there: its kind of items, its size, its values and its bounds. */
bool part_fits(part_finder *finder, const part *listed, int64_t shift);

/* Looks for D bytes that stand twice in a row, with their first copy starting between two offsets. Any byte of that
 * copy is a place to change from one shift to the other. Bytes that repeat for much longer are just a regular column.
 */
bool find_repeat(part_finder *finder, int64_t from, int64_t to, int64_t distance, int64_t *stored);
/* Whether stored bytes are padding: a long run of one byte, which does not continue the end of the page before it. */
bool is_padding(part_finder *finder, int64_t stored, int64_t size);

#endif
