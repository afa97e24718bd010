/* The one way in which the library gets a file's bytes. Every request says which part of the file it wants, and whose
 * it is. The bytes are as stored: those of an encrypted part then go through module_decrypt, with their chunk's cipher.
 */
#ifndef CREAK_IO_FETCH_H
#define CREAK_IO_FETCH_H

#include "io/input.h"

typedef enum file_part {
    PART_ENVELOPE, /* the magic numbers and the footer's length, with what lies near them */
    PART_FOOTER,
    PART_PAGE_HEADER,
    PART_PAGE, /* the bytes after its header */
    PART_COLUMN_INDEX,
    PART_OFFSET_INDEX,
    PART_BLOOM_HEADER,
    PART_BLOOM_BITSET, /* all of it, or one block */
    PART_UNIDENTIFIED, /* bytes that are searched or sampled to learn what they are */
} file_part;

/* Fills `bytes` with `size` bytes from `offset` on, which the caller has checked against the file's size. `where` gives
 * the row group, leaf and page that the part belongs to, and is the place of an error. */
creak_error *fetch_part(const input *in, file_part part, place where, int64_t offset, void *bytes, size_t size);

#endif
