#include "format/schema/annotation.h"

#include "format/schema/types.h"
#include "format/thrift/write.h"

#include <stdio.h>

#define IGNORED_PREFIX "IGNORED("

enum { CONVERTED_MAP_KEY_VALUE = 2, CONVERTED_DECIMAL = 5, CONVERTED_INTERVAL = 21 };

/* By ConvertedType. A legacy time or timestamp alone means UTC. */
static const annotation converted_types[] = {
    {.kind = LOGICAL_STRING},
    {.kind = LOGICAL_MAP},
    [CONVERTED_MAP_KEY_VALUE] = {.kind = LOGICAL_MAP},
    {.kind = LOGICAL_LIST},
    {.kind = LOGICAL_ENUM},
    [CONVERTED_DECIMAL] = {.kind = LOGICAL_DECIMAL},
    {.kind = LOGICAL_DATE},
    {.kind = LOGICAL_TIME, .is_utc = true, .unit = UNIT_MILLIS},
    {.kind = LOGICAL_TIME, .is_utc = true, .unit = UNIT_MICROS},
    {.kind = LOGICAL_TIMESTAMP, .is_utc = true, .unit = UNIT_MILLIS},
    {.kind = LOGICAL_TIMESTAMP, .is_utc = true, .unit = UNIT_MICROS},
    {.kind = LOGICAL_INTEGER, .bit_width = 8},
    {.kind = LOGICAL_INTEGER, .bit_width = 16},
    {.kind = LOGICAL_INTEGER, .bit_width = 32},
    {.kind = LOGICAL_INTEGER, .bit_width = 64},
    {.kind = LOGICAL_INTEGER, .bit_width = 8, .is_signed = true},
    {.kind = LOGICAL_INTEGER, .bit_width = 16, .is_signed = true},
    {.kind = LOGICAL_INTEGER, .bit_width = 32, .is_signed = true},
    {.kind = LOGICAL_INTEGER, .bit_width = 64, .is_signed = true},
    {.kind = LOGICAL_JSON},
    {.kind = LOGICAL_BSON},
    [CONVERTED_INTERVAL] = {.kind = LOGICAL_INTERVAL},
};

static const char *const kind_names[] = {
    [LOGICAL_STRING] = "STRING",     [LOGICAL_MAP] = "MAP",
    [LOGICAL_LIST] = "LIST",         [LOGICAL_ENUM] = "ENUM",
    [LOGICAL_DECIMAL] = "DECIMAL",   [LOGICAL_DATE] = "DATE",
    [LOGICAL_TIME] = "TIME",         [LOGICAL_TIMESTAMP] = "TIMESTAMP",
    [LOGICAL_INTERVAL] = "INTERVAL", [LOGICAL_INTEGER] = "INT",
    [LOGICAL_UNKNOWN] = "UNKNOWN",   [LOGICAL_JSON] = "JSON",
    [LOGICAL_BSON] = "BSON",         [LOGICAL_UUID] = "UUID",
    [LOGICAL_FLOAT16] = "FLOAT16",   [LOGICAL_VARIANT] = "VARIANT",
    [LOGICAL_GEOMETRY] = "GEOMETRY", [LOGICAL_GEOGRAPHY] = "GEOGRAPHY",
    [LOGICAL_FILE] = "FILE",
};

static annotation from_converted_type(const node *this_node, const schema_element *element) {
    if (element->converted_type < 0 || (size_t)element->converted_type >= COUNT_OF(converted_types))
        return (annotation){.ignored = true};
    /* MAP_KEY_VALUE means MAP, except on the entries of one. */
    if (element->converted_type == CONVERTED_MAP_KEY_VALUE && this_node->parent->annotation.kind == LOGICAL_MAP)
        return (annotation){0};
    annotation said = converted_types[element->converted_type];
    if (element->converted_type == CONVERTED_DECIMAL) {
        said.precision = element->precision;
        said.scale = element->scale;
    }
    return said;
}

static annotation from_logical_type(const logical_type *type) {
    return (annotation){
        .kind = type->kind,
        .is_signed = type->integer.is_signed,
        .is_utc = type->time.is_adjusted_to_utc,
        .bit_width = (uint8_t)type->integer.bit_width,
        .precision = type->decimal.precision,
        .scale = type->decimal.scale,
        .unit = type->time.unit.kind,
        .version = (uint8_t)type->variant.specification_version,
    };
}

