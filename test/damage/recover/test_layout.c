/* Row groups from pages and a schema. */
#include "damage/recover/salvaging.h"

#include <glob.h>

#define CUT "file-truncated "
#define NAMED "schema-from-file "

static int64_t rows_before(const sample *whole, size_t offset) {
    const creak_metadata *metadata = whole->file->metadata;
    int64_t rows = 0;
    for (const group_entry *group = metadata->groups; group < metadata->groups + metadata->group_count; group++) {
        const chunk_entry *last = &group->chunks[group->stored.columns.count - 1];
        rows += (size_t)(last->start + last->size) <= offset ? group->stored.num_rows : 0;
    }
    return rows;
}

/* Gives the number of rows, which must be the file's first. */
static int64_t rows_of_start(const sample *whole, const char *bytes, size_t size, int64_t group_rows) {
    creak_scan *scan = salvaging(bytes, size, whole);
    creak_scan_set(scan, CREAK_ROW_GROUP_ROWS, group_rows);
    reading done = read_and_free(scan);
    if (done.rows && strncmp(done.rows, whole->rows, strlen(done.rows)) != 0)
        fail_msg("%s gives wrong rows with %zu bytes:\n%s", creak_file_name(whole->file), size, done.rows);
    assert_non_null(done.error);
    for (int64_t i = 0; reading_error(&done, i); i++)
        assert_true(creak_error_is(reading_error(&done, i), CREAK_READ_INVALID));
    int64_t rows = creak_report_rows(done.report);
    reading_clear(&done);
    return rows;
}

static bool is_built(const char *path) {
    return (CREAK_WITH_LZ4 || !strstr(path, "lz4")) && (CREAK_WITH_BROTLI || !strstr(path, "brotli"));
}

static void every_kind_of_sound_file_comes_back_whole(void **state) {
    (void)state;
    glob_t found;
    const char *kinds = "testdata/{sound/{alp,boards,by,byte,codec,converted,deep,delta,logical,nested,odd,parquet,"
                        "physical,rle,trips},tolerated/{bare,byte,empty-[dpr],list,map,run,version,zero}}*.parquet";
    assert_int_equal(glob(kinds, GLOB_BRACE, NULL, &found), 0);
    assert_true(found.gl_pathc > 70);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        if (!is_built(found.gl_pathv[i]))
            continue;
        sample whole = sample_load(found.gl_pathv[i]);
        const creak_metadata *metadata = whole.file->metadata;
        /* Where rows span pages, the last one may lack its end. */
        int64_t rows = metadata->rows - (strstr(found.gl_pathv[i], "span") != NULL);
        int64_t saved = rows_of_start(&whole, whole.bytes, whole.data_end, metadata->groups[0].stored.num_rows);
        if (saved != rows)
            fail_msg("%s gives %" PRId64 " of %" PRId64 " rows", found.gl_pathv[i], saved, rows);
        sample_clear(&whole);
    }
    globfree(&found);
}

static void a_cut_anywhere_keeps_the_row_groups_before_it(void **state) {
    (void)state;
    static const char *const paths[] = {"testdata/sound/trips.parquet", "testdata/sound/by-duckdb.parquet",
                                        "testdata/sound/by-polars.parquet", "testdata/sound/boards-snappy.parquet"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        sample whole = sample_load(paths[i]);
        char *zeroed = calloc(whole.size, 1);
        for (size_t size = 5; size < whole.size; size += 1 + whole.size / 150) {
            assert_true(rows_of_start(&whole, whole.bytes, size, 0) >= rows_before(&whole, size));
            /* Zeros that begin where a page ends may have begun in it. */
            memcpy(zeroed, whole.bytes, size);
            assert_true(rows_of_start(&whole, zeroed, whole.size, 0) >= rows_before(&whole, size - MIN(size, 8)));
        }
        free(zeroed);
        sample_clear(&whole);
    }
}

