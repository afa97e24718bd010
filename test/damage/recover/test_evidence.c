/* A schema and a layout are held against all else that the file has. */
#include "damage/recover/salvaging.h"

#include "file/chunk.h"
#include "support/scratch.h"

#define CUT "file-truncated "
#define NAMED "schema-from-file "
#define ORDERS "testdata/recovery/orders/"

static size_t footer_start(const sample *whole) {
    return (size_t)whole->file->metadata->footer_start;
}

static creak_scan *with(creak_scan *scan, int32_t option, int64_t value) {
    creak_scan_set(scan, option, value);
    return scan;
}

static void expect_refusal(creak_scan *scan, int32_t reason, const char *part) {
    creak_error *error = error_of_scan(scan);
    if (creak_error_reason(error) != reason || !strstr(creak_error_message(error), part))
        fail_msg("Expected \"%s\" in: %s", part, creak_error_message(error));
    creak_error_free(error);
}

static void a_neighbour_must_be_borne_out(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {ORDERS "in-millis.parquet", "Column 'at' would have values such as +55840-11-08T22:13:20, which can hardly"},
        {ORDERS "float-ids.parquet", "Column 'id' would have values such as 5e-324, which can hardly be of its type"},
        {ORDERS "numbers-swapped.parquet", "Column 'fee' would have values such as 20.25, and the other file has -0"},
        {ORDERS "strings-swapped.parquet", "values such as 'Oslo', and the other file has '0x' to '9x'"},
        {ORDERS "later.parquet", NULL},
    };
    sample first = sample_load(ORDERS "first.parquet");
    put_file("cut", first.bytes, footer_start(&first));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        sample other = sample_load(cases[i][0]);
        put_file("other", other.bytes, other.size);
        creak_scan *scan = scan_with_option("cut", CREAK_SALVAGE, 1);
        if (cases[i][1])
            expect_refusal(scan, CREAK_REASON_FILE_TRUNCATED, cases[i][1]);
        else
            expect_salvage(scan, first.rows, "0-29 " CUT "schema-from-neighbours ");
        sample_clear(&other);
    }
    sample_clear(&first);
}

static void a_named_schema_is_refused_only_for_absurd_values(void **state) {
    (void)state;
    sample first = sample_load(ORDERS "first.parquet"), floats = sample_load(ORDERS "float-ids.parquet"),
           swapped = sample_load(ORDERS "numbers-swapped.parquet");
    size_t size = footer_start(&first);
    expect_refusal(salvaging(first.bytes, size, &floats), CREAK_REASON_SCHEMA_DOES_NOT_FIT,
                   "[cut: column 'id'] Column 'id' would have values such as 5e-324, which can hardly be of its type; "
                   "BIGINT would fit there; the schema came from '" ORDERS
                   "float-ids.parquet'; CREAK_TRUST_VALUES takes them as they are; ");
    reading done = read_and_free(with(salvaging(first.bytes, size, &floats), CREAK_TRUST_VALUES, 1));
    assert_int_equal(creak_report_rows(done.report), 30);
    reading_clear(&done);
    expect_salvage(salvaging(first.bytes, size, &swapped), first.rows, "0-29 " CUT NAMED);
    expect_refusal(salvaging(floats.bytes, footer_start(&floats), &first), CREAK_REASON_SCHEMA_DOES_NOT_FIT,
                   "Column 'id' would have values such as 4662219572839972864");
    sample_clear(&first), sample_clear(&floats), sample_clear(&swapped);
}

/* With any size of row group that the caller gives, or with none. */
static void expect_one_layout(const sample *whole, size_t size) {
    for (int64_t rows = 0; rows <= 100; rows += 10)
        expect_salvage(with(salvaging(whole->bytes, size, whole), CREAK_ROW_GROUP_ROWS, rows), whole->rows,
                       "0-99 " CUT NAMED);
}

static void indexes_filters_and_values_settle_a_layout(void **state) {
    (void)state;
    sample indexed = sample_load("testdata/recovery/numbers-indexed.parquet"),
           filtered = sample_load("testdata/recovery/numbers-filtered.parquet"),
           mixed = sample_load("testdata/recovery/numbers-mixed.parquet");
    chunk first;
    expect_ok(chunk_parse(indexed.file, 0, 0, &first));
    expect_one_layout(&indexed, footer_start(&indexed));
    expect_one_layout(&indexed, (size_t)(first.stored.column_index_offset + first.stored.column_index_length));
    expect_one_layout(&filtered, footer_start(&filtered));
    expect_one_layout(&mixed, footer_start(&mixed));
    sample_clear(&indexed), sample_clear(&filtered), sample_clear(&mixed);
}

