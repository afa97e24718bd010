/* There is one answer to which rows are whole, and it never includes a wrong one. */
#include "file/metadata.h"
#include "support/expect.h"
#include "support/manifest.h"
#include "support/mock.h"
#include "support/reading.h"

#include <inttypes.h>
#include <stdlib.h>

enum { FEW_ROWS = 100, BOARD_ROWS = 36, GROUP_ROWS = 18 };

static int64_t rows_lost(const creak_report *report) {
    return creak_report_count(report, CREAK_COUNT_ROWS_LOST);
}

static bool is_listed_as_lost(const creak_report *report, int64_t row) {
    const creak_error *error;
    for (int64_t i = 0, first, count; (error = creak_report_error(report, i)); i++)
        if (creak_error_lost_rows(error, &first, &count) && row >= first && row - first < count)
            return true;
    return false;
}

static int64_t rows_listed_as_lost(const creak_report *report, int64_t file_rows) {
    int64_t count = 0;
    for (int64_t row = 0; row < file_rows; row++)
        count += is_listed_as_lost(report, row);
    return count;
}

static bool counts_agree(const char *path, const char *how, const creak_report *found, const creak_report *audit) {
    bool agrees =
        creak_report_rows(found) == creak_report_rows(audit) && (!found || rows_lost(found) == rows_lost(audit));
    if (!agrees)
        print_error("%s: %s has %" PRId64 " rows and loses %" PRId64 ", verify %" PRId64 " and %" PRId64 "\n", path,
                    how, creak_report_rows(found), rows_lost(found), creak_report_rows(audit), rows_lost(audit));
    return agrees;
}

/* A read that does not open has no report, and no rows. */
static bool salvage_agrees(const char *path, creak_context *context, int64_t batch_rows, const creak_report *audit) {
    creak_scan *scan = salvaging_stored_values(scan_of_path(context, path));
    creak_scan_set(scan, CREAK_BATCH_ROWS, batch_rows);
    reading done = read_scan(scan);
    int64_t rows = creak_report_rows(audit) + rows_lost(audit);
    bool agrees = counts_agree(path, "salvage", done.report, audit) &&
                  (!done.report || rows > FEW_ROWS || rows_listed_as_lost(done.report, rows) == rows_lost(audit));
    reading_clear(&done);
    creak_scan_free(scan);
    return agrees;
}

/* These are sound, and exist to meet limits when their rows are delivered. */
static bool takes_gigabytes(const char *path) {
    return strcmp(path, "sound/wide-nulls.parquet") == 0 || strcmp(path, "sound/huge-row.parquet") == 0;
}

static void verify_and_salvage_count_the_same_rows(void **state) {
    const corpus *all = *state;
    creak_context *three_threads;
    expect_ok(creak_context_new(3, &three_threads));
    size_t damaged = 0, failed = 0;
    for (size_t i = 0; i < all->fixtures.count; i++) {
        line_span fixture = all->fixtures.items[i];
        const char *path = fixture_path(fixture);
        creak_scan *scan = scan_of_path(NULL, path);
        reading audit = audit_scan(scan);
        bool is_small = creak_report_rows(audit.report) + rows_lost(audit.report) <= FEW_ROWS;
        if (takes_gigabytes(path))
            failed += reading_error(&audit, 0) != NULL;
        else
            failed += !salvage_agrees(path, NULL, 65536, audit.report) +
                      !salvage_agrees(path, three_threads, is_small ? 5 : 777, audit.report) +
                      (is_small && !salvage_agrees(path, NULL, 1, audit.report));
        damaged += rows_lost(audit.report) > 0;
        reading_clear(&audit);
        creak_scan_free(scan);
    }
    creak_context_free(three_threads);
    assert_int_equal(failed, 0);
    assert_true(damaged > 100);
}

/* A sound file, and a copy to damage. */
typedef struct victim {
    char *bytes, *rows, *copy;
    size_t size, data_end;
} victim;

static victim victim_of(const char *path) {
    victim file = {.rows = file_contents("sound/boards-v1.rows", NULL)};
    file.bytes = file_contents(path, &file.size);
    file.data_end = file.size - 8 - load_u32(file.bytes + file.size - 8);
    file.copy = malloc(2 * file.size);
    return file;
}

static void victim_clear(victim *file) {
    free(file->bytes);
    free(file->rows);
    free(file->copy);
}

static creak_scan *scan_of_copy(const victim *file, size_t size, bool salvages) {
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_add_memory(scan, "m", file->copy, size);
    creak_scan_set(scan, CREAK_SALVAGE, salvages);
    creak_scan_set(scan, CREAK_BATCH_ROWS, 7);
    return scan;
}

