/* The targets for what libcreak-remote parses. None of them uses the network, or runs a program. */
#include "fuzz/targets.h"

#include "remote/ini.h"
#include "remote/s3_xml.h"
#include "remote/url.h"
#include "remote/words.h"

void fuzz_aws_file(knobs with, creak_bytes lines, int32_t encoding) {
    (void)with, (void)encoding;
    char path[PATH_SIZE];
    FILE *file = file_of(lines, path);
    ini_file parsed;
    int32_t reason = reason_of(ini_read(path, "s3://lake", &parsed));
    REQUIRE(reason == 0 || reason == CREAK_REASON_BAD_URL);
    for (size_t i = 0; !reason && i < parsed.count; i++) {
        const ini_entry *entry = &parsed.items[i];
        REQUIRE(ini_has_section(&parsed, entry->section));
        if (!entry->key)
            continue;
        REQUIRE(ini_value(&parsed, entry->section, entry->key) == entry->value);
        size_t size;
        const char *nested = ini_nested_value(entry->value, "endpoint_url", &size);
        REQUIRE(!nested || (size <= strlen(nested) && !memchr(nested, '\n', size)));
        free((void *)split_words(entry->value));
    }
    ini_clear(&parsed);
    fclose(file);
}

/* The head of a response, an empty line, and a body. */
void fuzz_s3_answer(knobs with, creak_bytes answer, int32_t encoding) {
    (void)with, (void)encoding;
    const char *at = (const char *)answer.data, *end = at + answer.size;
    response head = response_empty();
    for (const char *line_feed; at < end && *at != '\n' && (line_feed = memchr(at, '\n', end - at)); at = line_feed + 1)
        response_add_line(&head, at, line_feed + 1 - at);
    REQUIRE(!response_has_range(&head) || head.last - head.first + 1 > 0);
    version found = response_version(&head);
    REQUIRE(!version_strong_etag(&found) || is_visible_ascii(found.etag));

    s3_read_error(at, end - at, &head);
    REQUIRE(consists_of(head.code, ALPHANUMERICS "._-"));

    key_list keys = {0};
    char *token;
    creak_error *error = s3_read_page(at, end - at, &keys, &token);
    REQUIRE(!error || (creak_error_reason(error) == CREAK_REASON_REMOTE_FAILED && !token));
    for (size_t i = 0; !error && i < keys.count; i++) {
        char *url = s3_object_url("https://lake", keys.items[i].key);
        REQUIRE(url && is_visible_ascii(url));
        free(url);
    }
    creak_error_free(error);
    key_list_clear(&keys);
    free(token);
}

void fuzz_url(knobs with, creak_bytes given, int32_t encoding) {
    (void)with, (void)encoding;
    char *url = strndup((const char *)given.data, given.size);
    REQUIRE(url);
    if (is_s3_url(url)) {
        s3_url parsed;
        if (!reason_of(s3_url_parse(url, &parsed)))
            REQUIRE(is_visible_ascii(parsed.bucket) && !strchr(parsed.name, '?'));
        s3_url_clear(&parsed);
    } else {
        web_url parsed;
        if (!reason_of(web_url_parse(url, &parsed)))
            REQUIRE(!strpbrk(parsed.target, " \t\r\n") && !strchr(parsed.name, '?'));
        web_url_clear(&parsed);
    }
    free(url);
}
