/* What is retried and what is not, and what is said once the retries are spent. */
#include "remote/support/rig.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define STORE_ERROR(code) "<?xml version=\"1.0\"?><Error><Code>" code "</Code><Message>secret</Message></Error>"

#define CHECK_ACCESS "check that the URL gives access, and that its password or signature has not expired"

static const char *failed(const char *url, const char *rest) {
    return said("[%s] GET of the last 131072 bytes failed after %s", url, rest);
}

/* The fault is got over when it happens once, and reported when it always does. */
static void expect_retried(rig *test, step failing, const char *problem) {
    input in;
    SCRIPT(test->server, failing, {.action = SERVE}, failing, {.action = SERVE});
    expect_ok(rig_open(test, test->url, &in));
    expect_ok(rig_read(test, &in, 100, 1000));
    assert_int_equal(server_requests(test->server), 4);
    SCRIPT(test->server, failing);
    expect_error(rig_read(test, &in, 100, 1000), REMOTE_FAILED,
                 said("[%s] GET of bytes 100-1099 failed after 4 attempts: %s; retry later", test->url, problem));
    input_close(&in);
}

static void transient_statuses_are_retried(void **state) {
    rig *test = *state;
    const int statuses[] = {408, 429, 500, 502, 503, 504};
    for (size_t i = 0; i < COUNT_OF(statuses); i++) {
        expect_retried(test, (step){ANSWER, statuses[i], NULL, STORE_ERROR("SlowDown")},
                       said("HTTP %d (SlowDown)", statuses[i]));
        assert_int_equal(server_requests(test->server), 4);
    }
    expect_retried(test, (step){ANSWER, 400, NULL, STORE_ERROR("RequestTimeout")}, "HTTP 400 (RequestTimeout)");
    assert_int_equal(server_connections(test->server), 1);
}

