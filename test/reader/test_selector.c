/* A filtered read decodes only the kept rows of other columns. Without pruning it decodes all, and is the reference. */
#include "base/cursor.h"
#include "support/expect.h"
#include "support/reading.h"

#include <glob.h>
#include <stdlib.h>

#define BUSY "testdata/sound/busy.parquet"
#define DAMAGED "testdata/corrupt/busy.parquet" /* in rows 12000 to 15999 of `amount`, and 4000 to 7999 of `tags` */

static creak_scan *scan_where(const char *path, int32_t threads, int64_t batch_rows, const char *where) {
    creak_context *context;
    expect_ok(creak_context_new(threads, &context));
    creak_scan *scan = scan_of_path(context, path);
    creak_context_free(context);
    creak_scan_set(scan, CREAK_BATCH_ROWS, batch_rows);
    creak_scan_set_row_column(scan, "row_number");
    creak_scan_where(scan, where);
    return scan;
}

/* Frees the scan, and returns how many rows it gives. */
static int64_t expect_rows_of_a_full_decode(creak_scan *scan) {
    reading selected = read_scan(scan);
    creak_scan_set(scan, CREAK_PRUNING, 0);
    reading full = read_scan(scan);
    if (selected.error || full.error || strcmp(selected.rows, full.rows) != 0)
        fail_msg("%s: %s", creak_scan_file_name(scan, 0),
                 selected.error ? creak_error_message(selected.error) : "the rows differ");
    int64_t rows = creak_report_rows(selected.report);
    reading_clear(&selected);
    reading_clear(&full);
    creak_scan_free(scan);
    return rows;
}

static void every_kind_of_column_follows_a_selection(void **state) {
    (void)state;
    glob_t found; /* a fixture whose rows are written out is small */
    assert_int_equal(glob("testdata/sound/*.rows", 0, NULL, &found), 0);
    int64_t rows = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char path[200];
        snprintf(path, sizeof path, "%.*s.parquet", (int)(strlen(found.gl_pathv[i]) - 5), found.gl_pathv[i]);
        for (int32_t layout = 0; layout < 3; layout++) {
            const char *where = layout == 1
                                    ? "row_number NOT IN (1, 7, 8, 40)"
                                    : "row_number IN (0, 2, 3, 9, 21, 63, 64, 450) OR row_number BETWEEN 30 AND 45";
            creak_scan *scan = scan_where(path, 1, layout == 2 ? 7 : 20000, where);
            creak_scan_set(scan, CREAK_STRINGS, (int64_t)(layout + i) % 3);
            rows += expect_rows_of_a_full_decode(scan);
        }
    }
    assert_true(found.gl_pathc > 20 && rows > 1000);
    globfree(&found);
}

/* A piece of indices ends where its chunk gives up its dictionary, so the tracks' pieces end in different rows. */
static void a_chunk_may_give_up_its_dictionary(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"boards-fallback", "id != 2"},
        {"boards-fallback", "category > 'c' OR price IS NULL"},
        {"physical-dictionary-fallback", "flag OR row_number IN (17, 19)"},
        {"physical-dictionary-fallback", "text != 'a' AND (required_small != 1 OR flag)"},
    };
    for (size_t i = 0; i < 3 * COUNT_OF(cases); i++) {
        char path[200];
        snprintf(path, sizeof path, "testdata/sound/%s.parquet", cases[i / 3][0]);
        creak_scan *scan = scan_where(path, 1, 20000, cases[i / 3][1]);
        creak_scan_set(scan, CREAK_STRINGS, (int64_t)i % 3);
        assert_true(expect_rows_of_a_full_decode(scan) > 10);
    }
}