/* Salvage gives just the true rows that it does not list as lost, and verify counts as many. Returns the audit. */
static reading expect_only_true_rows(const victim *file, size_t size, size_t at) {
    creak_scan *scan = scan_of_copy(file, size, true);
    reading saved = read_scan(scan), audit = audit_scan(scan);
    const char *next = saved.rows;
    for (int64_t row = 0; row < BOARD_ROWS; row++) {
        size_t length = (size_t)(line_start(file->rows, row + 1) - line_start(file->rows, row));
        if (is_listed_as_lost(saved.report, row))
            continue;
        if (strncmp(next, line_start(file->rows, row), length) != 0)
            fail_msg("Damage at byte %zu gives a wrong row %" PRId64 ": %.200s", at, row, next);
        next += length;
    }
    assert_string_equal(next, "");
    assert_int_equal(creak_report_rows(saved.report) + rows_lost(saved.report), BOARD_ROWS);
    assert_int_equal(creak_report_rows(audit.report), creak_report_rows(saved.report));
    reading_clear(&saved);
    creak_scan_free(scan);
    return audit;
}

static const char *const victims[] = {"sound/without-crc.parquet", "sound/without-crc-indexed.parquet"};

/* The bytes are more than any page's, so they always reach a header. */
static void overwritten_bytes_give_no_wrong_row(void **state) {
    (void)state;
    enum { SIZE = 150 };
    for (size_t i = 0; i < COUNT_OF(victims); i++) {
        victim file = victim_of(victims[i]);
        for (size_t at = 4; at + SIZE <= file.data_end; at += 17) {
            memcpy(file.copy, file.bytes, file.size);
            memset(file.copy + at, at % 2 ? 0 : 'a', SIZE);
            reading audit = expect_only_true_rows(&file, file.size, at);
            assert_non_null(reading_error(&audit, 0));
            reading_clear(&audit);
        }
        victim_clear(&file);
    }
}

static void expect_shift(reading audit, const char *words, int64_t least_rows, size_t at) {
    bool is_told = false;
    for (int64_t i = 0; reading_error(&audit, i); i++)
        is_told |= strstr(creak_error_message(reading_error(&audit, i)), words) != NULL;
    if (!is_told || reading_error(&audit, 3) || creak_report_rows(audit.report) < least_rows)
        fail_msg("At byte %zu, wanted '%s': %s", at, words, creak_report_json(audit.report));
    reading_clear(&audit);
}

static void dropped_and_repeated_bytes_cost_only_their_own_rows(void **state) {
    (void)state;
    enum { DROPPED = 101, REPEATED = 601 };
    for (size_t i = 0; i < COUNT_OF(victims); i++) {
        victim file = victim_of(victims[i]);
        creak_scan *scan = scan_of_path(NULL, victims[i]);
        creak_file *open;
        expect_ok(creak_file_open(scan, 0, &open));
        size_t edge = (size_t)creak_file_metadata(open)->groups[1].chunks[0].start;
        creak_file_free(open);
        creak_scan_free(scan);
        for (size_t at = 4; at + DROPPED <= file.data_end; at += 29) {
            memcpy(file.copy, file.bytes, at);
            memcpy(file.copy + at, file.bytes + at + DROPPED, file.size - at - DROPPED);
            bool hits_both_groups = at < edge + 3 && at + DROPPED >= edge;
            expect_shift(expect_only_true_rows(&file, file.size - DROPPED, at), "101 bytes are missing",
                         hits_both_groups ? 0 : GROUP_ROWS, at);
            if (at < 4 + REPEATED)
                continue;
            memcpy(file.copy + at, file.bytes + at - REPEATED, file.size - at + REPEATED);
            expect_shift(expect_only_true_rows(&file, file.size + REPEATED, at), "601 bytes are repeated", BOARD_ROWS,
                         at);
        }
        victim_clear(&file);
    }
}

/* The two chunks have pages of one size, so either shift explains most of them. */
static void a_dropped_page_among_equal_ones_moves_no_row(void **state) {
    (void)state;
    size_t size;
    char *bytes = file_contents("sound/equal-pages.parquet", &size),
         *rows = file_contents("sound/equal-pages.rows", NULL);
    enum { PAGE_SIZE = 17 + 48, PAGES = 12 };
    for (size_t at = 4; at < 4 + PAGES * PAGE_SIZE; at += PAGE_SIZE) {
        victim file = {.rows = rows, .copy = malloc(size)};
        memcpy(file.copy, bytes, at);
        memcpy(file.copy + at, bytes + at + PAGE_SIZE, size - at - PAGE_SIZE);
        expect_shift(expect_only_true_rows(&file, size - PAGE_SIZE, at), "65 bytes are missing", 0, at);
        free(file.copy);
    }
    free(bytes);
    free(rows);
}

