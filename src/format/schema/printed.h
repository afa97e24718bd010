/* The schemas that Spark and DuckDB print for people, rewritten as the list of columns that typed.h parses.
 *
 *     root                                                   +--------+---------------+
 *      |-- id: long (nullable = false)                       |col_name|      data_type|
 *      |-- tags: array (nullable = true)                     +--------+---------------+
 *      |    |-- element: string (containsNull = true)        |      id|         bigint| */
#ifndef CREAK_FORMAT_SCHEMA_PRINTED_H
#define CREAK_FORMAT_SCHEMA_PRINTED_H

#include "base/text.h"

/* Adds any other text as it is. What does not make sense is left for the parser to refuse. */
void add_as_column_list(text *out, creak_bytes printed);

#endif
