/* Which columns a page could belong to. A page names neither its column nor its codec, but its levels and values must
 * fill it exactly, and that depends on the column's type and nesting. The values themselves are left to the reader. */
#ifndef CREAK_DAMAGE_RECOVER_FIT_H
#define CREAK_DAMAGE_RECOVER_FIT_H

#include "file/page/body.h"
#include "format/encoding/values.h"

enum { CODEC_UNKNOWN = -1, MAX_LEVEL_WIDTH = 8, FASTPARQUET_PADDING = 8 };

/* Leaves that have the same physical type, width and levels are of one kind, and no page tells them apart. */
typedef struct column_kinds {
    LIST(const leaf *) examples; /* a leaf of each kind; kinds with the same levels are adjacent */
    int32_t *kind_of_leaf;
    int32_t level_widths; /* 1 + the bits of the greatest repetition level */
} column_kinds;

/* On failure, too, it is to be cleared. */
creak_error *column_kinds_find(const schema *columns, const char *file, column_kinds *out);
void column_kinds_clear(column_kinds *kinds);

/* The bits that a repetition level of the leaf takes. Leaves with the same number find the same rows in a page. */
static inline int32_t repetition_width(const leaf *column) {
    return column->field->repetition_level ? 32 - __builtin_clz(column->field->repetition_level) : 0;
}

/* How a page fits one kind. */
enum {
    FITS_EXACTLY = 1,
    FITS_PADDED = 2,   /* if eight zeros may follow the values; set with FITS_EXACTLY too */
    CONTINUES_ROW = 4, /* its first entry belongs to the last row of the page before */
};

typedef struct page_fit {
    int32_t codec;       /* CODEC_UNKNOWN if no part of the page is compressed, or it is damaged */
    int32_t empty_codec; /* one that decompresses it to nothing, as several may; else CODEC_UNCOMPRESSED */
    uint32_t checksum;   /* of its stored bytes */
    bool is_damaged;     /* it fails its CRC, or no codec decompresses it; it then fits wherever its header allows */
    bool is_verified;    /* it has a CRC, which holds */
    bool ends_in_zeros;  /* the eight that fastparquet adds to each version 1 page */
    int32_t rows[MAX_LEVEL_WIDTH + 1]; /* that begin in it, by repetition_width */
} page_fit;

/* Is shown what a pass over the pages meets. Each function is false only without memory. */
typedef struct page_observer {
    /* A page that is not damaged, with a byte of `fits` for each kind. Version 1 levels are still among the values. */
    bool (*see_page)(void *self, const page *found, page_body body, const uint8_t *fits);
    /* A copy of the metadata of the chunk that ends at `end`. */
    bool (*see_copy)(void *self, const column_meta_data *meta, int64_t end);
    void *self;
} page_observer;

/* Set the first four members, and zero the rest. */
typedef struct page_fitter {
    const column_kinds *kinds;
    const options *limits;
    budget *budget;
    const page_observer *observer; /* may be NULL */
    codec_workspace workspace;
    value_decoder decoder;
    buffer *decompressed;
    size_t memory_mark;
    int32_t latest_codec;
} page_fitter;

/* Sets one byte of `fits` for each kind. `stored` is the page's payload, in which a bit that its CRC locates is flipped
 * back. Fails only for a limit or a lack of memory. */
creak_error *page_fit_find(page_fitter *fitter, const page *found, region stored, place where, page_fit *out,
                           uint8_t *fits);
/* For a page that is too large to be read: as for one that is damaged. */
void page_fit_by_header(const column_kinds *kinds, const page *found, page_fit *out, uint8_t *fits);

typedef struct opened_page {
    size_t values;
    bool starts_with_value; /* and not with a null */
} opened_page;

/* Starts the fitter's decoder on a page as one of that leaf, if it fits; otherwise `out` is left as it is. Fails as
 * page_fit_find does. */
creak_error *page_fit_open(page_fitter *fitter, const page *found, region stored, const leaf *column, place where,
                           opened_page *out);
void page_fitter_clear(page_fitter *fitter);

#endif
