#include "verify/inventory.h"

#include "file/baseline/hashing.h"
#include "file/baseline/root.h"
#include "io/disk.h"
#include "io/glob.h"
#include "verify/comparison.h"

#include <stdlib.h>

/* Recognising a file that is new to a baseline as one that is gone from it. A file that was damaged on its way is known
 * too, if its size is the same and so are its chunks, or its footer and modification time. */

/* What a file is known by, from the surest. */
enum { BY_ALL, BY_CHUNKS, BY_FOOTER_AND_TIME, KEY_KINDS };

static uint64_t hash_with(uint64_t hash, uint64_t more) {
    return hash_continue(hash, (creak_bytes){(const uint8_t *)&more, sizeof more});
}

static bool has_key(const fingerprint *print, int kind) {
    return kind == BY_ALL || (kind == BY_CHUNKS ? print->chunks.count > 0 : print->footer_size && *print->modified);
}

static uint64_t key_of(const fingerprint *print, int kind) {
    uint64_t hash = hash_with(hash_with(0, (uint64_t)kind), (uint64_t)print->size);
    for (size_t i = 0; kind != BY_FOOTER_AND_TIME && i < print->chunks.count; i++)
        hash = hash_with(hash, print->chunks.items[i].hash);
    if (kind == BY_CHUNKS)
        return hash;
    hash = hash_with(hash, print->footer_hash);
    return kind == BY_ALL ? hash_with(hash, print->rest_hash) : hash_continue(hash, bytes_of_text(print->modified));
}

/* Whether two fingerprints are of the same bytes. */
static bool have_same_bytes(const fingerprint *a, const fingerprint *b) {
    return key_of(a, BY_ALL) == key_of(b, BY_ALL);
}

static void moves_clear(moves *gone) {
    free(gone->keys.items);
    free(gone->is_found.items);
}

/* Files are numbered from 0 as they are added. False without memory. */
static bool moves_add(moves *gone, const fingerprint *print) {
    for (int kind = 0; kind < KEY_KINDS; kind++)
        if (has_key(print, kind) && !LIST_PUSH(&gone->keys, (move_key){key_of(print, kind), gone->is_found.count}))
            return false;
    return LIST_PUSH(&gone->is_found, false);
}

static int compare_keys(const void *left, const void *right) {
    const move_key *a = left, *b = right;
    return a->hash != b->hash ? COMPARE(a->hash, b->hash) : COMPARE(a->file, b->file);
}

static int64_t take_file(moves *gone, uint64_t hash) {
    move_key *keys = gone->keys.items;
    size_t first = 0;
    for (size_t end = gone->keys.count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (keys[middle].hash < hash)
            first = middle + 1;
        else
            end = middle;
    }
    if (first == gone->keys.count || keys[first].hash != hash)
        return CREAK_UNKNOWN;
    for (size_t at; (at = first + keys[first].taken) < gone->keys.count && keys[at].hash == hash; keys[first].taken++) {
        if (!gone->is_found.items[keys[at].file]) {
            gone->is_found.items[keys[at].file] = true;
            return (int64_t)keys[at].file;
        }
    }
    return CREAK_UNKNOWN;
}

/* The number of the file that has become this one, or CREAK_UNKNOWN. Each is found once. */
static int64_t moves_find(moves *gone, const fingerprint *print, bool *is_intact) {
    if (!gone->is_sorted && gone->keys.count)
        qsort(gone->keys.items, gone->keys.count, sizeof(move_key), compare_keys);
    gone->is_sorted = true;
    int64_t file = CREAK_UNKNOWN;
    for (int kind = 0; kind < KEY_KINDS && file == CREAK_UNKNOWN; kind++) {
        file = has_key(print, kind) ? take_file(gone, key_of(print, kind)) : CREAK_UNKNOWN;
        *is_intact = kind == BY_ALL;
    }
    return file;
}

/* The inventory. */

/* The state of a line is a set of these. */
enum {
    ACCOUNTED_FOR = 1 << 0, /* the scan has its file, could not look for it, or has found it gone */
    MATCHES_PATTERN = 1 << 1,
    DROPPED = 1 << 2,
};