static void no_cut_of_pages_that_look_alike_gives_a_wrong_row(void **state) {
    (void)state;
    glob_t found;
    assert_int_equal(
        glob("testdata/{recovery/{alike,short,page}*,sound/nested-rows-span-pages}.parquet", GLOB_BRACE, NULL, &found),
        0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        sample whole = sample_load(found.gl_pathv[i]);
        for (size_t size = 5; size <= whole.data_end; size += 1 + whole.size / 1000 * 7) {
            rows_of_start(&whole, whole.bytes, size, 0);
            rows_of_start(&whole, whole.bytes, size, whole.file->metadata->groups[0].stored.num_rows);
        }
        sample_clear(&whole);
    }
    globfree(&found);
}

static creak_scan *with_group_rows(creak_scan *scan, int64_t rows) {
    creak_scan_set(scan, CREAK_ROW_GROUP_ROWS, rows);
    return scan;
}

static void several_layouts_give_no_rows_until_one_is_named(void **state) {
    (void)state;
    sample alike = sample_load("testdata/recovery/alike.parquet");
    reading done = read_and_free(salvaging(alike.bytes, alike.data_end, &alike));
    expect_outcome(&done, alike.rows, CUT "layout-ambiguous " NAMED);
    expect_borrowed_error(reading_error(&done, 1), LAYOUT_AMBIGUOUS,
                          "[cut] The pages in the 396 bytes at offset 4 fit several layouts of row groups, which give "
                          "different rows, and are left out; the sizes that fit, each with its first row, are 2 (-1, "
                          "-3), 4 (-1, -1001), 6 (-1, -1003), 8 (-1, -5), 10 (-1, -7), 12 (-1, -1005); "
                          "CREAK_ROW_GROUP_ROWS chooses, if the writer's row groups had one size");
    reading_clear(&done);
    done = read_and_free(with_group_rows(salvaging(alike.bytes, alike.data_end, &alike), 4));
    expect_outcome(&done, alike.rows, "0-11 " CUT NAMED);
    expect_borrowed_error(creak_report_warning(done.report, 0), SCHEMA_FROM_FILE,
                          "[cut] A footer was rebuilt for 3 row groups in 12 data pages; the schema came from "
                          "'testdata/recovery/alike.parquet'");
    reading_clear(&done);
    /* The two pages of the last `a` could be a short row group. */
    done = read_and_free(with_group_rows(salvaging(alike.bytes, chunk_offset(&alike, 2, 1), &alike), 4));
    expect_outcome(&done, alike.rows, "0-7 " CUT "layout-ambiguous " NAMED);
    assert_non_null(strstr(creak_error_message(reading_error(&done, 1)), "even with row groups of 4 rows"));
    reading_clear(&done);
    sample_clear(&alike);
}

static void what_writers_do_chooses_between_layouts(void **state) {
    (void)state;
    static const struct {
        const char *path;
        int64_t group_rows;
        const char *outcome;
    } cases[] = {
        {"testdata/recovery/short-last-pages.parquet", 0, "0-19 " CUT NAMED},
        {"testdata/recovery/page-a-chunk.parquet", 0, "0-11 " CUT NAMED},
        {"testdata/recovery/short-last-group.parquet", 0, CUT "layout-ambiguous " NAMED},
        {"testdata/recovery/short-last-group.parquet", 8, "0-13 " CUT NAMED},
        {"testdata/recovery/alike-with-copies.parquet", 0, "0-11 " CUT NAMED},
        {"testdata/recovery/six-groups.parquet", 3, "0-35 " CUT NAMED}, /* the pages outrank a wrong number */
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        sample whole = sample_load(cases[i].path);
        creak_scan *scan = salvaging(whole.bytes, (size_t)whole.file->metadata->footer_start, &whole);
        expect_salvage(with_group_rows(scan, cases[i].group_rows), whole.rows, cases[i].outcome);
        sample_clear(&whole);
    }
}

