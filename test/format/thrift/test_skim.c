/* The skim against the interpreter: on real chunks with each bit flipped, walked afresh and matched by shape. */
#include "support/expect.h"
#include "support/outline.h"
#include "support/reading.h"

#include "file/file.h"

#include <stdlib.h>

enum { ROOM = 4 * SHAPE_SIZE };

/* Gives whether the interpreter accepts the bytes. */
static bool expect_agreement(chunk_skimmer *skimmer, const uint8_t bytes[ROOM]) {
    cursor parsed = {bytes, bytes + ROOM}, skimmed = parsed, walked = parsed;
    column_chunk chunk;
    chunk_outline outline, afresh;
    thrift_fault problem;
    bool is_skimmed = skim_column_chunk(skimmer, &skimmed, &outline, &problem);
    assert_int_equal(skim_column_chunk(&(chunk_skimmer){0}, &walked, &afresh, &problem), is_skimmed);
    assert_ptr_equal(skimmed.at, walked.at);
    assert_memory_equal(outline.numbers, afresh.numbers, sizeof outline.numbers);
    if (!thrift_parse(&layout_column_chunk, &parsed, &chunk, &problem))
        return false;
    assert_true(is_skimmed);
    assert_ptr_equal(skimmed.at, parsed.at);
    assert_true(outline_describes(&outline, &chunk));
    return true;
}

static void flip_each_bit(creak_bytes from) {
    uint8_t bytes[ROOM] = {0};
    memcpy(bytes, from.data, MIN(from.size, ROOM));
    chunk_skimmer taught = {0};
    while (!taught.learned)
        assert_true(expect_agreement(&taught, bytes));
    size_t matched = 0;
    for (size_t bit = 0; bit < 8 * taught.shapes[0].size; bit++) {
        chunk_skimmer skimmer = taught;
        bytes[bit / 8] ^= 1 << bit % 8;
        matched += expect_agreement(&skimmer, bytes) && skimmer.misses == taught.misses;
        bytes[bit / 8] ^= 1 << bit % 8;
    }
    assert_true(matched > taught.shapes[0].size);
}

static void real_chunks_agree(void **state) {
    (void)state;
    static const char *const paths[] = {"testdata/audit/all-claims-true.parquet", "testdata/sound/by-duckdb.parquet",
                                        "testdata/corrupt/chunk-in-another-file.parquet"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        creak_scan *scan = scan_of_path(NULL, paths[i]);
        creak_file *file;
        expect_ok(creak_file_open(scan, 0, &file));
        const creak_metadata *metadata = file->metadata;
        for (int64_t chunk = 0; chunk < metadata->chunk_count; chunk++) {
            uint32_t offset = metadata->chunks[chunk].footer_offset;
            flip_each_bit((creak_bytes){metadata->footer.data + offset, metadata->footer.size - offset});
        }
        creak_file_free(file);
        creak_scan_free(scan);
    }
}

/* Numbers of every length come round in turn, which makes more shapes than are kept. */
static void many_shapes_agree(void **state) {
    (void)state;
    chunk_skimmer skimmer = {0};
    for (size_t round = 0; round < 1000; round++) {
        uint8_t bytes[ROOM] = {0x46};
        size_t length = round % 9 + 1, at = 1;
        for (; at < length; at++)
            bytes[at] = (uint8_t)(0x80 | round * at);
        bytes[at++] = (uint8_t)(round & 0x7f);
        bytes[at++] = 0x58;
        bytes[at] = (uint8_t)(round % 5);
        assert_true(expect_agreement(&skimmer, bytes));
    }
    assert_true(skimmer.learned > SHAPES);
    assert_true(skimmer.misses < 900);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(real_chunks_agree), cmocka_unit_test(many_shapes_agree)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
