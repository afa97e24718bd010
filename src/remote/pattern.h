/* Keys with wildcards. As on disk, '*', '?' and '[...]' stay within one name, and "**" stands for any folders. */
#ifndef CREAK_REMOTE_PATTERN_H
#define CREAK_REMOTE_PATTERN_H

#include "common.h"

/* The length of its start that has no wildcard. */
static inline size_t literal_size(const char *pattern) {
    return strcspn(pattern, "*?[");
}

/* Whether the pattern matches the key, or a folder that the key lies in. */
bool key_fits_pattern(const char *pattern, const char *key);

#endif
