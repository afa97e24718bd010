#include "ini.h"

#include <curl/curl.h>
#include <errno.h>
#include <stdio.h>

#define BLANKS " \t\v\f"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { MAX_FILE_SIZE = 16 << 20 };

typedef struct parser {
    const char *path, *name;
    ini_file *out;
    size_t line;
    const char *section;
    char *value_end; /* of the setting that a line may continue, or NULL */
    size_t indent;   /* of that setting */
} parser;

static char *trimmed(char *string) {
    string += strspn(string, BLANKS);
    size_t size = strlen(string);
    while (size && strchr(BLANKS, string[size - 1]))
        string[--size] = 0;
    return string;
}

/* Keys ignore case, and sections do not. A section's entries follow its header. */
static const ini_entry *find(const ini_file *file, const char *section, const char *key) {
    for (const ini_entry *each = file->items; each && each < file->items + file->count; each++)
        if ((key ? each->key && curl_strequal(each->key, key) : !each->key) && strcmp(each->section, section) == 0)
            return each;
    return NULL;
}

static creak_error *malformed(const parser *state, const char *problem) {
    return REMOTE_ERROR(BAD_URL, state->name, "Line %zu of '%s' %s", state->line, state->path, problem);
}

static creak_error *add_entry(parser *state, const char *key, const char *value) {
    ini_file *file = state->out;
    if (find(file, state->section, key) && (key || strcmp(state->section, "DEFAULT") != 0))
        return malformed(state, key ? "repeats a setting of its section" : "repeats a section");
    if (!RESERVE_ONE(file))
        return remote_no_memory(state->name);
    file->items[file->count++] = (ini_entry){state->section, key, value};
    return NULL;
}

static creak_error *parse_section(parser *state, char *line) {
    char *close = strrchr(line, ']');
    if (!close)
        return malformed(state, "opens a section and has no ']'");
    *close = 0;
    state->section = trimmed(line + 1);
    state->value_end = NULL;
    return add_entry(state, NULL, NULL);
}

static creak_error *parse_setting(parser *state, char *line) {
    if (!state->section)
        return malformed(state, "comes before any '[profile]' line");
    char *separator = strpbrk(line, "=:");
    if (!separator || separator == line)
        return malformed(state, "is not of the form 'name = value'");
    *separator = 0;
    char *value = trimmed(separator + 1);
    state->value_end = value + strlen(value);
    return add_entry(state, trimmed(line), value);
}

static creak_error *parse_line(parser *state, char *line) {
    size_t indent = strspn(line, BLANKS);
    line = trimmed(line);
    if (!*line || *line == '#' || *line == ';')
        return NULL;
    if (state->value_end && indent > state->indent) {
        size_t size = strlen(line);
        *state->value_end++ = '\n';
        memmove(state->value_end, line, size + 1);
        state->value_end += size;
        return NULL;
    }
    state->indent = indent;
    return *line == '[' ? parse_section(state, line) : parse_setting(state, line);
}

static creak_error *parse(parser *state, char *text, const char *end) {
    creak_error *error = NULL;
    char *line = text + (starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
    while (!error && line < end) {
        state->line++;
        char *line_end = line + strcspn(line, "\r\n"), *next = line_end + (starts_with(line_end, "\r\n") ? 2 : 1);
        if (!*line_end && line_end < end)
            return malformed(state, "holds a NUL, as UTF-16 does; save the file as UTF-8");
        *line_end = 0;
        error = parse_line(state, line);
        line = next;
    }
    return error;
}

/* Returns 0 or an errno value. A file that is too large is EFBIG. */
static int read_text(FILE *file, char **text, size_t *size) {
    for (size_t capacity = 4096; capacity <= MAX_FILE_SIZE; capacity *= 4) {
        char *larger = realloc(*text, capacity + 1);
        if (!larger)
            return ENOMEM;
        *text = larger;
        *size += fread(larger + *size, 1, capacity - *size, file);
        larger[*size] = 0;
        if (*size < capacity)
            return ferror(file) ? errno : 0;
    }
    return EFBIG;
}

creak_error *ini_read(const char *path, const char *name, ini_file *out) {
    *out = (ini_file){0};
    size_t size = 0;
    FILE *file = fopen(path, "re");
    int problem = file ? read_text(file, &out->text, &size) : errno;
    if (file)
        fclose(file);
    if (problem == ENOMEM)
        return remote_no_memory(name);
    if (problem && problem != ENOENT && problem != ENOTDIR && problem != EISDIR)
        return REMOTE_ERROR(OPEN_FAILED, name, "Cannot read '%s': %s", path, ERRNO_TEXT(problem));
    return problem || !size ? NULL
                            : parse(&(parser){.path = path, .name = name, .out = out}, out->text, out->text + size);
}

void ini_clear(ini_file *file) {
    free(file->text);
    free(file->items);
}

bool ini_has_section(const ini_file *file, const char *section) {
    return find(file, section, NULL);
}

const char *ini_value(const ini_file *file, const char *section, const char *key) {
    if (!section)
        return NULL;
    const ini_entry *found = find(file, section, key);
    found = found ? found : find(file, "DEFAULT", key);
    return found ? found->value : NULL;
}

const char *ini_nested_value(const char *value, const char *key, size_t *size) {
    const char *found = NULL;
    for (const char *line = value && *value == '\n' ? value : NULL; line; line = strchr(line, '\n')) {
        if (!starts_with(++line, key))
            continue;
        const char *separator = line + strlen(key) + strspn(line + strlen(key), BLANKS);
        if (*separator == '=') {
            found = separator + 1 + strspn(separator + 1, BLANKS);
            *size = strcspn(found, "\n");
        }
    }
    return found;
}
