#include "environment.h"

#include "ini.h"
#include "url.h"
#include "words.h"

#include <curl/curl.h>
#include <unistd.h>

/* One profile in the shared credentials and config files of AWS, found as botocore finds it. */

typedef struct profile {
    const char *name; /* borrowed */
    ini_file credentials, config;
    /* Its section in each, or NULL: [NAME] in the first, and [profile NAME] or [default] in the second. */
    const char *credentials_section, *config_section;
} profile;

/* Replaces the first $NAME or ${NAME} from `*position` on whose variable is set. Consumes `path`. */
static char *expand_next_variable(char *path, size_t *position) {
    char *dollar = path + *position + strcspn(path + *position, "$");
    bool has_braces = *dollar && dollar[1] == '{';
    char *start = dollar + (*dollar != 0) + has_braces, *end = start + strspn(start, ALPHANUMERICS "_"), after = *end;
    *end = 0;
    const char *value = *start && (!has_braces || after == '}') ? system_variable(start) : NULL;
    *end = after;
    *position = value ? (size_t)(dollar - path) + strlen(value) : (size_t)(end - path);
    if (!value)
        return path;
    char *expanded = formatted("%.*s%s%s", (int)(dollar - path), path, value, end + has_braces);
    free(path);
    return expanded;
}

static creak_error *read_file(const char *variable, const char *usual_path, const char *url, ini_file *out) {
    const char *chosen = system_variable(variable), *given = chosen ? chosen : usual_path;
    bool in_home = starts_with(given, "~/");
    char *path = formatted("%s%s", in_home ? "${HOME}" : "", given + in_home);
    for (size_t position = 0; path && path[position];)
        path = expand_next_variable(path, &position);
    creak_error *error = path ? ini_read(path, url, out) : remote_no_memory(url);
    free(path);
    return error;
}

/* The last section of the form [KIND NAME], in which the name may be quoted; for a profile, [default] counts too. False
 * without memory. */
static bool find_section(const ini_file *config, const char *kind, const char *name, const char **out) {
    *out = NULL;
    bool is_default = strcmp(kind, "profile") == 0 && strcmp(name, "default") == 0;
    for (size_t i = 0; i < config->count; i++) {
        const char *section = config->items[i].section;
        if (is_default && strcmp(section, "default") == 0)
            *out = section;
        if (config->items[i].key || !starts_with(section, kind))
            continue;
        char **words = split_words(section);
        if (!words)
            return false;
        if (words[0] && words[1] && !words[2] && strcmp(words[1], name) == 0)
            *out = section;
        free(words);
    }
    return true;
}

static creak_error *missing(const profile *chosen, const char *url) {
    bool lacks_prefix = ini_has_section(&chosen->config, chosen->name);
    return REMOTE_ERROR(BAD_URL, url, "Neither the credentials file nor the config file has a profile '%s'%s",
                        chosen->name, lacks_prefix ? "; in the config file, its section must start '[profile '" : "");
}

/* `name` is NULL for the default profile, which alone need not exist. Errors name `url`. `out` is to be cleared either
 * way. */
static creak_error *profile_read(const char *name, const char *url, profile *out) {
    name = name ? name : "default";
    *out = (profile){.name = name};
    creak_error *error = read_file("AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials", url, &out->credentials);
    if (!error)
        error = read_file("AWS_CONFIG_FILE", "~/.aws/config", url, &out->config);
    if (error)
        return error;
    if (!find_section(&out->config, "profile", name, &out->config_section))
        return remote_no_memory(url);
    out->credentials_section = ini_has_section(&out->credentials, name) ? name : NULL;
    bool exists = out->credentials_section || out->config_section;
    return exists || strcmp(name, "default") == 0 ? NULL : missing(out, url);
}

static void profile_clear(profile *chosen) {
    ini_clear(&chosen->credentials);
    ini_clear(&chosen->config);
}

