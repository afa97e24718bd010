/* pandas restates a table's columns among the key-value metadata, at the footer's end. That outlasts a failed append by
 * fastparquet, which overwrites the schema and then the chunks' entries. */
#ifndef CREAK_DAMAGE_RECOVER_PANDAS_COLUMNS_H
#define CREAK_DAMAGE_RECOVER_PANDAS_COLUMNS_H

#include "base/text.h"
#include "format/thrift/parquet.h"

/* Adds the columns as typed.h parses them. False if there is no such key, or it leaves a name or type in doubt. */
bool add_pandas_columns(text *out, thrift_list key_values);

#endif
