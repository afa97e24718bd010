/* Prefixes as folders, and what a store may say instead of a listing. */
#include "remote/support/rig.h"

#include "base/text.h"
#include "reader/scan.h"

#include <creak/file.h>
#include <creak/listing.h>
#include <stdlib.h>

#define KEY(key) "<Contents><Key>" key "</Key><Size>1</Size></Contents>"
#define EMPTY(key) "<Contents><Key>" key "</Key><Size>0</Size></Contents>"
#define PAGE(inside) \
    "<?xml version=\"1.0\"?>\n<ListBucketResult xmlns=\"s3\"><KeyCount>9</KeyCount>" inside "</ListBucketResult>"
#define LAST_PAGE(keys) PAGE("<IsTruncated>false</IsTruncated>" keys)
#define PAGE_BEFORE(token, keys) \
    PAGE(keys "<IsTruncated>true</IsTruncated><NextContinuationToken>" token "</NextContinuationToken>")

static const step no_such_key = {ANSWER, 404, NULL, "<Error><Code>NoSuchKey</Code></Error>"};

static step page(const char *body) {
    return (step){ANSWER, 200, NULL, body};
}

static void expect_files(rig *test, const char *url, const char *expected) {
    creak_scan *scan = scan_for_a_script();
    expect_ok(creak_remote_add(test->remote, scan, url));
    text names = {0};
    for (int64_t i = 0; creak_scan_file_name(scan, i); i++)
        text_format(&names, "%s|", creak_scan_file_name(scan, i));
    assert_string_equal(names.data ? names.data : "", expected);
    free(names.data);
    creak_scan_free(scan);
}

static void pages_are_followed_and_their_keys_sorted(void **state) {
    rig *test = *state;
    SCRIPT(test->server, page(PAGE_BEFORE("1/+=&amp;", KEY("t 1/b") KEY("t 1/c"))), {ANSWER, .status = 503},
           page(PAGE_BEFORE("2", "")), page(LAST_PAGE(KEY("t 1/c") KEY("t 1/a/z"))));
    expect_files(test, "s3://b/t 1/", "s3://b/t 1/a/z|s3://b/t 1/b|s3://b/t 1/c|");
    assert_true(was_sent(test->server, 0, "GET /b/?encoding-type=url&list-type=2&prefix=t%201%2F HTTP/1.1\r\n"));
    assert_true(was_sent(test->server, 2,
                         "GET /b/?continuation-token=1%2F%2B%3D%26&encoding-type=url&list-type=2&prefix=t%201%2F "));
    assert_false(was_sent(test->server, 0, "Range"));
}

static void hidden_names_and_markers_of_folders_are_skipped(void **state) {
    rig *test = *state;
    SCRIPT(test->server, page(LAST_PAGE(KEY("_t/") KEY("_t/_SUCCESS") KEY("_t/.a.crc") KEY("_t/a/") KEY("_t/a_$folder$")
                                            KEY("_t/a/_temporary/x") KEY("_t/a/.x") KEY("_t/a/part_0"))));
    expect_files(test, "s3://b/_t/", "s3://b/_t/a/part_0|");
    expect_files(test, "s3://b", "");
}

static void references_in_keys_are_resolved(void **state) {
    rig *test = *state;
    SCRIPT(test->server, page(LAST_PAGE(KEY("&lt;&amp;amp;&gt;&quot;&apos;+&#34;&#xe9;&#x20AC;&#128512;"))),
           {.action = SERVE});
    expect_ok(rig_try(test, "s3://b/"));
    assert_true(was_sent(test->server, 1, "GET /b/%3C%26amp%3B%3E%22%27%2B%22%C3%A9%E2%82%AC%F0%9F%98%80 "));
}

static void a_key_that_is_no_object_is_tried_as_a_prefix(void **state) {
    rig *test = *state;
    SCRIPT(test->server, no_such_key, page(LAST_PAGE(KEY("t.parquet/part-0"))));
    expect_files(test, "s3://b/t.parquet", "s3://b/t.parquet/part-0|");

    const step nothing[] = {page(LAST_PAGE("")), {ANSWER, .status = 403}, {ANSWER, .status = 404}};
    for (size_t i = 0; i < COUNT_OF(nothing); i++) {
        SCRIPT(test->server, no_such_key, nothing[i]);
        expect_error(rig_try(test, "s3://b/t?password=1"), REMOTE_FAILED,
                     "[s3://b/t] GET of the last 131072 bytes failed after 1 attempt: HTTP 404 (NoSuchKey); check the "
                     "bucket and the key");
        assert_int_equal(server_requests(test->server), 2);
    }
    SCRIPT(test->server, no_such_key, {ANSWER, .status = 500});
    expect_error(rig_try(test, "s3://b/t"), REMOTE_FAILED,
                 "[s3://b/t] GET of the listing failed after 4 attempts: HTTP 500; retry later");
}

