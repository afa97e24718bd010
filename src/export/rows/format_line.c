/* A row as a line of JSON, or as a record of RFC 4180. */
#include "base/words.h"
#include "export/rows/format.h"

#include <creak/rows.h>
#include <stdlib.h>

enum { KEY_SLACK = 16 }; /* a short key is copied as this many bytes, which takes no call */

bool line_format_prepare(line_format *format) {
    format->is_plain = !format->null_text.size && strchr(",;|\t ", format->delimiter);
    if (format->style & CREAK_PRINT_CSV)
        return true;
    int32_t count = format->schema->child_count;
    format->key_ends = malloc(((size_t)count + 1) * sizeof *format->key_ends);
    for (int32_t i = 0; i < count && format->key_ends; i++) {
        text_put(&format->keys, i ? ',' : '{');
        format_key(&format->keys, &format->schema->children[i]);
        format->key_ends[i] = format->keys.size;
    }
    text_add_bytes(&format->keys, (char[KEY_SLACK]){0}, KEY_SLACK);
    return format->key_ends && !format->keys.failed;
}

void line_format_clear(line_format *format) {
    free(format->keys.data);
    free(format->key_ends);
}

static void add_json_line(const printer *to, const line_format *format, const array *columns, int64_t slot) {
    const creak_field *root = format->schema;
    size_t start = 0;
    for (int32_t i = 0; i < root->child_count; start = format->key_ends[i++]) {
        size_t size = format->key_ends[i] - start;
        char *at = text_room(to->out, size + KEY_SLACK);
        if (!at)
            return;
        if (size <= KEY_SLACK)
            memcpy(at, format->keys.data + start, KEY_SLACK);
        else
            memcpy(at, format->keys.data + start, size);
        to->out->size += size;
        format_json(to, &root->children[i], &columns[i], slot);
    }
    if (!start)
        text_put(to->out, '{');
    text_put(to->out, '}');
    text_put(to->out, '\n');
}

static size_t after_digits(creak_bytes value, size_t at) {
    while (at < value.size && value.data[at] >= '0' && value.data[at] <= '9')
        at++;
    return at;
}

static size_t after_any(creak_bytes value, size_t at, uint8_t one, uint8_t other) {
    return at + (at < value.size && (value.data[at] == one || value.data[at] == other));
}

/* Whether the text from `start` on is like -5, +0.5 or -1e-3, which a spreadsheet reads as it is written. */
static bool is_plain_number(creak_bytes value, size_t start) {
    size_t digits = after_any(value, start, '+', '-'), point = after_digits(value, digits);
    size_t fraction = after_any(value, point, '.', '.'), end = after_digits(value, fraction);
    if (point == digits && end == fraction)
        return false;
    size_t sign = after_any(value, end, 'e', 'E'), exponent = after_any(value, sign, '+', '-');
    return end == value.size || (sign > end && exponent < value.size && after_digits(value, exponent) == value.size);
}

/* A spreadsheet may trim leading spaces first. */
static inline bool is_formula(creak_bytes value) {
    static const bool starts_formula[256] = {
        ['='] = true, ['+'] = true, ['-'] = true, ['@'] = true, ['\t'] = true, ['\n'] = true, ['\r'] = true};
    size_t start = 0;
    while (start < value.size && value.data[start] == ' ')
        start++;
    return start < value.size && starts_formula[value.data[start]] && !is_plain_number(value, start);
}

/* An empty text, and the one that stands for null, are quoted to tell them from a null. */
static bool needs_quotes(const line_format *format, creak_bytes value) {
    bool found = !value.size || bytes_equal(value, format->null_text);
    for (const uint8_t *at = value.data; at < value.data + value.size && !found; at++)
        found = *at == (uint8_t)format->delimiter || *at == '"' || *at == '\n' || *at == '\r';
    return found;
}

