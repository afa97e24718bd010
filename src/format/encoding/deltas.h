/* Walking the miniblocks of DELTA_BINARY_PACKED. */
#ifndef CREAK_FORMAT_ENCODING_DELTAS_H
#define CREAK_FORMAT_ENCODING_DELTAS_H

#include "errors/fault.h"
#include "format/encoding/packed.h"

/* Each value is `last` + `min_delta` + the next of `miniblock`, wrapping. The header's first value is held as a
 * miniblock of one. */
typedef struct delta_reader {
    const uint8_t *header;
    cursor in;     /* what follows the current miniblock */
    cursor widths; /* of the block's later miniblocks */
    packed miniblock;
    uint64_t last, min_delta;
    uint32_t miniblock_size, miniblocks;
} delta_reader;

/* What a stream of deltas should be. */
typedef struct delta_stream {
    const char *name; /* for messages, in the plural */
    size_t count;
    unsigned type_width;
} delta_stream;

/* Checks the whole stream at the start of `in`, and moves `in` past it. Sets `*wide` if a miniblock is wider than the
 * type, and otherwise leaves it. */
bool deltas_start(delta_reader *reader, cursor *in, delta_stream stream, bool *wide, fault *problem);
void deltas_rewind(delta_reader *reader);

/* The next deltas, at most `wanted`, that lie in one miniblock. The stream must have some left. */
INLINE packed deltas_take(delta_reader *reader, size_t wanted) {
    if (!reader->miniblock.count) {
        if (reader->widths.at == reader->widths.end) {
            uint64_t zigzag = 0;
            cursor_varint(&reader->in, &zigzag);
            reader->min_delta = (uint64_t)zigzag_decode(zigzag);
            reader->widths = (cursor){reader->in.at, reader->in.at + reader->miniblocks};
            reader->in.at = reader->widths.end;
        }
        unsigned width = *reader->widths.at++;
        reader->miniblock = (packed){reader->in.at, 0, reader->miniblock_size, width};
        reader->in.at += MIN((size_t)reader->miniblock_size / 8 * width, cursor_left(&reader->in));
    }
    return packed_take(&reader->miniblock, wanted);
}

#endif
