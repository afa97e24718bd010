#include "file/bloom.h"
#include "support/expect.h"
#include "support/filtering.h"

#include <stdlib.h>

static uint64_t hash_of(int32_t value) {
    return bloom_hash((creak_bytes){(const uint8_t *)&value, sizeof value});
}

static void a_filter_holds_its_values_loaded_or_not(void **state) {
    chunk sound = claims_chunk(state, "sound");
    bloom_filter filter;
    expect_ok(bloom_locate(&sound, &filter));
    assert_int_equal(filter.size, sound.stored.meta_data.bloom_filter_length);
    for (int32_t value = 0; value < 16; value++) {
        bool may_hold;
        expect_ok(bloom_may_hold_any(&sound, &filter, (const uint64_t[]){hash_of(value % 8)}, 1, &may_hold));
        assert_int_equal(may_hold, value % 2);
        assert_int_equal(filter.bits != NULL, value >= 8);
        if (value == 7)
            expect_ok(bloom_load(&sound, &filter));
    }
    free(filter.bits);
    assert_int_equal(bloom_hash((creak_bytes){0}), 0xef46db3751d8e999);
}

static void the_length_is_optional_and_so_is_the_filter(void **state) {
    chunk sound = claims_chunk(state, "sound"), unknown = claims_chunk(state, "bloom_unknown");
    int32_t length = sound.stored.meta_data.bloom_filter_length;
    bloom_filter filter;
    sound.stored.meta_data.bloom_filter_length = 0;
    expect_ok(bloom_locate(&sound, &filter));
    assert_int_equal(filter.size, length);
    expect_ok(bloom_locate(&unknown, &filter));
    assert_int_equal(filter.size, length);
    assert_int_equal(filter.blocks, 0);
    sound.stored.meta_data.bloom_filter_offset = 0;
    expect_ok(bloom_locate(&sound, &filter));
    assert_int_equal(filter.size, 0);
}

#define EXPECT_INVALID(this_chunk, ...)                                                                    \
    expect_claim_error(bloom_locate(&(this_chunk), &(bloom_filter){0}), CREAK_REASON_BLOOM_FILTER_INVALID, \
                       (this_chunk).leaf->node->path, __VA_ARGS__)

static void a_malformed_filter_is_refused(void **state) {
    chunk ragged = claims_chunk(state, "bloom_ragged"), unparsed = claims_chunk(state, "bloom_unparsed");
    EXPECT_INVALID(ragged, "The Bloom filter has 33 bytes, not a positive multiple of 32");
    EXPECT_INVALID(
        unparsed,
        "The Bloom filter's header does not parse: the required field BloomFilterHeader.num_bytes is missing");
    chunk moved = claims_chunk(state, "sound");
    moved.stored.meta_data.bloom_filter_length = 40;
    EXPECT_INVALID(moved, "The Bloom filter has 47 bytes with its header, but the footer says 40");
    moved.stored.meta_data.bloom_filter_offset = -1;
    EXPECT_INVALID(
        moved, "The Bloom filter claims 40 bytes at offset -1, but the file's data lies between offsets 4 and %" PRId64,
        moved.file->metadata->footer_start);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_filter_holds_its_values_loaded_or_not),
        cmocka_unit_test(the_length_is_optional_and_so_is_the_filter),
        cmocka_unit_test(a_malformed_filter_is_refused),
    };
    return cmocka_run_group_tests(tests, claims_open, claims_free);
}