static void a_row_that_spans_pages_is_whole_or_absent(void **state) {
    (void)state;
    sample spans = sample_load("testdata/recovery/spanning.parquet");
    for (size_t size = 5; size < spans.data_end; size += 3)
        rows_of_start(&spans, spans.bytes, size, 0);
    assert_int_equal(rows_of_start(&spans, spans.bytes, spans.data_end, 0), 5);
    assert_int_equal(rows_of_start(&spans, spans.bytes, spans.size - 20, 0), 6);
    sample_clear(&spans);
}

static void long_runs_of_levels_are_counted(void **state) {
    (void)state;
    sample nulls = sample_load("testdata/recovery/long-runs.parquet");
    assert_int_equal(rows_of_start(&nulls, nulls.bytes, nulls.data_end, 0), 10000);
    sample_clear(&nulls);
}

static void a_cut_in_the_page_index_casts_no_doubt_on_the_last_page(void **state) {
    (void)state;
    sample indexed = sample_load("testdata/recovery/indexed.parquet");
    for (size_t size = indexed.data_end; size < indexed.data_end + 12; size++)
        assert_int_equal(rows_of_start(&indexed, indexed.bytes, size, 0), 6);
    sample_clear(&indexed);
}

static void the_entries_left_in_a_footer_place_their_chunks(void **state) {
    (void)state;
    sample alike = sample_load("testdata/recovery/alike.parquet");
    expect_salvage(salvaging(alike.bytes, alike.size - 50, NULL), alike.rows, "0-11 " CUT "schema-from-footer ");
    sample_clear(&alike);
}

static void a_cut_row_group_gives_the_columns_and_rows_that_it_has(void **state) {
    (void)state;
    sample six = sample_load("testdata/recovery/six-groups.parquet");
    creak_scan *scan = salvaging(six.bytes, chunk_offset(&six, 1, 2) + 5, &six);
    reading done = read_scan(scan);
    expect_outcome(&done, six.rows, "0-5 " CUT CUT NAMED);
    expect_borrowed_error(reading_error(&done, 1), FILE_TRUNCATED,
                          "[cut: row group 1, column 'weight', page 0] The chunk's pages from this one on are missing; "
                          "creak_scan_select id,word saves its row group, in which those are complete");
    assert_int_equal(creak_report_count(done.report, CREAK_COUNT_ROWS_LOST), 6);
    reading_clear(&done);
    creak_scan_select(scan, "id");
    creak_scan_select(scan, "word");
    done = read_and_free(scan);
    assert_string_equal(line_start(done.rows, 11), "{-12,\"w2\"}\n");
    reading_clear(&done);
    expect_salvage(salvaging(six.bytes, chunk_offset(&six, 2, 0) - 5, &six), six.rows, "0-8 " CUT CUT NAMED);
    /* A writer that is killed stops between two pages, so the cut chunk ends with the file. */
    expect_salvage(salvaging(six.bytes, (chunk_offset(&six, 1, 2) + chunk_offset(&six, 2, 0)) / 2 + 4, &six), six.rows,
                   "0-8 " CUT CUT NAMED);
    /* Only the first missing column is listed. */
    expect_salvage(salvaging(six.bytes, chunk_offset(&six, 1, 1), &six), six.rows, "0-5 " CUT CUT NAMED);
    sample_clear(&six);
}

