/* Footers from a metadata source: the cache, and files that are rewritten under it. */
#include "file/file.h"
#include "support/expect.h"
#include "support/mock.h"
#include "support/reading.h"
#include "support/scratch.h"
#include "support/tables.h"

#include <stdlib.h>

#define HINT "; the footer came from a metadata source, and the file may have changed since"

static creak_cache *cache;

static int start(void **state) {
    expect_ok(creak_cache_new(1 << 20, &cache));
    return scratch_enter(state);
}

static int stop(void **state) {
    creak_cache_free(cache);
    return scratch_leave(state);
}

#define cache_test(test) cmocka_unit_test_setup_teardown(test, start, stop)

static creak_scan *cached_scan(void) {
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_set_metadata_source(scan, creak_cache_supply, cache);
    return scan;
}

/* Reads a table as the file "m", which has no identity, and tells how many bytes that took. */
static creak_error *read_without_identity(const char *table, const char *rows, int64_t *bytes_read) {
    size_t size;
    char *bytes = table_bytes(table, &size);
    mock source = {.bytes = bytes, .size = (int64_t)size};
    creak_scan *scan = cached_scan();
    creak_scan_add_source(scan, "m", &mock_source, &source);
    creak_error *error = read_expecting(scan, rows);
    creak_scan_free(scan);
    free(bytes);
    *bytes_read = source.bytes_read;
    return error;
}

static void expect_stale_identity(creak_error *error, const char *file) {
    const char *expected, *found;
    assert_true(creak_error_identities(error, &expected, &found));
    assert_string_not_equal(expected, found);
    assert_true(creak_error_code(error) == CREAK_STALE_METADATA && creak_error_is(error, CREAK_IO));
    char message[3 * CREAK_IDENTITY_SIZE];
    snprintf(message, sizeof message,
             "[%s] The supplied footer fails the identity check: it was read from '%s', and this file is '%s'", file,
             expected, found);
    expect_error(error, STALE_IDENTITY, message);
}

static void every_stale_footer_of_a_scan_is_replaced_or_cleared_at_once(void **state) {
    (void)state;
    creak_scan *scan = cached_scan();
    put_table("a", "first");
    put_table("b", "first");
    creak_scan_add_path(scan, "a");
    creak_scan_add_path(scan, "b");
    expect_ok(read_expecting(scan, FIRST_ROWS FIRST_ROWS));

    put_table("a", "same-size");
    put_table("b", "same-size");
    creak_scan_set_metadata_source(scan, creak_cache_supply_fresh, cache);
    expect_ok(read_expecting(scan, RENUMBERED_ROWS RENUMBERED_ROWS));
    creak_scan_set_metadata_source(scan, creak_cache_supply, cache); /* which shows that the new ones were kept */
    expect_ok(read_expecting(scan, RENUMBERED_ROWS RENUMBERED_ROWS));

    put_table("a", "first");
    put_table("b", "first");
    creak_cache_clear(cache);
    assert_false(creak_cache_evict(cache, "b"));
    expect_ok(read_expecting(scan, FIRST_ROWS FIRST_ROWS));
    creak_scan_free(scan);
}

static void a_rewritten_file_is_stale_until_its_footer_is_evicted(void **state) {
    (void)state;
    const char *rewrites[][2] = {{"longer", FIRST_ROWS "{3,\"oak\",{7}}\n"}, {"same-size", RENUMBERED_ROWS}};
    for (size_t i = 0; i < COUNT_OF(rewrites); i++) {
        put_table("a", "first");
        creak_scan *scan = cached_scan();
        creak_scan_add_path(scan, "a");
        expect_ok(read_expecting(scan, FIRST_ROWS));
        expect_ok(read_expecting(scan, FIRST_ROWS));
        put_table("a", rewrites[i][0]);
        creak_rows *rows = creak_rows_open(scan);
        assert_non_null(creak_rows_error(rows));
        expect_stale_identity(creak_rows_close(rows), "a");
        assert_true(creak_cache_evict(cache, "a"));
        expect_ok(read_expecting(scan, rewrites[i][1]));
        assert_true(creak_cache_evict(cache, "a"));
        assert_false(creak_cache_evict(cache, "a"));
        creak_scan_free(scan);
    }
}

static void a_later_file_is_stale_when_it_is_reached(void **state) {
    (void)state;
    put_table("t/a", "first");
    put_table("t/b", "first");
    creak_scan *scan = cached_scan();
    creak_scan_add_path(scan, "t");
    expect_ok(read_expecting(scan, FIRST_ROWS FIRST_ROWS));
    put_table("t/b", "same-size");
    creak_error *error = read_expecting(scan, FIRST_ROWS);
    assert_true(creak_cache_evict(cache, creak_error_file(error)));
    expect_stale_identity(error, "t/b");
    expect_ok(read_expecting(scan, FIRST_ROWS RENUMBERED_ROWS));
    creak_scan_free(scan);
}

static void without_an_identity_the_trailer_is_checked_before_any_data_is_read(void **state) {
    (void)state;
#define STALE "[m] The supplied footer fails the trailer check: it was read from 'size 486, footer length 281', "
    int64_t bytes_read;
    expect_ok(read_without_identity("first", FIRST_ROWS, &bytes_read));
    expect_error(read_without_identity("longer", "", &bytes_read), STALE_TRAILER,
                 STALE "and this file is 'size 682, footer length 383'");
    expect_error(read_without_identity("same-size-longer-footer", "", &bytes_read), STALE_TRAILER,
                 STALE "and this file is 'size 486, footer length 282'");
    assert_int_equal(bytes_read, TRAILER_SIZE);

    put_table("a", "first");
    creak_scan *scan = cached_scan();
    creak_scan_add_path(scan, "a");
    creak_scan_add_memory(scan, "m", "PAR", 3);
    expect_error(read_expecting(scan, FIRST_ROWS), STALE_TRAILER, STALE "and this file is 'size 3, no footer'");
    creak_scan_free(scan);
}

