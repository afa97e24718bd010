/* A name is any bytes, so a list is not decoded. A line is a name, and nothing is guessed. */
#include "file_list.h"

#include "arguments.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

creak_error *read_whole_file(const char *path, const char *what, output *bytes) {
    FILE *list = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
    char block[BUFSIZ];
    for (size_t size; list && (size = fread(block, 1, sizeof block, list)) > 0;)
        output_bytes(bytes, block, size);
    output_bytes(bytes, "", 1);
    int failure = !list || ferror(list) ? errno : bytes->failure;
    if (list && list != stdin)
        fclose(list);
    snprintf(block, sizeof block, "Cannot read %s: %s", what, strerror(failure));
    if (failure)
        return creak_error_new(CREAK_REASON_OPEN_FAILED, path, block);
    if (strncmp(bytes->data, "\xff\xfe", 2) != 0 && strncmp(bytes->data, "\xfe\xff", 2) != 0)
        return NULL;
    snprintf(block, sizeof block, "Cannot read %s, which is in UTF-16; save it as UTF-8, or use iconv -f UTF-16", what);
    return creak_error_new(CREAK_REASON_BAD_ARGUMENT, path, block);
}

creak_error *read_file_list(const char *path, output *names, int *count) {
    output bytes = {0};
    creak_error *error = read_whole_file(path, "the list of files", &bytes);
    char *at = bytes.data, *end = error ? at : at + bytes.size - 1;
    for (size_t size; !error && at < end && *count < INT_MAX; at += size + 1) {
        size = strcspn(at, "\r\n");
        at[size] = '\0';
        char *name = strncmp(at, "\xef\xbb\xbf", 3) == 0 ? at + 3 : at;
        if (name[strspn(name, " \t")]) {
            output_bytes(names, name, strlen(name) + 1);
            ++*count;
        }
    }
    output_clear(&bytes);
    return !error && names->failure ? no_memory() : error;
}
