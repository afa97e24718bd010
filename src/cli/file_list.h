/* The lists that --files-from names. */
#ifndef CREAK_CLI_FILE_LIST_H
#define CREAK_CLI_FILE_LIST_H

#include "output.h"

#include <creak/error.h>

/* Appends each name in the list at `path` to `names`, with a NUL after it, and adds their number to `*count`. "-" is
 * standard input. */
creak_error *read_file_list(const char *path, output *names, int *count);

/* Adds the bytes of a file, or of standard input for "-", and a NUL. `what` names it in an error. */
creak_error *read_whole_file(const char *path, const char *what, output *bytes);

#endif
