#include "damage/recover/pandas_columns.h"

#include "base/json.h"
#include "format/schema/typed.h"
#include "format/thrift/thrift.h"

#include <strings.h>

/* By pandas_type, in which the nullable kinds have capitals. Categories are mostly text, and the pages test that. */
static const char *const types[][2] = {
    {"bool", "BOOLEAN"},
    {"boolean", "BOOLEAN"},
    {"int8", "INT8"},
    {"int16", "INT16"},
    {"int32", "INT32"},
    {"int64", "INT64"},
    {"uint8", "UINT8"},
    {"uint16", "UINT16"},
    {"uint32", "UINT32"},
    {"uint64", "UINT64"},
    {"float32", "FLOAT"},
    {"float64", "DOUBLE"},
    {"unicode", "STRING"},
    {"string", "STRING"},
    {"categorical", "STRING"},
    {"bytes", "BINARY"},
    {"date", "DATE"},
    {"datetime", "TIMESTAMP"},
    {"datetimetz", "TIMESTAMPTZ"},
};

/* Empty unless the member is a string without escapes. */
static creak_bytes plain_string(creak_bytes object, const char *key) {
    creak_bytes quoted = json_member(object, key);
    bool is_plain = quoted.size > 2 && *quoted.data == '"' && !memchr(quoted.data, '\\', quoted.size) &&
                    !memchr(quoted.data, '\0', quoted.size);
    return is_plain ? (creak_bytes){quoted.data + 1, quoted.size - 2} : (creak_bytes){0};
}

static bool add_column(text *out, creak_bytes column) {
    creak_bytes name = plain_string(column, "\"field_name\""), type = plain_string(column, "\"pandas_type\"");
    for (size_t i = 0; name.size && i < COUNT_OF(types); i++)
        if (type.size == strlen(types[i][0]) && strncasecmp((const char *)type.data, types[i][0], type.size) == 0) {
            text_add(out, out->size ? ", " : "");
            typed_schema_add_name(out, name);
            text_format(out, " %s", types[i][1]);
            return true;
        }
    return false;
}

bool add_pandas_columns(text *out, thrift_list key_values) {
    key_value pair;
    thrift_fault unused;
    while (key_values.count > 0) {
        if (!thrift_next_struct(&key_values, &layout_key_value, &pair, &unused) ||
            !bytes_equal(pair.key, bytes_of_text("pandas")))
            continue;
        cursor columns = json_inside(json_member(pair.value, "\"columns\""));
        for (creak_bytes column; (column = json_next(&columns)).size;)
            if (!add_column(out, column))
                return false;
        return out->size > 0;
    }
    return false;
}
