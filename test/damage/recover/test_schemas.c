/* Files without a footer, from a typed schema and from none. */
#include "damage/recover/salvaging.h"

#define TRIPS_BUT_STOPS "id BIGINT, category STRING, fare DOUBLE, year INT, started TIMESTAMPTZ"
#define TRIPS TRIPS_BUT_STOPS ", stops ARRAY<STRING>"

/* Without `typed`, the schema is inferred. */
static creak_scan *rescuing(const sample *whole, size_t size, const char *typed) {
    creak_scan *scan = salvaging(whole->bytes, size, NULL);
    if (typed)
        creak_scan_set_schema(scan, typed);
    creak_scan_set(scan, CREAK_INFER_SCHEMA, !typed);
    return scan;
}

static void expect_refusal(const sample *whole, size_t size, const char *typed, int32_t reason, const char *words) {
    reading done = read_and_free(rescuing(whole, size, typed));
    const creak_error *error = reading_error(&done, 0);
    if (creak_error_reason(error) != reason || !strstr(creak_error_message(error), words) || (done.rows && *done.rows))
        fail_msg("%s: %s", typed ? typed : "inferred", error ? creak_error_message(error) : "no error");
    reading_clear(&done);
}

static void a_typed_schema_saves_what_the_own_does_at_every_cut(void **state) {
    (void)state;
    sample trips = sample_load("testdata/sound/trips.parquet");
    for (size_t size = 4; size <= trips.data_end + 6; size += 7) {
        reading typed = read_and_free(rescuing(&trips, size, TRIPS));
        reading own = read_and_free(salvaging(trips.bytes, size, &trips));
        assert_string_equal(typed.rows ? typed.rows : "", own.rows ? own.rows : "");
        reading_clear(&typed);
        reading_clear(&own);
    }
    expect_salvage(rescuing(&trips, trips.data_end, TRIPS), trips.rows, "0-59 file-truncated schema-typed ");
    sample_clear(&trips);
}

static void storage_is_found_after_damage_to_the_first_row_group(void **state) {
    (void)state;
    sample trips = sample_load("testdata/sound/trips.parquet");
    memset(trips.bytes + chunk_offset(&trips, 0, 1), 0xff, 8);
    expect_salvage(rescuing(&trips, trips.data_end, TRIPS), trips.rows,
                   "20-59 file-truncated pages-unplaced file-truncated schema-typed ");
    expect_refusal(&trips, trips.data_end, NULL, CREAK_REASON_SCHEMA_NOT_INFERRED, "some are damaged");
    sample_clear(&trips);
}

static void a_schema_is_refused_at_its_first_wrong_column(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"id BIGINT, category STRING, fare FLOAT, year STRING",
         "do not have the type of column 'fare'; DOUBLE would fit there, with values such as 38.25, 9.5, 15.25"},
        {TRIPS_BUT_STOPS ", stops STRING", "column 'stops'; ARRAY<STRING> would fit there"},
        {TRIPS_BUT_STOPS, "column 'id' in the second row group, so the schema has too few columns or too many"},
        {"id DOUBLE, category STRING, fare DOUBLE, year INT, started BIGINT, stops STRING[]",
         "Column 'id' would have values such as 5e-324, which can hardly be of its type; BIGINT would fit there"},
        {"id BIGINT, category STRING, fare DOUBLE, year INT, started TIMESTAMP(6), stops STRING[]",
         "BIGINT, or a TIMESTAMP of another precision, would fit there"},
    };
    sample trips = sample_load("testdata/sound/trips.parquet");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_refusal(&trips, trips.data_end, cases[i][0], CREAK_REASON_SCHEMA_DOES_NOT_FIT, cases[i][1]);
    text wide = {0};
    for (int width = 100; width < 130; width++)
        text_format(&wide, "c%d BINARY(%d),", width, width);
    expect_refusal(&trips, trips.data_end, wide.data, CREAK_REASON_LIMIT_EXCEEDED, "this column needs more");
    free(wide.data);
    sample_clear(&trips);
}

/* The page index after the only row group shows that no column is missing. */
static void a_column_that_the_file_lacks_is_named(void **state) {
    (void)state;
    sample one = sample_load("testdata/recovery/one-group.parquet");
    size_t end = one.size - 8 - load_u32(one.bytes + one.size - 8);
    expect_refusal(&one, end, "id BIGINT, tags ARRAY<INT NOT NULL>, day DATE", CREAK_REASON_SCHEMA_DOES_NOT_FIT,
                   "The file's data ends before column 'day'");
    sample_clear(&one);
}

/* Level 0 is a null list if the elements are required, and an empty one if the list is. */
static void nulls_whose_meaning_is_open_need_not_null(void **state) {
    (void)state;
    sample one = sample_load("testdata/recovery/one-group.parquet");
    expect_refusal(&one, one.data_end, "id BIGINT, tags ARRAY<INT>", CREAK_REASON_SCHEMA_DOES_NOT_FIT,
                   "Column 'tags' or a part of it is required");
    expect_salvage(rescuing(&one, one.data_end, "id BIGINT, tags ARRAY<INT NOT NULL>"), one.rows,
                   "0-5 file-truncated schema-typed ");
    sample_clear(&one);
}

static void the_names_among_the_pages_may_be_changed_but_not_swapped(void **state) {
    (void)state;
    sample named = sample_load("testdata/recovery/alike-with-copies.parquet");
    const leaf *leaves = named.file->metadata->schema.leaves;
    text swapped = {0};
    text_format(&swapped, "%s BIGINT, %s BIGINT", leaves[1].node->name, leaves[0].node->name);
    expect_refusal(&named, named.data_end, swapped.data, CREAK_REASON_SCHEMA_DOES_NOT_FIT, "in the file's order");
    expect_salvage(rescuing(&named, named.data_end, "mine BIGINT, yours BIGINT"), named.rows,
                   "0-11 file-truncated schema-typed ");
    expect_salvage(rescuing(&named, named.data_end, NULL), named.rows, "0-11 file-truncated schema-inferred ");
    free(swapped.data);
    sample_clear(&named);
}

static void a_first_page_that_begins_no_row_ends_the_search(void **state) {
    (void)state;
    /* Two INT32 elements of a list, after their repetition and definition levels. */
#define PAGE(repetition)                                                                                             \
    0x15, 0, 0x15, 40, 0x15, 40, 0x2c, 0x15, 4, 0x15, 0, 0x15, 6, 0x15, 6, 0, 0, 2, 0, 0, 0, 4, repetition, 2, 0, 0, \
        0, 4, 3, 1, 0, 0, 0, 2, 0, 0, 0
    char bytes[] = {'P', 'A', 'R', '1', PAGE(1), PAGE(0), PAGE(0)};
    expect_refusal(&(sample){bytes}, sizeof bytes, "a ARRAY<INT>", CREAK_REASON_SCHEMA_DOES_NOT_FIT,
                   "fits no row group");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_typed_schema_saves_what_the_own_does_at_every_cut),
        cmocka_unit_test(storage_is_found_after_damage_to_the_first_row_group),
        cmocka_unit_test(a_schema_is_refused_at_its_first_wrong_column),
        cmocka_unit_test(a_column_that_the_file_lacks_is_named),
        cmocka_unit_test(nulls_whose_meaning_is_open_need_not_null),
        cmocka_unit_test(the_names_among_the_pages_may_be_changed_but_not_swapped),
        cmocka_unit_test(a_first_page_that_begins_no_row_ends_the_search),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
