/* What values.c and the files of single encodings share.
 *
 * A start function checks the page, and is not called for one with neither values nor bytes. A decode function reads
 * from value `next` on, and leaves it to its caller to advance that. */
#ifndef CREAK_FORMAT_ENCODING_SCHEMES_H
#define CREAK_FORMAT_ENCODING_SCHEMES_H

#include "format/encoding/values.h"
#include "format/thrift/parquet.h"

enum { LENGTH_PREFIX_SIZE = 4 };

static inline cursor page_cursor(const value_decoder *decoder) {
    return cursor_over(region_bytes(decoder->page.bytes));
}

/* Makes `*slot`, one of the decoder's two buffers, hold `size` bytes, within the page's limit. Its bytes are lost. */
bool scratch_reserve(value_decoder *decoder, buffer **slot, size_t size, fault *problem);
/* Notes the oddity that the bytes after the last value are, if any, and returns it. */
unsigned note_leftovers(value_decoder *decoder, cursor rest);
/* deltas_start, for as many values as the page has. */
bool start_delta_stream(value_decoder *decoder, delta_reader *reader, cursor *in, const char *name, fault *problem);
/* Checks that each string is UTF-8. The gaps between them must be ASCII. */
bool check_text(const value_decoder *decoder, const value_block *strings, fault *problem);

bool plain_start(value_decoder *decoder, fault *problem);
value_block plain_strings(const value_decoder *decoder, size_t count);

bool delta_strings_start(value_decoder *decoder, fault *problem);
void delta_strings_rewind(value_decoder *decoder);
/* May give fewer than `count`. */
bool delta_strings_decode(value_decoder *decoder, size_t count, value_block *out, fault *problem);

bool alp_start(value_decoder *decoder, fault *problem);
void alp_decode(value_decoder *decoder, uint8_t *out, size_t count);

#endif