static void a_change_that_neither_check_sees_ends_in_an_error_with_a_hint(void **state) {
    (void)state;
    int64_t bytes_read;
    expect_ok(read_without_identity("first", FIRST_ROWS, &bytes_read));
    expect_error(read_without_identity("same-trailer", "", &bytes_read), OFFSETS_SHIFTED,
                 "[m: row group 0, column 'name'] The footer puts the chunk at byte 35, but its pages start 99 bytes "
                 "later, at byte 134: bytes were added before it, or its writer lost its position" HINT);
    assert_true(creak_cache_evict(cache, "m"));
    expect_ok(read_without_identity("same-trailer", "{1,\"mahogany\",{7}}\n{2,\"ash\",{7}}\n", &bytes_read));
}

static void a_supplied_footer_is_held_against_the_limits_of_each_scan(void **state) {
    (void)state;
    put_table("a", "first");
    creak_scan *scan = cached_scan();
    creak_scan_add_path(scan, "a");
    expect_ok(read_expecting(scan, FIRST_ROWS));
    creak_scan_set(scan, CREAK_MAX_DEPTH, 1);
    expect_error(read_expecting(scan, ""), LIMIT_EXCEEDED,
                 "[a] The depth of the supplied footer's schema is 2, over the limit of 1; CREAK_MAX_DEPTH raises it");
    creak_scan_set(scan, CREAK_MAX_FOOTER_BYTES, 100);
    expect_error(read_expecting(scan, ""), LIMIT_EXCEEDED,
                 "[a] The supplied footer's length is 281, over the limit of 100; CREAK_MAX_FOOTER_BYTES raises it");
    creak_scan_free(scan);
}

/* The footer that the cache gives for the first table under a numbered name. The caller frees it. */
static creak_metadata *footer_of(int number) {
    size_t size;
    char *bytes = table_bytes("first", &size), name[16];
    snprintf(name, sizeof name, "%d", number);
    creak_scan *scan = cached_scan();
    creak_scan_add_memory(scan, name, bytes, size);
    creak_file *file;
    expect_ok(creak_file_open(scan, 0, &file));
    creak_metadata *metadata = creak_metadata_copy(creak_file_metadata(file));
    creak_file_free(file);
    creak_scan_free(scan);
    free(bytes);
    return metadata;
}

static bool is_served_again(int number, const creak_metadata *earlier) {
    creak_metadata *again = footer_of(number);
    bool same = again == earlier;
    creak_metadata_free(again);
    return same;
}

static void the_least_recently_used_footers_go_when_the_cache_is_full(void **state) {
    (void)state;
    enum { ROOM = 40 };
    creak_metadata *footers[ROOM + 2] = {footer_of(0)};
    int64_t each = (int64_t)footers[0]->memory;
    creak_cache_free(cache);
    expect_ok(creak_cache_new(each - 1, &cache));
    creak_metadata_free(footer_of(0));
    assert_false(creak_cache_evict(cache, "0"));

    creak_cache_free(cache);
    expect_ok(creak_cache_new(ROOM * each, &cache));
    for (int i = 1; i <= ROOM; i++)
        footers[i] = footer_of(i);
    assert_true(is_served_again(1, footers[1]));
    footers[ROOM + 1] = footer_of(ROOM + 1);
    assert_false(creak_cache_evict(cache, "2"));
    assert_int_equal(creak_metadata_rows(footers[2]), 2);
    for (int i = 0; i <= ROOM + 1; i++) {
        assert_true(i == 0 || i == 2 || is_served_again(i, footers[i]));
        creak_metadata_free(footers[i]);
    }
}

static void a_footer_that_cannot_be_read_is_not_cached_and_gets_no_hint(void **state) {
    (void)state;
    creak_scan *scan = cached_scan();
    creak_scan_add_memory(scan, "m", NULL, 0);
    expect_error(read_expecting(scan, ""), FILE_EMPTY, "[m] Not a Parquet file: it is empty (0 bytes)");
    assert_false(creak_cache_evict(cache, "m"));
    creak_scan_free(scan);
}

static void wrong_calls_on_a_cache_are_misuse(void **state) {
    (void)state;
    creak_cache *none;
    creak_metadata *metadata;
    expect_error(creak_cache_new(1, NULL), BAD_ARGUMENT, "The result of creak_cache_new is NULL");
    expect_error(creak_cache_new(-1, &none), BAD_ARGUMENT, "The size of a cache is -1, and cannot be negative");
    expect_error(creak_cache_supply(cache, NULL, &metadata), BAD_ARGUMENT,
                 "The cache, file or result of creak_cache_supply is NULL");
    assert_false(creak_cache_evict(none, "a") || creak_cache_evict(cache, NULL));
    creak_cache_free(none);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cache_test(a_rewritten_file_is_stale_until_its_footer_is_evicted),
        cache_test(every_stale_footer_of_a_scan_is_replaced_or_cleared_at_once),
        cache_test(a_later_file_is_stale_when_it_is_reached),
        cache_test(without_an_identity_the_trailer_is_checked_before_any_data_is_read),
        cache_test(a_change_that_neither_check_sees_ends_in_an_error_with_a_hint),
        cache_test(a_supplied_footer_is_held_against_the_limits_of_each_scan),
        cache_test(the_least_recently_used_footers_go_when_the_cache_is_full),
        cache_test(a_footer_that_cannot_be_read_is_not_cached_and_gets_no_hint),
        cache_test(wrong_calls_on_a_cache_are_misuse),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
