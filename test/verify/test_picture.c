/* The picture of a file: where it puts its marks, and which files get one. */
#include "support/expect.h"
#include "support/reading.h"

#include <stdlib.h>
#include <string.h>

#define TRIPS "testdata/sound/trips.parquet"
#define FLIPPED "testdata/corrupt/flipped-bit.parquet" /* of 3 row groups of 20 rows; in the second page of a chunk */

static creak_report *audit_of(const char *path) {
    creak_scan *scan = scan_of_path(NULL, path);
    creak_audit *audit = creak_audit_open(scan);
    creak_report *report = creak_audit_next(audit);
    expect_ok(creak_audit_close(audit));
    creak_scan_free(scan);
    return report;
}

static const char *after(const char *picture, const char *part) {
    const char *found = strstr(picture, part);
    if (!found)
        fail_msg("'%s' is not in %s", part, picture);
    return found + strlen(part);
}

static void damage_is_marked_in_its_chunk_its_page_and_its_rows(void **state) {
    (void)state;
    creak_report *report = audit_of(FLIPPED);
    const char *picture = creak_report_picture(report);
    const char *second_cell = after(after(picture, "<th class=hit>fare<td style"), ">");
    assert_memory_equal(second_cell, "<td class=x>", strlen("<td class=x>"));

    char *rest;
    double left = strtod(after(picture, "<b class=x style=\"left:min(100% - 4px,"), &rest);
    double width = strtod(after(rest, "width:"), NULL);
    int64_t flip;
    assert_true(creak_error_flipped(creak_report_error(report, 0), &flip, NULL));
    double percent = 100.0 * (double)flip / (double)creak_report_count(report, CREAK_COUNT_FILE_BYTES);
    assert_true(left <= percent && percent <= left + width && width < 2);

    after(picture,
          "<i class=q style=\"flex:500\"></i><i class=l style=\"flex:167\"></i><i class=q style=\"flex:333\">");
    creak_report_free(report);
}

static void a_sound_file_shows_its_parts_and_no_mark(void **state) {
    (void)state;
    creak_report *report = audit_of(TRIPS);
    const char *picture = creak_report_picture(report);
    after(after(after(picture, "title=\"row group 1, fare, page 1\""), "<i class=i style"), "<i class=f style");
    assert_null(strstr(picture, "class=x"));
    assert_null(strstr(picture, "class=l>"));
    creak_report_free(report);
}

static void the_first_files_that_are_not_ok_are_drawn_at_any_number_of_threads(void **state) {
    (void)state;
    creak_report *alone = audit_of(FLIPPED);
    creak_context *context;
    expect_ok(creak_context_new(4, &context));
    creak_scan *scan = scan_of_path(context, TRIPS);
    for (int i = 0; i < 120; i++)
        creak_scan_add_path(scan, FLIPPED);
    creak_audit *audit = creak_audit_open(scan);
    int count = 0;
    for (creak_report *report; (report = creak_audit_next(audit)); creak_report_free(report), count++) {
        if (count >= 1 && count <= 100)
            assert_string_equal(creak_report_picture(report), creak_report_picture(alone));
        else
            assert_null(creak_report_picture(report));
    }
    assert_int_equal(count, 121);
    expect_ok(creak_audit_close(audit));
    creak_scan_free(scan);
    creak_context_free(context);
    creak_report_free(alone);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(damage_is_marked_in_its_chunk_its_page_and_its_rows),
        cmocka_unit_test(a_sound_file_shows_its_parts_and_no_mark),
        cmocka_unit_test(the_first_files_that_are_not_ok_are_drawn_at_any_number_of_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
