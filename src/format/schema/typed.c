#include "format/schema/typed.h"

#include "base/list.h"
#include "base/utf8.h"
#include "format/schema/nodes.h"
#include "format/schema/printed.h"
#include "format/schema/types.h"

#include <stdlib.h>
#include <strings.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

enum {
    DEEPEST = 60,               /* nodes, so that a set of levels fits 64 bits */
    MOST_PATH_BYTES = 64 << 20, /* of all nodes together */
    GREATEST_NUMBER = 1 << 30,
    BYTES_QUOTED = 30,
};

/* What may follow a type's name in brackets. */
typedef enum parameters { NO_PARAMETERS, IGNORED, WIDTH, DIGITS, FRACTION } parameters;

typedef struct primitive_type {
    const char *names; /* each ends in a space */
    int32_t physical, width;
    annotation said;
    parameters takes;
} primitive_type;

#define INTEGER(bits, has_sign) \
    { .kind = LOGICAL_INTEGER, .bit_width = (bits), .is_signed = (has_sign) }
#define FIXED PHYSICAL_FIXED_LEN_BYTE_ARRAY

static const primitive_type primitive_types[] = {
    {"BOOLEAN BOOL ", PHYSICAL_BOOLEAN},
    {"TINYINT BYTE INT8 ", PHYSICAL_INT32, 0, INTEGER(8, true)},
    {"SMALLINT SHORT INT16 ", PHYSICAL_INT32, 0, INTEGER(16, true)},
    {"INT INTEGER INT32 ", PHYSICAL_INT32},
    {"BIGINT LONG INT64 ", PHYSICAL_INT64},
    {"UTINYINT UINT8 ", PHYSICAL_INT32, 0, INTEGER(8, false)},
    {"USMALLINT UINT16 ", PHYSICAL_INT32, 0, INTEGER(16, false)},
    {"UINTEGER UINT32 ", PHYSICAL_INT32, 0, INTEGER(32, false)},
    {"UBIGINT UINT64 ", PHYSICAL_INT64, 0, INTEGER(64, false)},
    {"FLOAT16 ", FIXED, 2, {LOGICAL_FLOAT16}},
    {"FLOAT REAL FLOAT32 ", PHYSICAL_FLOAT},
    {"DOUBLE FLOAT64 HUGEINT UHUGEINT ", PHYSICAL_DOUBLE}, /* DuckDB writes its widest integers so */
    {"DECIMAL NUMERIC DEC ", FIXED, 16, {LOGICAL_DECIMAL}, DIGITS},
    {"STRING VARCHAR TEXT CHAR ENUM ", PHYSICAL_BYTE_ARRAY, 0, {LOGICAL_STRING}, IGNORED},
    {"JSON ", PHYSICAL_BYTE_ARRAY, 0, {LOGICAL_JSON}},
    {"BINARY BLOB BYTEA FIXED ", PHYSICAL_BYTE_ARRAY, 0, {LOGICAL_NONE}, WIDTH},
    {"UUID ", FIXED, 16, {LOGICAL_UUID}},
    {"INTERVAL ", FIXED, 12, {LOGICAL_INTERVAL}},
    {"DATE ", PHYSICAL_INT32, 0, {LOGICAL_DATE}},
    {"TIME ", PHYSICAL_INT64, 0, {LOGICAL_TIME}, FRACTION},
    {"TIME_NS ", PHYSICAL_INT64, 0, {LOGICAL_TIME, .unit = UNIT_NANOS}},
    {"TIMETZ ", PHYSICAL_INT64, 0, {LOGICAL_TIME, .is_utc = true}, FRACTION},
    {"TIMESTAMP TIMESTAMP_NTZ DATETIME ", PHYSICAL_INT64, 0, {LOGICAL_TIMESTAMP}, FRACTION},
    {"TIMESTAMPTZ TIMESTAMP_LTZ ", PHYSICAL_INT64, 0, {LOGICAL_TIMESTAMP, .is_utc = true}, FRACTION},
    {"TIMESTAMP_S TIMESTAMP_MS ", PHYSICAL_INT64, 0, {LOGICAL_TIMESTAMP, .unit = UNIT_MILLIS}},
    {"TIMESTAMP_NS ", PHYSICAL_INT64, 0, {LOGICAL_TIMESTAMP, .unit = UNIT_NANOS}},
    {"INT96 ", PHYSICAL_INT96},
    {"VOID NULL ", PHYSICAL_INT32, 0, {LOGICAL_UNKNOWN}},
};

