#include "repair/write/compress.h"

#include "format/thrift/parquet.h"

#include <isa-l/igzip_lib.h>
#include <snappy-c.h>
#include <stdlib.h>
#include <zstd.h>
#if CREAK_WITH_LZ4
#include <lz4.h>
#endif

/* Each of these fills `out`, which has `room` bytes, and gives how many it used, or 0 without memory. */

static size_t compress_snappy(creak_bytes plain, uint8_t *out, size_t room) {
    return snappy_compress((const char *)plain.data, plain.size, (char *)out, &room) == SNAPPY_OK ? room : 0;
}

static size_t compress_zstd(creak_bytes plain, uint8_t *out, size_t room) {
    size_t size = ZSTD_compress(out, room, plain.data, plain.size, ZSTD_CLEVEL_DEFAULT);
    return ZSTD_isError(size) ? 0 : size;
}

static size_t compress_gzip(creak_bytes plain, uint8_t *out, size_t room) {
    struct isal_zstream *stream = calloc(1, sizeof *stream);
    if (!stream)
        return 0;
    isal_deflate_stateless_init(stream);
    stream->level = 1;
    stream->gzip_flag = IGZIP_GZIP;
    stream->end_of_stream = 1;
    stream->next_in = (uint8_t *)plain.data;
    stream->avail_in = (uint32_t)plain.size;
    stream->next_out = out;
    stream->avail_out = (uint32_t)room;
    size_t size = isal_deflate_stateless(stream) == COMP_OK ? stream->total_out : 0;
    free(stream);
    return size;
}

/* Uncompressed meta-blocks (RFC 7932, section 9.2), which spare the library a dependency on Brotli's encoder. */
static size_t store_brotli(creak_bytes plain, uint8_t *out) {
    enum { BLOCK = 1 << 16, HEADER_SIZE = 3, LAST_AND_EMPTY = 3 };
    size_t used = 0;
    unsigned window_bits = 1; /* a 0 bit that starts the stream, for a window of 64 KiB */
    for (size_t done = 0; done < plain.size; done += BLOCK, window_bits = 0) {
        size_t size = MIN(plain.size - done, BLOCK);
        uint32_t header = ((uint32_t)(size - 1) << 3 | 1U << 19) << window_bits; /* MLEN - 1, and ISUNCOMPRESSED */
        memcpy(out + used, &header, HEADER_SIZE);
        memcpy(out + used + HEADER_SIZE, plain.data + done, size);
        used += HEADER_SIZE + size;
    }
    out[used] = (uint8_t)(LAST_AND_EMPTY << window_bits);
    return used + 1;
}

#if CREAK_WITH_LZ4
static size_t compress_lz4_raw(creak_bytes plain, uint8_t *out, size_t room) {
    return (size_t)LZ4_compress_default((const char *)plain.data, (char *)out, (int)plain.size,
                                        (int)MIN(room, INT32_MAX));
}

/* Of the framings that the deprecated codec has had, Hadoop's is the one that most readers know. */
static size_t compress_lz4_hadoop(creak_bytes plain, uint8_t *out, size_t room) {
    uint32_t lengths[2] = {__builtin_bswap32((uint32_t)plain.size)};
    size_t size = compress_lz4_raw(plain, out + sizeof lengths, room - sizeof lengths);
    lengths[1] = __builtin_bswap32((uint32_t)size);
    memcpy(out, lengths, sizeof lengths);
    return size ? sizeof lengths + size : 0;
}
#endif

static size_t compress_into(int32_t codec, creak_bytes plain, uint8_t *out, size_t room) {
    switch (codec) {
    case CODEC_SNAPPY: return compress_snappy(plain, out, room);
    case CODEC_GZIP: return compress_gzip(plain, out, room);
    case CODEC_BROTLI: return store_brotli(plain, out);
#if CREAK_WITH_LZ4
    case CODEC_LZ4: return compress_lz4_hadoop(plain, out, room);
    case CODEC_LZ4_RAW: return compress_lz4_raw(plain, out, room);
#endif
    default: return compress_zstd(plain, out, room);
    }
}

void compress_append(text *out, int32_t codec, creak_bytes plain) {
    if (codec == CODEC_UNCOMPRESSED) {
        text_add_bytes(out, plain.data, plain.size);
        return;
    }
    /* Snappy's worst case is the greatest of all the codecs', given some room for their headers. */
    size_t room = snappy_max_compressed_length(plain.size) + 1024;
    uint8_t *compressed = malloc(room);
    size_t size = compressed ? compress_into(codec, plain.size ? plain : bytes_of_text(""), compressed, room) : 0;
    text_add_bytes(out, compressed, size);
    out->failed |= size == 0;
    free(compressed);
}
