/* From text to terms, by recursive descent. The grammar is in docs/filters.md. Groups are opened before it is known
 * whether they are needed; binding drops those that are not. */
#include "base/hex.h"
#include "base/utf8.h"
#include "reader/filter/hints.h"
#include "reader/filter/like.h"
#include "reader/filter/terms.h"

#include <stdlib.h>

enum { LONGEST_QUOTED = 40 };

typedef struct parser {
    const char *expression;
    token previous, next;
    const char *column_start; /* of the latest condition that starts with a column */
    int32_t depth;
    text unquoted; /* the bytes of the latest literal */
    creak_filter **filter;
    creak_error *error;
} parser;

/* Every function that returns false has set the error. */
static bool fail(parser *in, creak_error *error) {
    in->error = error;
    return false;
}

static place place_of_next(const parser *in) {
    return place_at(place_of_file(NULL), in->next.start - in->expression);
}

static bool expected(parser *in, const char *what) {
    place where = place_of_next(in);
    creak_error *error =
        ERROR_AT(where, FILTER_SYNTAX, "Expected %s at offset %" PRId64 " of the filter, but ", what, where.offset);
    if (in->next.kind == TOKEN_END)
        return fail(in, error_with_more(error, "it ends there"));
    if (in->next.kind == TOKEN_UNCLOSED)
        return fail(in, error_with_more(error, "the quote there is never closed"));
    creak_bytes found = token_bytes(in->next);
    size_t shown =
        found.size > LONGEST_QUOTED ? utf8_valid_prefix((creak_bytes){found.data, LONGEST_QUOTED}) : found.size;
    error = error_with_more(error, "found %.*s%s", (int)shown, in->next.start, shown < found.size ? "..." : "");
    bool is_after_column = in->column_start && in->column_start == in->previous.start;
    return fail(in, hint_for_syntax(error, in->previous, in->next, is_after_column));
}

static void advance(parser *in) {
    in->previous = in->next;
    in->next = token_at(in->next.end);
}

static bool advance_if(parser *in, bool condition) {
    if (condition)
        advance(in);
    return condition;
}

static bool accept(parser *in, token_kind kind) {
    return advance_if(in, in->next.kind == kind);
}

static bool accept_keyword(parser *in, const char *keyword) {
    return advance_if(in, token_is_keyword(in->next, keyword));
}

static bool emit(parser *in, term added) {
    return filter_append(in->filter, added) || fail(in, error_no_memory(NULL));
}

static bool begin(parser *in, int32_t group) {
    return emit(in, (term){.kind = TERM_BEGIN, .operation = group});
}

static bool end(parser *in) {
    return emit(in, (term){.kind = TERM_END});
}

/* The kind of literal that `word` gives to a string after it. These words are not reserved: a column may be `date`. */
static literal_kind prefix_kind(token word) {
    static const struct {
        const char *keyword;
        literal_kind kind;
    } prefixes[] = {
        {"DATE", LITERAL_INSTANT},     {"TIMESTAMP", LITERAL_INSTANT}, {"TIMESTAMPTZ", LITERAL_INSTANT},
        {"TIME", LITERAL_TIME_OF_DAY}, {"UUID", LITERAL_UUID},         {"X", LITERAL_BYTES},
    };
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (token_is_keyword(word, prefixes[i].keyword) && token_at(word.end).kind == TOKEN_STRING)
            return prefixes[i].kind;
    }
    return LITERAL_STRING;
}

static bool starts_literal(token word) {
    return word.kind == TOKEN_NUMBER || word.kind == TOKEN_STRING || token_is_keyword(word, "NULL") ||
           token_is_keyword(word, "TRUE") || token_is_keyword(word, "FALSE") || prefix_kind(word) != LITERAL_STRING;
}