/* From the credentials file, or else from the config file. NULL if neither has it. */
static const char *profile_value(const profile *chosen, const char *key) {
    const char *value = ini_value(&chosen->credentials, chosen->credentials_section, key);
    return value ? value : ini_value(&chosen->config, chosen->config_section, key);
}

/* The `s3` setting of the [services NAME] section that the profile names, or NULL. */
static creak_error *profile_s3_service(const profile *chosen, const char *url, const char **out) {
    const char *name = profile_value(chosen, "services"), *section = NULL;
    if (name && !find_section(&chosen->config, "services", name, &section))
        return remote_no_memory(url);
    *out = ini_value(&chosen->config, section, "s3");
    if (name && !section)
        return REMOTE_ERROR(BAD_URL, url,
                            "The profile '%s' names the section [services %.*s], which the config file lacks",
                            chosen->name, (int)strcspn(name, "\n"), name);
    return NULL;
}

/* The settings, from variables and that profile. */

/* Completing settings. After the first error, the remaining steps only leave it standing. */
typedef struct completion {
    settings *all;
    profile profile;
    bool caller_chose_profile;
    const char *name;
    creak_error *error;
} completion;

static const char *variable(const char *name) {
    const char *value = system_variable(name);
    return value && *value ? value : NULL;
}

static void fill(completion *job, char **slot, const char *value) {
    if (!job->error && !fill_unset(slot, value))
        job->error = remote_no_memory(job->name);
}

/* For a value of the files that cannot hold a blank. botocore would keep quotes around it and a comment after it, and
 * then fail; they are dropped here. */
static void fill_word(completion *job, char **slot, const char *key, const char *value, size_t size) {
    if (job->error || *slot || !value)
        return;
    if (memchr(value, '\n', size)) {
        job->error = REMOTE_ERROR(BAD_URL, job->name,
                                  "In the profile '%s', an indented line continues the value of %s; remove the indent",
                                  job->profile.name, key);
        return;
    }
    size_t word = strcspn(value, " \t\n"), next = word + strspn(value + word, " \t");
    if (next < size && strchr("#;", value[next]))
        size = word;
    bool is_quoted = size >= 2 && strchr("\"'", value[0]) && value[size - 1] == value[0];
    char *copy = is_quoted ? strndup(value + 1, size - 2) : strndup(value, size);
    if (!copy)
        job->error = remote_no_memory(job->name);
    fill(job, slot, copy);
    free(copy);
}

static void fill_from_section(completion *job, char **slot, const ini_file *file, const char *section,
                              const char *key) {
    const char *value = ini_value(file, section, key);
    fill_word(job, slot, key, value, value ? strlen(value) : 0);
}

static void fill_from_profile(completion *job, char **slot, const char *key) {
    const char *value = profile_value(&job->profile, key);
    fill_word(job, slot, key, value, value ? strlen(value) : 0);
}

static void fill_from_nested(completion *job, char **slot, const char *outer_value, const char *key) {
    size_t size = 0;
    const char *value = ini_nested_value(outer_value, key, &size);
    fill_word(job, slot, key, value, size);
}

static bool is_true(const completion *job, const char *variable_name, const char *key) {
    const char *value = variable(variable_name);
    value = value ? value : profile_value(&job->profile, key);
    return value && curl_strequal(value, "true");
}

static void find_endpoint(completion *job) {
    char **endpoint = &job->all->endpoint;
    if (is_true(job, "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS", "ignore_configured_endpoint_urls"))
        return;
    fill(job, endpoint, variable("AWS_ENDPOINT_URL_S3"));
    fill(job, endpoint, variable("AWS_ENDPOINT_URL"));
    const char *service = NULL;
    if (!job->error && !*endpoint)
        job->error = profile_s3_service(&job->profile, job->name, &service);
    fill_from_nested(job, endpoint, service, "endpoint_url");
    fill_from_profile(job, endpoint, "endpoint_url");
}

