#include "file/baseline/baseline.h"

#include "file/baseline/hashing.h"
#include "io/disk.h"
#include "io/fetch.h"
#include "io/output.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { BLOCK_SIZE = 256 << 10, MOST_FIRST_LINE = 32, LAST_LINE_SIZE = sizeof BASELINE_END + 16 };

static creak_error *read_bytes(const baseline *stored, int64_t offset, void *bytes, size_t size) {
    return fetch_part(&stored->file, PART_UNIDENTIFIED, place_of_file(stored->file.name), offset, bytes, size);
}

/* `*version` is 0 if the file does not start as a baseline. */
static creak_error *read_version(const baseline *stored, long *version) {
    char start[MOST_FIRST_LINE + 1] = "", *end;
    creak_error *error = read_bytes(stored, 0, start, (size_t)MIN(stored->file.size, MOST_FIRST_LINE));
    *version = strtol(start + strlen(BASELINE_START), &end, 10);
    if (strncmp(start, BASELINE_START, strlen(BASELINE_START)) != 0 || *end != '\n' || *version < 0)
        *version = 0;
    return error;
}

typedef struct loader {
    baseline *stored;
    bool wants_lines, is_malformed;
    LIST(char) pending; /* the start of a line whose end is not read yet */
    int64_t pending_start;
} loader;

/* False without memory. */
static bool take_line(loader *load, char *line, size_t size, int64_t start) {
    char *space = memchr(line, ' ', size);
    if (space)
        *space = '\0';
    load->is_malformed |= !space || !field_decode(line);
    if (!space)
        return true;
    if (load->stored->version > 1 && !load->stored->root) {
        line[size] = '\0';
        load->stored->root_identity = strtoull(space + 1, NULL, 16);
        load->is_malformed |= *line && line[strlen(line) - 1] != '/';
        return (load->stored->root = strdup(line));
    }
    size_t name_size = (size_t)(space - line) + 1;
    creak_bytes entry = {(const uint8_t *)space + 1, size - name_size};
    baseline_line taken = {strdup(line), start + (int64_t)name_size, entry.size, hash_continue(0, entry)};
    if (taken.name && LIST_PUSH(&load->stored->lines, taken))
        return true;
    free(taken.name);
    return false;
}

/* The last `fresh` of the pending bytes have not been looked at. False without memory. */
static bool take_lines(loader *load, size_t fresh) {
    char *line = load->pending.items, *end = line + load->pending.count;
    for (char *at = end - fresh; (at = memchr(at, '\n', (size_t)(end - at))); line = ++at) {
        if (load->pending_start > 0 && !take_line(load, line, (size_t)(at - line), load->pending_start))
            return false;
        load->pending_start += at + 1 - line;
    }
    load->pending.count = (size_t)(end - line);
    memmove(load->pending.items, line, load->pending.count);
    return true;
}

/* Every version ends with the hash of all that comes before its last line. */
static creak_error *read_body(loader *load, bool *is_intact) {
    const baseline *stored = load->stored;
    int64_t size = stored->file.size - LAST_LINE_SIZE;
    uint64_t hash = 0;
    creak_error *error = NULL;
    for (int64_t done = 0; !error && done < size; done += BLOCK_SIZE) {
        size_t step = (size_t)MIN(size - done, BLOCK_SIZE);
        if (!LIST_RESERVE(&load->pending, load->pending.count + step))
            return error_no_memory(stored->file.name);
        char *block = load->pending.items + load->pending.count;
        if ((error = read_bytes(stored, done, block, step)))
            return error;
        hash = hash_continue(hash, (creak_bytes){(const uint8_t *)block, step});
        load->pending.count += load->wants_lines ? step : 0;
        if (load->wants_lines && !take_lines(load, step))
            error = error_no_memory(stored->file.name);
    }
    char expected[LAST_LINE_SIZE + 1], found[LAST_LINE_SIZE] = "";
    snprintf(expected, sizeof expected, BASELINE_END "%016" PRIx64 "\n", hash);
    if (!error && size > 0)
        error = read_bytes(stored, size, found, sizeof found);
    *is_intact = memcmp(expected, found, sizeof found) == 0;
    return error;
}

static int compare_lines(const void *left, const void *right) {
    const baseline_line *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : COMPARE(a->entry_start, b->entry_start);
}

/* A file that was given twice was saved twice. */
void baseline_sort(baseline *stored) {
    baseline_line *lines = stored->lines.items;
    if (stored->lines.count == 0)
        return;
    qsort(lines, stored->lines.count, sizeof *lines, compare_lines);
    size_t kept = 1;
    for (size_t i = 1; i < stored->lines.count; i++)
        if (strcmp(lines[i].name, lines[kept - 1].name) == 0)
            free(lines[i].name);
        else
            lines[kept++] = lines[i];
    stored->lines.count = kept;
}

static creak_error *load_lines(baseline *stored) {
    place where = place_of_file(stored->file.name);
    long version;
    creak_error *error = read_version(stored, &version);
    if (error)
        return error;
    if (version == 0)
        return ERROR_AT(where, BASELINE_INVALID, "The file is not a baseline: its first line is not '%sVERSION'",
                        BASELINE_START);
    stored->version = version;
    loader load = {.stored = stored, .wants_lines = version <= BASELINE_VERSION};
    bool is_intact = false;
    error = read_body(&load, &is_intact);
    free(load.pending.items);
    baseline_sort(stored);
    if (!error && version > BASELINE_VERSION)
        return error_at(where, is_intact ? CREAK_REASON_VERSION_UNSUPPORTED : CREAK_REASON_BASELINE_INVALID,
                        "The baseline has format version %ld, and this release reads only up to version %d%s", version,
                        BASELINE_VERSION, is_intact ? "" : "; it was also cut short or altered");
    if (!error && (!is_intact || load.is_malformed || load.pending.count))
        return ERROR_AT(where, BASELINE_INVALID, "The baseline was cut short or altered: %s",
                        is_intact ? "a line is malformed" : "its last line is not the hash of the others");
    return error;
}

