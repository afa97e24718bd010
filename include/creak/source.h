/* Sources: where the bytes of a file come from, when it is neither a path nor memory. */
#ifndef CREAK_SOURCE_H
#define CREAK_SOURCE_H

#include <creak/error.h>

CREAK_BEGIN_DECLS

/* Room for an identity, its NUL included. */
#define CREAK_IDENTITY_SIZE 256

#define CREAK_NEED_NOTHING 0 /* the file will not be opened after all */
#define CREAK_NEED_END 1     /* its last bytes, since the footer may come from a cache */
#define CREAK_NEED_FOOTER 2
#define CREAK_NEED_ALL 3

/* The callbacks of one file. Set `size` to sizeof(creak_source): members past it count as NULL, so the struct can grow.
 * Only `stat` and `read_at` are required. An error that a callback returns keeps its code and text, and gains the
 * file's name. Calls that take a handle may come from several threads at once, except `close`. */
typedef struct creak_source {
    size_t size;
    /* Called when a reader reaches the file, once for each reader. Without it, the handle is `self`. */
    creak_error *(*open)(void *self, void **handle);
    /* Gives the file's size and, if there is one, a string that changes whenever its bytes do; `identity` starts out
     * empty. Called at open, before damage is reported, and at the file's end. */
    creak_error *(*stat)(void *handle, int64_t *file_size, char identity[CREAK_IDENTITY_SIZE]);
    /* Reads up to `length` bytes, all inside the size given at open. It is called again for the rest, and a
     * `*received` of 0 means that the source has ended. */
    creak_error *(*read_at)(void *handle, int64_t offset, void *bytes, size_t length, size_t *received);
    void (*close)(void *handle);
    /* Called once, when no scan, file or reader refers to `self` any more; also when adding the source fails. */
    void (*release)(void *self);
    /* A hint that this range is about to be read from front to back. The ranges of a row group are all announced
     * before the first is read, so that a source can merge neighbours. */
    void (*will_read)(void *handle, int64_t offset, int64_t length);
    /* The requests made and bytes fetched so far, for the report. */
    void (*traffic)(void *handle, int64_t *requests, int64_t *bytes);

    /* The rest are for sources that fetch in the background, and none of them may wait for that. */

    /* How many bytes it is worth announcing before they are needed. With more than 0, readers announce that far ahead,
     * across row groups and files, and announce page indexes and Bloom filters too. */
    int64_t (*read_ahead)(void *self);
    /* A hint that `open` is about to be called, and what will be read then: a CREAK_NEED_ constant. It is called
     * repeatedly, and returns true once the open and that read would not wait. */
    bool (*will_open)(void *self, int32_t need);
    /* Whether a range that was announced can be read without waiting. */
    bool (*has_arrived)(void *handle, int64_t offset, int64_t length);
    /* Ends one `will_read` of the range. Until then its bytes may be read more than once. */
    void (*done_reading)(void *handle, int64_t offset, int64_t length);
    /* While this is on, `read_at` should fail rather than wait. A reader turns it on to stop its workers. */
    void (*interrupt)(void *handle, bool is_interrupted);
    /* What tells this file from others of the same name, such as a URL's query; or NULL. It is never shown. Files that
     * differ in it share a footer only if their identities are equal, and do not start with "W/" as weak ETags do. */
    const char *(*query)(void *self);
} creak_source;

CREAK_END_DECLS

#endif