static void find_addressing(completion *job) {
    settings *all = job->all;
    const char *s3 = profile_value(&job->profile, "s3");
    char *style = NULL, *dual_stack = NULL;
    fill_from_nested(job, &style, s3, "addressing_style");
    fill_from_nested(job, &dual_stack, s3, "use_dualstack_endpoint");
    all->uses_fips = is_true(job, "AWS_USE_FIPS_ENDPOINT", "use_fips_endpoint");
    all->uses_dual_stack = dual_stack ? curl_strequal(dual_stack, "true")
                                      : is_true(job, "AWS_USE_DUALSTACK_ENDPOINT", "use_dualstack_endpoint");
    all->prefers_virtual_host = style && strcmp(style, "virtual") == 0;
    if (style && strcmp(style, "path") == 0 && all->path_style == CREAK_UNKNOWN)
        all->path_style = 1;
    free(style);
    free(dual_stack);
}

static void find_region(completion *job) {
    char **region = &job->all->region;
    fill(job, region, variable("AWS_REGION"));
    fill(job, region, variable("AWS_DEFAULT_REGION"));
    fill_from_profile(job, region, "region");
    if (*region && strcmp(*region, "aws-global") == 0) {
        free(*region);
        *region = NULL;
    }
    fill(job, region, "us-east-1");
    if (!job->error && *region && !is_region_name(*region))
        job->error = REMOTE_ERROR(BAD_URL, job->name, "The region '%s' is not up to %d letters, digits, '-' and '_'",
                                  *region, MAX_REGION_SIZE);
}

/* Keys come whole from one place: a key with another's token would only be refused. */
static bool take_keys_of_section(completion *job, const ini_file *file, const char *section) {
    access_keys *keys = &job->all->keys;
    fill_from_section(job, &keys->id, file, section, "aws_access_key_id");
    if (!keys->id)
        return false;
    fill_from_section(job, &keys->secret, file, section, "aws_secret_access_key");
    fill_from_section(job, &keys->token, file, section, "aws_security_token");
    fill_from_section(job, &keys->token, file, section, "aws_session_token");
    return true;
}

static bool take_keys_of_variables(completion *job) {
    access_keys *keys = &job->all->keys;
    fill(job, &keys->id, variable("AWS_ACCESS_KEY_ID"));
    if (!keys->id)
        return false;
    fill(job, &keys->secret, variable("AWS_SECRET_ACCESS_KEY"));
    fill(job, &keys->token, variable("AWS_SECURITY_TOKEN"));
    fill(job, &keys->token, variable("AWS_SESSION_TOKEN"));
    return true;
}

