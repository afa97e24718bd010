/* Decoding repetition and definition levels to bytes. */
#ifndef CREAK_FORMAT_ENCODING_LEVELS_H
#define CREAK_FORMAT_ENCODING_LEVELS_H

#include "errors/fault.h"
#include "format/encoding/kernels.h"

/* Plain data: a copy goes on from the same level. */
typedef struct level_decoder {
    const kernels *kernels;
    const char *kind;
    run_reader runs; /* for BIT_PACKED, just the bytes and the width */
    size_t next;
    uint8_t max_level;
    bool is_bit_packed;
} level_decoder;

/* `encoding` is RLE, without a length prefix, or BIT_PACKED; BUFFER_SLACK bytes after `bytes` may be read. `max_level`
 * is not 0. `kind` is "Repetition" or "Definition", for messages. */
void levels_start(level_decoder *decoder, const kernels *with, int32_t encoding, creak_bytes bytes, uint8_t max_level,
                  const char *kind);

/* If runs make the next `count` levels all the same valid level, passes over them and gives it. Otherwise it returns
 * false and leaves the decoder as it was. */
bool levels_skip_constant(level_decoder *decoder, size_t count, uint8_t *level);

/* Whether RLE bytes hold `count` levels and then end, but for padding. `max_level` may be 0, for which some writers
 * store runs all the same. */
bool levels_fill(creak_bytes bytes, uint8_t max_level, size_t count);

/* Fails with `levels-invalid` when they run out or one is over the maximum. `out` has BUFFER_SLACK bytes to spare. */
bool levels_decode(level_decoder *decoder, uint8_t *out, size_t count, fault *problem);

#endif
