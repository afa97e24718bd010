/* A schema as people type it: "id BIGINT, tags ARRAY<STRING>", in the dialects of Spark and DuckDB. */
#ifndef CREAK_FORMAT_SCHEMA_TYPED_H
#define CREAK_FORMAT_SCHEMA_TYPED_H

#include "format/schema/schema.h"

/* The text does not say how values are stored, so the result has the usual way: lists and maps have three levels, and
 * a field is optional unless it is NOT NULL or a map's key. A time has the unit 0 if the text gives none. Fails with
 * `schema-syntax`, and then there is nothing to clear. */
creak_error *typed_schema_parse(creak_bytes typed, schema *out);

/* Adds a name as the parser reads it back: in quotes, unless it is a plain word. */
void typed_schema_add_name(text *out, creak_bytes name);

#endif