void inventory_clear(inventory *known) {
    baseline_release(known->stored);
    baseline_writer_free(known->writer);
    names_clear(&known->forgotten);
    names_clear(&known->saved);
    for (size_t i = 0; i < known->gone.count; i++)
        free(known->gone.items[i].path);
    free(known->gone.items);
    moves_clear(&known->moves);
    free(known->states);
    free(known->path);
}

creak_error *inventory_save_to(inventory *known, creak_scan *scan, const char *path) {
    baseline_writer_free(known->writer);
    free(known->path);
    known->path = NULL;
    creak_error *error = baseline_writer_open(path, &known->writer);
    if (error || !(known->path = strdup(path)))
        return error ? error : error_no_memory(path);
    /* An empty file is what mktemp leaves. */
    bool is_there = identify_contents(path, known->replaced);
    if (!known->stored && (error = scan_open_baseline(scan, is_there ? path : NULL, &known->stored)))
        return error;
    if (!known->stored->file.origin || strcmp(known->stored->file.name, path) != 0)
        return scan_check_output(scan, path);
    memcpy(known->replaced, known->stored->file.identity, sizeof known->replaced);
    return NULL;
}

/* NULL if the name has no line. */
static uint8_t *state_of(const inventory *known, const char *name) {
    const baseline_line *line = baseline_line_named(known->stored, name);
    return line ? &known->states[line - known->stored->lines.items] : NULL;
}

static creak_error *read_fingerprint(const baseline *stored, const baseline_line *line, fingerprint *out) {
    char *entry;
    creak_error *error = baseline_read_entry(stored, line, &entry);
    error = error ? error : fingerprint_parse(entry, stored->file.name, out);
    free(entry);
    return error;
}

/* A pattern starts at the baseline's root, or is written as the scan names its files. False without memory. */
static bool forget(inventory *known, const char *pattern) {
    const baseline *stored = known->stored;
    char *as_in_scan = baseline_name_for(stored, pattern);
    uint8_t *named = state_of(known, pattern + (*pattern == '/'));
    if (!named && as_in_scan)
        named = state_of(known, as_in_scan);
    if (named)
        *named |= DROPPED;
    text anchored = {0};
    text_format(&anchored, "/%s", as_in_scan ? as_in_scan : "");
    for (size_t i = 0; !anchored.failed && i < stored->lines.count; i++)
        if (glob_matches(pattern, stored->lines.items[i].name, true) ||
            glob_matches(anchored.data, stored->lines.items[i].name, true))
            known->states[i] |= MATCHES_PATTERN;
    bool has_memory = as_in_scan && !anchored.failed;
    free(as_in_scan);
    free(anchored.data);
    return has_memory;
}

/* The lines under `folder`, which is empty or ends in '/'. */
static size_t lines_under(const baseline *stored, const char *folder, size_t *end) {
    size_t first = baseline_lower_bound(stored, folder), size = strlen(folder);
    for (*end = first; *end < stored->lines.count && strncmp(stored->lines.items[*end].name, folder, size) == 0;)
        ++*end;
    return first;
}

/* False without memory. */
static bool account_for_file(inventory *known, const char *file) {
    char *name = baseline_name_for(known->stored, file);
    uint8_t *state = name ? state_of(known, name) : NULL;
    if (state)
        *state |= ACCOUNTED_FOR;
    free(name);
    return name != NULL;
}

/* A folder that could not be listed stands as a file, and what it held is not known to be gone. */
static bool account_for_folder(inventory *known, const char *folder) {
    text path = {0};
    text_format(&path, "%s/", folder);
    char *name = path.failed ? NULL : baseline_name_for(known->stored, path.data);
    size_t end = 0;
    for (size_t i = name ? lines_under(known->stored, name, &end) : 0; i < end; i++)
        known->states[i] |= ACCOUNTED_FOR;
    free(path.data);
    free(name);
    return name != NULL;
}

/* A listing on disk may also lack a file that is there: behind a folder that may not be entered, or that it took by
 * another link. */
static bool is_gone(const char *unlisted) {
    return strstr(unlisted, "://") || path_is_absent(unlisted);
}

