/* A schema for several files. It starts as the first file's, and grows by other files' and by added columns. */
#ifndef CREAK_READER_DATASET_UNION_H
#define CREAK_READER_DATASET_UNION_H

#include "reader/dataset/merge.h"

/* To start one, set `schema` and `first_file`, which are borrowed. It owns the schema once that has changed. */
typedef struct schema_union {
    schema schema;
    const char *first_file;
    field_history *history; /* for each node; NULL while the schema is borrowed */
    schema_merge *merge;    /* while files are being added */
} schema_union;

void schema_union_clear(schema_union *all);

/* The first takes in the fields of a file, whose name is borrowed. The second follows the last of those, and only then
 * does the schema change. False without memory. */
bool schema_union_add_file(schema_union *all, const schema *later, const char *file, const options *with);
bool schema_union_end_files(schema_union *all);

/* A column whose values come from where a row lies. */
typedef struct added_column {
    creak_bytes name;
    int32_t type; /* for field_of_type */
    bool nullable;
    bool is_stored; /* the schema has it already */
    int32_t leaf;   /* set by schema_union_add_columns, unless it is stored */
} added_column;

/* They come last. `all` may be zeroed. False without memory. */
bool schema_union_add_columns(schema_union *all, added_column *columns, size_t count);

/* A leaf that node_may_need_nanos, and is read in them; or as its twelve bytes, if it holds no timestamps. */
typedef struct retyped_leaf {
    int32_t leaf;
    bool as_bytes;
} retyped_leaf;

/* It is the last change. False without memory. */
bool schema_union_retype(schema_union *all, const retyped_leaf *leaves, size_t count);

field_history schema_union_history(const schema_union *all, const creak_field *field);

#endif
