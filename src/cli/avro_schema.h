/* The Avro schema for a reader's columns. docs/tool.md has the table of types. */
#ifndef CREAK_CLI_AVRO_SCHEMA_H
#define CREAK_CLI_AVRO_SCHEMA_H

#include "output.h"

#include <creak/error.h>
#include <creak/field.h>

/* Refuses the first field beneath `group` that Avro cannot hold, by its path and with the name of `file`. */
creak_error *schema_refusal(const creak_field *group, const char *file);

/* The JSON, for columns that were not refused. */
void output_avro_schema(output *out, const creak_field *root);

/* Whether the field is a union of null, which comes first, and its type. */
bool is_union(const creak_field *field);

#endif
