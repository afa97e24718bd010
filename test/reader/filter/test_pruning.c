/* What is believed, and what is not. Each column of claims.parquet has four rows in two pages. */
#include "support/expect.h"
#include "support/filtering.h"

#include <stdio.h>

static void expect_counts(const char *column, const char *rest, int64_t rows, int64_t pruned) {
    char expression[128];
    snprintf(expression, sizeof expression, "%s %s", column, rest);
    kept found = read_where("claims", "sound", expression);
    expect_ok(found.error);
    if (found.rows != rows || found.rows_pruned != pruned)
        fail_msg("%s kept %d rows and pruned %d", expression, (int)found.rows, (int)found.rows_pruned);
}

static void each_kind_of_metadata_prunes(void **state) {
    (void)state;
    expect_counts("sound", "> 7", 0, 4);
    expect_counts("sound", "IS NULL", 0, 4);
    expect_counts("sound", "> 3", 2, 2);
    expect_counts("sound", "BETWEEN 3.5 AND 4.5", 0, 4);
    expect_counts("sound", "IN (2, 6)", 0, 4);
    expect_counts("sound", "IN (2, 7) OR sound IS NULL", 1, 0);
    expect_counts("sound", "= 1 OR page_narrow = 4", 2, 0);
    expect_counts("sound", "= 1 AND page_narrow = 4", 0, 4);
    expect_counts("only_max", "> 4", 0, 4);
    expect_counts("only_max", "< 2", 1, 0);
    expect_counts("only_nans", "= NaN", 4, 0);
    expect_counts("only_nans", "< 1", 0, 4);
    expect_counts("nans_uncounted", "> 3", 0, 4);
}

static void a_plausible_lie_is_believed_unless_pruning_is_off(void **state) {
    (void)state;
    static const char *const filters[] = {"narrow = 1", "narrow_old = 1", "page_narrow = 1", "bloom_denies = 1",
                                          "nans_denied = NaN"};
    for (size_t i = 0; i < COUNT_OF(filters); i++) {
        for (int pruning = 0; pruning <= 1; pruning++) {
            creak_scan *scan = filter_scan("claims", "sound");
            creak_scan_where(scan, filters[i]);
            creak_scan_set(scan, CREAK_PRUNING, pruning);
            kept found = read_kept(scan);
            expect_ok(found.error);
            assert_int_equal(found.rows + found.rows_pruned, pruning ? 4 : 1);
            assert_int_equal(found.rows, !pruning);
        }
    }
}

static void metadata_that_is_undefined_or_contradictory_is_not(void **state) {
    (void)state;
    static const char *const columns[] = {
        "inverted",     "short_bound",   "unknown_order", "too_many_nulls", "null_yet_bounded",
        "old_unsigned", "sign_extended", "nan_bound",     "page_inverted",  "page_misordered",
        "page_missing", "location_rows", "short_decimal", "location_none",  "location_unparsed",
    };
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        expect_counts(columns[i], "= 1", 1, 0);
    expect_counts("old_text", "= 'a'", 1, 0);
    expect_counts("odd_boolean", "", 4, 0);
    expect_counts("page_called_null", "= 1", 1, 2);
    expect_counts("page_counted_null", "= 1", 1, 2);
    expect_counts("bloom_unknown", "= 1", 1, 2);
    expect_counts("bloom_ragged", "= 1", 1, 2);
    expect_counts("bloom_unparsed", "= 1", 1, 2);
}

static void what_is_not_said_stays_possible(void **state) {
    (void)state;
    expect_counts("nulls_uncounted", "IS NULL", 1, 0);
    expect_counts("nulls_uncounted", "= 9 OR nulls_uncounted IS NULL", 1, 0);
    expect_counts("nans_uncounted", "= NaN", 1, 0);
    expect_counts("nans_uncounted", "NOT BETWEEN 1 AND 3", 1, 0);
    expect_counts("minus_zero", "= 0", 1, 0);
    expect_counts("sign_extended", "= 200", 1, 0);
}

static void a_writers_known_fault_loses_no_row(void **state) {
    (void)state;
    expect_values(read_where("categorical", "ranked", "ranked = 1"), "1", "fastparquet's categories");
    assert_int_equal(read_where("categorical", "plain", "plain = 4").rows_pruned, 3);
    kept negative = read_where("wide-decimals", "amount", "amount < 0");
    assert_int_equal(negative.rows, 20);
    assert_in_range(negative.rows_pruned, 1, 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_metadata_prunes),
        cmocka_unit_test(a_plausible_lie_is_believed_unless_pruning_is_off),
        cmocka_unit_test(metadata_that_is_undefined_or_contradictory_is_not),
        cmocka_unit_test(what_is_not_said_stays_possible),
        cmocka_unit_test(a_writers_known_fault_loses_no_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
