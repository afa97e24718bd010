#include "base/json.h"

creak_bytes json_next(cursor *in) {
    while (in->at < in->end && (*in->at <= ' ' || *in->at == ',' || *in->at == ':'))
        in->at++;
    const uint8_t *start = in->at;
    bool is_quoted = false;
    for (size_t depth = 0; in->at < in->end; in->at++) {
        uint8_t letter = *in->at;
        if (is_quoted && letter == '\\' && in->at + 1 < in->end)
            in->at++;
        else if (letter == '"' || is_quoted)
            is_quoted ^= letter == '"';
        else if (depth == 0 && (letter <= ' ' || strchr(",:]}", letter)))
            break;
        else
            depth += (size_t)((letter == '{' || letter == '[') - (letter == '}' || letter == ']'));
    }
    return (creak_bytes){start, (size_t)(in->at - start)};
}

cursor json_inside(creak_bytes json) {
    cursor in = cursor_over(json);
    if (json.size && (*in.at == '{' || *in.at == '['))
        in.at++;
    return in;
}

creak_bytes json_member(creak_bytes object, const char *key) {
    cursor in = json_inside(object);
    for (creak_bytes name; (name = json_next(&in)).size;) {
        creak_bytes value = json_next(&in);
        if (bytes_equal(name, bytes_of_text(key)))
            return value;
    }
    return (creak_bytes){0};
}
