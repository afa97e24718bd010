/* The typed getters of a row. */
#include "export/rows/cursor.h"
#include "format/text/calendar.h"
#include "format/text/number.h"
#include "reader/variant/rebuild.h"

enum { MOST_INT64_DIGITS = 18 };

static const creak_field *field_of(const creak_rows *rows, int32_t column) {
    return &rows->group->children[column];
}

static creak_bytes bytes_for(creak_rows *rows, int32_t column, uint32_t types, const char *getter) {
    return cursor_has_value(rows, column, types, getter) ? array_bytes(&rows->columns[column], rows->slot) : NO_TEXT;
}

static int64_t seconds_for(creak_rows *rows, int32_t column, int32_t type, int32_t *nanos, const char *getter) {
    creak_bytes value = bytes_for(rows, column, TYPE_BIT(type), getter);
    return value.size ? seconds_of(signed_of(value), field_of(rows, column)->scale, nanos) : seconds_of(0, 9, nanos);
}

bool creak_rows_is_null(creak_rows *rows, int32_t column) {
    return cursor_has_column(rows, column, __func__) && array_is_null(&rows->columns[column], rows->slot);
}

bool creak_rows_bool(creak_rows *rows, int32_t column) {
    return cursor_has_value(rows, column, TYPE_BIT(CREAK_TYPE_BOOLEAN), __func__) &&
           bit_get(rows->columns[column].values.data, (size_t)rows->slot);
}

int64_t creak_rows_i64(creak_rows *rows, int32_t column) {
    creak_bytes value = bytes_for(rows, column, TYPE_RANGE(CREAK_TYPE_INT8, CREAK_TYPE_UINT32), __func__);
    if (!value.size)
        return 0;
    return field_of(rows, column)->type <= CREAK_TYPE_INT64 ? signed_of(value) : (int64_t)unsigned_of(value);
}

uint64_t creak_rows_u64(creak_rows *rows, int32_t column) {
    creak_bytes value = bytes_for(rows, column, TYPE_RANGE(CREAK_TYPE_UINT8, CREAK_TYPE_UINT64), __func__);
    return value.size ? unsigned_of(value) : 0;
}

double creak_rows_f64(creak_rows *rows, int32_t column) {
    creak_bytes value = bytes_for(rows, column, TYPE_RANGE(CREAK_TYPE_FLOAT16, CREAK_TYPE_DOUBLE), __func__);
    return value.size ? double_of(value) : 0;
}

creak_bytes creak_rows_string(creak_rows *rows, int32_t column) {
    return bytes_for(rows, column, TYPE_BIT(CREAK_TYPE_STRING), __func__);
}

creak_bytes creak_rows_bytes(creak_rows *rows, int32_t column) {
    return bytes_for(rows, column, TYPE_RANGE(CREAK_TYPE_STRING, CREAK_TYPE_FIXED_BINARY), __func__);
}

creak_bytes creak_rows_uuid(creak_rows *rows, int32_t column) {
    return bytes_for(rows, column, TYPE_BIT(CREAK_TYPE_UUID), __func__);
}

creak_bytes creak_rows_decimal(creak_rows *rows, int32_t column) {
    return bytes_for(rows, column, TYPE_BIT(CREAK_TYPE_DECIMAL), __func__);
}

int64_t creak_rows_decimal_i64(creak_rows *rows, int32_t column) {
    creak_bytes value = bytes_for(rows, column, TYPE_BIT(CREAK_TYPE_DECIMAL), __func__);
    if (!value.size)
        return 0;
    const creak_field *field = field_of(rows, column);
    position *at = rows->at;
    int64_t low = (int64_t)load_u64(value.data);
    if (field->precision > MOST_INT64_DIGITS) {
        STORE_MISUSE(&at->store, WRONG_TYPE, "%s reads up to %d digits, and column '%s' has %" PRId32, __func__,
                     MOST_INT64_DIGITS, field->node->path, field->precision);
    } else if ((int64_t)load_u64(value.data + 8) != low >> 63) {
        place where = {at->current.file, at->current.row_group, field->node->path,
                       CREAK_UNKNOWN,    CREAK_UNKNOWN,         CREAK_UNKNOWN};
        at->store.error =
            ERROR_AT(where, VALUE_OUT_OF_RANGE, "A decimal does not fit 64 bits, though its precision is %" PRId32,
                     field->precision);
    }
    return at->store.error ? 0 : low;
}

int32_t creak_rows_date(creak_rows *rows, int32_t column) {
    creak_bytes value = bytes_for(rows, column, TYPE_BIT(CREAK_TYPE_DATE), __func__);
    return value.size ? (int32_t)load_u32(value.data) : 0;
}

int64_t creak_rows_time(creak_rows *rows, int32_t column, int32_t *nanos) {
    return seconds_for(rows, column, CREAK_TYPE_TIME, nanos, __func__);
}

int64_t creak_rows_timestamp(creak_rows *rows, int32_t column, int32_t *nanos) {
    return seconds_for(rows, column, CREAK_TYPE_TIMESTAMP, nanos, __func__);
}

void creak_rows_interval(creak_rows *rows, int32_t column, uint32_t *months, uint32_t *days, uint32_t *millis) {
    creak_bytes value = bytes_for(rows, column, TYPE_BIT(CREAK_TYPE_INTERVAL), __func__);
    uint32_t *parts[] = {months, days, millis};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i])
            *parts[i] = value.size ? load_u32(value.data + 4 * i) : 0;
}

creak_variant creak_rows_variant(creak_rows *rows, int32_t column) {
    if (!cursor_has_value(rows, column, TYPE_BIT(CREAK_TYPE_VARIANT), __func__))
        return (creak_variant){0};
    value_store *store = &rows->at->store;
    return store_variant(store, variant_node_of(&store->tree, &rows->columns[column], rows->slot));
}
