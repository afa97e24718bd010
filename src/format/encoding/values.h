/* Decoding the values of one page, in any encoding, a block at a time. */
#ifndef CREAK_FORMAT_ENCODING_VALUES_H
#define CREAK_FORMAT_ENCODING_VALUES_H

#include "errors/fault.h"
#include "format/encoding/kernels.h"

enum { MAX_INDEX_WIDTH = 32 }; /* in bits, of an index into a dictionary */

typedef struct value_page {
    int32_t encoding; /* as in a data page's header; a dictionary page is PLAIN */
    int32_t physical;
    size_t width; /* of a stored value: 1 for BOOLEAN, 0 for BYTE_ARRAY */
    bool is_text; /* each BYTE_ARRAY value must be UTF-8 */
    region bytes; /* borrowed until the next page, and followed by BUFFER_SLACK bytes; the decoder may overwrite them */
    size_t count; /* of values that are not null */
    size_t dictionary_size; /* entries, for the dictionary encodings */
    size_t max_memory;      /* the most that the decoder may allocate for this page; past it, `limit-exceeded` */
} value_page;

/* Breaches of the specification that are tolerated. */
enum {
    ODDITY_ZERO_PADDING = 1,       /* zero bytes after the values */
    ODDITY_LEFTOVER_BYTES = 2,     /* other bytes after values that are not PLAIN */
    ODDITY_WIDE_DELTAS = 4,        /* a miniblock wider than the column's type */
    ODDITY_REPEATED_NULL_LIST = 8, /* in the levels: a null list has several entries */
};

/* The place in a page of DELTA_LENGTH_BYTE_ARRAY, which has no prefixes, or DELTA_BYTE_ARRAY. */
typedef struct delta_strings {
    delta_reader prefixes, suffixes;
    const uint8_t *first_byte, *next_byte; /* of the suffixes */
    const uint8_t *previous;
} delta_strings;

/* A zeroed one, with `kernels` and `pool` set, is ready. It keeps its scratch memory from page to page. */
typedef struct value_decoder {
    const kernels *kernels;
    buffer_pool *pool;
    value_page page;
    size_t longest;    /* after values_start: no BYTE_ARRAY value of the page is longer, dictionary encodings aside */
    size_t memory;     /* the scratch bytes that it holds; after a `limit-exceeded`, those that it wanted */
    unsigned oddities; /* complete after values_finish */

    /* The rest is private. */
    size_t next;
    buffer *starts;  /* of strings */
    buffer *scratch; /* strings that were put together, or an ALP vector */
    union {
        run_reader runs;
        delta_reader deltas;
        delta_strings strings;
    };
} value_decoder;

void values_clear(value_decoder *decoder);

/* Checks all that can be checked at once. Fails also with `encoding-unsupported` and `encoding-invalid`. */
bool values_start(value_decoder *decoder, const value_page *page, fault *problem);
/* Goes back to the first value of a page that has been decoded without a fault. */
void values_rewind(value_decoder *decoder);
/* After the last value: notes the bytes that are left as an oddity. */
void values_finish(value_decoder *decoder);

/* Each takes the next `count` values, which is more than 0 and no more than are left. Outputs have BUFFER_SLACK bytes
 * to spare. */

/* Values of a fixed width, packed. */
bool values_decode_fixed(value_decoder *decoder, uint8_t *out, size_t count, fault *problem);
/* The same without a copy, where the page holds them so. Otherwise NULL, and nothing is taken. */
uint8_t *values_borrow_fixed(value_decoder *decoder, size_t count);
/* BYTE_ARRAY values, valid until the next call; PLAIN ones until the next page. In the other encodings `out` may hold
 * fewer than `count`, to bound memory, but holds at least one. */
bool values_decode_strings(value_decoder *decoder, size_t count, value_block *out, fault *problem);
/* The dictionary encodings: checked indices, or the entries of `width` bytes that they name. */
bool values_decode_indices(value_decoder *decoder, uint32_t *out, size_t count, fault *problem);
bool values_gather(value_decoder *decoder, const uint8_t *dictionary, size_t width, uint8_t *out, size_t count,
                   fault *problem);

#endif
