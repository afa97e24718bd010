/* Where a file without a footer gets its schema, key-value metadata and writer from. */
#ifndef CREAK_DAMAGE_RECOVER_SCHEMA_SEARCH_H
#define CREAK_DAMAGE_RECOVER_SCHEMA_SEARCH_H

#include "damage/recover/partial_footer.h"
#include "file/file.h"
#include "format/thrift/write.h"

/* A zeroed one is none. */
typedef struct schema_source {
    const schema *columns; /* NULL if none was found */
    file_meta_data stored; /* but for its row groups and rows */
    int32_t reason;        /* of the warning that names the source */
    text description;      /* continues "the schema came from"; or, without `columns`, says why there is none */

    creak_metadata *neighbour; /* holds what the above point into, if neighbours were used */
    list_writer key_values;    /* likewise */
} schema_source;

/* Takes the schema from what is left of the footer, or else from `schema_file`, which may be NULL, or else from the
 * sound files beside `in`. What the first lacks comes from the other two. Fails with CREAK_IO, or with
 * `schema-does-not-fit` if `schema_file` contradicts the footer; `out` is to be cleared anyway. */
creak_error *schema_source_find(const input *in, const partial_footer *partial, const creak_file *schema_file,
                                const options *limits, schema_source *out);
void schema_source_clear(schema_source *source);

/* Whether they have the same fields, with the same names, types and ids, in the same order. */
bool schemas_equal(const schema *first, const schema *second);

#endif
