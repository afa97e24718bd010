/* Credentials reach their own origin and no other, and no message. No input adds a header. */
#include "remote/support/rig.h"

#define BASIC "\r\nAuthorization: Basic bWU6cEBzcw==\r\n" /* me:p@ss */
#define SIGNED "\r\nAuthorization: AWS4-HMAC-SHA256 Credential=KEYID/"
#define TOKEN "\r\nx-amz-security-token: TOKEN\r\n"

static void set_credentials(rig *test) {
    expect_ok(creak_remote_set_text(test->remote, CREAK_REMOTE_ACCESS_KEY_ID, "KEYID"));
    expect_ok(creak_remote_set_text(test->remote, CREAK_REMOTE_SECRET_ACCESS_KEY, "SECRET"));
    expect_ok(creak_remote_set_text(test->remote, CREAK_REMOTE_SESSION_TOKEN, "TOKEN"));
}

static const char *with_password(const rig *test) {
    return said("http://me:p%%40ss@%s?X-Amz-Signature=abc%%2F#part", test->url + strlen("http://"));
}

static step redirect_to(const char *url) {
    return (step){ANSWER, 307, said("Location: %s\r\n", url), NULL};
}

static void a_url_is_sent_whole_and_named_without_its_secrets(void **state) {
    rig *test = *state;
    set_credentials(test);
    SCRIPT(test->server, {ANSWER, .status = 403});
    creak_error *error = rig_try(test, with_password(test));
    assert_string_equal(creak_error_file(error), test->url);
    expect_error(error, REMOTE_FAILED,
                 said("[%s] GET of the last 131072 bytes failed after 1 attempt: HTTP 403; check that the URL gives "
                      "access, and that its password or signature has not expired",
                      test->url));
    assert_true(was_sent(test->server, 0, "GET /a.parquet?X-Amz-Signature=abc%2F HTTP/1.1\r\n"));
    assert_true(was_sent(test->server, 0, BASIC));
    assert_false(was_sent(test->server, 0, "KEYID") || was_sent(test->server, 0, TOKEN));
}

static void s3_requests_are_signed_unless_anonymous(void **state) {
    rig *test = *state;
    set_credentials(test);
    expect_ok(creak_remote_set_text(test->remote, CREAK_REMOTE_REGION, "eu-west-1"));
    expect_ok(rig_try(test, "s3://bucket/a b+\xc3\xa9/../c"));
    assert_true(was_sent(test->server, 0, "GET /bucket/a%20b%2B%C3%A9/../c HTTP/1.1\r\n"));
    assert_true(was_sent(test->server, 0, SIGNED) && was_sent(test->server, 0, TOKEN));
    assert_true(was_sent(test->server, 0,
                         "/eu-west-1/s3/aws4_request, "
                         "SignedHeaders=host;x-amz-content-sha256;x-amz-date;x-amz-security-token, "));
    assert_false(was_sent(test->server, 0, "SECRET"));

    expect_ok(creak_remote_set(test->remote, CREAK_REMOTE_ANONYMOUS, 1));
    expect_ok(rig_try(test, "s3://bucket/a"));
    assert_false(was_sent(test->server, 1, "Authorization") || was_sent(test->server, 1, "x-amz"));
}

static void credentials_follow_a_redirect_within_their_origin(void **state) {
    rig *test = *state;
    set_credentials(test);
    SCRIPT(test->server, redirect_to("/moved"), {.action = SERVE}, redirect_to("/moved"), {.action = SERVE});
    expect_ok(rig_try(test, with_password(test)));
    assert_true(was_sent(test->server, 1, "GET /moved HTTP/1.1\r\n") && was_sent(test->server, 1, BASIC));
    expect_ok(rig_try(test, "s3://bucket/a"));
    assert_true(was_sent(test->server, 3, SIGNED));
}

