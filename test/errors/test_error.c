#include "errors/report.h"
#include "support/expect.h"

#include <creak/rows.h>
#include <errno.h>
#include <stdlib.h>

static void a_message_leads_with_the_parts_that_are_known(void **state) {
    (void)state;
    expect_error(ERROR_AT(((place){"a", 0, "x.y", 3, 9, 0}), CRC_MISMATCH, "Bad"), CRC_MISMATCH,
                 "[a: row group 0, column 'x.y', page 3] Bad");
    expect_error(ERROR_AT(((place){"a", 1, "x", CREAK_DICTIONARY_PAGE, 9, 0}), CRC_MISMATCH, "Bad"), CRC_MISMATCH,
                 "[a: row group 1, column 'x', dictionary page] Bad");
    expect_error(ERROR_AT(((place){"a\n", -1, "\x1b", -1, -1, -1}), CRC_MISMATCH, "%s", "B\xff"), CRC_MISMATCH,
                 "[a\\n: column '\\x1b'] B\\xff");
    expect_error(creak_error_new(CREAK_REASON_READ_FAILED, "a", "Gone"), READ_FAILED, "[a] Gone");
    expect_error(creak_error_new(CREAK_REASON_READ_FAILED, NULL, "Gone"), READ_FAILED, "Gone");
}

static void a_caller_cannot_invent_a_reason(void **state) {
    (void)state;
    expect_error(creak_error_new(9, "a", "Gone"), BAD_ARGUMENT, "[a] No reason has the number 9");
    expect_error(creak_error_new(CREAK_REASON_READ_FAILED, NULL, NULL), BAD_ARGUMENT, "The text of an error is NULL");
    assert_null(creak_reason_name(9));
    assert_null(creak_reason_advice(9));
    assert_null(creak_code_name(1));
    assert_null(creak_code_name(8));
}

static void a_hint_is_a_field_that_each_caller_spells(void **state) {
    (void)state;
    creak_error *error =
        error_with_hint(ERROR_AT(place_of_file("a"), COLUMN_MISSING, "Gone"), "union", "reads %s", "\n");
    error = error_with_more(creak_error_with_hint(error, "schema-from", "helps"), ", twice");
    const char *option, *effect;
    assert_true(creak_error_hint(error, 0, &option, &effect));
    assert_string_equal(option, "union");
    assert_string_equal(effect, "reads \\n");
    assert_false(creak_error_hint(error, 2, NULL, NULL) || creak_error_hint(error, -1, NULL, NULL));
    assert_string_equal(creak_error_statement(error), "[a] Gone, twice");

    creak_report *report = creak_report_of_error(error);
    char *json = creak_report_json(report);
    assert_non_null(strstr(json, "\"options\": [\"union\", \"schema-from\"], "
                                 "\"message\": \"[a] Gone, twice; --union reads \\\\n; --schema-from helps\""));
    free(json);
    creak_report_free(report);
    expect_error(creak_error_with_hint(creak_error_copy(error), "\x1b", ""), BAD_ARGUMENT,
                 "A hint needs an option's name, such as max-depth, and its effect");
    expect_error(error, COLUMN_MISSING, "[a] Gone, twice; CREAK_UNION reads \\n; creak_scan_set_schema_from helps");

    error = error_with_proposal(MISUSE(BAD_ARGUMENT, "No"), "columns", "a\n", "helps");
    assert_string_equal(creak_error_hint_value(error, 0), "a\n");
    assert_null(creak_error_hint_value(error, 1));
    expect_error(error, BAD_ARGUMENT, "No; creak_scan_select a\\n helps");
}

static void only_io_that_the_caller_did_not_cause_is_retryable(void **state) {
    (void)state;
    for (int32_t reason = 200; reason < 800; reason++) {
        creak_error *error = creak_error_new(reason, NULL, "");
        int32_t code = creak_error_code(error);
        assert_int_equal(creak_error_retryable(error), (code == 3 || code == 4) && reason != CREAK_REASON_INTERRUPTED);
        creak_error_free(error);
    }
    assert_false(creak_error_retryable(NULL));
}

static void an_io_error_gives_its_errno(void **state) {
    (void)state;
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_add_path(scan, "testdata/no such file");
    creak_error *error = creak_rows_close(creak_rows_open(scan));
    assert_int_equal(creak_error_errno(error), ENOENT);
    assert_int_equal(creak_error_errno(error_static_no_memory()), ENOMEM);
    assert_int_equal(creak_error_errno(NULL), 0);
    creak_error_free(error);
    creak_scan_free(scan);
}

