/* Each limit, and each option that changes what a read accepts. */
#include "support/expect.h"
#include "support/reading.h"

#include <string.h>
#include <sys/resource.h>

#define BOARDS "testdata/sound/boards-v1.parquet"
#define NO_CRC "testdata/sound/boards-snappy.parquet"
#define FLIPPED "testdata/corrupt/flipped-bit.parquet"
#define MORE_MEMORY "; CREAK_MAX_MEMORY_BYTES raises it"

static creak_error *error_with(const char *path, int32_t option, int64_t value) {
    return error_of_scan(scan_with_option(path, option, value));
}

static void a_limit_refuses_just_past_its_value(void **state) {
    (void)state;
    expect_ok(error_with(BOARDS, CREAK_MAX_FOOTER_BYTES, 673));
    expect_error(error_with(BOARDS, CREAK_MAX_FOOTER_BYTES, 672), LIMIT_EXCEEDED,
                 "[" BOARDS "] The footer's length is 673, over the limit of 672; CREAK_MAX_FOOTER_BYTES raises it");
    expect_ok(error_with(BOARDS, CREAK_MAX_DEPTH, 3));
    expect_error(error_with(BOARDS, CREAK_MAX_DEPTH, 2), LIMIT_EXCEEDED,
                 "[" BOARDS "] The depth of a schema element is 3, over the limit of 2; CREAK_MAX_DEPTH raises it");
    expect_ok(error_with(NO_CRC, CREAK_MAX_PAGE_BYTES, 120));
    expect_error(error_with(NO_CRC, CREAK_MAX_PAGE_BYTES, 119), LIMIT_EXCEEDED,
                 "[" NO_CRC ": row group 1, column 'note', page 1] The page's size is 120, over the limit of 119; "
                 "CREAK_MAX_PAGE_BYTES raises it");
}

static void the_memory_limit_covers_the_footer_pages_and_batches(void **state) {
    (void)state;
#define HUGE_ROW "testdata/sound/huge-row.parquet"
#define LONG_PAGE "testdata/sound/long-page.parquet"
    expect_error(error_with(BOARDS, CREAK_MAX_MEMORY_BYTES, 100), LIMIT_EXCEEDED,
                 "[" BOARDS
                 "] The memory needed to list the footer's chunks is 168, over the limit of 100" MORE_MEMORY);
    static const char *const paths[] = {HUGE_ROW, LONG_PAGE};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        creak_error *error = error_with(paths[i], CREAK_MAX_MEMORY_BYTES, 100000);
        assert_int_equal(creak_error_reason(error), CREAK_REASON_LIMIT_EXCEEDED);
        assert_int_equal(creak_error_page(error), i ? 0 : CREAK_DICTIONARY_PAGE);
        assert_non_null(strstr(creak_error_message(error), ", over the limit of 100000" MORE_MEMORY));
        creak_error_free(error);
    }
}

/* Wherever the limit strikes, the read is refused and not wrong; and some limit is enough. */
static void any_memory_limit_gives_a_refusal_or_all_rows(void **state) {
    (void)state;
    static const char *const paths[] = {"testdata/sound/delta-byte-array-v1.parquet", NO_CRC,
                                        "testdata/sound/logical-dictionary.parquet",
                                        "testdata/sound/nested-v2.parquet"};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        creak_scan *scan = scan_of_path(NULL, paths[i]);
        reading whole = read_scan(scan);
        for (int64_t limit = 1, refused = true; refused; limit += limit / 16 + 1) {
            assert_true(limit < 1 << 22);
            creak_scan_set(scan, CREAK_MAX_MEMORY_BYTES, limit);
            reading done = read_scan(scan);
            refused = creak_error_reason(done.error) == CREAK_REASON_LIMIT_EXCEEDED;
            assert_int_equal(strncmp(done.rows, whole.rows, strlen(done.rows) + !refused), 0);
            reading_clear(&done);
        }
        reading_clear(&whole);
        creak_scan_free(scan);
    }
}