static void other_statuses_are_not_and_have_their_own_advice(void **state) {
    rig *test = *state;
    const struct {
        int status;
        const char *body, *problem;
    } cases[] = {
        {403, STORE_ERROR("AccessDenied"), "HTTP 403 (AccessDenied); " CHECK_ACCESS},
        {403, STORE_ERROR("InvalidObjectState"),
         "HTTP 403 (InvalidObjectState); the object is archived, so restore it first"},
        {401, said("<html>%0100000d</html>", 0), "HTTP 401; " CHECK_ACCESS},
        {404, "\n" STORE_ERROR("NoSuchKey"), "HTTP 404 (NoSuchKey); check the URL"},
        {409, STORE_ERROR("not a code"), "HTTP 409"},
        {409, "<!DOCTYPE a [<!ENTITY b 'c'>]><Error><Code>&b;</Code></Error>", "HTTP 409"},
        {204, NULL, "HTTP 204"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCRIPT(test->server, {ANSWER, cases[i].status, NULL, cases[i].body});
        expect_error(rig_try(test, test->url), REMOTE_FAILED,
                     failed(test->url, said("1 attempt: %s", cases[i].problem)));
        assert_int_equal(server_requests(test->server), 1);
    }
}

static void only_attempts_without_progress_count(void **state) {
    rig *test = *state;
    input in = rig_opened(test);
    const action shortfalls[] = {CUT_BODY, SHORTEN_BODY};
    for (size_t i = 0; i < COUNT_OF(shortfalls); i++) {
        const step busy = {ANSWER, .status = 503}, partial = {.action = shortfalls[i]};
        SCRIPT(test->server, busy, busy, busy, partial, busy, busy, busy, {.action = SERVE});
        expect_ok(rig_read(test, &in, 100, 1000));
        SCRIPT(test->server, partial);
        expect_error(
            rig_read(test, &in, 100, 1000), REMOTE_FAILED,
            said("[%s] GET of bytes 1022-1099 failed after 4 attempts: HTTP 206 with a body 78 bytes short (0 of "
                 "78); retry later",
                 test->url));
    }
    input_close(&in);
}

static void resets_and_broken_answers_are_retried(void **state) {
    const char *problem = "the connection was closed or reset";
    expect_retried(*state, (step){.action = RESET}, problem);
    expect_retried(*state, (step){RAW, .body = ""}, problem);
    expect_retried(*state, (step){RAW, .body = "HTTP/1.1 206 Partial\r\nContent-Ra"}, problem);
    rig *test = *state;
    SCRIPT(test->server, {RAW, .body = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n5\r\nPAR1"});
    expect_error(rig_try(test, test->url), REMOTE_FAILED,
                 said("[%s] GET of the whole object failed after 4 attempts: %s; retry later", test->url, problem));
}

static void a_stall_times_out_and_is_retried(void **state) {
    rig *test = *state;
    const action stalls[] = {STALL, STALL_IN_BODY};
    for (size_t i = 0; i < COUNT_OF(stalls); i++) {
        expect_ok(creak_remote_set(test->remote, CREAK_REMOTE_STALL_TIMEOUT_MS, 20));
        expect_ok(creak_remote_set(test->remote, CREAK_REMOTE_MAX_RETRIES, 1));
        SCRIPT(test->server, {.action = stalls[i]});
        creak_error *error = rig_try(test, test->url);
        assert_non_null(strstr(creak_error_message(error), "2 attempts: nothing arrived for 20 ms; retry later"));
        creak_error_free(error);
        /* Plenty of retries, since on a busy machine a sound answer may take this long too. */
        expect_ok(creak_remote_set(test->remote, CREAK_REMOTE_STALL_TIMEOUT_MS, 100));
        expect_ok(creak_remote_set(test->remote, CREAK_REMOTE_MAX_RETRIES, 10));
        SCRIPT(test->server, {.action = stalls[i]}, {.action = SERVE});
        expect_ok(rig_try(test, test->url));
    }
}

static void a_connection_that_is_refused_or_never_made_is_retried(void **state) {
    rig *test = *state;
    int port, listener = listen_on_loopback(0, &port);
    const char *url = said("https://127.0.0.1:%d/a", port); /* nobody answers the handshake */
    expect_ok(creak_remote_set(test->remote, CREAK_REMOTE_CONNECT_TIMEOUT_MS, 50));
    expect_ok(creak_remote_set(test->remote, CREAK_REMOTE_MAX_RETRIES, 1));
    expect_error(rig_try(test, url), REMOTE_FAILED, failed(url, "2 attempts: no connection within 50 ms; retry later"));

    /* The port stays bound, so that it cannot become another program's. */
    struct sockaddr_in address;
    int bound = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}), 0);
    address.sin_port = 0;
    assert_int_equal(bind(bound, (struct sockaddr *)&address, sizeof address), 0);
    assert_int_equal(getsockname(bound, (struct sockaddr *)&address, &(socklen_t){sizeof address}), 0);
    url = said("http://127.0.0.1:%d/a", ntohs(address.sin_port));
    expect_ok(creak_remote_set(test->remote, CREAK_REMOTE_CONNECT_TIMEOUT_MS, 10000));
    expect_error(rig_try(test, url), REMOTE_FAILED,
                 failed(url, "2 attempts: no connection could be made; retry later"));
    close(bound);
    close(listener);
}

static void what_is_not_http_is_not_retried(void **state) {
    rig *test = *state;
    SCRIPT(test->server, {RAW, .body = "SSH-2.0-OpenSSH\r\n"});
    expect_error(rig_try(test, test->url), REMOTE_FAILED,
                 failed(test->url, "1 attempt: libcurl reports \"Unsupported protocol\""));
}

static void zero_turns_retries_off(void **state) {
    rig *test = *state;
    expect_ok(creak_remote_set(test->remote, CREAK_REMOTE_MAX_RETRIES, 0));
    SCRIPT(test->server, {ANSWER, .status = 503}, {.action = SERVE});
    expect_error(rig_try(test, test->url), REMOTE_FAILED, failed(test->url, "1 attempt: HTTP 503; retry later"));
}

