#include "io/output_target.h"

#include "base/cursor.h"

#include <creak/output.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_LINKS = 40 }; /* as in Linux */

static bool is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_open_as(int descriptor, const struct stat *file) {
    struct stat open_file;
    return fstat(descriptor, &open_file) == 0 && is_same_file(&open_file, file);
}

/* The N of a link such as /proc/self/fd/N, where /dev/stdout and /dev/fd/N lead; or -1. */
static int descriptor_named(const output_target *target) {
    const char *name = strrchr(target->path, '/');
    if (!target->exists || fnmatch("*/fd/[0-9]*", target->path, 0) != 0)
        return -1;
    long number = strtol(name + 1, NULL, 10);
    return number <= INT_MAX && is_open_as((int)number, &target->facts) ? (int)number : -1;
}

/* Unlike realpath, this also follows a link to a file that is yet to be made. */
static int follow_links(output_target *target) {
    char link[PATH_MAX];
    for (int followed = 0; followed <= MOST_LINKS; followed++) {
        ssize_t size = readlink(target->path, link, sizeof link);
        if (size < 0 || (target->descriptor = descriptor_named(target)) >= 0)
            return 0;
        const char *slash = strrchr(target->path, '/');
        size_t kept = link[0] != '/' && slash ? (size_t)(slash + 1 - target->path) : 0;
        if (kept + (size_t)size >= sizeof target->path)
            return ENAMETOOLONG;
        memcpy(target->path + kept, link, (size_t)size);
        target->path[kept + (size_t)size] = '\0';
    }
    return ELOOP;
}

int output_target_find(const char *path, output_target *out) {
    out->descriptor = -1;
    out->exists = stat(path, &out->facts) == 0;
    if (!out->exists && errno != ENOENT)
        return errno;
    memcpy(out->path, path, strlen(path) + 1); /* stat has refused a longer one */
    /* Replacing the file that standard output is redirected to would lose what was printed. */
    for (int standard = STDOUT_FILENO; standard <= STDERR_FILENO; standard++) {
        if (out->exists && S_ISREG(out->facts.st_mode) && is_open_as(standard, &out->facts)) {
            out->descriptor = standard;
            return 0;
        }
    }
    return follow_links(out);
}

/* For a file that is yet to be made: makes `facts` those of its folder, and gives its name there, or NULL. */
static const char *stat_folder(output_target *target) {
    char *slash = strrchr(target->path, '/');
    if (slash)
        *slash = '\0';
    const char *folder = !slash ? "." : *target->path ? target->path : "/";
    return stat(folder, &target->facts) != 0 ? NULL : slash ? slash + 1 : target->path;
}

static bool lead_to_one_file(const char *path, const char *other) {
    output_target a, b;
    if (stat(other, &b.facts) == 0)
        return S_ISREG(b.facts.st_mode) && stat(path, &a.facts) == 0 && is_same_file(&a.facts, &b.facts);
    if (output_target_find(path, &a) != 0 || a.exists || output_target_find(other, &b) != 0)
        return false;
    const char *name = stat_folder(&a), *other_name = stat_folder(&b);
    return name && other_name && strcmp(name, other_name) == 0 && is_same_file(&a.facts, &b.facts);
}

creak_error *creak_output_check(const char *path, const char *other) {
    if (!path || !other)
        return MISUSE(BAD_ARGUMENT, "A path of creak_output_check is NULL");
    if (!lead_to_one_file(path, other))
        return NULL;
    return ERROR_AT(place_of_file(path), OUTPUT_REFUSED, "Nothing was written: it is the same file as %s", other);
}

static bool occurs_in_text(uint8_t byte) {
    return byte < ' ' ? (byte >= '\t' && byte <= '\r') || byte == '\033' : byte < 0xF8;
}

/* Damage can take away either magic number, or both, so only a file that is text throughout is surely not Parquet. */
static bool holds_only_text(int descriptor) {
    uint8_t block[4096];
    for (bool is_first = true;; is_first = false) {
        ssize_t size = read(descriptor, block, sizeof block);
        if (size <= 0)
            return size == 0;
        if (is_first && size >= 3 && memcmp(block, "PAR", 3) == 0 && (size == 3 || strchr("1E", block[3])))
            return false;
        for (ssize_t i = 0; i < size; i++)
            if (!occurs_in_text(block[i]))
                return false;
    }
}

static bool has_parquet_name(const char *name) {
    static const char *const patterns[] = {"*.parquet", "*.parq", "*.pq", "*.pqt"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], name, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

const char *reason_to_keep(int folder, const char *name, int32_t replace) {
    struct stat facts;
    if (fstatat(folder, name, &facts, 0) != 0)
        return NULL;
    if (replace == CREAK_REPLACE_NOTHING)
        return "the file already exists";
    if (faccessat(folder, name, W_OK, AT_EACCESS) != 0)
        return "the file is read-only";
    if (replace == CREAK_REPLACE_ANY)
        return NULL;
    int descriptor = has_parquet_name(name) ? -1 : openat(folder, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool is_text = descriptor >= 0 && holds_only_text(descriptor);
    if (descriptor >= 0)
        close(descriptor);
    return is_text ? NULL : "the file that is there may be a Parquet file";
}
