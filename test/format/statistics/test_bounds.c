#include "format/statistics/bounds.h"
#include "support/expect.h"

#define BYTES(string) ((creak_bytes){(const uint8_t *)(string), sizeof(string) - 1})
#define COLUMN(type, column_order, ...) \
    (&(leaf){.node = &(node){.annotation = {__VA_ARGS__}}, .physical = PHYSICAL_##type, .order = (column_order)})

static void expect_ascending(sort_order order, creak_bytes less, creak_bytes greater) {
    assert_true(stored_compare(order, less, greater) < 0);
    assert_true(stored_compare(order, greater, less) > 0);
    assert_int_equal(stored_compare(order, less, less), 0);
}

static void values_sort_by_their_logical_type(void **state) {
    (void)state;
    expect_ascending(SORT_INT32, BYTES("\0\0\0\x80"), BYTES("\1\0\0\0"));
    expect_ascending(SORT_UINT32, BYTES("\1\0\0\0"), BYTES("\0\0\0\x80"));
    expect_ascending(SORT_INT64, BYTES("\0\0\0\0\0\0\0\x80"), BYTES("\1\0\0\0\0\0\0\0"));
    expect_ascending(SORT_UINT64, BYTES("\1\0\0\0\0\0\0\0"), BYTES("\0\0\0\0\0\0\0\x80"));
    expect_ascending(SORT_FLOAT16, BYTES("\0\xc0"), BYTES("\0\xbc"));
    expect_ascending(SORT_BYTES, BYTES("a"), BYTES("\x80"));
    expect_ascending(SORT_BYTES, BYTES(""), BYTES("\0"));
    expect_ascending(SORT_DECIMAL, BYTES("\xff\x7f"), BYTES("\x80"));
    expect_ascending(SORT_DECIMAL, BYTES("\xff"), BYTES("\0\0"));
    expect_ascending(SORT_DECIMAL, BYTES("\x7f"), BYTES("\0\x80"));
    expect_ascending(SORT_INT96, BYTES("\2\0\0\0\0\0\0\0\0\0\0\x80"), BYTES("\1\0\0\0\0\0\0\0\1\0\0\0"));
    expect_ascending(SORT_INT96, BYTES("\0\0\0\0\0\0\0\x80\1\0\0\0"), BYTES("\1\0\0\0\0\0\0\0\1\0\0\0"));
    assert_int_equal(stored_compare(SORT_DECIMAL, BYTES("\xff\xfe"), BYTES("\xfe")), 0);
    assert_int_equal(stored_compare(SORT_FLOAT, BYTES("\0\0\0\x80"), BYTES("\0\0\0\0")), 0);
    assert_true(stored_is_nan(SORT_FLOAT16, BYTES("\1\xfc")));
    assert_false(stored_is_nan(SORT_FLOAT16, BYTES("\0\xfc")));
}

static void expect_rules(const leaf *column, bool current, bool deprecated) {
    bounds_rules rules = bounds_rules_of(column);
    assert_int_equal(rules.current, current);
    assert_int_equal(rules.deprecated, deprecated);
}

static void only_some_bounds_are_defined(void **state) {
    (void)state;
    expect_rules(COLUMN(INT32, ORDER_TYPE_DEFINED, 0), true, true);
    expect_rules(COLUMN(BOOLEAN, ORDER_ABSENT, 0), false, true);
    expect_rules(COLUMN(INT64, ORDER_TYPE_DEFINED, .kind = LOGICAL_INTEGER), true, false);
    expect_rules(COLUMN(BYTE_ARRAY, ORDER_TYPE_DEFINED, .kind = LOGICAL_DECIMAL), true, false);
    expect_rules(COLUMN(FIXED_LEN_BYTE_ARRAY, ORDER_IEEE_754_TOTAL, .kind = LOGICAL_FLOAT16), true, false);
    expect_rules(COLUMN(INT32, ORDER_IEEE_754_TOTAL, 0), false, false);
    expect_rules(COLUMN(INT96, ORDER_TYPE_DEFINED, 0), false, false);
    expect_rules(COLUMN(INT96, ORDER_INT96_TIMESTAMP, 0), true, false);
    expect_rules(COLUMN(INT32, 9, 0), false, false);
    expect_rules(COLUMN(INT32, ORDER_TYPE_DEFINED, .ignored = true), false, false);
    expect_rules(COLUMN(BYTE_ARRAY, ORDER_TYPE_DEFINED, .kind = LOGICAL_GEOMETRY), false, false);
    expect_rules(COLUMN(FIXED_LEN_BYTE_ARRAY, ORDER_TYPE_DEFINED, .kind = LOGICAL_INTERVAL), false, false);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_sort_by_their_logical_type),
        cmocka_unit_test(only_some_bounds_are_defined),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
