/* What can be recovered from a footer that is cut short or damaged. The schema comes first in it, so it survives a cut.
 * A failed append overwrites it, and leaves the entries of the chunks and the fields after them. */
#ifndef CREAK_DAMAGE_RECOVER_PARTIAL_FOOTER_H
#define CREAK_DAMAGE_RECOVER_PARTIAL_FOOTER_H

#include "file/metadata.h"
#include "format/thrift/write.h"

/* A zeroed one is nothing. */
typedef struct partial_footer {
    int64_t start;                /* in the source */
    creak_bytes bytes;            /* owned */
    file_meta_data stored;        /* the fields that are whole are marked present, and the others are zero */
    schema schema;                /* zeroed unless it is whole and well formed */
    LIST(const uint8_t *) chunks; /* where each ColumnMetaData that is whole, and has a path, starts */
    bool is_cut;                  /* it is sound as far as it goes */
    bool starts_soundly;          /* so no damage reaches back from it into the last page */
    uint8_t *last_fields;         /* a copy of those after the row groups, if parsing did not reach them */

    /* Set by chunk_schema.h. */
    bool is_disputed;       /* the chunks have other columns than the schema, and do not outvote it */
    bool has_lost_elements; /* the schema's first elements were made up from the chunks */
    int32_t untyped_leaves; /* those among them, which may have had a logical type */
    list_writer mended_elements;
} partial_footer;

/* Reads the bytes from `start` to `end`. Fails only with CREAK_IO; `out` is to be cleared anyway. */
creak_error *partial_footer_read(const input *in, int64_t start, int64_t end, const options *limits,
                                 partial_footer *out);
void partial_footer_clear(partial_footer *footer);

column_meta_data partial_footer_chunk(const partial_footer *footer, size_t index);

/* Reads a range that is not empty into bytes from malloc. */
creak_error *footer_fetch(const input *in, int64_t start, int64_t end, creak_bytes *out);

#endif
