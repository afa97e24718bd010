/* Memory and the caller's callbacks, well and badly behaved. */
#include "io/input.h"
#include "support/expect.h"
#include "support/mock.h"

static const place page_3 = {"m", 1, "a", 3, CREAK_UNKNOWN, 0};

static mock digits(void) {
    return (mock){.bytes = "0123456789", .size = 10};
}

static creak_error *open_with(const creak_source *table, mock *source, input *out) {
    origin *from;
    expect_ok(origin_of_source("m", table, source, &from));
    creak_error *error = input_open(from, out);
    origin_release(from);
    return error;
}

static input opened(mock *source) {
    input in;
    expect_ok(open_with(&mock_source, source, &in));
    return in;
}

static void memory_is_read_and_has_no_identity(void **state) {
    (void)state;
    origin *from;
    expect_ok(origin_of_memory("m", "0123456789", 10, &from));
    input in;
    expect_ok(input_open(from, &in));
    origin_release(from);
    char bytes[4] = {0};
    expect_ok(input_read(&in, page_3, 7, bytes, 3));
    assert_string_equal(bytes, "789");
    assert_string_equal(in.identity, "");
    input_close(&in);
    expect_error(origin_of_memory("m", NULL, 10, &from), BAD_ARGUMENT, "[m] The memory of 10 bytes is NULL");
    expect_error(origin_of_memory(NULL, "", 0, &from), BAD_ARGUMENT, "The name of a source is NULL");
}

static void partial_reads_are_continued_and_each_end_is_called_once(void **state) {
    (void)state;
    mock source = digits();
    source.most_per_read = 3;
    input in = opened(&source);
    char bytes[9] = {0};
    expect_ok(input_read(&in, page_3, 1, bytes, 8));
    assert_string_equal(bytes, "12345678");
    int64_t requests, fetched;
    input_traffic(&in, &requests, &fetched);
    assert_true(requests == 3 && fetched == 8);
    assert_true(source.closes == 0 && source.releases == 0);
    input_close(&in);
    assert_true(source.opens == 1 && source.closes == 1 && source.releases == 1);
}

static void only_ranges_inside_the_file_are_announced(void **state) {
    (void)state;
    mock source = digits();
    input in = opened(&source);
    input_will_read(&in, 2, 8);
    input_will_read(&in, 2, 9);
    input_will_read(&in, -1, 3);
    input_will_read(&in, 3, -1);
    assert_int_equal(source.announced, 8);
    input_close(&in);
}

static void a_source_that_ends_early_is_io_with_the_numbers(void **state) {
    (void)state;
    mock source = digits();
    source.missing = 3;
    input in = opened(&source);
    source.stat_fault = CREAK_REASON_READ_FAILED; /* a failed second look does not hide the first fault */
    char bytes[8];
    creak_error *error = input_read(&in, page_3, 2, bytes, 8);
    assert_int_equal(creak_error_offset(error), 2);
    expect_error(error, SHORT_READ,
                 "[m: row group 1, column 'a', page 3] The source ended early: asked for 8 bytes at offset 2 and "
                 "received 5, though its size is 10");
    input_close(&in);
}

static void a_source_that_shrank_or_has_another_identity_has_changed(void **state) {
    (void)state;
    mock source = digits();
    source.identity = "v1";
    input in = opened(&source);
    source.identity = NULL;
    expect_ok(input_check_unchanged(&in));
    source.size = 4;
    char bytes[8];
    expect_error(input_read(&in, page_3, 2, bytes, 8), FILE_CHANGED,
                 "[m] The file changed during the read: its size was '10 bytes', and is now '4 bytes'");
    source.identity = "v2";
    creak_error *error = input_check_unchanged(&in);
    const char *expected, *found;
    assert_true(creak_error_identities(error, &expected, &found));
    assert_string_equal(expected, "v1");
    assert_string_equal(found, "v2");
    expect_error(error, FILE_CHANGED, "[m] The file changed during the read: its identity was 'v1', and is now 'v2'");
    input_close(&in);
}

