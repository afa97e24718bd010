#include "reader/filter/like.h"

bool like_ends_in_escape(creak_bytes written, int escape) {
    size_t at = 0;
    while (at < written.size)
        at += written.data[at] == escape ? 2 : 1;
    return at > written.size;
}

like_pattern like_compile(creak_bytes written, int escape, bool is_text, uint8_t *room) {
    uint8_t *bytes = room, *roles = room + written.size + 1;
    like_pattern out = {.bytes = bytes, .roles = roles, .is_text = is_text};
    for (size_t at = 0; at < written.size; at++) {
        bool is_escaped = written.data[at] == escape && at + 1 < written.size;
        uint8_t byte = written.data[at += is_escaped];
        like_role role = is_escaped ? LIKE_EXACT : byte == '%' ? LIKE_ANY : byte == '_' ? LIKE_ONE : LIKE_EXACT;
        if (role == LIKE_ANY && out.size && roles[out.size - 1] == LIKE_ANY)
            continue;
        out.prefix += role == LIKE_EXACT && out.prefix == out.size;
        bytes[out.size] = byte;
        roles[out.size++] = (uint8_t)role;
    }
    return out;
}

/* Matches from `*step` up to the next % or the pattern's end, and moves both positions as far as it gets. */
static bool match_run(const like_pattern *pattern, size_t *step, creak_bytes value, size_t *at) {
    for (; *step < pattern->size && pattern->roles[*step] != LIKE_ANY; ++*step) {
        bool is_exact = pattern->roles[*step] == LIKE_EXACT;
        if (*at == value.size || (is_exact && value.data[*at] != pattern->bytes[*step]))
            return false;
        ++*at;
        while (!is_exact && pattern->is_text && *at < value.size && (value.data[*at] & 0xc0) == 0x80)
            ++*at;
    }
    return true;
}

/* Finds the earliest place for the run after a %, which leaves most for the runs after it. The last run must also end
 * where the value does. */
static bool find_run(const like_pattern *pattern, size_t *step, creak_bytes value, size_t *at) {
    size_t first_step = *step;
    for (size_t start = *at; start < value.size; start++) {
        if (pattern->roles[first_step] == LIKE_EXACT) {
            const uint8_t *found = memchr(value.data + start, pattern->bytes[first_step], value.size - start);
            if (!found)
                return false;
            start = (size_t)(found - value.data);
        }
        *step = first_step;
        *at = start;
        if (match_run(pattern, step, value, at) && (*step < pattern->size || *at == value.size))
            return true;
    }
    return false;
}

bool like_matches(const like_pattern *pattern, creak_bytes value) {
    size_t step = 0, at = 0;
    if (!match_run(pattern, &step, value, &at))
        return false;
    while (step < pattern->size) {
        if (++step == pattern->size)
            return true;
        if (!find_run(pattern, &step, value, &at))
            return false;
    }
    return at == value.size;
}
