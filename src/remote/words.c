#include "words.h"

#define BLANKS " \t\r\n"

/* Copies one word and its NUL, and moves both pointers past it. False if the text ends too soon. */
static bool copy_word(const char **from, char **to) {
    const char *at = *from;
    char quote = 0;
    for (; *at && (quote || !strchr(BLANKS, *at)); at++) {
        if (quote ? *at == quote : *at == '"' || *at == '\'') {
            quote = (char)(quote ? 0 : *at);
            continue;
        }
        bool escapes = *at == '\\' && (!quote || (quote == '"' && (at[1] == '"' || at[1] == '\\')));
        if (escapes && !*++at)
            return false;
        *(*to)++ = *at;
    }
    *(*to)++ = 0;
    *from = at;
    return !quote;
}

char **split_words(const char *text) {
    size_t size = strlen(text), most = size / 2 + 2, count = 0;
    char **words = malloc(most * sizeof *words + size + 1);
    if (!words)
        return NULL;
    char *letters = (char *)(words + most);
    while (*(text += strspn(text, BLANKS))) {
        words[count++] = letters;
        if (!copy_word(&text, &letters)) {
            count = 0;
            break;
        }
    }
    words[count] = NULL;
    return words;
}
