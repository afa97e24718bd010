/* Where a file's bytes come from. Paths and memory are callback tables too, so there is one way to read. */
#ifndef CREAK_IO_INPUT_H
#define CREAK_IO_INPUT_H

#include "base/count.h"
#include "base/list.h"
#include "errors/error.h"

#include <creak/source.h>

/* A file that has a name and is not open yet. Immutable and counted. */
typedef struct origin {
    reference_count references;
    char *name;
    creak_source table;
    void *self;
    bool is_local; /* a path or memory, where a small read costs next to nothing */
} origin;

typedef LIST(origin *) origin_list;

/* These check their arguments. On failure, origin_of_source has released `self`. */
creak_error *origin_of_source(const char *name, const creak_source *table, void *self, origin **out);
creak_error *origin_of_memory(const char *name, const void *bytes, size_t size, origin **out);
/* A file whose opening fails with `error`, which it consumes. It has the name of the error's file. */
creak_error *origin_of_failure(creak_error *error, origin **out);
origin *origin_retain(origin *from);
void origin_release(origin *from);
/* The bytes that the source wants announced ahead; 0 unless it fetches in the background. */
int64_t origin_read_ahead(const origin *from);
/* A hint, with a CREAK_NEED_ constant. Returns whether that much can be opened and read without waiting. */
bool origin_will_open(const origin *from, int32_t need);

/* Is shown the bytes of each read, on the thread that made it. */
typedef struct read_observer {
    void (*see)(void *self, int64_t offset, creak_bytes bytes);
    void *self;
} read_observer;

/* May change the bytes of each read, before the observer or the caller sees them. */
typedef struct read_patch {
    void (*apply)(void *self, int64_t offset, uint8_t *bytes, size_t size);
    void *self;
} read_patch;

/* An open source, which several threads may read at once. */
typedef struct input {
    origin *origin;
    const char *name;
    void *handle;
    int64_t size;
    char identity[CREAK_IDENTITY_SIZE]; /* as it was at open; empty if there is none */
    uint64_t query_hash;                /* tells files of one name apart; 0 if the source has no query */
    read_patch patch;                   /* none at first */
    read_observer observer;             /* none at first */
    const volatile int *interrupt;      /* see creak_scan_set_interrupt; may be NULL */
} input;

/* An absent identity differs from none. */
static inline bool identities_differ(const char *a, const char *b) {
    return *a && *b && strcmp(a, b) != 0;
}

/* On failure there is nothing to close. */
creak_error *input_open(origin *from, input *out);
void input_close(input *in);

/* Fills `bytes`, or fails with an error at `where`. Only fetch_part calls it: see io/fetch.h. */
creak_error *input_read(const input *in, place where, int64_t offset, void *bytes, size_t length);
/* `file-changed` if the size or identity is no longer what it was at open. */
creak_error *input_check_unchanged(const input *in);
void input_will_read(const input *in, int64_t offset, int64_t length);
/* For a range that was announced: whether it can be read without waiting, and the end of that announcement. */
bool input_has_arrived(const input *in, int64_t offset, int64_t length);
void input_done_reading(const input *in, int64_t offset, int64_t length);
/* While this is on, reads that would wait fail, whichever thread makes them. */
void input_interrupt(const input *in, bool is_interrupted);
/* What the source has cost so far; zeros if it does not count. */
void input_traffic(const input *in, int64_t *requests, int64_t *bytes);

#endif