static annotation as_said(const node *this_node, const schema_element *element) {
    int32_t kind = element->logical_type.kind;
    if (!HAS(element, ELEMENT_CONVERTED_TYPE))
        return from_logical_type(&element->logical_type);
    /* parquet-mr writes UNKNOWN beside the two converted types that have no LogicalType. */
    bool stands_in = kind == LOGICAL_UNKNOWN && (element->converted_type == CONVERTED_INTERVAL ||
                                                 element->converted_type == CONVERTED_MAP_KEY_VALUE);
    return kind == LOGICAL_NONE || stands_in ? from_converted_type(this_node, element)
                                             : from_logical_type(&element->logical_type);
}

static bool is_fixed(const node *this_node, int32_t length) {
    return this_node->physical == PHYSICAL_FIXED_LEN_BYTE_ARRAY && this_node->type_length == length;
}

/* More digits than the physical type can hold leave no doubt about any value, whereas dropping the scale would. */
static bool decimal_fits(const annotation *said, int32_t physical) {
    bool can_hold = physical == PHYSICAL_INT32 || physical == PHYSICAL_INT64 || physical == PHYSICAL_BYTE_ARRAY ||
                    physical == PHYSICAL_FIXED_LEN_BYTE_ARRAY;
    return can_hold && said->precision >= 1 && said->precision <= DECIMAL256_DIGITS && said->scale >= 0 &&
           said->scale <= said->precision;
}

static bool time_fits(const annotation *said, int32_t physical) {
    if (!unit_is_known(said->unit))
        return physical == PHYSICAL_INT32 || physical == PHYSICAL_INT64;
    return physical == (said->unit == UNIT_MILLIS ? PHYSICAL_INT32 : PHYSICAL_INT64);
}

static bool integer_fits(const annotation *said, int32_t physical) {
    if (said->bit_width == 64)
        return physical == PHYSICAL_INT64;
    return physical == PHYSICAL_INT32 && (said->bit_width == 8 || said->bit_width == 16 || said->bit_width == 32);
}

static bool fits(const annotation *said, const node *this_node) {
    switch (said->kind) {
    case LOGICAL_NONE: return !said->ignored;
    case LOGICAL_STRING:
    case LOGICAL_ENUM:
    case LOGICAL_JSON:
    case LOGICAL_BSON:
    case LOGICAL_GEOMETRY:
    case LOGICAL_GEOGRAPHY: return this_node->physical == PHYSICAL_BYTE_ARRAY;
    case LOGICAL_MAP:
    case LOGICAL_LIST:
    case LOGICAL_VARIANT:
    case LOGICAL_FILE: return node_is_group(this_node);
    case LOGICAL_DECIMAL: return decimal_fits(said, this_node->physical);
    case LOGICAL_DATE: return this_node->physical == PHYSICAL_INT32;
    case LOGICAL_TIME: return time_fits(said, this_node->physical);
    case LOGICAL_TIMESTAMP: return this_node->physical == PHYSICAL_INT64 || is_fixed(this_node, 12);
    case LOGICAL_INTEGER: return integer_fits(said, this_node->physical);
    case LOGICAL_INTERVAL: return is_fixed(this_node, 12);
    case LOGICAL_UUID: return is_fixed(this_node, 16);
    case LOGICAL_FLOAT16: return is_fixed(this_node, 2);
    case LOGICAL_UNKNOWN: return !node_is_group(this_node) && this_node->repetition == REPETITION_OPTIONAL;
    default: return false;
    }
}

static bool kind_is_unknown(int32_t kind) {
    return kind < 0 || (size_t)kind >= COUNT_OF(kind_names);
}

/* A writer adds a ConvertedType for readers that do not know its LogicalType. */
static annotation as_known(const node *this_node, const schema_element *element) {
    annotation said = as_said(this_node, element);
    if (!kind_is_unknown(said.kind) || !HAS(element, ELEMENT_CONVERTED_TYPE))
        return said;
    annotation old = from_converted_type(this_node, element);
    old.unknown_kind = said.kind;
    return old.kind != LOGICAL_NONE && fits(&old, this_node) ? old : said;
}