static void two_codes_are_kinds_of_others(void **state) {
    (void)state;
    static const struct {
        int32_t reason, code, also;
    } cases[] = {
        {CREAK_REASON_BAD_ARGUMENT, CREAK_CALLER_MISUSE, 0},
        {CREAK_REASON_SHORT_READ, CREAK_IO, 0},
        {CREAK_REASON_STALE_TRAILER, CREAK_STALE_METADATA, CREAK_IO},
        {CREAK_REASON_BAD_MAGIC, CREAK_READ_INVALID, 0},
        {CREAK_REASON_COLUMN_MISSING, CREAK_SCHEMA_INCOMPATIBLE, CREAK_READ_INVALID},
        {CREAK_REASON_ENCRYPTED, CREAK_UNSUPPORTED, 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        creak_error *error = creak_error_new(cases[i].reason, NULL, "");
        assert_int_equal(creak_error_code(error), cases[i].code);
        for (int32_t code = CREAK_CALLER_MISUSE; code <= CREAK_UNSUPPORTED; code++)
            assert_int_equal(creak_error_is(error, code), code == cases[i].code || code == cases[i].also);
        creak_error_free(error);
    }
}

static void no_error_has_absent_values(void **state) {
    (void)state;
    assert_int_equal(creak_error_code(NULL), 0);
    assert_false(creak_error_is(NULL, 0));
    assert_string_equal(creak_error_message(NULL), "");
    assert_null(creak_error_file(NULL));
    assert_null(creak_error_column(NULL));
    assert_int_equal(creak_error_row_group(NULL), CREAK_UNKNOWN);
    assert_int_equal(creak_error_page(NULL), CREAK_UNKNOWN);
    assert_int_equal(creak_error_offset(NULL), CREAK_UNKNOWN);
    assert_false(creak_error_flipped(NULL, NULL, NULL));
    assert_false(creak_error_lost_rows(NULL, NULL, NULL));
    assert_false(creak_error_identities(NULL, NULL, NULL));
    assert_null(creak_error_copy(NULL));
    assert_null(creak_report_json(NULL));
    assert_int_equal(creak_report_count(NULL, 0), CREAK_UNKNOWN);
}

static void a_report_gives_every_field_and_caps_its_findings(void **state) {
    (void)state;
    creak_error *error = ERROR_AT(((place){"a\"", 1, "x", CREAK_DICTIONARY_PAGE, 4, 0}), FILE_CHANGED, "New");
    error = error_with_identities(error_with_lost_rows(error_with_flip(error, 30, 7), 5, 2), "was", "is");
    creak_report *report = report_new(NULL, 1);
    assert_true(report_add(report, &report->errors, error_with_more(error, "; %d", 2)));
    assert_true(report_add(report, &report->errors, error_no_memory(NULL)));
    assert_null(creak_report_error(report, 1));
    assert_int_equal(creak_report_count(report, CREAK_COUNT_FINDINGS_DROPPED), 1);
    assert_int_equal(creak_report_count(report, COUNTER_COUNT), CREAK_UNKNOWN);
    char *json = creak_report_json(report);
    assert_non_null(strstr(json, "\"findings_dropped\": 1,"));
    *strstr(json, "\"pages_verified\"") = '\0';
    assert_string_equal(
        json,
        "{\"file\": null, \"rows\": 0, \"errors\": [{\"code\": \"io\", \"reason\": \"file-changed\", \"retryable\": "
        "true, "
        "\"options\": [], \"message\": \"[a\\\": row group 1, column 'x', dictionary page] New; 2\", \"file\": "
        "\"a\\\"\", "
        "\"row_group\": 1, "
        "\"column\": \"x\", \"page\": \"dictionary\", \"offset\": 4, \"flipped\": {\"offset\": 30, \"bit\": 7}, "
        "\"lost\": {\"first_row\": 5, \"rows\": 2}, \"identities\": {\"expected\": \"was\", \"found\": \"is\"}, "
        "\"writer_bug\": null, \"row\": null, \"errno\": null}], "
        "\"warnings\": [], \"coverage\": {");
    free(json);
    creak_report_free(report);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_message_leads_with_the_parts_that_are_known),
        cmocka_unit_test(a_caller_cannot_invent_a_reason),
        cmocka_unit_test(a_hint_is_a_field_that_each_caller_spells),
        cmocka_unit_test(only_io_that_the_caller_did_not_cause_is_retryable),
        cmocka_unit_test(an_io_error_gives_its_errno),
        cmocka_unit_test(two_codes_are_kinds_of_others),
        cmocka_unit_test(no_error_has_absent_values),
        cmocka_unit_test(a_report_gives_every_field_and_caps_its_findings),
    };
    return cmocka_run_group_tests_name("errors", tests, NULL, NULL);
}
