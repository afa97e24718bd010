/* What the fixtures cannot show in small files: large claims, and each way in which a stream can be malformed. */
#include "errors/error.h"
#include "format/codec/codec.h"
#include "format/thrift/parquet.h"
#include "support/expect.h"

#include <isa-l/igzip_lib.h>
#include <snappy-c.h>
#include <stdlib.h>
#include <zstd.h>
#if CREAK_WITH_LZ4
#include <lz4.h>
#include <lz4frame.h>
#endif

enum { SMALL = 1000, LARGE = 40 << 20, ROOM = 3 << 20 };
#define BYTES(literal) ((creak_bytes){(const uint8_t *)(literal), sizeof(literal) - 1})

static codec_workspace workspace;
static uint8_t small[SMALL], *large, packed[ROOM];

typedef size_t compressor(const uint8_t *in, size_t size);

static size_t by_snappy(const uint8_t *in, size_t size) {
    size_t room = snappy_max_compressed_length(size);
    char *out = malloc(room);
    assert_int_equal(snappy_compress((const char *)in, size, out, &room), SNAPPY_OK);
    memcpy(packed, out, room);
    free(out);
    return room;
}

static size_t deflated(const uint8_t *in, size_t size, uint16_t framing) {
    static struct isal_zstream stream;
    isal_deflate_stateless_init(&stream);
    stream.next_in = (uint8_t *)in;
    stream.avail_in = size;
    stream.next_out = packed;
    stream.avail_out = ROOM;
    stream.gzip_flag = framing;
    assert_int_equal(isal_deflate_stateless(&stream), COMP_OK);
    return stream.total_out;
}

static size_t by_gzip(const uint8_t *in, size_t size) {
    return deflated(in, size, IGZIP_GZIP);
}

static size_t by_zlib(const uint8_t *in, size_t size) {
    return deflated(in, size, IGZIP_ZLIB);
}

static size_t by_zstd(const uint8_t *in, size_t size) {
    ZSTD_CCtx *context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    size_t result = ZSTD_compress2(context, packed, ROOM, in, size);
    ZSTD_freeCCtx(context);
    return result;
}

#if CREAK_WITH_LZ4
static size_t by_lz4_block(const uint8_t *in, size_t size) {
    return LZ4_compress_default((const char *)in, (char *)packed, (int)size, ROOM);
}

static size_t by_lz4_hadoop(const uint8_t *in, size_t size) {
    uint32_t block = LZ4_compress_default((const char *)in, (char *)packed + 8, (int)size, ROOM - 8);
    memcpy(packed, (uint32_t[]){__builtin_bswap32(size), __builtin_bswap32(block)}, 8);
    return 8 + block;
}

static size_t by_lz4_frame(const uint8_t *in, size_t size) {
    size_t room = LZ4F_compressFrameBound(size, NULL);
    void *out = malloc(room);
    room = LZ4F_compressFrame(out, room, in, size, NULL);
    memcpy(packed, out, room);
    free(out);
    return room;
}
#endif

#if CREAK_WITH_BROTLI
/* Brotli's encoder is another library, so here is what it makes of the two inputs. */
static size_t by_brotli(const uint8_t *in, size_t size) {
    (void)in;
    creak_bytes stream =
        size == SMALL ? BYTES("\x1b\xe7\x03\x00\x44\x85\x63\x40\xbc\x7c\x44\x81\xa1\x80\x19\x94\xd3\xd9\x7b")
                      : BYTES("\xcb\xff\xff\x3f\x00\x24\x00\xe2\xb1\x40\x72\xef\xff\xf8\xff\xff\x07\x80\x04\x40\x1c\x16"
                              "\x80\xee\xfd\x1f\xff\xff\xff\x00\x90\x00\x88\xc3\x02\xd0\xbd\xff\xe3\xff\xff\x1f\x00\x12"
                              "\x00\x71\x58\x00\xba\xf7\x7f\xf9\xff\xff\x07\x40\x02\x20\x0e\x0b\x40\xf7\xfe\x0f");
    memcpy(packed, stream.data, stream.size);
    return stream.size;
}
#endif

static const struct framing {
    int32_t codec;
    compressor *compress;
} framings[] = {
    {CODEC_SNAPPY, by_snappy},     {CODEC_GZIP, by_gzip},     {CODEC_GZIP, by_zlib},      {CODEC_ZSTD, by_zstd},
#if CREAK_WITH_LZ4
    {CODEC_LZ4_RAW, by_lz4_block}, {CODEC_LZ4, by_lz4_block}, {CODEC_LZ4, by_lz4_hadoop}, {CODEC_LZ4, by_lz4_frame},
#endif
#if CREAK_WITH_BROTLI
    {CODEC_BROTLI, by_brotli},
#endif
};

static creak_error *check_size(int32_t codec, creak_bytes compressed, size_t size) {
    fault problem;
    bool fits = codec_check_size(&workspace, codec, compressed, size, &problem);
    return fits ? NULL : error_from_fault(place_of_file(NULL), &problem);
}

/* Both buffers have their exact size, so that a sanitizer sees any overrun. */
static creak_error *decompress(int32_t codec, creak_bytes compressed, const uint8_t *expected, size_t size) {
    uint8_t *in = malloc(MAX(compressed.size, 1)), *out = malloc(MAX(size, 1));
    memcpy(in, compressed.data, compressed.size);
    fault problem;
    bool done = codec_decompress(&workspace, codec, (creak_bytes){in, compressed.size}, out, size, &problem);
    if (done && expected)
        assert_memory_equal(out, expected, size);
    free(in);
    free(out);
    return done ? NULL : error_from_fault(place_of_file(NULL), &problem);
}

