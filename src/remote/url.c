#include "url.h"

#include <ctype.h>
#include <curl/curl.h>
#include <stdio.h>

#define UNRESERVED ALPHANUMERICS "-._~"
#define RESERVED "!#$%&'()*+,/:;=?@[]"
#define S3_SCHEME "s3://"

/* Escapes, in the first `size` bytes, all but those in `kept`. */
static char *escaped(const char *string, size_t size, const char *kept) {
    char *result = malloc(size * 3 + 1), *at = result;
    if (!result)
        return NULL;
    for (size_t i = 0; i < size; i++)
        if (string[i] && strchr(kept, string[i]))
            *at++ = string[i];
        else
            at += sprintf(at, "%%%02X", (unsigned char)string[i]);
    *at = 0;
    return result;
}

size_t url_unescape(char *string) {
    char *out = string;
    for (const char *at = string; *at; at++) {
        bool is_escape = at[0] == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]);
        *out++ = (char)(is_escape ? strtol((char[]){at[1], at[2], 0}, NULL, 16) : *at);
        at += is_escape ? 2 : 0;
    }
    *out = 0;
    return (size_t)(out - string);
}

char *url_canonical(const char *part, size_t size, bool is_path) {
    char *plain = strndup(part, size);
    char *result = plain ? escaped(plain, url_unescape(plain), is_path ? UNRESERVED "/" : UNRESERVED) : NULL;
    free(plain);
    return result;
}

/* The length of `scheme` if the URL starts with it, or 0. */
static size_t scheme_size(const char *url, const char *scheme) {
    return curl_strnequal(url, scheme, strlen(scheme)) ? strlen(scheme) : 0;
}

/* In a URL that does not parse there is no telling where a password ends, so one that may hold any is not named. */
static creak_error *unusable(const char *url, const char *problem) {
    char *name = strchr(url, '@') ? NULL : strndup(url, strcspn(url, "?#"));
    creak_error *error = REMOTE_ERROR(BAD_URL, name, "The URL cannot be used: %s", problem);
    free(name);
    return error;
}

/* A part that is absent is NULL. */
static CURLUcode get_part(CURLU *parsed, CURLUPart part, unsigned flags, char **out) {
    char *value = NULL;
    CURLUcode code = curl_url_get(parsed, part, &value, flags);
    if (code == CURLUE_NO_USER || code == CURLUE_NO_PASSWORD)
        return CURLUE_OK;
    if (code == CURLUE_OK && !(*out = strdup(value)))
        code = CURLUE_OUT_OF_MEMORY;
    curl_free(value);
    return code;
}

/* Reads a URL's part before its path. */
static CURLUcode parse_authority(const char *url, size_t size, web_url *out) {
    char *start = strndup(url, size), *scheme = NULL, *host = NULL, *port = NULL;
    CURLU *parsed = curl_url();
    CURLUcode code = start && parsed ? curl_url_set(parsed, CURLUPART_URL, start, 0) : CURLUE_OUT_OF_MEMORY;
    const struct {
        CURLUPart part;
        unsigned flags;
        char **out;
    } parts[] = {{CURLUPART_SCHEME, 0, &scheme},
                 {CURLUPART_HOST, 0, &host},
                 {CURLUPART_PORT, CURLU_DEFAULT_PORT, &port},
                 {CURLUPART_USER, CURLU_URLDECODE, &out->user},
                 {CURLUPART_PASSWORD, CURLU_URLDECODE, &out->password}};
    for (size_t i = 0; code == CURLUE_OK && i < COUNT_OF(parts); i++)
        code = get_part(parsed, parts[i].part, parts[i].flags, parts[i].out);
    if (code == CURLUE_OK && !(out->origin = formatted("%s://%s:%s", scheme, host, port)))
        code = CURLUE_OUT_OF_MEMORY;
    curl_url_cleanup(parsed);
    free(start);
    free(scheme);
    free(host);
    free(port);
    return code;
}

creak_error *web_url_parse(const char *url, web_url *out) {
    *out = (web_url){0};
    size_t scheme = scheme_size(url, "http://") + scheme_size(url, "https://");
    if (!scheme)
        return unusable(url, "it does not start with http://, https:// or s3://");
    for (const char *at = url; *at; at++)
        if ((unsigned char)*at < ' ' || *at == 0x7f)
            return unusable(url, "it contains a control character");
    const char *authority = url + scheme, *path = authority + strcspn(authority, "/?#");
    CURLUcode code = path == authority ? CURLUE_NO_HOST : parse_authority(url, (size_t)(path - url), out);
    if (code != CURLUE_OK)
        return code == CURLUE_OUT_OF_MEMORY ? remote_no_memory(NULL)
                                            : unusable(url, "its host, port or credentials are malformed");

    const char *host = path;
    while (host > authority && host[-1] != '@')
        host--;
    out->name = formatted("%.*s%.*s", (int)scheme, url, (int)strcspn(host, "?#"), host);
    char *rest = escaped(path, strcspn(path, "#"), UNRESERVED RESERVED);
    out->target = rest ? formatted("%.*s%.*s%s", (int)scheme, url, (int)(path - host), host, rest) : NULL;
    free(rest);
    return out->name && out->target ? NULL : remote_no_memory(out->name);
}

