/* All that differs between systems. The library, the remote source and the tool each include it, so it is only a
 * header. With CREAK_PORTABLE defined, Linux does what the others do, which is how that is tested. */
#ifndef CREAK_BASE_SYSTEM_H
#define CREAK_BASE_SYSTEM_H

#include <creak/base.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#define SHARED_LIBRARY(name, version) name "." version ".dylib"
#define MODIFIED_AT(facts) (facts).st_mtimespec
#else
#define SHARED_LIBRARY(name, version) name ".so." version
#define MODIFIED_AT(facts) (facts).st_mtim
#endif

/* What an errno value means, until the end of the enclosing block. glibc has a strerror_r of its own. */
#define ERRNO_TEXT(number) system_errno_text(number, (char[128]){0}, 128)
static inline const char *system_errno_text(int number, char *room, size_t size) {
#if defined __GLIBC__ && defined _GNU_SOURCE
    return strerror_r(number, room, size);
#else
    return strerror_r(number, room, size) == 0 ? room : "Unknown error";
#endif
}

#define HUGE_PAGE_SIZE ((size_t)2 << 20)

#if defined __linux__ && !defined CREAK_PORTABLE

/* For a folder that is only looked into, and so need not be readable. */
#define OPEN_TO_SEARCH O_PATH

/* The cores that this process may use. */
static inline int32_t system_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

/* NULL in a program that has more rights than its user, who sets the variables. */
static inline const char *system_variable(const char *name) {
    return secure_getenv(name);
}

/* `inside` is an address in the program. False if its path is not known. */
static inline bool system_program_path(const void *inside, char path[PATH_MAX]) {
    (void)inside;
    return realpath("/proc/self/exe", path) != NULL;
}

/* A file that is kept off the disk, or -1. */
static inline int system_memory_file(void) {
    return memfd_create("creak", MFD_CLOEXEC);
}

/* A new file in that folder, which vanishes unless it is given a name; or -1. The second returns as linkat does. */
static inline int system_unnamed_file(int folder, mode_t mode) {
    return access("/proc/self/fd", F_OK) == 0 ? openat(folder, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, mode) : -1;
}

static inline int system_name_file(int descriptor, int folder, const char *name) {
    char open_file[32];
    snprintf(open_file, sizeof open_file, "/proc/self/fd/%d", descriptor);
    return linkat(AT_FDCWD, open_file, folder, name, AT_SYMLINK_FOLLOW);
}

/* Whether a TCP socket still waits for its handshake, or has had to send its bytes again. */
static inline bool system_peer_is_silent(int descriptor) {
    struct tcp_info facts;
    return getsockopt(descriptor, IPPROTO_TCP, TCP_INFO, &facts, &(socklen_t){sizeof facts}) == 0 &&
           (facts.tcpi_state == TCP_SYN_SENT || facts.tcpi_retransmits > 0);
}

/* Two hints: that the disk may start on what was written, and that some bytes will never be read again. */
static inline void system_start_writing(int descriptor) {
    sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
}

static inline bool system_punch_hole(int descriptor, int64_t offset, int64_t size) {
    return fallocate(descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset, size) == 0;
}

/* Memory that starts on a huge page and asks to be made of them, for munmap to free. NULL if there is none. */
static inline uint8_t *system_map_huge(size_t size) {
    uint8_t *wide = mmap(NULL, size + HUGE_PAGE_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (wide == MAP_FAILED)
        return NULL;
    size_t before = (0 - (uintptr_t)wide) % HUGE_PAGE_SIZE, past = (0 - size) % (size_t)sysconf(_SC_PAGESIZE);
    if (before)
        munmap(wide, before);
    munmap(wide + before + size + past, HUGE_PAGE_SIZE - before);
    madvise(wide + before, size, MADV_HUGEPAGE);
    return wide + before;
}

/* Two hints on such memory: that the rest of it is to be small pages, and that some will all be written to. */
static inline void system_use_small_pages(uint8_t *start, size_t size) {
    madvise(start, size, MADV_NOHUGEPAGE);
}

static inline void system_fault_in(uint8_t *start, size_t size) {
    enum { POPULATE_WRITE = 23 }; /* from Linux 5.14; older headers lack its name */
    madvise(start, size, POPULATE_WRITE);
}

/* Keeps the addresses of such memory, and gives back the pages that lie wholly within them. */
static inline void system_discard(uint8_t *start, size_t size) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE), before = (0 - (uintptr_t)start) % page;
    if (size >= before + page)
        madvise(start + before, (size - before) / page * page, MADV_DONTNEED);
}

#else

#ifdef O_SEARCH
#define OPEN_TO_SEARCH O_SEARCH
#else
#define OPEN_TO_SEARCH O_RDONLY
#endif

static inline int32_t system_cores(void) {
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    return cores > 0 ? (int32_t)cores : 1;
}

static inline const char *system_variable(const char *name) {
    return getuid() == geteuid() && getgid() == getegid() ? getenv(name) : NULL;
}

static inline bool system_program_path(const void *inside, char path[PATH_MAX]) {
    Dl_info program;
    return dladdr(inside, &program) && strchr(program.dli_fname, '/') && realpath(program.dli_fname, path);
}

static inline bool system_peer_is_silent(int descriptor) {
    struct sockaddr_storage peer;
    return getpeername(descriptor, (struct sockaddr *)&peer, &(socklen_t){sizeof peer}) != 0 && errno == ENOTCONN;
}

#define system_memory_file() (-1)
#define system_unnamed_file(folder, mode) ((void)(folder), (void)(mode), -1)
#define system_name_file(descriptor, folder, name) \
    ((void)(descriptor), (void)(folder), (void)(name), errno = ENOTSUP, -1)
#define system_start_writing(descriptor) ((void)(descriptor))
#define system_punch_hole(descriptor, offset, size) ((void)(descriptor), (void)(offset), (void)(size), false)
#define system_map_huge(size) ((void)(size), (uint8_t *)NULL)
#define system_use_small_pages(start, size) ((void)(start), (void)(size))
#define system_fault_in(start, size) ((void)(start), (void)(size))
#define system_discard(start, size) ((void)(start), (void)(size))

#endif
#endif