static void the_schema_of_another_table_is_refused(void **state) {
    (void)state;
    sample six = sample_load("testdata/recovery/six-groups.parquet"),
           pair = sample_load("testdata/recovery/alike.parquet"), trips = sample_load("testdata/sound/trips.parquet"),
           copies = sample_load("testdata/recovery/alike-with-copies.parquet");
    expect_error(error_of_scan(salvaging(six.bytes, six.data_end, &pair)), SCHEMA_DOES_NOT_FIT,
                 "[cut] The page at offset 86 fits none of the 2 columns; the schema came from "
                 "'testdata/recovery/alike.parquet'" GIVE_ONE);
    expect_salvage(salvaging(trips.bytes, trips.data_end, &six), "", "schema-does-not-fit ");
    /* The pages would fit, but the copies of their metadata name other columns. */
    expect_salvage(salvaging(copies.bytes, copies.data_end, &six), "", "schema-does-not-fit ");
    expect_error(error_of_scan(salvaging(six.bytes, six.size - 50, &pair)), SCHEMA_DOES_NOT_FIT,
                 "[cut] The schema is not the one in what is left of the file's own footer; name none to use that; the "
                 "schema came from 'testdata/recovery/alike.parquet'" GIVE_ONE);
    sample_clear(&six), sample_clear(&pair), sample_clear(&trips), sample_clear(&copies);
}

static void the_right_columns_in_a_rotated_order_are_refused(void **state) {
    (void)state;
    sample six = sample_load("testdata/recovery/six-groups.parquet");
    /* Pages that start with the second column are what a file of (word, weight, id) has. */
    size_t second = chunk_offset(&six, 0, 1);
    memmove(six.bytes + 4, six.bytes + second, six.data_end - second);
    expect_salvage(salvaging(six.bytes, 4 + six.data_end - second, &six), "", "schema-does-not-fit ");
    sample_clear(&six);
}

static void damage_costs_its_row_group_at_most(void **state) {
    (void)state;
    sample six = sample_load("testdata/recovery/six-groups.parquet");
    char *copy = malloc(2 * six.size);
    size_t at = chunk_offset(&six, 2, 1);
    /* The zeros begin in a page that still decodes. */
    memset((char *)memcpy(copy, six.bytes, six.size) + at - 9, 0, 40);
    reading done = read_and_free(salvaging(copy, six.data_end, &six));
    expect_outcome(&done, six.rows, "0-11 18-35 " CUT "pages-unplaced " CUT NAMED);
    expect_borrowed_error(reading_error(&done, 1), PAGES_UNPLACED,
                          "[cut] The 192 bytes at offset 519 are left out: pages there are damaged, missing or "
                          "repeated, and without a footer nothing says which rows the others hold");
    reading_clear(&done);
    /* A string's length is changed, so that its page fits no column. */
    ((char *)memcpy(copy, six.bytes, six.size))[at + 13] = 9;
    expect_salvage(salvaging(copy, six.data_end, &six), six.rows, "0-11 18-35 " CUT "pages-unplaced " CUT NAMED);
    /* A whole page is missing, and no gap shows it. */
    size_t page = chunk_offset(&six, 2, 0), page_size = (at - page) / 2;
    memcpy(mempcpy(copy, six.bytes, page), six.bytes + page + page_size, six.data_end - page - page_size);
    expect_salvage(salvaging(copy, six.data_end - page_size, &six), six.rows,
                   "0-11 18-35 " CUT "pages-unplaced " NAMED);
    /* Two row groups and a part of a third are stored twice. */
    size_t again = chunk_offset(&six, 1, 0) - 20, end = chunk_offset(&six, 3, 1) + 5;
    memcpy(mempcpy(copy, six.bytes, end), six.bytes + again, six.data_end - again);
    expect_salvage(salvaging(copy, end + six.data_end - again, &six), six.rows,
                   "0-17 24-35 " CUT "pages-unplaced " CUT NAMED);
    free(copy);
    sample_clear(&six);
}

static void a_page_that_fails_its_crc_costs_its_own_rows(void **state) {
    (void)state;
    sample six = sample_load("testdata/recovery/six-groups-checked.parquet");
    uint8_t *last_byte = (uint8_t *)six.bytes + chunk_offset(&six, 2, 1) - 1;
    for (int bits = 1; bits <= 3; bits += 2) {
        *last_byte ^= bits;
        expect_salvage(salvaging(six.bytes, six.data_end, &six), six.rows, "0-14 18-35 " CUT "crc-mismatch " NAMED);
        *last_byte ^= bits;
    }
    sample_clear(&six);

    /* Nothing says how many rows such a page of a list had. */
    sample boards = sample_load("testdata/sound/boards-v1.parquet");
    memset(boards.bytes + chunk_offset(&boards, 0, 6) + 30, 0xff, 4);
    expect_salvage(salvaging(boards.bytes, boards.data_end, &boards), boards.rows,
                   "18-35 " CUT "pages-unplaced " NAMED);
    sample_clear(&boards);
}