static void add_part(text *out, const line_format *format, creak_bytes part) {
    if (format->style & CREAK_PRINT_FOR_TERMINAL)
        text_add_escaped(out, part);
    else
        text_add_bytes(out, part.data, part.size);
}

static void add_field(text *out, const line_format *format, creak_bytes value, bool escapes_formula) {
    bool quoted = needs_quotes(format, value);
    if (quoted)
        text_put(out, '"');
    if (escapes_formula)
        text_put(out, '\'');
    for (const uint8_t *quote; quoted && (quote = memchr(value.data, '"', value.size));) {
        size_t size = (size_t)(quote + 1 - value.data);
        add_part(out, format, (creak_bytes){value.data, size});
        text_put(out, '"');
        value = (creak_bytes){quote + 1, value.size - size};
    }
    add_part(out, format, value);
    if (quoted)
        text_put(out, '"');
}

static inline uint64_t csv_special_bytes(uint64_t word, uint8_t delimiter) {
    return bytes_below(word, ' ') | bytes_equal_to(word, '"') | bytes_equal_to(word, delimiter);
}

/* Returns whether the string is a formula. Most strings are simply copied. */
static inline bool add_string(text *out, const line_format *format, creak_bytes value) {
    bool formula = is_formula(value);
    bool may_copy =
        !formula && value.size && !(format->style & CREAK_PRINT_FOR_TERMINAL) && !bytes_equal(value, format->null_text);
    char *at = may_copy ? text_room(out, value.size) : NULL;
    if (at && copy_unless_any(at, value, csv_special_bytes, (uint8_t)format->delimiter))
        text_end_at(out, at + value.size);
    else
        add_field(out, format, value, formula && !(format->style & CREAK_PRINT_NO_ESCAPE_FORMULAS));
    return formula;
}

/* Turns the text from `start` on into a field. The field is written behind it, and then moved into its place. */
static void quote_from(text *out, const line_format *format, size_t start) {
    size_t size = out->size - start;
    if (out->failed || !needs_quotes(format, (creak_bytes){(uint8_t *)out->data + start, size}) ||
        !text_room(out, 2 * size + 2)) /* JSON has nothing for a terminal to escape, so no more is needed */
        return;
    add_field(out, format, (creak_bytes){(uint8_t *)out->data + start, size}, false);
    memmove(out->data + start, out->data + start + size, out->size - start - size);
    text_end_at(out, out->data + out->size - size);
}

static int64_t add_csv_line(const printer *to, const line_format *format, const array *columns, int64_t slot) {
    text *out = to->out;
    int64_t formulas = 0;
    for (int32_t i = 0; i < format->schema->child_count; i++) {
        const creak_field *field = &format->schema->children[i];
        if (i)
            text_put(out, format->delimiter);
        if (array_is_null(&columns[i], slot)) {
            text_add_bytes(out, format->null_text.data, format->null_text.size);
        } else if (field->type == CREAK_TYPE_STRING) {
            formulas += add_string(out, format, array_bytes(&columns[i], slot));
        } else {
            size_t start = out->size;
            format_text(to, field, &columns[i], slot);
            if (!format->is_plain || field->child_count)
                quote_from(out, format, start);
        }
    }
    text_put(out, '\r');
    text_put(out, '\n');
    return formulas;
}

int64_t format_csv_header(const printer *to, const line_format *format) {
    int64_t formulas = 0;
    for (int32_t i = 0; i < format->schema->child_count; i++) {
        if (i)
            text_put(to->out, format->delimiter);
        formulas += add_string(to->out, format, bytes_of_text(format->schema->children[i].name));
    }
    text_add(to->out, "\r\n");
    return formulas;
}

int64_t format_line(const printer *to, const line_format *format, const array *columns, int64_t slot) {
    if (format->style & CREAK_PRINT_CSV)
        return add_csv_line(to, format, columns, slot);
    add_json_line(to, format, columns, slot);
    return 0;
}
