/* Reading encrypted files. What each fixture gives with all its keys is in the manifest. */
#include "base/text.h"
#include "support/expect.h"
#include "support/reading.h"

#include <stdlib.h>

#define ENCRYPTED "testdata/encrypted/"
#define TEXT(string) bytes_of_text(string)

static const uint8_t counting[32] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                                     16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};

typedef struct service {
    text asked;      /* each metadata, with a comma after it */
    int32_t failure; /* the reason of its next answer, or 0 */
    bool is_released;
} service;

static creak_error *serve(void *self, creak_bytes metadata, uint8_t key[CREAK_MAX_KEY_SIZE], size_t *size) {
    service *kms = self;
    text_add_bytes(&kms->asked, metadata.data, metadata.size);
    text_add(&kms->asked, ",");
    int32_t failure = kms->failure;
    kms->failure = 0;
    memcpy(key, counting, sizeof counting);
    *size = bytes_equal(metadata, TEXT("main"))    ? 16
            : bytes_equal(metadata, TEXT("notes")) ? 24
            : metadata.size                        ? 0
                                                   : 32;
    return failure ? creak_error_new(failure, NULL, "No") : NULL;
}

static void release(void *self) {
    ((service *)self)->is_released = true;
}

static creak_keys *keys_from(service *kms) {
    creak_keys *keys;
    expect_ok(creak_keys_new(&keys));
    expect_ok(creak_keys_set_callback(keys, serve, kms, release));
    return keys;
}

static creak_scan *scan_with(creak_keys *keys, const char *path) {
    creak_scan *scan = scan_of_path(NULL, path);
    creak_scan_set_keys(scan, keys);
    return scan;
}

static void expect_asked(service *kms, const char *metadata) {
    char *asked = text_finish(&kms->asked);
    assert_string_equal(asked, metadata);
    free(asked);
    kms->asked = (text){0};
}

static void a_key_is_asked_for_once_and_only_when_it_is_needed(void **state) {
    (void)state;
    service kms = {0};
    creak_keys *keys = keys_from(&kms);
    creak_scan *scan = scan_with(keys, ENCRYPTED "columns.parquet");
    creak_scan_select(scan, "id");
    expect_ok(error_of_scan(scan));
    expect_asked(&kms, "main,");
    scan = scan_with(keys, ENCRYPTED "columns.parquet");
    creak_scan_add_path(scan, ENCRYPTED "signed.parquet");
    creak_keys_free(keys);
    assert_false(kms.is_released);
    expect_ok(error_of_scan(scan));
    expect_asked(&kms, "notes,,");
    assert_true(kms.is_released);
}

static void only_a_retryable_failure_of_the_callback_is_tried_again(void **state) {
    (void)state;
    service kms = {.failure = CREAK_REASON_REMOTE_FAILED};
    creak_keys *keys = keys_from(&kms);
    expect_error(error_of_scan(scan_with(keys, ENCRYPTED "uniform.parquet")), REMOTE_FAILED,
                 "[" ENCRYPTED "uniform.parquet] No");
    expect_ok(error_of_scan(scan_with(keys, ENCRYPTED "uniform.parquet")));
    kms.failure = CREAK_REASON_ENCRYPTED;
    for (int i = 0; i < 2; i++)
        expect_error(error_of_scan(scan_with(keys, ENCRYPTED "columns.parquet")), ENCRYPTED,
                     "[" ENCRYPTED "columns.parquet: row group 0, column 'note'] No");
    expect_asked(&kms, "main,main,notes,");
    creak_keys_free(keys);
}

static creak_keys *footer_key(size_t size, const char *prefix) {
    creak_keys *keys;
    expect_ok(creak_keys_new(&keys));
    expect_ok(creak_keys_add(keys, TEXT("footer"), (creak_bytes){counting, size}));
    expect_ok(prefix ? creak_keys_set_aad_prefix(keys, TEXT(prefix)) : NULL);
    return keys;
}

/* Frees the keys. `cache` may be NULL. */
static creak_error *error_with(creak_keys *keys, creak_cache *cache, const char *path) {
    creak_scan *scan = scan_with(keys, path);
    creak_keys_free(keys);
    creak_scan_set_metadata_source(scan, cache ? creak_cache_supply : NULL, cache);
    return error_of_scan(scan);
}

