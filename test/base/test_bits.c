#include "base/bits.h"
#include "support/expect.h"

static void counts_any_number_of_bits(void **state) {
    (void)state;
    uint8_t bitmap[24];
    for (size_t i = 0; i < sizeof bitmap; i++)
        bitmap[i] = i < 8 ? 0xff : (uint8_t)(i * 73 + 41);
    for (size_t count = 0, set = 0; count < 8 * sizeof bitmap; set += bit_get(bitmap, count++))
        assert_int_equal(bits_count(bitmap, count), set);
}

static void fills_and_clears_the_rest_of_the_byte(void **state) {
    (void)state;
    uint8_t bitmap[3] = {0xfd, 0x00, 0xff};
    bits_fill(bitmap, 3, 15, true);
    assert_memory_equal(bitmap, "\xfd\xff\x03", 3);
    bits_fill(bitmap, 4, 9, false);
    assert_memory_equal(bitmap, "\x0d\x00\x03", 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_any_number_of_bits),
        cmocka_unit_test(fills_and_clears_the_rest_of_the_byte),
    };
    return cmocka_run_group_tests_name("bits", tests, NULL, NULL);
}
