#include "file/page_index.h"
#include "support/expect.h"
#include "support/filtering.h"

#include <stdlib.h>

static void both_indexes_are_read(void **state) {
    chunk sound = claims_chunk(state, "sound");
    page_locations locations;
    page_summaries summaries;
    expect_ok(page_locations_read(&sound, &locations));
    expect_ok(page_summaries_read(&sound, &locations, &summaries));
    assert_int_equal(locations.count, 2);
    assert_int_equal(summaries.count, 2);
    assert_int_equal(locations.pages[1].first_row_index, 2);
    assert_int_equal(locations.pages[1].offset + locations.pages[1].compressed_page_size, sound.start + sound.size);
    assert_memory_equal(summaries.pages[1].min.data, "\5\0\0", 4);
    assert_memory_equal(summaries.pages[1].max.data, "\7\0\0", 4);
    assert_int_equal(summaries.pages[1].null_count, 0);
    assert_int_equal(summaries.pages[1].nan_count, CREAK_UNKNOWN);
    free(locations.pages);
    page_summaries_clear(&summaries);
}

static void both_are_optional(void **state) {
    chunk bare = claims_chunk(state, "narrow");
    bare.stored.offset_index_offset = bare.stored.offset_index_length = 0;
    page_locations locations;
    page_summaries summaries;
    expect_ok(page_locations_read(&bare, &locations));
    expect_ok(page_summaries_read(&bare, NULL, &summaries));
    assert_int_equal(locations.count + summaries.count, 0);
}

static creak_error *locations_error(chunk this_chunk) {
    page_locations locations;
    creak_error *error = page_locations_read(&this_chunk, &locations);
    assert_null(locations.pages);
    return error;
}

#define EXPECT_INVALID(error, ...) expect_claim_error(error, CREAK_REASON_PAGE_INDEX_INVALID, __VA_ARGS__)

static void an_offset_index_must_fit_its_chunk(void **state) {
    expect_error(locations_error(claims_chunk(state, "location_rows")), PAGE_INDEX_INVALID,
                 "[testdata/filters/claims.parquet: row group 0, column 'location_rows', page 1] "
                 "The offset index starts the page at row 5, but only 0 to 4 is possible");
    EXPECT_INVALID(locations_error(claims_chunk(state, "location_none")), "location_none",
                   "The offset index has no page for 4 rows");
    EXPECT_INVALID(locations_error(claims_chunk(state, "location_unparsed")), "location_unparsed",
                   "The offset index does not parse: the required field PageLocation.first_row_index is missing");
    chunk first = claims_chunk(state, "narrow");
    first.size = 10;
    expect_error(locations_error(first), PAGE_INDEX_INVALID,
                 "[testdata/filters/claims.parquet: row group 0, column 'narrow', page 0] "
                 "The offset index gives the page 37 bytes at offset 4, but it must lie between offsets 4 and 14");
    first.stored.offset_index_offset = 2;
    first.stored.offset_index_length = 8;
    EXPECT_INVALID(
        locations_error(first), "narrow",
        "The offset index claims 8 bytes at offset 2, but the file's data lies between offsets 4 and %" PRId64,
        first.file->metadata->footer_start);
}

static void a_column_index_has_an_entry_for_each_page(void **state) {
    chunk missing = claims_chunk(state, "page_missing"), sound = claims_chunk(state, "sound");
    page_summaries summaries;
    EXPECT_INVALID(page_summaries_read(&missing, NULL, &summaries), "page_missing",
                   "The column index has 1 min_values for 2 pages");
    EXPECT_INVALID(page_summaries_read(&sound, &(page_locations){.count = 3}, &summaries), "sound",
                   "The column index has 2 null_pages for 3 pages");
    assert_null(summaries.bytes);
}

static void an_index_is_bounded_by_the_limit(void **state) {
    creak_file *file = *state;
    chunk sound = claims_chunk(state, "sound");
    sound.stored.offset_index_length = 20;
    file->limits.max_footer_bytes = 19;
    expect_claim_error(
        locations_error(sound), CREAK_REASON_LIMIT_EXCEEDED, "sound",
        "The size of an index or Bloom filter is 20, over the limit of 19; CREAK_MAX_FOOTER_BYTES raises it");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_indexes_are_read),
        cmocka_unit_test(both_are_optional),
        cmocka_unit_test(an_offset_index_must_fit_its_chunk),
        cmocka_unit_test(a_column_index_has_an_entry_for_each_page),
        cmocka_unit_test(an_index_is_bounded_by_the_limit),
    };
    return cmocka_run_group_tests(tests, claims_open, claims_free);
}
