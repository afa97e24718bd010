/* A source that is a pattern, as in a shell: '*', '?' and '[...]' match within one part of a path, and the part "**"
 * matches any number of folders. A folder that matches stands for all that it holds. */
#ifndef CREAK_IO_PATTERN_H
#define CREAK_IO_PATTERN_H

#include <creak/base.h>

/* Whether the path is a pattern: it has a wildcard, and no file has that exact name. If so, `*folder_size` covers its
 * longest start that is a folder, with the '/'; it is 0 for the working folder. */
bool path_is_pattern(const char *path, size_t *folder_size);

/* These take the rest of the pattern, and a name that is relative to that folder. */

/* For a name that ends in '/', whether anything under that folder may match. */
bool pattern_matches(const char *pattern, const char *name);
/* Whether the pattern spells out the '.' or '_' that starts this part of a name, which a wildcard does not match. */
bool pattern_shows(const char *pattern, const char *part);

#endif
