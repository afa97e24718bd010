#include "format/text/number.h"
#include "reader/decode/scalar.h"
#include "support/expect.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define BYTES_OF(value) ((creak_bytes){(const uint8_t *)&(value), sizeof(value)})

static void expect_text(text *made, const char *expected) {
    char *string = text_finish(made);
    assert_string_equal(string, expected);
    free(string);
}

static void add(text *out, int32_t type, creak_bytes value, int32_t scale) {
    text_add_scalar(out, (scalar){value, type, (int16_t)scale});
}

static char *float_text(creak_bytes value) {
    text out = {0};
    add(&out, CREAK_TYPE_DOUBLE, value, 0);
    return text_finish(&out);
}

static void integers_are_exact(void **state) {
    (void)state;
    char made[SCALAR_ROOM], expected[SCALAR_ROOM];
    *put_signed(made, INT64_MIN, 1) = '\0';
    assert_string_equal(made, "-9223372036854775808");
    *put_number(made, UINT64_MAX, 1) = '\0';
    assert_string_equal(made, "18446744073709551615");
    for (uint64_t power = 1, zeros = 0; zeros < 20; power *= 10, zeros++) {
        for (int least = 1; least <= 24; least++) {
            for (uint64_t value = power - 1; value <= power; value++) {
                *put_number(made, value, least) = '\0';
                snprintf(expected, sizeof expected, "%0*ju", least, (uintmax_t)value);
                assert_string_equal(made, expected);
            }
        }
    }
    for (uint32_t half = 0; half < 10000; half++) {
        *put_number(made, half * 10000 + 9999 - half, 8) = '\0';
        snprintf(expected, sizeof expected, "%04u%04u", half, 9999 - half);
        assert_string_equal(made, expected);
    }
}

static void decimals_keep_every_digit(void **state) {
    (void)state;
    static const struct {
        uint64_t limbs[4];
        size_t size;
        int32_t scale;
        const char *expected;
    } cases[] = {
        {{0}, 4, 0, "0"},
        {{0}, 16, 2, "0.00"},
        {{0xfb}, 1, 3, "-0.005"},
        {{1500}, 8, 2, "15.00"},
        {{0, 1}, 16, 20, "0.18446744073709551616"},
        {{0, UINT64_MAX}, 16, 0, "-18446744073709551616"},
        {{0x098a224000000000, 0x4b3b4ca85a86c47a}, 16, 1, "10000000000000000000000000000000000000.0"},
        {{0, 0, 0, UINT64_C(1) << 63},
         32,
         76,
         "-5.7896044618658097711785492504343953926634992332820282019728792003956564819968"},
        {{UINT64_MAX}, 8, 76, "-0.0000000000000000000000000000000000000000000000000000000000000000000000000001"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        text out = {0};
        add(&out, CREAK_TYPE_DECIMAL, (creak_bytes){(const uint8_t *)cases[i].limbs, cases[i].size}, cases[i].scale);
        expect_text(&out, cases[i].expected);
    }
}

static void doubles_have_their_usual_form(void **state) {
    (void)state;
    static const char *const cases[] = {
        "0.0",
        "-0.0",
        "1.0",
        "0.1",
        "-123.456",
        "0.0001",
        "1e-05",
        "9999999999999998.0",
        "1e+16",
        "1e+23",
        "1.5e+300",
        "0.30000000000000004",
        "5e-324",
        "1e-323",
        "2.2250738585072014e-308",
        "1.7976931348623157e+308",
        "NaN",
        "Infinity",
        "-Infinity",
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double value = strtod(cases[i], NULL);
        text out = {0};
        add(&out, CREAK_TYPE_DOUBLE, BYTES_OF(value), 0);
        expect_text(&out, cases[i]);
    }
}

static int significant_digits(const char *number) {
    int count = 0;
    int up_to_last_nonzero = 0;
    for (; *number && *number != 'e'; number++) {
        count += (*number > '0' && *number <= '9') || (*number == '0' && count);
        if (*number > '0' && *number <= '9')
            up_to_last_nonzero = count;
    }
    return up_to_last_nonzero;
}

/* A half is compared with the midpoints to its neighbours, as the C library cannot parse one. */
static bool reads_back(const char *number, creak_bytes value) {
    double exact = double_of(value);
    if (value.size == sizeof(float))
        return strtof(number, NULL) == exact;
    double read = strtod(number, NULL);
    if (value.size == sizeof(double))
        return read == exact;
    uint16_t before = load_u16(value.data) - 1;
    uint16_t after = before + 2;
    double low = (double_of(BYTES_OF(before)) + exact) / 2;
    double high = (fmin(double_of(BYTES_OF(after)), 65536) + exact) / 2;
    return (read > low && read < high) || (before % 2 && (read == low || read == high));
}

/* The C library's rounding to as many digits is the same number, and to one digit fewer is another float. */
static void expect_shortest(creak_bytes value) {
    double exact = double_of(value);
    if (!isfinite(exact) || exact == 0)
        return;
    char *ours = float_text(value);
    int digits = significant_digits(ours);
    char same[40];
    char shorter[40];
    snprintf(same, sizeof same, "%.*e", digits - 1, exact);
    snprintf(shorter, sizeof shorter, "%.*e", MAX(digits - 2, 0), exact);
    if (!reads_back(ours, value) || (digits > 1 && reads_back(shorter, value)) ||
        (reads_back(same, value) && strtold(same, NULL) != strtold(ours, NULL)))
        fail_msg("%a of %zu bytes was printed as %s", exact, value.size, ours);
    free(ours);
}

static void floats_are_shortest_and_nearest(void **state) {
    (void)state;
    for (uint16_t half = 1; half < 0x7c00; half++)
        expect_shortest(BYTES_OF(half));
    for (uint64_t exponent = 0; exponent < 2048; exponent++)
        for (int step = -1; step <= 1; step++) {
            uint64_t wide = (exponent << 52) + step;
            uint32_t narrow = (exponent << 23) + step;
            expect_shortest(BYTES_OF(wide));
            expect_shortest(BYTES_OF(narrow));
        }
    uint64_t bits = 1;
    for (int i = 0; i < 10000; i++) {
        bits = bits * 6364136223846793005U + 1442695040888963407U;
        uint32_t narrow = bits >> 32;
        double everyday = (double)narrow / 1000;
        expect_shortest(BYTES_OF(bits));
        expect_shortest(BYTES_OF(narrow));
        expect_shortest(BYTES_OF(everyday));
    }
}

static void halves_widen_exactly(void **state) {
    (void)state;
    uint16_t halves[] = {0x0001, 0x3c00, 0xfbff, 0xfc00, 0x7e00};
    assert_true(double_of(BYTES_OF(halves[0])) == 0x1p-24);
    assert_true(double_of(BYTES_OF(halves[1])) == 1);
    assert_true(double_of(BYTES_OF(halves[2])) == -65504);
    assert_true(double_of(BYTES_OF(halves[3])) == -INFINITY);
    assert_true(isnan(double_of(BYTES_OF(halves[4]))));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_are_exact),
        cmocka_unit_test(decimals_keep_every_digit),
        cmocka_unit_test(doubles_have_their_usual_form),
        cmocka_unit_test(floats_are_shortest_and_nearest),
        cmocka_unit_test(halves_widen_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
