/* Signatures, regions and the keys of a credential_process. */
#include "remote/signature.h"
#include "remote/support/rig.h"
#include "remote/words.h"
#include "support/scratch.h"

#include <stdio.h>
#include <time.h>

#define HOST "host:examplebucket.s3.amazonaws.com\n"
#define HASH_AND_DATE "x-amz-content-sha256:" EMPTY_PAYLOAD_HASH "\nx-amz-date:20130524T000000Z\n"

/* The three GETs among the examples of "Signature Calculations for the Authorization Header", in S3's API reference,
 * and the last of them in other spellings. Nothing is sent. */
static void the_published_examples_give_their_signatures(void **state) {
    (void)state;
    const access_keys keys = {"AKIAIOSFODNN7EXAMPLE", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY", NULL};
    const char *of_listing = "34b48302e7b5fa45bde8084f4b7868a86f0a534bc59db6670ed5711ef69dc6f7";
    const char *cases[][4] = {
        {"/test.txt", HOST "range:bytes=0-9\n" HASH_AND_DATE, "host;range",
         "f0e8bdb87c964420e857bd35b5d6ed310bd44f0170aba48dd91039c6036bdb41"},
        {"/?lifecycle", HOST HASH_AND_DATE, "host", "fea454ca298b7da1c68078a5d1bdbfbbe0d65c699e0f91ac7a200a0136783543"},
        {"/?max-keys=2&prefix=J", HOST HASH_AND_DATE, "host", of_listing},
        {"?prefix=%4a&&max%2dkeys=2", HOST HASH_AND_DATE, "host", of_listing},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *header =
            authorization_header(&keys, (signed_request){cases[i][0], cases[i][1], "20130524T000000Z", "us-east-1"});
        assert_string_equal(header,
                            said("Authorization: AWS4-HMAC-SHA256 Credential=%s/20130524/us-east-1/s3/aws4_request, "
                                 "SignedHeaders=%s;x-amz-content-sha256;x-amz-date, Signature=%s",
                                 keys.id, cases[i][2], cases[i][3]));
        free(header);
    }
}

static void set_keys(void) {
    setenv("AWS_ACCESS_KEY_ID", "K", 1);
    setenv("AWS_SECRET_ACCESS_KEY", "s", 1);
}

static void a_bucket_is_followed_to_its_region_once_for_all_urls(void **state) {
    rig *test = *state;
    set_keys();
    expect_ok(creak_remote_set(test->remote, CREAK_REMOTE_MAX_RETRIES, 0));
    const step moved[] = {
        {ANSWER, 301, "x-amz-bucket-region: eu-north-1\r\n", NULL},
        {ANSWER, 307, "x-amz-bucket-region: eu-north-1\r\nLocation: /elsewhere\r\n", NULL},
        {ANSWER, 400, NULL, "<Error><Code>AuthorizationHeaderMalformed</Code><Region>eu-north-1</Region></Error>"},
    };
    for (size_t i = 0; i < COUNT_OF(moved); i++) {
        SCRIPT(test->server, moved[i], {.action = SERVE});
        expect_ok(rig_try(test, said("s3://b%zu/a", i)));
        expect_ok(rig_try(test, said("s3://b%zu/b", i)));
        assert_true(was_sent(test->server, 0, "/us-east-1/s3/"));
        assert_true(was_sent(test->server, 1, "/eu-north-1/s3/") && was_sent(test->server, 1, said("GET /b%zu/a ", i)));
        assert_true(was_sent(test->server, 2, "/eu-north-1/s3/"));
    }
    SCRIPT(test->server, {ANSWER, 301, "x-amz-bucket-region: a\r\n", NULL},
           {ANSWER, 301, "x-amz-bucket-region: b\r\n", NULL}, {ANSWER, 301, "x-amz-bucket-region: c\r\n", NULL},
           {ANSWER, 301, "x-amz-bucket-region: a.b/\r\n", NULL});
    const char *start = "[s3://b/t/] GET of the listing failed after 1 attempt: HTTP 301; the bucket is in region";
    expect_error(rig_try(test, "s3://b/t/"), REMOTE_FAILED, said("%s 'c', and the request was made for 'b'", start));
    expect_error(rig_try(test, "s3://b/t/"), REMOTE_FAILED, said("%s 'a.b/', and the request was made for 'b'", start));
}

/* The server plays the proxy, and sees the host that is asked for. Nothing goes further. */
static void the_host_is_signed_without_a_default_port(void **state) {
    rig *test = *state;
    set_keys();
    setenv("http_proxy", server_url(test->server), 1);
    expect_ok(creak_remote_set_text(test->remote, CREAK_REMOTE_ENDPOINT, "http://store.invalid:80"));
    expect_ok(rig_try(test, "s3://b/a"));
    assert_non_null(strcasestr(server_request(test->server, 0), "\r\nHost: store.invalid\r\n"));
}

static void commands_are_split_as_a_shell_would_and_nothing_is_expanded(void **state) {
    (void)state;
    const char *cases[][2] = {
        {" a\tb\n c ", "a|b|c|"},
        {"'a b'\"c\" '' $HOME ~ * ; #", "a bc||$HOME|~|*|;|#|"},
        {"a\\ b '\\' \"\\\"\\\\\\n\"", "a b|\\|\"\\\\n|"},
        {"a 'b", ""},
        {"a\\", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char **words = split_words(cases[i][0]);
        const char *joined = "";
        for (char **each = words; *each; each++)
            joined = said("%s%s|", joined, *each);
        assert_string_equal(joined, cases[i][1]);
        free(words);
    }
}

static void set_process(const char *command) {
    put_text(".aws/config", said("[default]\ncredential_process = %s\n", command));
}

/* `rest` is more of the JSON object. */
static void put_keys(const char *id, const char *rest) {
    put_text("my keys", said("{\"Version\": 1, \"AccessKeyId\": \"%s\", \"SecretAccessKey\": \"s\"%s}", id, rest));
}

static const char *expiring_in(time_t seconds, const char *zone) {
    char text[32];
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", gmtime(&(time_t){time(NULL) + seconds}));
    return said(", \"Expiration\": \"%s%s\"", text, zone);
}

static void expect_signed_by(rig *test, const input *in, const char *id) {
    SCRIPT(test->server, {.action = SERVE});
    expect_ok(rig_read(test, in, 0, 10));
    assert_true(was_sent(test->server, 0, said("Credential=%s/", id)));
}

static void keys_are_renewed_when_they_expire_and_not_before(void **state) {
    rig *test = *state;
    set_process("cat 'my keys'");
    put_keys("FIRST", said("%s, \"SessionToken\": \"T\"", expiring_in(3600, ".5+02:00"))); /* an hour ago */
    input in;
    expect_ok(rig_open(test, "s3://b/a", &in));
    assert_true(was_sent(test->server, 0, "Credential=FIRST/") && was_sent(test->server, 0, "security-token: T\r\n"));
    put_keys("SECOND", expiring_in(3600, "Z"));
    expect_signed_by(test, &in, "SECOND");
    assert_false(was_sent(test->server, 0, "security-token"));
    put_keys("THIRD", ", \"Expiration\": null");
    expect_signed_by(test, &in, "SECOND");
    expect_ok(rig_try(test, "s3://b/other"));
    assert_true(was_sent(test->server, 1, "Credential=SECOND/"));

    /* The store has the last word. */
    const step expired = {ANSWER, 400, NULL, "<Error><Code>ExpiredToken</Code></Error>"};
    SCRIPT(test->server, expired, {.action = SERVE}, expired);
    expect_ok(rig_read(test, &in, 0, 10));
    assert_true(was_sent(test->server, 1, "Credential=THIRD/"));
    expect_error(rig_read(test, &in, 0, 10), REMOTE_FAILED,
                 "[s3://b/a] GET of bytes 0-9 failed after 1 attempt: HTTP 400 (ExpiredToken); renew the credentials");
    assert_int_equal(server_requests(test->server), 4);
    input_close(&in);
}

static void a_process_that_fails_is_explained_and_nothing_is_sent(void **state) {
    rig *test = *state;
    const char *keys = "echo '{\"Version\": 1, \"AccessKeyId\": \"K\"";
    const char *cases[][2] = {
        {"./absent SECRET", "cannot run './absent': No such file or directory"},
        {"echo 'SECRET", "ends inside quotes or after a backslash"},
        {"sh -c 'echo SECRET; (echo; echo Log in again) >&2; exit 3'", "exited with status 3: Log in again"},
        {"sh -c 'kill -TERM $$'", "was ended by signal 15"},
        {"echo SECRET", "printed something other than JSON (line 1, column 6)"},
        {"echo '{\"Version\": 2}'", "printed no \"Version\": 1"},
        {said("%s}'", keys), "printed no \"SecretAccessKey\""},
        {said("%s, \"SecretAccessKey\": \"a b\"}'", keys),
         "printed a blank, a control character or text that is not ASCII in the secret access key"},
        {said("%s, \"SecretAccessKey\": \"s\", \"Expiration\": \"soon\"}'", keys),
         "printed an \"Expiration\" that is not a time such as 2026-01-31T12:00:00Z"},
        {"head -c 1100000 /dev/zero", "printed more than 1 MiB"},
        {"sleep 60", "did not end within 10 ms"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        if (i + 1 == COUNT_OF(cases))
            expect_ok(creak_remote_set(test->remote, CREAK_REMOTE_STALL_TIMEOUT_MS, 1));
        set_process(cases[i][0]);
        expect_error(rig_try(test, "s3://b/a"), REMOTE_FAILED,
                     said("[s3://b/a] The credential_process of the profile 'default' %s", cases[i][1]));
    }
    assert_int_equal(server_requests(test->server), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        rig_test(the_published_examples_give_their_signatures),
        rig_test(a_bucket_is_followed_to_its_region_once_for_all_urls),
        rig_test(the_host_is_signed_without_a_default_port),
        rig_test(commands_are_split_as_a_shell_would_and_nothing_is_expanded),
        rig_test(keys_are_renewed_when_they_expire_and_not_before),
        rig_test(a_process_that_fails_is_explained_and_nothing_is_sent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
