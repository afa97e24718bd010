/* Each allocation of a read fails in turn. The result is `out-of-memory` or the right bytes, and nothing leaks. */
#include "harness/inject.h"
#include "remote/support/rig.h"
#include "support/scratch.h"

#include <stdlib.h>

static creak_error *read_some(rig *test, const char *url) {
    input in;
    creak_error *error = rig_open(test, url, &in);
    if (error)
        return error;
    input_will_read(&in, 0, 2000);
    input_will_read(&in, 2000, 2000);
    const int64_t offsets[] = {0, 1000, 2000, 50000, 51000};
    for (size_t i = 0; !error && i < COUNT_OF(offsets); i++) {
        uint8_t bytes[1000];
        error = input_read(&in, place_of_file(in.name), offsets[i], bytes, sizeof bytes);
        assert_true(error || !memcmp(bytes, (const uint8_t *)test->object.bytes + offsets[i], sizeof bytes));
    }
    error = error ? error : input_check_unchanged(&in);
    input_close(&in);
    return error;
}

static creak_error *read_with_new_remote(rig *test, const char *url) {
    rig own = *test;
    creak_error *error = creak_remote_new(&own.remote);
    if (!error)
        error = creak_remote_set_text(own.remote, CREAK_REMOTE_REGION, "r");
    if (!error) {
        creak_remote_will_add(own.remote, url);
        error = read_some(&own, url);
    }
    creak_remote_free(own.remote);
    return error;
}

static void sweep(rig *test, const char *location, const step *steps, size_t count) {
    for (int64_t failing = 0;; failing++) {
        server_follow(test->server, steps, count);
        inject_start(failing, false);
        creak_error *error = read_with_new_remote(test, location);
        bool fired = inject_stop();
        if (fired && creak_error_reason(error) == CREAK_REASON_OUT_OF_MEMORY)
            creak_error_free(error);
        else
            expect_ok(error);
        assert_int_equal(inject_live_blocks(), 0);
        if (!fired) {
            assert_true(failing > 10);
            return;
        }
    }
}

static void over_http(void **state) {
    rig *test = *state;
    test->object.etag = NULL;
    server_put(test->server, test->object);
    const char *url = said("http://me:secret@%s?query", test->url + strlen("http://"));
    setenv("SSL_CERT_FILE", "unused.pem", 1);
    const step steps[] = {{ANSWER, 307, "Location: /moved\r\n", NULL}, {.action = SERVE}};
    sweep(test, url, steps, COUNT_OF(steps));
    sweep(test, test->url, &(step){.action = IGNORE_RANGE}, 1);
}

static void from_a_prefix(void **state) {
    rig *test = *state;
    put_text(".aws/credentials",
             "[default]\naws_access_key_id = K\naws_secret_access_key = s\naws_session_token = t\n");
    put_text(".aws/config", said("[profile default]\nservices = s\n[services s]\ns3 =\n endpoint_url = %s\n",
                                 server_url(test->server)));
    const step steps[] = {
        {ANSWER, 301, "x-amz-bucket-region: there\r\n", NULL},
        {ANSWER, 200, NULL,
         "<ListBucketResult><IsTruncated>true</IsTruncated><NextContinuationToken>1</NextContinuationToken>"
         "</ListBucketResult>"},
        {ANSWER, 200, NULL,
         "<ListBucketResult><IsTruncated>false</IsTruncated><Contents><Key>t/a</Key></Contents></ListBucketResult>"},
        {.action = SERVE}};
    sweep(test, "s3://b/t/", steps, COUNT_OF(steps));
    put_text(".aws/credentials", "[default]\ncredential_process = echo '{\"Version\": 1, \"AccessKeyId\": \"K\", "
                                 "\"SecretAccessKey\": \"s\"}'\n");
    sweep(test, "s3://b/t/a", &steps[3], 1);
}

static step one_key_or_none(const char *head) {
    return (step){ANSWER, 200, NULL,
                  strstr(head, "prefix=t%2F ")
                      ? "<ListBucketResult><IsTruncated>false</IsTruncated><Contents><Key>t/a</Key>"
                        "</Contents></ListBucketResult>"
                      : "<ListBucketResult><IsTruncated>false</IsTruncated></ListBucketResult>"};
}

static void in_the_search_for_a_table(void **state) {
    rig *test = *state;
    server_decide(test->server, one_key_or_none);
    for (int64_t failing = 0, fired = true; fired; failing++) {
        creak_remote *remote = NULL;
        inject_start(failing, false);
        creak_scan *scan = creak_scan_new(NULL);
        creak_error *error = creak_remote_new(&remote);
        if (!error && !(error = creak_remote_set_text(remote, CREAK_REMOTE_ENDPOINT, server_url(test->server))))
            error = creak_remote_add(remote, scan, "s3://b/t/");
        creak_scan_free(scan);
        creak_remote_free(remote);
        fired = inject_stop();
        assert_true(!error || (fired && creak_error_reason(error) == CREAK_REASON_OUT_OF_MEMORY));
        creak_error_free(error);
        assert_int_equal(inject_live_blocks(), 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {rig_test(over_http), rig_test(from_a_prefix),
                                       rig_test(in_the_search_for_a_table)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
