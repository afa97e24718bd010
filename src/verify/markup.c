#include "verify/markup.h"

#include "base/utf8.h"

#include <inttypes.h>
#include <stdlib.h>

static void add_character(text *out, const uint8_t *at, size_t size) {
    switch (*at) {
    case '<': text_add(out, "&lt;"); break;
    case '>': text_add(out, "&gt;"); break;
    case '&': text_add(out, "&amp;"); break;
    case '"': text_add(out, "&quot;"); break;
    default:
        /* XML has no way to write U+FFFE and U+FFFF. */
        if (size == 3 && at[0] == 0xef && at[1] == 0xbf && at[2] >= 0xbe)
            text_add(out, at[2] == 0xbe ? "\\ufffe" : "\\uffff");
        else
            text_add_escaped(out, (creak_bytes){at, size});
    }
}

void text_add_markup(text *out, const char *string, size_t most) {
    const uint8_t *at = (const uint8_t *)(string ? string : "");
    size_t left = strlen((const char *)at);
    for (size_t start = out->size, size; left && out->size - start < most; at += size, left -= size) {
        size = MAX(utf8_character_size(at, left), 1);
        add_character(out, at, size);
    }
    text_add(out, left ? "&#8230;" : "");
}

void text_add_grouped(text *out, int64_t number) {
    int64_t unit = 1;
    while (number / unit >= 1000)
        unit *= 1000;
    text_format(out, "%" PRId64, number / unit);
    while ((unit /= 1000) > 0)
        text_format(out, ",%03" PRId64, number / unit % 1000);
}

const char *plural_of(const char *noun, int64_t count) {
    return count == 1 ? "" : noun[strlen(noun) - 1] == 'x' ? "es" : "s";
}

void text_add_count(text *out, int64_t count, const char *noun) {
    text_add_grouped(out, count);
    text_format(out, " %s%s", noun, plural_of(noun, count));
}

void text_add_size(text *out, int64_t bytes) {
    if (bytes < 1000) {
        text_add_count(out, bytes, "byte");
        return;
    }
    const char *prefix = "kMGTPE";
    int64_t tenths = (bytes / 50 + 1) / 2;
    for (; tenths >= 10000; tenths = (tenths + 500) / 1000)
        prefix++;
    text_format(out, "%" PRId64 ".%" PRId64 " %cB", tenths / 10, tenths % 10, *prefix);
}