static bool unquote(parser *in, creak_bytes *out) {
    in->unquoted.size = 0;
    for (const char *at = in->next.start + 1; at < in->next.end - 1; at += *at == '\'' ? 2 : 1)
        text_add_bytes(&in->unquoted, at, 1);
    *out = in->unquoted.size ? (creak_bytes){(uint8_t *)in->unquoted.data, in->unquoted.size} : bytes_of_text("");
    return !in->unquoted.failed || fail(in, error_no_memory(NULL));
}

static bool read_quoted(parser *in, literal *out) {
    if (!unquote(in, &out->bytes))
        return false;
    uint8_t uuid[UUID_SIZE];
    creak_bytes spelt = out->bytes;
    switch (out->kind) {
    case LITERAL_INSTANT:
        return spelt_instant(spelt, &out->integer) || expected(in, INSTANT_SPELLING) ||
               fail(in, hint_for_instant(in->error, spelt));
    case LITERAL_TIME_OF_DAY: return spelt_time_of_day(spelt, &out->integer) || expected(in, TIME_SPELLING);
    case LITERAL_UUID: return spelt_uuid(spelt, uuid) || expected(in, UUID_SPELLING);
    case LITERAL_BYTES:
        out->bytes.size /= 2;
        return hex_decode(spelt, (uint8_t *)in->unquoted.data) || expected(in, "pairs of hexadecimal digits");
    default: return true;
    }
}

static bool parse_literal(parser *in, literal *out) {
    *out = (literal){.kind = prefix_kind(in->next), .bytes = token_bytes(in->next)};
    advance_if(in, out->kind != LITERAL_STRING);
    if (in->next.kind == TOKEN_STRING)
        return advance_if(in, read_quoted(in, out));
    out->integer = token_is_keyword(in->next, "TRUE");
    if (out->integer || token_is_keyword(in->next, "FALSE"))
        out->kind = LITERAL_BOOLEAN;
    else if (token_is_keyword(in->next, "NULL"))
        out->kind = LITERAL_NULL;
    else if (in->next.kind == TOKEN_NUMBER || spelt_non_finite(out->bytes))
        out->kind = LITERAL_NUMBER;
    else if (in->next.kind == TOKEN_NAME || in->next.kind == TOKEN_OTHER)
        return expected(in, "a number, or a value in single quotes,");
    else
        return expected(in, "a value");
    advance(in);
    return true;
}

static bool compare(parser *in, creak_bytes column, int32_t comparison, literal value) {
    if (value.kind == LITERAL_NULL)
        return fail(
            in, MISUSE(COMPARED_WITH_NULL,
                       "The filter compares a column with NULL, which is never true; write IS NULL or IS NOT NULL"));
    return emit(in, (term){TERM_COMPARISON, comparison, column, value});
}

static bool compare_with_next(parser *in, creak_bytes column, int32_t comparison) {
    literal value;
    return parse_literal(in, &value) && compare(in, column, comparison, value);
}

static bool parse_in(parser *in, creak_bytes column, bool is_negated) {
    if (!accept(in, TOKEN_OPEN))
        return expected(in, "(");
    bool ok = begin(in, is_negated ? CREAK_WHERE_NONE : CREAK_WHERE_ANY) && compare_with_next(in, column, CREAK_EQ);
    while (ok && accept(in, TOKEN_COMMA))
        ok = compare_with_next(in, (creak_bytes){0}, CREAK_EQ);
    return ok && (accept(in, TOKEN_CLOSE) || expected(in, "a comma or )")) && end(in);
}

static bool parse_between(parser *in, creak_bytes column, bool is_negated) {
    return begin(in, is_negated ? CREAK_WHERE_NONE : CREAK_WHERE_ALL) && begin(in, CREAK_WHERE_ALL) &&
           compare_with_next(in, column, CREAK_GE) && (accept_keyword(in, "AND") || expected(in, "AND")) &&
           compare_with_next(in, column, CREAK_LE) && end(in) && end(in);
}

static bool parse_escape(parser *in, int32_t *out) {
    creak_bytes escape = {0};
    if (in->next.kind == TOKEN_STRING && !unquote(in, &escape))
        return false;
    if (escape.size != 1 || escape.data[0] >= 0x80)
        return expected(in, "one ASCII character in single quotes");
    *out = escape.data[0];
    advance(in);
    return true;
}