/* Pages of one size match an offset index even after one was dropped or repeated. */
static void indexes_do_not_vouch_for_pages_that_have_moved(void **state) {
    (void)state;
    sample alike = sample_load("testdata/recovery/numbers-indexed.parquet");
    text moved = {0};
    size_t page = (chunk_offset(&alike, 0, 1) - chunk_offset(&alike, 0, 0)) / 10, at = 4 + 3 * page;
    for (int i = 0; i < 4; i++) {
        size_t from = i % 2 ? at + page : at - page, end = i < 2 ? footer_start(&alike) : alike.size - 60;
        text_add_bytes(&moved, alike.bytes, at);
        text_add_bytes(&moved, alike.bytes + from, end - from);
        reading done = read_and_free(salvaging(moved.data, moved.size, &alike));
        assert_int_equal(creak_report_rows(done.report), 0);
        reading_clear(&done);
        free(text_finish(&moved));
    }
    sample_clear(&alike);
}

static void the_smallest_and_largest_layouts_are_shown(void **state) {
    (void)state;
    sample alike = sample_load("testdata/recovery/numbers-indexed.parquet");
    reading done = read_and_free(salvaging(alike.bytes, alike.data_end, &alike));
    expect_outcome(&done, alike.rows, CUT "layout-ambiguous " NAMED);
    assert_non_null(strstr(creak_error_message(reading_error(&done, 1)),
                           "are 10 (0, 67, 33), 20 (0, 33, 66), 30 (0, 100, 99), 40 (0, 66, 31), 2 more, 70 (0, 65, "
                           "1066), 80 (0, 31, 1099), 90 (0, 98, 1031), 100 (0, 1000, 2000); "));
    reading_clear(&done);
    sample_clear(&alike);
}

static void zeros_may_follow_the_values_of_a_page(void **state) {
    (void)state;
    sample padded = sample_load("testdata/recovery/zero-after-values.parquet");
    expect_salvage(salvaging(padded.bytes, padded.data_end, &padded), padded.rows, "0-5 " CUT NAMED);
    sample_clear(&padded);
}

static void an_append_that_failed_leaves_the_old_rows(void **state) {
    (void)state;
    sample six = sample_load("testdata/recovery/six-groups.parquet");
    char *copy = malloc(six.size);
    const char *footer = six.bytes + footer_start(&six);
    /* It wrote pages like the old ones, over the schema and on into the row groups. */
    for (size_t written = 4; written < (six.size - footer_start(&six)) / 2; written += 1 + written / 30) {
        memcpy((char *)memcpy(copy, six.bytes, six.size) + (footer - six.bytes), six.bytes + 4, written);
        expect_salvage(salvaging(copy, six.size, NULL), six.rows, "0-35 footer-invalid schema-from-footer ");
    }
    reading done = read_and_free(salvaging(copy, six.size, NULL));
    expect_borrowed_error(creak_report_warning(done.report, 0), SCHEMA_FROM_FOOTER,
                          "[cut] A footer was rebuilt for 6 row groups in 36 data pages; the schema came from what is "
                          "left of the footer, which has only the physical types of the first 3 columns");
    reading_clear(&done);
    free(copy);
    sample_clear(&six);
}

static void a_lost_logical_type_is_not_passed_over(void **state) {
    (void)state;
    sample first = sample_load(ORDERS "first.parquet"), later = sample_load(ORDERS "later.parquet"),
           swapped = sample_load(ORDERS "float-ids.parquet");
    memcpy(first.bytes + footer_start(&first), first.bytes + 4, 30);
    expect_salvage(salvaging(first.bytes, first.size, NULL), first.rows, "0-29 footer-invalid schema-from-footer ");
    memcpy(first.bytes + footer_start(&first), first.bytes + 4, 200);
    expect_refusal(salvaging(first.bytes, first.size, NULL), CREAK_REASON_FOOTER_INVALID,
                   "Column 'at' would have values such as 1700000000000000, which may be times");
    expect_salvage(salvaging(first.bytes, first.size, &later), first.rows, "0-29 footer-invalid " NAMED);
    expect_salvage(with(salvaging(first.bytes, first.size, NULL), CREAK_INFER_SCHEMA, 1), first.rows,
                   "0-29 footer-invalid schema-from-footer ");
    expect_refusal(salvaging(first.bytes, first.size, &swapped), CREAK_REASON_SCHEMA_DOES_NOT_FIT,
                   "What is left of the footer has other columns, and no 'id' of type DOUBLE");
    sample_clear(&first), sample_clear(&later), sample_clear(&swapped);
}

