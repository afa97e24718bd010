/* The fields of many files in one tree. It grows in place, so a file costs only as much as its own schema is large. */
#ifndef CREAK_READER_DATASET_MERGE_H
#define CREAK_READER_DATASET_MERGE_H

#include "format/schema/schema.h"

/* Where a field's type came from. */
typedef struct field_history {
    const char *file;
    creak_error *conflict; /* with the first file whose type could not be united with it, or NULL */
} field_history;

typedef struct schema_merge schema_merge;

/* Both borrow the file's name, and nothing of its schema. NULL or false without memory. A field that conflicts stays as
 * it was, and keeps the error in its history, since it matters only if it is read. */
schema_merge *schema_merge_new(const schema *first, const char *file);
bool schema_merge_add(schema_merge *merge, const schema *later, const char *file, const options *with);
/* Accepts NULL. */
void schema_merge_free(schema_merge *merge);

/* The root, or NULL if the first file's own would do. Its fields have types and members, but no leaves or levels. */
const creak_field *schema_merge_finish(schema_merge *merge);
/* Of one of those fields. */
field_history schema_merge_history(const creak_field *field);

/* Whether one field can hold the values of both, leaving aside what lies beneath them. */
bool fields_can_unite(const creak_field *first, const creak_field *later, const options *with);

#endif
