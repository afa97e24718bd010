#include "reader/filter/hints.h"

#include "reader/filter/spelling.h"

enum { LONGEST_SHOWN = 60 };

static bool starts_test(token word) {
    static const char *const keywords[] = {"IS", "IN", "NOT", "LIKE", "BETWEEN"};
    for (size_t i = 0; i < COUNT_OF(keywords); i++) {
        if (token_is_keyword(word, keywords[i]))
            return true;
    }
    return word.kind == TOKEN_COMPARISON;
}

/* Where a name ends if it runs on from `first` over plain words up to a test; NULL if it does not. */
static const char *end_of_loose_name(token first) {
    const char *end = first.end;
    token word = token_at(end);
    for (; !starts_test(word) && word.end - first.start <= LONGEST_SHOWN; word = token_at(end)) {
        bool is_joined = word.start == end && *word.start == '-';
        if (!is_joined && word.kind != TOKEN_NAME && (word.kind != TOKEN_NUMBER || strchr("+-", *word.start)))
            return NULL;
        end = word.end;
    }
    bool has_quote = memchr(first.start, '"', (size_t)(end - first.start));
    return starts_test(word) && end != first.end && !has_quote ? end : NULL;
}

static bool is_function(token name) {
    return name.kind == TOKEN_NAME && !starts_test(name) && token_at(name.end).kind == TOKEN_OPEN;
}

creak_error *hint_for_syntax(creak_error *error, token previous, token found, bool is_after_column) {
    if (is_function(found) || (is_after_column && is_function(previous)))
        return error_with_more(error, "; a filter has no functions: compare the column itself, as in "
                                      "day >= '2024-01-01' or name LIKE 'A%%'");
    if (token_is_keyword(found, "ILIKE"))
        return error_with_more(error, "; there is only LIKE, which is case-sensitive");
    if (found.kind == TOKEN_OTHER && strchr("&|!", *found.start))
        return error_with_more(error, "; conditions are joined by AND and OR, and negated by NOT");
    const char *end = is_after_column ? end_of_loose_name(previous) : NULL;
    if (end)
        return error_with_more(error, "; a name with a space or a hyphen goes in double quotes: \"%.*s\"",
                               (int)(end - previous.start), previous.start);
    return error;
}

creak_error *hint_for_instant(creak_error *error, creak_bytes text) {
    int days = spelt_days_of_short_month(text);
    return days ? error_with_more(error, "; that day does not exist, since its month has %d days", days) : error;
}
