/* Locates a ColumnChunk's bytes without parsing all of it. Opening a wide file spends most of its time here.
 *
 * Most chunks of a footer differ from an earlier one only in their numbers and strings. The skim remembers a few such
 * shapes, and a chunk that has one of them needs a masked comparison in place of a walk. */
#ifndef CREAK_FORMAT_THRIFT_SKIM_H
#define CREAK_FORMAT_THRIFT_SKIM_H

#include "format/thrift/thrift.h"

/* Fields of ColumnChunk and ColumnMetaData. */
enum outline_number {
    OUTLINE_NUM_VALUES,
    OUTLINE_TOTAL_COMPRESSED_SIZE,
    OUTLINE_DATA_PAGE_OFFSET,
    OUTLINE_DICTIONARY_PAGE_OFFSET,
    OUTLINE_BLOOM_FILTER_OFFSET,
    OUTLINE_BLOOM_FILTER_LENGTH,
    OUTLINE_OFFSET_INDEX_OFFSET,
    OUTLINE_OFFSET_INDEX_LENGTH,
    OUTLINE_COLUMN_INDEX_OFFSET,
    OUTLINE_COLUMN_INDEX_LENGTH,
    OUTLINE_NUMBERS,
};

typedef struct chunk_outline {
    bool is_external;                 /* it has a `file_path` that is not empty */
    int64_t numbers[OUTLINE_NUMBERS]; /* an absent one is 0 */
} chunk_outline;

enum {
    SHAPE_SIZE = 256,
    SHAPES = 8,
    MISSES_PER_LESSON = 16, /* so that learning costs little where no shape comes twice */
};

typedef struct chunk_shape {
    size_t size;
    bool is_external;
    size_t number_count;
    struct number_place {
        uint8_t number, offset;
        uint64_t value_bits; /* those of the eight bytes there that hold the number */
    } places[OUTLINE_NUMBERS];
    uint8_t bytes[SHAPE_SIZE];
    uint8_t mask[SHAPE_SIZE]; /* the bits that steer a walk: headers, lengths, and where each varint ends */
} chunk_shape;

/* A zeroed one is ready. */
typedef struct chunk_skimmer {
    chunk_shape shapes[SHAPES];
    size_t latest, learned, misses;
} chunk_skimmer;

/* Agrees with thrift_parse on any ColumnChunk that it accepts, and asks for no field. */
bool skim_column_chunk(chunk_skimmer *skimmer, cursor *in, chunk_outline *out, thrift_fault *problem);

#endif
