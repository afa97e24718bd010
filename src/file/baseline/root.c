#include "file/baseline/root.h"

#include "base/text.h"

#include <stdlib.h>

enum { MOST_SAMPLED = 1000 };

/* The size of the folder that holds what the first `size` bytes name, with its '/'; 0 if there is none. */
static size_t parent_size(const char *path, size_t size) {
    const char *slash = size > 1 ? memrchr(path, '/', size - 1) : NULL;
    return slash ? (size_t)(slash - path) + 1 : 0;
}

static bool is_url(const char *name) {
    size_t scheme = strcspn(name, ":/");
    return scheme && strncmp(name + scheme, "://", 3) == 0;
}

char *baseline_full_path(const baseline *stored, const char *name) {
    if (is_url(name))
        return strdup(name);
    text joined = {0};
    text_add(&joined, *name == '/' ? "" : stored->working_folder);
    text_add(&joined, "/");
    text_add(&joined, name);
    char *path = text_finish(&joined);
    if (!path)
        return NULL;
    size_t kept = 1;
    for (const char *part = path + 1; *part;) {
        size_t size = strcspn(part, "/"), step = size + (part[size] == '/');
        if (size == 2 && strncmp(part, "..", 2) == 0) {
            kept = MAX(parent_size(path, kept), 1);
        } else if (size > 1 || (size == 1 && *part != '.')) {
            memmove(path + kept, part, step);
            kept += step;
        }
        part += step;
    }
    path[kept] = '\0';
    return path;
}

/* Cuts the root back to a folder that also holds `name`, or is it. False without memory. */
static bool widen_root(baseline *stored, const char *name) {
    char *path = baseline_full_path(stored, name);
    if (!path)
        return false;
    size_t shared = 0;
    while (path[shared] && (!stored->root || path[shared] == stored->root[shared]))
        shared++;
    path[shared] = '\0';
    char *slash = strrchr(path, '/');
    *(slash ? slash + 1 : path) = '\0';
    free(stored->root);
    stored->root = path;
    return true;
}

/* On a tie the folder further up wins, as longer names match there. */
static size_t best_root_size(const baseline *stored, const name_list *sample) {
    size_t best = strlen(stored->root), most = 1;
    for (size_t size = best;; size = parent_size(stored->root, size)) {
        size_t known = 0;
        for (size_t i = 0; i < sample->count; i++)
            known += baseline_line_named(stored, sample->items[i] + size) != NULL;
        if (known >= most) {
            best = size;
            most = known;
        }
        if (size == 0)
            return best;
    }
}

bool baseline_find_root(baseline *stored, const name_list *folders, const char *const *files, size_t file_count) {
    bool has_memory = true;
    for (size_t i = 0; has_memory && i < folders->count + file_count; i++)
        has_memory = widen_root(stored, i < folders->count ? folders->items[i] : files[i - folders->count]);
    name_list sample = {0};
    for (size_t i = 0; has_memory && i < file_count; i += file_count / MOST_SAMPLED + 1)
        has_memory = names_take(&sample, baseline_full_path(stored, files[i]));
    if (has_memory)
        stored->root[best_root_size(stored, &sample)] = '\0';
    names_clear(&sample);
    return has_memory;
}

char *baseline_name_for(const baseline *stored, const char *name) {
    char *path = baseline_full_path(stored, name);
    size_t size = strlen(stored->root);
    if (path && strncmp(path, stored->root, size) == 0)
        memmove(path, path + size, strlen(path + size) + 1);
    return path;
}
