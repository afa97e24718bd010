/* What opening a file costs, where it stops, and that no flipped bit of a footer changes the rows unnoticed. */
#include "support/expect.h"
#include "support/mock.h"
#include "support/reading.h"

#include "file/file.h"

#include <stdlib.h>

#define TRIPS "testdata/sound/trips.parquet"

static creak_error *open_counting(const void *bytes, size_t size, long *reads) {
    mock source = {.bytes = bytes, .size = (int64_t)size};
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_add_source(scan, "m", &mock_source, &source);
    creak_file *file;
    creak_error *error = creak_file_open(scan, 0, &file);
    creak_file_free(file);
    creak_scan_free(scan);
    *reads = source.reads;
    return error;
}

/* The table of trips, with zeros before its footer and at the footer's end. */
static text padded_trips(size_t gap, uint32_t spare) {
    size_t size;
    char *bytes = file_contents(TRIPS, &size), *zeros = calloc(gap + spare + 1, 1);
    uint32_t length = load_u32(bytes + size - TRAILER_SIZE), longer = length + spare;
    text out = {0};
    text_add_bytes(&out, bytes, size - TRAILER_SIZE - length);
    text_add_bytes(&out, zeros, gap);
    text_add_bytes(&out, bytes + size - TRAILER_SIZE - length, length);
    text_add_bytes(&out, zeros, spare);
    text_add_bytes(&out, &longer, sizeof longer);
    text_add(&out, "PAR1");
    free(bytes);
    free(zeros);
    return out;
}

static void more_reads_need_a_long_footer_or_a_gap(void **state) {
    (void)state;
    const struct {
        size_t gap, spare;
        long reads;
    } cases[] = {{0, 0, 1}, {0, 100000, 2}, {100, 0, 3}, {200000, 0, 3}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        text file = padded_trips(cases[i].gap, (uint32_t)cases[i].spare);
        long reads;
        expect_ok(open_counting(file.data, file.size, &reads));
        assert_int_equal(reads, cases[i].reads);
        free(file.data);
    }
}

static void a_large_file_in_front_is_found(void **state) {
    (void)state;
    text file = padded_trips(300000, 0), last = padded_trips(60000, 0);
    size_t first_size = file.size;
    text_add_bytes(&file, last.data, last.size);
    long reads;
    creak_error *error = open_counting(file.data, file.size, &reads);
    assert_int_equal(creak_error_reason(error), CREAK_REASON_FILES_CONCATENATED);
    assert_int_equal(creak_error_offset(error), first_size);
    creak_error_free(error);
    free(file.data);
    free(last.data);
}

static creak_error *open_under(int32_t option, int64_t limit) {
    creak_scan *scan = scan_of_path(NULL, TRIPS);
    creak_scan_set(scan, option, limit);
    creak_file *file;
    creak_error *error = creak_file_open(scan, 0, &file);
    creak_scan_free(scan);
    return error;
}

static void limits_refuse_a_footer(void **state) {
    (void)state;
    expect_error(open_under(CREAK_MAX_FOOTER_BYTES, 100), LIMIT_EXCEEDED,
                 "[" TRIPS "] The footer's length is 1958, over the limit of 100; CREAK_MAX_FOOTER_BYTES raises it");
    expect_error(open_under(CREAK_MAX_MEMORY_BYTES, 100), LIMIT_EXCEEDED,
                 "[" TRIPS "] The memory needed to list the footer's chunks is 144, over the limit of 100; "
                 "CREAK_MAX_MEMORY_BYTES raises it");
}

static void metadata_getters_accept_null(void **state) {
    (void)state;
    assert_null(creak_metadata_copy(NULL));
    assert_null(creak_metadata_schema(NULL));
    assert_int_equal(creak_metadata_rows(NULL), 0);
    assert_int_equal(creak_metadata_row_groups(NULL), 0);
}

static reading read_memory(const void *bytes, size_t size) {
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_add_memory(scan, "m", bytes, size);
    reading done = read_scan(scan);
    creak_scan_free(scan);
    return done;
}

static void no_flipped_bit_changes_the_rows_unnoticed(void **state) {
    (void)state;
    size_t size;
    char *bytes = file_contents("testdata/audit/flat-with-checksums.parquet", &size);
    reading sound = read_memory(bytes, size);
    assert_null(sound.error);
    for (size_t bit = 8 * (size - TRAILER_SIZE - load_u32(bytes + size - TRAILER_SIZE)); bit < 8 * size; bit++) {
        bytes[bit / 8] = (char)(bytes[bit / 8] ^ 1 << bit % 8);
        reading done = read_memory(bytes, size);
        if (!done.error && strcmp(done.rows, sound.rows) != 0)
            fail_msg("Bit %zu of byte %zu gives\n%s", bit % 8, bit / 8, done.rows);
        reading_clear(&done);
        bytes[bit / 8] = (char)(bytes[bit / 8] ^ 1 << bit % 8);
    }
    reading_clear(&sound);
    free(bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(more_reads_need_a_long_footer_or_a_gap),
        cmocka_unit_test(a_large_file_in_front_is_found),
        cmocka_unit_test(limits_refuse_a_footer),
        cmocka_unit_test(metadata_getters_accept_null),
        cmocka_unit_test(no_flipped_bit_changes_the_rows_unnoticed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
