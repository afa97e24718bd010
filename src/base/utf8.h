/* UTF-8, one character at a time. Pages are checked in bulk by the kernels. */
#ifndef CREAK_BASE_UTF8_H
#define CREAK_BASE_UTF8_H

#include <creak/base.h>

/* The length of the character that starts `size` bytes, or 0 if none does. */
size_t utf8_character_size(const uint8_t *bytes, size_t size);
/* The length of the longest valid start of `text`, which is its size if all is valid. */
size_t utf8_valid_prefix(creak_bytes text);
/* The text without the byte order mark that editors on Windows put first. */
creak_bytes utf8_after_mark(creak_bytes text);

#endif
