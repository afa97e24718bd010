#include "verify/inventory.h"

#include "file/baseline/root.h"
#include "io/disk.h"
#include "io/glob.h"

#include <stdlib.h>
#include <sys/stat.h>

enum { LINE_UNSEEN, LINE_ACCOUNTED_FOR, LINE_SAVED, LINE_FORGOTTEN };

void inventory_clear(inventory *known) {
    baseline_release(known->stored);
    baseline_writer_free(known->writer);
    names_clear(&known->forgotten);
    names_clear(&known->missing);
    free(known->states);
}

/* An empty file is what mktemp leaves. */
static bool holds_something(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode) && facts.st_size > 0;
}

creak_error *inventory_save_to(inventory *known, creak_scan *scan, const char *path) {
    baseline_writer_free(known->writer);
    creak_error *error = baseline_writer_open(path, &known->writer);
    if (!error && !known->stored)
        error = scan_open_baseline(scan, holds_something(path) ? path : NULL, &known->stored);
    bool is_baseline = !error && known->stored->file.origin && strcmp(known->stored->file.name, path) == 0;
    return error || is_baseline ? error : scan_check_output(scan, path);
}

creak_error *inventory_start(inventory *known) {
    if (!known->stored)
        return known->forgotten.count ? MISUSE(BAD_ARGUMENT, "There is no baseline in which to forget files") : NULL;
    if (!(known->states = calloc(known->stored->lines.count + 1, 1)))
        return error_no_memory(NULL);
    for (size_t i = 0; i < known->stored->lines.count; i++)
        for (size_t j = 0; j < known->forgotten.count; j++)
            if (glob_matches(known->forgotten.items[j], known->stored->lines.items[i].name, true))
                known->states[i] = LINE_FORGOTTEN;
    return NULL;
}

/* NULL if the name has no line, or it is forgotten. */
static uint8_t *state_of(const inventory *known, const char *name) {
    const baseline_line *line = baseline_line_named(known->stored, name);
    uint8_t *state = line ? &known->states[line - known->stored->lines.items] : NULL;
    return state && *state != LINE_FORGOTTEN ? state : NULL;
}

/* The lines under `folder`, which is empty or ends in '/'. */
static size_t lines_under(const baseline *stored, const char *folder, size_t *end) {
    size_t first = baseline_lower_bound(stored, folder), size = strlen(folder);
    for (*end = first; *end < stored->lines.count && strncmp(stored->lines.items[*end].name, folder, size) == 0;)
        ++*end;
    return first;
}

/* A folder that could not be listed stands as a file, and what it held is not known to be gone. */
static bool account_for_folder(inventory *known, const char *name) {
    text folder = {0};
    text_format(&folder, "%s%s", name, *name && name[strlen(name) - 1] != '/' ? "/" : "");
    char *path = text_finish(&folder);
    size_t end = 0;
    for (size_t i = path ? lines_under(known->stored, path, &end) : 0; i < end; i++)
        known->states[i] = MAX(known->states[i], LINE_ACCOUNTED_FOR);
    free(path);
    return path != NULL;
}

creak_error *inventory_take(inventory *known, const char *file, char **entry) {
    *entry = NULL;
    if (!known->stored)
        return NULL;
    char *name = baseline_name_for(known->stored, file);
    uint8_t *state = name ? state_of(known, name) : NULL;
    free(name);
    if (!state)
        return name && (*entry = strdup("")) ? NULL : error_no_memory(file);
    *state = MAX(*state, LINE_ACCOUNTED_FOR);
    return baseline_read_entry(known->stored, &known->stored->lines.items[state - known->states], entry);
}

creak_error *inventory_save(inventory *known, const char *file, const char *entry) {
    if (!known->writer || !entry || !*entry)
        return NULL;
    char *name = baseline_name_for(known->stored, file);
    if (!name)
        return error_no_memory(file);
    uint8_t *state = state_of(known, name);
    if (state)
        *state = LINE_SAVED;
    creak_error *error = baseline_writer_add(known->writer, name, entry);
    free(name);
    return error;
}

/* A listing on disk may also lack a file that is there: behind a folder that may not be entered, or that it took by
 * another link. */
static bool is_gone(const char *unlisted) {
    return strstr(unlisted, "://") || path_is_absent(unlisted);
}

/* False without memory. */
static bool find_missing_under(inventory *known, const listing *rules, size_t index) {
    const char *folder = rules->folders.items[index];
    char *prefix = baseline_name_for(known->stored, folder);
    bool has_memory = prefix;
    size_t end = 0;
    for (size_t i = prefix ? lines_under(known->stored, prefix, &end) : 0; has_memory && i < end; i++) {
        const char *relative = known->stored->lines.items[i].name + strlen(prefix);
        if (known->states[i] != LINE_UNSEEN || !listing_would_take(rules, index, relative))
            continue;
        known->states[i] = LINE_ACCOUNTED_FOR;
        text name = {0};
        text_format(&name, "%s%s", folder, relative);
        char *path = text_finish(&name);
        if (path && !is_gone(path))
            free(path);
        else
            has_memory = names_take(&known->missing, path);
    }
    free(prefix);
    return has_memory;
}

creak_error *inventory_find_missing(inventory *known, const creak_scan *scan) {
    const listing *rules = &scan->listing;
    bool has_memory = true;
    for (size_t i = 0; known->stored && has_memory && i < rules->unlisted.count; i++) {
        char *name = baseline_name_for(known->stored, rules->unlisted.items[i]);
        has_memory = name && account_for_folder(known, name);
        free(name);
    }
    for (size_t i = 0; known->stored && has_memory && i < rules->folders.count; i++)
        has_memory = find_missing_under(known, rules, i);
    return has_memory ? NULL : error_no_memory(NULL);
}

creak_error *inventory_commit(inventory *known) {
    creak_error *error = NULL;
    for (size_t i = 0; known->writer && !error && i < known->stored->lines.count; i++) {
        const baseline_line *line = &known->stored->lines.items[i];
        char *entry = NULL;
        if (known->states[i] < LINE_SAVED && !(error = baseline_read_entry(known->stored, line, &entry)))
            error = baseline_writer_add(known->writer, line->name, entry);
        free(entry);
    }
    return error || !known->writer ? error : baseline_writer_commit(known->writer);
}