static void retry_after_is_waited_for(void **state) {
    rig *test = *state;
    SCRIPT(test->server, {ANSWER, 429, "Retry-After: 1\r\n", NULL}, {.action = SERVE});
    struct timespec before, after;
    clock_gettime(CLOCK_MONOTONIC, &before);
    expect_ok(rig_try(test, test->url));
    clock_gettime(CLOCK_MONOTONIC, &after);
    assert_true(after.tv_sec > before.tv_sec);
}

/* The server plays the proxy, so nothing is sent to the host that the URLs name. */
static void a_proxy_that_wants_a_password_is_named_and_not_retried(void **state) {
    rig *test = *state;
    const char *advice = "the proxy wants a user and password, which go in its URL in http_proxy or https_proxy";
    const char *secure = said("https%s", test->url + strlen("http"));
    server *proxy = server_start();
    setenv("http_proxy", server_url(proxy), 1);
    setenv("https_proxy", server_url(proxy), 1);
    SCRIPT(proxy, {ANSWER, 407, "Proxy-Authenticate: Basic\r\n", NULL});
    expect_error(rig_try(test, test->url), REMOTE_FAILED, failed(test->url, said("1 attempt: HTTP 407; %s", advice)));
    expect_error(rig_try(test, secure), REMOTE_FAILED,
                 failed(secure, said("1 attempt: the proxy answered HTTP 407; %s", advice)));
    assert_int_equal(server_requests(proxy), 2);
    SCRIPT(proxy, {ANSWER, .status = 502});
    expect_error(rig_try(test, secure), REMOTE_FAILED,
                 failed(secure, "4 attempts: the proxy answered HTTP 502; retry later"));
    assert_int_equal(server_requests(test->server), 0);
    server_stop(proxy);
}

static atomic_int multi_failure;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker gives these names
CURLMcode __real_curl_multi_perform(CURLM *multi, int *transfers);
CURLMcode __wrap_curl_multi_perform(CURLM *multi, int *transfers);
CURLMcode __wrap_curl_multi_perform(CURLM *multi, int *transfers) {
    return multi_failure ? (CURLMcode)multi_failure : __real_curl_multi_perform(multi, transfers);
}
// NOLINTEND(bugprone-reserved-identifier)

static void a_failure_of_libcurl_itself_ends_its_transfers(void **state) {
    rig *test = *state;
    multi_failure = CURLM_INTERNAL_ERROR;
    expect_error(rig_try(test, test->url), REMOTE_FAILED,
                 failed(test->url, said("1 attempt: libcurl reports \"%s\"", curl_easy_strerror(CURLE_FAILED_INIT))));
    multi_failure = CURLM_OUT_OF_MEMORY;
    creak_error *error = rig_try(test, test->url);
    assert_int_equal(creak_error_reason(error), CREAK_REASON_OUT_OF_MEMORY);
    creak_error_free(error);
    multi_failure = CURLM_OK;
    input in;
    expect_ok(rig_open(test, test->url, &in));
    input_close(&in);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        rig_test(transient_statuses_are_retried),
        rig_test(other_statuses_are_not_and_have_their_own_advice),
        rig_test(only_attempts_without_progress_count),
        rig_test(resets_and_broken_answers_are_retried),
        rig_test(a_stall_times_out_and_is_retried),
        rig_test(a_connection_that_is_refused_or_never_made_is_retried),
        rig_test(what_is_not_http_is_not_retried),
        rig_test(a_failure_of_libcurl_itself_ends_its_transfers),
        rig_test(zero_turns_retries_off),
        rig_test(retry_after_is_waited_for),
        rig_test(a_proxy_that_wants_a_password_is_named_and_not_retried),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