typedef struct schema_parser {
    char *at; /* in a copy that ends in a NUL; names are unquoted in place */
    bool is_on_new_line;
    LIST(node) nodes;
    int32_t depth, deepest; /* of the latest node, and of any in the type that is being parsed */
    size_t prefix_size, path_bytes;
    creak_bytes name; /* of the latest field */
    creak_error *error;
} schema_parser;

static bool is_word_letter(char letter) {
    return letter == '_' || (letter >= '0' && letter <= '9') || ((letter | 32) >= 'a' && (letter | 32) <= 'z');
}

static size_t word_size(const char *at) {
    size_t size = 0;
    while (is_word_letter(at[size]))
        size++;
    return size;
}

static size_t space_size(const char *at) {
    if (at[0] == '-' && at[1] == '-')
        return strcspn(at, "\n");
    return strncmp(at, NO_BREAK_SPACE, 2) == 0 ? 2 : *at && strchr(" \t\r\n", *at);
}

/* Passes `size` bytes, and the space after them. */
static void advance(schema_parser *in, size_t size) {
    in->at += size;
    for (in->is_on_new_line = false; (size = space_size(in->at)); in->at += size)
        in->is_on_new_line |= *in->at == '\n' || *in->at == '\r';
}

static bool refuse(schema_parser *in, const char *wanted) {
    if (in->error)
        return false;
    in->error = MISUSE(SCHEMA_SYNTAX, "The schema does not parse");
    if (in->name.size)
        in->error = error_with_more(in->error, " after the name '%.*s'", (int)MIN(in->name.size, 100), in->name.data);
    creak_bytes next = {(const uint8_t *)in->at, MIN(strcspn(in->at, "\r\n"), BYTES_QUOTED)};
    in->error = *in->at ? error_with_more(in->error, ": expected %s, but found '%.*s'", wanted,
                                          (int)utf8_valid_prefix(next), in->at)
                        : error_with_more(in->error, ": expected %s, but the text ends", wanted);
    return false;
}

static bool take_mark(schema_parser *in, char mark) {
    if (*in->at != mark)
        return false;
    advance(in, 1);
    return true;
}

/* Takes all of the words, which spaces separate, or none. */
static bool take_words(schema_parser *in, const char *words) {
    schema_parser ahead = *in;
    for (size_t size; (size = word_size(words)); words += size + (words[size] == ' ')) {
        if (word_size(ahead.at) != size || strncasecmp(ahead.at, words, size) != 0)
            return false;
        advance(&ahead, size);
    }
    *in = ahead;
    return true;
}

/* A new line may start the next column, which may have any name. */
static bool take_suffix(schema_parser *in, const char *words) {
    return !in->is_on_new_line && take_words(in, words);
}

static bool take_number(schema_parser *in, int32_t least, int32_t most, const char *wanted, int32_t *out) {
    size_t size = strspn(in->at, "0123456789");
    long long number = size && size <= 10 ? strtoll(in->at, NULL, 10) : -1;
    if (number < least || number > most)
        return refuse(in, wanted);
    *out = (int32_t)number;
    advance(in, size);
    return true;
}

