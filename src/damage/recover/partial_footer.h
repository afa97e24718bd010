/* What can be recovered from a footer that is cut short or damaged. The schema comes first in it, so it often
 * survives. */
#ifndef CREAK_DAMAGE_RECOVER_PARTIAL_FOOTER_H
#define CREAK_DAMAGE_RECOVER_PARTIAL_FOOTER_H

#include "file/metadata.h"

/* A zeroed one is nothing. */
typedef struct partial_footer {
    creak_bytes bytes;            /* owned */
    file_meta_data stored;        /* the fields that are whole are marked present, and the others are zero */
    schema schema;                /* zeroed unless it is whole and well formed */
    LIST(const uint8_t *) chunks; /* where each ColumnChunk that is whole starts */
    bool is_cut;                  /* it is sound as far as it goes */
} partial_footer;

/* Reads the bytes from `start` to `end`. Fails only with CREAK_IO; `out` is to be cleared anyway. */
creak_error *partial_footer_read(const input *in, int64_t start, int64_t end, const options *limits,
                                 partial_footer *out);
void partial_footer_clear(partial_footer *footer);

/* Reads a range that is not empty into bytes from malloc. */
creak_error *footer_fetch(const input *in, int64_t start, int64_t end, creak_bytes *out);

#endif
