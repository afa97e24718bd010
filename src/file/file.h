/* An open source together with its footer. */
#ifndef CREAK_FILE_FILE_H
#define CREAK_FILE_FILE_H

#include "file/baseline/fingerprint.h"
#include "file/metadata.h"

#include <pthread.h>

/* What it takes to get a file's footer. */
typedef struct footer_supplier {
    creak_metadata_source *supply; /* NULL to read the footer from the file */
    void *self;
    creak_keys *keys; /* may be NULL */
} footer_supplier;

/* A place where bytes were dropped or added. Offsets are those of the file as it was written. */
typedef struct splice {
    int64_t start, end; /* of the bytes that are missing, and read as zeros; there may be none */
    int64_t shift;      /* what is added to an offset from `end` on, to find where the byte is stored */
    creak_error *error;
} splice;

typedef LIST(splice) splice_list;

struct creak_file {
    reference_count references;
    input input;
    options limits;
    creak_metadata *metadata;
    bool supplied;     /* the footer came from a metadata source */
    atomic_long users; /* the handle until it is closed, and each reader; the last of them closes the source */
    atomic_bool closed;
    splice_list splices; /* in order, if the file was realigned; its source owns them */

    creak_keys *keys; /* may be NULL */
    _Atomic(uint8_t *)
        *column_metadata; /* for each chunk, once it has been decrypted; NULL unless there are keys to do so */
    bool has_unchecked_signature;
    pthread_mutex_t interruption; /* held while reads are interrupted; a new user waits for it */

    /* Under a baseline; see changes.h. A read reports both errors, which may be NULL, when it reaches the file. */
    const fingerprint *expected; /* NULL, its own, or one that outlives every read of the file */
    fingerprint own_fingerprint;
    creak_error *change, *baseline_warning;
};

/* For a caller who sets `metadata`. The result has one reference, and is open until creak_file_close or the last
 * creak_file_free. */
creak_error *file_open_bare(origin *from, const options *limits, creak_file **out);
/* Another reference, for creak_file_free. */
creak_file *file_retain(creak_file *file);

/* Takes a reference and keeps the source open until file_leave, or fails with `file-closed`. */
creak_error *file_enter(creak_file *file);
void file_leave(creak_file *file);

/* Makes reads fail that would wait for the network, unless someone else is using the file. `has_entered` says that the
 * caller's use is not the handle's. If this returns true, file_resume must follow soon, on the same thread. */
bool file_interrupt(creak_file *file, bool has_entered);
void file_resume(creak_file *file);

/* Consumes an error met in this file, and returns the one to report. Call it once, between file_enter and file_leave.
 * Damage becomes `file-changed` if the file has changed, and gains a hint if the footer was supplied. NULL stays
 * NULL. */
creak_error *file_final_error(const creak_file *file, creak_error *error);
/* Its first half. Bytes that changed under the reader can look unsupported as easily as invalid. */
creak_error *file_unless_changed(const creak_file *file, creak_error *error);

/* The error of the splice that has taken some of these bytes, or NULL. */
const creak_error *file_missing_bytes(const creak_file *file, int64_t start, int64_t end);

#endif
