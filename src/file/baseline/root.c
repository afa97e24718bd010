#include "file/baseline/root.h"

#include "file/baseline/hashing.h"

#include <stdlib.h>
#include <sys/stat.h>

enum { MOST_SAMPLED = 1000 };

/* The size of the folder that holds what the first `size` bytes name, with its '/'; 0 if there is none. */
static size_t parent_size(const char *path, size_t size) {
    for (size -= size > 0; size > 0 && path[size - 1] != '/';)
        size--;
    return size;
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

/* Cuts `*top` back to a folder that also holds `name`, or is it. False without memory. */
static bool widen(const baseline *stored, char **top, const char *name) {
    char *path = baseline_full_path(stored, name);
    if (!path)
        return false;
    size_t shared = 0;
    while (path[shared] && (!*top || path[shared] == (*top)[shared]))
        shared++;
    path[shared] = '\0';
    char *slash = strrchr(path, '/');
    *(slash ? slash + 1 : path) = '\0';
    free(*top);
    *top = path;
    return true;
}

static bool lies_in(const char *path, const char *folder) {
    return strncmp(path, folder, strlen(folder)) == 0;
}

/* Works in place, and accepts NULL. */
static char *from_root(char *path, const char *root) {
    if (path && lies_in(path, root))
        memmove(path, path + strlen(root), strlen(path) - strlen(root) + 1);
    return path;
}

/* The root is the first `size` bytes of `folder`. */
static size_t known_from(const baseline *stored, const char *folder, size_t size, const name_list *sample) {
    size_t known = 0;
    for (size_t i = 0; i < sample->count; i++) {
        const char *path = sample->items[i];
        known += baseline_line_named(stored, strncmp(path, folder, size) == 0 ? path + size : path) != NULL;
    }
    return known;
}

/* On a tie the saved root wins, and then the folder further up, as longer names match there. False without memory. */
static bool choose_root(baseline *stored, const char *top, const name_list *sample) {
    size_t best = strlen(top), most = 0;
    for (size_t size = best;; size = parent_size(top, size)) {
        size_t known = known_from(stored, top, size, sample);
        if (known >= MAX(most, 1)) {
            best = size;
            most = known;
        }
        if (size == 0)
            break;
    }
    const char *saved = stored->root;
    if (saved && known_from(stored, saved, strlen(saved), sample) >= most &&
        (most > 0 || lies_in(top, saved) || lies_in(saved, top)))
        return true;
    free(stored->root);
    return (stored->root = strndup(top, best));
}

static bool is_full_path(const char *name) {
    return *name == '/' || is_url(name);
}

char *baseline_rename(const baseline *stored, const char *name, const char *root) {
    text path = {0};
    text_add(&path, is_full_path(name) || !stored->root ? "" : stored->root);
    text_add(&path, name);
    return from_root(text_finish(&path), root);
}

/* Full paths that lie in the root become names like any other. False without memory. */
static bool move_root(baseline *stored, const char *root) {
    bool is_same = strcmp(stored->root, root) == 0, has_renamed = false;
    for (size_t i = 0; i < stored->lines.count; i++) {
        char **name = &stored->lines.items[i].name;
        if (is_same && !is_full_path(*name))
            continue;
        char *renamed = baseline_rename(stored, *name, root);
        if (!renamed)
            return false;
        free(*name);
        *name = renamed;
        has_renamed = true;
    }
    if (has_renamed)
        baseline_sort(stored);
    stored->root[strlen(root)] = '\0';
    stored->root_identity = is_same ? stored->root_identity : 0;
    return true;
}

bool baseline_find_root(baseline *stored, const name_list *folders, const char *const *files, size_t file_count) {
    char *top = NULL;
    bool has_memory = true;
    for (size_t i = 0; has_memory && i < folders->count + file_count; i++)
        has_memory = widen(stored, &top, i < folders->count ? folders->items[i] : files[i - folders->count]);
    name_list sample = {0};
    for (size_t i = 0; has_memory && i < file_count; i += file_count / MOST_SAMPLED + 1)
        has_memory = names_take(&sample, baseline_full_path(stored, files[i]));
    has_memory = has_memory && top && choose_root(stored, top, &sample) &&
                 move_root(stored, folders->count && lies_in(stored->root, top) ? top : stored->root);
    names_clear(&sample);
    free(top);
    return has_memory;
}

char *baseline_name_for(const baseline *stored, const char *name) {
    return from_root(baseline_full_path(stored, name), stored->root);
}

uint64_t folder_identity(const char *path) {
    struct stat facts;
    if (*path != '/' || stat(path, &facts) != 0)
        return 0;
    uint64_t numbers[] = {(uint64_t)facts.st_dev, (uint64_t)facts.st_ino};
    return hash_continue(0, (creak_bytes){(const uint8_t *)numbers, sizeof numbers});
}

bool baseline_root_is_another(const baseline *stored) {
    uint64_t now = folder_identity(stored->root);
    return stored->root_identity && now && now != stored->root_identity;
}
