/* What can be shown of a file that neither opens nor can be recovered: its size, and the start of its footer. */
#ifndef CREAK_INSPECT_UNOPENED_H
#define CREAK_INSPECT_UNOPENED_H

#include "damage/recover/partial_footer.h"
#include "file/file.h"

/* A zeroed one is nothing. */
typedef struct unopened_file {
    creak_file *source;  /* has no metadata */
    int64_t footer_size; /* as the trailer gives it, or 0 */
    partial_footer footer;
} unopened_file;

/* Fails only with CREAK_IO, since opening the file has reported its damage. `out` is to be cleared anyway. */
creak_error *unopened_file_read(origin *from, const options *limits, unopened_file *out);
void unopened_file_clear(unopened_file *file);

#endif
