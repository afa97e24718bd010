#include "file/page/scanner.h"
#include "support/expect.h"
#include "support/mock.h"
#include "support/reading.h"

#include <stdlib.h>

typedef struct scanned {
    mock source;
    input in;
    budget memory;
    scanner scan;
} scanned;

static void start(scanned *test, const void *bytes, size_t size, int64_t memory) {
    *test = (scanned){.source = {.bytes = bytes, .size = (int64_t)size}, .memory.limit = memory};
    origin *from;
    expect_ok(origin_of_source("m", &mock_source, &test->source, &from));
    expect_ok(input_open(from, &test->in));
    origin_release(from);
    scanner_start(&test->scan, &test->in, 0, (int64_t)size, NULL, &test->memory);
    test->scan.headers_only = true;
}

static void finish(scanned *test) {
    scanner_clear(&test->scan);
    input_close(&test->in);
}

/* A letter for each run of items of one kind: capital if the last is cut, and '0' for a gap of zeros. */
static void expect_items(const void *bytes, size_t size, const char *expected) {
    static const char letters[] = {
        [ITEM_PAGE] = 'p',         [ITEM_CHUNK_METADATA] = 'c', [ITEM_BLOOM_FILTER] = 'b', [ITEM_COLUMN_INDEX] = 'i',
        [ITEM_OFFSET_INDEX] = 'o', [ITEM_FOOTER] = 'f',         [ITEM_MAGIC] = 'm',        [ITEM_GAP] = 'g'};
    scanned test;
    start(&test, bytes, size, INT64_MAX);
    char found[256] = "", *next = found;
    scanned_item item;
    for (int64_t offset = 0;; offset += item.size) {
        expect_ok(scanner_next(&test.scan, &item));
        assert_int_equal(item.offset, offset);
        if (item.kind == ITEM_END)
            break;
        char letter = (char)(item.is_zeros ? '0' : item.is_cut ? letters[item.kind] - 'a' + 'A' : letters[item.kind]);
        if ((next == found || next[-1] != letter) && next < found + sizeof found - 1)
            *next++ = letter;
    }
    assert_int_equal(item.offset, size);
    assert_string_equal(found, expected);
    finish(&test);
}

static void expect_items_of(const char *path, const char *expected) {
    size_t size;
    char *bytes = file_contents(path, &size);
    expect_items(bytes, size, expected);
    free(bytes);
}

static void knows_what_writers_put_between_chunks(void **state) {
    (void)state;
    expect_items_of("testdata/sound/without-crc-indexed.parquet", "mpofm");
    expect_items_of("testdata/audit/all-claims-true.parquet", "mpbiofm");
    expect_items_of("testdata/audit/gap-with-metadata-copies.parquet", "mpcfm");
}

static void goes_on_after_a_gap(void **state) {
    (void)state;
    expect_items_of("testdata/corrupt/page-zeroed.parquet", "mp0pfm");
    expect_items_of("testdata/corrupt/header-overwritten-flat.parquet", "mpgpfm");
    size_t size;
    char *bytes = file_contents("testdata/sound/without-crc.parquet", &size), *joined = calloc(2, size);
    expect_items(bytes, 100, "mpP");
    expect_items(bytes, size - 100, "mpF");
    memset(joined, 'a', 50);
    memcpy(joined + 50, bytes, size);
    expect_items(joined, size + 50, "gmpfm");
    free(joined);
    free(bytes);
}

/* Each start of a header is followed by a field that claims a megabyte. */
static void false_starts_cost_reads_in_proportion_to_the_bytes(void **state) {
    (void)state;
    static const char bait[] = "\x15\0\x15\2\x15\2\x18\xff\xff\x7f";
    enum { SIZE = 200000 };
    char *bytes = malloc(SIZE);
    for (size_t i = 0; i < SIZE; i++)
        bytes[i] = bait[i % (sizeof bait - 1)];
    scanned test;
    start(&test, bytes, SIZE, INT64_MAX);
    expect_ok(scanner_skip_gap(&test.scan));
    assert_int_equal(test.scan.offset, SIZE);
    assert_in_range(test.source.bytes_read, SIZE, 2 * SIZE);
    finish(&test);

    memset(bytes, 'a', SIZE); /* which Thrift reads as one boolean field after another */
    start(&test, bytes, SIZE, INT64_MAX);
    expect_error(scanner_header(&test.scan, place_of_file("m"), SIZE, &(page){0}), PAGE_HEADER_INVALID,
                 "[m] The page header does not parse: the bytes end inside PageHeader");
    assert_in_range(test.source.bytes_read, 1, 1024);
    finish(&test);
    free(bytes);
}

static void a_long_header_is_charged_before_it_is_read(void **state) {
    (void)state;
    static const char beginning[] = "\x15\0\x15\2\x15\2\x18\xff\xff\x7f";
    enum { SIZE = 3 << 20 };
    char *bytes = calloc(1, SIZE);
    memcpy(bytes, beginning, sizeof beginning);
    scanned test;
    start(&test, bytes, SIZE, 1 << 20);
    expect_error(scanner_header(&test.scan, place_of_file("m"), SIZE, &(page){0}), LIMIT_EXCEEDED,
                 "[m] The memory that the row group needs is 2097152, over the limit of 1048576; "
                 "CREAK_MAX_MEMORY_BYTES raises it");
    assert_in_range(test.source.bytes_read, 1, 1 << 19);
    finish(&test);
    free(bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(knows_what_writers_put_between_chunks),
        cmocka_unit_test(goes_on_after_a_gap),
        cmocka_unit_test(false_starts_cost_reads_in_proportion_to_the_bytes),
        cmocka_unit_test(a_long_header_is_charged_before_it_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
