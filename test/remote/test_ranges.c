/* Opening an object and reading its ranges, from servers of every habit. */
#include "remote/support/rig.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

static void one_get_gives_the_tail_the_size_and_the_identity(void **state) {
    rig *test = *state;
    input in = rig_opened(test);
    assert_int_equal(in.size, OBJECT_SIZE);
    assert_string_equal(in.identity, "\"v1\"");
    expect_ok(rig_read(test, &in, OBJECT_SIZE - TAIL, TAIL));
    expect_ok(input_check_unchanged(&in));
    assert_int_equal(server_requests(test->server), 1);
    assert_true(was_sent(test->server, 0, "GET /a.parquet HTTP/1.1\r\n"));
    assert_true(was_sent(test->server, 0, "\r\nRange: bytes=-131072\r\n"));
    assert_false(was_sent(test->server, 0, "Authorization"));
    expect_traffic(&in, 1, TAIL);
    input_close(&in);
}

static void later_ranges_carry_if_match_and_leave_out_the_tail(void **state) {
    rig *test = *state;
    input in = rig_opened(test);
    expect_ok(rig_read(test, &in, OBJECT_SIZE - TAIL - 100, 200));
    assert_true(was_sent(test->server, 1, "\r\nRange: bytes=234364-234463\r\n"));
    assert_true(was_sent(test->server, 1, "\r\nIf-Match: \"v1\"\r\n"));
    expect_traffic(&in, 2, TAIL + 100);
    input_close(&in);
    expect_ok(rig_try(test, test->url));
    assert_int_equal(server_connections(test->server), 1);
}

static void small_and_empty_objects_open(void **state) {
    rig *test = *state;
    const step empty_range = {ANSWER, 206, "Content-Range: bytes 0--1/0\r\n", NULL},
               refusal = {ANSWER, 416, NULL, NULL};
    const struct {
        int64_t size;
        step first;
    } cases[] = {{100, {.action = SERVE}},
                 {100, refusal},
                 {0, {.action = SERVE}},
                 {0, empty_range},
                 {0, {.action = IGNORE_RANGE}}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test->object.size = cases[i].size;
        server_put(test->server, test->object);
        SCRIPT(test->server, cases[i].first, {.action = SERVE});
        input in = rig_opened(test);
        assert_int_equal(in.size, cases[i].size);
        if (in.size)
            expect_ok(rig_read(test, &in, 0, in.size));
        input_close(&in);
    }
}

static const char *temporary_folder(void) {
    const char *chosen = getenv("TMPDIR");
    return said("%s", chosen ? chosen : "/tmp");
}

static void a_server_that_ignores_ranges_sends_its_body_once(void **state) {
    rig *test = *state;
    const int64_t budgets[] = {OBJECT_SIZE, 0}; /* in memory, and on disk */
    for (size_t i = 0; i < COUNT_OF(budgets); i++) {
        rig_read_ahead(test, budgets[i]);
        SCRIPT(test->server, {.action = IGNORE_RANGE});
        input in = rig_opened(test);
        input_will_read(&in, 4, 1000);
        expect_ok(rig_read(test, &in, 4, 1000));
        expect_ok(rig_read(test, &in, 0, OBJECT_SIZE));
        expect_traffic(&in, 2, OBJECT_SIZE); /* it might have taken a range by offset */
        input_close(&in);
    }
    test->object.headers = "Accept-Ranges: none\r\n";
    server_put(test->server, test->object);
    input in = rig_opened(test);
    expect_traffic(&in, 1, OBJECT_SIZE);
    input_close(&in);
    const char *before = temporary_folder();
    setenv("TMPDIR", "absent", 1);
    creak_error *error = rig_try(test, test->url);
    setenv("TMPDIR", before, 1);
    expect_error(
        error, READ_FAILED,
        said("[%s] The server sends the whole object, which cannot be kept in 'absent': No such file or directory",
             test->url));
}

static void a_full_disk_fails_the_copy_of_a_whole_object(void **state) {
    rig *test = *state;
    SCRIPT(test->server, {.action = IGNORE_RANGE});
    struct rlimit before;
    signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &before), 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){OBJECT_SIZE / 2, before.rlim_max}), 0);
    creak_error *error = rig_try(test, test->url);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &before), 0);
    expect_error(error, READ_FAILED,
                 said("[%s] The server sends the whole object, which cannot be kept in '%s': File too large", test->url,
                      temporary_folder()));
}