void web_url_clear(web_url *url) {
    free(url->target);
    free(url->name);
    free(url->origin);
    free(url->user);
    free(url->password);
    *url = (web_url){0};
}

bool is_s3_url(const char *url) {
    return scheme_size(url, S3_SCHEME);
}

creak_error *s3_url_parse(const char *url, s3_url *out) {
    const char *bucket = url + strlen(S3_SCHEME), *end = bucket + strcspn(bucket, "/");
    *out = (s3_url){.name = strndup(url, strcspn(url, "?")),
                    .bucket = strndup(bucket, (size_t)(end - bucket)),
                    .key = *end ? end + 1 : end};
    if (!out->name || !out->bucket)
        return remote_no_memory(NULL);
    if (!strspn(out->bucket, ALPHANUMERICS) || !consists_of(out->bucket, ALPHANUMERICS "-._"))
        return unusable(url, "a bucket's name, of letters, digits, '-', '.' and '_', must follow s3://");
    return NULL;
}

void s3_url_clear(s3_url *url) {
    free(url->name);
    free(url->bucket);
}

/* `service` is a URL without a query. */
static char *bucket_at(const char *service, const char *bucket, bool path_style) {
    int size = (int)strlen(service), scheme = (int)strcspn(service, "/") + 2;
    while (service[size - 1] == '/')
        size--;
    return path_style ? formatted("%.*s/%s", size, service, bucket)
                      : formatted("%.*s%s.%.*s", scheme, service, bucket, size - scheme, service + scheme);
}

/* The partitions of botocore's partitions.json, by how their regions' names start. */
static const char *domain_of(const char *region) {
    static const char *const partitions[][2] = {
        {"cn-", "amazonaws.com.cn"},   {"eusc-", "amazonaws.eu"},      {"us-iso-", "c2s.ic.gov"},
        {"us-isob-", "sc2s.sgov.gov"}, {"eu-isoe-", "cloud.adc-e.uk"}, {"us-isof-", "csp.hci.ic.gov"},
    };
    for (size_t i = 0; i < COUNT_OF(partitions); i++)
        if (starts_with(region, partitions[i][0]))
            return partitions[i][1];
    return "amazonaws.com";
}

/* A wildcard certificate covers one label, so a name with dots can lead a host's only without TLS. */
static bool can_lead_host(const char *bucket, const char *service) {
    const char *host = strchr(service, '/') + 2;
    bool is_address = *host == '[' || strspn(host, "0123456789.") >= strcspn(host, ":/");
    return !is_address && consists_of(bucket, "abcdefghijklmnopqrstuvwxyz0123456789-.") &&
           (!strchr(bucket, '.') || scheme_size(service, "http://"));
}

char *s3_bucket_url(const char *bucket, const settings *all, const char *region) {
    char *service = all->endpoint ? strdup(all->endpoint)
                                  : formatted("https://s3%s%s.%s.%s", all->uses_fips ? "-fips" : "",
                                              all->uses_dual_stack ? ".dualstack" : "", region, domain_of(region));
    if (!service)
        return NULL;
    bool is_virtual = all->path_style == CREAK_UNKNOWN
                          ? (!all->endpoint || all->prefers_virtual_host) && can_lead_host(bucket, service)
                          : !all->path_style;
    char *result = bucket_at(service, bucket, !is_virtual);
    free(service);
    return result;
}

creak_error *s3_check_endpoint(const char *endpoint, const char *name) {
    web_url parsed;
    creak_error *error = web_url_parse(endpoint, &parsed);
    web_url_clear(&parsed);
    if (creak_error_reason(error) != CREAK_REASON_BAD_URL && !strpbrk(endpoint, "@?#"))
        return error;
    creak_error_free(error);
    return REMOTE_ERROR(BAD_URL, name,
                        "The endpoint must be an http:// or https:// URL without credentials or a query");
}

bool is_region_name(const char *region) {
    return *region && strlen(region) <= MAX_REGION_SIZE && consists_of(region, ALPHANUMERICS "-_");
}

char *s3_object_url(const char *bucket_url, const char *key) {
    char *path = escaped(key, strlen(key), UNRESERVED "/");
    char *result = path ? formatted("%s/%s", bucket_url, path) : NULL;
    free(path);
    return result;
}

char *s3_listing_url(const char *bucket_url, const char *prefix, const char *token) {
    char *safe_prefix = escaped(prefix, strlen(prefix), UNRESERVED);
    char *safe_token = escaped(token, token ? strlen(token) : 0, UNRESERVED);
    char *result = safe_prefix && safe_token
                       ? formatted("%s/?%s%s%sencoding-type=url&list-type=2&prefix=%s", bucket_url,
                                   token ? "continuation-token=" : "", safe_token, token ? "&" : "", safe_prefix)
                       : NULL;
    free(safe_prefix);
    free(safe_token);
    return result;
}
