/* URLs, options, variables and the shared files. Nothing here makes a request. */
#include "remote/environment.h"
#include "remote/request.h"
#include "remote/support/rig.h"
#include "support/scratch.h"

#include <stdio.h>

static const char *or_dash(const char *string) {
    return string ? string : "-";
}

/* Completes settings in which only `option` is set, and describes them. */
static creak_error *complete(int32_t option, const char *value, char description[256]) {
    settings all = settings_default();
    expect_ok(settings_set_text(&all, option, value));
    creak_error *error = settings_complete_for_s3(&all, "s3://b");
    snprintf(description, 256, "%s %s %s %s %s %s",
             or_dash(all.credential_process ? all.credential_process : all.keys.id), or_dash(all.keys.secret),
             or_dash(all.keys.token), or_dash(all.region), or_dash(all.endpoint), or_dash(all.ca_file));
    settings_clear(&all);
    return error;
}

static void expect_settings(int32_t option, const char *value, const char *expected) {
    char description[256];
    expect_ok(complete(option, value, description));
    assert_string_equal(description, expected);
}

static void expect_defaults(const char *expected) {
    expect_settings(CREAK_REMOTE_REGION, NULL, expected);
}

static creak_error *complete_with(int32_t option, const char *value) {
    char description[256];
    return complete(option, value, description);
}

static void the_api_outranks_variables_which_outrank_files(void **state) {
    (void)state;
    expect_defaults("- - - us-east-1 - -");
    put_text(".aws/config", "[default]\nregion = config\nendpoint_url = http://config\nca_bundle = config.pem\n"
                            "aws_access_key_id = C\naws_secret_access_key = c\naws_session_token = ct\n");
    expect_defaults("C c ct config http://config config.pem");
    put_text(".aws/credentials", "[default]\naws_access_key_id = F\naws_secret_access_key = f\n");
    expect_defaults("F f - config http://config config.pem");

    setenv("AWS_SESSION_TOKEN", "et", 1);
    setenv("AWS_DEFAULT_REGION", "default", 1);
    setenv("AWS_ENDPOINT_URL", "http://any", 1);
    setenv("AWS_REGION", "", 1);
    expect_defaults("F f - default http://any config.pem");
    setenv("AWS_ACCESS_KEY_ID", "E", 1);
    setenv("AWS_SECRET_ACCESS_KEY", "e", 1);
    setenv("AWS_REGION", "env", 1);
    setenv("AWS_ENDPOINT_URL_S3", "http://s3", 1);
    setenv("AWS_CA_BUNDLE", "env.pem", 1);
    expect_defaults("E e et env http://s3 env.pem");
    expect_settings(CREAK_REMOTE_REGION, "api", "E e et api http://s3 env.pem");
    expect_settings(CREAK_REMOTE_PROFILE, "default", "F f - env http://s3 env.pem");
}

static void profiles_and_files_can_be_chosen(void **state) {
    (void)state;
    put_text("keys", "[default]\naws_access_key_id = D\n[work]\naws_access_key_id = W\naws_secret_access_key = w\n");
    put_text("more", "[sso-session work]\nregion = no\n[profile work]\nregion = there\n");
    setenv("AWS_SHARED_CREDENTIALS_FILE", "keys", 1);
    setenv("AWS_CONFIG_FILE", "~/more", 1);
    setenv("AWS_PROFILE", "work", 1);
    expect_defaults("W w - there - -");
    expect_error(complete_with(CREAK_REMOTE_PROFILE, "wrok"), BAD_URL,
                 "[s3://b] Neither the credentials file nor the config file has a profile 'wrok'");
    expect_error(complete_with(CREAK_REMOTE_PROFILE, "default"), BAD_URL,
                 "[s3://b] The credentials have an access key id and no secret access key");
    expect_error(complete_with(CREAK_REMOTE_SECRET_ACCESS_KEY, "s"), BAD_URL,
                 "[s3://b] The credentials have a secret access key and no access key id");
    unsetenv("HOME");
    expect_defaults("W w - us-east-1 - -");
    setenv("AWS_CONFIG_FILE", ".", 1);
    expect_defaults("W w - us-east-1 - -");
    setenv("STEM", "mo", 1);
    setenv("END", "re", 1);
    setenv("AWS_CONFIG_FILE", "./${STEM}$END", 1);
    expect_defaults("W w - there - -");
    setenv("AWS_CONFIG_FILE", "/dev/zero", 1);
    expect_error(complete_with(CREAK_REMOTE_REGION, NULL), OPEN_FAILED,
                 "[s3://b] Cannot read '/dev/zero': File too large");
}