static void a_prefix_is_supplied_or_compared(void **state) {
    (void)state;
    expect_ok(error_with(footer_key(16, "lake/boards"), NULL, ENCRYPTED "prefix-withheld.parquet"));
    expect_ok(error_with(footer_key(16, "lake/boards"), NULL, ENCRYPTED "prefix-stored.parquet"));
    expect_error(error_with(footer_key(16, "lake/beams"), NULL, ENCRYPTED "prefix-withheld.parquet"), KEY_WRONG,
                 "[" ENCRYPTED
                 "prefix-withheld.parquet] Nothing authenticates under the key given for 'main'. The key or the "
                 "AAD prefix is probably wrong, but damage to the footer can look the same");
    expect_error(error_with(footer_key(16, "lake/beams"), NULL, ENCRYPTED "prefix-stored.parquet"),
                 AUTHENTICATION_FAILED,
                 "[" ENCRYPTED "prefix-stored.parquet] The file's AAD prefix is 'lake/boards', and 'lake/beams' was "
                 "expected: it is a different file");
}

static void a_column_s_key_without_metadata_is_named_by_its_path(void **state) {
    (void)state;
    creak_keys *keys = footer_key(16, NULL);
    expect_ok(creak_keys_add(keys, TEXT("note"), (creak_bytes){counting, 24}));
    expect_error(error_with(keys, NULL, ENCRYPTED "columns.parquet"), ENCRYPTED,
                 "[" ENCRYPTED
                 "columns.parquet: row group 0, column 'tags.list.element'] The column is encrypted, and no key "
                 "was given for 'tags.list.element' (the file stores no metadata for it)");
}

static void a_cached_footer_opens_only_with_its_key(void **state) {
    (void)state;
    creak_cache *cache;
    expect_ok(creak_cache_new(1 << 20, &cache));
    for (int i = 0; i < 2; i++)
        expect_ok(error_with(footer_key(16, NULL), cache, ENCRYPTED "uniform.parquet"));
    expect_error(error_with(NULL, cache, ENCRYPTED "uniform.parquet"), ENCRYPTED,
                 "[" ENCRYPTED
                 "uniform.parquet] The footer is encrypted (the file ends in 'PARE'), and no key was given for 'main'");
    expect_error(error_with(footer_key(32, NULL), cache, ENCRYPTED "uniform.parquet"), KEY_WRONG,
                 "[" ENCRYPTED
                 "uniform.parquet] Nothing authenticates under the key given for 'main'. The key is probably "
                 "wrong, but damage to the footer can look the same");
    assert_true(creak_cache_evict(cache, ENCRYPTED "uniform.parquet"));
    creak_cache_free(cache);
}

/* Frees the scan. */
static void expect_counts(creak_scan *scan, int64_t with_tag, int64_t with_crc, int64_t with_neither, int64_t footers) {
    reading done = read_scan(scan);
    expect_ok(creak_error_copy(done.error));
    assert_int_equal(creak_report_count(done.report, CREAK_COUNT_PAGES_AUTHENTICATED), with_tag);
    assert_int_equal(creak_report_count(done.report, CREAK_COUNT_PAGES_VERIFIED), with_crc);
    assert_int_equal(creak_report_count(done.report, CREAK_COUNT_PAGES_WITHOUT_CRC), with_neither);
    assert_int_equal(creak_report_count(done.report, CREAK_COUNT_FOOTERS_AUTHENTICATED), footers);
    assert_int_equal(creak_error_reason(creak_report_warning(done.report, 0)),
                     footers ? 0 : CREAK_REASON_SIGNATURE_UNCHECKED);
    reading_clear(&done);
    creak_scan_free(scan);
}

/* Each of two row groups has seven columns of three pages, and one dictionary. */
static void coverage_says_which_pages_have_a_tag(void **state) {
    (void)state;
    expect_counts(scan_with_option(ENCRYPTED "uniform.parquet", CREAK_CHECKSUMS, CREAK_CHECKSUMS_REQUIRE), 44, 0, 0, 1);
    expect_counts(scan_of_path(NULL, ENCRYPTED "signed.parquet"), 20, 0, 24, 1);
    expect_counts(scan_of_path(NULL, ENCRYPTED "ctr.parquet"), 0, 44, 0, 1);
    expect_counts(scan_of_path(NULL, ENCRYPTED "clear-levels.parquet"), 32, 0, 12, 1);
    creak_scan *scan = scan_with(NULL, ENCRYPTED "signed.parquet");
    creak_scan_select(scan, "id");
    reading done = read_scan(scan);
    expect_borrowed_error(creak_report_warning(done.report, 0), SIGNATURE_UNCHECKED,
                          "[" ENCRYPTED
                          "signed.parquet] The footer's signature was not checked, which takes the key 'main'");
    reading_clear(&done);
    expect_counts(scan, 0, 0, 6, 0);
}

