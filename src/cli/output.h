/* A growing buffer, and the descriptor that it drains to. A failure is remembered, so only the end needs a check. */
#ifndef CREAK_CLI_OUTPUT_H
#define CREAK_CLI_OUTPUT_H

#include <creak/base.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* A zeroed one is a buffer alone, which is never flushed. */
typedef struct output {
    char *data;
    size_t size, capacity;
    int descriptor;
    int failure; /* an errno; nothing more is written after one */
    bool is_terminal, has_colour;
} output;

output output_open(int descriptor);
void output_clear(output *out);

void output_fail(output *out, int number);
bool output_grow(output *out, size_t more);

static inline void output_bytes(output *out, const void *bytes, size_t size) {
    if (size && (size <= out->capacity - out->size || output_grow(out, size))) {
        memcpy(out->data + out->size, bytes, size);
        out->size += size;
    }
}

static inline void output_text(output *out, const char *text) {
    output_bytes(out, text, strlen(text));
}

static inline creak_bytes bytes_of(const char *text) {
    return (creak_bytes){(const uint8_t *)text, strlen(text)};
}

/* What has not been written yet. */
static inline creak_bytes output_held(const output *out) {
    return (creak_bytes){(const uint8_t *)out->data, out->size};
}

__attribute__((format(printf, 2, 3))) void output_format(output *out, const char *format, ...);
void output_repeat(output *out, const char *text, size_t times);
/* For whatever came from a file or a user, and may reach a terminal. */
void output_escaped(output *out, creak_bytes text);
/* The same in at most `most` columns, which is over 3: the end of a longer text gives way to "...". */
void output_shortened(output *out, creak_bytes text, size_t most);
/* "1 row" or "2 rows". */
void output_count(output *out, int64_t count, const char *noun);

/* Parameters of the terminal's SGR sequence. */
#define PLAIN "0"
#define BOLD "1"
#define FAINT "2"
#define RED "1;31"
#define GREEN "32"
#define YELLOW "33"
/* Both add no sequence where there is no colour. */
void output_colour(output *out, const char *colour);
void output_coloured(output *out, const char *colour, const char *text);

/* Nothing is written but by these three, which are false after any failure. The second waits for enough to have come.
 */
bool output_flush(output *out);
bool output_drain(output *out);
/* Flushes, and then writes the bytes without a copy. */
bool output_write(output *out, creak_bytes bytes);

/* The terminal's columns, or 80. */
size_t output_width(const output *out);
/* The columns that escaped text takes. */
size_t display_width(creak_bytes text);

#endif