static void files_are_read_as_editors_and_people_write_them(void **state) {
    (void)state;
    const char *files[] = {
        "[default]\naws_access_key_id=K\naws_secret_access_key=s/+#=",
        "\xef\xbb\xbf[default]\r\naws_access_key_id = K\r\naws_secret_access_key = s/+#=\r\n",
        "# keys\n\n [ default ] ; mine\n\tAWS_ACCESS_KEY_ID\t=\tK  # old\n;x\naws_secret_access_key : \"s/+#=\" \n",
        "[default]\raws_access_key_id = K\raws_secret_access_key = s/+#=\r",
        "[DEFAULT]\naws_secret_access_key = s/+#=\n[default]\n  aws_access_key_id = K\n  output = json\n",
        "[other]\n[default]\ns3 =\n  max = 1\naws_access_key_id = K\naws_secret_access_key = s/+#=\n[x]\n",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        put_text(".aws/credentials", files[i]);
        expect_defaults("K s/+#= - us-east-1 - -");
    }
}

static void a_malformed_file_is_refused_by_line_and_never_quoted(void **state) {
    (void)state;
    const char *cases[][2] = {
        {"[default]\nSECRET\n", "Line 2 of './.aws/credentials' is not of the form 'name = value'"},
        {"\n[default\n", "Line 2 of './.aws/credentials' opens a section and has no ']'"},
        {"aws_secret_access_key = SECRET", "Line 1 of './.aws/credentials' comes before any '[profile]' line"},
        {"[a]\nb = 1\nB = 2\n", "Line 3 of './.aws/credentials' repeats a setting of its section"},
        {"[a]\r\n[b]\r\n[a]\r\n", "Line 3 of './.aws/credentials' repeats a section"},
        {"[default]\naws_access_key_id = K\n\n aws_secret_access_key = SECRET\n",
         "In the profile 'default', an indented line continues the value of aws_access_key_id; remove the indent"},
        {"[default]\naws_access_key_id =\naws_secret_access_key = SECRET\n",
         "The credentials have a secret access key and no access key id"},
        {"[default]\nservices = mine\n",
         "The profile 'default' names the section [services mine], which the config file lacks"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        put_text(".aws/credentials", cases[i][0]);
        expect_error(complete_with(CREAK_REMOTE_REGION, NULL), BAD_URL, said("[s3://b] %s", cases[i][1]));
    }
    put_file(".aws/credentials", "\xff\xfe[\0d\0", 6);
    expect_error(complete_with(CREAK_REMOTE_REGION, NULL), BAD_URL,
                 "[s3://b] Line 1 of './.aws/credentials' holds a NUL, as UTF-16 does; save the file as UTF-8");
}

/* Under the config file's default profile, with these lines. */
static creak_error *bucket_url(const char *text, const char *lines, int64_t path_style, const char *expected) {
    put_text(".aws/config", said("[default]\n%s", lines));
    settings all = settings_default();
    all.path_style = path_style;
    s3_url url;
    creak_error *error = s3_url_parse(text, &url);
    if (!error)
        error = settings_complete_for_s3(&all, url.name);
    if (!error) {
        char *found = s3_bucket_url(url.bucket, &all, all.region);
        assert_string_equal(found, expected);
        free(found);
    }
    s3_url_clear(&url);
    settings_clear(&all);
    return error;
}

#define VIRTUAL "s3 =\n  addressing_style = virtual\n"

static void buckets_are_addressed_by_host_or_by_path(void **state) {
    (void)state;
    const char *cases[][3] = {
        {"s3://lake/a", "region = eu-west-1", "https://lake.s3.eu-west-1.amazonaws.com"},
        {"S3://lake", "s3 =\n addressing_style = path", "https://s3.us-east-1.amazonaws.com/lake"},
        {"s3://my.lake/a", VIRTUAL, "https://s3.us-east-1.amazonaws.com/my.lake"},
        {"s3://lake/a", "region = aws-global", "https://lake.s3.us-east-1.amazonaws.com"},
        {"s3://lake/a", "region = cn-north-1", "https://lake.s3.cn-north-1.amazonaws.com.cn"},
        {"s3://lake/a", "region = us-gov-west-1", "https://lake.s3.us-gov-west-1.amazonaws.com"},
        {"s3://lake/a", "region = us-iso-east-1", "https://lake.s3.us-iso-east-1.c2s.ic.gov"},
        {"s3://lake/a", "region = us-isob-east-1", "https://lake.s3.us-isob-east-1.sc2s.sgov.gov"},
        {"s3://lake/a", "region = eu-isoe-west-1", "https://lake.s3.eu-isoe-west-1.cloud.adc-e.uk"},
        {"s3://lake/a", "region = us-isof-south-1", "https://lake.s3.us-isof-south-1.csp.hci.ic.gov"},
        {"s3://lake/a", "region = eusc-de-east-1", "https://lake.s3.eusc-de-east-1.amazonaws.eu"},
        {"s3://lake/a", "use_fips_endpoint = True\ns3 =\n use_dualstack_endpoint = true",
         "https://lake.s3-fips.dualstack.us-east-1.amazonaws.com"},
        {"s3://lake/a", "endpoint_url = http://store:9000/base//", "http://store:9000/base/lake"},
        {"s3://lake/a", VIRTUAL "endpoint_url = https://store.example/", "https://lake.store.example"},
        {"s3://lake/a", VIRTUAL "endpoint_url = http://127.0.0.1:9000", "http://127.0.0.1:9000/lake"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_ok(bucket_url(cases[i][0], cases[i][1], CREAK_UNKNOWN, cases[i][2]));
    expect_ok(bucket_url("s3://lake", VIRTUAL, 1, "https://s3.us-east-1.amazonaws.com/lake"));
    expect_ok(bucket_url("s3://lake", "endpoint_url = http://store", 0, "http://lake.store"));
}

static void only_the_endpoint_of_s3_counts(void **state) {
    (void)state;
    const char *aws = "https://b.s3.us-east-1.amazonaws.com";
    const char *services =
        "services = mine\nendpoint_url = http://all\n[services mine]\nsqs =\n  endpoint_url = http://sqs\n";
    const char *cases[][2] = {
        {"dynamodb =\n  endpoint_url = http://other\n", aws},
        {"s3 =\n  endpoint_url = http://only-counts-under-services\n", aws},
        {"output = json\n\n# goes on\n  endpoint_url = http://other\n", aws},
        {"dynamodb =\n  endpoint_url = http://other\nendpoint_url = http://all\n", "http://all/b"},
        {services, "http://all/b"},
        {said("%ss3 =\n  endpoint_url_x = no\n  endpoint_url=http://s3\n  a = b\n", services), "http://s3/b"},
        {"endpoint_url = http://all\nignore_configured_endpoint_urls = true\n", aws},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_ok(bucket_url("s3://b", cases[i][0], CREAK_UNKNOWN, cases[i][1]));
    setenv("AWS_ENDPOINT_URL", "http://variable", 1);
    expect_ok(bucket_url("s3://b", cases[5][0], CREAK_UNKNOWN, "http://variable/b"));
    setenv("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS", "TRUE", 1);
    expect_ok(bucket_url("s3://b", cases[5][0], CREAK_UNKNOWN, aws));
    expect_settings(CREAK_REMOTE_ENDPOINT, "http://api", "- - - us-east-1 http://api -");
}

static void each_file_has_its_own_form_of_section(void **state) {
    (void)state;
    put_text(".aws/credentials", "[profile work]\nregion = no\n");
    put_text(".aws/config",
             "[work]\nregion = no\n[default]\nregion = old\n[profile default]\n[profile \"my work\"]\nregion = yes\n");
    expect_error(
        complete_with(CREAK_REMOTE_PROFILE, "work"), BAD_URL,
        "[s3://b] Neither the credentials file nor the config file has a profile 'work'; in the config file, its "
        "section must start '[profile '");
    expect_settings(CREAK_REMOTE_PROFILE, "my work", "- - - yes - -");
    expect_defaults("- - - us-east-1 - -");
}

#define KEYS "aws_access_key_id = K\naws_secret_access_key = s\n"

static void the_older_name_of_the_token_comes_first(void **state) {
    (void)state;
    put_text(".aws/config", "[default]\n" KEYS "aws_session_token = new\naws_security_token = old\n");
    setenv("AWS_SECRET_ACCESS_KEY", "e", 1);
    expect_defaults("K s old us-east-1 - -");
    setenv("AWS_ACCESS_KEY_ID", "E", 1);
    setenv("AWS_SESSION_TOKEN", "new", 1);
    setenv("AWS_SECURITY_TOKEN", "older", 1);
    expect_defaults("E e older us-east-1 - -");
}

static void a_process_comes_between_the_keys_of_the_two_files(void **state) {
    (void)state;
    put_text(".aws/config", "[default]\n" KEYS "credential_process = get 'a' # b\n  --more\n");
    expect_defaults("get 'a' # b\n--more - - us-east-1 - -");
    put_text(".aws/credentials", "[default]\n" KEYS);
    expect_defaults("K s - us-east-1 - -");
}

static const char *kind_not_read(const char *profile, const char *kind, const char *flag) {
    return said(
        "[s3://b] The profile '%s' %s, which creak does not read; add this line to it: credential_process = aws "
        "configure export-credentials%s --format process",
        profile, kind, flag);
}

static void a_profile_of_another_kind_never_gets_other_keys(void **state) {
    (void)state;
    const char *cases[][2] = {
        {"role_arn = r\nsource_profile = work\n", "assumes a role (role_arn)"},
        {"role_arn = r\nweb_identity_token_file = t\n", "uses a web identity (web_identity_token_file)"},
        {"sso_session = s\nsso_account_id = 1\n", "uses SSO (sso_account_id)"},
        {"login_session = s\n", "uses a console login (login_session)"},
        {"sso_session = s\n", "uses SSO"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        put_text(".aws/credentials", i < 3 ? "[work]\n" KEYS : "");
        put_text(".aws/config", said("[profile work]\n%s", cases[i][0]));
        expect_error(complete_with(CREAK_REMOTE_PROFILE, "work"), BAD_URL,
                     kind_not_read("work", cases[i][1], " --profile \"work\""));
        put_text(".aws/config", said("[profile work]\n%scredential_process = export-credentials\n", cases[i][0]));
        expect_settings(CREAK_REMOTE_PROFILE, "work", "export-credentials - - us-east-1 - -");
    }
    put_text(".aws/config", "[default]\nrole_arn = r\nsource_profile = default\ncredential_process = base-keys\n");
    expect_error(complete_with(CREAK_REMOTE_REGION, NULL), BAD_URL, kind_not_read("default", cases[0][1], ""));

    put_text(".aws/config", "[default]\n" KEYS);
    setenv("AWS_WEB_IDENTITY_TOKEN_FILE", "t", 1);
    expect_error(complete_with(CREAK_REMOTE_REGION, NULL), BAD_URL,
                 kind_not_read("default", "uses a web identity (AWS_WEB_IDENTITY_TOKEN_FILE)", ""));
    expect_settings(CREAK_REMOTE_PROFILE, "default", "K s - us-east-1 - -");
    setenv("AWS_ACCESS_KEY_ID", "E", 1);
    setenv("AWS_SECRET_ACCESS_KEY", "e", 1);
    expect_defaults("E e - us-east-1 - -");
}

static void unusable_buckets_and_endpoints_are_refused_without_their_secrets(void **state) {
    (void)state;
    char *endpoints[] = {"localhost:9000", "http://me:secret@store", "http://store?secret", "http://"};
    for (size_t i = 0; i < COUNT_OF(endpoints); i++)
        expect_error(complete_with(CREAK_REMOTE_ENDPOINT, endpoints[i]), BAD_URL,
                     "[s3://b] The endpoint must be an http:// or https:// URL without credentials or a query");
#define NO_BUCKET "The URL cannot be used: a bucket's name, of letters, digits, '-', '.' and '_', must follow s3://"
    expect_error(bucket_url("s3:///a?secret", "", 0, ""), BAD_URL, "[s3:///a] " NO_BUCKET);
    expect_error(bucket_url("s3://../a", "", 0, ""), BAD_URL, "[s3://../a] " NO_BUCKET);
    expect_error(bucket_url("s3://key:sec/ret@b/a", "", 0, ""), BAD_URL, NO_BUCKET);
}

static void web_urls_are_split_into_target_name_and_origin(void **state) {
    (void)state;
    const char *cases[][4] = {
        {"HTTP://h", "HTTP://h", "HTTP://h", "http://h:80"},
        {"https://u:p@h/a%2Fb?q=%2f+#f", "https://h/a%2Fb?q=%2f+", "https://h/a%2Fb", "https://h:443"},
        {"http://h:8/a b/\xc3\xa9@1", "http://h:8/a%20b/%C3%A9@1", "http://h:8/a b/\xc3\xa9@1", "http://h:8"},
        {"http://[::1]:8?u@x", "http://[::1]:8?u@x", "http://[::1]:8", "http://[::1]:8"},
    };
    web_url url;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_ok(web_url_parse(cases[i][0], &url));
        assert_string_equal(url.target, cases[i][1]);
        assert_string_equal(url.name, cases[i][2]);
        assert_string_equal(url.origin, cases[i][3]);
        web_url_clear(&url);
    }
    expect_error(web_url_parse("ftp://h/a?secret", &url), BAD_URL,
                 "[ftp://h/a] The URL cannot be used: it does not start with http://, https:// or s3://");
    expect_error(web_url_parse("http://me:sec/ret@h/a", &url), BAD_URL,
                 "The URL cannot be used: its host, port or credentials are malformed");
}

static void waits_double_up_to_a_limit_and_are_jittered(void **state) {
    (void)state;
    assert_int_equal(backoff_ms(200, 1, 0), 200);
    assert_int_equal(backoff_ms(200, 1, 100), 100);
    assert_int_equal(backoff_ms(200, 3, 0), 800);
    assert_int_equal(backoff_ms(200, 100, 0), 20000);
    assert_int_equal(backoff_ms(60000, 2, 0), 60000);
    assert_int_equal(backoff_ms(0, 5, UINT32_MAX), 0);
    for (uint32_t random = 0; random < 1000; random++)
        assert_in_range(backoff_ms(200, 2, random * 2654435761U), 200, 400);
}

static void wrong_calls_are_misuse(void **state) {
    (void)state;
    creak_remote *remote;
    expect_error(creak_remote_new(NULL), BAD_ARGUMENT, "The result of creak_remote_new is NULL");
    expect_ok(creak_remote_new(&remote));
    expect_error(creak_remote_set(remote, CREAK_REMOTE_MAX_RETRIES, -1), BAD_ARGUMENT,
                 "CREAK_REMOTE_MAX_RETRIES is -1, and must be from 0 to 100");
    expect_error(creak_remote_set(remote, CREAK_REMOTE_REGION, 1), BAD_ARGUMENT,
                 "No remote option that takes a number is numbered 101");
    expect_error(creak_remote_set_text(remote, CREAK_REMOTE_ANONYMOUS, "1"), BAD_ARGUMENT,
                 "No remote option that takes text is numbered 6");
    expect_error(creak_remote_add(remote, NULL, NULL), BAD_ARGUMENT, "The scan or URL of creak_remote_add is NULL");
    expect_error(creak_remote_set(NULL, 1, 1), BAD_ARGUMENT, "The creak_remote is NULL");
    expect_error(creak_remote_set_text(NULL, 101, ""), BAD_ARGUMENT, "The creak_remote is NULL");
    expect_error(creak_remote_add(NULL, NULL, NULL), BAD_ARGUMENT, "The creak_remote is NULL");
    creak_remote_free(remote);
    creak_remote_free(NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        rig_test(the_api_outranks_variables_which_outrank_files),
        rig_test(profiles_and_files_can_be_chosen),
        rig_test(files_are_read_as_editors_and_people_write_them),
        rig_test(a_malformed_file_is_refused_by_line_and_never_quoted),
        rig_test(buckets_are_addressed_by_host_or_by_path),
        rig_test(only_the_endpoint_of_s3_counts),
        rig_test(each_file_has_its_own_form_of_section),
        rig_test(the_older_name_of_the_token_comes_first),
        rig_test(a_process_comes_between_the_keys_of_the_two_files),
        rig_test(a_profile_of_another_kind_never_gets_other_keys),
        rig_test(unusable_buckets_and_endpoints_are_refused_without_their_secrets),
        rig_test(web_urls_are_split_into_target_name_and_origin),
        rig_test(waits_double_up_to_a_limit_and_are_jittered),
        rig_test(wrong_calls_are_misuse),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
