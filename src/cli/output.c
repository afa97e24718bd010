#include "output.h"

#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

enum { DRAIN_SIZE = 64 * 1024, USUAL_WIDTH = 80 };

output output_open(int descriptor) {
    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
    output out = {.descriptor = descriptor, .is_terminal = isatty(descriptor)};
    out.has_colour = out.is_terminal && !(no_colour && *no_colour) && !(terminal && strcmp(terminal, "dumb") == 0);
    return out;
}

void output_clear(output *out) {
    free(out->data);
    out->data = NULL;
    out->size = out->capacity = 0;
}

void output_fail(output *out, int number) {
    if (!out->failure)
        out->failure = number;
}

bool output_grow(output *out, size_t more) {
    if (more <= out->capacity - out->size)
        return true;
    size_t capacity = out->size + more + out->capacity + 256;
    char *data = realloc(out->data, capacity);
    if (!data) {
        output_fail(out, ENOMEM);
        return false;
    }
    out->data = data;
    out->capacity = capacity;
    return true;
}

void output_format(output *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text;
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (size < 0) {
        output_fail(out, ENOMEM);
        return;
    }
    output_bytes(out, text, (size_t)size);
    free(text);
}

void output_repeat(output *out, const char *text, size_t times) {
    size_t size = strlen(text);
    while (times-- > 0)
        output_bytes(out, text, size);
}

static bool is_plain_ascii(creak_bytes text) {
    bool plain = true;
    for (size_t i = 0; i < text.size; i++)
        plain &= text.data[i] >= ' ' && text.data[i] <= '~';
    return plain;
}

void output_escaped(output *out, creak_bytes text) {
    if (is_plain_ascii(text)) {
        output_bytes(out, text.data, text.size);
        return;
    }
    char *escaped = creak_escape(text);
    if (escaped)
        output_text(out, escaped);
    else
        output_fail(out, ENOMEM);
    free(escaped);
}

void output_count(output *out, int64_t count, const char *noun) {
    const char *plural = noun[strlen(noun) - 1] == 'x' ? "es" : "s";
    output_format(out, "%" PRId64 " %s%s", count, noun, count == 1 ? "" : plural);
}

void output_colour(output *out, const char *colour) {
    if (out->has_colour)
        output_format(out, "\033[%sm", colour);
}

void output_coloured(output *out, const char *colour, const char *text) {
    output_colour(out, colour);
    output_text(out, text);
    output_colour(out, PLAIN);
}

static void write_all(output *out, creak_bytes bytes) {
    for (size_t done = 0; done < bytes.size && !out->failure;) {
        ssize_t written = write(out->descriptor, bytes.data + done, bytes.size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = out->descriptor, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            output_fail(out, errno);
    }
}

bool output_write(output *out, creak_bytes bytes) {
    write_all(out, output_held(out));
    out->size = 0;
    write_all(out, bytes);
    return !out->failure;
}

bool output_flush(output *out) {
    return output_write(out, (creak_bytes){0});
}

bool output_drain(output *out) {
    return out->size >= DRAIN_SIZE || out->is_terminal ? output_flush(out) : !out->failure;
}

size_t output_width(const output *out) {
    struct winsize size;
    return ioctl(out->descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : USUAL_WIDTH;
}

/* Measures the longest start of `text` that takes at most `most` columns, and cuts `text` to it. */
static size_t fit(creak_bytes *text, size_t most) {
    static bool has_locale;
    if (is_plain_ascii(*text))
        return text->size = text->size < most ? text->size : most;
    if (!has_locale)
        setlocale(LC_CTYPE, "C.UTF-8");
    has_locale = true;
    size_t width = 0, at = 0;
    while (at < text->size) {
        wchar_t character;
        int size = mbtowc(&character, (const char *)text->data + at, text->size - at);
        size_t columns = size > 0 && wcwidth(character) >= 0 ? (size_t)wcwidth(character) : 1;
        if (columns > most - width)
            break;
        width += columns;
        at += size > 0 ? (size_t)size : 1;
    }
    text->size = at;
    return width;
}

size_t display_width(creak_bytes text) {
    return fit(&text, SIZE_MAX);
}

void output_shortened(output *out, creak_bytes text, size_t most) {
    size_t start = out->size;
    output_escaped(out, text);
    if (out->size == start)
        return;
    creak_bytes added = {(const uint8_t *)out->data + start, out->size - start};
    if (display_width(added) <= most)
        return;
    fit(&added, most - 3);
    out->size = start + added.size;
    output_text(out, "...");
}
