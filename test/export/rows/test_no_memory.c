/* The allocations that a plain read of whole rows does not reach. */
#include "export/rows/opening.h"
#include "harness/inject.h"

static creak_error *enter_twice(void) {
    creak_rows *rows = rows_of_scan(scan_of_fixture("rows/nested"));
    creak_rows_next(rows);
    creak_bytes label = creak_rows_text(creak_rows_enter(creak_rows_enter(rows, 1), 1), 0);
    expect_text(label, creak_rows_error(rows) ? "" : "here");
    return creak_rows_close(rows);
}

/* An object that holds a replaced value. */
static creak_error *print_variant(void) {
    creak_variant value;
    creak_error *error = creak_variant_open(LITERAL("\1\1\0\1k"), LITERAL("\2\1\0\5\6\3\1\0\1\0\4"), &value);
    if (error)
        return error;
    bool is_right = strcmp((const char *)creak_variant_json(value).data, "{\"k\":true}") == 0;
    error = creak_variant_close(value);
    assert_true(is_right == !error);
    return error;
}

static void sweep(creak_error *(*work)(void)) {
    int64_t failures = 0;
    for (int64_t failing = 0;; failing++) {
        inject_start(failing, true);
        creak_error *error = work();
        int32_t reason = creak_error_reason(error);
        creak_error_free(error);
        bool has_failed = inject_stop();
        assert_int_equal(inject_live_blocks(), 0);
        assert_true(!reason || (has_failed && reason == CREAK_REASON_OUT_OF_MEMORY));
        failures += reason != 0;
        if (!has_failed)
            break;
    }
    assert_true(failures > 0);
}

static void entering_may_run_out(void **state) {
    (void)state;
    sweep(enter_twice);
}

static void a_variant_may_run_out(void **state) {
    (void)state;
    sweep(print_variant);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(entering_may_run_out), cmocka_unit_test(a_variant_may_run_out)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
