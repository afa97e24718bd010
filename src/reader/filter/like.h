/* The patterns of LIKE: % stands for any run of characters, and _ for one. */
#ifndef CREAK_READER_FILTER_LIKE_H
#define CREAK_READER_FILTER_LIKE_H

#include "base/cursor.h"

enum { LIKE_NO_ESCAPE = -1 };

typedef enum like_role { LIKE_EXACT, LIKE_ONE, LIKE_ANY } like_role;

/* A pattern without its escapes. Each byte has a like_role. */
typedef struct like_pattern {
    const uint8_t *bytes, *roles;
    size_t size;
    size_t prefix; /* the exact bytes that it starts with */
    bool is_text;  /* a character is a UTF-8 sequence, and not a byte */
} like_pattern;

/* Whether the pattern ends in an escape that has nothing to act on. */
bool like_ends_in_escape(creak_bytes written, int escape);

/* The result points into `room`, which has 2 * (written.size + 1) zeroed bytes. A NUL follows its `bytes`. */
like_pattern like_compile(creak_bytes written, int escape, bool is_text, uint8_t *room);

/* Takes time in proportion to the product of the two sizes at worst. */
bool like_matches(const like_pattern *pattern, creak_bytes value);

#endif