static void the_memory_limit_strikes_at_one_place_on_any_threads(void **state) {
    (void)state;
    for (int32_t attempt = 0; attempt < 8; attempt++) {
        creak_context *context;
        expect_ok(creak_context_new(1 + attempt % 4, &context));
        creak_scan *scan = scan_of_path(context, "testdata/sound/expanding.parquet");
        creak_context_free(context);
        creak_scan_set(scan, CREAK_MAX_MEMORY_BYTES, 40000000);
        creak_error *error = error_of_scan(scan);
        assert_int_equal(creak_error_reason(error), CREAK_REASON_LIMIT_EXCEEDED);
        assert_string_equal(creak_error_column(error), "c");
        creak_error_free(error);
    }
}

static void a_width_is_held_against_the_limit_before_it_is_allocated(void **state) {
    (void)state;
    struct rusage before, after;
    getrusage(RUSAGE_SELF, &before);
    creak_error *error = error_with("testdata/sound/wide-nulls.parquet", CREAK_MAX_MEMORY_BYTES, 1000000);
    getrusage(RUSAGE_SELF, &after);
    assert_int_equal(creak_error_reason(error), CREAK_REASON_LIMIT_EXCEEDED);
    assert_in_range(after.ru_maxrss - before.ru_maxrss, 0, 256 << 10); /* in KiB; one null is 1 GiB */
    creak_error_free(error);
}

/* The rows of the second row group that are asked for lie well before its chunk's end, where the counts fail. */
static void a_missing_page_fails_a_read_that_stops_early(void **state) {
    (void)state;
    static const char *const paths[] = {"testdata/corrupt/page-missing.parquet",
                                        "testdata/corrupt/list-page-missing.parquet"};
    for (size_t i = 0; i < 2 * sizeof paths / sizeof *paths; i++) {
        creak_scan *scan = scan_with_option(paths[i / 2], i % 2 ? CREAK_LIMIT : CREAK_BATCH_ROWS, 2);
        creak_scan_set(scan, CREAK_SKIP, 18 + 6);
        reading done = read_scan(scan);
        assert_int_equal(creak_error_reason(done.error), CREAK_REASON_VALUE_COUNT_MISMATCH);
        assert_string_equal(done.rows, "");
        reading_clear(&done);
        creak_scan_free(scan);
    }
}

static void a_skip_seeks_by_the_offset_index(void **state) {
    (void)state;
    for (int pruning = 0; pruning <= 1; pruning++) {
        creak_scan *scan = scan_with_option("testdata/audit/indexed-page-missing.parquet", CREAK_SKIP, 3);
        creak_scan_set(scan, CREAK_LIMIT, 1);
        creak_scan_set(scan, CREAK_PRUNING, pruning);
        creak_error *error = error_of_scan(scan);
        assert_int_equal(creak_error_reason(error),
                         pruning ? CREAK_REASON_ROW_COUNT_MISMATCH : CREAK_REASON_VALUE_COUNT_MISMATCH);
        creak_error_free(error);
    }
}

static void a_batch_makes_a_dictionary_of_distinct_entries(void **state) {
    (void)state;
    creak_scan *scan = scan_with_option("testdata/sound/busy.parquet", CREAK_STRINGS, CREAK_STRINGS_DICTIONARY);
    creak_scan_select(scan, "label"); /* two values, stored plain */
    creak_batches *batches = creak_batches_open(scan);
    struct ArrowArray batch;
    assert_true(creak_batches_next(batches));
    assert_true(creak_batches_export(batches, NULL, &batch));
    assert_int_equal(batch.children[0]->dictionary->length, 2);
    batch.release(&batch);
    expect_ok(creak_batches_close(batches));
    creak_scan_free(scan);
}

static void a_read_warns_of_a_type_that_the_footer_gives_in_two_ways(void **state) {
    (void)state;
#define TWO_UNITS "testdata/audit/legacy-type-differs.parquet"
    creak_scan *scan = scan_of_path(NULL, TWO_UNITS);
    reading done = read_scan(scan);
    assert_null(done.error);
    expect_borrowed_error(creak_report_warning(done.report, 0), WRITER_ODDITY,
                          "[" TWO_UNITS
                          ": column 'value'] The logical type is TIMESTAMP(MICROS,local), but the converted "
                          "type is TIMESTAMP(MILLIS,UTC), so older readers see other values");
    reading_clear(&done);
    creak_scan_free(scan);
}

