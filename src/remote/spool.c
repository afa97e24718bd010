#include "spool.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

static const char *temporary_folder(void) {
    const char *chosen = system_variable("TMPDIR");
    return chosen && *chosen ? chosen : "/tmp";
}

static creak_error *disk_error(const char *what, int number) {
    return REMOTE_ERROR(READ_FAILED, NULL, "%s cannot be kept in '%s': %s", what, temporary_folder(),
                        ERRNO_TEXT(number));
}

int temporary_file_open(void) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/creak-XXXXXX", temporary_folder());
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor >= 0)
        unlink(path);
    return descriptor;
}

bool temporary_file_write(int descriptor, int64_t offset, const uint8_t *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = pwrite(descriptor, bytes + done, size - done, offset + (off_t)done);
        if (count < 0 && errno != EINTR)
            return false;
        done += (size_t)MAX(count, 0);
    }
    return true;
}

creak_error *temporary_file_read(int descriptor, int64_t offset, uint8_t *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = pread(descriptor, bytes + done, size - done, offset + (off_t)done);
        if (count == 0 || (count < 0 && errno != EINTR))
            return disk_error("Bytes that were fetched", count ? errno : EIO);
        done += (size_t)MAX(count, 0);
    }
    return NULL;
}

static bool move_to_disk(spool *full) {
    full->descriptor = temporary_file_open();
    full->on_disk = full->descriptor >= 0;
    if (!full->on_disk || !temporary_file_write(full->descriptor, 0, full->memory, full->size))
        return false;
    free(full->memory);
    full->memory = NULL;
    full->capacity = 0;
    return true;
}

static creak_error *append_on_disk(spool *into, const uint8_t *bytes, size_t size) {
    if ((into->on_disk || move_to_disk(into)) &&
        temporary_file_write(into->descriptor, (int64_t)into->size, bytes, size))
        return NULL;
    return disk_error("The server sends the whole object, which", errno);
}

static creak_error *append_in_memory(spool *into, const uint8_t *bytes, size_t size) {
    if (into->size + size > into->capacity) {
        size_t capacity = MIN(MAX(into->size + size, into->capacity * 2), into->max_memory);
        uint8_t *memory = realloc(into->memory, capacity);
        if (!memory)
            return remote_no_memory(NULL);
        into->memory = memory;
        into->capacity = capacity;
    }
    if (size)
        memcpy(into->memory + into->size, bytes, size);
    return NULL;
}

creak_error *spool_check_size(const spool *into, size_t size) {
    if (size <= MAX(into->max_memory, into->max_disk))
        return NULL;
    creak_error *error =
        REMOTE_ERROR(LIMIT_EXCEEDED, NULL,
                     "The server sends the whole object, of at least %zu bytes, which is over the limit of %zu for a "
                     "temporary file",
                     size, into->max_disk);
    return creak_error_with_hint(error, "max-spool-bytes", "raises it");
}

creak_error *spool_append(spool *into, const uint8_t *bytes, size_t size) {
    creak_error *error = spool_check_size(into, into->size + size);
    if (!error)
        error = into->size + size > into->max_memory ? append_on_disk(into, bytes, size)
                                                     : append_in_memory(into, bytes, size);
    into->size += size;
    return error;
}

creak_error *spool_read(const spool *from, size_t offset, uint8_t *bytes, size_t size) {
    if (from->on_disk)
        return temporary_file_read(from->descriptor, (int64_t)offset, bytes, size);
    memcpy(bytes, from->memory + offset, size);
    return NULL;
}

void spool_clear(spool *full) {
    if (full->on_disk)
        close(full->descriptor);
    free(full->memory);
    *full = (spool){.max_memory = full->max_memory, .max_disk = full->max_disk};
}
