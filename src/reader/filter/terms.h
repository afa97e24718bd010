/* A predicate as it was asked for: comparisons, and the starts and ends of groups, in order. */
#ifndef CREAK_READER_FILTER_TERMS_H
#define CREAK_READER_FILTER_TERMS_H

#include "reader/filter/filter.h"
#include "reader/filter/key.h"

#include <creak/filter.h>

/* Of groups in the API, and separately of parentheses and NOT in an expression. It bounds every recursion. */
enum { FILTER_MAX_DEPTH = 100 };

typedef enum literal_kind {
    LITERAL_NULL,
    LITERAL_BOOLEAN,
    LITERAL_NUMBER, /* spelt in decimal, or as NaN or an infinity */
    LITERAL_STRING,
    LITERAL_BYTES,
    LITERAL_UUID,
    LITERAL_INSTANT,
    LITERAL_TIME_OF_DAY,
    LITERAL_SECONDS, /* an instant or a time of day, as the column needs */
} literal_kind;

typedef struct literal {
    literal_kind kind;
    creak_bytes bytes; /* in a filter they are followed by a NUL */
    int128 integer;    /* 0 or 1, or nanoseconds */
} literal;

typedef enum term_kind { TERM_COMPARISON, TERM_LIKE, TERM_IS_NULL, TERM_BEGIN, TERM_END } term_kind;

/* A group that only text can make: as CREAK_WHERE_ALL, but false where that would be unknown. */
enum { WHERE_IS_TRUE = CREAK_WHERE_NONE + 1 };

typedef struct term {
    term_kind kind;
    int32_t operation;  /* CREAK_EQ and so on, for IS NULL also CREAK_NE; LIKE's escape; or a kind of group */
    creak_bytes column; /* in a filter it is followed by a NUL; NULL data means the previous term's column */
    literal value;
} term;

/* A filter is its last term, so that adding one leaves alone the readers that share those before. */
struct creak_filter {
    reference_count references;
    creak_filter *before;
    size_t count;        /* of the terms up to here */
    int32_t open_groups; /* after this term */
    term last;
    uint8_t storage[];
};

/* Copies the term. `*filter` may be NULL. False without memory. */
bool filter_append(creak_filter **filter, term added);
/* Appends the terms of an expression; after `filter-syntax` or `out-of-memory`, some of them. */
creak_error *filter_parse(creak_filter **filter, const char *expression);

#endif