static void expect_refusal(creak_error *error) {
    assert_int_equal(creak_error_reason(error), CREAK_REASON_DECOMPRESSION_FAILED);
    creak_error_free(error);
}

static void only_the_whole_stream_at_its_true_size_passes(void **state) {
    (void)state;
    for (const struct framing *with = framings; with < framings + COUNT_OF(framings); with++) {
        size_t size = with->compress(small, SMALL);
        expect_ok(check_size(with->codec, (creak_bytes){packed, size}, SMALL));
        expect_ok(decompress(with->codec, (creak_bytes){packed, size}, small, SMALL));
        expect_refusal(decompress(with->codec, (creak_bytes){packed, size}, NULL, SMALL - 1));
        expect_refusal(decompress(with->codec, (creak_bytes){packed, size}, NULL, SMALL + 1));
        expect_refusal(decompress(with->codec, (creak_bytes){packed, size}, NULL, 0));
        for (size_t cut = 0; cut < size; cut++)
            expect_refusal(decompress(with->codec, (creak_bytes){packed, cut}, NULL, SMALL));
        memset(packed + size, 0xff, 9);
        for (size_t extra = 1; extra <= 9; extra++)
            expect_refusal(decompress(with->codec, (creak_bytes){packed, size + extra}, NULL, SMALL));
    }
}

static void flipped_bits_never_overrun(void **state) {
    (void)state;
    for (const struct framing *with = framings; with < framings + COUNT_OF(framings); with++) {
        size_t size = with->compress(small, SMALL), refused = 0;
        for (size_t flip = 0; flip < 8 * size; flip++) {
            packed[flip / 8] ^= 1 << flip % 8;
            creak_error *error = decompress(with->codec, (creak_bytes){packed, size}, NULL, SMALL);
            refused += error != NULL;
            if (error)
                expect_refusal(error);
            packed[flip / 8] ^= 1 << flip % 8;
        }
        assert_true(refused > 0);
    }
}

static void a_large_claim_is_believed_only_if_the_data_comes_near_it(void **state) {
    (void)state;
    for (const struct framing *with = framings; with < framings + COUNT_OF(framings); with++) {
        creak_bytes stream = {packed, with->compress(large, LARGE)};
        expect_ok(check_size(with->codec, stream, LARGE));
        expect_refusal(check_size(with->codec, stream, 8 * LARGE));
        expect_refusal(check_size(with->codec, (creak_bytes){packed, stream.size / 10}, LARGE));
        expect_refusal(check_size(with->codec, (creak_bytes){packed, with->compress(small, SMALL)}, INT32_MAX));
    }
}

static void malformed_streams_say_how(void **state) {
    (void)state;
#define EXPECT_WHY(codec, stream, size, why)                                              \
    expect_error(decompress(CODEC_##codec, BYTES(stream), NULL, 1), DECOMPRESSION_FAILED, \
                 "The page's " #size " bytes of " #codec " data do not decompress: " why)
#define ZLIB_OF_A "\x78\x9c\x4b\x04\x00"
    EXPECT_WHY(SNAPPY, "\xff\xff", 2, "they do not start with a length");
    EXPECT_WHY(GZIP, "plain", 5, "they do not start with a gzip header");
    EXPECT_WHY(GZIP, ZLIB_OF_A "\x00\x62", 7, "they end too soon");
    EXPECT_WHY(GZIP, ZLIB_OF_A "\x00\x62\x00\x63", 9, "the codec's own checksum fails");
    EXPECT_WHY(GZIP, ZLIB_OF_A "\x00\x62\x00\x62!", 10, "other bytes follow the end of the stream");
    EXPECT_WHY(ZSTD, "plain text, and no frame", 24, "they do not start with a frame header");
    EXPECT_WHY(ZSTD, "\x28\xb5\x2f\xfd\x24\x01\x09\0\0a1234", 14, "the codec's own checksum fails");
}

/* A frame with a window of 1 GiB and no stated size, of run-length blocks of 128 KiB. */
static void a_zstd_frame_too_wide_to_count_is_held_to_its_blocks(void **state) {
    (void)state;
    memcpy(packed, (uint8_t[]){0x28, 0xb5, 0x2f, 0xfd, 0, 0xa0}, 6);
    size_t size = 6;
    for (int block = 1; block <= LARGE >> 17; block++, size += 4)
        memcpy(packed + size, block < LARGE >> 17 ? "\x02\x00\x10" : "\x03\x00\x10", 4);
    expect_ok(check_size(CODEC_ZSTD, (creak_bytes){packed, size}, LARGE));
    expect_ok(decompress(CODEC_ZSTD, (creak_bytes){packed, size}, large, LARGE));
    expect_refusal(check_size(CODEC_ZSTD, (creak_bytes){packed, size}, 2 * LARGE));
}

static void empty_pages_decompress_to_nothing(void **state) {
    (void)state;
    for (const struct framing *with = framings; with < framings + COUNT_OF(framings); with++) {
        expect_ok(decompress(with->codec, BYTES(""), NULL, 0));
        if (with->codec != CODEC_BROTLI)
            expect_ok(decompress(with->codec, (creak_bytes){packed, with->compress(small, 0)}, NULL, 0));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_whole_stream_at_its_true_size_passes),
        cmocka_unit_test(flipped_bits_never_overrun),
        cmocka_unit_test(a_large_claim_is_believed_only_if_the_data_comes_near_it),
        cmocka_unit_test(malformed_streams_say_how),
        cmocka_unit_test(a_zstd_frame_too_wide_to_count_is_held_to_its_blocks),
        cmocka_unit_test(empty_pages_decompress_to_nothing),
    };
    for (size_t i = 0; i < SMALL; i++)
        small[i] = 'a' + i % 10;
    large = calloc(LARGE, 1);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    codec_workspace_clear(&workspace);
    free(large);
    return failed;
}