static bool parse_like(parser *in, creak_bytes column, bool is_negated) {
    term like = {TERM_LIKE, LIKE_NO_ESCAPE, column, {.kind = LITERAL_STRING}};
    token pattern = in->next;
    if (!accept(in, TOKEN_STRING))
        return expected(in, "a pattern in single quotes");
    if (accept_keyword(in, "ESCAPE") && !parse_escape(in, &like.operation))
        return false;
    token after = in->next;
    in->next = pattern;
    if (!unquote(in, &like.value.bytes))
        return false;
    if (like_ends_in_escape(like.value.bytes, like.operation))
        return expected(in, "a pattern that does not end in its escape character");
    in->next = after;
    return begin(in, is_negated ? CREAK_WHERE_NONE : CREAK_WHERE_ALL) && emit(in, like) && end(in);
}

static literal boolean(bool value) {
    return (literal){LITERAL_BOOLEAN, bytes_of_text(value ? "TRUE" : "FALSE"), value};
}

/* What lies between these two is never unknown: it is true, or else it is false. */
static bool begin_is_true(parser *in, bool is_negated) {
    return begin(in, is_negated ? CREAK_WHERE_NONE : CREAK_WHERE_ALL) && begin(in, WHERE_IS_TRUE);
}

static bool end_is_true(parser *in) {
    return end(in) && end(in); // NOLINT(misc-redundant-expression)
}

static bool parse_is(parser *in, creak_bytes column) {
    bool is_negated = accept_keyword(in, "NOT");
    literal value = {.kind = LITERAL_NULL};
    if (accept_keyword(in, "DISTINCT")) {
        is_negated = !is_negated;
        if (!(accept_keyword(in, "FROM") || expected(in, "FROM")) || !parse_literal(in, &value))
            return false;
    } else if (accept_keyword(in, "TRUE") || accept_keyword(in, "FALSE")) {
        value = boolean(token_is_keyword(in->previous, "TRUE"));
    } else if (!accept_keyword(in, "NULL") && !accept_keyword(in, "UNKNOWN")) {
        return expected(in, "NULL, TRUE, FALSE, UNKNOWN or DISTINCT FROM");
    }
    if (value.kind == LITERAL_NULL)
        return emit(in, (term){.kind = TERM_IS_NULL, .operation = is_negated ? CREAK_NE : CREAK_EQ, .column = column});
    return begin_is_true(in, is_negated) && compare(in, column, CREAK_EQ, value) && end_is_true(in);
}

static bool ends_condition(token word) {
    return word.kind == TOKEN_END || word.kind == TOKEN_CLOSE || token_is_keyword(word, "AND") ||
           token_is_keyword(word, "OR");
}

static bool parse_column(parser *in, const char *what, creak_bytes *out) {
    *out = token_bytes(in->next);
    return advance_if(in, in->next.kind == TOKEN_NAME && !ends_condition(in->next) && !starts_literal(in->next)) ||
           expected(in, what);
}

static bool parse_column_first(parser *in) {
    creak_bytes column;
    in->column_start = in->next.start;
    if (!parse_column(in, "a condition", &column))
        return false;
    int32_t comparison = in->next.comparison;
    if (accept(in, TOKEN_COMPARISON))
        return compare_with_next(in, column, comparison);
    if (ends_condition(in->next))
        return compare(in, column, CREAK_EQ, boolean(true));
    if (accept_keyword(in, "IS"))
        return parse_is(in, column);
    bool is_negated = accept_keyword(in, "NOT");
    if (accept_keyword(in, "IN"))
        return parse_in(in, column, is_negated);
    if (accept_keyword(in, "BETWEEN"))
        return parse_between(in, column, is_negated);
    if (accept_keyword(in, "LIKE"))
        return parse_like(in, column, is_negated);
    return expected(in, is_negated ? "IN, BETWEEN or LIKE" : "=, !=, <, <=, >, >=, IN, BETWEEN, LIKE or IS");
}

