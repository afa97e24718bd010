/* What a repair decides beyond salvage, and what it keeps of the source's footer. */
#include "support/expect.h"

#include "file/chunk.h"
#include "repair/footer.h"
#include "support/reading.h"
#include "support/repairing.h"
#include "support/scratch.h"

#include <stdlib.h>
#include <unistd.h>

static repaired repair_path(const char *path, uint32_t flags, const char *column) {
    creak_scan *scan = scan_of_path(NULL, path);
    if (column)
        creak_scan_select(scan, column);
    repaired done = repair_scan(scan, flags);
    creak_scan_free(scan);
    return done;
}

/* The one error, and the one range of rows that it costs. */
static void expect_loss(const char *name, uint32_t flags, int32_t reason, int64_t first_row, int64_t rows) {
    char path[128];
    snprintf(path, sizeof path, "testdata/repair/%s.parquet", name);
    repaired done = repair_path(path, flags, NULL);
    const creak_error *error = creak_report_error(done.report, 0);
    assert_int_equal(creak_error_reason(error), reason);
    assert_null(creak_report_error(done.report, 1));
    assert_null(creak_report_mended(done.report, 0));
    int64_t first, count;
    assert_true(creak_report_lost_range(done.report, 0, &first, &count) && first == first_row && count == rows);
    assert_false(creak_report_lost_range(done.report, 1, NULL, NULL));
    assert_true(creak_error_lost_rows(error, &first, &count) && first == first_row && count == rows);
    assert_int_equal(creak_report_output(done.report) != NULL, creak_report_rows(done.report) > 0);
    repaired_clear(&done);
}

static void expect_mended(const char *path, uint32_t flags, int32_t reason) {
    repaired done = repair_path(path, flags, NULL);
    expect_ok(creak_error_copy(creak_report_error(done.report, 0)));
    assert_int_equal(creak_error_reason(creak_report_mended(done.report, 0)), reason);
    assert_false(creak_error_lost_rows(creak_report_mended(done.report, 0), NULL, NULL));
    expect_ok(flaw_in_output(scan_of_output(done.output)));
    repaired_clear(&done);
}

static void values_that_no_crc_vouches_for_are_not_laundered(void **state) {
    (void)state;
    expect_loss("dictionary-changed", 0, CREAK_REASON_STATISTICS_MISMATCH, 0, 12);
    expect_loss("nulls-miscounted", 0, CREAK_REASON_STATISTICS_MISMATCH, 4, 4);
    expect_loss("last-page-over-maximum", 0, CREAK_REASON_STATISTICS_MISMATCH, 8, 4);
    expect_loss("maximum-and-nulls-wrong", 0, CREAK_REASON_STATISTICS_MISMATCH, 0, 12);
    expect_loss("sorted-wrongly", 0, CREAK_REASON_SORT_ORDER_MISMATCH, 0, 12);
}

static void false_claims_are_written_anew_where_the_values_are_believed(void **state) {
    (void)state;
    expect_mended("testdata/repair/last-page-over-maximum.parquet", CREAK_REPAIR_TRUST_VALUES,
                  CREAK_REASON_STATISTICS_MISMATCH);
    expect_mended("testdata/audit/minimum-too-high.parquet", 0, CREAK_REASON_STATISTICS_MISMATCH);  /* by their CRCs */
    expect_mended("testdata/writers/fastparquet-nat.parquet", 0, CREAK_REASON_STATISTICS_MISMATCH); /* by a known bug */
    expect_mended("testdata/audit/index-order-wrong.parquet", 0, CREAK_REASON_SORT_ORDER_MISMATCH);
    expect_mended("testdata/audit/total-rows-wrong.parquet", 0, CREAK_REASON_TOTAL_ROWS_MISMATCH);
}

static void a_flipped_bit_is_mended_only_if_all_else_agrees(void **state) {
    (void)state;
    expect_mended("testdata/corrupt/flipped-bit.parquet", 0, CREAK_REASON_CRC_MISMATCH);
    expect_mended("testdata/corrupt/flipped-bit-in-dictionary.parquet", 0, CREAK_REASON_CRC_MISMATCH);
    expect_mended("testdata/corrupt/flipped-bit-in-checksum.parquet", 0, CREAK_REASON_CRC_MISMATCH);
    expect_loss("flip-denied-in-page", CREAK_REPAIR_TRUST_VALUES, CREAK_REASON_CRC_MISMATCH, 0, 4);
    expect_loss("flip-denied-in-dictionary", CREAK_REPAIR_TRUST_VALUES, CREAK_REASON_CRC_MISMATCH, 0, 12);
    expect_loss("zeros-look-like-a-flip", CREAK_REPAIR_TRUST_VALUES, CREAK_REASON_CRC_MISMATCH, 0, 1);
}

