#include "input.h"

#include "arguments.h"
#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BLOCK_SIZE = 64 * 1024 };

typedef struct pipe_copy {
    int descriptor;
    int64_t size;
} pipe_copy;

bool is_pipe(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && (S_ISFIFO(facts.st_mode) || S_ISSOCK(facts.st_mode));
}

static creak_error *stat_copy(void *copy, int64_t *file_size, char identity[CREAK_IDENTITY_SIZE]) {
    (void)identity;
    *file_size = ((pipe_copy *)copy)->size;
    return NULL;
}

static creak_error *read_copy(void *copy, int64_t offset, void *bytes, size_t length, size_t *received) {
    ssize_t count = pread(((pipe_copy *)copy)->descriptor, bytes, length, offset);
    *received = count < 0 ? 0 : (size_t)count;
    return count < 0 ? creak_error_new(CREAK_REASON_READ_FAILED, NULL, strerror(errno)) : NULL;
}

static void release_copy(void *copy) {
    if (((pipe_copy *)copy)->descriptor >= 0)
        close(((pipe_copy *)copy)->descriptor);
    free(copy);
}

/* Returns an errno, or 0. */
static int copy_all(int from, pipe_copy *to) {
    output file = {.descriptor = to->descriptor};
    char block[BLOCK_SIZE];
    for (ssize_t size; !file.failure && (size = read(from, block, sizeof block)) != 0;) {
        if (size > 0 && output_write(&file, (creak_bytes){(uint8_t *)block, (size_t)size}))
            to->size += size;
        else if (size < 0 && errno != EINTR)
            output_fail(&file, errno);
    }
    return file.failure;
}

static int copy_pipe(const char *path, const char *folder, pipe_copy *to) {
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s/creak-XXXXXX", folder);
    if ((to->descriptor = mkostemp(name, O_CLOEXEC)) < 0)
        return errno;
    unlink(name);
    if (strcmp(path, INPUT_PATH) == 0) { /* may be a socket, which cannot be opened by name, and may be named twice */
        int number = copy_all(STDIN_FILENO, to);
        return number || dup2(to->descriptor, STDIN_FILENO) >= 0 ? number : errno;
    }
    int from = open(path, O_RDONLY | O_CLOEXEC);
    if (from < 0)
        return errno;
    int number = copy_all(from, to);
    close(from);
    return number;
}

creak_error *add_pipe(creak_scan *scan, const char *path) {
    static const creak_source table = {
        .size = sizeof table, .stat = stat_copy, .read_at = read_copy, .release = release_copy};
    pipe_copy *copy = calloc(1, sizeof *copy);
    if (!copy)
        return no_memory();
    const char *chosen = getenv("TMPDIR"), *folder = chosen && *chosen ? chosen : "/tmp";
    int number = copy_pipe(path, folder, copy);
    if (!number) {
        creak_scan_add_source(scan, path, &table, copy);
        return NULL;
    }
    release_copy(copy);
    char text[PATH_MAX];
    snprintf(text, sizeof text, "Cannot copy the pipe to a file in %s: %s", folder, strerror(number));
    return creak_error_new(CREAK_REASON_READ_FAILED, path, text);
}
