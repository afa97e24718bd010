/* Linked with the codecs as WITH_LZ4=0 WITH_BROTLI=0 builds them, and without their libraries; see mk/testdata.mk. */
#include "support/expect.h"
#include "support/reading.h"

static creak_error *error_of(const char *path) {
    return error_of_scan(scan_of_path(NULL, path));
}

#define EXPECT_LEFT_OUT(file, codec, package)                                                                 \
    expect_error(error_of("testdata/sound/" file), CODEC_NOT_BUILT,                                           \
                 "[testdata/sound/" file ": row group 0, column 'large'] The chunk is compressed with " codec \
                 ", which was left out of this build; install " package " and build again")

static void the_message_names_the_package(void **state) {
    (void)state;
    EXPECT_LEFT_OUT("codec-lz4-v1.parquet", "LZ4", "liblz4-dev");
    EXPECT_LEFT_OUT("codec-lz4-raw-v2.parquet", "LZ4_RAW", "liblz4-dev");
    EXPECT_LEFT_OUT("codec-brotli-v1.parquet", "BROTLI", "libbrotli-dev");
}

static void the_other_codecs_still_read(void **state) {
    (void)state;
    expect_ok(error_of("testdata/sound/codec-snappy-v1.parquet"));
    expect_ok(error_of("testdata/sound/codec-gzip-v1.parquet"));
    expect_ok(error_of("testdata/sound/codec-zstd-v1.parquet"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_message_names_the_package),
        cmocka_unit_test(the_other_codecs_still_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
