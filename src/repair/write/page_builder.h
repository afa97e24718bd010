/* Encodes levels and values as a data page: RLE levels, and PLAIN values or indices into the chunk's dictionary. */
#ifndef CREAK_REPAIR_WRITE_PAGE_BUILDER_H
#define CREAK_REPAIR_WRITE_PAGE_BUILDER_H

#include "repair/write/page_facts.h"

typedef LIST(uint32_t) number_list;

/* Set the first five members, and zero the rest. Running out of memory shows when the page is finished. */
typedef struct page_builder {
    const leaf *column;
    int32_t codec;
    int32_t type;                  /* PAGE_DATA or PAGE_DATA_V2 */
    int32_t encoding;              /* PLAIN, or either name of the dictionary encoding */
    const value_block *dictionary; /* for the latter */

    size_t entries;
    number_list repetition, definition; /* empty where the column has no such levels */
    number_list indices;
    number_list starts; /* of each BYTE_ARRAY in `plain`, after its length */
    text plain;         /* a BOOLEAN takes a byte */
    bool out_of_memory;
} page_builder;

void page_builder_add_levels(page_builder *builder, const uint8_t *repetition, const uint8_t *definition, size_t count);
void page_builder_add_values(page_builder *builder, const value_block *values);
void page_builder_add_indices(page_builder *builder, const uint32_t *indices, size_t count);

/* Whether the page should end before the next row. */
bool page_builder_is_full(const page_builder *builder);

typedef struct built_page {
    page_header header; /* without a CRC */
    text payload;
    page_facts facts;
} built_page;

/* Empties the builder, which holds an entry at least. False without memory; `out` is to be cleared either way. */
bool page_builder_finish(page_builder *builder, built_page *out);
void page_builder_clear(page_builder *builder);
void built_page_clear(built_page *built);

#endif
