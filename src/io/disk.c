#include "io/disk.h"

#include "base/system.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

typedef struct disk_file {
    int descriptor;
} disk_file;

/* A relative path keeps its meaning if the process changes its working folder before the file is opened. */
typedef struct disk_path {
    dev_t device; /* these two identify the working folder at the time */
    ino_t inode;
    size_t prefix; /* the bytes of `absolute` that name it; 0 if they are not needed or not known */
    char absolute[];
} disk_path;

/* The path as it was given is preferred, since the folders above the working one may be closed to this user. */
static const char *path_to_open(const disk_path *path) {
    struct stat now;
    bool has_moved = path->prefix && stat(".", &now) == 0 && (now.st_dev != path->device || now.st_ino != path->inode);
    return path->absolute + (has_moved ? 0 : path->prefix);
}

static disk_path *disk_path_new(const char *path) {
    char folder[PATH_MAX];
    struct stat facts = {0};
    size_t prefix = *path != '/' && stat(".", &facts) == 0 && getcwd(folder, sizeof folder) ? strlen(folder) + 1 : 0;
    disk_path *made = malloc(sizeof *made + prefix + strlen(path) + 1);
    if (!made)
        return NULL;
    *made = (disk_path){facts.st_dev, facts.st_ino, prefix};
    if (prefix)
        *stpcpy(made->absolute, folder) = '/';
    memcpy(made->absolute + prefix, path, strlen(path) + 1);
    return made;
}

creak_error *system_error(const char *path, int32_t reason, const char *action, int number) {
    if (number == ENOMEM)
        return error_no_memory(path);
    return creak_error_with_errno(error_at(place_of_file(path), reason, "Cannot %s: %s", action, ERRNO_TEXT(number)),
                                  number);
}

static void close_disk_file(void *handle) {
    close(((disk_file *)handle)->descriptor);
    free(handle);
}

static creak_error *open_disk_file(void *path, void **handle) {
    disk_file *file = malloc(sizeof *file);
    if (!file)
        return error_no_memory(NULL);
    /* Without O_NONBLOCK, opening a pipe waits for its writer. Regular files ignore the flag. */
    do
        file->descriptor = open(path_to_open(path), O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    while (file->descriptor < 0 && errno == EINTR);
    if (file->descriptor < 0) {
        creak_error *error = system_error(NULL, CREAK_REASON_OPEN_FAILED, "open the file", errno);
        free(file);
        return error;
    }
    *handle = file;
    return NULL;
}

static creak_error *not_regular(mode_t mode) {
    if (S_ISDIR(mode))
        return ERROR_AT(place_of_file(NULL), OPEN_FAILED, "Cannot open the file: it has become a folder");
    return ERROR_AT(place_of_file(NULL), OPEN_FAILED,
                    "Cannot open the file: it is a %s, and Parquet is read from its end; save it to a regular file",
                    S_ISFIFO(mode) ? "pipe" : "terminal or device");
}

static void identify(const struct stat *facts, char identity[CREAK_IDENTITY_SIZE]) {
    snprintf(identity, CREAK_IDENTITY_SIZE, "device %ju, inode %ju, size %jd, mtime %jd.%09ld",
             (uintmax_t)facts->st_dev, (uintmax_t)facts->st_ino, (intmax_t)facts->st_size,
             (intmax_t)MODIFIED_AT(*facts).tv_sec, MODIFIED_AT(*facts).tv_nsec);
}

bool identify_contents(const char *path, char identity[CREAK_IDENTITY_SIZE]) {
    struct stat facts;
    *identity = '\0';
    if (stat(path, &facts) == 0 && S_ISREG(facts.st_mode) && facts.st_size > 0)
        identify(&facts, identity);
    return *identity;
}

static creak_error *stat_disk_file(void *handle, int64_t *file_size, char identity[CREAK_IDENTITY_SIZE]) {
    struct stat facts;
    if (fstat(((disk_file *)handle)->descriptor, &facts) != 0)
        return system_error(NULL, CREAK_REASON_READ_FAILED, "get the file's size", errno);
    if (!S_ISREG(facts.st_mode))
        return not_regular(facts.st_mode);
    *file_size = facts.st_size;
    identify(&facts, identity);
    return NULL;
}

static creak_error *read_disk_file(void *handle, int64_t offset, void *bytes, size_t length, size_t *received) {
    ssize_t count;
    do
        count = pread(((disk_file *)handle)->descriptor, bytes, length, offset);
    while (count < 0 && errno == EINTR);
    if (count < 0) {
        int number = errno;
        char action[80];
        snprintf(action, sizeof action, "read %zu bytes at offset %" PRId64, length, offset);
        return system_error(NULL, CREAK_REASON_READ_FAILED, action, number);
    }
    *received = (size_t)count;
    return NULL;
}

bool path_is_absent(const char *path) {
    return access(path, F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR);
}

bool is_gone_from_disk(const origin *from) {
    return from->table.open == open_disk_file && path_is_absent(from->name);
}

const char *modification_of(const input *in) {
    return in->origin->table.open == open_disk_file ? strrchr(in->identity, ' ') + 1 : in->identity;
}

bool origin_is_disk_file(const origin *from) {
    return from->table.read_at == read_disk_file;
}

/* A time far in the future says nothing of a writer, and would keep the file from every audit. */
bool was_modified_within(const origin *from, int64_t milliseconds) {
    struct stat facts;
    struct timespec now;
    if (!origin_is_disk_file(from) || stat(from->name, &facts) != 0)
        return false;
    clock_gettime(CLOCK_REALTIME, &now);
    double age = difftime(now.tv_sec, MODIFIED_AT(facts).tv_sec) * 1e3 +
                 (double)(now.tv_nsec - MODIFIED_AT(facts).tv_nsec) / 1e6;
    return age < (double)milliseconds && -age < (double)milliseconds;
}

creak_error *origin_of_disk_file(const char *path, origin **out) {
    static const creak_source table = {.size = sizeof table,
                                       .open = open_disk_file,
                                       .stat = stat_disk_file,
                                       .read_at = read_disk_file,
                                       .close = close_disk_file,
                                       .release = free};
    disk_path *self = disk_path_new(path);
    creak_error *error = self ? origin_of_source(path, &table, self, out) : error_no_memory(path);
    if (error)
        return error;
    (*out)->is_local = true;
    return NULL;
}