static void plaintext_needs_leave_where_keys_are_given(void **state) {
    (void)state;
    expect_ok(error_of_scan(scan_with_option(ENCRYPTED "not-encrypted.parquet", CREAK_ALLOW_PLAINTEXT, 1)));
    expect_counts(scan_with_option(ENCRYPTED "signing-key-missing.parquet", CREAK_ALLOW_PLAINTEXT, 1), 6, 0, 38, 0);
    creak_error *error =
        error_of_scan(scan_with_option(ENCRYPTED "metadata-changed.parquet", CREAK_ALLOW_PLAINTEXT, 1));
    assert_int_equal(creak_error_reason(error), CREAK_REASON_AUTHENTICATION_FAILED);
    assert_int_equal(creak_error_row_group(error), 1);
    creak_error_free(error);
    expect_error(error_with(footer_key(16, "day2"), NULL, ENCRYPTED "uniform.parquet"), AUTHENTICATION_FAILED,
                 "[" ENCRYPTED
                 "uniform.parquet] The file has no AAD prefix, and 'day2' was expected: it is a different file");
}

/* Nor can a plain file get in by losing its end. */
static void salvage_rebuilds_no_footer_where_keys_are_given(void **state) {
    (void)state;
    size_t size;
    char *bytes = file_contents("testdata/sound/trips.parquet", &size);
    creak_keys *keys = footer_key(16, NULL);
    for (int is_allowed = 0; is_allowed <= 1; is_allowed++) {
        creak_scan *scan = creak_scan_new(NULL);
        creak_scan_set_keys(scan, keys);
        creak_scan_set(scan, CREAK_SALVAGE, 1);
        creak_scan_set(scan, CREAK_ALLOW_PLAINTEXT, is_allowed);
        creak_scan_add_memory(scan, "cut", bytes, size - 2);
        creak_report *report = creak_scan_count(scan);
        assert_int_equal(creak_report_rows(report), 60 * is_allowed);
        creak_report_free(report);
        creak_scan_free(scan);
    }
    creak_keys_free(keys);
    free(bytes);
}

static void expect_pruned(const char *path, const char *filter, const char *rows, int64_t pruned) {
    creak_scan *scan = scan_of_path(NULL, path);
    creak_scan_where(scan, filter);
    reading done = read_scan(scan);
    expect_ok(creak_error_copy(done.error));
    assert_string_equal(done.rows, rows);
    assert_int_equal(creak_report_count(done.report, CREAK_COUNT_ROWS_PRUNED), pruned);
    reading_clear(&done);
    creak_scan_free(scan);
}

static void indexes_and_filters_prune_only_if_they_authenticate(void **state) {
    (void)state;
    expect_pruned(ENCRYPTED "indexes.parquet", "id = 44", "{44}\n", 30);
    expect_pruned(ENCRYPTED "indexes.parquet", "id = 45", "", 40);
    expect_pruned(ENCRYPTED "bloom-bits-changed.parquet", "id = 45", "", 30);
    expect_pruned(ENCRYPTED "column-index-changed.parquet", "id = 44", "{44}\n", 0);
}

/* Whatever salvage delivers of a file with any one byte changed is a row of the sound file, in order. */
static void no_changed_byte_gives_a_wrong_row_or_goes_unseen(void **state) {
    (void)state;
    size_t size;
    char *bytes = file_contents(ENCRYPTED "indexes.parquet", &size);
    creak_keys *keys = footer_key(16, NULL);
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_set_keys(scan, keys);
    creak_scan_set(scan, CREAK_SALVAGE, 1);
    creak_scan_add_memory(scan, "changed", bytes, size);
    size_t unseen = 0;
    for (size_t at = 0; at < size; at++) {
        ((uint8_t *)bytes)[at] ^= (uint8_t)(1 << at % 8);
        reading salvaged = read_scan(scan), audited = audit_scan(scan);
        long last = -1;
        for (char *row = salvaged.rows; row && *row; row = strchr(row, '\n') + 1) {
            long id = strtol(row + 1, NULL, 10);
            assert_true(id > last && id < 80 && id % 2 == 0);
            last = id;
        }
        unseen += !reading_error(&audited, 0);
        reading_clear(&salvaged);
        reading_clear(&audited);
        ((uint8_t *)bytes)[at] ^= (uint8_t)(1 << at % 8);
    }
    /* Nothing covers the key's metadata, "main" with its field's header, or that of the flag for a withheld prefix. */
    assert_in_range(unseen, 4, 7);
    creak_scan_free(scan);
    creak_keys_free(keys);
    free(bytes);
}

