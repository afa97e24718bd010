/* A folder is walked breadth first, so that one descriptor is open at a time and nothing recurses. */
#include "io/folder.h"

#include "base/hex.h"
#include "base/search_tree.h"
#include "io/disk.h"
#include "io/pattern.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct folder {
    dev_t device;
    ino_t inode;
    char path[];
} folder;

typedef struct walk {
    LIST(folder *) queue; /* every folder that was met */
    void *seen;           /* the same folders, in a tree that owns them */
    listing *rules;
    bool carries_on;
    const char *root;
    size_t root_size;     /* of what all paths start with */
    size_t unspoken_size; /* of the "./" before the paths of a pattern in the working folder */
    name_list paths;      /* of the files, and with a '/' at the end, of the folders that are not entered */
    origin_list *files;
} walk;

static int compare_folders(const void *left, const void *right) {
    const folder *a = left, *b = right;
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    return COMPARE(a->inode, b->inode);
}

/* A folder is queued once however many links lead to it, which ends loops and keeps its rows from being read twice. */
static creak_error *queue_folder(walk *state, const char *path, const struct stat *facts) {
    size_t path_size = strlen(path) + 1;
    folder *met = LIST_RESERVE(&state->queue, state->queue.count + 1) ? malloc(sizeof *met + path_size) : NULL;
    if (!met)
        return error_no_memory(path);
    *met = (folder){facts->st_dev, facts->st_ino};
    memcpy(met->path, path, path_size);
    folder **first = tsearch(met, &state->seen, compare_folders);
    if (first && *first == met)
        state->queue.items[state->queue.count++] = met;
    else
        free(met);
    return first ? NULL : error_no_memory(path);
}

static creak_error *add_file(walk *state, const char *path) {
    origin_list *files = state->files;
    if (!LIST_RESERVE(files, files->count + 1))
        return error_no_memory(path);
    creak_error *error = origin_of_disk_file(path, &files->items[files->count]);
    files->count += !error;
    return error;
}

/* `path` ends in a folder with the name of one of `table_mark`, which starts at `mark`. Adds to it a name that proves
 * the folder to be a table's log, and is false if there is none. */
static bool find_proof_of_table(text *path, size_t mark) {
    size_t size = path->size;
    DIR *entries = path->failed ? NULL : opendir(path->data);
    if (!entries)
        return !path->failed && errno == EACCES && access(path->data, F_OK) == 0 &&
               name_proves_table(path->data + mark);
    bool is_proved = name_proves_table(path->data + mark);
    for (const struct dirent *entry; !is_proved && !path->failed && (entry = readdir(entries));) {
        text_add(path, entry->d_name);
        if (!(is_proved = name_proves_table(path->data + mark)))
            text_end_at(path, path->data + size);
    }
    closedir(entries);
    return is_proved;
}

static bool is_table_mark(const char *name) {
    size_t index = 0;
    while (table_mark(index) && strcmp(name, table_mark(index)) != 0)
        index++;
    return table_mark(index) != NULL;
}

/* The folders of a table that lie above the source are not listed. */
static creak_error *look_for_table_above(const walk *state) {
    char full[PATH_MAX + 1];
    if (!realpath(state->root, full)) /* as where they may not be entered */
        return errno == ENOMEM ? error_no_memory(state->root) : NULL;
    text path = {0};
    for (char *slash; !path.failed && (slash = strrchr(full, '/')); *slash = '\0') {
        slash[1] = '\0';
        for (size_t i = 0; table_mark(i); i++) {
            path.size = 0;
            text_format(&path, "%s%s", full, table_mark(i));
            if (find_proof_of_table(&path, strlen(full)))
                listing_note_table(state->rules, full, path.data + strlen(full));
        }
    }
    free(path.data);
    return path.failed ? error_no_memory(state->root) : NULL;
}

