/* One pass over a file that has no footer, which lists its data pages and what each could belong to. */
#ifndef CREAK_DAMAGE_RECOVER_PAGE_LIST_H
#define CREAK_DAMAGE_RECOVER_PAGE_LIST_H

#include "damage/recover/fit.h"
#include "damage/recover/recover.h"
#include "damage/recover/subfiles.h"

enum { ANY_LEAF = -1, NO_LEAF = -2 };

/* A data page that has entries, together with the dictionary page before it, if there is one. */
typedef struct found_page {
    int64_t start, data_start, end; /* the first two differ by the dictionary page */
    int64_t uncompressed_size;      /* of both pages, with their headers */
    int32_t data_size;              /* of the data page's payload, uncompressed */
    int32_t entries, encoding;
    int16_t codec, empty_codec; /* as in page_fit */
    int32_t leaf;               /* that a ColumnMetaData names for it; NO_LEAF if the schema has none of that name */
    uint32_t footer_entry;      /* 1 + its number in the partial footer, for the first page of a chunk; or 0 */
    uint32_t checksum;          /* of what is stored */
    bool continues_chunk;       /* for certain */
    bool starts_chunk;          /* for certain */
    bool needs_dictionary;      /* and has none of its own, so it does not start a chunk */
    bool is_described; /* by some ColumnMetaData, rightly or not; a second is ignored, which keeps time linear */
    bool is_damaged, is_verified;
} found_page;

typedef enum stretch_end {
    ENDS_ANYWHERE,
    ENDS_BEFORE_PAGE, /* the start of another page follows */
    ENDS_DATA,        /* a page index or the footer follows, so the last row group is whole */
} stretch_end;

/* Pages between which none is missing. */
typedef struct stretch {
    uint32_t first, end;
    bool starts_file; /* and so a row group */
    stretch_end ending;
} stretch;

/* A page index, or the bits of a Bloom filter. */
typedef struct side_part {
    int64_t offset, size;
    uint32_t first, pages; /* that an index describes; `first` only if it is placed */
    bool is_placed;
} side_part;

typedef LIST(side_part) side_part_list;

/* A zeroed one is empty. */
typedef struct page_list {
    const schema *columns;
    const subfile *file;
    column_kinds kinds;
    LIST(found_page) pages;
    LIST(uint8_t) fits;        /* for each page, a byte for each kind */
    LIST(int64_t) rows_before; /* for each page and for the end, a total for each repetition_width */
    LIST(stretch) stretches;
    side_part_list offset_indexes, column_indexes, bloom_filters; /* in file order */
    bool
        has_moved_pages; /* its offset indexes show that whole pages were dropped or repeated, and no gap shows where */
    uint32_t pages_in_place; /* from the first on, by the offset indexes */
    int64_t indexed_end;     /* of the last page that one of those has */
    uint8_t good_fit;        /* FITS_EXACTLY, or FITS_PADDED in a file whose writer pads its pages */
    bool splits_rows;        /* some page can only continue a row; otherwise none is taken to */
    bool has_bare_headers;   /* all are of version 1, with neither statistics nor a CRC */
    int64_t misfits;         /* pages that seem sound and fit no column; they are not listed, and end a stretch */
    int64_t first_misfit;    /* its offset */
    bool has_proven_misfit;  /* one of them has a CRC that holds, so it is the schema that is wrong */
} page_list;

/* Reads and decompresses each page of the subfile once. Fails with CREAK_IO or a limit; `out` is to be cleared anyway.
 */
creak_error *page_list_make(const input *in, const subfile *file, const schema *columns, const options *limits,
                            page_list_progress progress, const page_observer *observer, page_list *out);
void page_list_clear(page_list *taken);

static inline bool may_start_chunk(const found_page *found) {
    return !found->needs_dictionary && !found->continues_chunk;
}

static inline uint8_t page_list_fit_of_kind(const page_list *taken, uint32_t index, int32_t kind) {
    uint8_t fit = taken->fits.items[index * taken->kinds.examples.count + (size_t)kind];
    return fit & taken->good_fit && (taken->splits_rows || !(fit & CONTINUES_ROW)) ? fit : 0;
}

static inline uint8_t page_list_fit(const page_list *taken, uint32_t index, int32_t column) {
    int32_t named = taken->pages.items[index].leaf;
    return named == ANY_LEAF || named == column ? page_list_fit_of_kind(taken, index, taken->kinds.kind_of_leaf[column])
                                                : 0;
}

/* The rows that begin before a page, if all pages were of that leaf. Only differences mean anything. */
static inline int64_t page_list_rows_before(const page_list *taken, uint32_t index, int32_t column) {
    size_t width = (size_t)repetition_width(&taken->columns->leaves[column]);
    return taken->rows_before.items[index * (size_t)taken->kinds.level_widths + width];
}

#endif