/* The bit lies elsewhere than the footer says. */
static void a_flipped_bit_is_mended_behind_added_bytes(void **state) {
    (void)state;
    enum { SECOND_ROW_GROUP = 1140 };
    size_t size;
    char *bytes = file_contents("testdata/corrupt/flipped-bit.parquet", &size);
    text shifted = {0};
    text_add_bytes(&shifted, bytes, SECOND_ROW_GROUP);
    text_add(&shifted, "bytes that are no page");
    text_add_bytes(&shifted, bytes + SECOND_ROW_GROUP, size - SECOND_ROW_GROUP);
    put_file("shifted", shifted.data, shifted.size);
    repaired done = repair_path("shifted", 0, NULL);
    char *rows = file_contents("testdata/sound/trips.rows", NULL);
    expect_rows(scan_of_output(done.output), rows);
    assert_null(creak_report_error(done.report, 0));
    repaired_clear(&done);
    free(rows);
    free(shifted.data);
    free(bytes);
}

static void a_lost_page_costs_only_its_rows(void **state) {
    (void)state;
    expect_loss("page-lost", 0, CREAK_REASON_CRC_MISMATCH, 5, 5);
    repaired done = repair_path("testdata/repair/page-lost.parquet", 0, "tree");
    assert_int_equal(creak_report_rows(done.report), 12);
    repaired_clear(&done);
}

static creak_file *open_output(const repaired *done) {
    creak_scan *scan = scan_of_output(done->output);
    creak_file *file;
    expect_ok(creak_file_open(scan, 0, &file));
    creak_scan_free(scan);
    return file;
}