static void a_server_without_suffix_ranges_is_asked_by_offset(void **state) {
    rig *test = *state;
    test->object.ignores_suffix_ranges = true;
    server_put(test->server, test->object);
    input in = rig_opened(test);
    assert_true(was_sent(test->server, 1, "\r\nRange: bytes=234464-365535\r\n"));
    expect_ok(rig_read(test, &in, OBJECT_SIZE - TAIL, TAIL));
    expect_traffic(&in, 2, TAIL);
    input_close(&in);

    SCRIPT(test->server, {RAW, .body = "HTTP/1.1 200 OK\r\nContent-Length: 140000\r\n\r\n"}, {.action = SERVE});
    expect_error(rig_try(test, test->url), FILE_CHANGED,
                 said("[%s] The object changed during the read: its size was 140000, and is now 365536", test->url));
}

static void a_range_that_is_ignored_later_is_cut_from_the_whole(void **state) {
    rig *test = *state;
    SCRIPT(test->server, {.action = SERVE}, {.action = IGNORE_RANGE}, {RAW, .body = "HTTP/1.0 200 OK\r\n\r\nshort"});
    input in = rig_opened(test);
    expect_ok(rig_read(test, &in, 100000, 50000));
    expect_error(rig_read(test, &in, 0, 10), SHORT_READ,
                 said("[%s] The server ignored the range, and its answer ended before byte 10 of 365536", test->url));
    input_close(&in);
}

static void chunked_bodies_and_interim_answers_are_read(void **state) {
    rig *test = *state;
    test->object.bytes = "abcde";
    SCRIPT(test->server, {RAW, .body = "HTTP/1.1 103 Early Hints\r\nETag: \"early\"\r\n\r\n"
                                       "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
                                       "2\r\nab\r\n3\r\ncde\r\n0\r\nETag: \"late\"\r\n\r\n"});
    input in = rig_opened(test);
    assert_int_equal(in.size, 5);
    assert_string_equal(in.identity, "");
    expect_ok(rig_read(test, &in, 0, 5));
    input_close(&in);
}

static void weak_missing_and_odd_etags_are_not_sent_back(void **state) {
    rig *test = *state;
    const char *etags[] = {"W/\"v1\"", NULL, "bare", "\"a\rX-Added: 1\"", said("\"%0300d\"", 0)};
    for (size_t i = 0; i < COUNT_OF(etags); i++) {
        test->object.etag = etags[i];
        server_put(test->server, test->object);
        SCRIPT(test->server, {.action = SERVE});
        input in = rig_opened(test);
        expect_ok(rig_read(test, &in, 0, 100));
        assert_false(was_sent(test->server, 1, "If-Match"));
        input_close(&in);
    }
}