static void findings_past_the_cap_are_counted(void **state) {
    (void)state;
    creak_scan *scan = scan_with_option("testdata/corrupt/three-flipped-bits.parquet", CREAK_MAX_FINDINGS, 2);
    creak_scan_set(scan, CREAK_SALVAGE, 1);
    reading both[] = {read_scan(scan), audit_scan(scan)};
    for (size_t i = 0; i < 2; i++) {
        assert_non_null(creak_report_error(both[i].report, 1));
        assert_null(creak_report_error(both[i].report, 2));
        assert_int_equal(creak_report_count(both[i].report, CREAK_COUNT_FINDINGS_DROPPED), 1);
        assert_int_equal(creak_report_rows(both[i].report), 18);
        reading_clear(&both[i]);
    }
    creak_scan_free(scan);
}

static void expect_pages(const char *path, int64_t checksums, int64_t verified, int64_t without, int64_t unchecked) {
    creak_scan *scan = scan_with_option(path, CREAK_CHECKSUMS, checksums);
    reading done = read_scan(scan);
    expect_ok(creak_error_copy(done.error));
    assert_int_equal(creak_report_count(done.report, CREAK_COUNT_PAGES_VERIFIED), verified);
    assert_int_equal(creak_report_count(done.report, CREAK_COUNT_PAGES_WITHOUT_CRC), without);
    assert_int_equal(creak_report_count(done.report, CREAK_COUNT_PAGES_UNCHECKED), unchecked);
    reading_clear(&done);
    creak_scan_free(scan);
}

static void checksums_can_be_required_or_left_unchecked(void **state) {
    (void)state;
    enum { BOARDS_PAGES = 2 * (7 * 3 + 1), TRIPS_PAGES = 3 * (6 * 2 + 1) };
    expect_pages(BOARDS, CREAK_CHECKSUMS_REQUIRE, BOARDS_PAGES, 0, 0);
    expect_pages(NO_CRC, CREAK_CHECKSUMS_VERIFY, 0, BOARDS_PAGES, 0);
    expect_pages(FLIPPED, CREAK_CHECKSUMS_OFF, 0, 0, TRIPS_PAGES);
    expect_error(error_with(NO_CRC, CREAK_CHECKSUMS, CREAK_CHECKSUMS_REQUIRE), CRC_ABSENT,
                 "[" NO_CRC ": row group 0, column 'id', page 0] The page has no CRC, and checksums are required");
}

static void strings_can_be_read_as_binary(void **state) {
    (void)state;
    creak_scan *scan = scan_with_option("testdata/corrupt/dictionary-entry-not-utf8.parquet", CREAK_SKIP, 32);
    creak_scan_set(scan, CREAK_LIMIT, 1);
    creak_scan_select(scan, "category");
    creak_scan_set(scan, CREAK_STRINGS_AS_BINARY, 1);
    expect_rows(scan, "{\"as\\ff\"}\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_limit_refuses_just_past_its_value),
        cmocka_unit_test(the_memory_limit_covers_the_footer_pages_and_batches),
        cmocka_unit_test(any_memory_limit_gives_a_refusal_or_all_rows),
        cmocka_unit_test(the_memory_limit_strikes_at_one_place_on_any_threads),
        cmocka_unit_test(a_width_is_held_against_the_limit_before_it_is_allocated),
        cmocka_unit_test(a_missing_page_fails_a_read_that_stops_early),
        cmocka_unit_test(a_skip_seeks_by_the_offset_index),
        cmocka_unit_test(a_batch_makes_a_dictionary_of_distinct_entries),
        cmocka_unit_test(a_read_warns_of_a_type_that_the_footer_gives_in_two_ways),
        cmocka_unit_test(findings_past_the_cap_are_counted),
        cmocka_unit_test(checksums_can_be_required_or_left_unchecked),
        cmocka_unit_test(strings_can_be_read_as_binary),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
