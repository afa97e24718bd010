/* Schemas from text, through the Thrift bytes that a footer would hold.
 *
 * A field is `REPETITION TYPE NAME [MARK...]` and then `;` or `{ FIELD... }`, with spaces between all words.
 * - REPETITION and TYPE are the specification's words in lower case, `group`, `fixed(N)`, a number, or `-` for none.
 * - In NAME, `~` is a NUL.
 * - A MARK is a converted type such as `c:UTF8`, `c:DECIMAL(9,2)` or `c:99`; a logical type such as `STRING`, `2555`,
 *   `DECIMAL(9,2)`, `INT(bits,signed)`, `TIME(unit,utc)` or `VARIANT(version)`; `id(N)`; or `children(N)`, a false
 * count.
 */
#ifndef CREAK_TEST_ELEMENTS_H
#define CREAK_TEST_ELEMENTS_H

#include "format/schema/schema.h"

typedef struct built_schema {
    text bytes;
    file_meta_data footer;
    schema schema;
} built_schema;

/* Fills `bytes` and `footer`, with a root around the fields. */
built_schema schema_encode(const char *fields);
/* Also builds the schema, under default limits, for the file "f". */
built_schema schema_of(const char *fields);
void built_schema_clear(built_schema *built);

#endif