/* A quote is doubled within its own kind. In a string, Spark puts a backslash before it instead. */
static bool take_quoted(schema_parser *in, creak_bytes *out) {
    char quote = *in->at, *end = in->at + 1;
    for (; *end && (*end != quote || end[1] == quote); end++)
        end += *end == quote || (quote == '\'' && *end == '\\' && end[1]);
    if (!*end)
        return refuse(in, "a closing quote");
    char *written = in->at;
    for (const char *from = in->at + 1; from < end; from += 1 + (*from == quote))
        *written++ = *from;
    *out = (creak_bytes){(const uint8_t *)in->at, (size_t)(written - in->at)};
    advance(in, (size_t)(end + 1 - in->at));
    return true;
}

static bool is_quote(char letter) {
    return letter == '"' || letter == '`' || letter == '\'';
}

static bool take_name(schema_parser *in, creak_bytes *out) {
    if (is_quote(*in->at))
        return take_quoted(in, out);
    size_t size = 0;
    while (!strchr(":,;<>()[]\"`", in->at[size]) && !space_size(in->at + size))
        size++;
    if (!size)
        return refuse(in, "a column's name");
    *out = (creak_bytes){(const uint8_t *)in->at, size};
    advance(in, size);
    return true;
}

/* Passes a word, a string, or brackets with all that they hold. */
static bool skip_term(schema_parser *in) {
    size_t open = 0;
    do {
        creak_bytes unused;
        if (!*in->at || (*in->at == ')' && !open))
            return refuse(in, open ? "')'" : "a value");
        open = open + (*in->at == '(') - (*in->at == ')');
        if (!is_quote(*in->at))
            advance(in, MAX(word_size(in->at), 1));
        else if (!take_quoted(in, &unused))
            return false;
    } while (open);
    return true;
}

static bool take_parameters(schema_parser *in, parameters takes, node *column) {
    annotation *said = &column->annotation;
    int32_t digits = 0;
    if (takes == NO_PARAMETERS || *in->at != '(')
        return takes != DIGITS || refuse(in, "a decimal's digits and scale, as in DECIMAL(12,2)");
    if (takes == IGNORED)
        return skip_term(in);
    advance(in, 1);
    bool is_valid;
    if (takes == WIDTH) {
        column->physical = FIXED;
        is_valid = take_number(in, 1, GREATEST_NUMBER, "a width of 1 byte or more", &column->type_length);
    } else if (takes == DIGITS) {
        is_valid = take_number(in, 1, DECIMAL256_DIGITS, "1 to 76 digits", &said->precision) &&
                   (!take_mark(in, ',') ||
                    take_number(in, 0, said->precision, "a scale of no more than the digits", &said->scale));
    } else {
        is_valid = take_number(in, 0, 9, "0 to 9 digits of a second", &digits);
        said->unit = MAX((digits + 2) / 3, UNIT_MILLIS);
    }
    return is_valid && (take_mark(in, ')') || refuse(in, "')'"));
}

static const primitive_type *take_type_name(schema_parser *in) {
    size_t size = word_size(in->at);
    for (const primitive_type *type = primitive_types; type < primitive_types + COUNT_OF(primitive_types); type++)
        for (const char *name = type->names; *name; name += word_size(name) + 1)
            if (word_size(name) == size && strncasecmp(name, in->at, size) == 0) {
                advance(in, size);
                return type;
            }
    return NULL;
}

static bool take_primitive(schema_parser *in, node *column) {
    const primitive_type *type = take_type_name(in);
    if (!type)
        return refuse(in, "a type, such as BIGINT, DOUBLE, STRING, DATE, TIMESTAMP or ARRAY<INT>");
    column->physical = type->physical;
    column->type_length = type->width;
    column->annotation = type->said;
    if (!take_parameters(in, type->takes, column))
        return false;
    if (type->physical == PHYSICAL_DOUBLE)
        take_suffix(in, "PRECISION");
    if (type->takes == FRACTION && !take_suffix(in, "WITHOUT TIME ZONE"))
        column->annotation.is_utc |= take_suffix(in, "WITH TIME ZONE") || take_suffix(in, "WITH LOCAL TIME ZONE");
    return true;
}

