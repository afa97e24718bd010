/* The bytes go to a file without a name, so a process that is killed leaves nothing behind. Where
 * there are no such files, as on NFS and outside Linux, they go to a hidden file, which is renamed. */
#include "io/output.h"

#include "base/system.h"
#include "io/disk.h"
#include "io/output_target.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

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