/* Takes out `change` bytes of the first row group, or repeats that many, and gives the rows that salvage saves. */
static int64_t rows_after_splice(const char *path, int change) {
    enum { AT = 1000 };
    size_t size;
    char *sound = file_contents(path, &size);
    text spliced = {0};
    text_add_bytes(&spliced, sound, AT);
    text_add_bytes(&spliced, sound + AT - change, size - (size_t)(AT - change));
    creak_keys *keys;
    expect_ok(fixture_keys(&keys));
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_set_keys(scan, keys);
    creak_scan_set(scan, CREAK_SALVAGE, 1);
    creak_scan_add_memory(scan, "spliced", spliced.data, spliced.size);
    reading done = read_scan(scan);
    assert_int_equal(creak_error_reason(reading_error(&done, 0)), CREAK_REASON_OFFSETS_SHIFTED);
    int64_t rows = creak_report_rows(done.report);
    reading_clear(&done);
    creak_scan_free(scan);
    creak_keys_free(keys);
    free(spliced.data);
    free(sound);
    return rows;
}

static void bytes_that_an_upload_drops_or_repeats_cost_only_their_pages(void **state) {
    (void)state;
    static const char *const paths[] = {ENCRYPTED "uniform.parquet", ENCRYPTED "columns.parquet",
                                        ENCRYPTED "signed.parquet"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        assert_in_range(rows_after_splice(paths[i], -31), 24, 30);
        assert_int_equal(rows_after_splice(paths[i], 600), 36);
    }
}

static void a_long_header_is_held_against_the_memory_limit(void **state) {
    (void)state;
    creak_keys *keys = footer_key(16, NULL);
    creak_scan *scan = scan_with(keys, ENCRYPTED "header-made-long.parquet");
    creak_scan_set(scan, CREAK_MAX_MEMORY_BYTES, 100000);
    reading done = read_scan(scan);
    assert_int_equal(creak_error_reason(done.error), CREAK_REASON_LIMIT_EXCEEDED);
    reading_clear(&done);
    creak_scan_free(scan);
    creak_keys_free(keys);
}

static void a_false_count_casts_no_doubt_on_a_page_with_a_tag(void **state) {
    (void)state;
    service kms = {0};
    creak_keys *keys = keys_from(&kms);
    creak_scan *scan = scan_with(keys, ENCRYPTED "null-count-false.parquet");
    reading done = read_scan(scan);
    assert_null(done.error);
    assert_null(creak_report_warning(done.report, 0));
    reading_clear(&done);
    creak_scan_free(scan);
    creak_keys_free(keys);
    expect_asked(&kms, "main,");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_false_count_casts_no_doubt_on_a_page_with_a_tag),
        cmocka_unit_test(a_key_is_asked_for_once_and_only_when_it_is_needed),
        cmocka_unit_test(only_a_retryable_failure_of_the_callback_is_tried_again),
        cmocka_unit_test(a_prefix_is_supplied_or_compared),
        cmocka_unit_test(a_column_s_key_without_metadata_is_named_by_its_path),
        cmocka_unit_test(a_cached_footer_opens_only_with_its_key),
        cmocka_unit_test(coverage_says_which_pages_have_a_tag),
        cmocka_unit_test(plaintext_needs_leave_where_keys_are_given),
        cmocka_unit_test(salvage_rebuilds_no_footer_where_keys_are_given),
        cmocka_unit_test(indexes_and_filters_prune_only_if_they_authenticate),
        cmocka_unit_test(bytes_that_an_upload_drops_or_repeats_cost_only_their_pages),
        cmocka_unit_test(a_long_header_is_held_against_the_memory_limit),
        cmocka_unit_test(no_changed_byte_gives_a_wrong_row_or_goes_unseen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
