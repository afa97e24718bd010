/* A name is any bytes, so a list is not decoded. What editors and spreadsheets add to a line is taken off. */
#include "file_list.h"

#include "arguments.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static creak_error *read_all(const char *path, output *bytes) {
    FILE *list = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
    char block[BUFSIZ];
    for (size_t size; list && (size = fread(block, 1, sizeof block, list)) > 0;)
        output_bytes(bytes, block, size);
    output_bytes(bytes, "", 1);
    int failure = !list || ferror(list) ? errno : bytes->failure;
    if (list && list != stdin)
        fclose(list);
    snprintf(block, sizeof block, "Cannot read the list of files: %s", strerror(failure));
    return failure ? creak_error_new(CREAK_REASON_OPEN_FAILED, path, block) : NULL;
}

/* Spaces, and the separators of a spreadsheet's empty cells. */
static const char padding[] = " \t,;";

/* Gives the line as the first cell of a row of CSV, which is changed in place. */
static char *as_cell(char *line) {
    line += strspn(line, padding);
    size_t size = strlen(line);
    while (size > 0 && strchr(padding, line[size - 1]))
        line[--size] = '\0';
    if (size < 2 || line[0] != '"' || line[size - 1] != '"')
        return line;
    char *to = line;
    for (const char *from = line + 1; from < line + size - 1; from += from[0] == '"' && from[1] == '"' ? 2 : 1)
        *to++ = *from;
    *to = '\0';
    return line;
}

/* Cuts off a spreadsheet's further columns, but only if that leaves the name of a file. */
static char *without_later_cells(char *line) {
    char *end = line + strcspn(line, "\t,;"), separator = *end;
    struct stat facts;
    if (!separator || access(line, F_OK) == 0)
        return line;
    *end = '\0';
    if (stat(line, &facts) != 0 || !S_ISREG(facts.st_mode))
        *end = separator;
    return line;
}

static bool has_padding(const char *line) {
    return *line && (*line == '"' || strchr(padding, *line) || strchr(padding, line[strlen(line) - 1]));
}

creak_error *read_file_list(const char *path, output *names, int *count) {
    output bytes = {0};
    creak_error *error = read_all(path, &bytes);
    char *at = bytes.data, *end = error ? at : at + bytes.size - 1;
    if (!error && (strncmp(at, "\xff\xfe", 2) == 0 || strncmp(at, "\xfe\xff", 2) == 0))
        error = creak_error_new(CREAK_REASON_BAD_ARGUMENT, path,
                                "The list of files is in UTF-16; save it as UTF-8, or pass it through iconv -f UTF-16");
    for (size_t size; !error && at < end && *count < INT_MAX; at += size + 1) {
        size = strcspn(at, "\r\n");
        at[size] = '\0';
        char *name = strncmp(at, "\xef\xbb\xbf", 3) == 0 ? at + 3 : at;
        if (has_padding(name) && access(name, F_OK) != 0)
            name = as_cell(name);
        if (*without_later_cells(name)) {
            output_bytes(names, name, strlen(name) + 1);
            ++*count;
        }
    }
    output_clear(&bytes);
    return !error && names->failure ? no_memory() : error;
}