static void padding_between_chunks_costs_no_row(void **state) {
    (void)state;
    victim file = victim_of(victims[0]);
    size_t at = 4 + 3 * (17 + 48); /* after the first chunk's three pages */
    memcpy(file.copy, file.bytes, at);
    memset(file.copy + at, 0xff, 40);
    memcpy(file.copy + at + 40, file.bytes + at, file.size - at);
    expect_shift(expect_only_true_rows(&file, file.size + 40, at), "40 bytes are added at byte 199", BOARD_ROWS, at);
    victim_clear(&file);
}

static void with_an_offset_index_a_flipped_header_costs_its_own_page(void **state) {
    (void)state;
    victim file = victim_of(victims[1]);
    size_t header = 4 + 17 + 48; /* the second page's */
    for (size_t bit = 0; bit < 17 * 8; bit++) {
        memcpy(file.copy, file.bytes, file.size);
        ((uint8_t *)file.copy)[header + bit / 8] ^= 1U << bit % 8;
        creak_scan *scan = scan_of_copy(&file, file.size, true);
        reading saved = read_scan(scan);
        assert_in_range(rows_lost(saved.report), 0, 6);
        assert_false(is_listed_as_lost(saved.report, 5) || is_listed_as_lost(saved.report, 12));
        reading_clear(&saved);
        creak_scan_free(scan);
    }
    victim_clear(&file);
}

static void a_plain_read_holds_back_a_page_in_doubt(void **state) {
    (void)state;
    static const struct {
        const char *path, *select;
        int64_t rows;
    } cases[] = {{"corrupt/doubt-on-page.parquet", "id", 0}, {"corrupt/doubt-on-row-group.parquet", "tags", 11}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        creak_scan *scan = scan_with_option(cases[i].path, CREAK_BATCH_ROWS, 1);
        creak_scan_select(scan, cases[i].select);
        reading done = read_scan(scan);
        assert_int_equal(creak_error_reason(done.error), CREAK_REASON_PAGE_HEADER_INVALID);
        assert_int_equal(creak_report_rows(done.report), cases[i].rows);
        reading_clear(&done);
        creak_scan_free(scan);
    }
}

/* The read wants only the second page of `id`, and so has no need of the third one's header. */
static void a_read_that_seeks_holds_back_a_page_in_doubt(void **state) {
    (void)state;
    enum { THIRD_HEADER = 4 + 2 * (17 + 48) };
    static const struct {
        int fill;
        size_t start, size;
        int32_t reason;
    } cases[] = {{0, THIRD_HEADER - 16, 32, CREAK_REASON_PAGE_HEADER_INVALID},
                 {0x11, THIRD_HEADER - 16, 32, CREAK_REASON_PAGE_HEADER_INVALID},
                 {0x11, THIRD_HEADER + 3, 32, 0}};
    victim file = victim_of(victims[1]);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        memcpy(file.copy, file.bytes, file.size);
        memset(file.copy + cases[i].start, cases[i].fill, cases[i].size);
        creak_scan *scan = scan_of_copy(&file, file.size, false);
        creak_scan_select(scan, "id");
        creak_scan_set(scan, CREAK_SKIP, 6);
        creak_scan_set(scan, CREAK_LIMIT, 6);
        reading done = read_scan(scan);
        assert_int_equal(creak_error_reason(done.error), cases[i].reason);
        assert_int_equal(creak_report_rows(done.report), cases[i].reason ? 0 : 6);
        reading_clear(&done);
        creak_scan_free(scan);
    }
    victim_clear(&file);
}

static void a_custom_source_gives_what_a_local_file_does(void **state) {
    (void)state;
    size_t size;
    char *bytes = file_contents("corrupt/page-missing.parquet", &size);
    mock source = {.bytes = bytes, .size = (int64_t)size};
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_add_source(scan, "m", &mock_source, &source);
    creak_scan_set(scan, CREAK_BATCH_ROWS, 1);
    reading done = read_scan(scan);
    expect_borrowed_error(
        done.error, VALUE_COUNT_MISMATCH,
        "[m: row group 1, column 'id'] The chunk's 2 data pages hold 12 values, and the footer gives it 18");
    assert_int_equal(creak_report_rows(done.report), GROUP_ROWS);
    reading_clear(&done);
    creak_scan_free(scan);
    free(bytes);
}

static void a_wrong_count_of_rows_in_a_header_is_a_warning(void **state) {
    (void)state;
    creak_scan *scan = scan_of_path(NULL, "tolerated/version-2-rows-wrong.parquet");
    reading done = read_scan(scan);
    expect_ok(creak_error_copy(done.error));
    assert_non_null(strstr(creak_error_message(creak_report_warning(done.report, 0)),
                           "gives 0 rows, and the levels, which are trusted, have 6"));
    reading_clear(&done);
    creak_scan_free(scan);
}