static creak_error *load(baseline *stored, const char *path) {
    origin *from;
    input opened;
    creak_error *error = origin_of_disk_file(path, &from);
    if (error)
        return error;
    error = input_open(from, &opened);
    origin_release(from);
    if (error)
        return error;
    stored->file = opened;
    return load_lines(stored);
}

creak_error *baseline_open(const char *path, baseline **out) {
    *out = NULL;
    /* Where there is no working folder, no relative path leads to a file either. */
    char folder[PATH_MAX];
    baseline *stored = malloc(sizeof *stored);
    if (stored)
        *stored = (baseline){.references = 1, .working_folder = strdup(getcwd(folder, sizeof folder) ? folder : "/")};
    creak_error *error = !stored || !stored->working_folder ? error_no_memory(path) : path ? load(stored, path) : NULL;
    if (error)
        baseline_release(stored);
    else
        *out = stored;
    return error;
}

baseline *baseline_retain(baseline *stored) {
    if (stored)
        count_retain(&stored->references);
    return stored;
}

void baseline_release(baseline *stored) {
    if (!stored || !count_release(&stored->references))
        return;
    if (stored->file.origin)
        input_close(&stored->file);
    for (size_t i = 0; i < stored->lines.count; i++)
        free(stored->lines.items[i].name);
    free(stored->lines.items);
    free(stored->working_folder);
    free(stored->root);
    free(stored);
}

size_t baseline_lower_bound(const baseline *stored, const char *name) {
    size_t first = 0;
    for (size_t end = stored->lines.count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (strcmp(stored->lines.items[middle].name, name) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

const baseline_line *baseline_line_named(const baseline *stored, const char *name) {
    size_t index = baseline_lower_bound(stored, name);
    bool is_there = index < stored->lines.count && strcmp(stored->lines.items[index].name, name) == 0;
    return is_there ? &stored->lines.items[index] : NULL;
}

/* A baseline that is renamed over is still read whole, but one may be overwritten in place. */
creak_error *baseline_read_entry(const baseline *stored, const baseline_line *line, char **out) {
    const char *unknown_rows = stored->version == 1 ? "- " : "";
    char *entry = calloc(strlen(unknown_rows) + line->entry_size + 1, 1);
    char *stored_part = entry ? stpcpy(entry, unknown_rows) : NULL;
    creak_error *error = entry ? read_bytes(stored, line->entry_start, stored_part, line->entry_size)
                               : error_no_memory(stored->file.name);
    if (!error && hash_continue(0, (creak_bytes){(const uint8_t *)stored_part, line->entry_size}) != line->entry_hash)
        error = ERROR_AT(place_of_file(stored->file.name), BASELINE_INVALID, "The baseline was altered while in use");
    *out = error ? NULL : entry;
    if (error)
        free(entry);
    return error;
}

enum { WRITE_SIZE = 64 << 10 };

struct baseline_writer {
    creak_output *output;
    uint64_t hash; /* of what was written */
    text unwritten;
};

creak_error *baseline_writer_open(const char *path, baseline_writer **out) {
    baseline_writer *writer = *out = calloc(1, sizeof *writer);
    if (!writer)
        return error_no_memory(path);
    return creak_output_open(path, CREAK_REPLACE_TEXT, &writer->output);
}

void baseline_writer_free(baseline_writer *writer) {
    if (!writer)
        return;
    creak_output_free(writer->output);
    free(writer->unwritten.data);
    free(writer);
}

void baseline_writer_start(baseline_writer *writer, const char *root, uint64_t root_identity) {
    text_format(&writer->unwritten, BASELINE_START "%d\n", BASELINE_VERSION);
    field_encode(&writer->unwritten, root);
    text_format(&writer->unwritten, " %016" PRIx64 "\n", root_identity);
}

creak_error *baseline_writer_lock(baseline_writer *writer, bool *is_file) {
    return output_lock(writer->output, is_file);
}

static creak_error *flush(baseline_writer *writer) {
    text *unwritten = &writer->unwritten;
    if (unwritten->failed)
        return error_no_memory(NULL);
    size_t size = unwritten->size;
    unwritten->size = 0;
    writer->hash = hash_continue(writer->hash, (creak_bytes){(const uint8_t *)unwritten->data, size});
    return creak_output_write(writer->output, unwritten->data, size);
}

creak_error *baseline_writer_add(baseline_writer *writer, const char *name, const char *entry) {
    field_encode(&writer->unwritten, name);
    text_add(&writer->unwritten, " ");
    text_add(&writer->unwritten, entry);
    text_add(&writer->unwritten, "\n");
    return writer->unwritten.size >= WRITE_SIZE ? flush(writer) : NULL;
}

creak_error *baseline_writer_commit(baseline_writer *writer) {
    creak_error *error = flush(writer);
    text_format(&writer->unwritten, BASELINE_END "%016" PRIx64 "\n", writer->hash);
    if (error || (error = flush(writer)))
        return error;
    creak_output *output = writer->output;
    writer->output = NULL;
    return creak_output_commit(output);
}
