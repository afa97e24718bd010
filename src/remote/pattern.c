#include "pattern.h"

#include <fnmatch.h>
#include <stdio.h>

enum { MAX_NAME_SIZE = 1024 }; /* of a whole key, in S3 */

static const char *next_name(const char *path) {
    path += strcspn(path, "/");
    return path + (*path == '/');
}

static bool first_names_match(const char *pattern, const char *key) {
    char wanted[MAX_NAME_SIZE + 1], found[MAX_NAME_SIZE + 1];
    snprintf(wanted, sizeof wanted, "%.*s", (int)strcspn(pattern, "/"), pattern);
    snprintf(found, sizeof found, "%.*s", (int)strcspn(key, "/"), key);
    bool needs_folder = pattern[strcspn(pattern, "/")] == '/';
    return (!needs_folder || strchr(key, '/')) && fnmatch(wanted, found, FNM_NOESCAPE) == 0;
}

/* After a mismatch, the last "**" takes one more folder. No earlier one needs to, so the time is not exponential. */
bool key_fits_pattern(const char *pattern, const char *key) {
    const char *after_stars = NULL, *key_at_stars = NULL;
    while (*pattern) {
        if (starts_with(pattern, "**/") || strcmp(pattern, "**") == 0) {
            after_stars = pattern = next_name(pattern);
            key_at_stars = key;
        } else if (*key && first_names_match(pattern, key)) {
            pattern = next_name(pattern);
            key = next_name(key);
        } else if (after_stars && *key_at_stars) {
            pattern = after_stars;
            key = key_at_stars = next_name(key_at_stars);
        } else {
            return false;
        }
    }
    return true;
}
