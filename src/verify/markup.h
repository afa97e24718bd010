/* Text in HTML and XML, and numbers as people read them. */
#ifndef CREAK_VERIFY_MARKUP_H
#define CREAK_VERIFY_MARKUP_H

#include "base/text.h"

/* Makes any bytes text, in an element or between double quotes. Controls and invalid bytes are escaped as in messages.
 * Once `most` bytes are written, an ellipsis stands for the rest. Accepts NULL. */
void text_add_markup(text *out, const char *string, size_t most);

/* "1,234,567" */
void text_add_grouped(text *out, int64_t number);
/* "1 row" or "1,234 rows". */
void text_add_count(text *out, int64_t count, const char *noun);
/* The ending of `noun` for that many. */
const char *plural_of(const char *noun, int64_t count);
/* "812 bytes" or "1.4 MB". */
void text_add_size(text *out, int64_t bytes);

#endif
