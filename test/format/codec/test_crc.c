#include "format/codec/crc.h"
#include "support/expect.h"

#include <isa-l/crc.h>
#include <stdlib.h>

enum { PAYLOAD_OFFSET = 1000 };
#define CHECK_VALUE 0xcbf43926u /* of "123456789", from the catalogue of CRCs */

static creak_error *check(const void *bytes, size_t size, uint32_t expected) {
    place where = {"data.parquet", 0, "category", 123, PAYLOAD_OFFSET - 20, 0};
    return crc_check((creak_bytes){bytes, size}, expected, PAYLOAD_OFFSET, where);
}

#define PREFIX "[data.parquet: row group 0, column 'category', page 123] CRC mismatch: "

static void the_checksum_is_that_of_gzip(void **state) {
    (void)state;
    expect_ok(check("123456789", 9, CHECK_VALUE));
    expect_ok(check(NULL, 0, 0));
    expect_error(check("123456789", 9, 0x609e7e3), CRC_MISMATCH, PREFIX "expected 609e7e3 but computed cbf43926");
}

static void every_flipped_bit_is_found(void **state) {
    (void)state;
    uint8_t page[300];
    for (size_t i = 0; i < sizeof page; i++)
        page[i] = (uint8_t)(i * i);
    uint32_t sound = crc32_gzip_refl(0, page, sizeof page);
    for (size_t flip = 0; flip < 8 * sizeof page; flip++) {
        page[flip / 8] ^= 1 << flip % 8;
        creak_error *error = check(page, sizeof page, sound);
        int64_t offset;
        int32_t bit;
        assert_true(creak_error_flipped(error, &offset, &bit));
        assert_int_equal(offset, PAYLOAD_OFFSET + flip / 8);
        assert_int_equal(bit, flip % 8);
        creak_error_free(error);
        page[flip / 8] ^= 1 << flip % 8;
    }
}

static void two_flipped_bits_are_not_taken_for_one(void **state) {
    (void)state;
    creak_error *error = check("023456788", 9, CHECK_VALUE);
    assert_int_equal(creak_error_reason(error), CREAK_REASON_CRC_MISMATCH);
    assert_false(creak_error_flipped(error, NULL, NULL));
    creak_error_free(error);
}

static void a_flip_in_the_stored_checksum_is_named(void **state) {
    (void)state;
#define STORED " but computed cbf43926; consistent with one flipped bit in the CRC that the page header stores"
    expect_error(check("123456789", 9, CHECK_VALUE ^ 0x100), CRC_MISMATCH, PREFIX "expected cbf43826" STORED);
    expect_error(check("123456789", 9, ~CHECK_VALUE), CRC_MISMATCH, PREFIX "expected 340bc6d9" STORED);
}

static creak_error *flip_in_zeros(size_t size) {
    uint8_t *page = calloc(size, 1);
    assert_non_null(page);
    uint32_t sound = crc32_gzip_refl(0, page, size);
    page[7] = 4;
    creak_error *error = check(page, size, sound);
    free(page);
    return error;
}

static void large_pages_get_the_odds_and_huge_ones_no_claim(void **state) {
    (void)state;
    expect_error(flip_in_zeros(1 << 20), CRC_MISMATCH,
                 PREFIX
                 "expected a738ea1c but computed ffbfcc28; consistent with one flipped bit: bit 2 of the byte at "
                 "offset 1007 (in a page this large, other damage looks like that 1 time in 512)");
    expect_error(flip_in_zeros((32 << 20) + 1), CRC_MISMATCH,
                 PREFIX "expected d4ed1f96 but computed b6b8a656; 33554425 of the page's 33554433 bytes are a run of "
                        "zeros, from offset 1008");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_checksum_is_that_of_gzip),
        cmocka_unit_test(every_flipped_bit_is_found),
        cmocka_unit_test(two_flipped_bits_are_not_taken_for_one),
        cmocka_unit_test(a_flip_in_the_stored_checksum_is_named),
        cmocka_unit_test(large_pages_get_the_odds_and_huge_ones_no_claim),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