/* Whatever is not a folder counts as a file, so that a broken link fails the read and is not passed over. */
static creak_error *add_entry(walk *state, const char *parent, const struct dirent *entry) {
    text path = {0};
    text_format(&path, "%s%s%s", parent, parent[strlen(parent) - 1] == '/' ? "" : "/", entry->d_name);
    struct stat facts;
    if (!path.failed && entry->d_type != DT_REG && stat(path.data, &facts) == 0 && S_ISDIR(facts.st_mode)) {
        text_add(&path, "/");
        if (!path.failed && listing_allows(state->rules, state->root, path.data + state->root_size)) {
            path.data[path.size - 1] = '\0';
            creak_error *error = queue_folder(state, path.data, &facts);
            free(path.data);
            return error;
        }
        size_t mark = path.size - strlen(entry->d_name) - 1;
        if (!path.failed && is_table_mark(path.data + mark)) /* a table is one even if its log is left out */
            find_proof_of_table(&path, mark);
    }
    return names_take(&state->paths, text_finish(&path)) ? NULL : error_no_memory(parent);
}

static int is_entry(const struct dirent *entry) {
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static int compare_entries(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

/* Adds a file that fails to open with `error`, which it consumes. */
static creak_error *add_failure(walk *state, creak_error *error) {
    origin_list *files = state->files;
    if (!error_is_loss(error) || !LIST_RESERVE(files, files->count + 1)) {
        creak_error_free(error);
        return error_static_no_memory();
    }
    error = origin_of_failure(error, &files->items[files->count]);
    files->count += !error;
    return error;
}

static creak_error *refuse_folder(walk *state, const char *path, int number) {
    if (state->carries_on && !names_add(&state->rules->unlisted, path))
        number = ENOMEM;
    creak_error *error = system_error(path, CREAK_REASON_OPEN_FAILED, "list the folder", number);
    return state->carries_on ? add_failure(state, error) : error;
}

/* The entries are sorted so that, of several links to one folder, the same is taken on every file system. */
static creak_error *list_folder(walk *state, const char *path) {
    struct dirent **entries;
    int count = scandir(path, &entries, is_entry, compare_entries);
    if (count < 0)
        return refuse_folder(state, path, errno);
    creak_error *error = NULL;
    for (int i = 0; i < count; i++) {
        if (!error)
            error = add_entry(state, path, entries[i]);
        free(entries[i]);
    }
    free(entries);
    return error;
}

static int compare_origins(const void *a, const void *b) {
    return strcmp((*(origin *const *)a)->name, (*(origin *const *)b)->name);
}

static creak_error *add_chosen(walk *state) {
    size_t count = state->paths.count;
    const char **names = malloc((count + 1) * sizeof *names);
    bool *chosen = malloc(count + 1);
    if (count)
        qsort(state->paths.items, count, sizeof(char *), names_compare);
    for (size_t i = 0; names && i < count; i++)
        names[i] = state->paths.items[i] + state->root_size;
    bool has_memory = names && chosen && listing_choose(state->rules, state->root, names, count, chosen);
    creak_error *error = has_memory ? NULL : error_no_memory(state->root);
    for (size_t i = 0; has_memory && !error && i < count; i++)
        error = chosen[i] ? add_file(state, state->paths.items[i] + state->unspoken_size) : NULL;
    free(names);
    free(chosen);
    return error || !state->root ? error : look_for_table_above(state);
}

static creak_error *walk_from(walk *state, const char *path) {
    struct stat facts;
    if (stat(path, &facts) != 0 || !S_ISDIR(facts.st_mode))
        return names_add(&state->paths, path) ? NULL : error_no_memory(path);
    state->root = path;
    state->root_size = strlen(path) + (path[strlen(path) - 1] != '/');
    creak_error *error = queue_folder(state, path, &facts);
    for (size_t i = 0; !error && i < state->queue.count; i++)
        error = list_folder(state, state->queue.items[i]->path);
    return error;
}

/* What is not there may be a folder that is not mounted, so the patterns for files to include do not rule it out. */
static creak_error *walk_path(walk *state, const char *path) {
    char as_folder[PATH_MAX + 1];
    snprintf(as_folder, sizeof as_folder, "%s/", path);
    struct stat facts;
    if (state->rules->includes.count && stat(path, &facts) != 0 && listing_allows(state->rules, NULL, as_folder))
        return add_file(state, path);
    creak_error *error = walk_from(state, path);
    return error ? error : add_chosen(state);
}

/* A pattern without a match stands as a file that cannot be opened, as a missing path does. */
static creak_error *walk_pattern(walk *state, const char *path, size_t folder_size) {
    char root[PATH_MAX] = "./";
    if (folder_size)
        ((char *)memcpy(root, path, folder_size))[folder_size] = '\0';
    state->unspoken_size = folder_size ? 0 : strlen(root);
    state->rules->pattern = path + folder_size;
    origin_list *files = state->files;
    size_t before = files->count;
    creak_error *error = walk_from(state, root);
    error = error ? error : add_chosen(state);
    state->rules->pattern = state->root = NULL;
    if (error || files->count > before)
        return error;
    return add_failure(state, creak_error_with_errno(ERROR_AT(place_of_file(path), OPEN_FAILED,
                                                              "No file has this name, or matches it as a pattern"),
                                                     ENOENT));
}

/* Adds to `out` the path that a file:// URL or a leading "~/" stands for, or else the path itself. */
static creak_error *expand_path(const char *path, text *out) {
    /* Only the scheme is named, since the rest of a URL may hold secrets. */
    int scheme = (int)strspn(path, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+-.");
    bool is_url = scheme && strncmp(path + scheme, "://", 3) == 0 && access(path, F_OK) != 0;
    bool is_in_home = path[0] == '~' && (!path[1] || path[1] == '/') && access("~", F_OK) != 0;
    const char *home = is_in_home ? getenv("HOME") : NULL;
    if (!is_url) {
        text_format(out, "%s%s", home && *home ? home : "", path + (home && *home));
        return NULL;
    }
    if (strncasecmp(path, "file://", strlen("file://")) != 0)
        return MISUSE(BAD_URL,
                      "A %.*s:// URL is not a path; creak reads http://, https:// and s3:// through libcreak-remote, "
                      "and its Python package reads other URLs through fsspec",
                      scheme, path);
    path += strlen("file://");
    path += strncmp(path, "localhost/", strlen("localhost/")) == 0 ? strlen("localhost") : 0;
    for (creak_bytes rest = bytes_of_text(path); rest.size;)
        text_put(out, (char)percent_take(&rest));
    bool is_local = *path == '/' && (out->failed || strlen(out->data) == out->size);
    return is_local ? NULL : MISUSE(BAD_URL, "A file:// URL must have an absolute path, with no host and no NUL");
}

static creak_error *add_origins(const char *path, listing *rules, bool carries_on, origin_list *out) {
    size_t first = out->count;
    walk state = {.rules = rules, .carries_on = carries_on, .files = out};
    size_t folder_size;
    creak_error *error =
        path_is_pattern(path, &folder_size) ? walk_pattern(&state, path, folder_size) : walk_path(&state, path);
    names_clear(&state.paths);
    search_tree_clear(&state.seen, compare_folders, free);
    free(state.queue.items);

    while (error && out->count > first)
        origin_release(out->items[--out->count]);
    if (out->count > first)
        qsort(out->items + first, out->count - first, sizeof *out->items, compare_origins);
    return error;
}

creak_error *origins_of_path(const char *path, listing *rules, bool carries_on, origin_list *out) {
    if (!path)
        return MISUSE(BAD_ARGUMENT, "The path is NULL");
    text expanded = {0};
    creak_error *error = expand_path(path, &expanded);
    if (!error)
        error = expanded.failed ? error_no_memory(NULL) : add_origins(expanded.data, rules, carries_on, out);
    free(expanded.data);
    return error;
}