/* Puts a group at `index`, before the nodes from there on. */
static bool insert_node(schema_parser *in, size_t index, creak_bytes name, int32_t repetition) {
    node added = {.stored_name = name, .repetition = repetition, .physical = -1};
    if (!LIST_PUSH(&in->nodes, added)) {
        in->error = error_no_memory(NULL);
        return false;
    }
    node *nodes = in->nodes.items;
    memmove(nodes + index + 1, nodes + index, (in->nodes.count - 1 - index) * sizeof *nodes);
    nodes[index] = added;
    return true;
}

static bool check_depth(schema_parser *in) {
    return in->deepest <= DEEPEST || refuse(in, "no more than 60 levels, of which a list or map takes two");
}

/* Makes the field at `index`, which is the last, a list of what it was. */
static bool wrap_in_list(schema_parser *in, size_t index) {
    creak_bytes name = in->nodes.items[index].stored_name;
    in->nodes.items[index].stored_name = bytes_of_text("element");
    in->deepest += 2;
    if (!check_depth(in) || !insert_node(in, index, bytes_of_text("list"), REPETITION_REPEATED) ||
        !insert_node(in, index, name, REPETITION_OPTIONAL))
        return false;
    in->nodes.items[index].annotation.kind = LOGICAL_LIST;
    in->nodes.items[index].child_count = in->nodes.items[index + 1].child_count = 1;
    return true;
}

static bool take_field(schema_parser *in, creak_bytes name, int32_t repetition);

/* Gives the bracket that closes the one that comes next, or 0. */
static char take_opening(schema_parser *in) {
    return (char)(take_mark(in, '<') ? '>' : take_mark(in, '(') ? ')' : take_mark(in, '[') ? ']' : 0);
}

/* Commas or new lines separate the fields. `closing` is 0 for the end of the text. */
static bool take_members(schema_parser *in, size_t parent, char closing) {
    do {
        creak_bytes name = {0};
        if (!take_name(in, &name))
            return false;
        in->name = name;
        take_mark(in, ':');
        if (!take_field(in, name, REPETITION_OPTIONAL))
            return false;
        in->nodes.items[parent].child_count++;
    } while ((take_mark(in, ',') || in->is_on_new_line) && *in->at != closing);
    return *in->at == closing || refuse(in, closing ? "',' or a closing bracket" : "',' and the next column");
}

static bool take_entries(schema_parser *in, size_t index, bool is_map) {
    in->nodes.items[index].annotation.kind = is_map ? LOGICAL_MAP : LOGICAL_LIST;
    in->nodes.items[index].child_count = 1;
    if (!insert_node(in, index + 1, bytes_of_text(is_map ? "key_value" : "list"), REPETITION_REPEATED))
        return false;
    in->nodes.items[index + 1].child_count = 1 + is_map;
    in->depth++;
    bool is_valid = is_map ? take_field(in, bytes_of_text("key"), REPETITION_REQUIRED) &&
                                 (take_mark(in, ',') || refuse(in, "',' and the type of the map's values")) &&
                                 take_field(in, bytes_of_text("value"), REPETITION_OPTIONAL)
                           : take_field(in, bytes_of_text("element"), REPETITION_OPTIONAL);
    in->depth--;
    return is_valid;
}

static bool take_type(schema_parser *in, size_t index) {
    bool is_struct = take_words(in, "STRUCT") || take_words(in, "ROW"), is_map = !is_struct && take_words(in, "MAP");
    if (!is_struct && !is_map && !take_words(in, "ARRAY") && !take_words(in, "LIST"))
        return take_primitive(in, &in->nodes.items[index]);
    char closing = take_opening(in);
    if (!closing)
        return refuse(in, "'<' or '(' and what the type holds");
    return (is_struct ? take_members(in, index, closing) : take_entries(in, index, is_map)) &&
           (take_mark(in, closing) || refuse(in, "a closing bracket"));
}

