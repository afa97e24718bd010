/* An Avro object container file, without compression. The encoding is that of Avro 1.12, "Binary Encoding". */
#include "avro_schema.h"
#include "format.h"

#include <errno.h>
#include <sys/random.h>
#include <unistd.h>

enum { BLOCK_SIZE = 64 * 1024, BLOCK_ROWS = 64 * 1024, MARKER_SIZE = 16, WIDEST_DECIMAL = 32, LONGEST_VARINT = 10 };

/* An int and a long are both a zigzag varint. */
static void put_long(output *out, int64_t number) {
    uint8_t bytes[LONGEST_VARINT];
    size_t size = 0;
    uint64_t rest = (uint64_t)number << 1 ^ (uint64_t)(number >> 63);
    for (; rest >= 0x80; rest >>= 7)
        bytes[size++] = (uint8_t)(rest | 0x80);
    bytes[size++] = (uint8_t)rest;
    output_bytes(out, bytes, size);
}

static void put_fixed(output *out, creak_bytes bytes) {
    output_bytes(out, bytes.data, bytes.size);
}

static void put_bytes(output *out, creak_bytes bytes) {
    put_long(out, (int64_t)bytes.size);
    put_fixed(out, bytes);
}

/* From little-endian two's complement to big-endian, without the bytes that only repeat the sign. */
static void put_decimal(output *out, creak_bytes unscaled) {
    size_t size = unscaled.size;
    while (size > 1 && unscaled.data[size - 1] == (unscaled.data[size - 2] & 0x80 ? 0xff : 0))
        size--;
    uint8_t reversed[WIDEST_DECIMAL];
    for (size_t i = 0; i < size; i++)
        reversed[i] = unscaled.data[size - 1 - i];
    put_bytes(out, (creak_bytes){reversed, size});
}

static void put_unsigned(output *out, uint64_t number) {
    uint8_t with_sign[sizeof number + 1] = {0};
    memcpy(with_sign, &number, sizeof number);
    put_decimal(out, (creak_bytes){with_sign, sizeof with_sign});
}

/* The whole seconds of the least timestamp overflow when they are scaled, and its fraction wraps them back. */
static void put_time(output *out, creak_rows *rows, int32_t column, const creak_field *field) {
    static const uint32_t units_a_second[] = {[3] = 1000, [6] = 1000000, [9] = 1000000000};
    uint32_t units = units_a_second[creak_field_scale(field)];
    int32_t nanos = 0;
    int64_t seconds = creak_field_type(field) == CREAK_TYPE_TIME ? creak_rows_time(rows, column, &nanos)
                                                                 : creak_rows_timestamp(rows, column, &nanos);
    put_long(out, (int64_t)((uint64_t)seconds * units + (uint32_t)nanos / (units_a_second[9] / units)));
}

static void put_interval(output *out, creak_rows *rows, int32_t column) {
    uint32_t parts[3] = {0};
    creak_rows_interval(rows, column, &parts[0], &parts[1], &parts[2]);
    output_bytes(out, parts, sizeof parts);
}

static void put_field(output *out, creak_rows *rows, int32_t column, const creak_field *field);

static void put_record(output *out, creak_rows *rows) {
    const creak_field *group = creak_rows_schema(rows);
    for (int32_t i = 0, count = creak_field_child_count(group); i < count; i++)
        put_field(out, rows, i, creak_field_child(group, i));
}

/* An array or map is one block of all its items, and then an empty one. */
static void put_items(output *out, creak_rows *rows, int32_t column, const creak_field *field) {
    int64_t count = creak_rows_length(rows, column);
    if (count)
        put_long(out, count);
    const creak_field *item = creak_field_child(field, 0);
    bool is_map = creak_field_type(field) == CREAK_TYPE_MAP;
    for (creak_rows *items = creak_rows_enter(rows, column); !out->failure && creak_rows_next(items);) {
        if (is_map)
            put_bytes(out, creak_rows_string(items, 0));
        put_field(out, items, is_map, is_map ? creak_field_child(item, 1) : item);
    }
    put_long(out, 0);
}

