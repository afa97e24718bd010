#include "io/glob.h"

#include <fnmatch.h>
#include <limits.h>
#include <string.h>

/* What follows the first `count` slashes, or NULL if there are fewer. */
static const char *after_parts(const char *path, size_t count) {
    for (; path && count > 0; count--)
        if ((path = strchr(path, '/')))
            path++;
    return path;
}

/* The first part of `path` at which a pattern without "**" matches, or NULL. */
static const char *find(const char *piece, const char *path, bool is_anchored, int flags) {
    while (path && fnmatch(piece, path, FNM_PATHNAME | flags) != 0)
        path = is_anchored ? NULL : after_parts(path, 1);
    return path;
}

bool glob_matches(const char *pattern, const char *path, bool or_folder) {
    char copy[PATH_MAX + 2];
    size_t size = strlen(pattern);
    if (size == 0 || size >= PATH_MAX)
        return false;
    bool ends_in_folder = pattern[size - 1] == '/', is_anchored = *pattern == '/';
    memcpy(copy, pattern, size + 1);
    memcpy(copy + size, ends_in_folder ? "*" : "\0", 2);
    char *piece = copy + is_anchored;
    path += *path == '/';
    for (char *gap; path && (gap = strncmp(piece, "**/", 3) == 0 ? piece : strstr(piece, "/**/"));) {
        if (gap > piece) {
            *gap++ = '\0';
            size_t parts = 1;
            for (const char *at = piece; *at; at++)
                parts += *at == '/';
            path = after_parts(find(piece, path, is_anchored, FNM_LEADING_DIR), parts);
        }
        piece = gap + 3;
        is_anchored = false;
    }
    return find(piece, path, is_anchored, or_folder || ends_in_folder ? FNM_LEADING_DIR : 0) != NULL;
}
