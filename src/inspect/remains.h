/* What can be had of a file that does not open: its size, the start of its footer, and its pages. */
#ifndef CREAK_INSPECT_REMAINS_H
#define CREAK_INSPECT_REMAINS_H

#include "page/walker.h"

/* A zeroed one is nothing. */
typedef struct remains {
    input input; /* its origin is NULL unless it is open */
    uint8_t *footer_bytes;
    int64_t footer_size;
    file_meta_data footer; /* as far as it parses */
    schema schema;
    scanner pages;
    budget memory;
    creak_error *failure; /* the first of kind CREAK_IO */
} remains;

/* The error that the file gave stands for all damage that these two meet. */
void remains_gather(origin *from, const options *limits, remains *out);
bool remains_next_page(remains *of, page *out);
void remains_clear(remains *of);

#endif
