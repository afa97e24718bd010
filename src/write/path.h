#ifndef CREAK_WRITE_PATH_H
#define CREAK_WRITE_PATH_H

#include "schema/schema.h"
#include "write/thrift.h"

/* Adds the names from the root down to `last`, for a ColumnMetaData's path_in_schema. A schema's depth is limited. */
static inline void list_add_path(list_writer *list, const node *last) {
    if (!last->parent)
        return;
    list_add_path(list, last->parent);
    list_add_binary(list, last->stored_name);
}

#endif