static bool parse_literal_first(parser *in) {
    static const int32_t mirrored[] = {
        [CREAK_EQ] = CREAK_EQ, [CREAK_NE] = CREAK_NE, [CREAK_LT] = CREAK_GT,
        [CREAK_LE] = CREAK_GE, [CREAK_GT] = CREAK_LT, [CREAK_GE] = CREAK_LE,
    };
    literal value;
    if (!parse_literal(in, &value))
        return false;
    if (value.kind == LITERAL_BOOLEAN && ends_condition(in->next))
        return begin(in, value.integer ? CREAK_WHERE_ALL : CREAK_WHERE_ANY) && end(in);
    int32_t comparison = in->next.comparison;
    creak_bytes column;
    return (accept(in, TOKEN_COMPARISON) || expected(in, "=, !=, <, <=, > or >=")) &&
           parse_column(in, "a column", &column) && compare(in, column, mirrored[comparison], value);
}

static bool parse_or(parser *in);

/* The token after the parenthesis that closes the one before `word`. */
static token after_parentheses(token word) {
    for (size_t depth = 1; depth && word.kind != TOKEN_END; word = token_at(word.end))
        depth = depth + (word.kind == TOKEN_OPEN) - (word.kind == TOKEN_CLOSE);
    return word;
}

static bool parse_to_close(parser *in) {
    return parse_or(in) && (accept(in, TOKEN_CLOSE) || expected(in, "AND, OR or )"));
}

/* The groups for an IS after the parentheses must begin before what is inside them, hence the look ahead. */
static bool parse_parentheses(parser *in) {
    token word = after_parentheses(in->next);
    if (!token_is_keyword(word, "IS"))
        return parse_to_close(in);
    word = token_at(word.end);
    bool is_negated = token_is_keyword(word, "NOT");
    word = is_negated ? token_at(word.end) : word;
    bool wants_false = token_is_keyword(word, "FALSE");
    if (!begin_is_true(in, is_negated) || !begin(in, wants_false ? CREAK_WHERE_NONE : CREAK_WHERE_ALL) ||
        !parse_to_close(in))
        return false;
    in->next = word;
    return (accept_keyword(in, wants_false ? "FALSE" : "TRUE") || expected(in, "TRUE or FALSE")) && end(in) &&
           end_is_true(in);
}

static bool parse_not(parser *in) {
    bool is_negation = token_is_keyword(in->next, "NOT");
    if (!is_negation && in->next.kind != TOKEN_OPEN)
        return starts_literal(in->next) ? parse_literal_first(in) : parse_column_first(in);
    if (in->depth == FILTER_MAX_DEPTH) {
        place where = place_of_next(in);
        return fail(in, ERROR_AT(where, FILTER_SYNTAX, "The filter nests more than %d deep at offset %" PRId64,
                                 FILTER_MAX_DEPTH, where.offset));
    }
    advance(in);
    in->depth++;
    bool ok = is_negation ? begin(in, CREAK_WHERE_NONE) && parse_not(in) && end(in) : parse_parentheses(in);
    in->depth--;
    return ok;
}

static bool parse_chain(parser *in, int32_t group, const char *keyword, bool (*parse_part)(parser *)) {
    bool ok = begin(in, group) && parse_part(in);
    while (ok && accept_keyword(in, keyword))
        ok = parse_part(in);
    return ok && end(in);
}

static bool parse_and(parser *in) {
    return parse_chain(in, CREAK_WHERE_ALL, "AND", parse_not);
}

static bool parse_or(parser *in) {
    return parse_chain(in, CREAK_WHERE_ANY, "OR", parse_and);
}

creak_error *filter_parse(creak_filter **filter, const char *expression) {
    parser in = {.expression = expression, .next = token_at(expression), .filter = filter};
    if (parse_or(&in) && in.next.kind != TOKEN_END)
        expected(&in, "AND, OR or the end");
    free(in.unquoted.data);
    return in.error;
}