static bool take_constraints(schema_parser *in, size_t index) {
    for (;;) {
        if (take_suffix(in, "NOT NULL") || take_suffix(in, "PRIMARY KEY")) {
            in->nodes.items[index].repetition = REPETITION_REQUIRED;
        } else if (take_suffix(in, "FIELD_ID")) {
            in->nodes.items[index].has_field_id = true;
            if (!take_number(in, 0, INT32_MAX, "the field's id", &in->nodes.items[index].field_id))
                return false;
        } else if (take_suffix(in, "COMMENT") || take_suffix(in, "DEFAULT") || take_suffix(in, "COLLATE")) {
            if (!skip_term(in))
                return false;
        } else if (!take_suffix(in, "NULL") && !take_suffix(in, "UNIQUE")) {
            return true;
        }
    }
}

static bool take_field(schema_parser *in, creak_bytes name, int32_t repetition) {
    size_t index = in->nodes.count;
    int32_t deepest_before = in->deepest, unused;
    in->deepest = ++in->depth;
    in->prefix_size += name.size;
    in->path_bytes += in->prefix_size + DEEPEST;
    if (in->path_bytes > MOST_PATH_BYTES)
        return refuse(in, "no more than 64 MiB of paths");
    if (!check_depth(in) || !insert_node(in, index, name, REPETITION_OPTIONAL) || !take_type(in, index))
        return false;
    while (take_mark(in, '['))
        if ((*in->at != ']' && !take_number(in, 0, GREATEST_NUMBER, "']'", &unused)) ||
            !(take_mark(in, ']') || refuse(in, "']'")) || !wrap_in_list(in, index))
            return false;
    in->nodes.items[index].repetition = repetition;
    in->prefix_size -= name.size;
    in->depth--;
    in->deepest = MAX(in->deepest, deepest_before);
    return take_constraints(in, index);
}

/* The columns may be those of CREATE TABLE, whose other clauses say nothing of a file, or lie in brackets. */
static bool take_schema(schema_parser *in) {
    if (take_words(in, "CREATE TABLE") || take_words(in, "CREATE OR REPLACE TABLE") ||
        take_words(in, "CREATE EXTERNAL TABLE")) {
        while (*in->at != '(')
            if (!skip_term(in))
                return false;
        return take_members(in, 0, take_opening(in));
    }
    schema_parser start = *in;
    (void)(take_words(in, "STRUCT") || take_words(in, "DATAFRAME"));
    char closing = take_opening(in);
    if (!closing)
        *in = start;
    return take_members(in, 0, closing) &&
           (!closing || (take_mark(in, closing) && !*in->at) || refuse(in, "the end of the text"));
}

creak_error *typed_schema_parse(creak_bytes typed, schema *out) {
    *out = (schema){0};
    if (utf8_valid_prefix(typed) < typed.size || memchr(typed.data, 0, typed.size))
        return MISUSE(SCHEMA_SYNTAX, "The schema is not text in UTF-8");
    size_t mark = typed.size >= 3 && memcmp(typed.data, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
    text columns = {0};
    add_as_column_list(&columns, (creak_bytes){typed.data + mark, typed.size - mark});
    text_put(&columns, '\n');
    char *copy = text_finish(&columns);
    if (!copy)
        return error_no_memory(NULL);
    schema_parser in = {.at = copy};
    advance(&in, 0);
    node_tree tree;
    if (insert_node(&in, 0, bytes_of_text("schema"), REPETITION_REQUIRED) && take_schema(&in) &&
        !(nodes_link(in.nodes.items, in.nodes.count, &tree) && schema_of_nodes(tree, out)))
        in.error = error_no_memory(NULL);
    free(in.nodes.items);
    free(copy);
    return in.error;
}

void typed_schema_add_name(text *out, creak_bytes name) {
    bool is_plain = name.size > 0;
    for (size_t i = 0; i < name.size; i++)
        is_plain &= is_word_letter((char)name.data[i]);
    text_add(out, is_plain ? "" : "\"");
    for (size_t i = 0; i < name.size; i++) {
        text_add(out, name.data[i] == '"' ? "\"" : "");
        text_put(out, (char)name.data[i]);
    }
    text_add(out, is_plain ? "" : "\"");
}
