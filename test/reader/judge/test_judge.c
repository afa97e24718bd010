/* What the evidence against a page costs, beyond what the manifests state for each fixture. */
#include "support/expect.h"

#include "base/zeros.h"
#include "file/metadata.h"
#include "support/manifest.h"
#include "support/reading.h"

#include <creak/dataset.h>
#include <stdlib.h>

static int64_t rows_lost(const creak_report *report) {
    return creak_report_count(report, CREAK_COUNT_ROWS_LOST);
}

static int32_t verdict_of(const char *path, bool trusts_values) {
    creak_scan *scan = scan_with_option(path, CREAK_TRUST_VALUES, trusts_values);
    reading audit = audit_scan(scan);
    int32_t verdict = creak_report_verdict(audit.report);
    assert_true(!trusts_values || rows_lost(audit.report) == 0);
    reading_clear(&audit);
    creak_scan_free(scan);
    return verdict;
}

static void a_claim_makes_a_file_suspect_only_if_it_costs_rows(void **state) {
    (void)state;
    assert_int_equal(verdict_of("evidence/denied.parquet", false), CREAK_VERDICT_SUSPECT);
    assert_int_equal(verdict_of("evidence/pages-swapped.parquet", false), CREAK_VERDICT_SUSPECT);
    assert_int_equal(verdict_of("evidence/zeros-in-snappy.parquet", false), CREAK_VERDICT_DAMAGED);
    assert_int_equal(verdict_of("evidence/more-nulls-than-rows.parquet", false), CREAK_VERDICT_MISLEADING);
    assert_int_equal(verdict_of("evidence/bounds-inverted.parquet", false), CREAK_VERDICT_MISLEADING);
    assert_int_equal(verdict_of("audit/index-minimum-too-high.parquet", false), CREAK_VERDICT_MISLEADING);
}

static void trusted_values_are_all_delivered(void **state) {
    (void)state;
    static const char *const paths[] = {
        "evidence/denied.parquet",         "evidence/pages-swapped.parquet",      "evidence/out-of-order.parquet",
        "evidence/nulls-of-chunk.parquet", "evidence/zeros-below-bounds.parquet", "corrupt/one-more-null-page.parquet",
    };
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        assert_int_equal(verdict_of(paths[i], true), CREAK_VERDICT_MISLEADING);
        for (int salvages = 0; salvages <= 1; salvages++) {
            creak_scan *scan = scan_with_option(paths[i], CREAK_TRUST_VALUES, 1);
            creak_scan_set(scan, CREAK_SALVAGE, salvages);
            expect_ok(error_of_scan(scan));
        }
    }
}

/* Each file of that manifest is named after its bug. */
static void a_known_bug_is_named(void **state) {
    const corpus *all = *state;
    size_t named = 0;
    for (const manifest *table = all->manifests.items; table < all->manifests.items + all->manifests.count; table++)
        for (size_t i = 1; strstr(table->path, "writer_bugs") && i < table->lines.count; i++) {
            const char *path = table->lines.items[i].cells[CELL_FILE];
            creak_scan *scan = scan_of_path(NULL, path);
            reading audit = audit_scan(scan);
            const char *bug = creak_error_writer_bug(reading_error(&audit, 0));
            if (!bug || !strstr(path, bug))
                fail_msg("%s is put down to %s", path, bug ? bug : "no bug");
            named++;
            reading_clear(&audit);
            creak_scan_free(scan);
        }
    assert_true(named > 10);
}

static void no_read_seeks_by_an_index_that_its_writer_gets_wrong(void **state) {
    (void)state;
    expect_rows(scan_with_option("writers/parquetjs-offset-index.parquet", CREAK_SKIP, 4), "{4}\n{5}\n");
    expect_rows(scan_with_option("writers/xitongsys-offset-index.parquet", CREAK_SKIP, 4), "{[6]}\n{[7]}\n");
}

/* The page that is wanted shows nothing; a later one shows that their dictionary has changed. */
static void the_ruling_does_not_depend_on_the_rows_that_are_wanted(void **state) {
    (void)state;
    creak_scan *scan = scan_with_option("repair/dictionary-changed.parquet", CREAK_SALVAGE, 1);
    creak_scan_set(scan, CREAK_LIMIT, 1);
    reading done = read_scan(scan);
    assert_string_equal(done.rows, "");
    assert_int_equal(creak_error_reason(done.error), CREAK_REASON_STATISTICS_MISMATCH);
    reading_clear(&done);
    creak_scan_free(scan);
}

static creak_scan *scan_of_bytes(const char *bytes, size_t size) {
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_add_memory(scan, "m", bytes, size);
    return scan;
}

/* The fixture has one sector zeroed, and the run is made longer. */
static void zeros_off_a_sector_s_edges_are_a_writer_s(void **state) {
    (void)state;
    enum { ZEROED = 2048 };
    size_t size;
    char *bytes = file_contents("evidence/zeros-in-snappy.parquet", &size);
    assert_true(is_all_zeros((creak_bytes){(uint8_t *)bytes + ZEROED, SECTOR_SIZE}));
    for (size_t more = 1; more <= 9; more++) {
        bytes[ZEROED - more] = 0;
        creak_error *error = error_of_scan(scan_of_bytes(bytes, size));
        assert_int_equal(creak_error_reason(error), more < 8 ? CREAK_REASON_PAGE_ZEROED : 0);
        creak_error_free(error);
    }
    free(bytes);
}

