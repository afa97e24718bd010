/* The bounds that are written for extremes that are long, or zero. */
#include "support/expect.h"

#include "repair/write/page_facts.h"
#include "support/elements.h"

enum { LONG = 300, KEPT = 256 };

static page_facts facts_of(const char *field, const void *value, size_t size) {
    built_schema built = schema_of(field);
    const leaf *column = built.schema.leaves;
    summary found = {.order = sort_order_of(column), .has_extremes = true, .values = 1};
    assert_true(keep_value(&found.min, (creak_bytes){value, size}) && keep_value(&found.max, kept_bytes(&found.min)));
    page_facts facts;
    assert_true(page_facts_take(column, &found, false, &facts));
    if (facts.has_bounds) {
        assert_true(stored_compare(found.order, kept_bytes(&facts.min.value), kept_bytes(&found.min)) <= 0);
        assert_true(stored_compare(found.order, kept_bytes(&facts.max.value), kept_bytes(&found.max)) >= 0);
    }
    summary_clear(&found);
    built_schema_clear(&built);
    return facts;
}

static void long_text_is_cut_between_characters(void **state) {
    (void)state;
    char value[LONG];
    memset(value, 'a', sizeof value);
    /* The last whole character before the cut is U+07FF, whose last byte cannot be raised. */
    memcpy(value + KEPT - 3, (uint8_t[]){0xdf, 0xbf, 0xc3, 0xa9}, 4);
    page_facts facts = facts_of("required binary s STRING ;", value, sizeof value);
    assert_true(facts.has_bounds && !facts.min.is_exact && !facts.max.is_exact);
    assert_int_equal(facts.min.value.count, KEPT - 1);
    assert_int_equal(facts.max.value.count, KEPT - 3);
    assert_int_equal(facts.max.value.items[KEPT - 4], 'b');
    page_facts_clear(&facts);
}

static void some_long_values_give_no_bounds(void **state) {
    (void)state;
    char value[LONG];
    page_facts facts = facts_of("required binary s JSON ;", memset(value, '1', sizeof value), sizeof value);
    assert_false(facts.has_bounds);
    page_facts_clear(&facts);
    facts = facts_of("required binary s ;", memset(value, 0xff, sizeof value), sizeof value);
    assert_false(facts.has_bounds);
    page_facts_clear(&facts);
}

static void bounds_of_zero_admit_both_signs(void **state) {
    (void)state;
    page_facts facts = facts_of("required float f ;", "\0\0\0\0", 4);
    assert_memory_equal(facts.min.value.items, "\0\0\0\x80", 4);
    assert_memory_equal(facts.max.value.items, "\0\0\0\0", 4);
    page_facts_clear(&facts);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(long_text_is_cut_between_characters),
        cmocka_unit_test(some_long_values_give_no_bounds),
        cmocka_unit_test(bounds_of_zero_admit_both_signs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
