/* Every file of testdata/, sound or damaged, gives over HTTP just what it gives from memory. */
#include "remote/support/rig.h"
#include "support/manifest.h"
#include "support/reading.h"

#include <stdlib.h>
#include <unistd.h>

enum { GAP = 2 * TAIL };

/* A copy with a gap before its footer, which puts its pages out of reach of the requests that open it. */
static char *padded(const char *bytes, size_t *size) {
    size_t trailer = *size >= 8 ? MIN((size_t)load_u32(bytes + *size - 8) + 8, *size) : 0;
    char *copy = calloc(1, *size + GAP);
    memcpy(copy, bytes, *size - trailer);
    memcpy(copy + *size - trailer + GAP, bytes + *size - trailer, trailer);
    *size += GAP;
    return copy;
}

static void expect_same(reading local, reading remote) {
    if (local.rows)
        assert_string_equal(remote.rows, local.rows);
    for (int64_t i = 0; reading_error(&local, i) || reading_error(&remote, i); i++) {
        const creak_error *here = reading_error(&local, i), *there = reading_error(&remote, i);
        assert_string_equal(creak_error_message(there), creak_error_message(here));
        assert_int_equal(creak_error_reason(there), creak_error_reason(here));
        assert_int_equal(creak_error_offset(there), creak_error_offset(here));
    }
    reading_clear(&local);
    reading_clear(&remote);
}

static void compare(rig *test, creak_context *context, const char *bytes, size_t size) {
    server_put(test->server, (served_object){.bytes = bytes, .size = (int64_t)size, .etag = "\"v1\""});
    creak_scan *local = creak_scan_new(NULL), *remote = creak_scan_new(context);
    creak_scan_add_memory(local, test->url, bytes, size);
    expect_ok(creak_remote_add(test->remote, remote, test->url));
    expect_same(read_scan(local), read_scan(remote));
    expect_same(audit_scan(local), audit_scan(remote));
    creak_scan_free(local);
    creak_scan_free(remote);
}

static void every_fixture_gives_the_same_rows_and_errors(void **state) {
    rig_read_ahead(*state, 1 << 20);
    void *loaded;
    assert_int_equal(corpus_load(&loaded), 0);
    const corpus *all = loaded;
    creak_context *context;
    expect_ok(creak_context_new(3, &context));
    for (size_t i = 0; i < all->fixtures.count; i++) {
        if (!fixture_mode(all->fixtures.items[i], "read").count)
            continue;
        size_t size;
        char *bytes = file_contents(fixture_path(all->fixtures.items[i]), &size);
        compare(*state, context, bytes, size);
        char *spread = padded(bytes, &size);
        compare(*state, context, spread, size);
        free(spread);
        free(bytes);
    }
    creak_context_free(context);
    corpus_free(&loaded);
}

typedef struct cost {
    int64_t requests, bytes;
} cost;

static cost cost_of(const creak_scan *scan, cost less) {
    reading done = read_scan(scan);
    expect_ok(creak_error_copy(done.error));
    cost spent = {creak_report_count(done.report, CREAK_COUNT_REQUESTS) - less.requests,
                  creak_report_count(done.report, CREAK_COUNT_BYTES_FETCHED) - less.bytes};
    reading_clear(&done);
    return spent;
}

static void only_what_the_projection_and_filter_need_is_fetched(void **state) {
    rig *test = *state;
    rig_read_ahead(test, 1 << 20);
    size_t size;
    char *bytes = file_contents("testdata/sound/trips.parquet", &size), *spread = padded(bytes, &size);
    server_put(test->server, (served_object){.bytes = spread, .size = (int64_t)size});
    creak_scan *scan = creak_scan_new(NULL);
    expect_ok(creak_remote_add(test->remote, scan, test->url));
    creak_scan_set(scan, CREAK_LIMIT, 0);
    cost opening = cost_of(scan, (cost){0});
    creak_scan_set(scan, CREAK_LIMIT, INT64_MAX);
    cost everything = cost_of(scan, opening);
    assert_in_range(everything.requests, 1, 3); /* for eighteen chunks in three row groups */
    creak_scan_select_row_group(scan, 1);
    creak_scan_select(scan, "id");
    cost one_chunk = cost_of(scan, opening);
    assert_int_equal(one_chunk.requests, 1);
    assert_in_range(one_chunk.bytes, 20 * sizeof(int64_t), everything.bytes / 10);
    creak_scan_where(scan, "year = 1999");
    assert_int_equal(cost_of(scan, opening).requests, 0);
    creak_scan_free(scan);
    free(spread);
    free(bytes);
}

