/* An Avro object container file, without compression. The encoding is that of Avro 1.12, "Binary Encoding". */
#include "arguments.h"
#include "format.h"
#include "output.h"

#include <creak/error.h>
#include <creak/field.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

/* The Avro schema for a reader's columns. docs/tool.md has the table of types. */

#define NAME_STARTS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_"

static creak_error *refuse(int32_t reason, const char *file, const char *what, const creak_field *field,
                           const char *why) {
    output text = {0};
    output_format(&text, "Cannot write %s '%s' as Avro: %s%c", what, creak_field_path(field), why, '\0');
    creak_error *error = text.failure ? no_memory() : creak_error_new(reason, file, text.data);
    output_clear(&text);
    return error;
}

static bool is_struct_marked(const creak_field *field, const char *mark) {
    const char *logical = creak_field_logical_type(field);
    return creak_field_type(field) == CREAK_TYPE_STRUCT && logical && strcmp(logical, mark) == 0;
}

static bool is_record(const creak_field *field) {
    return creak_field_type(field) == CREAK_TYPE_STRUCT || creak_field_type(field) == CREAK_TYPE_VARIANT;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(creak_field_name(*(const creak_field *const *)a), creak_field_name(*(const creak_field *const *)b));
}

static creak_error *repeated_name_refusal(const creak_field *record, const char *file) {
    int32_t count = creak_field_child_count(record);
    const creak_field **sorted = calloc((size_t)count + 1, sizeof *sorted);
    if (!sorted)
        return no_memory();
    for (int32_t i = 0; i < count; i++)
        sorted[i] = creak_field_child(record, i);
    qsort(sorted, (size_t)count, sizeof *sorted, compare_names);
    creak_error *error = NULL;
    for (int32_t i = 1; i < count && !error; i++) {
        if (compare_names(&sorted[i - 1], &sorted[i]) == 0)
            error = refuse(CREAK_REASON_AVRO_SCHEMA_UNSUPPORTED, file, "column", sorted[i],
                           "another field of its record has the same name");
    }
    free(sorted);
    return error;
}

static creak_error *schema_refusal(const creak_field *group, const char *file);

static creak_error *field_refusal(const creak_field *field, const char *file) {
    if (is_struct_marked(field, "LIST"))
        return refuse(CREAK_REASON_AVRO_LIST_WITHOUT_ELEMENT, file, "the LIST", field,
                      "it has no element, as it does not have exactly one repeated field");
    if (is_struct_marked(field, "MAP"))
        return refuse(CREAK_REASON_AVRO_MAP_WITHOUT_KEY, file, "the MAP", field,
                      "it has no key, as it does not have exactly one repeated group of key and value");
    const creak_field *inner = creak_field_child(field, 0);
    if (creak_field_type(field) == CREAK_TYPE_LIST)
        return field_refusal(inner, file);
    if (creak_field_type(field) != CREAK_TYPE_MAP)
        return is_record(field) ? schema_refusal(field, file) : NULL;
    if (creak_field_type(creak_field_child(inner, 0)) != CREAK_TYPE_STRING)
        return refuse(CREAK_REASON_AVRO_SCHEMA_UNSUPPORTED, file, "the MAP", field,
                      "its keys are not strings, and those of an Avro map must be");
    return field_refusal(creak_field_child(inner, 1), file);
}

/* Refuses the first field beneath `group` that Avro cannot hold, by its path and with the name of `file`. */
static creak_error *schema_refusal(const creak_field *group, const char *file) {
    for (int32_t i = 0; i < creak_field_child_count(group); i++) {
        const creak_field *field = creak_field_child(group, i);
        const char *name = creak_field_name(field);
        if (strspn(name, NAME_STARTS) == 0 || name[strspn(name, NAME_STARTS "0123456789")])
            return refuse(CREAK_REASON_AVRO_SCHEMA_UNSUPPORTED, file, "column", field,
                          "a name there has only ASCII letters, digits and _, and starts with no digit");
        creak_error *error = field_refusal(field, file);
        if (error)
            return error;
    }
    return repeated_name_refusal(group, file);
}

typedef struct schema_writer {
    output *out;
    int64_t named; /* types so far; each name ends in its number, so that none is repeated */
} schema_writer;

/* Whether the field is a union of null, which comes first, and its type. */
static bool is_union(const creak_field *field) {
    return creak_field_is_nullable(field) && creak_field_type(field) != CREAK_TYPE_NULL;
}