static void every_run_that_covers_a_sector_is_found(void **state) {
    (void)state;
    uint8_t bytes[4 * SECTOR_SIZE];
    unsigned seed = 1;
    for (int trial = 0; trial < 2000; trial++) {
        size_t offset = (size_t)rand_r(&seed) % 9999, start = (size_t)rand_r(&seed) % sizeof bytes;
        size_t size = (size_t)rand_r(&seed) % (sizeof bytes - start + 1);
        memset(bytes, 1, sizeof bytes);
        memset(bytes + start, 0, size);
        bool covers = (offset + start + size) / SECTOR_SIZE > (offset + start + SECTOR_SIZE - 1) / SECTOR_SIZE;
        zero_run run = {0};
        assert_int_equal(next_zeroed_sector((creak_bytes){bytes, sizeof bytes}, (int64_t)offset, &run), covers);
        assert_true(!covers || (run.start == start && run.size == size));
        assert_false(next_zeroed_sector((creak_bytes){bytes, sizeof bytes}, (int64_t)offset, &run));
    }
}

/* The column counts up, so a row is in its place if its number is in its value. */
static void swapped_parts_move_no_row(void **state) {
    (void)state;
    size_t size;
    char *bytes = file_contents("evidence/pages-in-place.parquet", &size), *copy = malloc(size);
    creak_scan *scan = scan_of_bytes(bytes, size);
    creak_file *file;
    expect_ok(creak_file_open(scan, 0, &file));
    size_t chunk_size = (size_t)creak_file_metadata(file)->chunks[0].size, page_size = chunk_size / 16;
    creak_file_free(file);
    creak_scan_free(scan);
    unsigned seed = 1;
    for (int trial = 0; trial < 300; trial++) {
        size_t part = page_size * (1 + (size_t)rand_r(&seed) % 6), room = chunk_size - 2 * part;
        size_t at =
            4 + (trial % 2 ? (size_t)rand_r(&seed) % room : (size_t)rand_r(&seed) % room / page_size * page_size);
        memcpy(copy, bytes, size);
        memcpy(copy + at, bytes + at + part, part);
        memcpy(copy + at + part, bytes + at, part);
        scan = scan_of_bytes(copy, size);
        creak_scan_set(scan, CREAK_SALVAGE, 1);
        creak_scan_set_row_column(scan, "row");
        reading done = read_scan(scan);
        for (const char *line = done.rows; *line; line = line_start(line, 1)) {
            char *rest;
            long value = strtol(line + 1, &rest, 10);
            if (value != strtol(rest + 1, NULL, 10))
                fail_msg("Swapping %zu bytes at %zu gives %.20s", part, at, line);
        }
        assert_in_range(rows_lost(done.report), 1, 4 * (2 * part / page_size + 1));
        reading_clear(&done);
        creak_scan_free(scan);
    }
    free(copy);
    free(bytes);
}

typedef struct changing_file {
    char *bytes;
    size_t size;
    bool is_tried;
} changing_file;

static creak_error *stat_changing(void *self, int64_t *file_size, char identity[CREAK_IDENTITY_SIZE]) {
    identity[0] = '\0';
    *file_size = (int64_t)((changing_file *)self)->size;
    return NULL;
}

/* The first page loses a value once the whole chunk has been read, and nothing but the bytes shows it. */
static creak_error *read_changing(void *self, int64_t offset, void *out, size_t size, size_t *received) {
    enum { FIRST_HEADER = 4, NUM_VALUES = FIRST_HEADER + 8 };
    changing_file *file = self;
    memcpy(out, file->bytes + offset, *received = size);
    if (offset == FIRST_HEADER && file->is_tried)
        ((char *)out)[NUM_VALUES - FIRST_HEADER] -= 2;
    file->is_tried |= offset == FIRST_HEADER;
    return NULL;
}

static void a_page_that_changes_after_its_trial_is_not_delivered(void **state) {
    (void)state;
    changing_file file = {0};
    file.bytes = file_contents("sound/many-pages.parquet", &file.size);
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_add_source(
        scan, "m", &(creak_source){sizeof(creak_source), .stat = stat_changing, .read_at = read_changing}, &file);
    creak_scan_set(scan, CREAK_SALVAGE, 1);
    expect_error(error_of_scan(scan), FILE_CHANGED,
                 "[m: row group 0, column 'value'] The file changed during the read: the page is not as it was when it "
                 "was checked");
    free(file.bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_claim_makes_a_file_suspect_only_if_it_costs_rows),
        cmocka_unit_test(trusted_values_are_all_delivered),
        cmocka_unit_test(a_known_bug_is_named),
        cmocka_unit_test(no_read_seeks_by_an_index_that_its_writer_gets_wrong),
        cmocka_unit_test(the_ruling_does_not_depend_on_the_rows_that_are_wanted),
        cmocka_unit_test(zeros_off_a_sector_s_edges_are_a_writer_s),
        cmocka_unit_test(every_run_that_covers_a_sector_is_found),
        cmocka_unit_test(swapped_parts_move_no_row),
        cmocka_unit_test(a_page_that_changes_after_its_trial_is_not_delivered),
    };
    return cmocka_run_group_tests(tests, corpus_load, corpus_free);
}
