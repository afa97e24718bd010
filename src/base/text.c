#include "base/text.h"

#include "base/list.h"
#include "base/utf8.h"
#include "base/words.h"

#include <stdio.h>
#include <stdlib.h>

bool text_grow(text *out, size_t more) {
    if (!out->failed && !list_reserve(&out->data, &out->capacity, MAX(out->size + more + 1, 64), 1))
        out->failed = true;
    return !out->failed;
}

void text_add_bytes(text *out, const void *bytes, size_t size) {
    if (!text_room(out, size))
        return;
    if (size)
        memcpy(out->data + out->size, bytes, size);
    out->size += size;
    out->data[out->size] = '\0';
}

void text_add(text *out, const char *string) {
    text_add_bytes(out, string, strlen(string));
}

void text_vformat(text *out, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    int size = vsnprintf(NULL, 0, format, arguments);
    if (size >= 0 && text_room(out, (size_t)size))
        out->size += (size_t)vsnprintf(out->data + out->size, (size_t)size + 1, format, again);
    va_end(again);
}

void text_format(text *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_vformat(out, format, arguments);
    va_end(arguments);
}

/* The code point of a character that a terminal acts on, or that ends a line or turns its direction; otherwise -1. */
static int control_code(const uint8_t *at, size_t size) {
    if (size == 1)
        return at[0] < 0x20 || at[0] == 0x7f ? at[0] : -1;
    if (size == 2)
        return at[0] == 0xc2 && at[1] < 0xa0 ? at[1] : -1;
    int code = size == 3 && at[0] == 0xe2 ? 0x2000 | (at[1] & 0x3f) << 6 | (at[2] & 0x3f) : 0;
    return (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069) ? code : -1;
}

static void add_escape(text *out, int code, bool json) {
    if (code == '\n' || code == '\r' || code == '\t')
        text_add(out, code == '\n' ? "\\n" : code == '\r' ? "\\r" : "\\t");
    else if (code == '"' || code == '\\')
        text_add(out, code == '"' ? "\\\"" : "\\\\");
    else if (json || code >= 0x80)
        text_format(out, "\\u%04x", (unsigned)code);
    else
        text_format(out, "\\x%02x", (unsigned)code);
}

static void add_with_escapes(text *out, creak_bytes bytes, bool json) {
    size_t plain_start = 0;
    for (size_t at = 0; at < bytes.size;) {
        uint8_t byte = bytes.data[at];
        bool quoted = json && (byte == '"' || byte == '\\');
        if (byte >= 0x20 && byte < 0x7f && !quoted) {
            at++;
            continue;
        }
        size_t size = utf8_character_size(bytes.data + at, bytes.size - at);
        int code = quoted ? byte : size ? control_code(bytes.data + at, size) : -1;
        if (size && code < 0) {
            at += size;
            continue;
        }
        text_add_bytes(out, bytes.data + plain_start, at - plain_start);
        if (size || json)
            add_escape(out, size ? code : 0xfffd, json);
        else
            text_format(out, "\\x%02x", byte);
        plain_start = at += MAX(size, 1);
    }
    if (plain_start < bytes.size)
        text_add_bytes(out, bytes.data + plain_start, bytes.size - plain_start);
}

void text_add_escaped(text *out, creak_bytes bytes) {
    add_with_escapes(out, bytes, false);
}

static inline uint64_t json_special_bytes(uint64_t word, uint8_t unused) {
    (void)unused;
    return bytes_outside_printable_ascii(word) | bytes_equal_to(word, '"') | bytes_equal_to(word, '\\');
}

void text_add_json(text *out, creak_bytes bytes) {
    char *at = text_room(out, bytes.size + 2);
    if (at && copy_unless_any(at + 1, bytes, json_special_bytes, 0)) {
        at[0] = at[bytes.size + 1] = '"';
        text_end_at(out, at + bytes.size + 2);
        return;
    }
    text_put(out, '"');
    add_with_escapes(out, bytes, true);
    text_put(out, '"');
}

char *text_finish(text *out) {
    text_add(out, "");
    char *string = out->failed ? NULL : out->data;
    if (!string)
        free(out->data);
    *out = (text){0};
    return string;
}

char *creak_escape(creak_bytes bytes) {
    text out = {0};
    text_add_escaped(&out, (creak_bytes){bytes.data, bytes.data ? bytes.size : 0});
    return text_finish(&out);
}
