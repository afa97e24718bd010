#ifndef CREAK_FILE_PATH_IN_SCHEMA_H
#define CREAK_FILE_PATH_IN_SCHEMA_H

#include "format/schema/schema.h"
#include "format/thrift/write.h"

/* Adds the names from the root down to `last`, for a ColumnMetaData's path_in_schema. A schema's depth is limited. */
static inline void list_add_path(list_writer *list, const node *last) {
    if (!last->parent)
        return;
    list_add_path(list, last->parent);
    list_add_binary(list, last->stored_name);
}

#endif
