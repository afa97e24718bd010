/* A view of a file in which bytes that were dropped or added no longer move what follows. damage/realign.h finds them.
 */
#ifndef CREAK_FILE_SPLICED_H
#define CREAK_FILE_SPLICED_H

#include "file/file.h"

/* Offsets are those of the file as it was written. */
typedef struct splice {
    int64_t start, end; /* of the bytes that are missing, and read as zeros; there may be none */
    int64_t shift;      /* what is added to an offset from `end` on, to find where the byte is stored */
    creak_error *error;
} splice;

typedef LIST(splice) splice_list;
void splices_clear(splice_list *splices);

/* Replaces `*file` by such a view, which takes over its reference. Empties `splices`, which are in order. On failure
 * `*file` is left alone. */
creak_error *file_reopen_spliced(creak_file **file, splice_list *splices);

/* The splice at that index, or NULL; any other file than such a view has none. */
const splice *file_splice(const creak_file *file, size_t index);
/* The error of the splice that has taken some of these bytes, or NULL. */
const creak_error *file_missing_bytes(const creak_file *file, int64_t start, int64_t end);

#endif
