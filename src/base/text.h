/* A growing string. A zeroed one is empty. A failed allocation is remembered, so only the end needs a check. */
#ifndef CREAK_BASE_TEXT_H
#define CREAK_BASE_TEXT_H

#include "base/cursor.h"

#include <stdarg.h>

typedef struct text {
    char *data; /* NUL-terminated once anything was added */
    size_t size, capacity;
    bool failed;
} text;

bool text_grow(text *out, size_t more);

/* Where up to `more` bytes may be written, which text_end_at then adds. NULL without memory. */
static inline char *text_room(text *out, size_t more) {
    return more < out->capacity - out->size || text_grow(out, more) ? out->data + out->size : NULL;
}

static inline void text_end_at(text *out, char *end) {
    *end = '\0';
    out->size = (size_t)(end - out->data);
}

static inline void text_put(text *out, char letter) {
    char *at = text_room(out, 1);
    if (at) {
        *at = letter;
        text_end_at(out, at + 1);
    }
}

void text_add_bytes(text *out, const void *bytes, size_t size);
void text_add(text *out, const char *string);
PRINTF_LIKE(2) void text_format(text *out, const char *format, ...);
__attribute__((format(printf, 2, 0))) void text_vformat(text *out, const char *format, va_list arguments);

/* Makes any bytes one line of UTF-8 that is safe on a terminal: controls and invalid bytes become \n, \x1b and so on.
 */
void text_add_escaped(text *out, creak_bytes bytes);
/* A JSON string, in quotes. Every control is escaped, and an invalid byte becomes U+FFFD. */
void text_add_json(text *out, creak_bytes bytes);

/* Hands over the string, to be freed with free(), and leaves `out` empty. NULL if memory ran out at any point. */
char *text_finish(text *out);

#endif
