#include "base/utf8.h"

#include "base/cursor.h"

/* Unicode's table 3-7: the second byte's range shuts out overlong forms, surrogates and code points past U+10FFFF. */
size_t utf8_character_size(const uint8_t *bytes, size_t size) {
    uint8_t lead = bytes[0];
    if (lead < 0x80)
        return 1;
    size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    if (lead < 0xc2 || lead > 0xf4 || size < length)
        return 0;
    uint8_t low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    uint8_t high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    if (bytes[1] < low || bytes[1] > high)
        return 0;
    for (size_t i = 2; i < length; i++)
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
    return length;
}

size_t utf8_valid_prefix(creak_bytes text) {
    size_t at = 0;
    while (at < text.size) {
        bool ascii_word = text.size - at >= 8 && !(load_u64(text.data + at) & 0x8080808080808080);
        size_t step = ascii_word ? 8 : utf8_character_size(text.data + at, text.size - at);
        if (!step)
            break;
        at += step;
    }
    return at;
}

creak_bytes utf8_after_mark(creak_bytes text) {
    bool has_mark = text.size >= 3 && text.data[0] == 0xef && text.data[1] == 0xbb && text.data[2] == 0xbf;
    return has_mark ? (creak_bytes){text.data + 3, text.size - 3} : text;
}