static void write_field_type(schema_writer *to, const creak_field *field);

static void open_named(schema_writer *to, const char *type) {
    output_format(to->out, "{\"type\":\"%s\",\"name\":\"%s_%" PRId64 "\",", type, type, ++to->named);
}

static void write_record(schema_writer *to, const creak_field *record) {
    open_named(to, "record");
    output_text(to->out, "\"fields\":[");
    for (int32_t i = 0; i < creak_field_child_count(record); i++) {
        const creak_field *field = creak_field_child(record, i);
        output_format(to->out, "%s{\"name\":\"%s\",\"type\":", i ? "," : "", creak_field_name(field));
        write_field_type(to, field);
        output_text(to->out, creak_field_is_nullable(field) ? ",\"default\":null}" : "}");
    }
    output_text(to->out, "]}");
}

static void write_decimal(output *out, int32_t precision, int32_t scale) {
    output_format(out,
                  "{\"type\":\"bytes\",\"logicalType\":\"decimal\",\"precision\":%" PRId32 ",\"scale\":%" PRId32 "}",
                  precision, scale);
}

static void write_time(output *out, const creak_field *field) {
    static const char *const units[] = {[3] = "millis", [6] = "micros", [9] = "nanos"};
    const char *kind = creak_field_is_utc(field) ? "timestamp" : "local-timestamp";
    output_format(out, "{\"type\":\"%s\",\"logicalType\":\"%s-%s\"}", creak_field_width(field) == 4 ? "int" : "long",
                  creak_field_type(field) == CREAK_TYPE_TIME ? "time" : kind, units[creak_field_scale(field)]);
}

static const char *plain_type(int32_t type) {
    switch (type) {
    case CREAK_TYPE_NULL: return "\"null\"";
    case CREAK_TYPE_BOOLEAN: return "\"boolean\"";
    case CREAK_TYPE_INT64:
    case CREAK_TYPE_UINT32: return "\"long\"";
    case CREAK_TYPE_FLOAT16:
    case CREAK_TYPE_FLOAT: return "\"float\"";
    case CREAK_TYPE_DOUBLE: return "\"double\"";
    case CREAK_TYPE_STRING: return "\"string\"";
    case CREAK_TYPE_BINARY: return "\"bytes\"";
    case CREAK_TYPE_DATE: return "{\"type\":\"int\",\"logicalType\":\"date\"}";
    case CREAK_TYPE_UUID: return "{\"type\":\"string\",\"logicalType\":\"uuid\"}";
    default: return "\"int\"";
    }
}

static void write_type(schema_writer *to, const creak_field *field) {
    enum { UINT64_DIGITS = 20 };
    int32_t type = creak_field_type(field);
    switch (type) {
    case CREAK_TYPE_STRUCT:
    case CREAK_TYPE_VARIANT: write_record(to, field); break;
    case CREAK_TYPE_MAP:
        output_text(to->out, "{\"type\":\"map\",\"values\":");
        write_field_type(to, creak_field_child(creak_field_child(field, 0), 1));
        output_text(to->out, "}");
        break;
    case CREAK_TYPE_LIST:
        output_text(to->out, "{\"type\":\"array\",\"items\":");
        write_field_type(to, creak_field_child(field, 0));
        output_text(to->out, "}");
        break;
    case CREAK_TYPE_FIXED_BINARY:
    case CREAK_TYPE_INTERVAL:
        open_named(to, "fixed");
        output_format(to->out, "\"size\":%" PRId32 "%s}", creak_field_width(field),
                      type == CREAK_TYPE_INTERVAL ? ",\"logicalType\":\"duration\"" : "");
        break;
    case CREAK_TYPE_UINT64: write_decimal(to->out, UINT64_DIGITS, 0); break;
    case CREAK_TYPE_DECIMAL: write_decimal(to->out, creak_field_precision(field), creak_field_scale(field)); break;
    case CREAK_TYPE_TIME:
    case CREAK_TYPE_TIMESTAMP: write_time(to->out, field); break;
    default: output_text(to->out, plain_type(type));
    }
}

static void write_field_type(schema_writer *to, const creak_field *field) {
    output_text(to->out, is_union(field) ? "[\"null\"," : "");
    write_type(to, field);
    output_text(to->out, is_union(field) ? "]" : "");
}

/* The JSON, for columns that were not refused. */
static void output_avro_schema(output *out, const creak_field *root) {
    write_record(&(schema_writer){out, 0}, root);
}

/* The rows and their container. */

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