static void the_request_that_finds_an_object_also_opens_it(void **state) {
    rig *test = *state;
    test->object.size = 100;
    server_put(test->server, test->object);
    expect_ok(rig_try(test, "s3://b/a"));
    assert_int_equal(server_requests(test->server), 1);

    /* Only for the first of many, whose tails would otherwise fill the memory. */
    creak_scan *scan = creak_scan_new(NULL);
    for (int i = 0; i < 129; i++)
        expect_ok(creak_remote_add(test->remote, scan, "s3://b/a"));
    SCRIPT(test->server, {ANSWER, .status = 404});
    creak_file *file;
    creak_error_free(creak_file_open(scan, 127, &file));
    assert_int_equal(server_requests(test->server), 0);
    creak_error_free(creak_file_open(scan, 128, &file));
    creak_error_free(creak_file_open(scan, 127, &file));
    assert_int_equal(server_requests(test->server), 2);
    creak_scan_free(scan);
}

static void a_listing_that_may_lack_files_is_refused(void **state) {
    rig *test = *state;
    const char *not_whole = "the answer is not a whole ListBucketResult";
    const char *cases[][2] = {
        {"", not_whole},
        {"<html>Sign in</html>", not_whole},
        {"<ListBucketResult><IsTruncated>false</IsTruncated>" KEY("t/a"), not_whole},
        {PAGE(KEY("t/a")), "a page does not say whether it is the last"},
        {PAGE("<IsTruncated>true</IsTruncated>"), "a page is not the last, and has no token for the next"},
        {PAGE_BEFORE("same", KEY("t/a")), "a page leads back to itself"},
        {LAST_PAGE(KEY("other/a")), "a key lies outside the prefix"},
        {LAST_PAGE(KEY("t/&#0;")), not_whole},
        {LAST_PAGE(KEY("t/&#x110000;")), not_whole},
        {LAST_PAGE(KEY("t/&#-1;")), not_whole},
        {LAST_PAGE(KEY("t/&nbsp;")), not_whole},
        {LAST_PAGE(KEY("t/a&b")), not_whole},
        {LAST_PAGE(KEY("t/<b/>")), "an entry has no key"},
        {LAST_PAGE(KEY("t/%00") "<EncodingType>url</EncodingType>"), "a key holds a NUL"},
        {said(LAST_PAGE(KEY("t/%020000d")), 0), not_whole},
        {PAGE("<a><a><a><a><a><a><a><a><a><a><a><a><a><a><a><a><a>"), not_whole},
        {said("%*s", (32 << 20) + 1, ""), "a page is over 32 MiB"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCRIPT(test->server, page(cases[i][0]));
        expect_error(rig_try(test, "s3://b/t/"), REMOTE_FAILED,
                     said("[s3://b/t/] The listing cannot be used: %s", cases[i][1]));
    }
}

static void a_refusal_says_what_the_request_lacked(void **state) {
    rig *test = *state;
    const char *start = "[s3://b/a] GET of the last 131072 bytes failed after 1 attempt: HTTP";
    SCRIPT(test->server, {ANSWER, 403, "x-amz-bucket-region: us-east-1\r\n", "<Code>AccessDenied</Code>"});
    expect_error(rig_try(test, "s3://b/a"), REMOTE_FAILED,
                 said("%s 403 (AccessDenied); no credentials were found, so the request was anonymous", start));
    setenv("AWS_ACCESS_KEY_ID", "K", 1);
    setenv("AWS_SECRET_ACCESS_KEY", "s", 1);
    expect_error(rig_try(test, "s3://b/a"), REMOTE_FAILED,
                 said("%s 403 (AccessDenied); check the credentials, and that they may read this", start));
    SCRIPT(test->server, {ANSWER, 403, NULL, "<Code>RequestTimeTooSkewed</Code>"},
           {ANSWER, 400, NULL, "<Code>ExpiredToken</Code>"}, {ANSWER, .status = 403});
    expect_error(rig_try(test, "s3://b/a"), REMOTE_FAILED,
                 said("%s 403 (RequestTimeTooSkewed); set this machine's clock right", start));
    expect_error(rig_try(test, "s3://b/a"), REMOTE_FAILED, said("%s 400 (ExpiredToken); renew the credentials", start));
    expect_ok(creak_remote_set(test->remote, CREAK_REMOTE_ANONYMOUS, 1));
    expect_error(rig_try(test, "s3://b/a"), REMOTE_FAILED,
                 said("%s 403; the request was anonymous, as asked, and needs credentials", start));
}

static void keys_are_unescaped_only_if_the_store_says_that_they_are_escaped(void **state) {
    rig *test = *state;
    SCRIPT(test->server, page(LAST_PAGE(KEY("t%2Fa+b%2B%25%zz") "<EncodingType>url</EncodingType>")),
           page(LAST_PAGE(KEY("t/a+b%2B"))));
    expect_files(test, "s3://b/t/", "s3://b/t/a b+%%zz|");
    expect_files(test, "s3://b/t/", "s3://b/t/a+b%2B|");
}

static void an_empty_object_with_keys_below_it_is_no_file(void **state) {
    rig *test = *state;
    SCRIPT(test->server, page(PAGE_BEFORE("1", EMPTY("t/a") KEY("t/a.b") EMPTY("t/c") KEY("t/d") EMPTY("t/e"))),
           page(LAST_PAGE(KEY("t/a/1") KEY("t/d/1") KEY("t/e/_SUCCESS") KEY("t/_k=1/1"))));
    expect_files(test, "s3://b/t/", "s3://b/t/_k=1/1|s3://b/t/a.b|s3://b/t/a/1|s3://b/t/c|s3://b/t/d|s3://b/t/d/1|");
    const step empty = {ANSWER, .status = 200};
    SCRIPT(test->server, empty, page(LAST_PAGE(KEY("t/1"))), empty, page(LAST_PAGE("")));
    expect_files(test, "s3://b/t", "s3://b/t/1|");
    expect_files(test, "s3://b/t", "s3://b/t|");
}

static step list_or_not_found(const char *head) {
    return strstr(head, "list-type") ? page(LAST_PAGE(KEY("t/") KEY("t/1.pq") KEY("t/2.csv") KEY("t/[x]/1.pq")
                                                          KEY("t/_1.pq") KEY("t/a=1/b=2/1.pq") KEY("t/a=2/1.pq/part")))
                                     : no_such_key;
}

static void patterns_match_keys_and_folders(void **state) {
    rig *test = *state;
    const char *cases[][2] = {
        {"s3://b/t/*.pq", "s3://b/t/1.pq|"},
        {"s3://b/*/_*", "s3://b/t/_1.pq|"},
        {"s3://b/t/?.*", "s3://b/t/1.pq|s3://b/t/2.csv|"},
        {"s3://b/t/[2-9].csv", "s3://b/t/2.csv|"},
        {"s3://b/t/*/", "s3://b/t/[x]/1.pq|s3://b/t/a=1/b=2/1.pq|s3://b/t/a=2/1.pq/part|"},
        {"s3://b/t/*/*.pq", "s3://b/t/[x]/1.pq|s3://b/t/a=2/1.pq/part|"},
        {"s3://b/**/b=2/**/*.pq", "s3://b/t/a=1/b=2/1.pq|"},
        {"s3://b/t/**/1.pq", "s3://b/t/1.pq|s3://b/t/[x]/1.pq|s3://b/t/a=1/b=2/1.pq|s3://b/t/a=2/1.pq/part|"},
        {"s3://b/t/[x]", "s3://b/t/[x]/1.pq|"}, /* a folder of that very name */
    };
    server_decide(test->server, list_or_not_found);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_files(test, cases[i][0], cases[i][1]);
    assert_true(was_sent(test->server, 1, "&prefix=t%2F "));
    expect_error(rig_try(test, "s3://b/t/*.orc"), OPEN_FAILED,
                 "[s3://b/t/*.orc] No key has this name, or matches it as a pattern");
    SCRIPT(test->server, {.action = SERVE});
    expect_files(test, "s3://b/t/*", "s3://b/t/*|"); /* an object of that very name */
}

static void the_patterns_of_a_scan_choose_among_keys_and_urls(void **state) {
    rig *test = *state;
    server_decide(test->server, list_or_not_found);
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_include_files(scan, "*.csv");
    expect_ok(creak_remote_add(test->remote, scan, test->url));
    expect_ok(creak_remote_add(test->remote, scan, "s3://b/t/"));
    assert_string_equal(creak_scan_file_name(scan, 0), "s3://b/t/2.csv");
    assert_null(creak_scan_file_name(scan, 1));
    creak_scan_free(scan);
}

static void keys_that_are_hinted_are_asked_for_side_by_side_and_once(void **state) {
    rig *test = *state;
    const char *urls[] = {"s3://b/passed-over", "s3://b/1", "s3://../2", test->url, "s3://b/3", "s3://b/never-added"};
    for (size_t i = 0; i < COUNT_OF(urls); i++)
        creak_remote_will_add(test->remote, urls[i]);
    server_await(test->server, 4);
    expect_ok(rig_try(test, urls[1]));
    creak_error *error = rig_try(test, urls[2]);
    assert_int_equal(creak_error_reason(error), CREAK_REASON_BAD_URL);
    creak_error_free(error);
    expect_ok(rig_try(test, urls[4]));
    assert_int_equal(server_requests(test->server), 4);
}

static step bucket_with_a_table(const char *head) {
    if (strstr(head, "prefix=w%2Ft%2Fmetadata%2F "))
        return page(PAGE_BEFORE("more", KEY("w/t/metadata/0a-m0.avro")));
    if (strstr(head, "prefix=w%2Fmetadata%2F "))
        return page(LAST_PAGE(KEY("w/metadata/notes")));
    if (strstr(head, "prefix=down%2F_delta_log%2F "))
        return (step){ANSWER, .status = 500};
    if (strstr(head, "prefix=w%2Ft%2Fd"))
        return page(LAST_PAGE(KEY("w/t/data/a")));
    if (strstr(head, "prefix=w%2Fplain%2F "))
        return page(LAST_PAGE(KEY("w/plain/a")));
    if (strstr(head, "prefix=down%2Fplain%2F "))
        return page(LAST_PAGE(KEY("down/plain/a")));
    return strstr(head, "prefix=w") ? page(LAST_PAGE("")) : (step){ANSWER, .status = 403};
}

static void a_table_is_found_above_a_prefix(void **state) {
    rig *test = *state;
    server_decide(test->server, bucket_with_a_table);
    static const char *const cases[][2] = {
        {"s3://b/w/t/data/", "s3://b/w/t/"}, {"s3://b/w/t/d*/", "s3://b/w/t/"}, {"s3://b/w/plain/", NULL}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        creak_scan *scan = creak_scan_new(NULL);
        expect_ok(creak_remote_add(test->remote, scan, cases[i][0]));
        assert_non_null(creak_scan_file_name(scan, 0));
        if (cases[i][1])
            assert_string_equal(creak_error_file(scan->listing.table), cases[i][1]);
        else
            assert_null(scan->listing.table);
        creak_scan_free(scan);
    }
    creak_scan *scan = creak_scan_new(NULL);
    expect_error(creak_remote_add(test->remote, scan, "s3://b/down/plain/"), REMOTE_FAILED,
                 "[s3://b/down/plain/] GET of the listing failed after 4 attempts: HTTP 500; retry later");
    creak_scan_free(scan);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        rig_test(pages_are_followed_and_their_keys_sorted),
        rig_test(hidden_names_and_markers_of_folders_are_skipped),
        rig_test(references_in_keys_are_resolved),
        rig_test(a_key_that_is_no_object_is_tried_as_a_prefix),
        rig_test(the_request_that_finds_an_object_also_opens_it),
        rig_test(a_listing_that_may_lack_files_is_refused),
        rig_test(a_refusal_says_what_the_request_lacked),
        rig_test(keys_are_unescaped_only_if_the_store_says_that_they_are_escaped),
        rig_test(an_empty_object_with_keys_below_it_is_no_file),
        rig_test(a_table_is_found_above_a_prefix),
        rig_test(patterns_match_keys_and_folders),
        rig_test(the_patterns_of_a_scan_choose_among_keys_and_urls),
        rig_test(keys_that_are_hinted_are_asked_for_side_by_side_and_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