static const char *name_of(const annotation *said, int32_t converted_type, char *room, size_t size) {
    static const char *const units[] = {[UNIT_MILLIS] = "MILLIS", [UNIT_MICROS] = "MICROS", [UNIT_NANOS] = "NANOS"};
    int32_t kind = said->kind;
    const char *zone = said->is_utc ? "UTC" : "local";
    if (kind == LOGICAL_NONE)
        snprintf(room, size, "converted type %" PRId32, converted_type);
    else if (kind_is_unknown(kind))
        snprintf(room, size, "logical type %" PRId32, kind);
    else if (kind == LOGICAL_DECIMAL)
        snprintf(room, size, "DECIMAL(%" PRId32 ",%" PRId32 ")", said->precision, said->scale);
    else if (kind == LOGICAL_INTEGER)
        snprintf(room, size, "INT(%" PRId32 ",%s)", said->bit_width, said->is_signed ? "signed" : "unsigned");
    else if (kind != LOGICAL_TIME && kind != LOGICAL_TIMESTAMP)
        return kind_names[kind];
    else if (unit_is_known(said->unit))
        snprintf(room, size, "%s(%s,%s)", kind_names[kind], units[said->unit], zone);
    else
        snprintf(room, size, "%s(unit %" PRId32 ",%s)", kind_names[kind], said->unit, zone);
    return room;
}

/* A local time must be marked UTC for older readers, so that is no contradiction. */
static annotation conflicting_type(const node *this_node, const schema_element *element, const annotation *said,
                                   bool is_ignored) {
    if (!HAS(element, ELEMENT_CONVERTED_TYPE) || node_is_group(this_node))
        return (annotation){0};
    annotation old = from_converted_type(this_node, element);
    bool numbers_differ = old.scale != said->scale || old.unit != said->unit || old.is_signed != said->is_signed;
    return (is_ignored || (old.kind == said->kind && numbers_differ)) && fits(&old, this_node) ? old : (annotation){0};
}

creak_error *type_conflict_warning(const node *column, const char *file) {
    if (column->conflicting.kind == LOGICAL_NONE)
        return NULL;
    char room[LOGICAL_NAME_SIZE];
    return ERROR_AT(node_place(column, file), WRITER_ODDITY,
                    "The logical type is %s, but the converted type is %s, so older readers see other values",
                    column->logical_name, name_of(&column->conflicting, 0, room, sizeof room));
}

creak_error *annotation_warning(const node *column, const char *file) {
    if (column->annotation.unknown_kind)
        return ERROR_AT(node_place(column, file), ANNOTATION_IGNORED,
                        "Logical type %" PRId32 " is unknown, so the column is read by its converted type, %s",
                        column->annotation.unknown_kind, column->logical_name);
    if (column->conflicting.kind != LOGICAL_NONE || !column->annotation.ignored)
        return type_conflict_warning(column, file);
    const char *name = column->logical_name + strlen(IGNORED_PREFIX);
    return ERROR_AT(node_place(column, file), ANNOTATION_IGNORED,
                    "The annotation %.*s is unknown, out of range or unfit for the column, which is read as a plain %s",
                    (int)strlen(name) - 1, name,
                    node_is_group(column) ? "group" : physical_type_name(column->physical));
}

creak_error *repetition_warning(const node *column, const char *file) {
    if (!column->lacks_repetition)
        return NULL;
    return ERROR_AT(node_place(column, file), WRITER_ODDITY, "The field has no repetition, and is read as required");
}

const char *annotate(node *this_node, const schema_element *element, char room[LOGICAL_NAME_SIZE]) {
    annotation said = as_known(this_node, element);
    bool is_fit = fits(&said, this_node);
    this_node->conflicting = conflicting_type(this_node, element, &said, !is_fit);
    if (is_fit) {
        this_node->annotation = said;
        return said.kind == LOGICAL_NONE ? NULL : name_of(&said, element->converted_type, room, LOGICAL_NAME_SIZE);
    }
    bool is_integer = this_node->physical == PHYSICAL_INT32 || this_node->physical == PHYSICAL_INT64;
    this_node->annotation =
        (annotation){.ignored = true, .loses_scale = is_integer && said.kind == LOGICAL_DECIMAL && said.scale};
    char inner[LOGICAL_NAME_SIZE - sizeof IGNORED_PREFIX ")"];
    snprintf(room, LOGICAL_NAME_SIZE, IGNORED_PREFIX "%s)",
             name_of(&said, element->converted_type, inner, sizeof inner));
    return room;
}

