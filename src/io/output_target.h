/* What an output's path leads to, and whether that may be replaced. */
#ifndef CREAK_IO_OUTPUT_TARGET_H
#define CREAK_IO_OUTPUT_TARGET_H

#include "errors/error.h"

#include <limits.h>
#include <sys/stat.h>

typedef struct output_target {
    char path[PATH_MAX]; /* after the symbolic links at its end */
    int descriptor;      /* one that the process has open on it, as /dev/stdout names 1; or -1 */
    bool exists;
    struct stat facts;
} output_target;

/* Returns an errno, or 0. */
int output_target_find(const char *path, output_target *out);

/* Why `replace`, a CREAK_REPLACE_ constant, forbids replacing `name` in `folder`; NULL if it does not. */
const char *reason_to_keep(int folder, const char *name, int32_t replace);

#endif