static void put_value(output *out, creak_rows *rows, int32_t column, const creak_field *field) {
    switch (creak_field_type(field)) {
    case CREAK_TYPE_NULL: break;
    case CREAK_TYPE_BOOLEAN: output_bytes(out, &(uint8_t){creak_rows_bool(rows, column)}, 1); break;
    case CREAK_TYPE_UINT64: put_unsigned(out, creak_rows_u64(rows, column)); break;
    case CREAK_TYPE_FLOAT16:
    case CREAK_TYPE_FLOAT: output_bytes(out, &(float){(float)creak_rows_f64(rows, column)}, sizeof(float)); break;
    case CREAK_TYPE_DOUBLE: output_bytes(out, &(double){creak_rows_f64(rows, column)}, sizeof(double)); break;
    case CREAK_TYPE_DECIMAL: put_decimal(out, creak_rows_decimal(rows, column)); break;
    case CREAK_TYPE_DATE: put_long(out, creak_rows_date(rows, column)); break;
    case CREAK_TYPE_TIME:
    case CREAK_TYPE_TIMESTAMP: put_time(out, rows, column, field); break;
    case CREAK_TYPE_INTERVAL: put_interval(out, rows, column); break;
    case CREAK_TYPE_STRING: put_bytes(out, creak_rows_string(rows, column)); break;
    case CREAK_TYPE_UUID: put_bytes(out, creak_rows_text(rows, column)); break;
    case CREAK_TYPE_BINARY: put_bytes(out, creak_rows_bytes(rows, column)); break;
    case CREAK_TYPE_FIXED_BINARY: put_fixed(out, creak_rows_bytes(rows, column)); break;
    case CREAK_TYPE_STRUCT:
    case CREAK_TYPE_VARIANT: put_record(out, creak_rows_enter(rows, column)); break;
    case CREAK_TYPE_LIST:
    case CREAK_TYPE_MAP: put_items(out, rows, column, field); break;
    default: put_long(out, creak_rows_i64(rows, column));
    }
}

static void put_field(output *out, creak_rows *rows, int32_t column, const creak_field *field) {
    bool is_null = is_union(field) && creak_rows_is_null(rows, column);
    if (is_union(field))
        put_long(out, !is_null);
    if (!is_null)
        put_value(out, rows, column, field);
}

static void put_header(output *out, const creak_field *root, creak_bytes marker) {
    output schema = {0};
    output_avro_schema(&schema, root);
    output_fail(out, schema.failure);
    output_text(out, "Obj\x01");
    put_long(out, 2);
    put_bytes(out, bytes_of("avro.codec"));
    put_bytes(out, bytes_of("null"));
    put_bytes(out, bytes_of("avro.schema"));
    put_bytes(out, output_held(&schema));
    put_long(out, 0);
    put_fixed(out, marker);
    output_clear(&schema);
}

/* Returns whether the block is full, so that more rows may follow. A row that fails is taken out again. */
static bool put_block(output *out, output *block, creak_rows *rows, creak_bytes marker) {
    int64_t count = 0;
    size_t size = block->size = 0;
    for (; count < BLOCK_ROWS && size < BLOCK_SIZE && creak_rows_next(rows); count++, size = block->size) {
        put_record(block, rows);
        if (creak_rows_error(rows) || block->failure)
            break;
    }
    block->size = size;
    output_fail(out, block->failure);
    if (count) {
        put_long(out, count);
        put_bytes(out, output_held(block));
        put_fixed(out, marker);
    }
    return count == BLOCK_ROWS || size >= BLOCK_SIZE;
}

creak_error *print_avro(session *run, creak_rows *rows) {
    const creak_field *root = creak_rows_schema(rows);
    creak_error *refusal = schema_refusal(root, run->first_file);
    if (refusal)
        return refusal;
    uint8_t random[MARKER_SIZE] = {0};
    creak_bytes marker = {random, sizeof random};
    output_fail(&run->out, getentropy(random, sizeof random) == 0 ? 0 : errno);
    put_header(&run->out, root, marker);
    output block = {0};
    while (output_drain(&run->out) && put_block(&run->out, &block, rows, marker))
        continue;
    output_clear(&block);
    return NULL;
}