/* The specification gives a local time the converted type of UTC. */
static void set_converted_type(schema_element *element, const annotation *said) {
    for (int32_t i = 0; i < (int32_t)COUNT_OF(converted_types) && !HAS(element, ELEMENT_CONVERTED_TYPE); i++) {
        const annotation *old = &converted_types[i];
        if (old->kind == said->kind && old->unit == said->unit && old->bit_width == said->bit_width &&
            old->is_signed == said->is_signed) {
            element->converted_type = i;
            MARK(element, ELEMENT_CONVERTED_TYPE);
        }
    }
}

schema_element element_of_node(const node *this_node) {
    const annotation *said = &this_node->annotation;
    schema_element element = {
        .name = this_node->stored_name,
        .type = this_node->physical,
        .type_length = this_node->type_length,
        .repetition_type = this_node->repetition,
        .num_children = this_node->child_count,
        .field_id = this_node->field_id,
        .scale = said->scale,
        .precision = said->precision,
        .logical_type = {.kind = said->kind,
                         .decimal = {.scale = said->scale, .precision = said->precision},
                         .time = {.is_adjusted_to_utc = said->is_utc, .unit.kind = said->unit},
                         .integer = {.bit_width = (int8_t)said->bit_width, .is_signed = said->is_signed}},
    };
    MARK(&element, node_is_group(this_node) ? ELEMENT_NUM_CHILDREN : ELEMENT_TYPE);
    if (this_node->parent)
        MARK(&element, ELEMENT_REPETITION_TYPE);
    if (this_node->has_field_id)
        MARK(&element, ELEMENT_FIELD_ID);
    if (this_node->physical == PHYSICAL_FIXED_LEN_BYTE_ARRAY)
        MARK(&element, ELEMENT_TYPE_LENGTH);
    if (said->kind == LOGICAL_DECIMAL)
        element.present |= 1U << ELEMENT_SCALE | 1U << ELEMENT_PRECISION;
    if (said->kind != LOGICAL_NONE && said->kind != LOGICAL_INTERVAL)
        MARK(&element, ELEMENT_LOGICAL_TYPE);
    set_converted_type(&element, said);
    return element;
}

int32_t stored_width(const node *primitive) {
    static const int32_t widths[] = {
        [PHYSICAL_BOOLEAN] = 1, [PHYSICAL_INT32] = 4,  [PHYSICAL_INT64] = 8,      [PHYSICAL_INT96] = 12,
        [PHYSICAL_FLOAT] = 4,   [PHYSICAL_DOUBLE] = 8, [PHYSICAL_BYTE_ARRAY] = 0,
    };
    return primitive->physical == PHYSICAL_FIXED_LEN_BYTE_ARRAY ? primitive->type_length : widths[primitive->physical];
}

static int32_t type_of(const node *primitive) {
    static const int32_t plain_types[] = {
        [PHYSICAL_BOOLEAN] = CREAK_TYPE_BOOLEAN,   [PHYSICAL_INT32] = CREAK_TYPE_INT32,
        [PHYSICAL_INT64] = CREAK_TYPE_INT64,       [PHYSICAL_INT96] = CREAK_TYPE_TIMESTAMP,
        [PHYSICAL_FLOAT] = CREAK_TYPE_FLOAT,       [PHYSICAL_DOUBLE] = CREAK_TYPE_DOUBLE,
        [PHYSICAL_BYTE_ARRAY] = CREAK_TYPE_BINARY, [PHYSICAL_FIXED_LEN_BYTE_ARRAY] = CREAK_TYPE_FIXED_BINARY,
    };
    const annotation *said = &primitive->annotation;
    switch (said->kind) {
    case LOGICAL_STRING:
    case LOGICAL_ENUM:
    case LOGICAL_JSON: return CREAK_TYPE_STRING;
    case LOGICAL_DECIMAL: return CREAK_TYPE_DECIMAL;
    case LOGICAL_DATE: return CREAK_TYPE_DATE;
    case LOGICAL_TIME: return CREAK_TYPE_TIME;
    case LOGICAL_TIMESTAMP: return CREAK_TYPE_TIMESTAMP;
    case LOGICAL_INTERVAL: return CREAK_TYPE_INTERVAL;
    case LOGICAL_UUID: return CREAK_TYPE_UUID;
    case LOGICAL_FLOAT16: return CREAK_TYPE_FLOAT16;
    case LOGICAL_UNKNOWN: return CREAK_TYPE_NULL;
    case LOGICAL_INTEGER:
        return (said->is_signed ? CREAK_TYPE_INT8 : CREAK_TYPE_UINT8) + __builtin_ctz((unsigned)said->bit_width / 8);
    default: return plain_types[primitive->physical];
    }
}