static void workers_give_the_same_rows(void **state) {
    (void)state;
    static const struct {
        const char *where;
        int64_t limit, rows;
    } cases[] = {
        {"category = 'kind 3' AND amount = 21", INT64_MAX, 89},
        {"category LIKE '%_2' AND label > 'too long for a view 0'", 1001, 1001},
        {"tags IS NOT NULL AND (id = 5 OR id BETWEEN 16990 AND 17010 OR id = 33999)", INT64_MAX, 23},
        {"phase = 7 OR amount IS NULL AND id > 33900", INT64_MAX, 9},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        creak_scan *scan = scan_where(BUSY, 2 + (int32_t)i % 3, i % 2 ? 777 : 20000, cases[i].where);
        creak_scan_set(scan, CREAK_STRINGS, (int64_t)i % 3);
        creak_scan_set(scan, CREAK_LIMIT, cases[i].limit);
        assert_int_equal(expect_rows_of_a_full_decode(scan), cases[i].rows);
    }
}

/* The report, which is the same at any number of threads. `amount` and `tags` are read. */
static creak_report *report_where(const char *path, const char *where) {
    creak_report *first = NULL;
    char *serial = NULL;
    for (int32_t threads = 1; threads <= 4; threads++) {
        creak_scan *scan = scan_where(path, threads, 1000, where);
        creak_scan_select(scan, "amount");
        creak_scan_select(scan, "tags");
        creak_scan_select_row_group(scan, 0);
        reading done = read_scan(scan);
        char *json = creak_report_json(done.report);
        if (first) {
            assert_string_equal(json, serial);
            free(json);
        } else {
            serial = json;
            first = done.report;
            done.report = NULL;
        }
        reading_clear(&done);
        creak_scan_free(scan);
    }
    free(serial);
    return first;
}

static void expect_coverage(creak_report *report, int64_t verified, int64_t skipped, int64_t partly, int64_t unread) {
    assert_null(creak_report_error(report, 0));
    assert_int_equal(creak_report_count(report, CREAK_COUNT_PAGES_VERIFIED), verified);
    assert_int_equal(creak_report_count(report, CREAK_COUNT_PAGES_SKIPPED), skipped);
    assert_int_equal(creak_report_count(report, CREAK_COUNT_CHUNKS_PARTLY_READ), partly);
    assert_int_equal(creak_report_count(report, CREAK_COUNT_CHUNKS_NOT_READ), unread);
    creak_report_free(report);
}

/* Each chunk has five pages. Those of `tags` say their rows only in their levels, so none can be passed over. */
static void coverage_says_what_was_passed_over(void **state) {
    (void)state;
    expect_coverage(report_where(BUSY, "id >= 0"), 15, 0, 0, 9);
    expect_coverage(report_where(BUSY, "id >= 0 AND row_number IN (4000, 7999, 12000)"), 12, 3, 1, 9);
    expect_coverage(report_where(BUSY, "label = 'too long for a view 0.5'"), 5, 0, 0, 11);
}

static void damage_shows_only_in_pages_that_are_needed(void **state) {
    (void)state;
    creak_scan *scan = scan_where(DAMAGED, 2, 1000, "row_number IN (11999, 16001)");
    creak_scan_select(scan, "amount");
    expect_rows(scan, "{99,11999}\n{1,16001}\n");
    static const char *const cases[][2] = {{"row_number = 3", "tags.list.element"},
                                           {"row_number = 12000", "amount"},
                                           {"amount = 50", "tags.list.element"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        creak_report *report = report_where(DAMAGED, cases[i][0]);
        assert_string_equal(creak_error_column(creak_report_error(report, 0)), cases[i][1]);
        creak_report_free(report);
    }
    scan = scan_where(DAMAGED, 2, 1000, "amount = 50");
    creak_scan_select(scan, "id");
    creak_error *error = error_of_scan(scan);
    assert_string_equal(creak_error_column(error), "amount");
    creak_error_free(error);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_column_follows_a_selection),
        cmocka_unit_test(a_chunk_may_give_up_its_dictionary),
        cmocka_unit_test(workers_give_the_same_rows),
        cmocka_unit_test(coverage_says_what_was_passed_over),
        cmocka_unit_test(damage_shows_only_in_pages_that_are_needed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