static void a_replaced_object_is_said_to_have_changed(void **state) {
    rig *test = *state;
    const char *monday = "Last-Modified: Monday\r\n", *tuesday = "Last-Modified: Tuesday\r\n";
    const struct {
        served_object before, after;
        const char *change;
    } cases[] = {
        {{.etag = "\"v1\""}, {.etag = "\"v2\""}, "its ETag is no longer \"v1\" (HTTP 412)"},
        {{.etag = "\"v1\""}, {.etag = "\"v2\"", .ignores_if_match = true}, "its ETag was \"v1\", and is now \"v2\""},
        {{.etag = "W/\"v1\""}, {.etag = "W/\"v2\""}, "its ETag was W/\"v1\", and is now W/\"v2\""},
        {{.headers = monday}, {.headers = tuesday}, "its Last-Modified was 'Monday', and is now 'Tuesday'"},
        {{0}, {.size = 1050}, "its size was 365536, and is now 1050"},
        {{0}, {.size = 500}, "its size was 365536, and is now 500"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        served_object before = cases[i].before, after = cases[i].after;
        before.bytes = after.bytes = test->object.bytes;
        before.size = OBJECT_SIZE;
        after.size = after.size ? after.size : OBJECT_SIZE;
        server_put(test->server, before);
        SCRIPT(test->server, {.action = SERVE});
        input in = rig_opened(test);
        server_put(test->server, after);
        expect_error(rig_read(test, &in, 1000, 100), FILE_CHANGED,
                     said("[%s] The object changed during the read: %s", test->url, cases[i].change));
        assert_int_equal(server_requests(test->server), 2);
        input_close(&in);
    }
}

static void without_a_version_the_end_is_fetched_again(void **state) {
    rig *test = *state;
    served_object object = {.bytes = test->object.bytes, .size = OBJECT_SIZE - 1};
    server_put(test->server, object);
    input in = rig_opened(test);
    expect_ok(input_check_unchanged(&in));
    expect_ok(rig_read(test, &in, 0, 100));
    expect_ok(input_check_unchanged(&in));
    assert_int_equal(server_requests(test->server), 3);
    expect_ok(rig_read(test, &in, 0, 100));
    object.bytes = (const uint8_t *)object.bytes + 1;
    server_put(test->server, object);
    expect_error(input_check_unchanged(&in), FILE_CHANGED,
                 said("[%s] The object changed during the read: its end is another", test->url));
    input_close(&in);
}

static void content_range_is_compared_with_what_was_asked(void **state) {
    rig *test = *state;
    const char *unknown = "HTTP 206 without a Content-Range that gives its bytes";
    const char *cases[][3] = {
        {"Content-Range: bytes 11-14/365536\r\n", "abcd", "HTTP 206 with other bytes: 11-14"},
        {"Content-Range: bytes 6-9/365536\r\n", "abcd", "HTTP 206 with other bytes: 6-9"},
        {"Content-Range: bytes 10-13/365536\r\n", "abcde", "HTTP 206 with more than the 4 bytes that it announces"},
        {"Content-Range: bytes 10-365536/365536\r\n", "abcd", unknown},
        {"Content-Range: bytes 10-99999999999999999999/*\r\n", "abcd", unknown},
        {"Content-Range: rows 10-13/365536\r\n", "abcd", unknown},
        {NULL, "abcd", unknown},
    };
    input in = rig_opened(test);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCRIPT(test->server, {ANSWER, 206, cases[i][0], cases[i][1]});
        expect_error(rig_read(test, &in, 10, 4), REMOTE_FAILED,
                     said("[%s] GET of bytes 10-13 failed after 1 attempt: %s", test->url, cases[i][2]));
    }
    SCRIPT(test->server, {RAW, .body = "HTTP/1.1 206 Partial\r\nContent-Range: bytes 10-13/*\r\n\r\nabcde"});
    expect_error(rig_read(test, &in, 10, 4), REMOTE_FAILED,
                 said("[%s] GET of bytes 10-13 failed after 1 attempt: %s", test->url, cases[2][2]));
    char found[3] = "";
    SCRIPT(test->server, {ANSWER, 206, "Content-Range: bytes 8-13/365536\r\n", "abcdef"});
    expect_ok(input_read(&in, place_of_file(in.name), 10, found, 2));
    assert_string_equal(found, "cd");
    input_close(&in);
}

/* Opens the object and checks all of it. Returns the requests that opening took. */
static size_t requests_to_open(rig *test) {
    input in = rig_opened(test);
    size_t requests = server_requests(test->server);
    assert_int_equal(in.size, test->object.size);
    if (in.size)
        expect_ok(rig_read(test, &in, 0, (size_t)in.size));
    input_close(&in);
    return requests;
}

static void a_refused_range_from_the_end_does_not_cost_the_whole_object(void **state) {
    rig *test = *state;
    const step refusals[] = {
        {ANSWER, .status = 400},
        {ANSWER, .status = 405},
        {ANSWER, .status = 416},
        {ANSWER, .status = 501},
        {RAW, .body = said("HTTP/1.1 200 OK\r\n\r\n%0*d", TAIL + 1, 0)}, /* ignored, with no length */
    };
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        SCRIPT(test->server, refusals[i], {.action = SERVE});
        assert_int_equal(requests_to_open(test), 3);
        assert_true(was_sent(test->server, 1, "\r\nRange: bytes=0-0\r\n"));
        assert_true(was_sent(test->server, 2, "\r\nRange: bytes=234464-365535\r\n"));
    }
    SCRIPT(test->server, {ANSWER, 206, "Content-Range: bytes 0-3/365536\r\n", "PAR1"}, {.action = SERVE});
    assert_int_equal(requests_to_open(test), 2);
    SCRIPT(test->server, refusals[3], refusals[3], {.action = SERVE});
    assert_int_equal(requests_to_open(test), 3);
    assert_false(was_sent(test->server, 2, "Range"));
}