void field_set_primitive_type(creak_field *field) {
    const node *primitive = field->node;
    const annotation *said = &primitive->annotation;
    field->type = type_of(primitive);
    field->width = MAX(stored_width(primitive), 0);
    if (field->type == CREAK_TYPE_NULL || field->type == CREAK_TYPE_BOOLEAN) {
        field->width = 0;
    } else if (node_may_need_nanos(primitive)) {
        field->width = 8;
        field->scale = 6;
        field->is_utc = said->is_utc;
    } else if (said->kind == LOGICAL_INTEGER) {
        field->width = said->bit_width / 8;
    } else if (said->kind == LOGICAL_DECIMAL) {
        field->width = said->precision > DECIMAL128_DIGITS ? 32 : 16;
        field->precision = said->precision;
        field->scale = said->scale;
    } else if (said->kind == LOGICAL_TIME || said->kind == LOGICAL_TIMESTAMP) {
        field->width = MIN(field->width, 8);
        field->scale = unit_is_known(said->unit) ? 3 * said->unit : 0;
        field->is_utc = said->is_utc;
    }
}

void node_set_type(node *primitive, const creak_field *field) {
    annotation said = {0};
    int32_t physical = field->width == 8 ? PHYSICAL_INT64 : PHYSICAL_INT32;
    switch (field->type) {
    case CREAK_TYPE_INT32:
    case CREAK_TYPE_INT64: break;
    case CREAK_TYPE_DATE: said.kind = LOGICAL_DATE; break;
    case CREAK_TYPE_BOOLEAN: physical = PHYSICAL_BOOLEAN; break;
    case CREAK_TYPE_FLOAT: physical = PHYSICAL_FLOAT; break;
    case CREAK_TYPE_DOUBLE: physical = PHYSICAL_DOUBLE; break;
    case CREAK_TYPE_STRING:
    case CREAK_TYPE_BINARY:
        physical = PHYSICAL_BYTE_ARRAY;
        said.kind = field->type == CREAK_TYPE_STRING ? LOGICAL_STRING : LOGICAL_NONE;
        break;
    case CREAK_TYPE_DECIMAL:
        physical = PHYSICAL_FIXED_LEN_BYTE_ARRAY;
        said = (annotation){.kind = LOGICAL_DECIMAL, .precision = field->precision, .scale = field->scale};
        break;
    case CREAK_TYPE_TIME:
    case CREAK_TYPE_TIMESTAMP:
        said = (annotation){.kind = field->type == CREAK_TYPE_TIME ? LOGICAL_TIME : LOGICAL_TIMESTAMP,
                            .unit = field->scale / 3,
                            .is_utc = field->is_utc};
        break;
    default:
        said = (annotation){
            .kind = LOGICAL_INTEGER, .bit_width = 8 * field->width, .is_signed = type_is_signed_integer(field->type)};
    }
    primitive->physical = physical;
    primitive->type_length = physical == PHYSICAL_FIXED_LEN_BYTE_ARRAY ? field->width : 0;
    primitive->annotation = said;
}

const char *node_logical_name(const node *named, char room[LOGICAL_NAME_SIZE]) {
    if (!named->annotation.ignored)
        return named->annotation.kind == LOGICAL_NONE ? NULL : name_of(&named->annotation, 0, room, LOGICAL_NAME_SIZE);
    snprintf(room, LOGICAL_NAME_SIZE, "%s", named->logical_name);
    return room;
}
