/* The bytes go to a file without a name, so a process that is killed leaves nothing behind. Where
 * there are no such files, as on NFS and outside Linux, they go to a hidden file, which is renamed. */
#include "io/output.h"

#include "base/cursor.h"
#include "base/system.h"
#include "errors/error.h"
#include "io/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* What an output's path leads to, and whether that may be replaced. */

typedef struct output_target {
    char path[PATH_MAX]; /* after the symbolic links at its end */
    int descriptor;      /* one that the process has open on it, as /dev/stdout names 1; or -1 */
    bool exists;
    struct stat facts;
} output_target;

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

/* Returns an errno, or 0. */
static int output_target_find(const char *path, output_target *out) {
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

/* Why `replace`, a CREAK_REPLACE_ constant, forbids replacing `name` in `folder`; NULL if it does not. */
static const char *reason_to_keep(int folder, const char *name, int32_t replace) {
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

/* The output itself. */

enum { WRITE_BACK_SIZE = 8 << 20, MOST_LOCK_ATTEMPTS = 1000 };

struct creak_output {
    output_target target;
    int32_t replace;
    int descriptor, lock;
    int folder;           /* of the target; -1 for a stream, which is written in place */
    const char *name;     /* in that folder */
    char hidden_name[64]; /* of the file that is being written; empty while it has none */
    size_t unsynced;      /* bytes that the disk has not been told of */
    creak_error *failure;
    char path[]; /* as the caller gave it */
};

static creak_error *cannot_write(const creak_output *output, int number) {
    return number ? system_error(output->path, CREAK_REASON_WRITE_FAILED, "write the file", number) : NULL;
}

static creak_error *refusal(const creak_output *output, const char *why) {
    return why ? ERROR_AT(place_of_file(output->path), OUTPUT_REFUSED, "Nothing was written: %s", why) : NULL;
}

static int errno_if(bool failed) {
    return failed ? errno : 0;
}

/* Listings skip a name that starts with a dot. */
static void choose_hidden_name(creak_output *output) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    snprintf(output->hidden_name, sizeof output->hidden_name, ".creak-%d-%d-%jx-%lx.tmp", getpid(), output->folder,
             (uintmax_t)now.tv_sec, now.tv_nsec);
}

static int open_stream(creak_output *output) {
    int shared = output->target.descriptor;
    output->descriptor =
        shared >= 0 ? fcntl(shared, F_DUPFD_CLOEXEC, 0) : open(output->path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    return errno_if(output->descriptor < 0);
}

/* The folder stays open, so a later chdir cannot move the output. */
static int open_folder(creak_output *output) {
    char *path = output->target.path, *slash = strrchr(path, '/');
    output->name = slash ? slash + 1 : path;
    if (!*output->name)
        return ENOENT;
    if (slash)
        *slash = '\0';
    output->folder = open(!slash ? "." : slash == path ? "/" : path, OPEN_TO_SEARCH | O_DIRECTORY | O_CLOEXEC);
    return errno_if(output->folder < 0);
}

static int open_new_file(creak_output *output) {
    mode_t mode = output->target.exists ? output->target.facts.st_mode & 0777 : 0666;
    output->descriptor = system_unnamed_file(output->folder, mode);
    if (output->descriptor < 0) {
        choose_hidden_name(output);
        output->descriptor = openat(output->folder, output->hidden_name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
    }
    if (output->descriptor < 0) {
        output->hidden_name[0] = '\0';
        return errno;
    }
    if (output->target.exists)
        fchmod(output->descriptor, mode); /* undoes the umask, where the file system has modes */
    return 0;
}

static creak_error *start(creak_output *output) {
    const output_target *target = &output->target;
    int number = output_target_find(output->path, &output->target);
    if (!number && (target->descriptor >= 0 || (target->exists && !S_ISREG(target->facts.st_mode))))
        return cannot_write(output, open_stream(output));
    if (number || (number = open_folder(output)))
        return cannot_write(output, number);
    creak_error *error = refusal(output, reason_to_keep(output->folder, output->name, output->replace));
    return error ? error : cannot_write(output, open_new_file(output));
}

creak_error *creak_output_open(const char *path, int32_t replace, creak_output **out) {
    if (out)
        *out = NULL;
    if (!path || !out || replace < CREAK_REPLACE_NOTHING || replace > CREAK_REPLACE_ANY)
        return MISUSE(BAD_ARGUMENT, "An output needs a path, a CREAK_REPLACE_ constant and a place for the result");
    size_t size = strlen(path) + 1;
    creak_output *output = calloc(1, sizeof *output + size);
    if (!output)
        return error_no_memory(path);
    memcpy(output->path, path, size);
    output->replace = replace;
    output->descriptor = output->lock = output->folder = -1;
    creak_error *error = start(output);
    if (error)
        creak_output_free(output);
    else
        *out = output;
    return error;
}

static creak_error *null_argument(void) {
    return MISUSE(BAD_ARGUMENT, "An argument of a call on an output is NULL");
}

creak_error *creak_output_protect(creak_output *output, const char *source) {
    if (!output || !source)
        return null_argument();
    error_keep_first(&output->failure, creak_output_check(output->path, source));
    return creak_error_copy(output->failure);
}

static int write_all(int descriptor, const uint8_t *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = write(descriptor, bytes + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

/* A closed pipe and a file size limit each raise a signal, which would end the caller's process. */
static int write_without_signals(int descriptor, const uint8_t *bytes, size_t size) {
    sigset_t raised, before;
    sigemptyset(&raised);
    sigaddset(&raised, SIGPIPE);
    sigaddset(&raised, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &raised, &before);
    int number = write_all(descriptor, bytes, size);
    sigset_t pending;
    int raised_signal = number == EPIPE ? SIGPIPE : SIGXFSZ;
    if ((number == EPIPE || number == EFBIG) && sigpending(&pending) == 0 && sigismember(&pending, raised_signal))
        sigwait(&raised, &raised_signal);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return number;
}

creak_error *creak_output_write(creak_output *output, const void *bytes, size_t size) {
    if (!output || (!bytes && size))
        return null_argument();
    if (!output->failure)
        output->failure = cannot_write(output, write_without_signals(output->descriptor, bytes, size));
    /* The disk works while the caller does, which leaves the commit little to wait for. It reports any failure. */
    if (output->folder >= 0 && (output->unsynced += size) >= WRITE_BACK_SIZE) {
        system_start_writing(output->descriptor);
        output->unsynced = 0;
    }
    return creak_error_copy(output->failure);
}

/* Whoever held the lock has replaced the file, so it is taken again until it is on the file that has the name. Some
 * file systems have no locks, or no stable inodes; the output is written there all the same. */
creak_error *output_lock(creak_output *output, bool *is_file) {
    *is_file = output->folder >= 0;
    for (int attempt = 0; *is_file && attempt < MOST_LOCK_ATTEMPTS; attempt++) {
        if (output->lock >= 0)
            close(output->lock);
        if ((output->lock = openat(output->folder, output->name, O_RDWR | O_CREAT | O_CLOEXEC, 0666)) < 0)
            return system_error(output->path, CREAK_REASON_WRITE_FAILED, "lock the file", errno);
        struct stat locked, named;
        if (flock(output->lock, LOCK_EX) == 0 && fstat(output->lock, &locked) == 0 &&
            fstatat(output->folder, output->name, &named, 0) == 0 && locked.st_ino == named.st_ino)
            break;
    }
    return NULL;
}

static int link_as(const creak_output *output, const char *name) {
    return errno_if(system_name_file(output->descriptor, output->folder, name) != 0);
}

/* What is at the path is judged again, since it may have come there after the output was opened. */
static creak_error *publish(creak_output *output) {
    int number = errno_if(fsync(output->descriptor) != 0);
    if (!number && !*output->hidden_name && link_as(output, output->name) == 0)
        return NULL;
    creak_error *error = number ? NULL : refusal(output, reason_to_keep(output->folder, output->name, output->replace));
    if (error)
        return error;
    if (!number && !*output->hidden_name) {
        choose_hidden_name(output);
        number = link_as(output, output->hidden_name);
    }
    if (!number && !(number = errno_if(renameat(output->folder, output->hidden_name, output->folder, output->name))))
        output->hidden_name[0] = '\0';
    return cannot_write(output, number);
}

creak_error *creak_output_commit(creak_output *output) {
    if (!output)
        return null_argument();
    creak_error *error = output->failure || output->folder < 0 ? creak_error_copy(output->failure) : publish(output);
    creak_output_free(output);
    return error;
}

void creak_output_free(creak_output *output) {
    if (!output)
        return;
    if (output->descriptor >= 0)
        close(output->descriptor);
    if (*output->hidden_name)
        unlinkat(output->folder, output->hidden_name, 0);
    if (output->lock >= 0)
        close(output->lock);
    if (output->folder >= 0)
        close(output->folder);
    creak_error_free(output->failure);
    free(output);
}