static void an_error_of_a_callback_keeps_its_reason_and_text_and_gains_the_place(void **state) {
    (void)state;
    input in;
    mock source = digits();
    source.open_fault = CREAK_REASON_ENCRYPTED;
    expect_error(open_with(&mock_source, &source, &in), ENCRYPTED, "[m] The mock says no");
    assert_true(source.closes == 0 && source.releases == 1);

    source = digits();
    source.stat_fault = CREAK_REASON_OPEN_FAILED;
    expect_error(open_with(&mock_source, &source, &in), OPEN_FAILED, "[m] The mock says no");
    assert_true(source.closes == 1 && source.releases == 1);

    source = digits();
    source.read_fault = CREAK_REASON_READ_FAILED;
    in = opened(&source);
    char byte;
    expect_error(input_read(&in, page_3, 0, &byte, 1), READ_FAILED,
                 "[m: row group 1, column 'a', page 3] The mock says no");
    input_close(&in);
}

static void impossible_answers_are_misuse(void **state) {
    (void)state;
    input in;
    mock source = {.size = -5};
    expect_error(open_with(&mock_source, &source, &in), BAD_ARGUMENT,
                 "[m] The source gave a size of -5, which is negative");

    char endless[CREAK_IDENTITY_SIZE];
    source = (mock){.identity = memset(endless, 'x', sizeof endless)};
    expect_error(open_with(&mock_source, &source, &in), BAD_ARGUMENT,
                 "[m] The source gave an identity that does not end within its 256 bytes");

    source = digits();
    source.excess = 1;
    in = opened(&source);
    char bytes[4];
    expect_error(input_read(&in, page_3, 0, bytes, 4), BAD_ARGUMENT,
                 "[m] The source claims to have read 5 bytes where 4 were asked");
    input_close(&in);
}

static void a_table_needs_two_callbacks_and_is_released_if_it_is_refused(void **state) {
    (void)state;
    origin *from;
    mock source = digits();
    expect_error(origin_of_source("m", NULL, &source, &from), BAD_ARGUMENT, "[m] The table of a source is NULL");
    creak_source table = mock_source;
    table.read_at = NULL;
    expect_error(origin_of_source("m", &table, &source, &from), BAD_ARGUMENT,
                 "[m] The source's table of 112 bytes has no 'read_at' callback");
    assert_int_equal(source.releases, 1);
    table.size = 0;
    expect_error(origin_of_source("m", &table, &source, &from), BAD_ARGUMENT,
                 "[m] The source's table of 0 bytes has no 'stat' callback");
}

static void members_past_the_size_of_a_table_are_not_called(void **state) {
    (void)state;
    creak_source older = mock_source;
    older.size = offsetof(creak_source, close) + 1;
    mock source = digits();
    input in;
    expect_ok(open_with(&older, &source, &in));
    char byte;
    expect_ok(input_read(&in, page_3, 0, &byte, 1));
    input_will_read(&in, 0, 1);
    int64_t requests = -1, fetched = -1;
    input_traffic(&in, &requests, &fetched);
    input_close(&in);
    assert_true(requests == 0 && fetched == 0);
    assert_true(source.announced == 0 && source.closes == 0 && source.releases == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(memory_is_read_and_has_no_identity),
        cmocka_unit_test(partial_reads_are_continued_and_each_end_is_called_once),
        cmocka_unit_test(only_ranges_inside_the_file_are_announced),
        cmocka_unit_test(a_source_that_ends_early_is_io_with_the_numbers),
        cmocka_unit_test(a_source_that_shrank_or_has_another_identity_has_changed),
        cmocka_unit_test(an_error_of_a_callback_keeps_its_reason_and_text_and_gains_the_place),
        cmocka_unit_test(impossible_answers_are_misuse),
        cmocka_unit_test(a_table_needs_two_callbacks_and_is_released_if_it_is_refused),
        cmocka_unit_test(members_past_the_size_of_a_table_are_not_called),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