static void filters_and_sort_orders_are_kept_where_they_are_true(void **state) {
    (void)state;
    static const struct {
        const char *path, *column;
        int64_t bloom_filters, sort_orders;
    } cases[] = {
        {"testdata/audit/all-claims-true.parquet", NULL, 4, 2},
        {"testdata/audit/all-claims-true.parquet", "tree", 2, 0},
        {"testdata/audit/bloom-denies-value.parquet", NULL, 1, 0},
        {"testdata/audit/bloom-overwritten.parquet", NULL, 0, 0},
        {"testdata/audit/sorted-wrongly.parquet", NULL, 0, 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        repaired done = repair_path(cases[i].path, 0, cases[i].column);
        creak_scan *scan = scan_of_output(done.output);
        reading audited = audit_scan(scan);
        assert_null(reading_error(&audited, 0));
        assert_int_equal(creak_report_count(audited.report, CREAK_COUNT_BLOOM_FILTERS_CHECKED), cases[i].bloom_filters);
        assert_int_equal(creak_report_count(audited.report, CREAK_COUNT_SORT_ORDERS_CHECKED), cases[i].sort_orders);
        reading_clear(&audited);
        creak_scan_free(scan);
        repaired_clear(&done);
    }
}

static int count_in(creak_bytes bytes, const char *part) {
    int count = 0;
    for (size_t at = 0; at + strlen(part) <= bytes.size; at++)
        count += memcmp(bytes.data + at, part, strlen(part)) == 0;
    return count;
}

static void the_footer_keeps_its_schema_keys_and_unknown_fields(void **state) {
    (void)state;
    static const char path[] = "testdata/repair/unknown-fields.parquet";
    creak_scan *scan = scan_of_path(NULL, path);
    creak_file *source;
    expect_ok(creak_file_open(scan, 0, &source));
    repaired done = repair_scan(scan, 0);
    creak_file *output = open_output(&done);
    const file_meta_data *before = &source->metadata->stored, *after = &output->metadata->stored;
    assert_true(bytes_equal(before->schema.bytes, after->schema.bytes));
    assert_true(bytes_equal(before->key_value_metadata.bytes, after->key_value_metadata.bytes));
    assert_int_equal(count_in(output->metadata->footer, "from the future"), 5);
    creak_file_free(output);
    creak_file_free(source);
    repaired_clear(&done);

    creak_scan_select(scan, "id");
    done = repair_scan(scan, 0);
    assert_int_equal(count_in(done.output, "ARROW:schema"), 0);
    assert_int_equal(count_in(done.output, "owner"), 1);
    repaired_clear(&done);
    creak_scan_free(scan);
}

#define KEYED "testdata/repair/pandas-and-geo.parquet"

static int count_warnings(const creak_report *report, int32_t reason) {
    int count = 0;
    for (int64_t i = 0; creak_report_warning(report, i); i++)
        if (creak_error_reason(creak_report_warning(report, i)) == reason) {
            note_provoked(reason);
            count++;
        }
    return count;
}

static void keys_that_name_a_column_go_with_it(void **state) {
    (void)state;
    static const struct {
        const char *columns[3];
        int keeps_geo;
    } cases[] = {{{"shape", "centre", "box"}, 1}, {{"shape", "centre", "id"}, 0}, {{"shape", "box", "id"}, 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        creak_scan *scan = scan_of_path(NULL, KEYED);
        for (size_t column = 0; column < COUNT_OF(cases[i].columns); column++)
            creak_scan_select(scan, cases[i].columns[column]);
        repaired done = repair_scan(scan, 0);
        assert_int_equal(count_in(done.output, "primary_column"), cases[i].keeps_geo);
        assert_int_equal(count_in(done.output, "pandas") + count_in(done.output, "ARROW:schema"), 0);
        assert_int_equal(count_warnings(done.report, CREAK_REASON_KEY_DROPPED), 3 - cases[i].keeps_geo);
        repaired_clear(&done);
        creak_scan_free(scan);
    }
}

/* Whatever its alignment, the word "range" in quotes has one of these in Base64. */
static int count_ranges(creak_bytes file) {
    return count_in(file, "\"range\"") + count_in(file, "InJhbmdl") + count_in(file, "JyYW5nZS") +
           count_in(file, "icmFuZ2Ui");
}

static void bounds_of_other_rows_are_left_out(void **state) {
    (void)state;
    size_t size;
    char *bytes = file_contents(KEYED, &size), *twice = malloc(2 * size);
    memcpy(twice, bytes, size);
    memcpy(twice + size, bytes, size);
    memset(bytes + 4, 0, 8);
    const struct {
        const char *bytes;
        size_t size;
        int ranges, boxes, warnings;
    } cases[] = {{twice, size, 2, 2, 0}, {bytes, size, 0, 2, 1}, {twice, 2 * size, 0, 0, 3}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        creak_scan *scan = creak_scan_new(NULL);
        creak_scan_add_memory(scan, "m", cases[i].bytes, cases[i].size);
        repaired done = repair_scan(scan, 0);
        assert_int_equal(count_ranges(done.output), cases[i].ranges);
        assert_int_equal(count_in(done.output, "\"bbox\": ["), cases[i].boxes);
        assert_int_equal(count_in(done.output, "ARROW:schema") + count_in(done.output, "\"index_columns\": ["), 2);
        assert_int_equal(count_warnings(done.report, CREAK_REASON_KEY_DROPPED), cases[i].warnings);
        repaired_clear(&done);
        creak_scan_free(scan);
    }
    free(bytes);
    free(twice);
}

static void geospatial_bounds_are_kept_and_listed_as_not_checked(void **state) {
    (void)state;
    repaired done = repair_path("testdata/repair/geospatial-bounds.parquet", 0, NULL);
    assert_int_equal(count_in(done.output, "geospatial bounds"), 1);
    creak_scan *scan = scan_of_output(done.output);
    reading audit = audit_scan(scan);
    assert_int_equal(creak_report_count(audit.report, CREAK_COUNT_GEO_BOUNDS_UNCHECKED), 1);
    reading_clear(&audit);
    creak_scan_free(scan);
    repaired_clear(&done);
}

static void files_that_describe_the_source_are_named(void **state) {
    (void)state;
    size_t size;
    char *bytes = file_contents(KEYED, &size);
    put_file("table/day=1/a.parquet", bytes, size);
    static const char *const companions[] = {"table/day=1/.a.parquet.crc", "table/_delta_log/0.json",
                                             "table/_metadata"};
    for (size_t i = 0; i < COUNT_OF(companions); i++) {
        put_text(companions[i], "");
        repaired done = repair_path("table/day=1/a.parquet", 0, NULL);
        assert_int_equal(count_warnings(done.report, CREAK_REASON_DESCRIBED_ELSEWHERE), i + 1);
        repaired_clear(&done);
    }
    free(bytes);
}

static void keys_that_would_stop_a_reader_are_left_out(void **state) {
    (void)state;
    repaired done = repair_path("testdata/repair/keys-damaged.parquet", 0, NULL);
    assert_true(creak_report_mended(done.report, 1) && !creak_report_error(done.report, 0));
    creak_file *output = open_output(&done);
    assert_int_equal(output->metadata->stored.key_value_metadata.count, 0);
    creak_file_free(output);
    repaired_clear(&done);
}

static void the_writer_can_still_be_told_from_created_by(void **state) {
    (void)state;
#define MARKED "repaired by creak " CREAK_VERSION ")"
    static const char *const cases[][2] = {
        {"parquet-mr version 1.13.1 (build db41)", "parquet-mr version 1.13.1 (build db41, " MARKED},
        {"parquet-cpp-arrow version 25.0.0", "parquet-cpp-arrow version 25.0.0 (build " MARKED},
        {"Polars", "Polars (" MARKED},
        {"Polars (" MARKED, "Polars (" MARKED},
        {"", "unknown version 0.0.0 (build " MARKED},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        text out = {0};
        add_repaired_by(&out, bytes_of_text(cases[i][0]));
        assert_string_equal(out.data, cases[i][1]);
        free(out.data);
    }
}

static void note_progress(void *self, const char *file, int64_t rows_done, int64_t rows) {
    int64_t *latest = self;
    assert_true(file && rows_done >= *latest && rows_done <= rows);
    *latest = rows_done;
}

typedef struct progress_shares {
    double latest;
    int before_half, after_half;
} progress_shares;

static void note_share(void *self, const char *file, int64_t done, int64_t total) {
    progress_shares *seen = self;
    double share = (double)done / (double)total;
    assert_true(file && share >= seen->latest && share <= 1);
    ++*(share < 0.5 ? &seen->before_half : &seen->after_half);
    seen->latest = share;
}

static void progress_covers_the_search_for_pages(void **state) {
    (void)state;
    size_t size;
    char *bytes = file_contents("testdata/sound/trips.parquet", &size);
    put_file("cut.parquet", bytes, size - 9);
    free(bytes);
    creak_scan *scan = scan_of_path(NULL, "cut.parquet");
    memory_file file = memory_file_open();
    creak_report *report;
    progress_shares seen = {0};
    expect_ok(creak_repair(scan, file.path, 0, note_share, &seen, &report));
    assert_int_equal(creak_report_rows(report), 60);
    assert_true(seen.before_half >= 30 && seen.after_half > 0 && seen.latest == 1);
    free((void *)memory_file_take(file).data);
    creak_report_free(report);
    creak_scan_free(scan);
}

/* So many files are joined that they are examined in three parts, of which the last two have a flipped bit. */
static void the_output_does_not_depend_on_threads(void **state) {
    (void)state;
    text joined = {0};
    for (int i = 0; i < 110; i++) {
        size_t size;
        char *part = file_contents(
            i == 70 || i == 105 ? "testdata/corrupt/flipped-bit.parquet" : "testdata/sound/trips.parquet", &size);
        text_add_bytes(&joined, part, size);
        free(part);
    }
    put_file("joined.parquet", joined.data, joined.size);
    free(joined.data);
    creak_bytes outputs[2];
    for (int i = 0; i < 2; i++) {
        creak_context *context;
        expect_ok(creak_context_new(1 + 2 * i, &context));
        creak_scan *scan = scan_of_path(context, "joined.parquet");
        memory_file file = memory_file_open();
        creak_report *report;
        int64_t rows_done = 0;
        expect_ok(creak_repair(scan, file.path, 0, note_progress, &rows_done, &report));
        assert_int_equal(creak_report_rows(report), 110 * 60);
        assert_int_equal(rows_done, 110 * 60);
        outputs[i] = memory_file_take(file);
        creak_report_free(report);
        creak_scan_free(scan);
        creak_context_free(context);
    }
    assert_true(bytes_equal(outputs[0], outputs[1]));
    expect_ok(flaw_in_output(scan_of_output(outputs[0])));
    free((void *)outputs[0].data);
    free((void *)outputs[1].data);
}

static void expect_refusal(const char *path, int32_t reason, const char *message) {
    repaired done = repair_path(path, 0, NULL);
    expect_error_at(creak_error_copy(creak_report_error(done.report, 0)), reason, message, __FILE__, __LINE__);
    assert_null(creak_report_output(done.report));
    assert_int_equal(done.output.size, 0);
    repaired_clear(&done);
}

static void what_cannot_be_written_again_is_refused(void **state) {
    (void)state;
#define ENCRYPTED(path)           \
    path, CREAK_REASON_ENCRYPTED, \
        "[" path "] The file is encrypted, and a repair would write its values without encryption"
    expect_refusal(ENCRYPTED("testdata/corrupt/footer-encrypted.parquet"));
    expect_refusal(ENCRYPTED("testdata/encrypted/columns.parquet")); /* scan_of_path gives the keys */
    expect_refusal(ENCRYPTED("testdata/encrypted/footer-key-wrong.parquet"));
    expect_refusal(ENCRYPTED("testdata/encrypted/footer-changed.parquet"));
    put_text("cut", "PARE, and no more");
    expect_refusal(ENCRYPTED("cut"));
}

static creak_error *repair_to(const creak_scan *scan, const char *path, uint32_t flags) {
    creak_report *report;
    creak_error *error = creak_repair(scan, path, flags, NULL, NULL, &report);
    assert_true(!error != !report);
    creak_report_free(report);
    return error;
}

static void the_source_is_never_replaced(void **state) {
    (void)state;
    size_t size;
    char *bytes = file_contents("testdata/corrupt/flipped-bit.parquet", &size);
    put_file("a.parquet", bytes, size);
    assert_int_equal(link("a.parquet", "hard") | symlink("a.parquet", "soft"), 0);
    creak_scan *scan = scan_of_path(NULL, "a.parquet");
    static const char *const paths[] = {"a.parquet", "./a.parquet", "hard", "soft"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        creak_error *error = repair_to(scan, paths[i], CREAK_REPAIR_FORCE);
        assert_int_equal(creak_error_reason(error), CREAK_REASON_OUTPUT_REFUSED);
        creak_error_free(error);
    }
    char *after = file_contents("a.parquet", NULL);
    assert_memory_equal(after, bytes, size);
    expect_ok(repair_to(scan, "b.parquet", 0));
    expect_error(repair_to(scan, "b.parquet", 0), OUTPUT_REFUSED,
                 "[b.parquet] Nothing was written: the file already exists");
    expect_ok(repair_to(scan, "b.parquet", CREAK_REPAIR_FORCE));
    creak_scan_free(scan);
    free(after);
    free(bytes);
}

static void a_wrong_call_is_misuse(void **state) {
    (void)state;
    creak_scan *scan = scan_of_path(NULL, "testdata/sound/nested-v1.parquet");
    expect_error(repair_to(NULL, "out", 0), BAD_ARGUMENT, "The scan is NULL");
    expect_error(repair_to(scan, "out", 4), BAD_ARGUMENT,
                 "The flags are 4, which is not a combination of CREAK_REPAIR_ flags");
    expect_error(creak_repair(scan, "out", 0, NULL, NULL, NULL), BAD_ARGUMENT,
                 "The report argument of creak_repair is NULL");
    creak_scan_select(scan, "outer.id");
    expect_error(repair_to(scan, "out", 0), BAD_ARGUMENT,
                 "[testdata/sound/nested-v1.parquet] A repair keeps or leaves out whole columns, and 'outer.id' is a "
                 "part of one");
    expect_error(repair_to(scan, "", 0), BAD_ARGUMENT, "The path of a repair's output is NULL or empty");
    creak_scan_free(scan);
    scan = creak_scan_new(NULL);
    expect_error(repair_to(scan, "out", 0), NO_FILES,
                 "There is no file to repair: none was given, or the folder has none");
    assert_int_not_equal(access("out", F_OK), 0);
    assert_false(creak_report_output(NULL) || creak_report_mended(NULL, 0) || creak_report_lost_range(NULL, 0, 0, 0));
    creak_scan_free(scan);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_that_no_crc_vouches_for_are_not_laundered),
        cmocka_unit_test(false_claims_are_written_anew_where_the_values_are_believed),
        cmocka_unit_test(a_flipped_bit_is_mended_only_if_all_else_agrees),
        scratch_test(a_flipped_bit_is_mended_behind_added_bytes),
        cmocka_unit_test(a_lost_page_costs_only_its_rows),
        cmocka_unit_test(filters_and_sort_orders_are_kept_where_they_are_true),
        cmocka_unit_test(the_footer_keeps_its_schema_keys_and_unknown_fields),
        cmocka_unit_test(keys_that_name_a_column_go_with_it),
        cmocka_unit_test(bounds_of_other_rows_are_left_out),
        cmocka_unit_test(geospatial_bounds_are_kept_and_listed_as_not_checked),
        scratch_test(files_that_describe_the_source_are_named),
        cmocka_unit_test(keys_that_would_stop_a_reader_are_left_out),
        cmocka_unit_test(the_writer_can_still_be_told_from_created_by),
        scratch_test(progress_covers_the_search_for_pages),
        scratch_test(the_output_does_not_depend_on_threads),
        scratch_test(what_cannot_be_written_again_is_refused),
        scratch_test(the_source_is_never_replaced),
        scratch_test(a_wrong_call_is_misuse),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
