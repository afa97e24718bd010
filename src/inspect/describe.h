/* The facts of each kind of item. Their names are part of the API. */
#ifndef CREAK_INSPECT_DESCRIBE_H
#define CREAK_INSPECT_DESCRIBE_H

#include "damage/recover/infer.h"
#include "file/page/walker.h"
#include "file/page_index.h"
#include "inspect/facts.h"

/* As much as is known of a file. */
typedef struct file_outline {
    const char *name;
    int64_t size, footer_size, rows, row_groups; /* each may be CREAK_UNKNOWN */
    const file_meta_data *footer;                /* may be partly parsed, or zeroed */
    const schema *schema;                        /* zeroed if there is none */
    bool is_rebuilt;                             /* the footer was made by recovery */
    const creak_error *schema_note;              /* then where its schema came from, unless each part had its own */
    const schema_proposal *proposal;
} file_outline;

/* Either is zeroed where the chunk has none, or a bad one. */
typedef struct page_indexes {
    page_locations locations;
    page_summaries summaries;
} page_indexes;

void describe_file(facts *out, const file_outline *outline);
void describe_property(facts *out, const key_value *property);
void describe_row_group(facts *out, const creak_metadata *metadata, int64_t index);
void describe_chunk(facts *out, const chunk *parsed);
/* `in` is NULL, and `indexes` zeroed, for a page that was found without a footer. */
void describe_page(facts *out, const chunk *in, const page *found, const page_indexes *indexes);

#endif
