/* Files on disk, read with pread: a mapped file that shrinks would raise SIGBUS. */
#ifndef CREAK_IO_DISK_H
#define CREAK_IO_DISK_H

#include "io/input.h"

/* The file is not looked at until it is opened. */
creak_error *origin_of_disk_file(const char *path, origin **out);

/* Whether a file that is not empty is at the path. Gives its identity, as an input has it, or else "". */
bool identify_contents(const char *path, char identity[CREAK_IDENTITY_SIZE]);
/* Whether there is certainly nothing at the path. */
bool path_is_absent(const char *path);
/* Whether it is a path at which there is no file. */
bool is_gone_from_disk(const origin *from);
/* The part of an identity that a move leaves as it is: a file's modification time, or all of any other source's. */
const char *modification_of(const input *in);
bool origin_is_disk_file(const origin *from);
/* Of now. False for any source but a file on disk. */
bool was_modified_within(const origin *from, int64_t milliseconds);

/* "Cannot ACTION: cause", for the errno value `number`; `out-of-memory` for ENOMEM. `path` may be NULL. */
COLD creak_error *system_error(const char *path, int32_t reason, const char *action, int number);

#endif