/* How botocore would get keys for the profile before it looked at any in the files, or NULL. */
static const char *kind_not_read(const completion *job) {
    static const char *const kinds[][2] = {
        {"web_identity_token_file", "uses a web identity (web_identity_token_file)"},
        {"role_arn", "assumes a role (role_arn)"},
        {"sso_account_id", "uses SSO (sso_account_id)"},
        {"sso_role_name", "uses SSO (sso_role_name)"},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (profile_value(&job->profile, kinds[i][0]))
            return kinds[i][1];
    bool has_token_file = !job->caller_chose_profile && variable("AWS_WEB_IDENTITY_TOKEN_FILE");
    return has_token_file ? "uses a web identity (AWS_WEB_IDENTITY_TOKEN_FILE)" : NULL;
}

static void refuse_kind(completion *job, const char *kind) {
    if (job->error)
        return;
    /* With --profile, the AWS tool would ignore a web identity in the variables. */
    bool names_profile = job->caller_chose_profile;
    job->error = REMOTE_ERROR(BAD_URL, job->name,
                              "The profile '%s' %s, which creak does not read; add this line to it: "
                              "credential_process = aws configure export-credentials%s%s%s --format process",
                              job->profile.name, kind, names_profile ? " --profile \"" : "",
                              names_profile ? job->profile.name : "", names_profile ? "\"" : "");
}

/* The process of a profile that is its own source gives the keys that assume the role, and not the role's. */
static bool gives_base_keys(const profile *chosen, const char *process) {
    const char *source = profile_value(chosen, "source_profile");
    return source && strcmp(source, chosen->name) == 0 && !strstr(process, "export-credentials");
}

/* Half of a login, or a secret without its id, is a mistake to report, and no wish to be anonymous. */
static void check_wants_no_keys(completion *job) {
    if (profile_value(&job->profile, "sso_session") || profile_value(&job->profile, "sso_start_url"))
        refuse_kind(job, "uses SSO");
    fill_from_profile(job, &job->all->keys.secret, "aws_secret_access_key");
}

static void find_credentials(completion *job) {
    const profile *chosen = &job->profile;
    if (!job->caller_chose_profile && take_keys_of_variables(job))
        return;
    const char *kind = kind_not_read(job), *process = profile_value(chosen, "credential_process");
    if (!kind && take_keys_of_section(job, &chosen->credentials, chosen->credentials_section))
        return;
    if (!kind && profile_value(chosen, "login_session"))
        kind = "uses a console login (login_session)";
    if (process && *process && !(kind && gives_base_keys(chosen, process)))
        fill(job, &job->all->credential_process, process);
    else if (kind)
        refuse_kind(job, kind);
    else if (!take_keys_of_section(job, &chosen->config, chosen->config_section))
        check_wants_no_keys(job);
}

static creak_error *check_keys(const access_keys *keys, const char *name) {
    if (!keys->id != !keys->secret)
        return REMOTE_ERROR(BAD_URL, name, "The credentials have %s",
                            keys->id ? "an access key id and no secret access key"
                                     : "a secret access key and no access key id");
    const char *unfit = access_keys_unfit_part(keys);
    return unfit ? REMOTE_ERROR(BAD_URL, name, "The %s contains a blank, a control character or text that is not ASCII",
                                unfit)
                 : NULL;
}

creak_error *settings_complete_for_s3(settings *all, const char *name) {
    completion job = {.all = all, .caller_chose_profile = all->profile, .name = name};
    fill(&job, &all->profile, variable("AWS_PROFILE"));
    fill(&job, &all->profile, variable("AWS_DEFAULT_PROFILE"));
    if (!job.error)
        job.error = profile_read(all->profile, name, &job.profile);
    if (!job.error) {
        find_region(&job);
        find_endpoint(&job);
        find_addressing(&job);
        fill(&job, &all->ca_file, variable("AWS_CA_BUNDLE"));
        fill(&job, &all->ca_file, profile_value(&job.profile, "ca_bundle"));
        if (!all->anonymous && !all->keys.id && !all->keys.secret)
            find_credentials(&job);
    }
    profile_clear(&job.profile);
    if (!job.error && all->endpoint)
        job.error = s3_check_endpoint(all->endpoint, name);
    return job.error || all->anonymous ? job.error : check_keys(&all->keys, name);
}

static const char *if_readable(const char *path) {
    return path && access(path, R_OK) == 0 ? path : NULL;
}

/* A libcurl that was built on another system, as in a wheel, names a file that this one may lack. */
static const char *system_certificates(void) {
    static const char *const usual[] = {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                                        "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"};
    const char *found = if_readable(curl_version_info(CURLVERSION_NOW)->cainfo);
    for (size_t i = 0; !found && i < COUNT_OF(usual); i++)
        found = if_readable(usual[i]);
    return found;
}

bool settings_complete_for_tls(settings *all) {
    if (!fill_unset(&all->ca_file, variable("CURL_CA_BUNDLE")))
        return false;
    if (all->ca_file)
        return true;
    const char *file = variable("SSL_CERT_FILE"), *folder = variable("SSL_CERT_DIR");
    if (!file && !folder)
        folder = if_readable(curl_version_info(CURLVERSION_NOW)->capath);
    return fill_unset(&all->ca_file, file ? file : system_certificates()) && fill_unset(&all->ca_folder, folder);
}
