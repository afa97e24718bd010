#include "remote/support/rig.h"

#include "reader/scan.h"
#include "support/scratch.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static LIST(char *) strings;

const char *said(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *string;
    assert_true(vasprintf(&string, format, arguments) >= 0);
    va_end(arguments);
    assert_true(LIST_PUSH(&strings, string));
    return string;
}

static void clear_environment(void) {
    for (size_t i = 0; environ[i];) {
        const char *name = said("%.*s", (int)strcspn(environ[i], "="), environ[i]);
        if (strncmp(name, "AWS_", 4) == 0 || strcasestr(name, "_proxy") || strstr(name, "CA_BUNDLE") ||
            strncmp(name, "SSL_CERT_", 9) == 0)
            unsetenv(name);
        else
            i++;
    }
    setenv("HOME", ".", 1);
}

void rig_read_ahead(rig *test, int64_t budget) {
    expect_ok(creak_remote_set(test->remote, CREAK_REMOTE_READ_AHEAD_BYTES, budget));
}

int rig_start(void **state) {
    static uint8_t noise[OBJECT_SIZE];
    for (uint32_t i = 0; i < OBJECT_SIZE; i++)
        noise[i] = (uint8_t)(i * 2654435761U >> 24);
    static rig test;
    clear_environment();
    test = (rig){.server = server_start(), .object = {.bytes = noise, .size = OBJECT_SIZE, .etag = "\"v1\""}};
    test.url = said("%s/a.parquet", server_url(test.server));
    server_put(test.server, test.object);
    expect_ok(creak_remote_new(&test.remote));
    expect_ok(creak_remote_set(test.remote, CREAK_REMOTE_RETRY_DELAY_MS, 1));
    expect_ok(creak_remote_set(test.remote, CREAK_REMOTE_MAX_REQUESTS, MAX_CONNECTIONS / 2));
    rig_read_ahead(&test, 0);
    expect_ok(creak_remote_set_text(test.remote, CREAK_REMOTE_ENDPOINT, server_url(test.server)));
    *state = &test;
    return scratch_enter(state);
}

int rig_stop(void **state) {
    rig *test = *state;
    creak_remote_free(test->remote);
    server_stop(test->server);
    while (strings.count)
        free(strings.items[--strings.count]);
    return scratch_leave(state);
}

creak_scan *scan_for_a_script(void) {
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_set(scan, CREAK_IGNORE_TABLE_LOG, 1);
    return scan;
}

creak_error *rig_open(rig *test, const char *url, input *out) {
    creak_scan *scan = scan_for_a_script();
    creak_error *error = creak_remote_add(test->remote, scan, url);
    if (!error)
        error = scan_check(scan);
    if (!error) {
        assert_true(scan->files.count > 0);
        error = input_open(scan->files.items[0].origin, out);
    }
    creak_scan_free(scan);
    return error;
}

input rig_opened(rig *test) {
    input in;
    expect_ok(rig_open(test, test->url, &in));
    return in;
}

void expect_traffic(const input *in, int64_t requests, int64_t bytes) {
    int64_t found_requests, found_bytes;
    input_traffic(in, &found_requests, &found_bytes);
    assert_int_equal(found_requests, requests);
    assert_int_equal(found_bytes, bytes);
}

creak_error *rig_try(rig *test, const char *url) {
    input in;
    creak_error *error = rig_open(test, url, &in);
    if (!error)
        input_close(&in);
    return error;
}

creak_error *rig_read(const rig *test, const input *in, int64_t offset, size_t length) {
    uint8_t *bytes = malloc(length);
    creak_error *error = input_read(in, place_of_file(in->name), offset, bytes, length);
    if (!error)
        assert_memory_equal(bytes, (const uint8_t *)test->object.bytes + offset, length);
    free(bytes);
    return error;
}

bool was_sent(server *to, size_t index, const char *part) {
    return strstr(server_request(to, index), part);
}