/* The list covers what the total counts, and rows are delivered, pruned or lost, but only one of these. */
static void the_list_and_the_total_agree_when_rows_are_skipped(void **state) {
    (void)state;
    for (int64_t skip = 0; skip < GROUP_ROWS; skip++) {
        creak_scan *scan = scan_with_option("corrupt/header-overwritten-indexed.parquet", CREAK_SALVAGE, 1);
        creak_scan_set(scan, CREAK_SKIP, skip);
        reading done = read_scan(scan);
        assert_int_equal(rows_lost(done.report), MIN(MAX(12 - skip, 0), 6));
        assert_int_equal(rows_listed_as_lost(done.report, BOARD_ROWS), rows_lost(done.report));
        assert_int_equal(creak_report_rows(done.report) + rows_lost(done.report), BOARD_ROWS - skip);
        reading_clear(&done);
        creak_scan_free(scan);
    }
}

static void a_read_that_seeks_checks_each_page_against_the_index(void **state) {
    (void)state;
    creak_scan *scan = scan_with_option("corrupt/page-twice-indexed.parquet", CREAK_LIMIT, 10);
    expect_error(error_of_scan(scan), PAGE_INDEX_INVALID,
                 "[corrupt/page-twice-indexed.parquet: row group 0, column 'id', page 1] The offset index does not "
                 "list this page at byte 69");
}

static void the_breaks_of_a_chunk_are_charged_to_the_memory_limit(void **state) {
    (void)state;
    size_t size;
    char *bytes = file_contents("sound/many-pages.parquet", &size);
    enum { PAGE_SIZE = 17 + 8, PAGES = 100 };
    for (size_t page = 1; page < PAGES; page += 2)
        bytes[4 + page * PAGE_SIZE] = 0;
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_add_memory(scan, "m", bytes, size);
    creak_scan_set(scan, CREAK_SALVAGE, 1);
    creak_scan_set(scan, CREAK_MAX_MEMORY_BYTES, 10000);
    expect_error(error_of_scan(scan), LIMIT_EXCEEDED,
                 "[m: row group 0, column 'value'] The memory that the row group needs is 10248, over the limit of "
                 "10000; CREAK_MAX_MEMORY_BYTES raises it");
    free(bytes);
}

static void rows_of_a_file_that_changed_are_not_counted_as_saved(void **state) {
    (void)state;
    size_t size;
    char *bytes = file_contents(victims[0], &size);
    mock source = {.bytes = bytes, .size = (int64_t)size, .identity = "old"};
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_add_source(scan, "m", &mock_source, &source);
    creak_scan_set(scan, CREAK_SALVAGE, 1);
    creak_batches *batches = creak_batches_open(scan);
    assert_true(creak_batches_next(batches));
    source.identity = "new";
    while (creak_batches_next(batches))
        continue;
    creak_report *report = creak_batches_report(batches);
    assert_int_equal(creak_error_reason(creak_report_error(report, 0)), CREAK_REASON_FILE_CHANGED);
    assert_int_equal(creak_report_rows(report), 0);
    assert_int_equal(rows_lost(report), BOARD_ROWS);
    assert_int_equal(rows_listed_as_lost(report, BOARD_ROWS), BOARD_ROWS);
    creak_report_free(report);
    creak_error_free(creak_batches_close(batches));
    creak_scan_free(scan);
    free(bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(verify_and_salvage_count_the_same_rows),
        cmocka_unit_test(overwritten_bytes_give_no_wrong_row),
        cmocka_unit_test(dropped_and_repeated_bytes_cost_only_their_own_rows),
        cmocka_unit_test(a_dropped_page_among_equal_ones_moves_no_row),
        cmocka_unit_test(padding_between_chunks_costs_no_row),
        cmocka_unit_test(with_an_offset_index_a_flipped_header_costs_its_own_page),
        cmocka_unit_test(a_plain_read_holds_back_a_page_in_doubt),
        cmocka_unit_test(a_read_that_seeks_holds_back_a_page_in_doubt),
        cmocka_unit_test(a_custom_source_gives_what_a_local_file_does),
        cmocka_unit_test(a_wrong_count_of_rows_in_a_header_is_a_warning),
        cmocka_unit_test(the_list_and_the_total_agree_when_rows_are_skipped),
        cmocka_unit_test(a_read_that_seeks_checks_each_page_against_the_index),
        cmocka_unit_test(the_breaks_of_a_chunk_are_charged_to_the_memory_limit),
        cmocka_unit_test(rows_of_a_file_that_changed_are_not_counted_as_saved),
    };
    return cmocka_run_group_tests(tests, corpus_load, corpus_free);
}