/* Consumes `path`. */
static creak_error *add_gone(inventory *known, char *path, size_t line) {
    if (!path || !LIST_PUSH(&known->gone, (gone_file){path, line})) {
        free(path);
        return error_no_memory(NULL);
    }
    fingerprint print = {0};
    creak_error *error = read_fingerprint(known->stored, &known->stored->lines.items[line], &print);
    if (!error && !moves_add(&known->moves, &print))
        error = error_no_memory(NULL);
    fingerprint_clear(&print);
    return error;
}

static creak_error *find_gone_under(inventory *known, const listing *rules, size_t index) {
    const char *folder = rules->folders.items[index];
    char *prefix = baseline_name_for(known->stored, folder);
    creak_error *error = prefix ? NULL : error_no_memory(folder);
    size_t end = 0;
    for (size_t i = prefix ? lines_under(known->stored, prefix, &end) : 0; !error && i < end; i++) {
        const char *relative = known->stored->lines.items[i].name + strlen(prefix);
        if (known->states[i] & (ACCOUNTED_FOR | DROPPED) || !listing_would_take(rules, index, relative))
            continue;
        known->states[i] |= ACCOUNTED_FOR;
        text name = {0};
        text_format(&name, "%s%s", folder, relative);
        char *path = text_finish(&name);
        if (path && !is_gone(path))
            free(path);
        else
            error = add_gone(known, path, i);
    }
    free(prefix);
    return error;
}

static creak_error *find_gone(inventory *known, const creak_scan *scan) {
    const listing *rules = &scan->listing;
    bool has_memory = true;
    for (size_t i = 0; has_memory && i < scan->files.count; i++)
        has_memory = account_for_file(known, scan->files.items[i].origin->name);
    for (size_t i = 0; has_memory && i < rules->too_new.count; i++)
        has_memory = account_for_file(known, rules->too_new.items[i]);
    for (size_t i = 0; has_memory && i < rules->unlisted.count; i++)
        has_memory = account_for_folder(known, rules->unlisted.items[i]);
    for (size_t i = 0; known->forgets_others && i < known->stored->lines.count; i++)
        known->states[i] |= known->states[i] & ACCOUNTED_FOR ? 0 : DROPPED;
    creak_error *error = has_memory ? NULL : error_no_memory(NULL);
    for (size_t i = 0; !error && i < rules->folders.count; i++)
        error = find_gone_under(known, rules, i);
    if (!error && known->gone.count && !scan->files.count && !rules->too_new.count &&
        baseline_root_is_another(known->stored))
        return ERROR_AT(place_of_file(rules->folders.items[0]), OPEN_FAILED,
                        "The folder has no file, and is not the one for which the baseline was saved: its file system "
                        "may not be mounted");
    return error;
}

creak_error *inventory_start(inventory *known, const creak_scan *scan) {
    if (!known->stored)
        return known->forgotten.count ? MISUSE(BAD_ARGUMENT, "There is no baseline in which to forget files") : NULL;
    bool has_memory = (known->states = calloc(known->stored->lines.count + 1, 1));
    for (size_t i = 0; has_memory && i < known->forgotten.count; i++)
        has_memory = forget(known, known->forgotten.items[i]);
    /* A run that has listed no folder may have met a lake that is not mounted. */
    const baseline *stored = known->stored;
    if (known->writer)
        baseline_writer_start(known->writer, stored->root,
                              scan->listing.folders.count ? folder_identity(stored->root) : stored->root_identity);
    return has_memory ? find_gone(known, scan) : error_no_memory(NULL);
}

creak_error *inventory_entry(const inventory *known, const char *file, char **entry) {
    *entry = NULL;
    if (!known->stored)
        return NULL;
    char *name = baseline_name_for(known->stored, file), *stored = NULL;
    if (!name)
        return error_no_memory(file);
    const uint8_t *state = state_of(known, name);
    free(name);
    creak_error *error = NULL;
    if (state && !(*state & DROPPED))
        error = baseline_read_entry(known->stored, &known->stored->lines.items[state - known->states], &stored);
    if (error)
        return error;
    text out = {0};
    if (stored && *state & MATCHES_PATTERN)
        text_put(&out, ACCEPTS_REWRITE);
    text_add(&out, stored ? stored : "");
    free(stored);
    *entry = text_finish(&out);
    return *entry ? NULL : error_no_memory(file);
}

