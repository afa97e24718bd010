#include "avro_schema.h"

#include "arguments.h"

#include <inttypes.h>
#include <stdlib.h>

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

creak_error *schema_refusal(const creak_field *group, const char *file) {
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

bool is_union(const creak_field *field) {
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

void output_avro_schema(output *out, const creak_field *root) {
    write_record(&(schema_writer){out, 0}, root);
}