/* Each of the eighteen chunks would otherwise wait through all its retries. */
static void a_server_that_stays_down_ends_the_work_on_its_file(void **state) {
    rig *test = *state;
    size_t size;
    char *bytes = file_contents("testdata/sound/trips.parquet", &size), *spread = calloc(1, size + GAP);
    uint32_t footer_size = load_u32(bytes + size - 8) + GAP;
    memcpy(spread, bytes, size - 8);
    memcpy(spread + size + GAP - 8, &footer_size, 4);
    memcpy(spread + size + GAP - 4, bytes + size - 4, 4);
    size += GAP;
    server_put(test->server, (served_object){.bytes = spread, .size = (int64_t)size});
    creak_scan *scan = creak_scan_new(NULL);
    expect_ok(creak_remote_add(test->remote, scan, test->url));
    creak_scan_set(scan, CREAK_SALVAGE, 1);
    for (int audits = 0; audits <= 1; audits++) {
        /* Opening takes a second request, for the rest of the padded footer. */
        SCRIPT(test->server, {.action = SERVE}, {.action = SERVE}, {.action = ANSWER, .status = 503});
        reading done = audits ? audit_scan(scan) : read_scan(scan);
        int64_t first_row, rows;
        assert_int_equal(creak_error_reason(reading_error(&done, 0)), CREAK_REASON_REMOTE_FAILED);
        assert_null(reading_error(&done, 1));
        assert_int_equal(creak_report_count(done.report, CREAK_COUNT_ROWS_LOST), 60);
        assert_true(audits || (creak_error_lost_rows(done.error, &first_row, &rows) && rows == 60));
        assert_in_range(server_requests(test->server), 2 + 4, 2 + 4 * (audits ? 6 : 1));
        reading_clear(&done);
    }
    creak_scan_free(scan);
    free(spread);
    free(bytes);
}

static void the_etag_is_the_identity_of_a_cached_footer(void **state) {
    rig *test = *state;
    size_t size;
    char *bytes = file_contents("testdata/sound/trips.parquet", &size);
    served_object object = {.bytes = bytes, .size = (int64_t)size, .etag = "\"v1\""};
    creak_cache *cache;
    expect_ok(creak_cache_new(1 << 20, &cache));
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_set_metadata_source(scan, creak_cache_supply, cache);
    expect_ok(creak_remote_add(test->remote, scan, said("%s?signature=1", test->url)));
    server_put(test->server, object);
    expect_ok(creak_rows_close(creak_rows_open(scan)));
    object.etag = "\"v2\"";
    server_put(test->server, object);
    expect_error(creak_rows_close(creak_rows_open(scan)), STALE_IDENTITY,
                 said("[%s] The supplied footer fails the identity check: it was read from '\"v1\"', and this file is "
                      "'\"v2\"'",
                      test->url));
    assert_true(creak_cache_evict(cache, test->url));
    expect_ok(creak_rows_close(creak_rows_open(scan)));
    creak_scan_free(scan);
    creak_cache_free(cache);
    free(bytes);
}

/* Two files of one size, with footers of one length, so that only the key can tell them apart. */
static creak_error *read_by_query(rig *test, creak_metadata_source *supply, void *self, int id, const char *etag) {
    size_t size;
    char *bytes =
        file_contents(id == 1 ? "testdata/sources/first.parquet" : "testdata/sources/same-size.parquet", &size);
    server_put(test->server, (served_object){.bytes = bytes, .size = (int64_t)size, .etag = etag});
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_set_metadata_source(scan, supply, self);
    expect_ok(creak_remote_add(test->remote, scan, said("%s?id=%d", test->url, id)));
    creak_scan_where(scan, id == 1 ? "id = 1" : "id = 4");
    reading done = read_scan(scan);
    creak_error *error = creak_error_copy(done.error);
    assert_true(error || creak_report_rows(done.report) == 1);
    reading_clear(&done);
    creak_scan_free(scan);
    free(bytes);
    return error;
}

static const creak_metadata *last_supplied;

static creak_error *supply_from_cache(void *cache, creak_file *file, creak_metadata **out) {
    creak_error *error = creak_cache_supply(cache, file, out);
    last_supplied = *out;
    return error;
}

static creak_error *supply_the_last(void *self, creak_file *file, creak_metadata **out) {
    (void)self, (void)file;
    *out = creak_metadata_copy(last_supplied);
    return NULL;
}

static void urls_that_differ_in_their_query_share_a_footer_only_under_one_strong_etag(void **state) {
    rig *test = *state;
    creak_cache *cache;
    expect_ok(creak_cache_new(1 << 20, &cache));
    const char *etags[][2] = {{NULL, NULL}, {"W/\"1\"", "W/\"1\""}, {"\"1\"", NULL}, {"\"1\"", "\"2\""}};
    for (size_t i = 0; i < COUNT_OF(etags); i++) {
        creak_cache_evict(cache, test->url);
        expect_ok(read_by_query(test, supply_from_cache, cache, 1, etags[i][0]));
        const creak_metadata *first = last_supplied;
        expect_ok(read_by_query(test, supply_from_cache, cache, 2, etags[i][1]));
        expect_ok(read_by_query(test, supply_from_cache, cache, 1, etags[i][0]));
        assert_ptr_equal(last_supplied, first);
    }
    expect_ok(read_by_query(test, supply_from_cache, cache, 2, "\"2\""));
    const creak_metadata *second = last_supplied;
    expect_ok(read_by_query(test, supply_from_cache, cache, 3, "\"2\""));
    assert_ptr_equal(last_supplied, second);
    expect_error(
        read_by_query(test, supply_the_last, NULL, 1, NULL), STALE_IDENTITY,
        said("[%s] The supplied footer fails the identity check: it was read from 'a URL with another query', and "
             "this file is 'not shown to be the same by a strong ETag'",
             test->url));
    assert_true(creak_cache_evict(cache, test->url));
    assert_false(creak_cache_evict(cache, test->url));
    creak_cache_free(cache);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        rig_test(every_fixture_gives_the_same_rows_and_errors),
        rig_test(only_what_the_projection_and_filter_need_is_fetched),
        rig_test(a_server_that_stays_down_ends_the_work_on_its_file),
        rig_test(the_etag_is_the_identity_of_a_cached_footer),
        rig_test(urls_that_differ_in_their_query_share_a_footer_only_under_one_strong_etag),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