static void credentials_do_not_leave_their_origin_nor_come_back_to_it(void **state) {
    rig *test = *state;
    set_credentials(test);
    server *other = server_start();
    const char *urls[] = {with_password(test), "s3://bucket/a"};
    for (size_t i = 0; i < COUNT_OF(urls); i++) {
        SCRIPT(test->server, redirect_to(server_url(other)), {.action = SERVE});
        SCRIPT(other, redirect_to(test->url));
        expect_ok(rig_try(test, urls[i]));
        assert_true(was_sent(test->server, 0, "Authorization"));
        const char *secrets[] = {"Authorization", "TOKEN", "Signature"};
        for (size_t k = 0; k < COUNT_OF(secrets); k++)
            assert_false(was_sent(other, 0, secrets[k]) || was_sent(test->server, 1, secrets[k]));
        assert_true(was_sent(other, 0, "\r\nRange: bytes=-131072\r\n"));
    }
    server_stop(other);
}

static void redirects_are_limited_in_number_and_in_scheme(void **state) {
    rig *test = *state;
    const char *cases[][2] = {{"/again?secret", "after 8 redirects, which is the most"},
                              {"file:///dev/null", "to something other than an http:// or https:// URL"},
                              {"s3://bucket/a", "to something other than an http:// or https:// URL"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCRIPT(test->server, redirect_to(cases[i][0]));
        expect_error(
            rig_try(test, test->url), REMOTE_FAILED,
            said("[%s] GET of the last 131072 bytes failed after 1 attempt: HTTP 307 %s", test->url, cases[i][1]));
    }
}

static void no_input_adds_a_header(void **state) {
    rig *test = *state;
    const char *line = "x\r\nX-Added: 1",
               *not_visible = "contains a blank, a control character or text that is not ASCII";
    const struct {
        int32_t option;
        const char *message;
    } cases[] = {
        {CREAK_REMOTE_ACCESS_KEY_ID, said("The access key id %s", not_visible)},
        {CREAK_REMOTE_SECRET_ACCESS_KEY, said("The secret access key %s", not_visible)},
        {CREAK_REMOTE_SESSION_TOKEN, said("The session token %s", not_visible)},
        {CREAK_REMOTE_REGION, "The region 'x\\r\\nX-Added: 1' is not up to 64 letters, digits, '-' and '_'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        set_credentials(test);
        expect_ok(creak_remote_set_text(test->remote, cases[i].option, line));
        expect_error(rig_try(test, "s3://bucket/a"), BAD_URL, said("[s3://bucket/a] %s", cases[i].message));
        expect_ok(creak_remote_set_text(test->remote, cases[i].option, NULL));
    }
    expect_error(rig_try(test, said("%s?%s", test->url, line)), BAD_URL,
                 said("[%s] The URL cannot be used: it contains a control character", test->url));
    expect_error(rig_try(test, said("http://x%%0d%%0aX-Added:1@%s", test->url + strlen("http://"))), BAD_URL,
                 "The URL cannot be used: its host, port or credentials are malformed");
    assert_int_equal(server_requests(test->server), 0);

    expect_ok(rig_try(test, said("s3://bucket/%s", line)));
    assert_true(was_sent(test->server, 0, "GET /bucket/x%0D%0AX-Added%3A%201 HTTP/1.1\r\n"));
}

static void a_presigned_address_is_not_signed_again(void **state) {
    rig *test = *state;
    set_credentials(test);
    SCRIPT(test->server, redirect_to("/moved?X-Amz-Signature=1"), {.action = SERVE});
    expect_ok(rig_try(test, "s3://bucket/a"));
    assert_false(was_sent(test->server, 1, "Authorization"));
}

static void a_remembered_address_gets_no_credentials_either(void **state) {
    rig *test = *state;
    server *other = server_start();
    server_put(other, test->object);
    SCRIPT(test->server, redirect_to(server_url(other)));
    input in;
    expect_ok(rig_open(test, with_password(test), &in));
    expect_ok(rig_read(test, &in, 0, 10));
    assert_int_equal(server_requests(test->server), 1);
    assert_false(was_sent(other, 1, "Authorization"));
    input_close(&in);
    server_stop(other);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        rig_test(a_url_is_sent_whole_and_named_without_its_secrets),
        rig_test(s3_requests_are_signed_unless_anonymous),
        rig_test(credentials_follow_a_redirect_within_their_origin),
        rig_test(credentials_do_not_leave_their_origin_nor_come_back_to_it),
        rig_test(redirects_are_limited_in_number_and_in_scheme),
        rig_test(no_input_adds_a_header),
        rig_test(a_presigned_address_is_not_signed_again),
        rig_test(a_remembered_address_gets_no_credentials_either),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