static void short_answers_and_closed_connections_are_continued_without_retries(void **state) {
    rig *test = *state;
    expect_ok(creak_remote_set(test->remote, CREAK_REMOTE_MAX_RETRIES, 0));
    for (int cuts = 0; cuts <= 1; cuts++) {
        test->object.most = cuts ? 0 : 20000;
        test->object.cut = cuts ? 20000 : 0;
        server_put(test->server, test->object);
        SCRIPT(test->server, {.action = SERVE});
        assert_int_equal(requests_to_open(test), 7);
        assert_true(was_sent(test->server, 1, "\r\nRange: bytes=254464-365535\r\n"));
        assert_true(was_sent(test->server, 1, "\r\nIf-Match: \"v1\"\r\n"));
        assert_int_equal(server_requests(test->server), 7 + 12);
    }
}

static void parts_of_two_versions_are_never_joined(void **state) {
    rig *test = *state;
    SCRIPT(test->server, {ANSWER, 206, "ETag: \"v0\"\r\nContent-Range: bytes 234464-234466/365536\r\n", "abc"},
           {.action = SERVE});
    expect_error(rig_try(test, test->url), FILE_CHANGED,
                 said("[%s] The object changed during the read: its ETag is no longer \"v0\" (HTTP 412)", test->url));
}

static void the_size_is_found_where_content_range_has_a_star(void **state) {
    rig *test = *state;
    const struct {
        int64_t size, most;
        size_t requests;
    } cases[] = {{OBJECT_SIZE, 0, 1}, {OBJECT_SIZE, 70000, 2}, {TAIL, 0, 1}, {100, 0, 2}, {100, 60, 3}, {0, 0, 3}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test->object.hides_size = true;
        test->object.size = cases[i].size;
        test->object.most = cases[i].most;
        server_put(test->server, test->object);
        SCRIPT(test->server, {.action = SERVE});
        assert_int_equal(requests_to_open(test), cases[i].requests);
    }
}

static void a_body_on_disk_has_a_limit(void **state) {
    rig *test = *state;
    expect_ok(creak_remote_set(test->remote, CREAK_REMOTE_MAX_SPOOL_BYTES, 140000));
    const char *format =
        "[%s] The server sends the whole object, of at least %d bytes, which is over the limit of 140000 "
        "for a temporary file; CREAK_REMOTE_MAX_SPOOL_BYTES raises it";
    SCRIPT(test->server, {.action = IGNORE_RANGE});
    expect_error(rig_try(test, test->url), LIMIT_EXCEEDED, said(format, test->url, OBJECT_SIZE));
    SCRIPT(test->server, {RAW, .body = said("HTTP/1.1 200 OK\r\n\r\n%0*d", 140001, 0)});
    expect_error(rig_try(test, test->url), LIMIT_EXCEEDED, said(format, test->url, 140001));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        rig_test(one_get_gives_the_tail_the_size_and_the_identity),
        rig_test(later_ranges_carry_if_match_and_leave_out_the_tail),
        rig_test(small_and_empty_objects_open),
        rig_test(a_server_that_ignores_ranges_sends_its_body_once),
        rig_test(a_full_disk_fails_the_copy_of_a_whole_object),
        rig_test(a_server_without_suffix_ranges_is_asked_by_offset),
        rig_test(a_range_that_is_ignored_later_is_cut_from_the_whole),
        rig_test(chunked_bodies_and_interim_answers_are_read),
        rig_test(without_a_version_the_end_is_fetched_again),
        rig_test(weak_missing_and_odd_etags_are_not_sent_back),
        rig_test(a_replaced_object_is_said_to_have_changed),
        rig_test(content_range_is_compared_with_what_was_asked),
        rig_test(a_refused_range_from_the_end_does_not_cost_the_whole_object),
        rig_test(short_answers_and_closed_connections_are_continued_without_retries),
        rig_test(parts_of_two_versions_are_never_joined),
        rig_test(the_size_is_found_where_content_range_has_a_star),
        rig_test(a_body_on_disk_has_a_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