static creak_error *find_former(inventory *known, const char *file, const char *entry, former_entry *former) {
    fingerprint print = {0};
    creak_error *error = fingerprint_parse(entry, file, &print);
    int64_t index = error ? CREAK_UNKNOWN : moves_find(&known->moves, &print, &former->is_intact);
    fingerprint_clear(&print);
    if (index == CREAK_UNKNOWN)
        return error;
    size_t line = known->gone.items[index].line;
    known->states[line] |= DROPPED;
    return baseline_read_entry(known->stored, &known->stored->lines.items[line], &former->entry);
}

creak_error *inventory_update(inventory *known, const char *file, const char *entry, former_entry *former) {
    *former = (former_entry){0};
    if (!known->stored || !entry || !*entry)
        return NULL;
    char *name = baseline_name_for(known->stored, file);
    if (!name)
        return error_no_memory(file);
    creak_error *error = known->gone.count && !state_of(known, name) ? find_former(known, file, entry, former) : NULL;
    if (error || !known->writer) {
        free(name);
        return error;
    }
    if (!names_take(&known->saved, name))
        return error_no_memory(file);
    return baseline_writer_add(known->writer, name, former->entry && !former->is_intact ? former->entry : entry);
}

bool inventory_misses(const inventory *known, size_t index) {
    return !(known->states[known->gone.items[index].line] & (DROPPED | MATCHES_PATTERN));
}

/* A line that this run has dropped stays if another has since saved other bytes under its name. */
static creak_error *is_dropped(const inventory *known, const char *name, const baseline *from,
                               const baseline_line *line, bool *out) {
    const uint8_t *state = state_of(known, name);
    *out = state && *state & DROPPED;
    if (!*out || from == known->stored)
        return NULL;
    fingerprint dropped = {0}, latest = {0};
    creak_error *error = read_fingerprint(known->stored, &known->stored->lines.items[state - known->states], &dropped);
    error = error ? error : read_fingerprint(from, line, &latest);
    *out = !error && have_same_bytes(&dropped, &latest);
    fingerprint_clear(&dropped);
    fingerprint_clear(&latest);
    return error;
}

static creak_error *carry_over(inventory *known, const baseline *from, const baseline_line *line) {
    char *name = baseline_rename(from, line->name, known->stored->root), *entry = NULL;
    if (!name)
        return error_no_memory(NULL);
    bool is_needless =
        known->saved.count && bsearch(&name, known->saved.items, known->saved.count, sizeof name, names_compare);
    creak_error *error = is_needless ? NULL : is_dropped(known, name, from, line, &is_needless);
    if (!error && !is_needless && !(error = baseline_read_entry(from, line, &entry)))
        error = baseline_writer_add(known->writer, name, entry);
    free(entry);
    free(name);
    return error;
}

/* The baseline that another run has saved since this one began, or else the one that it began with. */
static creak_error *lock_latest(inventory *known, creak_scan *scan, baseline **out) {
    *out = NULL;
    bool is_file;
    char identity[CREAK_IDENTITY_SIZE];
    creak_error *error = baseline_writer_lock(known->writer, &is_file);
    if (error || !is_file || !identify_contents(known->path, identity) || strcmp(identity, known->replaced) == 0) {
        *out = baseline_retain(known->stored);
        return error;
    }
    /* Two first runs have no names in common by which to find a root, and any that seem so are of other files. */
    return known->stored->lines.count ? scan_open_baseline(scan, known->path, out) : baseline_open(known->path, out);
}

creak_error *inventory_commit(inventory *known, creak_scan *scan) {
    if (!known->writer)
        return NULL;
    for (size_t i = 0; i < known->gone.count; i++)
        known->states[known->gone.items[i].line] |= inventory_misses(known, i) ? 0 : DROPPED;
    if (known->saved.count)
        qsort(known->saved.items, known->saved.count, sizeof(char *), names_compare);
    baseline *latest;
    creak_error *error = lock_latest(known, scan, &latest);
    for (size_t i = 0; !error && i < latest->lines.count; i++)
        error = carry_over(known, latest, &latest->lines.items[i]);
    baseline_release(latest);
    return error ? error : baseline_writer_commit(known->writer);
}
