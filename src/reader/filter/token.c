#include "reader/filter/token.h"

#include "reader/filter/spelling.h"

#include <creak/filter.h>

static bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

static bool is_in_name(char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || is_digit(letter) || letter == '_' ||
           letter == '$' || (uint8_t)letter >= 0x80;
}

static const char *after_all(const char *at, bool (*fits)(char)) {
    while (fits(*at))
        at++;
    return at;
}

/* Inside quotes, a doubled quote stands for one. */
static token quoted(token_kind kind, const char *start) {
    const char *end = start;
    while (end && *end == *start) {
        end = strchr(end + 1, *start);
        end = end ? end + 1 : NULL;
    }
    return end ? (token){kind, 0, start, end} : (token){TOKEN_UNCLOSED, 0, start, start + strlen(start)};
}

static token path(const char *start) {
    for (const char *at = start;; at++) {
        token part = *at == '"' ? quoted(TOKEN_NAME, at) : (token){TOKEN_NAME, 0, at, after_all(at, is_in_name)};
        if (part.kind == TOKEN_UNCLOSED)
            return part;
        at = part.end;
        if (*at != '.' || (at[1] != '"' && !is_in_name(at[1])))
            return (token){TOKEN_NAME, 0, start, at};
    }
}

static const char *after_sign(const char *at) {
    return at + (*at == '-' || *at == '+');
}

/* These characters continue a number's token, so that 1x and 2024-01-31 are refused as a whole. */
static bool continues_number(char letter) {
    return is_in_name(letter) || letter == '.' || letter == '-' || letter == ':';
}

static token number(const char *start) {
    const char *digits = after_sign(start);
    const char *at = after_all(digits, is_digit);
    if (*at == '.')
        at = after_all(at + 1, is_digit);
    bool has_digits = is_digit(digits[*digits == '.']);
    if (has_digits && (*at == 'e' || *at == 'E') && is_digit(*after_sign(at + 1)))
        at = after_all(after_sign(at + 1), is_digit);
    token word = {TOKEN_OTHER, 0, start, after_all(at, continues_number)};
    if ((has_digits && word.end == at) || spelt_non_finite(token_bytes(word)))
        word.kind = TOKEN_NUMBER;
    return word;
}

static token symbol(const char *start) {
    static const struct {
        char text[3];
        token_kind kind;
        int32_t comparison;
    } symbols[] = {
        {"<=", TOKEN_COMPARISON, CREAK_LE},
        {">=", TOKEN_COMPARISON, CREAK_GE},
        {"<>", TOKEN_COMPARISON, CREAK_NE},
        {"!=", TOKEN_COMPARISON, CREAK_NE},
        {"==", TOKEN_COMPARISON, CREAK_EQ},
        {"=", TOKEN_COMPARISON, CREAK_EQ},
        {"<", TOKEN_COMPARISON, CREAK_LT},
        {">", TOKEN_COMPARISON, CREAK_GT},
        {"(", TOKEN_OPEN, 0},
        {")", TOKEN_CLOSE, 0},
        {",", TOKEN_COMMA, 0},
    };
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        size_t size = strlen(symbols[i].text);
        if (strncmp(start, symbols[i].text, size) == 0)
            return (token){symbols[i].kind, symbols[i].comparison, start, start + size};
    }
    return (token){TOKEN_OTHER, 0, start, start + 1};
}

token token_at(const char *text) {
    text += strspn(text, " \t\n\r\f\v");
    if (*text == '\0')
        return (token){TOKEN_END, 0, text, text};
    if (*text == '\'')
        return quoted(TOKEN_STRING, text);
    if (is_digit(*text) || strchr("+-.", *text))
        return number(text);
    return *text == '"' || is_in_name(*text) ? path(text) : symbol(text);
}
