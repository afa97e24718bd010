#include "io/pattern.h"

#include "io/glob.h"

#include <fnmatch.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

bool path_is_pattern(const char *path, size_t *folder_size) {
    struct stat facts;
    size_t size = strlen(path);
    if (!strpbrk(path, "*?[") || size >= PATH_MAX - 1 || lstat(path, &facts) == 0)
        return false;
    char start[PATH_MAX];
    memcpy(start, path, size + 1);
    for (*folder_size = size; *folder_size > 0; start[--*folder_size] = '\0')
        if (start[*folder_size - 1] == '/' && stat(start, &facts) == 0)
            break;
    return true;
}

/* Both end at their first '/'. */
static bool part_matches(const char *pattern, const char *name) {
    char part[PATH_MAX];
    size_t size = strcspn(pattern, "/");
    memcpy(part, pattern, size);
    part[size] = '\0';
    return fnmatch(part, name, FNM_PATHNAME | FNM_LEADING_DIR) == 0;
}

static const char *next_part(const char *path) {
    path += strcspn(path, "/");
    return path + (*path == '/');
}

bool pattern_matches(const char *pattern, const char *name) {
    if (!*name || strlen(pattern) >= PATH_MAX - 1)
        return false;
    if (name[strlen(name) - 1] != '/') {
        char anchored[PATH_MAX] = "/";
        memcpy(anchored + 1, pattern, strlen(pattern) + 1);
        return glob_matches(anchored, name, true);
    }
    for (; *pattern && *name && strncmp(pattern, "**/", 3) != 0; pattern = next_part(pattern), name = next_part(name))
        if (!part_matches(pattern, name))
            return false;
    return true;
}

bool pattern_shows(const char *pattern, const char *part) {
    for (; *pattern; pattern = next_part(pattern))
        if (*pattern == *part && part_matches(pattern, part))
            return true;
    return false;
}
