/* What a test of the remote source starts with: a server, a creak_remote that hardly waits, and a bare environment. */
#ifndef CREAK_TEST_REMOTE_RIG_H
#define CREAK_TEST_REMOTE_RIG_H

#include "io/input.h"
#include "remote/support/server.h"
#include "support/expect.h"

#include <creak/remote.h>

enum { OBJECT_SIZE = 365536, TAIL = 131072 };

typedef struct rig {
    server *server;
    creak_remote *remote; /* its endpoint is the server, and it does not read ahead */
    served_object object; /* OBJECT_SIZE bytes of noise, with the ETag "v1" */
    const char *url;      /* of the object, on the server */
} rig;

/* A cmocka setup and teardown, in a scratch folder. No variable is left that names a proxy, an endpoint or a key. */
int rig_start(void **state);
int rig_stop(void **state);
#define rig_test(test) cmocka_unit_test_setup_teardown(test, rig_start, rig_stop)

void rig_read_ahead(rig *test, int64_t budget);

/* A string that lasts until the test ends. */
PRINTF_LIKE(1) const char *said(const char *format, ...);

/* It does not look for a table above a prefix, since those requests come in no fixed order. */
creak_scan *scan_for_a_script(void);

/* Adds the URL to a scan of its own, and opens its first file. */
creak_error *rig_open(rig *test, const char *url, input *out);
/* The same, and closes it again. */
creak_error *rig_try(rig *test, const char *url);
/* The rig's own URL, which must open. */
input rig_opened(rig *test);
void expect_traffic(const input *in, int64_t requests, int64_t bytes);
/* Reads a range, and on success asserts that it holds the object's bytes. */
creak_error *rig_read(const rig *test, const input *in, int64_t offset, size_t length);

/* Whether the head of a logged request holds `part`. */
bool was_sent(server *to, size_t index, const char *part);

#endif
