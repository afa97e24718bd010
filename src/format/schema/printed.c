#include "format/schema/printed.h"

#include "format/schema/typed.h"

#include <strings.h>

#define BRANCH "|-- "
#define BOX_SIDE "\xe2\x94\x82"

enum { DEEPEST_TREE = 64 };

static creak_bytes trimmed(const uint8_t *start, const uint8_t *end) {
    while (start < end && *start <= ' ')
        start++;
    while (end > start && end[-1] <= ' ')
        end--;
    return (creak_bytes){start, (size_t)(end - start)};
}

static const uint8_t *end_of(creak_bytes bytes) {
    return bytes.data + bytes.size;
}

static bool starts_with(creak_bytes bytes, const char *start) {
    return bytes.size >= strlen(start) && strncasecmp((const char *)bytes.data, start, strlen(start)) == 0;
}

static bool is_word(creak_bytes bytes, const char *word) {
    return bytes.size == strlen(word) && starts_with(bytes, word);
}

/* Cuts `*rest` at the first `mark`, and gives what lies before it. False, and no change, if there is none. */
static bool take_until(creak_bytes *rest, const char *mark, creak_bytes *before) {
    for (size_t i = 0; i < rest->size; i++)
        if (rest->data[i] == (uint8_t)*mark && starts_with((creak_bytes){rest->data + i, rest->size - i}, mark)) {
            *before = trimmed(rest->data, rest->data + i);
            *rest = (creak_bytes){rest->data + i + strlen(mark), rest->size - i - strlen(mark)};
            return true;
        }
    return false;
}

static bool next_line(creak_bytes *rest, creak_bytes *line) {
    if (!rest->size)
        return false;
    if (!take_until(rest, "\n", line)) {
        *line = trimmed(rest->data, end_of(*rest));
        rest->size = 0;
    }
    return true;
}

/* The fields of the tree that have begun and not ended. */
typedef struct open_field {
    bool is_nested, names_children, is_required, has_child;
} open_field;

static void close_field(text *out, const open_field *field) {
    text_add(out, field->is_nested ? ">" : "");
    text_add(out, field->is_required ? " NOT NULL" : "");
}

/* `line` is "name: type (nullable = true)". */
static open_field open_branch(text *out, open_field *parent, creak_bytes line) {
    creak_bytes name = {0}, type;
    take_until(&line, ": ", &name);
    if (!take_until(&line, " (", &type))
        type = line;
    text_add(out, parent->has_child ? ", " : "");
    parent->has_child = true;
    if (parent->names_children)
        typed_schema_add_name(out, name);
    text_put(out, ' ');
    text_add_bytes(out, type.data, type.size);
    open_field field = {.names_children = is_word(type, "struct"), .is_required = take_until(&line, "= false", &name)};
    field.is_nested = field.names_children || is_word(type, "array") || is_word(type, "map");
    text_add(out, field.is_nested ? "<" : "");
    return field;
}

static void add_tree(text *out, creak_bytes rest) {
    open_field open[DEEPEST_TREE + 1] = {{.names_children = true}};
    size_t depth = 0;
    for (creak_bytes line, indent; next_line(&rest, &line);) {
        if (!take_until(&line, BRANCH, &indent))
            continue;
        size_t parent = 0;
        for (size_t i = 0; i < indent.size; i++)
            parent += indent.data[i] == '|';
        for (; depth > MIN(parent, DEEPEST_TREE - 1); depth--)
            close_field(out, &open[depth]);
        open[depth + 1] = open_branch(out, &open[depth], line);
        depth++;
    }
    for (; depth > 0; depth--)
        close_field(out, &open[depth]);
}

static bool take_cell(creak_bytes *line, creak_bytes *cell) {
    return take_until(line, BOX_SIDE, cell) || take_until(line, "|", cell);
}

/* The heading is the first row, and in DuckDB's box also a row with the types of the cells. Spark lists the partition
 * keys again after a row that starts with '#'. */
static void add_table(text *out, creak_bytes rest) {
    size_t row = 0;
    for (creak_bytes line, margin, name, type; next_line(&rest, &line);) {
        if (!take_cell(&line, &margin) || !take_cell(&line, &name) || !take_cell(&line, &type))
            continue;
        bool is_heading = row == 0 ? is_word(type, "column_type") || is_word(type, "data_type")
                                   : row == 1 && is_word(name, "varchar");
        row++;
        if (starts_with(name, "# "))
            return;
        if (is_heading || !type.size || *type.data == '-')
            continue;
        typed_schema_add_name(out, name);
        text_put(out, ' ');
        text_add_bytes(out, type.data, type.size);
        text_put(out, '\n');
    }
}

void add_as_column_list(text *out, creak_bytes printed) {
    creak_bytes all = trimmed(printed.data, end_of(printed)), rest = all, first = {0};
    next_line(&rest, &first);
    if (is_word(first, "root") || starts_with(first, BRANCH))
        add_tree(out, all);
    else if (starts_with(first, "+-") || starts_with(first, "|") || starts_with(first, "\xe2\x94"))
        add_table(out, all);
    else
        text_add_bytes(out, all.data, all.size);
}
