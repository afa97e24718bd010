/* A redirect to a signed address is remembered until that address is refused. */
#include "remote/support/rig.h"

#include <stdio.h>
#include <stdlib.h>

/* One server plays both: the hub at /a.parquet, and the CDN at /cdn, which takes only the latest signature. */
static _Atomic int signature, hub_requests;
static _Atomic bool signs_for_one_use;

static step hub_or_cdn(const char *head) {
    static char locations[MAX_LOGGED][64];
    const char *given = strstr(head, "GET /cdn?signature=");
    if (!given) {
        char *location = locations[hub_requests++ % MAX_LOGGED];
        snprintf(location, sizeof *locations, "Location: /cdn?signature=%d\r\n", signature);
        return (step){ANSWER, 302, location, NULL};
    }
    if (strtol(strchr(given, '=') + 1, NULL, 10) != signature)
        return (step){ANSWER, .status = 403};
    signature += signs_for_one_use;
    return (step){.action = SERVE};
}

static input open_through_hub(rig *test, bool for_one_use) {
    hub_requests = 0;
    signs_for_one_use = for_one_use;
    expect_ok(creak_remote_set(test->remote, CREAK_REMOTE_MAX_RETRIES, 0));
    server_decide(test->server, hub_or_cdn);
    return rig_opened(test);
}

static void the_hub_is_asked_again_only_when_the_address_has_expired(void **state) {
    rig *test = *state;
    input in = open_through_hub(test, false);
    for (int round = 1; round <= 5; round++, signature++) {
        for (int i = 0; i < 3; i++)
            expect_ok(rig_read(test, &in, i, 10));
        assert_int_equal(hub_requests, round);
    }
    input_close(&in);
}

static void requests_in_flight_share_one_new_address(void **state) {
    rig *test = *state;
    rig_read_ahead(test, OBJECT_SIZE);
    input in = open_through_hub(test, false);
    signature++;
    for (int64_t at = 0; at < 200000; at += 20000)
        input_will_read(&in, at, 100);
    for (int64_t at = 0; at < 200000; at += 20000)
        expect_ok(rig_read(test, &in, at, 100));
    assert_int_equal(hub_requests, 2);
    input_close(&in);
}

static void addresses_that_serve_one_request_are_soon_no_longer_remembered(void **state) {
    rig *test = *state;
    input in = open_through_hub(test, true);
    for (int i = 0; i < 10; i++)
        expect_ok(rig_read(test, &in, i, 10));
    assert_int_equal(server_requests(test->server), 11 * 2 + 2);
    input_close(&in);
}

static void a_refusal_by_the_hub_is_final(void **state) {
    rig *test = *state;
    input in = open_through_hub(test, false);
    SCRIPT(test->server, {ANSWER, .status = 403}, {ANSWER, .status = 410}, {.action = SERVE});
    expect_error(rig_read(test, &in, 0, 10), REMOTE_FAILED,
                 said("[%s] GET of bytes 0-9 failed after 1 attempt: HTTP 410; check the URL", test->url));
    expect_ok(rig_read(test, &in, 0, 10));
    assert_true(was_sent(test->server, 2, "GET /a.parquet "));
    input_close(&in);
}

static void a_new_address_that_is_refused_is_asked_for_a_few_more_times(void **state) {
    rig *test = *state;
    const step redirect = {ANSWER, 302, "Location: /cdn?signature\r\n", NULL}, refusal = {ANSWER, .status = 403};
    SCRIPT(test->server, redirect, refusal, redirect, {.action = SERVE});
    expect_ok(rig_try(test, test->url));
    SCRIPT(test->server, redirect, refusal, redirect, refusal, redirect, refusal, redirect, refusal, {.action = SERVE});
    creak_error *error = rig_try(test, test->url);
    assert_non_null(strstr(creak_error_message(error), "after 1 attempt: HTTP 403"));
    creak_error_free(error);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        rig_test(the_hub_is_asked_again_only_when_the_address_has_expired),
        rig_test(requests_in_flight_share_one_new_address),
        rig_test(addresses_that_serve_one_request_are_soon_no_longer_remembered),
        rig_test(a_refusal_by_the_hub_is_final),
        rig_test(a_new_address_that_is_refused_is_asked_for_a_few_more_times),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