static void limits_are_named(void **state) {
    (void)state;
    sample six = sample_load("testdata/recovery/six-groups-checked.parquet"),
           wide = sample_load("testdata/recovery/many-kinds.parquet");
    creak_scan *scan = salvaging(six.bytes, chunk_offset(&six, 1, 0), &six);
    creak_scan_set(scan, CREAK_MAX_PAGE_BYTES, 23);
    reading done = read_and_free(scan);
    assert_int_equal(creak_error_reason(reading_error(&done, 1)), CREAK_REASON_LIMIT_EXCEEDED);
    assert_string_equal(creak_error_column(reading_error(&done, 1)), "id");
    reading_clear(&done);
    scan = salvaging(six.bytes, six.data_end, &six);
    creak_scan_set(scan, CREAK_MAX_MEMORY_BYTES, 1000);
    expect_salvage(scan, "", "limit-exceeded ");
    expect_error(error_of_scan(salvaging(six.bytes, six.data_end, &wide)), LIMIT_EXCEEDED,
                 "[cut] The schema has columns of 1001 different types and nestings, and a footer is rebuilt for up "
                 "to 1000");
    sample_clear(&six), sample_clear(&wide);
}

/* Without its allowance, the search would try some hundred million steps. */
static void the_search_gives_up_on_endless_layouts(void **state) {
    (void)state;
    sample alike = sample_load("testdata/recovery/alike.parquet");
    text many = {0};
    text_add(&many, "PAR1");
    for (int i = 0; i < 1000; i++)
        text_add_bytes(&many, alike.bytes + 4, alike.data_end - 4);
    reading done = read_and_free(salvaging(many.data, many.size, &alike));
    expect_outcome(&done, "", CUT "layout-ambiguous " NAMED);
    assert_non_null(strstr(creak_error_message(reading_error(&done, 1)), "are 2 (-1, -3), 4 (-1, -1001), "));
    reading_clear(&done);
    done = read_and_free(with_group_rows(salvaging(many.data, many.size, &alike), 4));
    assert_int_equal(creak_report_rows(done.report), 12000);
    reading_clear(&done);
    free(many.data);
    sample_clear(&alike);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_sound_file_comes_back_whole),
        cmocka_unit_test(a_cut_anywhere_keeps_the_row_groups_before_it),
        cmocka_unit_test(no_cut_of_pages_that_look_alike_gives_a_wrong_row),
        cmocka_unit_test(several_layouts_give_no_rows_until_one_is_named),
        cmocka_unit_test(what_writers_do_chooses_between_layouts),
        cmocka_unit_test(a_row_that_spans_pages_is_whole_or_absent),
        cmocka_unit_test(long_runs_of_levels_are_counted),
        cmocka_unit_test(a_cut_in_the_page_index_casts_no_doubt_on_the_last_page),
        cmocka_unit_test(the_entries_left_in_a_footer_place_their_chunks),
        cmocka_unit_test(a_cut_row_group_gives_the_columns_and_rows_that_it_has),
        cmocka_unit_test(the_schema_of_another_table_is_refused),
        cmocka_unit_test(the_right_columns_in_a_rotated_order_are_refused),
        cmocka_unit_test(damage_costs_its_row_group_at_most),
        cmocka_unit_test(a_page_that_fails_its_crc_costs_its_own_rows),
        cmocka_unit_test(limits_are_named),
        cmocka_unit_test(the_search_gives_up_on_endless_layouts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