static void a_named_schema_is_compared_with_a_footer_that_parses(void **state) {
    (void)state;
    sample first = sample_load(ORDERS "first.parquet"), later = sample_load(ORDERS "later.parquet"),
           millis = sample_load(ORDERS "in-millis.parquet"), floats = sample_load(ORDERS "float-ids.parquet");
    expect_salvage(salvaging(first.bytes, first.size, &floats), first.rows, "0-29 ");
    expect_error(error_of_scan(salvaging(first.bytes, first.size, &millis)), SCHEMA_DOES_NOT_FIT,
                 "[cut: column 'at'] The column is TIMESTAMP(MICROS,local) in the file's own footer, and "
                 "TIMESTAMP(MILLIS,local) in "
                 "the schema that was named; name none to use the file's own");
    static const size_t cuts[] = {0, 40};
    for (size_t i = 0; i < COUNT_OF(cuts); i++) {
        creak_scan *scan = salvaging(first.bytes, first.size - cuts[i], NULL);
        creak_scan_set_schema(scan, "id LONG, price DOUBLE, fee DOUBLE, city TEXT, code TEXT, at TIMESTAMP(3)");
        expect_refusal(scan, CREAK_REASON_SCHEMA_DOES_NOT_FIT, "is TIMESTAMP(MICROS,local) in the file's own footer");
        scan = salvaging(first.bytes, first.size - cuts[i], NULL);
        creak_scan_set_schema(scan, "id LONG, price DOUBLE, fee DOUBLE, city TEXT, code TEXT, at TIMESTAMP");
        expect_salvage(scan, first.rows, cuts[i] ? "0-29 " CUT "schema-from-footer " : "0-29 ");
    }
    /* The last element ends with its unit, MICROS, and four stops. This makes it NANOS. */
    creak_bytes elements = first.file->metadata->stored.schema.bytes;
    first.bytes[footer_start(&first) + (size_t)(elements.data - first.file->metadata->footer.data) + elements.size -
                6] ^= 0x10;
    reading done = read_and_free(salvaging(first.bytes, first.size, &later));
    expect_outcome(&done, first.rows, "0-29 schema-invalid " NAMED);
    expect_borrowed_error(reading_error(&done, 0), SCHEMA_INVALID,
                          "[cut] The footer's schema differs by one bit from that of '" ORDERS "later.parquet'");
    reading_clear(&done);
    sample_clear(&first), sample_clear(&later), sample_clear(&millis), sample_clear(&floats);
}

/* Gives the share of flips, in percent, that cost no row. */
static size_t flip_each_footer_byte(sample *whole, const sample *sibling) {
    size_t flips = 0, harmless = 0;
    for (size_t at = footer_start(whole); at < whole->size; at += 2, flips++) {
        uint8_t *byte = (uint8_t *)whole->bytes + at, bit = (uint8_t)(1U << flips % 8);
        *byte ^= bit;
        reading done = read_and_free(salvaging(whole->bytes, whole->size, sibling));
        for (const char *row = done.rows ? done.rows : ""; *row; row = line_start(row, 1)) {
            char *line = strndup(row, (size_t)(line_start(row, 1) - row));
            if (!strstr(whole->rows, line))
                fail_msg("A flip of %#x at %zu gives the wrong row %s", bit, at, line);
            free(line);
        }
        harmless += done.rows && strcmp(done.rows, whole->rows) == 0;
        reading_clear(&done);
        *byte ^= bit;
    }
    return 100 * harmless / MAX(flips, 1);
}

/* A count of children that is wrong may have run on into the annotation, and a list would come back as a struct. */
static void an_element_that_has_lost_its_end_is_not_mended(void **state) {
    (void)state;
    sample boards = sample_load("testdata/sound/boards-v1.parquet");
    char *name = memmem(boards.bytes + footer_start(&boards), boards.size - footer_start(&boards), "tags\x15\x02", 6);
    assert_non_null(name);
    name[5] = '\x06';
    expect_salvage(salvaging(boards.bytes, boards.size, NULL), "", "schema-invalid ");
    sample_clear(&boards);
}

static void a_flip_in_the_footer_seldom_costs_a_row(void **state) {
    (void)state;
    sample first = sample_load(ORDERS "first.parquet"), later = sample_load(ORDERS "later.parquet");
    assert_in_range(flip_each_footer_byte(&first, &later), 97, 100);
    assert_in_range(flip_each_footer_byte(&first, NULL), 93, 100);
    sample_clear(&first), sample_clear(&later);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_neighbour_must_be_borne_out),
        cmocka_unit_test(a_named_schema_is_refused_only_for_absurd_values),
        cmocka_unit_test(indexes_filters_and_values_settle_a_layout),
        cmocka_unit_test(indexes_do_not_vouch_for_pages_that_have_moved),
        cmocka_unit_test(the_smallest_and_largest_layouts_are_shown),
        cmocka_unit_test(zeros_may_follow_the_values_of_a_page),
        cmocka_unit_test(an_append_that_failed_leaves_the_old_rows),
        cmocka_unit_test(a_lost_logical_type_is_not_passed_over),
        cmocka_unit_test(a_named_schema_is_compared_with_a_footer_that_parses),
        cmocka_unit_test(an_element_that_has_lost_its_end_is_not_mended),
        cmocka_unit_test(a_flip_in_the_footer_seldom_costs_a_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
