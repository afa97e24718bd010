/* The words of a filter's text. */
#ifndef CREAK_READER_FILTER_TOKEN_H
#define CREAK_READER_FILTER_TOKEN_H

#include "reader/filter/spelling.h"

typedef enum token_kind {
    TOKEN_END,
    TOKEN_NAME,   /* a keyword, or a whole dotted path whose parts may be quoted */
    TOKEN_NUMBER, /* with its sign */
    TOKEN_STRING, /* with its quotes */
    TOKEN_COMPARISON,
    TOKEN_OPEN,
    TOKEN_CLOSE,
    TOKEN_COMMA,
    TOKEN_UNCLOSED, /* all that follows a quote which has no partner */
    TOKEN_OTHER,
} token_kind;

typedef struct token {
    token_kind kind;
    int32_t comparison; /* CREAK_EQ and so on */
    const char *start, *end;
} token;

/* The first one at or after `text`. */
token token_at(const char *text);

static inline creak_bytes token_bytes(token word) {
    return (creak_bytes){(const uint8_t *)word.start, (size_t)(word.end - word.start)};
}

/* `keyword` is in capitals. */
static inline bool token_is_keyword(token word, const char *keyword) {
    return word.kind == TOKEN_NAME && spelt_word(token_bytes(word), keyword);
}

#endif
